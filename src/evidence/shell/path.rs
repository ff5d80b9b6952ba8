//! Paths as a command line spells them. Nothing here looks at a disk.

/// Longer than any real path. It keeps a line of many `cd`s from growing without bound.
pub const MAX_PATH: usize = 1024;

/// `path` as seen from where the line started, for a step that runs in `dir`.
pub fn join(dir: Option<&str>, path: &str) -> String {
    let path = path.replace('\\', "/");
    let path = path.strip_prefix("$PWD").map_or_else(|| path.clone(), |rest| format!(".{rest}"));
    match dir {
        _ if dir.map_or(0, str::len) + path.len() > MAX_PATH => "$DIR".to_owned(),
        Some(dir) if !is_rooted(&path) => normalize(&format!("{dir}/{path}")),
        _ => normalize(&path),
    }
}

/// Where a step runs after a `cd` to `path`. `None` is where the line started.
pub fn enter(dir: Option<&str>, path: &str) -> Option<String> {
    Some(join(dir, path)).filter(|dir| dir != ".")
}

/// Whether `path` holds a part that only the running shell knew.
pub fn is_unresolved(path: &str) -> bool {
    path.contains('$') || path.contains("{}")
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn is_rooted(path: &str) -> bool {
    path.starts_with(['/', '~', '$']) || matches!(path.as_bytes(), [_, b':', b'/', ..])
}

fn normalize(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        let can_leave = |last: &&str| *last != ".." && !last.starts_with(['~', '$']);
        if part == ".." && parts.last().is_some_and(can_leave) {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    match (path.starts_with('/'), parts.join("/")) {
        (true, rest) => format!("/{rest}"),
        (false, rest) if rest.is_empty() => ".".to_owned(),
        (false, rest) => rest,
    }
}
