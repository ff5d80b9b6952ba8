//! What git remembers: which commits exist, what is pushed, and where HEAD stood at a given time.

use std::collections::BTreeSet;
use std::path::Path;

use git2::{Branch, Commit, Error, ErrorCode, Oid, Repository};
use turnproof_core::host::{History, HistoryQuery, Versions};

use crate::{clock, files};

/// `dirty` are all the files that differ from HEAD, where the query wants a list of changes.
pub fn of<'a>(
    repository: &Repository,
    query: &HistoryQuery,
    dirty: impl Iterator<Item = &'a String>,
) -> Result<History, Error> {
    let is_missing = |id: &&String| {
        repository.revparse_single(id).is_err_and(|error| error.code() == ErrorCode::NotFound)
    };
    let base = query.since.and_then(|time| head_at(repository, time));
    let mut changed = BTreeSet::new();
    if let (Some(since), true) = (query.since, query.list_changed) {
        let root = repository.workdir().unwrap_or(Path::new(""));
        let modified = |name: &str| root.join(name).symlink_metadata().and_then(|it| it.modified());
        changed.extend(
            dirty
                .filter(|name| {
                    !modified(name)
                        .is_ok_and(|it| clock::millis(it) < since - History::CLOCK_SLACK_MS)
                })
                .cloned(),
        );
        changed.extend(
            base.map(|base| committed_since(repository, base, since))
                .transpose()?
                .into_iter()
                .flatten(),
        );
    }
    let wanted = changed.iter().take(if query.with_versions { History::MAX_VERSIONS } else { 0 });
    Ok(History {
        versions: wanted.filter_map(|path| versions(repository, base, path)).collect(),
        ahead: ahead(repository),
        missing: query.commits.iter().filter(is_missing).cloned().collect(),
        base: base.map(|id| id.to_string()),
        changed: changed.into_iter().take(History::MAX_CHANGED).collect(),
    })
}

fn versions(repository: &Repository, base: Option<Oid>, path: &str) -> Option<Versions> {
    let committed = || {
        let entry =
            repository.find_commit(base?).ok()?.tree().ok()?.get_path(Path::new(path)).ok()?;
        Some(repository.find_blob(entry.id()).ok()?.content().to_vec())
    };
    let file = repository.workdir()?.join(path);
    let after = match files::head(&file, History::MAX_VERSION_BYTES as u64 + 1) {
        Err(error) if files::is_missing(&error) => Vec::new(),
        read => read.ok().filter(|_| !file.is_symlink())?,
    };
    let text = |bytes: &[u8]| {
        (bytes.len() <= History::MAX_VERSION_BYTES)
            .then(|| String::from_utf8_lossy(bytes).into_owned())
    };
    Some(Versions {
        path: path.to_owned(),
        before: text(&committed().unwrap_or_default())?,
        after: text(&after)?,
    })
}

fn ahead(repository: &Repository) -> Option<u32> {
    let branch = Branch::wrap(repository.head().ok()?);
    let (local, upstream) = (branch.get().target()?, branch.upstream().ok()?.get().target()?);
    repository.graph_ahead_behind(local, upstream).ok()?.0.try_into().ok()
}

/// The reflog counts whole seconds. A move in the very second of `time` is taken to be later,
/// unless it is the first.
fn head_at(repository: &Repository, time: i64) -> Option<Oid> {
    let log = repository.reflog("HEAD").ok()?;
    let before = log.iter().find(|entry| entry.committer().when().seconds() < time / 1000);
    let head = || repository.head().ok()?.target();
    before.or_else(|| log.iter().next_back()).map(|entry| entry.id_new()).or_else(head)
}

/// What differs from `base` through a commit that was made here since `time`. The files that a
/// checkout, a pull or a merge brought in are somebody else's work.
fn committed_since(repository: &Repository, base: Oid, time: i64) -> Result<Vec<String>, Error> {
    let mut own = BTreeSet::new();
    for entry in repository.reflog("HEAD")?.iter() {
        let is_commit = entry.message_bytes().is_some_and(|it| it.starts_with(b"commit"));
        if is_commit && entry.committer().when().seconds() >= time / 1000 {
            let commit = repository.find_commit(entry.id_new())?;
            if commit.parent_count() < 2 {
                own.extend(differing(repository, commit.parents().next(), &commit)?);
            }
        }
    }
    let (base, head) = (repository.find_commit(base)?, repository.head()?.peel_to_commit()?);
    Ok(differing(repository, Some(base), &head)?
        .into_iter()
        .filter(|it| own.contains(it))
        .collect())
}

fn differing(
    repository: &Repository,
    old: Option<Commit<'_>>,
    new: &Commit<'_>,
) -> Result<Vec<String>, Error> {
    let old = old.map(|it| it.tree()).transpose()?;
    let diff = repository.diff_tree_to_tree(old.as_ref(), Some(&new.tree()?), None)?;
    let names = diff.deltas().filter_map(|delta| delta.new_file().path_bytes());
    Ok(names.map(|name| String::from_utf8_lossy(name).into_owned()).collect())
}
