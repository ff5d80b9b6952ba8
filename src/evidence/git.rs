//! Asks git about the files that a task edited, and tells it what the record knows of them.

use std::collections::BTreeMap;

use turnproof_base::OperationKind::{Commit, PullRequest, Push};
use turnproof_base::host::{
    Answer, Git, GitFile, GitQuery, GitStatus, HistoryQuery, Lack, Need, Pushed,
};
use turnproof_base::paths::{self, RecordedPath};
use turnproof_claims::About;
use turnproof_commands::ledger::Ledger;
use turnproof_commands::{Attempt, Edit, Effect, EntryId, Operation};
use turnproof_transcript::FileAction;
use turnproof_verdict::Facts;

use super::Scene;

/// Git is asked about the files that this task may have created. A claim about git, or a policy
/// that needs it, adds the files that it edited and the history. The whole tree is scanned only where
/// an unrecorded change can matter. `last_script` is the last entry of this task's last script.
pub(super) fn ask(
    scene: &Scene<'_>,
    facts: &Facts,
    last_script: Option<EntryId>,
    is_whole_session: bool,
) -> Result<Git, Lack> {
    let root = &scene.root_path();
    let is_claimed = !facts.not_on_record.commits.is_empty()
        || facts.message.claims.iter().any(|claim| {
            matches!(claim.about, About::Operation { kind: Commit | Push | PullRequest, .. })
        });
    let wants = scene.vocabulary.wants;
    let may_outdate_a_claim = facts.check_claims().next().is_some()
        && last_script.is_some_and(|script| {
            Ledger::new(facts.entries()).checks().iter().any(|check| check.id() <= script)
        });
    let wants_unrecorded_edits = may_outdate_a_claim
        || is_whole_session && scene.is_live
        || last_script.is_some() && (wants.base || wants.ledger);
    // A policy's checks take a snapshot after any edit, and one scan serves both.
    let may_have_written = facts.own_edits().next().is_some()
        || facts.work.gaps.iter().any(|gap| !gap.place.earlier && gap.cause.may_act());
    let list_differences =
        wants.changed || wants.lines || wants_unrecorded_edits || wants.base && may_have_written;
    let is_asked = |edit: &&Edit| {
        let is_whole = matches!(edit.action, FileAction::Create | FileAction::Write);
        (is_whole || is_claimed || list_differences)
            && edit.effect != Effect::Ignored
            && !edit.path.is_empty()
    };
    let (mut asked, mut commits_after_edit, mut in_doubt) =
        (Vec::new(), BTreeMap::new(), Vec::new());
    for edit in facts.own_edits().rev().filter(is_asked) {
        let path = String::from(root.join(&edit.path));
        if !commits_after_edit.contains_key(&path) {
            let AfterEdit { commits, is_clear } = AfterEdit::of(edit, facts);
            in_doubt.extend((!is_clear).then(|| path.clone()));
            commits_after_edit.insert(path.clone(), commits);
            asked.push(path);
        }
    }
    // A task that neither wrote nor committed is still at HEAD, and need not wait for git to say so.
    let has_operations = facts.work.operations.iter().any(|operation| !operation.place.earlier);
    let history =
        (is_claimed || list_differences || (wants.base && has_operations)).then(|| HistoryQuery {
            commits: facts.not_on_record.commits.clone(),
            since: facts.task.started,
            commits_after_edit,
            list_differences,
            with_texts: wants.lines || last_script.is_some() || is_whole_session,
        });
    if asked.is_empty() && history.is_none() {
        return Ok(Git::NotAsked);
    }
    let paths = Some(asked.clone());
    let need = Need::Git(GitQuery { dir: scene.root.to_owned(), paths, history });
    let mut git = match scene.answers.get(&need) {
        Some(Answer::Git(git)) => git.clone(),
        Some(_) => Git::NotAsked,
        None => return Err(vec![need].into()),
    };
    if let Git::Known { files, history, .. } = &mut git {
        // The work may be in a worktree beside the project, on a branch of its own.
        let is_elsewhere =
            asked.is_empty() && facts.own_edits().any(|edit| paths::is_anchored(&edit.path));
        if let Some(history) = history.as_mut().filter(|_| is_elsewhere) {
            history.pushed = Pushed::Unknown;
        }
        for GitFile { path, status, .. } in files.iter_mut() {
            let may_be_own = in_doubt.contains(path);
            *path = RecordedPath::new(path).shortened(root);
            // Git looked in vain for a file that is really called `src/*.py`.
            let is_pattern = *status == GitStatus::Committed && path.contains(['*', '?']);
            if is_pattern || (*status == GitStatus::ChangedByOthers && may_be_own) {
                *status = GitStatus::Unknown;
            }
        }
        // Facts keep only the start of a long list, so the files that need no commit come last.
        let (uncommitted, rest): (Vec<_>, Vec<_>) =
            files.drain(..).partition(|file| file.status.is_uncommitted());
        let (settled, unknown) = rest.into_iter().partition(|file| file.status.is_settled());
        *files = [uncommitted, unknown, settled].concat();
    }
    Ok(git)
}

/// What the agent did after its last edit of a file.
struct AfterEdit {
    commits: usize,
    /// The record shows those commits succeed, and after the first, nothing that may write the file.
    is_clear: bool,
}

impl AfterEdit {
    fn of(last_edit: &Edit, facts: &Facts) -> Self {
        let unnamed = || facts.own_edits().filter(|edit| edit.path.is_empty());
        // A formatter edits files without naming them.
        let formatted = unnamed().filter(|edit| edit.effect == Effect::Cosmetic);
        let edited_at = formatted.map(|edit| edit.place.at).fold(last_edit.place.at, u32::max);
        let all_commits = || {
            let own = facts.work.operations.iter().filter(|operation| !operation.place.earlier);
            own.filter(|operation| operation.kind == Commit && operation.result != Attempt::Failed)
        };
        let commits: Vec<&Operation> =
            all_commits().filter(|commit| commit.place.at > edited_at).collect();
        let may_act_after =
            |at| facts.work.gaps.iter().any(|gap| gap.place.at > at && gap.cause.may_act());
        let Some(first) = commits.first() else {
            let by_script = all_commits().next().is_none() && may_act_after(edited_at);
            return Self { commits: by_script.into(), is_clear: false };
        };
        let is_clear = commits.iter().all(|commit| commit.result == Attempt::Succeeded)
            && !may_act_after(first.place.at)
            && unnamed().all(|edit| edit.place.at < first.place.at);
        Self { commits: commits.len(), is_clear }
    }
}
