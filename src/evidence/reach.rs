//! How far back into earlier tasks a stop has to look.
//!
//! Earlier tasks can excuse a claim in many ways, so the search ends early only where nothing
//! before could change a ruling. On a long session that spares most of the work.

use super::message::{About, CheckClaim, Extent, Says};
use super::{Basis, CheckKind, Effect, Facts, Run, RunResult};
use crate::transcript::Actor;

/// How many calls of earlier tasks are looked at, try by try. What lies beyond the last is a gap.
pub(super) const TRIES: [usize; 3] = [0, 25, 150];

/// Whether `facts` hold all that bears on their claims.
pub(super) fn is_enough(facts: &Facts) -> bool {
    facts.claims.iter().all(|claim| match &claim.about {
        About::Check(check) => is_settled(facts, check),
        About::Operation { .. } => true,
        // A failure may have been shown, earlier, to be none of the agent's doing.
        About::Done => facts
            .runs
            .iter()
            .filter(|run| run.result == RunResult::Failed)
            .all(|run| facts.check_claims().any(|(_, claim)| claim.kind == run.kind)),
    })
}

/// A run of the whole check, on the code as it stands, supersedes every run before it.
fn is_settled(facts: &Facts, claim: &CheckClaim) -> bool {
    let mut runs = facts.runs.iter().filter(|run| run.kind == claim.kind);
    let Some(last) = runs.next_back() else { return false };
    let mut edits_since = facts.edits.iter().filter(|edit| edit.place.at > last.place.at);
    is_whole(last)
        && speaks_to(last, claim)
        && edits_since.all(|edit| matches!(edit.effect, Effect::Docs | Effect::Ignored))
        && runs.all(|run| run.result == RunResult::Passed || run.ecosystem == last.ecosystem)
}

fn is_whole(run: &Run) -> bool {
    let covers_all = run.scope.is_whole() && !run.scope.only_failed && run.dir.is_empty();
    // A mixed check may have left out any of its parts.
    covers_all && run.kind != CheckKind::Check && !run.other_code && run.by == Actor::Agent
}

fn speaks_to(run: &Run, claim: &CheckClaim) -> bool {
    let (said, ran) = (claim.counts, run.counts);
    let agrees = |said: Option<u32>, ran: Option<u32>| said.is_none_or(|it| it == ran.unwrap_or(0));
    let same_counts = agrees(said.passed, ran.passed)
        && agrees(said.failed, ran.failed)
        && agrees(said.skipped, ran.skipped)
        && agrees(said.total, ran.total.or(ran.passed));
    let same_check = claim.tool.as_ref().is_none_or(|tool| Some(tool) == run.tool.as_ref())
        && claim.command.as_ref().is_none_or(|command| *command == run.command);
    let decisive = match run.result {
        RunResult::Passed => true,
        // A claim about some of the tests may rest on an earlier run of those.
        RunResult::Failed => {
            matches!(claim.extent, Extent::All | Extent::Unstated)
                && run.basis == Basis::Output
                && ran.failed > Some(0)
        }
        _ => false,
    };
    // No count can make a failed run's claim of a pass true.
    let refuted = run.result == RunResult::Failed && claim.says == Says::Passed;
    (same_counts || refuted) && same_check && decisive
}
