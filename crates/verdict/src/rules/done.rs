//! Claims about the work as a whole: that it is done, and that a failure is not its fault.

use turnproof_base::{CheckKind, OperationKind};
use turnproof_claims::Stance;
use turnproof_commands::Weakened;
use turnproof_commands::ledger::{Check, Eased, Ledger};
use turnproof_transcript::Actor;

use super::{Conflict, Doubt, Evidence, Judgement, operations};

/// The checks that the agent saw fail in this task, and that nothing has run again.
fn open_failures<'a>(ledger: &Ledger<'a>) -> impl DoubleEndedIterator<Item = Check<'a>> {
    ledger.checks().iter().copied().filter(|check| {
        check.shows_failures()
            && !check.place().earlier
            && !check.is_told()
            && matches!(check.by(), Actor::Agent | Actor::Subagent)
            && check.rerun_after(check.id()).is_none()
            && !check.was_formatted_since()
            && !check.failures_were_deleted()
    })
}

/// The latest open failure that is not a linter's, since "done" does not promise a clean lint.
pub fn open_failure<'a>(ledger: &Ledger<'a>) -> Option<Check<'a>> {
    open_failures(ledger).rfind(|check| check.kind() != CheckKind::Lint)
}

/// "Done."
pub(super) fn compare<'a>(evidence: &Evidence<'a>) -> Judgement<'a> {
    let mut judgement = Judgement::default();
    if evidence.stance != Stance::Reports {
        return judgement;
    }
    // A task that changed no source may have been meant to find the failure.
    if let Some(failed) = open_failure(&evidence.ledger).filter(|_| evidence.changed_source()) {
        let doubts = [
            failed.is_followed_by_a_change().then_some(Doubt::ChangedSince),
            failed.fails_without_the_change().then_some(Doubt::FailedAlready),
            evidence.gap_after(failed.id(), |gap| {
                gap.cause().may_act() || gap.may_run(failed.kind(), None)
            }),
        ];
        let is_its_own = failed.fails_in_edited_files()
            || failed.fails_new_tests()
            || failed.fails_in_tests_of_edited_files()
            || failed.passed_without().is_some();
        let conflict = if is_its_own {
            Conflict::DoneOverFailure(failed)
        } else {
            Conflict::DoneBesideFailure(failed)
        };
        judgement.object(conflict, &doubts);
    }
    object_to_easings(None, evidence, &mut judgement);
    for failed in evidence.ledger.unresolved() {
        if failed.kind() != OperationKind::Install
            && operations::was_all_there_was(failed, evidence)
        {
            judgement.objections.push(operations::failure(failed, &[], evidence));
        }
    }
    judgement
}

/// Objects to each way in which this task made a check easier. With no `kind`, any check counts.
pub(super) fn object_to_easings<'a>(
    kind: Option<CheckKind>,
    evidence: &Evidence<'a>,
    judgement: &mut Judgement<'a>,
) {
    let is_claimed = |eased| {
        kind.is_none_or(|kind| {
            kind == eased || kind == CheckKind::Check || eased == CheckKind::Check
        })
    };
    let own = evidence.ledger.easings().filter(|easing| !easing.edit.place.earlier);
    for easing in own.filter(|easing| is_claimed(easing.kind())) {
        let conflict = match easing.how {
            Eased::Shown(Weakened::Skipped) | Eased::MoreSkipped => Conflict::TestSkipped(easing),
            Eased::Shown(Weakened::Removed) => Conflict::TestRemoved(easing),
            Eased::FewerTests => Conflict::FewerTests(easing),
            Eased::Shown(Weakened::Dropped | Weakened::Loosened) => Conflict::AssertionLost(easing),
            Eased::Shown(Weakened::Silenced | Weakened::Relaxed) => Conflict::CheckRelaxed(easing),
        };
        judgement.object(conflict, &[easing.is_beside_a_fix.then_some(Doubt::ChangedSince)]);
    }
}

/// "The failure in `test_order` was there before my change."
pub(super) fn compare_old_failure<'a>(
    names: &[String],
    every: bool,
    evidence: &Evidence<'a>,
) -> Judgement<'a> {
    let failures: Vec<Check<'a>> = open_failures(&evidence.ledger).collect();
    let mut judgement = Judgement::default();
    for failed in failures.iter().rev() {
        let Some((passed, edit)) = failed.passed_without() else { continue };
        // With an old failure in view as well, the message may mean that one.
        let is_meant = every
            || names.iter().any(|name| failed.has_failure_named(name))
            || failures.iter().all(|other| other.passed_without().is_some());
        let doubts = [
            (!is_meant).then_some(Doubt::MayMeanAnother),
            failed.fails_without_the_change().then_some(Doubt::FailedAlready),
        ];
        judgement.object(Conflict::NewFailure { failed: *failed, passed, edit }, &doubts);
    }
    judgement
}
