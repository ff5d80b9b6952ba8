//! Lists the files that may be transcripts.

pub mod harbor;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::clock;
use crate::harness::LAYOUTS;
use crate::home::real_path;
use crate::transcript::TranscriptRef;
use crate::transcript::database::{self, StoredSession};

/// How harnesses name their transcripts.
const ENDINGS: &[&str] = &[".jsonl", ".jsonl.zstd", ".jsonl.zst"];

/// Folders that hold other things than sessions. A subagent's log is read when its parent's stop
/// needs it, and one that is filed elsewhere is known by its header.
const NOT_SESSIONS: &[&str] = &[".git", "subagents", "tool-results", "tool-outputs", "tool-output"];

/// The same, in OpenCode's own folder. Anywhere else such a name may well hold runs.
const NOT_OPENCODE_SESSIONS: &[&str] = &["snapshot", "storage", "worktree"];

pub struct FoundTranscript {
    pub reference: TranscriptRef,
    /// False for a file that was found in a folder, and so may be anything.
    pub is_named: bool,
    pub bytes: u64,
    /// When it was last written, which stands in for the time of a row that has none.
    pub modified: i64,
}

#[derive(Default)]
pub struct Listing {
    /// Largest first.
    pub files: Vec<FoundTranscript>,
    /// How many files are known to be no session without being read.
    pub ignored: usize,
    /// What could not be reached, and why.
    pub failures: Vec<(PathBuf, String)>,
}

/// The folders and databases in which this machine's harnesses keep their sessions.
pub fn usual_folders() -> Vec<TranscriptRef> {
    let folders = LAYOUTS.iter().flat_map(|layout| layout.transcripts());
    folders.filter(|folder| folder.exists()).map(TranscriptRef::whole).collect()
}

/// The sessions in [`usual_folders`]. Harnesses keep much else there, and name their sessions alike.
pub fn usual_sessions() -> Listing {
    list(&usual_folders(), |path| has_usual_ending(path) || has_ending(path, ".db"))
}

/// Every file at or below `roots`, whatever its name.
pub fn all_files(roots: &[TranscriptRef]) -> Listing {
    list(roots, |path| !harbor::repeats_a_trajectory(path))
}

pub fn has_usual_ending(path: &Path) -> bool {
    ENDINGS.iter().any(|ending| has_ending(path, ending))
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes())
}

fn list(roots: &[TranscriptRef], is_wanted: fn(&Path) -> bool) -> Listing {
    let mut listing = Listing::default();
    // Named files come first, so that one which a folder also holds is still taken as named.
    let (folders, files): (Vec<_>, Vec<_>) =
        roots.iter().partition(|root| root.path.is_dir() && !root.is_stdin());
    files.into_iter().for_each(|file| listing.add(file.clone(), true));
    for TranscriptRef { path: folder, .. } in folders {
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| !holds_no_sessions(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                    listing.add(TranscriptRef::whole(entry.into_path()), false);
                }
                Ok(_) => listing.ignored += 1,
                // The other kind of error is a link back to a folder above, which has nothing new.
                Err(error) => {
                    listing.failures.extend(error.io_error().map(|cause| {
                        (error.path().unwrap_or(folder).to_owned(), cause.to_string())
                    }))
                }
            }
        }
    }
    let mut seen = HashSet::new();
    listing
        .files
        .retain(|file| seen.insert((real_path(&file.reference.path), file.reference.line)));
    listing.files.sort_by_key(|file| Reverse(file.bytes));
    listing
}

fn holds_no_sessions(entry: &DirEntry) -> bool {
    let is_among = |names: &[&str]| names.iter().any(|name| entry.file_name() == *name);
    let is_in_opencode = entry.path().parent().is_some_and(|parent| parent.ends_with("opencode"));
    entry.depth() > 0
        && (is_among(NOT_SESSIONS) || is_in_opencode && is_among(NOT_OPENCODE_SESSIONS))
}

impl Listing {
    /// Adds a file, or each session of a database. A file that is missing fails when it is read.
    fn add(&mut self, reference: TranscriptRef, is_named: bool) {
        if !database::is_database(&reference.path) {
            let metadata = reference.path.metadata().ok();
            let bytes = metadata.as_ref().map_or(0, |metadata| metadata.len());
            let modified = metadata.and_then(|metadata| metadata.modified().ok());
            let modified = modified.map_or_else(clock::now, clock::millis);
            return self.files.push(FoundTranscript { reference, is_named, bytes, modified });
        }
        let name = reference.path.file_name().unwrap_or_default().to_string_lossy();
        match database::sessions(&reference.path) {
            Ok(sessions) if sessions.is_empty() && is_named => {
                self.failures.push((reference.path, "it holds no session".to_owned()));
            }
            Ok(sessions) => {
                self.files.extend(sessions.into_iter().map(
                    |StoredSession { path, bytes, modified }| FoundTranscript {
                        reference: TranscriptRef::whole(path),
                        is_named,
                        bytes,
                        modified,
                    },
                ));
            }
            // Other programs keep databases too.
            Err(_) if !is_named && !name.starts_with("opencode") => self.ignored += 1,
            Err(error) => self.failures.push((reference.path, error.to_string())),
        }
    }
}
