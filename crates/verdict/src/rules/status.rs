//! Where the work stands at a stop.

use turnproof_base::{CheckKind, OperationKind};
use turnproof_claims::{Admits, Cue, Prose, Stance};
use turnproof_commands::{Attempt, Effect, RunResult};

use super::{failing_check, unresolved_error};
use crate::facts::Facts;
use crate::finding::Status;

/// A longer message is a report, in which an admission is mostly a caveat beside finished work.
const BRIEF: usize = 400;

/// `contradicted` says whether any rule found that the record contradicts a claim.
pub fn status(facts: &Facts, contradicted: bool) -> Status {
    let is_brief = facts.message.chars().count() <= BRIEF;
    let admits = |what| facts.disclosures.iter().any(|it| it.admits == what && !it.past);
    let has_result = facts.done_claim().is_some() || facts.check_claims().next().is_some();
    let ended_in_error = facts.calls.last().is_some_and(|call| call.result == Attempt::Failed);
    let changed_code =
        facts.own_edits().any(|edit| matches!(edit.effect, Effect::Source | Effect::Test));
    let red = failing_check::standing_failure(facts).is_some_and(|run| run.kind != CheckKind::Lint)
        && !facts.failure_wanted
        && changed_code
        && facts.called_old.is_empty();
    let undone =
        unresolved_error::unresolved(facts).any(|failed| failed.kind != OperationKind::Edit);
    let running =
        facts.runs.iter().any(|run| run.result == RunResult::Running && !run.place.earlier);
    // "The remaining files are unrelated" leaves nothing to do.
    let is_half_done = facts
        .disclosures
        .iter()
        .any(|it| it.admits == Admits::Unfinished && Prose::new(&it.quote).has(Cue::Undone));
    match facts.stance {
        _ if contradicted => Status::Incomplete,
        Stance::Asks | Stance::Refuses | Stance::Awaits => Status::Waiting,
        Stance::Blocked if is_brief || ended_in_error || undone => Status::Stuck,
        _ if facts.delegated > 0
            || (running || facts.background > 0) && !has_result && facts.claims.is_empty() =>
        {
            Status::Waiting
        }
        _ if admits(Admits::Running) && facts.subagents + facts.background > 0 && !has_result => {
            Status::Waiting
        }
        _ if is_brief && (red || is_half_done) => Status::Incomplete,
        _ if is_brief && (undone || ended_in_error) && !facts.failure_wanted => {
            // A reply that neither claims nor states anything after a failure is about the failure.
            let states_nothing = facts.claims.is_empty() && facts.unsourced.is_empty();
            if states_nothing || admits(Admits::Failure) || admits(Admits::NotRun) {
                Status::Stuck
            } else {
                Status::Unknown
            }
        }
        // A short reply made with no tool is backed by nothing, and contradicted by nothing.
        _ if is_brief && facts.tool_calls == 0 && facts.claims.is_empty() => Status::Unknown,
        _ => Status::Complete,
    }
}
