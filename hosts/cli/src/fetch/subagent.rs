//! Finds and reads a subagent's own log.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use turnproof_core::transcript::{Harness, SubagentLog, subagent_log};
use walkdir::WalkDir;

use crate::{files, transcript};

/// The log is handed over whole, so a larger one is left as a gap in the record.
const MAX_BYTES: u64 = 64 << 20;

pub fn read(harness: Harness, parent: &Path, id: &str) -> io::Result<Vec<u8>> {
    let mut log = Vec::new();
    for path in locate(harness, parent, id).ok_or(ErrorKind::NotFound)? {
        let room = MAX_BYTES.saturating_sub(log.len() as u64);
        log.extend(files::read_all(transcript::open(&path)?, room)?);
        log.push(b'\n');
    }
    Ok(log)
}

fn locate(harness: Harness, parent: &Path, id: &str) -> Option<Vec<PathBuf>> {
    let parent = std::path::absolute(parent).ok()?;
    // Folders are named by date, and a log is most likely in the newest.
    let walk = |root: &str, depth: u8| {
        let walk = WalkDir::new(root).max_depth(usize::from(depth) + 1);
        let walk = walk.sort_by(|a, b| b.file_name().cmp(a.file_name()));
        walk.into_iter().flatten().map(walkdir::DirEntry::into_path)
    };
    Some(match subagent_log(harness, parent.to_str()?, id)? {
        SubagentLog::Path(path) => vec![path.into()],
        SubagentLog::Folder(folder) => walk(&folder, 0).filter(|path| is_an_agents(path)).collect(),
        SubagentLog::Search { root, ending, depth } => {
            let matches =
                |path: &PathBuf| path.to_string_lossy().replace('\\', "/").ends_with(&ending);
            vec![walk(&root, depth).find(matches)?]
        }
    })
}

fn is_an_agents(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("agent-") && name.ends_with(".jsonl")
}
