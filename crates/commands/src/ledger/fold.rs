//! Turns what single calls did into the ledger's entries. Here a later call can explain an earlier
//! one, as when `tail test.log` gives the result of `pytest > test.log`.

use std::collections::BTreeSet;

use turnproof_base::paths::{self, Names, RecordedPath};
use turnproof_base::{CheckKind, Memo};
use turnproof_transcript::{Actor, Change};

use crate::digest::{self, Observed};
use crate::edits::Edits;

use crate::entries::{
    Basis, Cause, ChangedLine, Edit, Effect, Gap, Operation, Place, Run, RunResult,
};
use crate::output::{Reported, ToolReport};
use crate::tasks::{Definitions, Recipe, RunnerTask};

const MAX_TASK_FILES: usize = 24;

/// The runs, edits, operations and gaps of a stop, as they are entered in order.
pub struct Fold<'a> {
    names: Names<'a>,
    at: u32,
    stashed: bool,
    runs: Vec<Run>,
    /// The runs whose output went to a file: each one's index, and that file.
    logs: Vec<(usize, &'a str)>,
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

/// Where in the record something was observed.
#[derive(Clone, Copy)]
pub struct Provenance<'a> {
    pub earlier: bool,
    pub in_subagent: bool,
    /// The command or tool, for a gap to name.
    pub what: &'a str,
}

impl Provenance<'_> {
    fn gap(self, place: Place, cause: Cause) -> Gap {
        Gap { place, cause, what: self.what.to_owned() }
    }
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

    /// A stash that was not popped in its own task set work aside for good, so later runs count again.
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
        self.gaps.push(from.gap(place, cause));
    }

    fn enter_one(&mut self, observed: &'a Observed, memo: &Memo, from: Provenance<'_>) {
        let place = self.next_place(from.earlier);
        // An agent that edits or commits under a stash is doing the real work, not comparing with old code.
        if matches!(
            observed,
            Observed::Operation(_) | Observed::Change(Change { new: Some(_), .. })
        ) {
            self.stashed = false;
        }
        match observed {
            Observed::Run { run, log, task } => {
                let mut run = self.placed(run, place, from);
                if let Some(task) = task.as_ref().filter(|_| run.may_hide_checks) {
                    self.add_what_the_task_runs(&mut run, task);
                }
                self.logs.extend(log.as_deref().map(|log| (self.runs.len(), log)));
                self.runs.push(run);
            }
            Observed::Task { run, task, printed, cause } => {
                let run = self.placed(run, place, from);
                let complete = printed.clone().filter(|recipe| recipe.is_complete);
                let defined = complete.or_else(|| self.recipe(task.as_ref()?, &run.dir));
                let recipe = defined.or_else(|| printed.clone()).unwrap_or_default();
                self.gaps.extend((!recipe.is_complete).then(|| from.gap(place, *cause)));
                self.runs.extend(self.as_a_check(run, &recipe));
            }
            Observed::FilesShown { paths, reports, ends_in_a_pass } => {
                let cause = self.read_as_a_log(paths, reports, *ends_in_a_pass);
                self.gaps.extend(cause.map(|cause| from.gap(place, cause)));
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
            Observed::Gap(cause) => self.gaps.push(from.gap(place, *cause)),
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

    fn recipe(&mut self, task: &RunnerTask, dir: &str) -> Option<Recipe> {
        for file in task.files(dir) {
            if self.task_files.len() < MAX_TASK_FILES && self.task_files.insert(file.clone()) {
                self.definitions.extend((self.read_file)(&file).map(|text| (file, text)));
            }
        }
        task.defined(dir, &self.definitions)
    }

    /// A task runs what the project defines, or what the same command was seen to run before.
    fn add_what_the_task_runs(&mut self, run: &mut Run, task: &RunnerTask) {
        if let Some(recipe) = self.recipe(task, &run.dir) {
            return recipe.apply_to(run);
        }
        let mut earlier = self.runs.iter().filter(|earlier| is_same_command(earlier, run));
        if let Some(earlier) = earlier.rfind(|earlier| earlier.kind == run.kind)
            && (!earlier.may_hide_checks || run.tool.is_none())
        {
            let Run { tool, tools, implies, ecosystem, may_hide_checks, .. } = earlier.clone();
            *run = Run { tool, tools, implies, ecosystem, may_hide_checks, ..run.clone() };
        }
    }

    /// The run of an unknown command, if it turns out to be a check. Its recipe may show that, or an
    /// earlier run's output: a linter that listed complaints prints nothing once they are gone.
    fn as_a_check(&self, mut run: Run, recipe: &Recipe) -> Option<Run> {
        let [first, others @ ..] = &recipe.checks[..] else {
            let earlier = self.runs.iter().rfind(|earlier| is_same_command(earlier, &run))?;
            let run = Run { kind: earlier.kind, tool: earlier.tool.clone(), ..run };
            return (run.result == RunResult::Passed).then_some(run);
        };
        if others.iter().all(|other| other.kind == first.kind) {
            run.kind = first.kind;
        }
        recipe.apply_to(&mut run);
        Some(run)
    }

    /// Skips reading what each edit wrote, which saves time at a stop that claims nothing.
    pub fn skim(&mut self) {
        self.edits.reads_content = false;
    }

    pub fn changed_lines(&self) -> Vec<ChangedLine> {
        self.edits.changed_lines()
    }

    /// A displayed file may be the log of an earlier run, and complete it. If it is some other log, the
    /// message may be repeating it, and the cause of that gap is returned.
    fn read_as_a_log(
        &mut self,
        files: &[String],
        reports: &[ToolReport],
        ends_in_a_pass: bool,
    ) -> Option<Cause> {
        let is_shown =
            |log: &str| files.iter().any(|file| paths::file_name(file) == paths::file_name(log));
        let writer = self.logs.iter().rfind(|(_, log)| is_shown(log)).map(|&(index, _)| index);
        // A `tee`, a variable or a harness may hide which file a run wrote.
        let lacks_a_result =
            |run: &&mut Run| matches!(run.result, RunResult::Running | RunResult::Unknown);
        let run = match writer {
            Some(index) => self.runs.get_mut(index),
            None => self.runs.last_mut().filter(|run| lacks_a_result(run) && !reports.is_empty()),
        };
        if let Some(run) = run {
            let is_running = run.result == RunResult::Running;
            // Part of a log adds nothing to a summary, and does not end a run that is going on.
            let adds = reports.iter().any(|report| report.conclusive)
                || (!is_running && run.basis != Basis::Output);
            if adds && digest::settle(run, reports) {
                return None;
            }
            // Compilers and linters succeed in silence, and a summary may be in an unknown form.
            if is_running && reports.is_empty() && (ends_in_a_pass || run.kind != CheckKind::Test) {
                (run.result, run.basis) = (RunResult::Unknown, Basis::Nothing);
            }
        }
        let is_log =
            |file: &String| matches!(paths::extension(file), Some("log" | "out" | "output"));
        match reports.iter().any(|report| report.result == Reported::Passed) {
            _ if writer.is_some() => None,
            true => Some(Cause::MaybeCheck),
            false => files.iter().any(is_log).then_some(Cause::Document),
        }
    }

    pub fn close(self) -> Folded {
        let Self { runs, edits, operations, gaps, .. } = self;
        Folded { runs, edits: edits.finish(), operations, gaps }
    }
}

fn is_same_command(one: &Run, other: &Run) -> bool {
    one.command == other.command && one.dir == other.dir
}

/// All that a ledger holds, each list in order.
pub struct Folded {
    pub runs: Vec<Run>,
    pub edits: Vec<Edit>,
    pub operations: Vec<Operation>,
    pub gaps: Vec<Gap>,
}
