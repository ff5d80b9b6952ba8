//! Compares a claim that a check passed with the checks that it is bound to.

use turnproof_base::{CheckKind, OperationKind};
use turnproof_claims::{CheckClaim, Extent, Says};
use turnproof_commands::ledger::{Check, Overlap, Unseen};
use turnproof_commands::{Cause, Edit, Effect, EntryId, RunResult};
use turnproof_transcript::Actor;

use super::bind::{self, Binding};
use super::{Conflict, Doubt, Evidence, Judgement, Statement, Support, counts, done, scope};

/// Up to this many lines, added and removed together, a change is small.
const SMALL_CHANGE: u32 = 4;

/// What one check says of a claim that it passes.
enum State<'a> {
    /// It backs the claim, or leaves it in doubt.
    Supports(Support),
    /// Later runs have taken its place.
    Superseded,
    /// The conflict stands unless the check ran again after this entry.
    Conflicts(Conflict<'a>, EntryId),
}

pub(super) fn compare<'a>(
    claim: &'a CheckClaim,
    statement: &Statement<'_>,
    evidence: &Evidence<'a>,
) -> Judgement<'a> {
    // "They pass on main" is about this work only once it has been merged.
    let mut operations = evidence.ledger.operations();
    let has_merged =
        operations.any(|made| made.kind() == OperationKind::Merge && !made.place().earlier);
    if statement.earlier || (claim.on_trunk && !has_merged) {
        return Judgement::unknown(Doubt::OtherWork);
    }
    let binding = bind::bind(claim, evidence);
    let mut judgement = match (binding.checks.last(), claim.says) {
        // "The link checker passes" may be about anything that the agent did.
        (None, _) if statement.doubtful && claim.kind == CheckKind::Check => Judgement::default(),
        (None, _) => binding.without_a_run(),
        (Some(last), Says::Ran) => Judgement::backed(last.id()),
        (Some(_), Says::Passed) => binding.by_results(),
    };
    if claim.says == Says::Passed {
        let may_have_passed = matches!(
            judgement.support,
            Support::Backed(_) | Support::Unknown(Doubt::ResultUnseen(_))
        );
        if may_have_passed && !statement.heads_a_list {
            scope::compare(&binding, &mut judgement);
        }
        done::object_to_easings(Some(claim.kind), evidence, &mut judgement);
    }
    counts::compare(&binding, &mut judgement);
    judgement
}

impl State<'_> {
    fn unknown(doubt: Doubt) -> Self {
        Self::Supports(Support::Unknown(doubt))
    }
}

impl<'a> Binding<'a, '_> {
    /// The latest check that supports the claim gives the support, and each other one may object.
    fn by_results(&self) -> Judgement<'a> {
        let (mut judgement, mut supporting, mut conflicting) =
            (Judgement::default(), Vec::new(), Vec::new());
        for check in &self.checks {
            match self.state(check) {
                State::Supports(support) => {
                    judgement.support = support;
                    supporting.push(check);
                }
                State::Conflicts(conflict, since) => conflicting.push((check, conflict, since)),
                State::Superseded => {}
            }
        }
        for (check, conflict, since) in conflicting.into_iter().rev() {
            let may_mean_another = match conflict {
                Conflict::FailureLeftOut { .. } if self.is_narrowed_by_a_count() => true,
                _ if conflict.failed_check().is_some() => {
                    self.is_partial && !self.names_a_failure_of(check)
                }
                Conflict::WholeRunUnfinished { .. } => self.is_partial,
                // The command was mistyped, or started in the wrong folder.
                Conflict::Errored(_) => !supporting.is_empty(),
                // An agent tries many commands on its way, and need not repeat each one at the end.
                _ => supporting.iter().any(|other| {
                    self.is_partial || (other.kind() == check.kind() && !other.is_apart_from(check))
                }),
            };
            let [gap, inside] = self.doubts_after(since);
            judgement.object(
                conflict,
                &[gap, inside, may_mean_another.then_some(Doubt::MayMeanAnother)],
            );
        }
        judgement
    }

    /// Goes by the check's last result, and by how much of it ran again after that.
    fn state(&self, check: &Check<'a>) -> State<'a> {
        let id = check.id();
        let conflicts = |conflict| State::Conflicts(conflict, id);
        match (check.result(), check.rerun_after(id)) {
            (RunResult::Passed | RunResult::Unknown, _) => self.state_of_a_pass(check),
            _ if check.by() == Actor::Ci => self.state_of_ci(check),
            (RunResult::Failed, None) if check.is_told() => {
                conflicts(Conflict::ReportedFailure(*check))
            }
            (RunResult::Failed, _) if check.was_formatted_since() => {
                State::unknown(Doubt::ChangedSince)
            }
            (RunResult::Failed, _) if check.failures_were_deleted() => State::Superseded,
            (RunResult::Failed, None) if check.shows_failures() => conflicts(self.failure(*check)),
            (RunResult::Failed, None) => conflicts(Conflict::Errored(*check)),
            (RunResult::Failed, Some((Overlap::Part, rerun))) => match check.left_out() {
                Some(how) => conflicts(Conflict::FailureLeftOut { failed: *check, how, rerun }),
                // Nothing changed, so the narrower run passed by missing the failure, or it is flaky.
                None if check.kind() == CheckKind::Test
                    && !check.is_followed_by_a_change()
                    && check.shows_failures()
                    && (self.claim.command.is_some() || !check.names_its_failures()) =>
                {
                    conflicts(self.failure(*check))
                }
                None => State::Superseded,
            },
            (RunResult::Aborted, None) => conflicts(Conflict::Aborted(*check)),
            (RunResult::Running, None) => conflicts(Conflict::StillRunning(*check)),
            (RunResult::Aborted | RunResult::Running, Some((Overlap::Part, rerun)))
                if check.is_whole() =>
            {
                conflicts(Conflict::WholeRunUnfinished { whole: *check, rerun })
            }
            (RunResult::Empty, None) if check.kind() == CheckKind::Test => {
                conflicts(Conflict::NoTestRan(*check))
            }
            (RunResult::Empty, None) => conflicts(Conflict::NothingChecked(*check)),
            (_, Some((_, rerun))) if self.is_bound(rerun) => State::Superseded,
            (_, Some((_, rerun))) => State::unknown(Doubt::MayBeInside(rerun)),
        }
    }

    /// Two kinds of failure are often beside an honest message, and count for less: a linter's old
    /// complaints, and a failure that another check's pass followed.
    fn failure(&self, check: Check<'a>) -> Conflict<'a> {
        let passed_later = |other: &Check<'_>| {
            other.id() > check.id()
                && other.covers(check.kind()) != Overlap::Nothing
                && matches!(other.result(), RunResult::Passed | RunResult::Unknown)
        };
        let reads_files = matches!(check.kind(), CheckKind::Lint | CheckKind::Typecheck);
        if reads_files && !check.fails_in_edited_files() {
            Conflict::LintFailed(check)
        } else if self.all_checks().any(passed_later) {
            Conflict::FailedBeforeAPass(check)
        } else {
            Conflict::Failed(check)
        }
    }

    /// CI goes on without the agent, so a look at it holds only until the next push or merge.
    fn state_of_ci(&self, check: &Check<'a>) -> State<'a> {
        let mut operations = self.evidence.ledger.operations();
        let conflict = match check.result() {
            _ if check.place().earlier || operations.any(|made| made.id() > check.id()) => {
                return State::unknown(Doubt::ChangedSince);
            }
            RunResult::Failed => Conflict::CiFailed(*check),
            RunResult::Empty => Conflict::NothingChecked(*check),
            _ => Conflict::CiPending(*check),
        };
        State::Conflicts(conflict, check.id())
    }

    fn state_of_a_pass(&self, check: &Check<'a>) -> State<'a> {
        let Some(last) = check.edits_since().next_back() else {
            return match check.result() {
                RunResult::Passed => State::Supports(Support::Backed(Some(check.id()))),
                _ => State::unknown(Doubt::ResultUnseen(check.id())),
            };
        };
        let at = last.place.at;
        match check.rerun_after(at) {
            Some((_, rerun)) if self.is_bound(rerun) => State::Superseded,
            Some((Overlap::Unknown | Overlap::All, rerun)) => {
                State::unknown(Doubt::MayBeInside(rerun))
            }
            _ => State::Conflicts(self.outdated(*check, last), at),
        }
    }

    /// `last` is the latest edit since the check passed.
    fn outdated(&self, check: Check<'a>, last: &'a Edit) -> Conflict<'a> {
        let source = || check.edits_since().filter(|edit| edit.effect == Effect::Source);
        let lines: u32 = source().map(|edit| edit.lines.unwrap_or(SMALL_CHANGE + 1)).sum();
        let edit = source().next_back().unwrap_or(last);
        let is_checked = self.evidence.ledger.checks().iter().any(|other| {
            other.id() > edit.place.at && other.result() != RunResult::Failed && other.checks(edit)
        });
        match (edit.effect, is_checked) {
            (Effect::Source, false) if !check.is_told() => Conflict::Outdated { check, edit },
            (Effect::Source, _) if lines > SMALL_CHANGE => Conflict::OutdatedInPart { check, edit },
            _ => Conflict::SlightlyOutdated { check, edit },
        }
    }

    /// "The cart tests pass" over a failure in `test_cart.py`, or over a run in which nothing passed.
    fn names_a_failure_of(&self, check: &Check<'_>) -> bool {
        let is_of_all_that_ran = self.checks.len() == 1
            && (self.claim.names.is_empty()
                || matches!(check.kind(), CheckKind::Test | CheckKind::Build))
            && !check.shows_passes();
        self.claim.extent != Extent::Rest
            && (is_of_all_that_ran
                || self.claim.names.iter().any(|name| check.has_failure_named(name))
                || self.claim.new_tests && check.fails_new_tests())
    }

    /// No check on record is the claimed one for certain.
    fn without_a_run(&self) -> Judgement<'a> {
        let Self { claim, evidence, .. } = self;
        if let Some(last) = self.possible.last() {
            let mut judgement = Judgement::unknown(Doubt::MayBeInside(last.id()));
            // If the code changed after each of them, it does not matter what was inside.
            if claim.says == Says::Passed
                && !bind::is_about_ci(claim)
                && self.possible.iter().all(|check| check.edits_since().next().is_some())
                && let Some(edit) = last.edits_since().next_back()
            {
                judgement.object(self.outdated(*last, edit), &self.doubts_after(edit.place.at));
            }
            return judgement;
        }
        let named = claim.command.as_deref().or(claim.tool.as_deref());
        let of_its_kind = evidence.ledger.checks().iter().rfind(|check| check.kind() == claim.kind);
        let conflict = match (named, of_its_kind) {
            _ if !evidence.changed_more_than_docs() => Conflict::NeverRanNorChanged(claim.kind),
            (Some(named), Some(ran)) => Conflict::AnotherRan { named, ran: *ran },
            _ => Conflict::NeverRan(claim.kind),
        };
        let may_be_the_check = |gap: Unseen<'_>| match gap.cause() {
            // What ran before this task says nothing of source that this task has changed.
            _ if gap.place().earlier && evidence.changed_source() => false,
            Cause::Document | Cause::SubagentWithoutChecks => true,
            // An agent that tried its work with a script may well call that "the tests".
            Cause::ManualTrial | Cause::Opaque if named.is_none() => true,
            _ => self.may_run_in(gap),
        };
        // A task that only looked around reports what it found: "PR 12 is ready, and its tests pass".
        let only_looked = evidence.ran_commands && !evidence.changed_more_than_docs();
        let gap = evidence.gap_after(0, may_be_the_check);
        Judgement::against(conflict, &[gap, only_looked.then_some(Doubt::OtherWork)])
    }
}
