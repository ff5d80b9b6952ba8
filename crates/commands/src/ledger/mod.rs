//! The ledger: what the record shows, and how each thing in it stands now.
//!
//! [`Fold`] turns the digests of a stop's calls into [`Entries`], which the log stores. A [`Ledger`]
//! answers questions about those entries, for the rules, a policy's conditions, the receipt and the
//! review page alike. Its answers name an entry by its [`EntryId`] and never give a command's text,
//! so a rule cannot search the text and come to a different answer from the receipt's.

mod check;
mod easing;
mod fold;
mod gap;
mod lookup;
mod named;
mod operation;
mod rerun;
mod scope;

pub use check::{Check, LeftOut, Standing};
pub use easing::{Eased, Easing};
pub use fold::{Fold, Folded, Provenance};
pub use gap::Unseen;
pub use lookup::Lookup;
pub use named::NamedCheck;
pub use operation::Attempted;
pub use rerun::Overlap;

use std::ops::Range;

use turnproof_base::Counts;

use crate::entries::{CallSummary, Edit, EntryId, Gap, Operation, Run};

/// Everything that was entered, each list in order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entries<'a> {
    pub runs: &'a [Run],
    pub edits: &'a [Edit],
    pub operations: &'a [Operation],
    pub gaps: &'a [Gap],
    pub calls: &'a [CallSummary],
}

/// One entry, with its text.
#[derive(Clone, Copy, Debug)]
pub enum Entry<'a> {
    Run(&'a Run),
    Edit(&'a Edit),
    Operation(&'a Operation),
    Gap(&'a Gap),
    Call(&'a CallSummary),
}

impl<'a> Entries<'a> {
    pub fn get(self, id: EntryId) -> Option<Entry<'a>> {
        let runs = self.runs.iter().map(|run| (run.place, Entry::Run(run)));
        let edits = self.edits.iter().map(|edit| (edit.place, Entry::Edit(edit)));
        let operations = self.operations.iter().map(|made| (made.place, Entry::Operation(made)));
        let gaps = self.gaps.iter().map(|gap| (gap.place, Entry::Gap(gap)));
        let calls = self.calls.iter().map(|call| (call.place, Entry::Call(call)));
        let mut all = runs.chain(edits).chain(operations).chain(gaps).chain(calls);
        all.find(|(place, _)| place.at == id).map(|(_, entry)| entry)
    }

    /// The latest run of a check, for those who show it to a person.
    pub fn run_of(self, check: &Check<'_>) -> &'a Run {
        &self.runs[check.index]
    }

    /// The runs that judged the code of the working tree, unlike those under a `git stash`.
    fn runs_of_this_code(self) -> impl DoubleEndedIterator<Item = &'a Run> + Clone {
        self.runs.iter().filter(|run| !run.other_code)
    }

    fn own_edits(self) -> impl DoubleEndedIterator<Item = &'a Edit> + Clone {
        self.edits.iter().filter(|edit| !edit.place.earlier)
    }

    fn edits_after(self, id: EntryId) -> impl DoubleEndedIterator<Item = &'a Edit> + Clone {
        self.edits_in(id.saturating_add(1)..EntryId::MAX)
    }

    fn edits_in(self, ids: Range<EntryId>) -> impl DoubleEndedIterator<Item = &'a Edit> + Clone {
        self.edits.iter().filter(move |edit| ids.contains(&edit.place.at))
    }

    fn operations_after(self, id: EntryId) -> impl Iterator<Item = &'a Operation> {
        self.operations.iter().filter(move |operation| operation.place.at > id)
    }

    /// A call is entered right after the runs and operations in it, so the first is that of `id`.
    fn calls_after(self, id: EntryId) -> impl Iterator<Item = &'a CallSummary> {
        self.calls.iter().filter(move |call| call.place.at > id)
    }
}

/// Each check and operation as it stands at the end of the entries.
pub struct Ledger<'a> {
    entries: Entries<'a>,
    checks: Vec<Check<'a>>,
}

impl<'a> Ledger<'a> {
    pub fn new(entries: Entries<'a>) -> Self {
        Self { entries, checks: Check::all(entries) }
    }

    /// Each check once, in the order of their latest runs.
    pub fn checks(&self) -> &[Check<'a>] {
        &self.checks
    }

    pub fn edits(&self) -> &'a [Edit] {
        self.entries.edits
    }

    /// The edits of this task.
    pub fn own_edits(&self) -> impl DoubleEndedIterator<Item = &'a Edit> + Clone + use<'a> {
        self.entries.own_edits()
    }

    /// What every run of tests counted, the latest first. A message may quote a run that was
    /// replaced since, or one under a stash, to compare.
    pub fn counts(&self) -> impl Iterator<Item = Counted<'a>> + use<'a> {
        let counted = self.entries.runs.iter().rev().filter(|run| run.counts.passed.is_some());
        counted.map(|run| Counted { run: run.place.at, counts: run.counts, figures: &run.figures })
    }
}

/// The numbers in one run's summary.
#[derive(Clone, Copy)]
pub struct Counted<'a> {
    pub run: EntryId,
    pub counts: Counts,
    /// Its files, suites, packages or assertions.
    pub figures: &'a [u32],
}
