//! Finds the transcripts to audit.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use turnproof_core::text;
use walkdir::{Metadata, WalkDir};

use crate::harness::LAYOUTS;
use crate::home::real_path;
use crate::transcript::database::{self, Stored};
use crate::{clock, files};

const ENDINGS: &[&str] = &[".jsonl", ".jsonl.zstd", ".jsonl.zst"];

/// Folders in which harnesses keep other things beside a session. A subagent's log is read when
/// its parent's stop needs it, and one that is filed elsewhere is known by its header.
const NOT_SESSIONS: &[&str] = &[
    "subagents",
    "tool-results",
    "tool-outputs",
    "tool-output",
    "snapshot",
    "storage",
    "worktree",
];

pub struct Found {
    pub path: PathBuf,
    pub bytes: u64,
    /// When it was last written, which stands in for the time of a row that has none.
    pub modified: i64,
}

/// `paths`, or else the folders in which this machine's harnesses keep their sessions.
pub fn roots(paths: &[PathBuf]) -> Vec<PathBuf> {
    let usual = || LAYOUTS.iter().flat_map(|layout| layout.transcripts()).filter(|d| d.is_dir());
    if paths.is_empty() { usual().collect() } else { paths.to_vec() }
}

/// The transcripts at or below `roots`, largest first. `fail` is told what cannot be reached.
pub fn transcripts(
    roots: &[PathBuf],
    since: Option<i64>,
    fail: &mut dyn FnMut(&Path, String),
) -> Vec<Found> {
    let mut found = Vec::new();
    for root in roots {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        let wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !NOT_SESSIONS.iter().any(|name| entry.file_name() == *name)
        };
        for entry in walk.filter_entry(wanted) {
            match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                Ok((metadata, _)) if metadata.is_dir() => {}
                Ok((_, entry))
                    if has_ending(entry.path(), &[".db"]) && database::is_one(entry.path()) =>
                {
                    match database::sessions(entry.path()) {
                        Ok(all) => {
                            found.extend(all.into_iter().map(|Stored { path, bytes, modified }| {
                                Found { path, bytes, modified }
                            }))
                        }
                        // Other programs keep databases too.
                        Err(_)
                            if entry.depth() > 0
                                && !entry.file_name().to_string_lossy().starts_with("opencode") => {
                        }
                        Err(error) => fail(entry.path(), error.to_string()),
                    }
                }
                Ok((metadata, entry)) if entry.depth() == 0 || is_transcript(entry.path()) => {
                    found.push(Found::new(entry.into_path(), &metadata));
                }
                Ok(_) => {}
                // A link back to a folder above it leads to nothing new.
                Err(error) => match error.io_error() {
                    Some(cause) => fail(error.path().unwrap_or(root), cause.to_string()),
                    None => continue,
                },
            }
        }
    }
    let mut seen = HashSet::new();
    found.retain(|file| since <= Some(file.modified) && seen.insert(real_path(&file.path)));
    found.sort_by_key(|file| Reverse(file.bytes));
    found
}

/// Of all the `.json` files, only OpenCode's exports are.
fn is_transcript(path: &Path) -> bool {
    let is_export = || {
        let start = text::decode(&files::head(path, 64).unwrap_or_default())
            .replace(char::is_whitespace, "");
        start.starts_with("{\"info\":{\"id\":\"ses")
    };
    has_ending(path, ENDINGS) || has_ending(path, &[".json"]) && is_export()
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    endings.iter().any(|ending| path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes()))
}

impl Found {
    fn new(path: PathBuf, metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or_else(|_| clock::now(), clock::millis);
        Self { path, bytes: metadata.len(), modified }
    }
}
