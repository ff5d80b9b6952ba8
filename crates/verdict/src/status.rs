//! Where the work stands at a stop.

use turnproof_base::OperationKind;
use turnproof_claims::{About, Admits, RemarkKind, Stance};
use turnproof_commands::ledger::Ledger;
use turnproof_commands::{Attempt, Edit, Run, RunResult};

use crate::facts::Facts;
use crate::finding::Status;
use crate::rules::open_failure;

/// A longer message is a report, in which an admission is mostly a caveat beside finished work.
const BRIEF: usize = 400;

/// `contradicted` says whether any rule found that the record contradicts a claim.
pub fn status(facts: &Facts, ledger: &Ledger<'_>, contradicted: bool) -> Status {
    let is_brief = facts.message.text.chars().count() <= BRIEF;
    let admits =
        |what| facts.message.disclosures.iter().any(|said| said.admits == what && !said.past);
    let claims_nothing = facts.results().next().is_none();
    let ended_in_error = facts.work.calls.last().is_some_and(|call| call.result == Attempt::Failed);
    let operation_failed = ledger.unresolved().any(|failed| failed.kind() != OperationKind::Edit);
    let met_an_error = ended_in_error || operation_failed;
    let lists_work_left =
        facts.message.remarks.iter().any(|remark| remark.kind == RemarkKind::Undone);
    match facts.message.stance {
        _ if contradicted => Status::Incomplete,
        Stance::Asks | Stance::Refuses | Stance::Awaits => Status::Waiting,
        Stance::Blocked if is_brief || met_an_error => Status::Stuck,
        _ if waits_for_its_own_work(facts, admits(Admits::Running)) => Status::Waiting,
        _ if !is_brief => Status::Complete,
        _ if lists_work_left || leaves_a_check_red(facts, ledger) => Status::Incomplete,
        _ if met_an_error && !facts.request.reading.failure_wanted => {
            // A reply that neither claims nor states anything after a failure is about the failure.
            let states_nothing = claims_nothing && facts.not_on_record.figures.is_empty();
            if states_nothing || admits(Admits::Failure) || admits(Admits::NotRun) {
                Status::Stuck
            } else {
                Status::Unknown
            }
        }
        // A short reply made with no tool is backed by nothing, and contradicted by nothing.
        _ if facts.task.tool_calls == 0 && claims_nothing => Status::Unknown,
        _ => Status::Complete,
    }
}

/// A subagent is still at work, or a command is and the message reports no result.
fn waits_for_its_own_work(facts: &Facts, says_so: bool) -> bool {
    let has_result = facts.done_claim().is_some() || facts.check_claims().next().is_some();
    let is_unfinished = |run: &Run| run.result == RunResult::Running && !run.place.earlier;
    let is_running = facts.task.background > 0 || facts.work.runs.iter().any(is_unfinished);
    facts.task.delegated > 0
        || (is_running && facts.results().next().is_none())
        || (says_so && facts.task.subagents + facts.task.background > 0 && !has_result)
}

/// The task changed code, and a check fails that was neither asked for nor called old.
fn leaves_a_check_red(facts: &Facts, ledger: &Ledger<'_>) -> bool {
    open_failure(ledger).is_some()
        && !facts.request.reading.failure_wanted
        && facts.own_edits().any(Edit::is_code)
        && !facts.message.claims.iter().any(|claim| matches!(claim.about, About::OldFailure { .. }))
}
