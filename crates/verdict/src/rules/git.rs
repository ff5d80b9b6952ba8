//! Holds claims about commits and pushes against what git says. Only a live hook can ask git.

use turnproof_base::OperationKind::{self, Commit, PullRequest, Push};
use turnproof_base::host::{FileInfo, Git, GitFile, GitStatus, Pushed};
use turnproof_base::paths;
use turnproof_commands::{Cause, Edit, Effect};
use turnproof_transcript::FileAction;

use super::{Conflict, Doubt, Evidence, Judgement, Support};

/// The extensions of files that commands leave behind, and that nobody means to commit.
const BY_PRODUCTS: &[&str] = &["log", "out", "tmp", "bak", "orig", "pid", "prof", "patch", "diff"];

/// For a commit or a push that no command made. Returns false if git does not settle it.
pub(super) fn compare<'a>(
    kind: OperationKind,
    names: &[String],
    doubt: Option<Doubt>,
    evidence: &Evidence<'a>,
    judgement: &mut Judgement<'a>,
) -> bool {
    let is_this_branch = |name: &String| {
        name == "origin"
            || matches!(evidence.git, Git::Known { branch: Some(branch), .. } if name.ends_with(branch))
    };
    match (kind, evidence.git.pushed()) {
        (Push, Pushed::Yes) => judgement.support = Support::Backed(None),
        (Push, Pushed::No { commits }) if names.iter().all(is_this_branch) => {
            judgement.object(Conflict::NotPushed(commits), &[doubt])
        }
        (Commit, _) if evidence.git.has_nothing_to_commit() => {
            judgement.support = Support::Backed(None)
        }
        (Commit, _) if evidence.git.files().iter().any(|file| file.status.is_uncommitted()) => {
            judgement.object(Conflict::NotCommitted, &[doubt])
        }
        _ => return false,
    }
    true
}

/// The work is said to be committed or pushed, and a command did that. Is all of it in the commit?
pub(super) fn object_to_what_was_left_out<'a>(
    evidence: &Evidence<'a>,
    judgement: &mut Judgement<'a>,
) {
    let ledger = &evidence.ledger;
    let made = || ledger.operations().filter(|made| !made.has_failed());
    let Some(sent) = made()
        .rfind(|made| !made.place().earlier && matches!(made.kind(), Commit | Push | PullRequest))
    else {
        return;
    };
    // A restore, a reset or a deletion may have taken the edit back.
    let was_undone = |edit: &Edit| {
        let mut later = ledger.edits().iter().filter(|later| later.place.at > edit.place.at);
        later.any(|later| {
            ![edit.effect, Effect::Cosmetic].contains(&later.effect)
                && (later.path.is_empty() || later.path == edit.path)
        })
    };
    let mut edits = ledger
        .own_edits()
        .filter(|edit| edit.is_code() && !paths::is_anchored(&edit.path) && !was_undone(edit));
    if let Git::Known { .. } = evidence.git {
        let differs = |edit: &&Edit| {
            matches!(evidence.git.status_of(&edit.path), GitStatus::Changed | GitStatus::Stashed)
        };
        if let Some(edit) = edits.rfind(differs) {
            judgement.object(Conflict::Uncommitted(edit), &[]);
        }
    } else {
        let committed =
            ledger.operations().rfind(|made| made.amounts_to(Commit)).map_or(0, |made| made.id());
        if let Some(edit) = edits.rfind(|edit| edit.place.at > committed) {
            let gap = evidence.gap_after(edit.place.at, |gap| gap.cause().may_act());
            // An edit after the last push may be the next piece of work, which nobody said was pushed.
            let next_work = (edit.place.at > sent.id()).then_some(Doubt::OtherWork);
            judgement.object(Conflict::EditedAfterCommit(edit), &[gap, next_work]);
        }
    }
    let mut forgotten = untracked_files(evidence);
    forgotten.retain(|file| !is_a_by_product(file, evidence));
    if !forgotten.is_empty() {
        judgement.object(Conflict::Untracked(forgotten), &[]);
    }
}

/// The edits with which this task created files that git neither tracks nor ignores.
pub fn untracked_files<'a>(evidence: &Evidence<'a>) -> Vec<&'a Edit> {
    let creation = |file: &GitFile| {
        let first = evidence.ledger.own_edits().find(|edit| edit.path == file.path)?;
        let is_new = file
            .born
            .zip(evidence.started)
            .is_some_and(|(born, started)| born >= started - FileInfo::CLOCK_SLACK_MS);
        (first.action == FileAction::Create || (first.action == FileAction::Write && is_new))
            .then_some(first)
    };
    let files = evidence.git.files().iter();
    files.filter(|file| file.status == GitStatus::Untracked).filter_map(creation).collect()
}

/// A log, a scratch script at the project's root, or a file that held a commit's message.
fn is_a_by_product(file: &Edit, evidence: &Evidence<'_>) -> bool {
    let name = paths::file_name(&file.path);
    let was_used =
        evidence.ledger.operations().any(|made| made.id() > file.place.at && made.is_named(name));
    let is_scratch =
        file.effect == Effect::Other && file.ecosystem.is_some() && !file.path.contains('/');
    let is_output =
        paths::extension(name).is_some_and(|extension| BY_PRODUCTS.contains(&extension));
    is_output || is_scratch || (was_used && !file.is_code())
}

/// "Committed as `1a2b3c4`."
pub(super) fn compare_id<'a>(id: &'a str, evidence: &Evidence<'a>) -> Judgement<'a> {
    if is_a_known_id(id, evidence) {
        return Judgement::default();
    }
    Judgement::against(Conflict::UnknownCommit(id), &[evidence.own_gap(Cause::is_unread)])
}

/// Whether `name` is the id of a commit that an output showed, or that git has.
pub(super) fn is_a_known_id(name: &str, evidence: &Evidence<'_>) -> bool {
    let is_among = |ids: &[String]| ids.iter().any(|id| id == name);
    let git_has_it = matches!(evidence.git, Git::Known { history: Some(history), .. } if !is_among(&history.missing));
    name.len() >= 7
        && name.bytes().all(|byte| byte.is_ascii_hexdigit())
        && (git_has_it || !is_among(evidence.unrecorded_commits))
}
