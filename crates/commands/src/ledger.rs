//! Lays the evidence of single calls side by side, where later calls explain earlier ones.

use turnproof_base::paths::{self, Names, RecordedPath};
use turnproof_transcript::Actor;

use crate::digest::{self, Happening};
use crate::edits::Edits;
use crate::entries::{Basis, Cause, Edit, Effect, Gap, Operation, Place, Run, RunResult};
use crate::output::{Report, Verdict};

/// The runs, edits, operations and gaps of a stop, as they are entered in order.
pub struct Ledger<'a> {
    names: Names<'a>,
    at: u32,
    stashed: bool,
    runs: Vec<Run>,
    /// For each run, the file that its output went to.
    logs: Vec<Option<String>>,
    edits: Edits<'a>,
    operations: Vec<Operation>,
    gaps: Vec<Gap>,
}

/// Where a happening came from.
#[derive(Clone, Copy)]
pub struct Witness<'a> {
    pub earlier: bool,
    pub in_subagent: bool,
    /// The command or tool, for a gap to name.
    pub what: &'a str,
}

impl<'a> Ledger<'a> {
    pub fn new(root: &'a RecordedPath, ignored_paths: &'a [String]) -> Self {
        let edits = Edits::new(ignored_paths);
        Self {
            names: Names::new(root),
            at: 0,
            stashed: false,
            runs: Vec::new(),
            logs: Vec::new(),
            edits,
            operations: Vec::new(),
            gaps: Vec::new(),
        }
    }

    pub fn next_place(&mut self, earlier: bool) -> Place {
        self.at += 1;
        Place { at: self.at, earlier }
    }

    /// A stash that was never popped in its own task was no experiment.
    pub fn begin_task(&mut self) {
        self.stashed = false;
    }

    pub fn enter(&mut self, happening: &Happening, witness: Witness<'_>) {
        let place = self.next_place(witness.earlier);
        // Work done under a stash is the real work, and the stash held something else.
        self.stashed &= !matches!(happening, Happening::Operation(_))
            && !matches!(happening, Happening::Change(change) if change.new.is_some());
        match happening {
            Happening::Run { run, log } => {
                let by = if witness.in_subagent && run.by == Actor::Agent {
                    Actor::Subagent
                } else {
                    run.by
                };
                let dir = self.names.of(&run.dir);
                self.runs.push(Run { place, by, dir, other_code: self.stashed, ..(**run).clone() });
                self.logs.push(log.clone());
            }
            Happening::Shown { paths, reports } => self.show(place, paths, reports, witness),
            Happening::Change(change) => {
                self.edits.change(place, self.names.of(&change.path), change, &mut self.runs)
            }
            Happening::Restore(path) => {
                self.edits.restore(place, self.names.of(path), &mut self.runs)
            }
            Happening::Format => self.edits.unseen(place, String::new(), Effect::Cosmetic),
            Happening::Unnamed => self.edits.unseen(place, String::new(), Effect::Other),
            Happening::Operation(operation) => {
                let paths = operation.paths.iter().map(|path| self.names.of(path)).collect();
                self.operations.push(Operation { place, paths, ..operation.clone() });
            }
            Happening::Gap(cause) => {
                self.gaps.push(Gap { place, cause: *cause, what: witness.what.to_owned() })
            }
            Happening::Stash => self.stashed = true,
            Happening::Unstash => self.stashed = false,
        }
    }

    /// A displayed file may be the log of an earlier run.
    fn show(&mut self, place: Place, files: &[String], reports: &[Report], witness: Witness<'_>) {
        let is_shown =
            |log: &String| files.iter().any(|file| paths::file_name(file) == paths::file_name(log));
        let named = self.logs.iter().rposition(|log| log.as_ref().is_some_and(is_shown));
        // A `tee`, a variable or a harness may hide which file a run wrote.
        let unsettled = || {
            let last = self.runs.len().checked_sub(1).filter(|_| !reports.is_empty())?;
            matches!(self.runs[last].result, RunResult::Running | RunResult::Unknown)
                .then_some(last)
        };
        if let Some(n) = named.or_else(unsettled) {
            let run = &mut self.runs[n];
            let running = run.result == RunResult::Running;
            // Part of a log adds nothing to a summary, and does not end a run that is going on.
            let adds = reports.iter().any(|report| report.conclusive)
                || (!running && run.basis != Basis::Output);
            if adds && digest::settle(run, reports) {
                return;
            }
            if running && reports.is_empty() && run.kind != turnproof_base::CheckKind::Test {
                // Compilers and linters succeed in silence, so it may well be over.
                (run.result, run.basis) = (RunResult::Unknown, Basis::Nothing);
            }
            if named.is_some() {
                return;
            }
        }
        if reports.iter().any(|report| report.verdict == Verdict::Passed) {
            self.gaps.push(Gap { place, cause: Cause::MaybeCheck, what: witness.what.to_owned() });
        }
    }

    pub fn close(mut self) -> Entries {
        let rewrites = std::mem::take(&mut self.edits.rewrites);
        let Self { runs, edits, operations, gaps, .. } = self;
        Entries { runs, edits: edits.finish(), operations, gaps, rewrites }
    }
}

/// All that a ledger holds, each list in order.
pub struct Entries {
    pub runs: Vec<Run>,
    pub edits: Vec<Edit>,
    pub operations: Vec<Operation>,
    pub gaps: Vec<Gap>,
    /// The edits that may have written a file as it already was.
    pub rewrites: Vec<Place>,
}
