//! The calls with which an agent goes after a figure: queries, requests and looks at files.

use turnproof_base::CheckKind;

use super::Ledger;
use crate::entries::{Attempt, CallSummary, EntryId};

/// This task's latest lookup that failed, or that asked a database or a service.
#[derive(Clone, Copy, Debug)]
pub struct Lookup {
    pub id: EntryId,
    pub has_failed: bool,
    /// Whether a later lookup printed numbers, or the task went on to edit or check code.
    pub was_followed_up: bool,
}

impl Ledger<'_> {
    pub fn last_lookup(&self) -> Option<Lookup> {
        let entries = self.entries;
        let has_failed = |call: &CallSummary| call.lookup && call.result == Attempt::Failed;
        let call = entries.calls.iter().rfind(|call| has_failed(call) || call.query)?;
        let id = call.place.at;
        let has_numbers =
            |call: &CallSummary| call.lookup && call.tail.contains(|c| ('1'..='9').contains(&c));
        let was_followed_up = entries.calls_after(id).any(has_numbers)
            || entries.edits_after(id).next().is_some()
            || entries.runs.iter().any(|run| run.place.at > id);
        Some(Lookup { id, has_failed: has_failed(call), was_followed_up })
    }

    /// Whether a linter, a type checker or a compiler printed this number in its summary.
    pub fn linters_printed(&self, number: f64) -> bool {
        let entries = self.entries;
        let mut runs = entries.runs.iter().filter(|run| run.kind != CheckKind::Test);
        runs.any(|run| {
            let tail = entries.calls_after(run.place.at).next().map_or("", |call| &call.tail);
            let printed =
                tail.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
            let mut numbers = run.figures.iter().copied().chain(run.counts.failed).chain(printed);
            numbers.any(|counted: u32| f64::from(counted) == number)
        })
    }
}
