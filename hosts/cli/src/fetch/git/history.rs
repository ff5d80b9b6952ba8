//! What git remembers: which commits exist, what is pushed, and where HEAD stood at a given time.

use std::collections::BTreeSet;
use std::path::Path;

use git2::{Branch, Error, ErrorCode, Oid, Repository};
use turnproof_core::host::{History, HistoryQuery};

use crate::clock;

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
            base.map(|base| committed_since(repository, base)).transpose()?.into_iter().flatten(),
        );
    }
    Ok(History {
        ahead: ahead(repository),
        missing: query.commits.iter().filter(is_missing).cloned().collect(),
        base: base.map(|id| id.to_string()),
        changed: changed.into_iter().take(History::MAX_CHANGED).collect(),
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

fn committed_since(repository: &Repository, base: Oid) -> Result<Vec<String>, Error> {
    let (old, new) = (repository.find_commit(base)?.tree()?, repository.head()?.peel_to_tree()?);
    let diff = repository.diff_tree_to_tree(Some(&old), Some(&new), None)?;
    let names = diff.deltas().filter_map(|delta| delta.new_file().path_bytes());
    Ok(names.map(|name| String::from_utf8_lossy(name).into_owned()).collect())
}
