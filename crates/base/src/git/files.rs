//! Says where the work on each file is: in a commit, in a stash, or only on disk.

use super::task::{Commit, MAX_MOVES, Task};
use super::{Asked, Blob, Move, Result};
use crate::host::{FileKind, Git, GitFile, GitStatus};
use crate::paths;

/// `git stash` writes its reflog first, and may take this long to put the files back.
const STASHING_MS: i64 = 5000;

pub fn whole_tree(task: &Task<'_>) -> Result<Vec<GitFile>> {
    let listed = || task.status.files.iter().take(Git::MAX_FILES);
    let infos = task.disk.describe(listed().map(|(name, _)| task.path_of(name)).collect())?;
    Ok(listed().zip(infos).map(|((name, status), info)| file(name, *status, info.born)).collect())
}

pub fn statuses(task: &Task<'_>, asked: &[Asked<'_>]) -> Result<Vec<GitFile>> {
    let (differing, clean): (Vec<_>, Vec<_>) =
        asked.iter().partition(|asked| task.status.files.contains_key(asked.name));
    let mut found: Vec<_> = clean.iter().zip(statuses_of_clean(task, &clean)?).collect();
    found.extend(differing.iter().map(|asked| (asked, task.status.files[asked.name])));

    let commits_after_edit =
        |asked: &Asked<'_>| task.query.commits_after_edit.get(asked.path).copied().unwrap_or(0);
    let mut in_question = (found.iter_mut())
        .filter(|(_, status)| matches!(status, GitStatus::Changed | GitStatus::Stashed))
        .filter(|(asked, _)| commits_after_edit(asked) > 0)
        .peekable();
    if in_question.peek().is_some() {
        let commits = task.commits()?;
        // The reflog counts whole seconds. The file that held the last commit's message is exact.
        let message = vec![task.repository.git_dir()? + "/COMMIT_EDITMSG"];
        let latest = task.disk.describe(message)?.pop().and_then(|info| info.modified);
        for (asked, status) in in_question {
            *status = match &commits {
                Some(commits) => {
                    blame(asked, commits, latest, commits_after_edit(asked)).unwrap_or(*status)
                }
                None => GitStatus::Unknown,
            };
        }
    }
    Ok(found.into_iter().map(|(asked, status)| file(asked.path, status, asked.info.born)).collect())
}

fn file(path: &str, status: GitStatus, born: Option<i64>) -> GitFile {
    GitFile { path: path.to_owned(), status, born: born.filter(|_| status == GitStatus::Untracked) }
}

/// `git status` is as silent about a stashed or an ignored file as about a committed one.
fn statuses_of_clean(task: &Task<'_>, clean: &[&Asked<'_>]) -> Result<Vec<GitStatus>> {
    if clean.is_empty() {
        return Ok(Vec::new());
    }
    let stashes = task.repository.reflog("refs/stash", MAX_MOVES)?;
    // A stash is a commit. Its first parent was HEAD, and its third holds the untracked files.
    let revisions = |stash: &Move| ["", "^1", "^3"].map(|parent| format!("{}{parent}", stash.id));
    let revisions: Vec<[String; 3]> = stashes.iter().map(revisions).collect();
    let recent = |asked: &Asked<'_>| {
        let since = task.query.since.or(asked.info.modified.map(|time| time - STASHING_MS));
        stashes.iter().take_while(|stash| stash.seconds >= since.unwrap_or(0) / 1000).count()
    };
    let wanted = clean.iter().flat_map(|asked| {
        let in_stashes = revisions[..recent(asked)].iter().flatten().map(String::as_str);
        ["HEAD"].into_iter().chain(in_stashes).map(|revision| (revision, asked.name))
    });
    let mut blobs = task.repository.find_blobs(&wanted.collect::<Vec<_>>())?.into_iter();
    let statuses = clean.iter().map(|asked| {
        let in_head = blobs.next().flatten();
        let in_stashes: Vec<_> = blobs.by_ref().take(3 * recent(asked)).collect();
        let holds_changes =
            || task.status.files.keys().any(|name| paths::below(asked.name, name).is_some());
        match (asked.info.kind, &in_head) {
            (FileKind::Folder | FileKind::Missing, None) if holds_changes() => GitStatus::Unknown,
            (FileKind::File | FileKind::Other, None) => GitStatus::Ignored,
            _ => status_among_stashes(task, in_head.as_ref(), &in_stashes),
        }
    });
    Ok(statuses.collect())
}

/// Goes by the latest stash that holds a change to the file.
fn status_among_stashes(
    task: &Task<'_>,
    in_head: Option<&Blob>,
    blobs: &[Option<Blob>],
) -> GitStatus {
    let mut versions = blobs
        .chunks_exact(3)
        .map(|stash| (stash[1].as_ref(), stash[0].as_ref().or(stash[2].as_ref())));
    match versions.find(|(before, stashed)| before != stashed) {
        Some((before, _)) if before == in_head => GitStatus::Stashed,
        // A later commit changed the file too, with or without what this task had stashed.
        Some((_, stashed)) if stashed != in_head && task.query.since.is_some() => {
            GitStatus::Unknown
        }
        _ => GitStatus::Committed,
    }
}

/// Tells a change that somebody made after the agent's commit from one that the agent left out of it.
///
/// Say that the agent edited the file and then made two commits. If fewer than two were made after
/// the file's last write, that write was not the agent's. `None` if the change is the agent's.
fn blame(
    asked: &Asked<'_>,
    commits: &[Commit<'_>],
    latest_commit_at: Option<i64>,
    commits_after_edit: usize,
) -> Option<GitStatus> {
    let holding = commits.iter().rposition(|commit| commit.files.contains(asked.name))?;
    let Some(written) = asked.info.modified else {
        // A deleted file has no time. The commits that followed the edit hold it, or they do not.
        let latest = commits.iter().position(|commit| commit.files.contains(asked.name))?;
        return (latest < commits_after_edit).then_some(GitStatus::Unknown);
    };
    let commits_after_write = match latest_commit_at {
        Some(time) if written > time => 0,
        _ => commits.iter().take_while(|commit| commit.seconds >= written / 1000).count(),
    };
    (commits_after_write < commits_after_edit && commits_after_write <= holding)
        .then_some(GitStatus::ChangedByOthers)
}
