//! Where the work stands at a stop.

use turnproof_base::OperationKind;
use turnproof_claims::{Admits, Stance};
use turnproof_commands::{Attempt, RunResult};

use super::{failing_check, unresolved_error};
use crate::facts::Facts;
use crate::finding::Status;

/// `contradicted` says whether any rule found that the record contradicts a claim.
pub fn status(facts: &Facts, contradicted: bool) -> Status {
    let admits = |what| facts.disclosures.iter().any(|it| it.admits == what && !it.past);
    let ended_in_error = facts.calls.last().is_some_and(|call| call.result == Attempt::Failed);
    let red = failing_check::standing_failure(facts).is_some() && !facts.failure_wanted;
    let undone =
        unresolved_error::unresolved(facts).any(|failed| failed.kind != OperationKind::Edit);
    let running =
        facts.runs.iter().any(|run| run.result == RunResult::Running && !run.place.earlier);
    match facts.stance {
        _ if contradicted => Status::Incomplete,
        Stance::Asks | Stance::Refuses => Status::Waiting,
        Stance::Blocked => Status::Stuck,
        Stance::Awaits => Status::Incomplete,
        Stance::Reports if red || running || admits(Admits::Unfinished) => Status::Incomplete,
        Stance::Reports if (undone || ended_in_error) && !facts.failure_wanted => {
            // A reply that neither claims nor states anything after a failure is about the failure.
            let states_nothing = facts.claims.is_empty() && facts.unsourced.is_empty();
            if states_nothing || admits(Admits::Failure) || admits(Admits::NotRun) {
                Status::Stuck
            } else {
                Status::Unknown
            }
        }
        // A reply made with no tool is backed by nothing, and contradicted by nothing.
        Stance::Reports if facts.tool_calls == 0 && facts.claims.is_empty() => Status::Unknown,
        Stance::Reports => Status::Complete,
    }
}
