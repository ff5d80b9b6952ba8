//! Paths as transcripts record them. They may come from another machine, so no disk is asked.
//!
//! A [`RecordedPath`] is whole, and knows which spellings name the same file on its system. Facts
//! hold paths that are relative to the project, as text, and the free functions work on those.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// A path from a record, with forward slashes and without `.` and `..`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecordedPath {
    text: String,
    system: System,
}

/// The system that a path was written on, as far as its form shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum System {
    #[default]
    Unix,
    Mac,
    Windows,
}

const MAC_FOLDERS: [&str; 4] = ["/Users/", "/Volumes/", "/private/", "/var/folders/"];
/// macOS keeps these under `/private`, and links to them from the root.
const MAC_LINKS: [&str; 3] = ["/tmp", "/var", "/etc"];
/// Where WSL, Cygwin and Git Bash put the drives.
const DRIVE_MOUNTS: [&str; 3] = ["/mnt/", "/cygdrive/", "/"];

impl RecordedPath {
    pub fn new(path: &str) -> Self {
        let path =
            if path.contains('\\') { path.replace('\\', "/").into() } else { Cow::from(path) };
        // Windows writes long paths as `\\?\C:\p` and `\\?\UNC\server\share`.
        let share = path.strip_prefix("//?/UNC/").map(|rest| format!("//{rest}"));
        let path = share.as_deref().or(path.strip_prefix("//?/")).unwrap_or(&path);
        let system = match path {
            _ if has_drive(path) || path.starts_with("//") => System::Windows,
            _ if MAC_FOLDERS.iter().any(|folder| path.starts_with(folder)) => System::Mac,
            _ => System::Unix,
        };
        Self { text: normalize(path), system }
    }

    /// Where `path` leads from this folder.
    pub fn join(&self, path: &str) -> Self {
        let other = Self::new(path);
        if is_anchored(&other.text) || self.text.is_empty() {
            return other;
        }
        Self { text: normalize(&format!("{}/{}", self.text, other.text)), system: self.system }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The part of this path below `dir`, if it lies there, however the two are spelled.
    pub fn below(&self, dir: &Self) -> Option<&str> {
        if dir.text.is_empty() {
            return (!is_anchored(&self.text)).then_some(&self.text);
        }
        let on = |system| self.system == system || dir.system == system;
        let ((drive, mut rest), (dirs_drive, folders)) =
            (self.split(on(System::Windows)), dir.split(on(System::Windows)));
        if drive != dirs_drive || rest.starts_with('/') != folders.starts_with('/') {
            return None;
        }
        let ignores_case = on(System::Windows) || on(System::Mac);
        for folder in folders.split('/').filter(|folder| !folder.is_empty()) {
            let inside = rest.trim_start_matches('/');
            let (name, after) = inside.split_at(inside.find('/').unwrap_or(inside.len()));
            if name != folder && !(ignores_case && name.to_lowercase() == folder.to_lowercase()) {
                return None;
            }
            rest = after;
        }
        Some(rest.trim_start_matches('/'))
    }

    /// Relative to `root` where it lies inside it, and otherwise whole.
    pub fn shortened(&self, root: &Self) -> String {
        self.below(root).unwrap_or(&self.text).to_owned()
    }

    /// The drive and the rest, in a form that all spellings share: `C:/p` and `/mnt/c/p` both give `C`
    /// and `p`, and `/private/tmp/p` gives `/tmp/p`.
    fn split(&self, on_windows: bool) -> (Option<u8>, &str) {
        let text = self.text.as_str();
        let mounted = || {
            let rest = DRIVE_MOUNTS.iter().find_map(|mount| text.strip_prefix(mount))?;
            let is_drive = on_windows && matches!(rest.as_bytes(), [_] | [_, b'/', ..]);
            is_drive.then(|| (rest.as_bytes()[0], &rest[1..]))
        };
        let lettered = has_drive(text).then(|| (text.as_bytes()[0], &text[2..]));
        if let Some((letter, rest)) = lettered.or_else(mounted) {
            return (Some(letter.to_ascii_uppercase()), rest.trim_start_matches('/'));
        }
        let is_linked = |rest: &&str| MAC_LINKS.iter().any(|link| below(link, rest).is_some());
        (None, text.strip_prefix("/private").filter(is_linked).unwrap_or(text))
    }
}

/// Gives each file of a project one name, so that names can then be compared as text.
pub struct Names<'a> {
    root: &'a RecordedPath,
    /// Where case does not count: the first spelling of each file and folder, by its lower case.
    spellings: BTreeMap<String, String>,
}

impl<'a> Names<'a> {
    pub fn new(root: &'a RecordedPath) -> Self {
        Self { root, spellings: BTreeMap::new() }
    }

    /// Relative to the project where `path` lies inside it, and otherwise whole.
    pub fn of(&mut self, path: &str) -> String {
        let path = RecordedPath::new(path).shortened(self.root);
        if self.root.system == System::Unix || is_anchored(&path) {
            return path;
        }
        path.split('/').fold(String::new(), |above, name| {
            let path = if above.is_empty() { name.to_owned() } else { format!("{above}/{name}") };
            self.spellings.entry(path.to_lowercase()).or_insert(path).clone()
        })
    }
}

impl From<RecordedPath> for String {
    fn from(path: RecordedPath) -> Self {
        path.text
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// Takes out `.` and `..`, except after a folder whose parent is not known, as in `~/..`.
pub fn normalize(path: &str) -> String {
    // Nearly every path is in this form already, and every stop looks at hundreds.
    if !path.starts_with('.')
        && !path.ends_with('/')
        && !path.contains("/.")
        && !path.contains("//")
    {
        return path.to_owned();
    }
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
    path.starts_with(['/', '~', '$', '%']) || has_drive(path)
}

/// Whether `path` is `dir` or lies below it, however the two are spelled.
pub fn is_within(path: &str, dir: &str) -> bool {
    RecordedPath::new(path).below(&RecordedPath::new(dir)).is_some()
}

/// The part of `path` below `dir`, if it lies there. Both are as facts hold them.
pub fn below<'a>(dir: &str, path: &'a str) -> Option<&'a str> {
    if dir.is_empty() {
        return (!is_anchored(path)).then_some(path);
    }
    let rest = path.strip_prefix(dir.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The linked working tree inside the project that `path` lies in, if any, and the rest of `path`:
/// `.claude/worktrees/fix/a.py` gives `.claude/worktrees/fix` and `a.py`.
pub fn worktree(path: &str) -> (&str, &str) {
    let mut end = 0;
    let mut is_next = false;
    for part in path.split('/') {
        end += part.len() + 1;
        if is_next {
            return (&path[..end - 1], path.get(end..).unwrap_or_default());
        }
        // A folder of that name deep in the source, such as `src/worktrees`, holds no working trees.
        is_next = matches!(part, "worktrees" | ".worktrees")
            && (path.starts_with('.') || end == part.len() + 1);
    }
    ("", path)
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

    fn below(dir: &str, path: &str) -> Option<String> {
        RecordedPath::new(path).below(&RecordedPath::new(dir)).map(str::to_owned)
    }

    #[test]
    fn paths_resolve_the_same_way_for_every_system() {
        let resolve = |dir, path| String::from(RecordedPath::new(dir).join(path));
        assert_eq!(resolve("/p/web", "../api/./a.py"), "/p/api/a.py");
        assert_eq!(resolve("/p", "/etc/hosts"), "/etc/hosts");
        assert_eq!(resolve(r"C:\p", r"src\a.cs"), "C:/p/src/a.cs");
        assert_eq!(resolve("/p", "$OUT/log"), "$OUT/log");
        assert_eq!(resolve("/p", "~/../a.py"), "~/../a.py");
    }

    #[test]
    fn every_spelling_of_a_folder_is_that_folder() {
        let windows = ["c:/p", "/c/p", "/mnt/c/p", "/cygdrive/c/p", r"\\?\C:\p", r"C:\P\"];
        let pairs = windows.map(|spelling| (r"C:\p", spelling)).into_iter();
        for (a, b) in pairs.chain([("/tmp/p", "/private/tmp/p"), ("/Users/Ann", "/users/ann")]) {
            assert_eq!(below(a, &format!("{b}/src/A.cs")).unwrap(), "src/A.cs", "{b}");
            assert_eq!(below(b, a).unwrap(), "", "{b}");
        }
    }

    #[test]
    fn other_folders_are_outside() {
        assert_eq!(below("/p", "/p/a.rs").unwrap(), "a.rs");
        assert_eq!(below("/", "/p/a.rs").unwrap(), "p/a.rs");
        for (dir, path) in [
            ("/p", "/project/a.rs"),
            ("/p", "/P/a.rs"),
            ("/p", "p/a.rs"),
            ("/c/p", "/C/p"),
            (r"C:\p", r"D:\p"),
            ("/", r"D:\p"),
            ("/p", "/private/p"),
        ] {
            assert_eq!(below(dir, path), None, "{path} in {dir}");
        }
    }

    #[test]
    fn case_makes_no_second_name_where_it_makes_no_second_file() {
        let names = |root: &str| {
            let folder = RecordedPath::new(root);
            let mut names = Names::new(&folder);
            ["Web", "web/App.cs", "WEB/app.cs"].map(|path| names.of(&format!("{root}/{path}")))
        };
        assert_eq!(names(r"C:\p"), ["Web", "Web/App.cs", "Web/App.cs"]);
        assert_eq!(names("/p"), ["Web", "web/App.cs", "WEB/app.cs"]);
    }
}
