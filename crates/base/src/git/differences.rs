//! Lists the files that were changed during a task, whoever changed them.

use std::collections::{BTreeMap, BTreeSet};

use super::task::Task;
use super::{Blob, Result, disk};
use crate::host::{Difference, FileInfo, FileKind, Texts};
use crate::paths;

const MAX_TEXTS: usize = 100;
const MAX_TEXT_BYTES: u32 = 256 << 10;

/// A file that differs, and the revision that holds it as the task found it.
struct Found<'a> {
    name: &'a str,
    before: &'a str,
    info: FileInfo,
}

/// The differences, and whether the task made too many commits to tell them all. `edited` names the
/// files that the record shows being edited.
pub fn list(task: &Task<'_>, dir: &str, edited: &[&str]) -> Result<(Vec<Difference>, bool)> {
    let Some(since) = task.query.since.filter(|_| task.query.list_differences) else {
        return Ok((Vec::new(), false));
    };
    let commits = task.commits()?;
    let mut before = BTreeMap::new();
    before.extend(task.status.files.keys().map(|name| (name.as_str(), "HEAD")));
    if let (Some(commits @ [_, ..]), Some(base)) = (commits.as_deref(), task.base()) {
        let still_differing = task.repository.files_between(base, "HEAD")?;
        // The earliest commit comes last, and has the last word.
        for commit in commits {
            let names = commit.files.iter().filter(|name| still_differing.contains(*name));
            before.extend(names.map(|name| (name.as_str(), commit.previous)));
        }
    }

    // A script may have taken an edit back, and then git has nothing to say about the file.
    let edited = BTreeSet::from_iter(edited.iter().copied());
    let as_before: BTreeSet<&str> =
        edited.iter().copied().filter(|name| !before.contains_key(name)).collect();
    before.extend(as_before.iter().filter(|_| task.query.with_texts).map(|name| (*name, "HEAD")));

    let infos = task.disk.describe(before.keys().map(|name| task.path_of(name)).collect())?;
    let deleted = infos.iter().filter(|info| info.kind == FileKind::Missing);
    let folders = deleted.map(|info| disk::parent(&info.real_path).to_owned());
    let mut folders = task.disk.describe(folders.collect())?.into_iter();
    let (mut found, mut unnamed) = (Vec::new(), Vec::new());
    for ((name, before), info) in before.into_iter().zip(infos) {
        // Deleting a file changes the time of its folder. Moving one leaves its own time alone.
        let touched = match info.kind {
            FileKind::Missing => folders.next().and_then(|folder| folder.modified),
            _ => info.modified,
        };
        let is_older = touched.is_some_and(|time| time < since - FileInfo::CLOCK_SLACK_MS);
        if edited.contains(name) {
            found.push(Found { name, before, info });
        } else if !is_older {
            unnamed.push(Found { name, before, info });
        }
    }
    found.append(&mut unnamed);

    let with_texts = if task.query.with_texts { found.len().min(MAX_TEXTS) } else { 0 };
    let mut texts = texts(task, &found[..with_texts])?.into_iter();
    let differences = found.iter().map(|file| {
        let path = task.path_of(file.name);
        let path = paths::below(dir, &path).unwrap_or(&path).to_owned();
        Difference {
            path,
            modified: file.info.modified,
            is_as_before: as_before.contains(file.name),
            may_be_checked_out: file.info.modified.is_some_and(|time| task.moved_head_at(time)),
            texts: texts.next().flatten(),
        }
    });
    Ok((differences.collect(), commits.is_none()))
}

/// Sizes are looked at first, so that a large file is never loaded.
fn texts(task: &Task<'_>, files: &[Found<'_>]) -> Result<Vec<Option<Texts>>> {
    let wanted: Vec<_> = files.iter().map(|file| (file.before, file.name)).collect();
    let blobs = task.repository.find_blobs(&wanted)?;
    let fits = |size: u64| size <= MAX_TEXT_BYTES.into();
    let small: Vec<&Blob> = blobs.iter().flatten().filter(|blob| fits(blob.size)).collect();
    let mut contents = task.repository.read_blobs(&small)?.into_iter();
    let texts = files.iter().zip(&blobs).map(|(file, blob)| {
        let before = match blob {
            Some(blob) if fits(blob.size) => contents.next()?,
            Some(_) => return None,
            None => Vec::new(),
        };
        let after = match file.info.kind {
            FileKind::File if fits(file.info.size) => {
                task.disk.read(&file.info.real_path, MAX_TEXT_BYTES)?
            }
            FileKind::File => return None,
            FileKind::Missing => Vec::new(),
            FileKind::Folder | FileKind::Other => return Some(Texts::default()),
        };
        if before.contains(&0) || after.contains(&0) {
            return Some(Texts::default());
        }
        let [before, after] =
            [before, after].map(|text| String::from_utf8_lossy(&text).into_owned());
        Some(Texts { before, after })
    });
    Ok(texts.collect())
}
