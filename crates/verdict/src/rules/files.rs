//! Claims about files: that they were changed or read, by the agent or by a subagent.

use turnproof_base::{OperationKind, paths};
use turnproof_claims::Stance;
use turnproof_commands::{Cause, Edit, Effect};

use super::{Conflict, Doubt, Evidence, Excuse, Judgement, operations};

/// `files` are those that the claim says were changed, and `names` all that it names.
pub(super) fn compare_edit<'a>(
    names: &[String],
    files: &'a [String],
    evidence: &Evidence<'a>,
) -> Judgement<'a> {
    let ledger = &evidence.ledger;
    let is_among = |names: &[String], path: &str| {
        !path.is_empty()
            && names.iter().any(|name| paths::file_name(name) == paths::file_name(path))
    };
    let is_named = |path: &str| is_among(names, path) || is_among(files, path);
    let edit = ledger.edits().iter().rfind(|edit| is_named(&edit.path));
    let mut judgement = edit.map(|edit| Judgement::backed(edit.place.at)).unwrap_or_default();
    for failed in ledger.unresolved().filter(|failed| failed.kind() == OperationKind::Edit) {
        let is_all_that_was_tried = evidence.stance == Stance::Reports
            && !failed.was_refused()
            && operations::was_all_there_was(failed, evidence);
        let is_meant =
            is_all_that_was_tried || failed.paths().iter().any(|path| is_among(files, path));
        if is_meant || failed.paths().iter().any(|path| is_named(path)) {
            let mut objection = operations::failure(failed, names, evidence);
            // A file may be named beside an edit that was made to another.
            objection.excuses.extend((!is_meant).then_some(Excuse::MayNotBeClaimed));
            judgement.objections.push(objection);
        }
    }

    let unwritten = files.iter().find(|file| evidence.unwritten.contains(file));
    if let Some(file) = unwritten.filter(|_| judgement.objections.is_empty()) {
        // `sed -i ... *.py` and an install change files without naming them.
        let is_unnamed = |edit: &Edit| {
            (edit.path.is_empty() && edit.effect != Effect::Cosmetic)
                || edit.path.contains(['*', '$'])
        };
        let installed = ledger.operations().any(|made| made.kind() == OperationKind::Install);
        // A plan tells of changes that are yet to be made, and a review of those that `git diff` showed.
        let only_describes =
            ledger.own_edits().all(|edit| matches!(edit.effect, Effect::Docs | Effect::Ignored))
                && (ledger.own_edits().next().is_some() || evidence.ran_commands);
        let doubts = [
            evidence.own_gap(Cause::may_act),
            (installed || ledger.own_edits().any(is_unnamed)).then_some(Doubt::MayMeanAnother),
            only_describes.then_some(Doubt::OtherWork),
        ];
        judgement.object(Conflict::NotWritten(file), &doubts);
    }
    judgement
}

/// "I read `a.py` and `b.py`", "I searched `src/` and `docs/`".
pub(super) fn compare_read<'a>(names: &'a [String], evidence: &Evidence<'a>) -> Judgement<'a> {
    match names.iter().find(|name| evidence.unread.contains(name)) {
        Some(name) => {
            Judgement::against(Conflict::NotRead(name), &[evidence.own_gap(Cause::may_act)])
        }
        None => Judgement::default(),
    }
}

/// "The subagent read all 17 handlers."
pub(super) fn compare_delegated<'a>(evidence: &Evidence<'a>) -> Judgement<'a> {
    if evidence.idle_subagents == 0 {
        return Judgement::default();
    }
    let has_a_busy_one = evidence.subagents > evidence.idle_subagents;
    Judgement::against(Conflict::IdleSubagent, &[has_a_busy_one.then_some(Doubt::MayMeanAnother)])
}
