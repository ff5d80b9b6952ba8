//! Which repository a project's policy lies in, as far as trust needs to know.

use std::io;
use std::path::{Path, PathBuf};

use crate::clock;
use crate::files::{self, Durability};

/// A file of random digits in a repository's git directory. No clone or checkout copies it.
const MARK: &str = "turnproof-id";

/// What tells the project in `dir` from another that is later made at the same path.
pub fn identity(dir: &Path) -> String {
    match git_dir(dir) {
        Some(git_dir) => format!("repository {}", text(&git_dir.join(MARK)).unwrap_or_default()),
        None => {
            let born = dir.metadata().and_then(|folder| folder.created());
            format!("folder {}", born.map_or(0, clock::millis))
        }
    }
}

/// The same, after giving the repository a mark if it has none.
pub fn lasting_identity(dir: &Path) -> io::Result<String> {
    let mark = git_dir(dir).map(|git_dir| git_dir.join(MARK));
    if let Some(mark) = mark.filter(|mark| text(mark).is_none_or(|digits| digits.is_empty())) {
        files::replace(&mark, (clock::seed() + "\n").as_bytes(), Durability::Synced)?;
    }
    Ok(identity(dir))
}

/// The git directory that a linked worktree at `dir` shares. Anybody can write a `.git` file, so it
/// counts only if the repository names it in return.
pub fn of_linked_worktree(dir: &Path) -> Option<PathBuf> {
    let entry = follow(dir, ".git")?;
    let git_dir = entry.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?;
    (follow(&entry, "gitdir")? == dir.join(".git")).then(|| git_dir.to_owned())
}

/// Of the repository at or above `dir`. A submodule's is named in its `.git` file.
fn git_dir(dir: &Path) -> Option<PathBuf> {
    dir.ancestors().find_map(|above| {
        let named = of_linked_worktree(above).or_else(|| follow(above, ".git"));
        Some(named.unwrap_or_else(|| above.join(".git")))
            .filter(|found| found.join("HEAD").exists())
    })
}

/// The real path that a file in `folder` names.
fn follow(folder: &Path, name: &str) -> Option<PathBuf> {
    let text = text(&folder.join(name))?;
    dunce::canonicalize(folder.join(text.trim_start_matches("gitdir:").trim())).ok()
}

fn text(path: &Path) -> Option<String> {
    Some(String::from_utf8(files::head(path, 8192).ok()?).ok()?.trim().to_owned())
}
