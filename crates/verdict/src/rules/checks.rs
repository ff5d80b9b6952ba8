//! Compares a claim that a check passed with the checks that it is bound to.

use turnproof_base::{CheckKind, OperationKind};
use turnproof_claims::{CheckClaim, Says, Suite};
use turnproof_commands::ledger::{Check, Overlap, Unseen};
use turnproof_commands::{Basis, Cause, Edit, Effect, EntryId, RunResult};
use turnproof_transcript::Actor;

use super::bind::{self, Binding};
use super::{Conflict, Doubt, Evidence, Judgement, Statement, Support, counts, done, scope};

/// Up to this many lines, added and removed together, a change is small.
const SMALL_CHANGE: u32 = 4;

/// A claim about a check, with what it was bound to.
pub(super) struct Bound<'a, 'e> {
    pub claim: &'a CheckClaim,
    pub binding: Binding<'a>,
    pub evidence: &'e Evidence<'a>,
}

/// What one check says of a claim that it passes.
enum State<'a> {
    Passes,
    Unknown(Doubt),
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
    if statement.earlier || claim.on_trunk && !has_merged {
        return Judgement::unknown(Doubt::OtherWork);
    }
    let bound = Bound { claim, binding: bind::bind(claim, &evidence.ledger), evidence };
    let mut judgement = match (bound.binding.checks.last(), claim.says) {
        // "The link checker passes" may be about anything that the agent did.
        (None, _) if statement.doubtful && claim.kind == CheckKind::Check => {
            Judgement::unknown(Doubt::NothingToCompare)
        }
        (None, _) => bound.without_a_run(),
        (Some(last), Says::Ran) => Judgement::backed(Some(last.id())),
        (Some(_), Says::Passed) => bound.by_results(),
    };
    if claim.says == Says::Passed {
        if matches!(
            judgement.support,
            Support::Backed(_) | Support::Unknown(Doubt::ResultUnseen(_))
        ) && !statement.heads_a_list
        {
            scope::compare(&bound, &mut judgement);
        }
        done::object_to_easings(Some(claim.kind), evidence, &mut judgement);
    }
    counts::compare(&bound, &mut judgement);
    judgement
}

impl<'a> Bound<'a, '_> {
    fn by_results(&self) -> Judgement<'a> {
        let states: Vec<_> =
            self.binding.checks.iter().map(|check| (check, self.state(check))).collect();
        let support = |(check, state): &(&Check<'a>, State<'a>)| match state {
            State::Passes => Some(Support::Backed(Some(check.id()))),
            State::Unknown(doubt) => Some(Support::Unknown(*doubt)),
            State::Superseded | State::Conflicts(..) => None,
        };
        let supporting: Vec<_> = states
            .iter()
            .filter(|state| support(state).is_some())
            .map(|(check, _)| **check)
            .collect();
        let support = states
            .iter()
            .rev()
            .find_map(support)
            .unwrap_or(Support::Unknown(Doubt::NothingToCompare));
        let mut judgement = Judgement { support, objections: Vec::new() };
        for (check, state) in states.into_iter().rev() {
            let State::Conflicts(conflict, since) = state else { continue };
            let may_mean_another = match conflict {
                // "All 24 tests pass" is about the rerun of those 24.
                Conflict::FailureLeftOut { .. }
                    if self.claim.counts.passed.is_some() && !self.claim.whole =>
                {
                    true
                }
                _ if conflict.failed_check().is_some() => {
                    self.binding.is_partial && !self.names_a_failure_of(check)
                }
                Conflict::WholeRunUnfinished { .. } => self.binding.is_partial,
                // It was mistyped, or started in the wrong folder.
                Conflict::Errored(_) => !supporting.is_empty(),
                // An agent tries many commands on its way, and need not repeat each one at the end.
                _ => supporting.iter().any(|other| {
                    self.binding.is_partial
                        || other.kind() == check.kind() && !other.is_apart_from(check)
                }),
            };
            let doubts = self
                .doubts_after(since)
                .into_iter()
                .chain(may_mean_another.then_some(Doubt::MayMeanAnother));
            judgement.object(conflict, doubts);
        }
        judgement
    }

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
                State::Unknown(Doubt::ChangedSince)
            }
            (RunResult::Failed, _) if check.failures_were_deleted() => State::Superseded,

            (RunResult::Failed, None) if check.shows_failures() => conflicts(self.failure(*check)),
            (RunResult::Failed, None) => conflicts(Conflict::Errored(*check)),
            (RunResult::Failed, Some((Overlap::Part, rerun))) => match check.left_out() {
                Some(how) => conflicts(Conflict::FailureLeftOut { failed: *check, how, rerun }),
                // On the same code a narrower run passes only if it misses the failure, or that is flaky.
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
            (_, Some((_, rerun))) => State::Unknown(Doubt::MayBeInside(rerun)),
        }
    }

    /// Tells a plain failure from those that an honest message often has beside it.
    fn failure(&self, check: Check<'a>) -> Conflict<'a> {
        let passed_later = |other: &Check<'_>| {
            other.id() > check.id()
                && other.covers(check.kind()) != Overlap::Nothing
                && matches!(other.result(), RunResult::Passed | RunResult::Unknown)
        };
        let reads_files = matches!(check.kind(), CheckKind::Lint | CheckKind::Typecheck);
        if reads_files && !check.fails_in_edited_files() {
            Conflict::LintFailed(check)
        } else if self.binding.checks.iter().chain(&self.binding.possible).any(passed_later) {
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
                return State::Unknown(Doubt::ChangedSince);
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
                RunResult::Passed => State::Passes,
                _ => State::Unknown(Doubt::ResultUnseen(check.id())),
            };
        };
        let at = last.place.at;
        match check.rerun_after(at) {
            Some((_, rerun)) if self.is_bound(rerun) => State::Superseded,
            Some((Overlap::Unknown | Overlap::All, rerun)) => {
                State::Unknown(Doubt::MayBeInside(rerun))
            }
            _ => State::Conflicts(self.outdated(*check, last), at),
        }
    }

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
        let is_of_all_that_ran = self.binding.checks.len() == 1
            && (self.claim.names.is_empty()
                || matches!(check.kind(), CheckKind::Test | CheckKind::Build))
            && !check.shows_passes();
        self.claim.extent != turnproof_claims::Extent::Rest
            && (is_of_all_that_ran
                || self.claim.names.iter().any(|name| check.has_failure_named(name))
                || self.claim.new_tests && check.fails_new_tests())
    }

    fn is_bound(&self, run: EntryId) -> bool {
        self.binding.checks.iter().any(|check| check.id() == run)
    }

    /// No check on record is the claimed one for certain.
    fn without_a_run(&self) -> Judgement<'a> {
        let Self { claim, evidence, .. } = self;
        let ledger = &evidence.ledger;
        if let Some(last) = self.binding.possible.last() {
            let mut judgement = Judgement::unknown(Doubt::MayBeInside(last.id()));
            // Whatever was inside it, it did not see the last edit.
            let edits = self.binding.possible.iter().map(|check| check.edits_since().next_back());
            if let Some(Some(edit)) = edits.collect::<Option<Vec<_>>>().as_deref().map(<[_]>::last)
                && claim.says == Says::Passed
                && !bind::is_about_ci(claim)
            {
                judgement.object(self.outdated(*last, edit), self.doubts_after(edit.place.at));
            }
            return judgement;
        }
        let named = claim.command.as_deref().or(claim.tool.as_deref());
        let conflict =
            match (named, ledger.checks().iter().rfind(|check| check.kind() == claim.kind)) {
                _ if !evidence.changed_more_than_docs() => Conflict::NeverRanNorChanged(claim.kind),
                (Some(named), Some(ran)) => Conflict::AnotherRan { named, ran: *ran },
                _ => Conflict::NeverRan(claim.kind),
            };
        // What ran unseen before this task says nothing of source that this task has changed.
        let is_relevant = |gap: &Unseen<'_>| {
            !gap.place().earlier || !ledger.own_edits().any(|edit| edit.effect == Effect::Source)
        };
        // An agent may call anything with which it tried its work a test.
        let may_be_it = |gap: &Unseen<'_>| match gap.cause() {
            Cause::Document | Cause::SubagentWithoutChecks => true,
            Cause::ManualTrial | Cause::Opaque if named.is_none() => true,
            _ => self.may_run_in(*gap),
        };
        let gap = ledger.gaps_after(0).filter(is_relevant).find(may_be_it);
        let mut judgement = Judgement::unknown(Doubt::NothingToCompare);
        // A task that only looked around reports what it found: "PR 12 is ready, and its tests pass".
        let only_looked = evidence.ran_commands && !evidence.changed_more_than_docs();
        let gap = gap.map(|gap| Doubt::Gap(gap.place().at));
        judgement.object(conflict, gap.into_iter().chain(only_looked.then_some(Doubt::OtherWork)));
        judgement
    }

    /// How the claimed check may have run after `since` without the ledger's knowing.
    pub(super) fn doubts_after(&self, since: EntryId) -> Vec<Doubt> {
        let gap = self.evidence.ledger.gaps_after(since).find(|gap| self.may_run_in(*gap));
        let may_have_passed = |check: &&Check<'_>| {
            check.id() > since
                && check.by() == Actor::Ci
                && matches!(check.result(), RunResult::Passed | RunResult::Unknown)
                || check.id() > since
                    && check.basis() == Basis::Word
                    && check.result() == RunResult::Passed
        };
        let inside = self.binding.possible.iter().find(may_have_passed);
        let gap = gap.map(|gap| Doubt::Gap(gap.place().at));
        gap.into_iter().chain(inside.map(|check| Doubt::MayBeInside(check.id()))).collect()
    }

    fn may_run_in(&self, gap: Unseen<'_>) -> bool {
        match gap.cause() {
            Cause::Ci => self.claim.command.is_none(),
            // "All pass" is about the last thing that ran, whatever that was.
            _ if self.claim.bare => true,
            _ => gap.may_run(self.claim.kind, self.binding.named.as_ref()),
        }
    }

    /// The suite that the claim names, when every run was expressly of the unit tests.
    pub(super) fn suite_left_out(&self) -> Option<&'static str> {
        let words = bind::suite_words(self.claim.suite.filter(|suite| *suite != Suite::Unit)?);
        let is_of_another = |check: &Check<'_>| {
            check.is_named("unit") && !words.iter().any(|word| check.is_named(word))
        };
        self.binding
            .checks
            .iter()
            .chain(&self.binding.possible)
            .all(is_of_another)
            .then_some(words[0])
    }
}
