//! Lays the evidence of single calls side by side, where later calls explain earlier ones.

use std::collections::BTreeSet;

use turnproof_base::Memo;
use turnproof_base::paths::{self, Names, RecordedPath};
use turnproof_transcript::Actor;

use crate::digest::{self, Observed};
use crate::edits::Edits;
use crate::entries::ChangedLine;
use crate::entries::{Basis, Cause, Edit, Effect, Gap, Operation, Place, Run, RunResult};
use crate::output::{Report, Reported};
use crate::tasks::{Definitions, Recipe, Task};

const MAX_TASK_FILES: usize = 24;

/// The runs, edits, operations and gaps of a stop, as they are entered in order.
pub struct Fold<'a> {
    names: Names<'a>,
    at: u32,
    stashed: bool,
    runs: Vec<Run>,
    /// For each run, the file that its output went to.
    logs: Vec<Option<String>>,
    edits: Edits<'a>,
    operations: Vec<Operation>,
    gaps: Vec<Gap>,
    /// The working trees that were seen to be added.
    trees: Vec<String>,
    /// Gives the text of a file, by its path relative to the project.
    read_file: &'a mut dyn FnMut(&str) -> Option<String>,
    /// The files that may define tasks: those that were asked for, and those that exist.
    task_files: BTreeSet<String>,
    definitions: Definitions,
}

/// Where a observed came from.
#[derive(Clone, Copy)]
pub struct Provenance<'a> {
    pub earlier: bool,
    pub in_subagent: bool,
    /// The command or tool, for a gap to name.
    pub what: &'a str,
}

impl<'a> Fold<'a> {
    pub fn new(
        root: &'a RecordedPath,
        ignored_paths: &'a [String],
        read_file: &'a mut dyn FnMut(&str) -> Option<String>,
    ) -> Self {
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
            read_file,
            definitions: Definitions::new(),
            task_files: BTreeSet::new(),
            trees: Vec::new(),
        }
    }

    pub fn latest_place(&self) -> u32 {
        self.at
    }

    pub fn next_place(&mut self, earlier: bool) -> Place {
        self.at += 1;
        Place { at: self.at, earlier }
    }

    /// A stash that was never popped in its own task was no experiment.
    pub fn begin_task(&mut self) {
        self.stashed = false;
    }

    /// Enters what one item of the record shows. `memo` is that item's own.
    pub fn enter(&mut self, observations: &'a [Observed], memo: &Memo, from: Provenance<'_>) {
        for observed in observations {
            self.enter_one(observed, memo, from);
        }
    }

    pub fn gap(&mut self, cause: Cause, from: Provenance<'_>) {
        let place = self.next_place(from.earlier);
        self.gaps.push(Gap { place, cause, what: from.what.to_owned() });
    }

    fn enter_one(&mut self, observed: &'a Observed, memo: &Memo, from: Provenance<'_>) {
        let place = self.next_place(from.earlier);
        // Work done under a stash is the real work, and the stash held something else.
        self.stashed &= !matches!(observed, Observed::Operation(_))
            && !matches!(observed, Observed::Change(change) if change.new.is_some());
        match observed {
            Observed::Run { run, log, task } => {
                let mut run = self.placed(run, place, from);
                if let Some(task) = task.as_ref().filter(|_| run.may_hide_checks) {
                    self.open_up(&mut run, task);
                }
                self.runs.push(run);
                self.logs.push(log.clone());
            }
            Observed::Task { run, task, printed, cause } => {
                let mut run = self.placed(run, place, from);
                let closed = printed.clone().filter(|recipe| recipe.is_closed);
                let defined = closed.or_else(|| self.recipe(task.as_ref()?, &run.dir));
                let recipe = defined.or_else(|| printed.clone()).unwrap_or_default();
                if !recipe.is_closed {
                    self.gaps.push(Gap { place, cause: *cause, what: from.what.to_owned() });
                }
                if let [first, others @ ..] = &recipe.checks[..] {
                    if others.iter().all(|it| it.kind == first.kind) {
                        run.kind = first.kind;
                    }
                    recipe.open_up(&mut run);
                    self.runs.push(run);
                    self.logs.push(None);
                } else if let Some(known) = self.known_by_its_output(&run) {
                    self.runs.push(Run { kind: known.kind, tool: known.tool.clone(), ..run });
                    self.logs.push(None);
                }
            }
            Observed::FilesShown { paths, reports, has_verdict } => {
                self.show(place, paths, reports, *has_verdict, from)
            }
            Observed::Change(change) => {
                self.edits.change(place, self.names.of(&change.path), change, memo, &mut self.runs)
            }
            Observed::Restore(path) => {
                self.edits.restore(place, self.names.of(path), &mut self.runs)
            }
            Observed::Format => self.edits.unseen(place, String::new(), Effect::Cosmetic),
            Observed::UnnamedChange => self.edits.unseen(place, String::new(), Effect::Other),
            Observed::Operation(operation) => {
                let paths = operation.paths.iter().map(|path| self.names.of(path)).collect();
                self.operations.push(Operation { place, paths, ..operation.clone() });
            }
            Observed::Gap(cause) => {
                self.gaps.push(Gap { place, cause: *cause, what: from.what.to_owned() })
            }
            Observed::WorktreeAdded(path) => self.trees.push(self.names.of(path)),
            Observed::Stash => self.stashed = true,
            Observed::Unstash => self.stashed = false,
        }
    }

    fn placed(&mut self, run: &Run, place: Place, from: Provenance<'_>) -> Run {
        let by = if from.in_subagent && run.by == Actor::Agent { Actor::Subagent } else { run.by };
        let dir = self.names.of(&run.dir);
        let added = self.trees.iter().find(|tree| paths::below(tree, &dir).is_some());
        let tree = added.map_or(paths::worktree(&dir).0, String::as_str).to_owned();
        Run { place, by, dir, tree, other_code: self.stashed, ..run.clone() }
    }

    fn recipe(&mut self, task: &Task, dir: &str) -> Option<Recipe> {
        for file in task.files(dir) {
            if self.task_files.len() < MAX_TASK_FILES && self.task_files.insert(file.clone()) {
                self.definitions.extend((self.read_file)(&file).map(|text| (file, text)));
            }
        }
        task.defined(dir, &self.definitions)
    }

    /// A task is what the project defines, or what the same command was seen to run before.
    fn open_up(&mut self, run: &mut Run, task: &Task) {
        if let Some(recipe) = self.recipe(task, &run.dir) {
            return recipe.open_up(run);
        }
        let is_same =
            |it: &&Run| (&it.command, &it.dir, it.kind) == (&run.command, &run.dir, run.kind);
        if let Some(seen) = self
            .runs
            .iter()
            .rfind(is_same)
            .filter(|seen| !seen.may_hide_checks || run.tool.is_none())
        {
            let Run { tool, tools, implies, ecosystem, may_hide_checks, .. } = seen.clone();
            *run = Run { tool, tools, implies, ecosystem, may_hide_checks, ..run.clone() };
        }
    }

    /// An earlier run of the same unknown command, whose output showed that it is a check. A linter
    /// that lists its complaints often prints nothing once they are gone.
    fn known_by_its_output(&self, run: &Run) -> Option<&Run> {
        let is_same = |known: &&Run| known.command == run.command && known.dir == run.dir;
        self.runs.iter().rfind(is_same).filter(|_| run.result == RunResult::Passed)
    }

    /// Spares the reading of what each edit wrote, where nothing turns on it.
    pub fn skim(&mut self) {
        self.edits.reads_content = false;
    }

    pub fn changed_lines(&self) -> Vec<ChangedLine> {
        self.edits.changed_lines()
    }

    /// A displayed file may be the log of an earlier run.
    fn show(
        &mut self,
        place: Place,
        files: &[String],
        reports: &[Report],
        has_verdict: bool,
        from: Provenance<'_>,
    ) {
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
            if running
                && reports.is_empty()
                && (has_verdict || run.kind != turnproof_base::CheckKind::Test)
            {
                // Compilers and linters succeed in silence, and a summary may be in an unknown form.
                (run.result, run.basis) = (RunResult::Unknown, Basis::Nothing);
            }
            if named.is_some() {
                return;
            }
        }
        let is_log =
            |file: &String| matches!(paths::extension(file), Some("log" | "out" | "output"));
        let cause = match reports.iter().any(|report| report.result == Reported::Passed) {
            true => Some(Cause::MaybeCheck),
            false => files.iter().any(is_log).then_some(Cause::Document),
        };
        self.gaps.extend(cause.map(|cause| Gap { place, cause, what: from.what.to_owned() }));
    }

    pub fn close(self) -> Folded {
        let Self { runs, edits, operations, gaps, .. } = self;
        Folded { runs, edits: edits.finish(), operations, gaps }
    }
}

/// All that a ledger holds, each list in order.
pub struct Folded {
    pub runs: Vec<Run>,
    pub edits: Vec<Edit>,
    pub operations: Vec<Operation>,
    pub gaps: Vec<Gap>,
}
