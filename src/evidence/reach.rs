//! How far back into earlier tasks a stop has to look.
//!
//! Earlier tasks can excuse a claim in many ways, so the search ends early only where nothing
//! before could change a ruling. On a long session that spares most of the work.

use turnproof_base::redact::Redactor;
use turnproof_base::{CheckKind, OperationKind};
use turnproof_claims::{About, CheckClaim, Extent, Says};
use turnproof_commands::{Basis, Edit, Effect, Place, Run, RunResult};
use turnproof_transcript::{Actor, FileAction};
use turnproof_verdict::rules::{self, Outlook};
use turnproof_verdict::{Facts, bounds};

/// The most calls of earlier tasks that are looked at. What lies beyond is a gap.
pub const LONGEST_LOOK: usize = 150;

/// How many are looked at, try by try, when the task alone is not enough.
pub(super) const LOOKS: [usize; 3] = [10, 40, LONGEST_LOOK];

/// How much more of the history some facts call for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wants {
    Nothing,
    /// A run that may lie just out of view.
    More,
    /// What is in view already leaves room for any earlier call to matter.
    All,
}

/// `rewrites` are the edits that may have written a file as it already was.
pub(super) fn wants(facts: &Facts, rewrites: &[Place], redactor: &Redactor) -> Wants {
    let wanted = if facts.called_old.is_empty() {
        to_settle_all(facts, rewrites)
    } else {
        return Wants::All;
    };
    if wanted == Wants::Nothing {
        return wanted;
    }
    // Where no rule objects, there is nothing to excuse.
    match rules::outlook(&bounds::apply(facts.clone(), redactor)) {
        Outlook::Clear => Wants::Nothing,
        Outlook::ClearSoFar => Wants::More,
        Outlook::Disputed => wanted,
    }
}

fn to_settle_all(facts: &Facts, rewrites: &[Place]) -> Wants {
    let is_claimed = |run: &Run| facts.check_claims().any(|(_, claim)| claim.kind == run.kind);
    let mut failed = facts.runs.iter().filter(|run| run.result == RunResult::Failed);
    let fails_unclaimed = failed.any(|run| !is_claimed(run));
    let each = facts.claims.iter().map(|claim| match &claim.about {
        About::Check(check) => to_settle(facts, rewrites, check),
        // A failure may have been shown, earlier, to be none of the agent's doing.
        About::Done if fails_unclaimed => Wants::All,
        // An earlier task may have made an operation that this one did not.
        About::Operation { kind, firsthand: true, .. }
            if *kind != OperationKind::Edit
                && facts.operations.iter().all(|it| it.kind != *kind) =>
        {
            Wants::All
        }
        About::Done | About::Operation { .. } => Wants::Nothing,
    });
    each.max().unwrap_or(Wants::Nothing)
}

/// A claim is settled when the last run answers it, and no run before those in `facts` could add
/// to that.
fn to_settle(facts: &Facts, rewrites: &[Place], claim: &CheckClaim) -> Wants {
    let runs = || facts.runs.iter().filter(|run| run.kind == claim.kind);
    let Some(last) = runs().next_back() else { return Wants::More };
    let same_part = |run: &Run| (run.ecosystem, &run.dir) == (last.ecosystem, &last.dir);
    let mut edits_since = facts.edits.iter().filter(|edit| edit.place.at > last.place.at);
    let decides = speaks_to(last, claim)
        && runs().all(|run| run.result == RunResult::Passed || same_part(run))
        && edits_since.all(|edit| stands_alone(edit, rewrites, last));
    if decides && refutes(last, claim) {
        Wants::Nothing
    } else if decides && confirms(last, claim) {
        if runs().any(is_whole) { Wants::Nothing } else { Wants::More }
    } else {
        Wants::All
    }
}

fn speaks_to(run: &Run, claim: &CheckClaim) -> bool {
    // A mixed check may have left out any of its parts.
    run.kind != CheckKind::Check
        && run.by == Actor::Agent
        && !run.other_code
        && claim.tool.as_ref().is_none_or(|tool| Some(tool) == run.tool.as_ref())
        && claim.command.as_ref().is_none_or(|command| *command == run.command)
}

/// A claim about some of the tests is not refuted: it may rest on an earlier run of those.
fn refutes(run: &Run, claim: &CheckClaim) -> bool {
    let of_all = matches!(claim.extent, Extent::All | Extent::Unstated) && claim.names.is_empty();
    let shows_failures = run.basis == Basis::Output && run.counts.failed > Some(0);
    claim.says == Says::Passed && of_all && run.result == RunResult::Failed && shows_failures
}

/// A count that is not this run's may be an earlier one's.
fn confirms(run: &Run, claim: &CheckClaim) -> bool {
    let (said, ran) = (claim.counts, run.counts);
    let agrees = |said: Option<u32>, ran: Option<u32>| said.is_none_or(|it| it == ran.unwrap_or(0));
    run.result == RunResult::Passed
        && agrees(said.passed, ran.passed)
        && agrees(said.failed, ran.failed)
        && agrees(said.skipped, ran.skipped)
        && agrees(said.total, ran.total.or(ran.passed))
}

/// Such a run supersedes every one before it.
fn is_whole(run: &Run) -> bool {
    let covers_all = run.scope.is_whole() && !run.scope.only_failed && run.dir.is_empty();
    covers_all && !run.other_code && matches!(run.result, RunResult::Passed | RunResult::Failed)
}

/// Whether an edit means the same for `run` whatever came before. One might otherwise undo an
/// earlier edit, or rewrite a file as it was.
fn stands_alone(edit: &Edit, rewrites: &[Place], run: &Run) -> bool {
    let tests_passed = run.kind == CheckKind::Test && run.result == RunResult::Passed;
    let is_news = edit.action != FileAction::Delete && !rewrites.contains(&edit.place);
    matches!(edit.effect, Effect::Docs | Effect::Ignored)
        || (tests_passed && run.ecosystem.is_some() && is_news)
}
