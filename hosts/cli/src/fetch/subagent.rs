//! Finds and reads a subagent's own log.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use turnproof_core::transcript::{Harness, SubagentLog, subagent_log};
use walkdir::WalkDir;

use crate::{files, transcript};

/// The log is handed over whole, so a larger one is left as a gap in the record.
const MAX_BYTES: u64 = 64 << 20;

pub fn read(harness: Harness, parent: &Path, id: &str) -> io::Result<Vec<u8>> {
    let path = locate(harness, parent, id).ok_or(ErrorKind::NotFound)?;
    files::read_all(transcript::open(&path)?, MAX_BYTES)
}

fn locate(harness: Harness, parent: &Path, id: &str) -> Option<PathBuf> {
    let parent = std::path::absolute(parent).ok()?;
    match subagent_log(harness, parent.to_str()?, id)? {
        SubagentLog::Path(path) => Some(path.into()),
        // Folders are named by date, and the log is most likely in the newest.
        SubagentLog::Search { root, ending, depth } => WalkDir::new(root)
            .max_depth(usize::from(depth) + 1)
            .sort_by(|a, b| b.file_name().cmp(a.file_name()))
            .into_iter()
            .flatten()
            .map(walkdir::DirEntry::into_path)
            .find(|path| path.to_string_lossy().replace('\\', "/").ends_with(&ending)),
    }
}
