//! What the shell and its small tools say when they fail, and what their silence means.

use super::{Errors, SignReader};
use crate::shell::flow::{Constraints, Ways};
use crate::shell::programs::Launch;
use crate::shell::{Role, Sink, Step};
use crate::words::{AnyOf, Words};

/// Programs that never fail without printing their own name and a colon.
const COMPLAINERS: Words = Words(
    "cd pushd popd export unset set source . echo printf pwd sleep date mkdir rmdir rm cp mv ln \
     touch chmod cat tee head tail wc sort uniq cut tr sed ls ulimit umask trap local declare",
);
/// The git commands of which the same holds, with the words that they complain in.
const GIT_COMPLAINERS: Words =
    Words("add status log branch rm mv restore switch checkout fetch stash");
const GIT_COMPLAINTS: [&str; 6] =
    ["fatal:", "error:", "usage:", "The following paths", "CONFLICT", "No stash entries"];

/// What is printed when a thing is not there to be started, with `{}` for its name.
#[rustfmt::skip]
const NO_PROGRAM: &[&str] = &[
    ": {}: command not found", "command not found: {}", "1: {}: not found", "sh: {}: not found",
    "sh: {}: No such file or directory", "sh: {}: Permission denied", "1: {}: Permission denied",
    "line 1: {}: No such file or directory", "no such file or directory: {}",
    "permission denied: {}", "env: ‘{}’: No such file", "env: '{}': No such file",
    "env: {}: No such file", "failed to run command ‘{}’", "failed to run command '{}'",
    "Failed to spawn: `{}`", "Command not found: {}", "Command \"{}\" not found",
    "\"{}\": executable file not found", "'{}' is not recognized as",
];
const NO_MODULE: &[&str] = &[": No module named {}"];
#[rustfmt::skip]
const NO_TASK: &[&str] = &[
    "Missing script: \"{}\"", "Missing script: {}", "missing script: {}",
    "Script not found \"{}\"", "Command \"{}\" not found", "find a script named \"{}\"",
    "No rule to make target '{}'.", "No rule to make target `{}'.", "does not contain recipe `{}`",
    "Task \"{}\" does not exist", "Task '{}' not found", "Task not found: {}", "no task {} found",
    "know how to build task '{}'", "no such command: `{}`",
];
/// How a runner says that a task failed.
const FAILED_TASK: &[&str] = &[
    "script \"{}\" exited with",
    "Lifecycle script `{}` failed",
    "Recipe `{}` failed",
    ": {}] Error ",
    "*** [{}] Error ",
];
const NO_CONTAINER: &[&str] = &[
    "Cannot connect to the Docker daemon",
    "connect to the Docker daemon socket",
    "Error response from daemon: No such container",
];
/// What follows the name of a file that the shell could not open.
const NO_FILE: [&str; 8] = [
    "can't cd",
    "not a directory",
    "no such file",
    "permission denied",
    "is a directory",
    "read-only file",
    "nonexistent",
    "not permitted",
];

/// How a step fails, if it can.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum FailureStyle {
    /// It may fail without a word that is known here.
    #[default]
    Unknown,
    Succeeds,
    Fails,
    /// It fails only with a complaint that starts with its name.
    Complains,
    /// It fails only with one of git's complaints.
    Git,
}

impl FailureStyle {
    pub fn of(words: &[String]) -> Self {
        match words {
            [only] if only == "false" => Self::Fails,
            [only] if only == "true" || only == ":" => Self::Succeeds,
            [git, command, ..] if git == "git" && GIT_COMPLAINERS.has(command) => Self::Git,
            [program, ..] if COMPLAINERS.has(program) => Self::Complains,
            _ => Self::Unknown,
        }
    }
}

impl SignReader<'_> {
    /// A step that always complains when it fails, and did not, did not fail.
    pub(super) fn apply_silence(&self, allowed: &mut Constraints) {
        let steps = self.script.steps.iter().zip(&self.script.signs);
        for ((step, signs), ways) in steps.zip(&mut allowed.steps) {
            let shows_errors = match signs.errors {
                Errors::Shown => true,
                Errors::WithOutput => step.output == Sink::Shown,
                Errors::Hidden => false,
            };
            let silent = match signs.failure_style {
                FailureStyle::Complains => self.complaints_of(&step.words[0]).next().is_none(),
                FailureStyle::Git => {
                    !GIT_COMPLAINTS.iter().any(|start| self.has_line_starting(start))
                }
                _ => false,
            };
            if shows_errors && silent && !signs.opens.iter().any(|file| self.cannot_open(file)) {
                ways.fails = false;
            }
        }
    }

    fn has_line_starting(&self, start: &str) -> bool {
        self.lines_with(start).any(|line| line.starts_with(start))
    }

    /// `pytest: command not found` shows that a step did not start, and `cd: x: No such file` that one failed.
    pub(super) fn apply_complaints(&self, allowed: &mut Constraints) {
        let (steps, signs) = (&self.script.steps, &self.script.signs);
        for (index, step) in steps.iter().enumerate().filter(|&(index, _)| !signs[index].untracked)
        {
            let ways = &mut allowed.steps[index];
            let not_started = Ways { fails_to_start: true, skipped: true, ..Ways::default() };
            if let Some(launch) =
                signs[index].launches.iter().find(|launch| self.lacks(launch, index))
            {
                // Of several steps that need it, one in another folder or after an install may have it.
                let sharing = || (0..steps.len()).filter(|&at| signs[at].launches.contains(launch));
                let is_sure = sharing().next() == Some(index)
                    && sharing().all(|other| steps[other].dir == step.dir);
                *ways = if is_sure { not_started } else { Ways { fails_to_start: true, ..*ways } };
            } else if signs[index].opens.iter().any(|file| self.cannot_open(file)) {
                // Where writing the file was the whole point, the step failed at it.
                let failed = Ways { succeeds: false, ..Ways::ANY };
                *ways = if matches!(step.role, Role::Check(_)) { not_started } else { failed };
            } else if self.is_named_in_complaint(index) {
                ways.succeeds = false;
            }
        }
        if let Some(index) = self.failed_task() {
            allowed.steps[index] = Ways { fails: true, ..Ways::default() };
        }
    }

    /// The one step whose task its runner reports as failed. If one task had called another, the
    /// runner would report both, so all must have the same runner.
    fn failed_task(&self) -> Option<usize> {
        let steps = &self.script.steps;
        let tracked = self.script.signs.iter().enumerate().filter(|(_, signs)| !signs.untracked);
        let tasks = tracked.filter_map(|(index, signs)| match signs.launches.first()? {
            Launch::Task(task) => Some((index, task)),
            _ => None,
        });
        let mut failed = tasks.filter(|(_, task)| self.says(FAILED_TASK, task));
        let (index, _) = failed.next().filter(|_| failed.next().is_none())?;
        let could_call_it = |step: &&Step| matches!(step.role, Role::Check(_) | Role::Opaque);
        let is_alone =
            steps.iter().filter(could_call_it).all(|step| step.words[0] == steps[index].words[0]);
        // A task can go on after one that it called has failed, so the line must have failed too.
        (is_alone && self.code != Some(0)).then_some(index)
    }

    /// Whether a complaint names the step's program and an operand that no step like it has.
    fn is_named_in_complaint(&self, index: usize) -> bool {
        let steps = &self.script.steps;
        let [program, .., operand] = &steps[index].words[..] else { return false };
        let is_unique = || {
            let alike = steps.iter().filter(|step| step.words.first() == Some(program));
            alike.filter(|step| step.words.contains(operand)).count() == 1
        };
        let names_the_operand = |line: &str| {
            let mut words = line.split(' ').map(|word| word.trim_matches([':', '\'', '‘', '’']));
            words.any(|word| word == operand) && is_about_a_file(line)
        };
        self.script.signs[index].failure_style == FailureStyle::Complains
            && self.complaints_of(program).any(names_the_operand)
            && is_unique()
    }

    /// Lines such as `rm: …`, `bash: line 1: cd: …` and `(eval):cd:1: …`.
    fn complaints_of<'s>(&'s self, program: &'s str) -> impl Iterator<Item = &'s str> {
        let is_sourcing = matches!(program, "source" | ".");
        let needle = if is_sourcing { ": " } else { program };
        self.lines_with(needle).filter(move |line| {
            let mut fields = line.split(':').take(4).map(str::trim);
            let names_the_program = fields.any(|field| field.rsplit('/').next() == Some(program));
            (names_the_program && line.contains(':')) || (is_sourcing && is_from_shell(line))
        })
    }

    fn cannot_open(&self, file: &str) -> bool {
        self.lines_with(file).any(|line| {
            line.split([':', ' ']).any(|word| word == file)
                && is_from_shell(line)
                && is_about_a_file(line)
        })
    }

    fn lacks(&self, launch: &Launch, index: usize) -> bool {
        // The shell gives these codes for a last command that it cannot start. With any other, the
        // complaint came from something that the command started.
        let started = index + 1 == self.script.steps.len()
            && self.script.signs[index].launches.len() == 1
            && self.code.is_some_and(|code| !matches!(code, 0 | 1 | 126 | 127));
        let (name, patterns) = match launch {
            Launch::Program(_) if started => return false,
            Launch::Program(name) => (name.as_str(), NO_PROGRAM),
            Launch::Module(name) => (name.as_str(), NO_MODULE),
            Launch::Task(name) => (name.as_str(), NO_TASK),
            Launch::Container => return self.output.contains_any(NO_CONTAINER),
        };
        self.says(patterns, name)
    }

    /// Whether the output holds one of `patterns` with `name` for its `{}`. A name at the end of a
    /// pattern must end the line.
    fn says(&self, patterns: &[&str], name: &str) -> bool {
        if !self.output.contains(name) {
            return false;
        }
        let patterns: Vec<_> =
            patterns.iter().filter_map(|pattern| pattern.split_once('{')).collect();
        memchr::memmem::find_iter(self.output.as_bytes(), name).any(|at| {
            let Some((before, rest)) = self.output.split_at_checked(at) else { return false };
            let after = &rest[name.len()..];
            patterns.iter().any(|(start, rest)| match &rest["}".len()..] {
                _ if !before.ends_with(start) => false,
                "" => after.lines().next().unwrap_or_default().trim().is_empty(),
                end => after.starts_with(end),
            })
        })
    }
}

fn is_from_shell(line: &str) -> bool {
    line.split_once(':').is_some_and(|(speaker, _)| {
        (speaker.ends_with("sh") || speaker == "(eval)") && !speaker.contains(' ')
    })
}

fn is_about_a_file(line: &str) -> bool {
    line.to_ascii_lowercase().contains_any(&NO_FILE)
}
