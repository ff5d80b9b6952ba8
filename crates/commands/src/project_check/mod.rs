//! A command from a policy's `[checks]`: what it amounts to in the ledger, whether the agent has
//! already run it, and what failed in it.

mod failures;
#[cfg(test)]
mod tests;
mod traceback;

pub use failures::{Comparison, Failures};
pub use traceback::traceback;

use turnproof_base::CheckKind;
use turnproof_base::paths::{self, RecordedPath};
use turnproof_transcript::{Actor, Exit, Tool, Turns};

use crate::digest::{self, Observed};
use crate::entries::{Attempt, Basis, Place, Run, RunResult};
use crate::ledger::{Entries, Overlap};

/// Flags that change how a tool is started or what it prints, and never whether it passes.
#[rustfmt::skip]
const NEUTRAL_FLAGS: &[&str] = &[
    "-q", "-v", "-s", "-m", "-B", "--", "--quiet", "--silent", "--verbose", "--run", "--no-fail-fast",
    "--continue", "--locked", "--frozen", "--no-color", "--batch-mode", "--fail-at-end", "--maxfail=0",
    "--no-bail", "--single-run", "--watch=false", "--watchAll=false",
];

/// What a shell, a task runner or a toolchain prints when the program of a check is not installed.
#[rustfmt::skip]
const NOT_INSTALLED: &[&str] = &[
    "is not recognized as an internal or external", ": No module named ", "Missing script:",
    "no such command:", "No rule to make target", "Failed to spawn:", "command not found",
];

/// A check's command line, in the folder where it runs.
pub struct CheckCommand<'a> {
    pub line: &'a str,
    /// An absolute path, as is `root`, the project's folder.
    pub dir: &'a str,
    pub root: &'a str,
    /// The policy's own names for test commands.
    pub test_commands: &'a [String],
}

impl CheckCommand<'_> {
    /// The runs that the command made, given how it ended and what it printed. A script that
    /// turnproof does not know is a run of no particular kind.
    pub fn runs(&self, exit: Exit, output: &str) -> Vec<Run> {
        let root = RecordedPath::new(self.root);
        let turns = Turns::new("", self.dir);
        let record =
            turns.call(Actor::Turnproof, "", Tool::shell(self.line), exit, output).record();
        let unknown = Run {
            by: Actor::Turnproof,
            may_hide_checks: true,
            result: if exit == Exit::Ok { RunResult::Passed } else { RunResult::Failed },
            basis: Basis::ExitCode,
            ..Run::unknown(CheckKind::Check, self.line.to_owned(), self.dir.to_owned())
        };
        let calls = record.items().iter().filter_map(|item| item.call());
        let digests = calls.map(|call| digest::of(call, None, &root, self.test_commands));
        let mut runs: Vec<Run> = (digests.flat_map(|digest| &digest.observations))
            .filter_map(|observed| match observed {
                Observed::Run { run, .. } | Observed::Task { run, .. } => Some(Run::clone(run)),
                Observed::Gap(_) => Some(unknown.clone()),
                _ => None,
            })
            .collect();
        if runs.is_empty() {
            runs.push(unknown);
        }
        for run in &mut runs {
            run.dir = RecordedPath::new(&run.dir).shortened(&root);
            run.tree = paths::worktree(&run.dir).0.to_owned();
        }
        runs
    }

    /// One run for each step of the command: two for `ruff check . && pytest`.
    fn steps(&self) -> Vec<Run> {
        self.runs(Exit::Ok, "")
    }

    /// Whether a pass could back a claim about a check of this kind.
    pub fn may_cover(&self, kind: CheckKind) -> bool {
        self.steps().iter().any(|step| step.covers(kind) != Overlap::Nothing)
    }

    /// False for tests, builds and type checks, which a change to a README cannot break.
    pub fn may_read_prose(&self) -> bool {
        self.steps().iter().any(|step| matches!(step.kind, CheckKind::Lint | CheckKind::Check))
    }

    /// If the agent's latest run of every step passed, where the earliest of those runs is.
    pub fn passed_by_agent(&self, entries: Entries<'_>) -> Option<Place> {
        let passed = |step: &Run| {
            let latest = entries.runs.iter().rfind(|run| !run.other_code && run.does_all_of(step));
            // A script that prints nothing known is in the ledger only as a call.
            let as_a_call = || {
                let call = entries.calls.iter().rfind(|call| call.input.trim() == self.line)?;
                let is_script = step.kind == CheckKind::Check && step.dir.is_empty();
                (is_script && call.result == Attempt::Succeeded).then_some(call.place)
            };
            let run = latest.filter(|run| run.result == RunResult::Passed);
            run.map(|run| run.place).or_else(as_a_call)
        };
        let places: Option<Vec<Place>> = self.steps().iter().map(passed).collect();
        places?.into_iter().min_by_key(|place| place.at)
    }

    /// The agent's finished runs of the same check over the same scope. A run of one test file is no
    /// baseline for the whole suite: every failure in the other files would look new.
    pub fn runs_by_agent<'e>(&self, entries: Entries<'e>) -> Vec<&'e Run> {
        let [step] = &self.steps()[..] else { return Vec::new() };
        let is_same = |run: &&Run| run.does_all_of(step) && step.overlap(run) == Overlap::All;
        let has_result = |run: &&Run| run.result == RunResult::Passed || run.shows_failures();
        entries.runs.iter().filter(is_same).filter(has_result).collect()
    }
}

impl Run {
    /// Whether this run from the record is at least as strict as `step`. `cargo clippy` is not as
    /// strict as `cargo clippy -- -D warnings`.
    fn does_all_of(&self, step: &Run) -> bool {
        let mut flags = step.command.split(' ').filter(|word| word.starts_with('-'));
        let has = |flag| self.command.split(' ').any(|word| word == flag);
        matches!(self.by, Actor::Agent | Actor::Subagent)
            && self.basis != Basis::Word
            && !self.scope.only_failed
            && (&self.dir, &self.tree) == (&step.dir, &step.tree)
            && self.overlap(step) == Overlap::All
            && flags.all(|flag| NEUTRAL_FLAGS.contains(&flag) || has(flag))
    }
}

/// The line that says that a failed command never started its check, as `python -m pytest` does not
/// without pytest. Such an output is short. In a long one, a test may have printed the same words.
pub fn why_not_started(code: i32, output: &str) -> Option<&str> {
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let says_so = |line: &&str| {
        NOT_INSTALLED.iter().any(|words| line.contains(words)) && !line.contains("Error: No module")
    };
    match code {
        // The shells' own codes for a program that they cannot start or find.
        126 | 127 | 9009 => Some(lines.last().copied().unwrap_or_default()),
        _ if lines.len() > 12 => None,
        _ => lines.into_iter().find(says_so),
    }
}
