//! Paths as transcripts record them: Unix or Windows, absolute or relative, never on this disk.

/// `path` seen from `dir`, with forward slashes and without `.` and `..`.
pub fn resolve(dir: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    let whole = if is_anchored(&path) || dir.is_empty() {
        path
    } else {
        format!("{}/{path}", dir.replace('\\', "/"))
    };
    normalize(&whole)
}

/// Takes out `.` and `..`, except a `..` that leaves a folder whose place is not known.
pub fn normalize(path: &str) -> String {
    let can_leave = |last: &&str| *last != ".." && !last.starts_with(['~', '$']);
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(can_leave) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// Whether `path` means the same from any directory: `/x`, `C:/x`, `~/x`, `$HOME/x`.
pub fn is_anchored(path: &str) -> bool {
    path.starts_with(['/', '~', '$', '%']) || path.as_bytes().get(1) == Some(&b':')
}

/// The part of `path` below `dir`, if it lies there. Both are resolved.
pub fn below<'a>(dir: &str, path: &'a str) -> Option<&'a str> {
    if dir.is_empty() {
        return (!is_anchored(path)).then_some(path);
    }
    let rest = path.strip_prefix(dir.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// `path` relative to `root` where it lies inside it, and otherwise unchanged.
pub fn shorten(root: &str, path: &str) -> String {
    below(root, path).unwrap_or(path).to_owned()
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

pub fn extension(path: &str) -> Option<&str> {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_resolve_the_same_way_for_every_system() {
        assert_eq!(resolve("/p/web", "../api/./a.py"), "/p/api/a.py");
        assert_eq!(resolve("/p", "/etc/hosts"), "/etc/hosts");
        assert_eq!(resolve(r"C:\p", r"src\a.cs"), "C:/p/src/a.cs");
        assert_eq!(resolve("/p", "$OUT/log"), "$OUT/log");
        assert_eq!(resolve("/p", "~/../a.py"), "~/../a.py");
    }

    #[test]
    fn a_sibling_with_the_same_prefix_is_outside() {
        assert_eq!(below("/p", "/p/a.rs"), Some("a.rs"));
        assert_eq!(below("/p", "/p"), Some(""));
        assert_eq!(below("/p", "/project/a.rs"), None);
    }
}
