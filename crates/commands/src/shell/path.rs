//! Paths as a command line spells them. Nothing here looks at a disk.

use turnproof_base::paths;

use super::Write;

/// Longer than any real path. It keeps a line of many `cd`s from growing without bound.
pub const MAX_PATH: usize = 1024;

/// `path` as seen from where the line started, for a step that runs in `dir`.
pub fn join(dir: Option<&str>, path: &str) -> String {
    let path = path.replace('\\', "/");
    let path = path.strip_prefix("$PWD").map_or_else(|| path.clone(), |rest| format!(".{rest}"));
    match dir {
        _ if dir.map_or(0, str::len) + path.len() > MAX_PATH => "$DIR".to_owned(),
        Some(dir) if !paths::is_anchored(&path) => normalize(&format!("{dir}/{path}")),
        _ => normalize(&path),
    }
}

/// Where a step runs after a `cd` to `path`. `None` is where the line started.
pub fn enter(dir: Option<&str>, path: &str) -> Option<String> {
    Some(join(dir, path)).filter(|dir| dir != ".")
}

/// `write` as seen from where the line started. `None` for a device.
pub fn resolve(mut write: Write, dir: Option<&str>) -> Option<Write> {
    if let Write::File { path, .. } | Write::Restore { path } = &mut write {
        *path = join(dir, path);
        // Only the running shell knew what a variable or the `{}` of `find` stood for.
        let is_unknown = path.contains('$') || path.contains("{}");
        if path.starts_with("/dev/") {
            return None;
        } else if is_unknown && !path.starts_with("/tmp/") {
            return Some(Write::Unnamed);
        }
    }
    Some(write)
}

/// Empty for a path that ends in a slash, which to a command means a folder.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn normalize(path: &str) -> String {
    Some(paths::normalize(path)).filter(|path| !path.is_empty()).unwrap_or_else(|| ".".to_owned())
}
