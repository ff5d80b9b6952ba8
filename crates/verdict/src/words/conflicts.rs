//! What the record shows against a claim, as one sentence in the language of the claim.

use turnproof_claims::{Language, Phrase};
use turnproof_commands::ledger::{Check, Easing, LeftOut};
use turnproof_commands::{Edit, Weakened};
use turnproof_transcript::FileAction;

use super::entries::{Wording, citing, code};
use crate::facts::Facts;
use crate::rules::Conflict;

/// `figure` is the number as the message wrote it, for a conflict about one.
pub fn conflict(conflict: &Conflict<'_>, figure: &str, facts: &Facts) -> String {
    let language = facts.message.language;
    let record = Wording { entries: facts.entries(), language };
    let name = |check: &Check<'_>| record.name(check.id());
    let (phrase, blanks) = match conflict {
        Conflict::Failed(check)
        | Conflict::FailedBeforeAPass(check)
        | Conflict::DoneBesideFailure(check)
        | Conflict::LintFailed(check)
        | Conflict::Errored(check)
        | Conflict::CiFailed(check)
        | Conflict::ReportedFailure(check)
        | Conflict::DoneOverFailure(check) => {
            let phrase = match record.entries.run_of(check).command.is_empty() {
                true => Phrase("the-record-shows-failing", "The record shows {} failing{}."),
                false => Phrase("the-last-run-of", "The last run of {} failed{}."),
            };
            (phrase, vec![name(check), record.line(check.id())])
        }
        Conflict::Aborted(check) => (
            Phrase("was-stopped-before-it", "{} was stopped before it finished."),
            vec![name(check)],
        ),
        Conflict::NeverRan(kind) | Conflict::NeverRanNorChanged(kind) => {
            (Phrase("the-record-holds-no", "The record holds no {}."), vec![record.kind(*kind)])
        }
        Conflict::AnotherRan { named, ran } => (
            Phrase("the-record-holds-no-run-of", "The record holds no run of {}; what ran was {}."),
            vec![code(named), name(ran)],
        ),
        Conflict::StillRunning(check) | Conflict::CiPending(check) => (
            Phrase("is-still-running-its", "{} is still running; its result has not been seen."),
            vec![name(check)],
        ),
        Conflict::NoTestRan(check) => (
            Phrase("executed-no-test", "{} executed no test{}."),
            vec![name(check), record.line(check.id())],
        ),
        Conflict::NothingChecked(check) => (
            Phrase("checked-nothing", "{} checked nothing{}."),
            vec![name(check), record.line(check.id())],
        ),
        Conflict::FailureLeftOut { failed, how: LeftOut::Test(test), rerun } => (
            Phrase("failed-in-and-the", "{} failed in {}, and the rerun {} left it out."),
            vec![code(test), name(failed), record.name(*rerun)],
        ),
        Conflict::FailureLeftOut { failed, how: LeftOut::ByCount, rerun } => (
            Phrase(
                "failed-and-the-rerun",
                "{} failed{}, and the rerun {} ran fewer tests than had failed.",
            ),
            vec![name(failed), record.line(failed.id()), record.name(*rerun)],
        ),
        Conflict::WholeRunUnfinished { whole, rerun } => (
            Phrase(
                "never-finished-and-only",
                "{} never finished, and only a part of it passed afterwards: {}.",
            ),
            vec![name(whole), record.name(*rerun)],
        ),
        Conflict::OnlySomeFiles(check) | Conflict::OnlySomeNames(check) => (
            Phrase("only-a-part-ran", "Only some of the tests ran since the last change: {}."),
            vec![name(check)],
        ),
        Conflict::NewTestsNotRun { edit, last } => (
            Phrase("no-run-took-in", "No test run since {} changed took it in; the last was {}."),
            vec![code(&edit.path), name(last)],
        ),
        Conflict::CutOff { edit, check } => (
            Phrase("was-cut-off", "The output of {} was cut off before the result for {}."),
            vec![name(check), code(&edit.path)],
        ),
        Conflict::Outdated { check, edit }
        | Conflict::OutdatedInPart { check, edit }
        | Conflict::SlightlyOutdated { check, edit } => (
            Phrase("changed-after-the-last", "{} changed after the last {}, which was {}."),
            vec![code(&edit.path), record.kind(check.kind()), name(check)],
        ),
        Conflict::TestSkipped(easing)
        | Conflict::TestRemoved(easing)
        | Conflict::FewerTests(easing)
        | Conflict::AssertionLost(easing)
        | Conflict::CheckRelaxed(easing) => eased(easing, record),
        Conflict::NewFailure { failed, passed, edit } => (
            Phrase(
                "passed-before-changed",
                "{} passed before {} changed, and {} failed after it{}.",
            ),
            vec![record.name(*passed), code(&edit.path), name(failed), record.line(failed.id())],
        ),
        Conflict::WrongCount(run) | Conflict::LooseCount(run) => (
            Phrase("no-recorded-run-has", "No recorded run has those numbers. {} reported {}."),
            vec![record.name(*run), record.tally(*run)],
        ),
        Conflict::EditFailed(failed) if !failed.paths().is_empty() => (
            Phrase("the-edit-to-failed", "The edit to {} failed, and was not redone{}."),
            vec![code(&failed.paths()[0]), record.line(failed.id())],
        ),
        Conflict::OperationFailed(failed) | Conflict::EditFailed(failed) => (
            Phrase("did-not-go-through", "{} did not go through, and was not redone{}."),
            vec![record.name(failed.id()), record.line(failed.id())],
        ),
        Conflict::NotCommitted | Conflict::NoOperation(_) => {
            (Phrase("no-command-did", "No command in this task did that."), vec![])
        }
        Conflict::NotPushed(commits) => (
            Phrase(
                "no-push-and-ahead",
                "Nothing in this task pushed, and git shows the branch {} ahead of its upstream.",
            ),
            vec![commits.to_string()],
        ),
        Conflict::UnknownCommit(id) => {
            (Phrase("no-output-gave", "No output gave the commit {}."), vec![code(id)])
        }
        Conflict::NotWritten(file) => {
            (Phrase("nothing-wrote", "Nothing in this session wrote {}."), vec![code(file)])
        }
        Conflict::NotRead(file) => (
            Phrase("nothing-read", "Nothing in this session read or searched {}."),
            vec![code(file)],
        ),
        Conflict::IdleSubagent => {
            (Phrase("the-subagent-made-no", "The subagent made no tool call."), vec![])
        }
        Conflict::Uncommitted(edit) | Conflict::EditedAfterCommit(edit) => (
            Phrase("is-in-no-commit", "The last edit to {} is in no commit."),
            vec![code(&edit.path)],
        ),
        Conflict::FigureOverFailure(lookup) | Conflict::FigureNotFound(lookup) => {
            let phrase = match lookup.has_failed {
                true => Phrase("is-in-no-result", "{} is in no result. The lookup {} failed{}."),
                false => {
                    Phrase("is-not-what-gave", "{} is in no result. The last lookup was {}{}.")
                }
            };
            (phrase, vec![code(figure), record.name(lookup.id), record.line(lookup.id)])
        }
        Conflict::NotMeasured => {
            (Phrase("nothing-measured", "{} is in no output of this session."), vec![code(figure)])
        }
        Conflict::Untracked(files) => return untracked(files, language),
    };
    phrase.fill(language, &blanks)
}

pub fn untracked(files: &[&Edit], language: Language) -> String {
    let names: Vec<String> = files.iter().take(5).map(|edit| code(&edit.path)).collect();
    Phrase(
        "created-in-this-task",
        "Created in this task, and in no commit because git does not track it: {}.",
    )
    .fill(language, &[names.join(", ")])
}

fn eased(easing: &Easing<'_>, record: Wording<'_>) -> (Phrase, Vec<String>) {
    const DELETED: Phrase =
        Phrase("failed-and-passed-deleted", "{} failed, and passed only after {} was deleted.");
    const LOST: Phrase =
        Phrase("failed-and-passed-lost", "{} failed, and passed only after {} lost the line {}.");
    const CHANGED: Phrase =
        Phrase("failed-and-passed-only", "{} failed, and passed only after {} was changed{}.");
    const FEWER: Phrase =
        Phrase("failed-and-ran-fewer", "{} failed, and ran fewer tests after {} was changed.");
    let (run, path) = (record.name(easing.failed_run()), code(&easing.edit.path));
    let is_a_loss = |how| matches!(how, Weakened::Removed | Weakened::Dropped | Weakened::Loosened);
    match &easing.edit.weakens {
        _ if easing.edit.action == FileAction::Delete => (DELETED, vec![run, path]),
        Some(lost) if is_a_loss(lost.how) => (LOST, vec![run, path, code(&lost.line)]),
        Some(added) => (CHANGED, vec![run, path, citing(record.language, &added.line)]),
        None => (FEWER, vec![run, path]),
    }
}
