//! What the shell and its small tools say when they fail, and what their silence means.

use super::{Errors, Record};
use crate::shell::flow::{Given, Ways};
use crate::shell::programs::Words;
use crate::shell::{Role, Sink, Step};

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

/// How a step tends to end.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Temper {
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

impl Temper {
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

/// Something that has to be found for a step to start.
#[derive(Clone, Debug, PartialEq)]
pub enum Launch {
    Program(String),
    /// The `pytest` of `python -m pytest`.
    Module(String),
    /// A package script, a make target or a subcommand.
    Task(String),
    Container,
}

impl Record<'_> {
    /// A step that always complains when it fails, and did not, did not fail.
    pub(super) fn heed_silence(&self, given: &mut Given) {
        for (index, (step, habits)) in self.script.steps.iter().zip(&self.script.habits).enumerate()
        {
            let audible = match habits.errors {
                Errors::Shown => true,
                Errors::WithOutput => step.output == Sink::Shown,
                Errors::Hidden => false,
            };
            let silent = match habits.temper {
                Temper::Complains => self.complaints_of(&step.words[0]).next().is_none(),
                Temper::Git => !GIT_COMPLAINTS
                    .iter()
                    .any(|start| self.lines_with(start).any(|line| line.starts_with(start))),
                _ => false,
            };
            if audible && silent && !habits.opens.iter().any(|file| self.cannot_open(file)) {
                given.steps[index].fails = false;
            }
        }
    }

    pub(super) fn heed_complaints(&self, given: &mut Given) {
        let (steps, habits) = (&self.script.steps, &self.script.habits);
        for (index, step) in steps.iter().enumerate().filter(|&(index, _)| !habits[index].untracked)
        {
            let ways = &mut given.steps[index];
            let misfired = Ways { misfires: true, skipped: true, ..Ways::default() };
            if let Some(launch) = habits[index].launches.iter().find(|it| self.lacks(it, index)) {
                // Of several steps that need it, one in another folder or after an install may have it.
                let sharing =
                    || (0..steps.len()).filter(|&at| habits[at].launches.contains(launch));
                let is_sure = sharing().next() == Some(index)
                    && sharing().all(|other| steps[other].dir == step.dir);
                *ways = if is_sure { misfired } else { Ways { misfires: true, ..*ways } };
            } else if habits[index].opens.iter().any(|file| self.cannot_open(file)) {
                // Where writing the file was the whole point, the step failed at it.
                let failed = Ways { succeeds: false, ..Ways::ANY };
                *ways = if matches!(step.role, Role::Check(_)) { misfired } else { failed };
            } else if self.is_named_in_complaint(index) {
                ways.succeeds = false;
            }
        }
        if let Some(index) = self.failed_task() {
            given.steps[index] = Ways { fails: true, ..Ways::default() };
        }
    }

    /// The one step whose task its runner reports as failed. If one task had called another, the
    /// runner would report both, so all must have the same runner.
    fn failed_task(&self) -> Option<usize> {
        let steps = &self.script.steps;
        let tasks =
            self.script.habits.iter().enumerate().filter_map(|(index, habits)| {
                match habits.launches.first()? {
                    Launch::Task(task) if !habits.untracked => Some((index, task)),
                    _ => None,
                }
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
        let names_it = |line: &str| {
            let mut words = line.split(' ').map(|word| word.trim_matches([':', '\'', '‘', '’']));
            words.any(|word| word == operand) && is_about_a_file(line)
        };
        self.script.habits[index].temper == Temper::Complains
            && self.complaints_of(program).any(names_it)
            && is_unique()
    }

    /// Lines such as `rm: …`, `bash: line 1: cd: …` and `(eval):cd:1: …`.
    fn complaints_of<'s>(&'s self, program: &'s str) -> impl Iterator<Item = &'s str> {
        let is_sourcing = matches!(program, "source" | ".");
        let needle = if is_sourcing { ": " } else { program };
        self.lines_with(needle).filter(move |line| {
            let mut fields = line.split(':').take(4).map(str::trim);
            fields.any(|field| field.rsplit('/').next() == Some(program)) && line.contains(':')
                || (is_sourcing && is_from_shell(line))
        })
    }

    fn cannot_open(&self, file: &str) -> bool {
        self.lines_with(file).any(|line| {
            let names_it = line.split([':', ' ']).any(|word| word == file);
            names_it && is_from_shell(line) && is_about_a_file(line)
        })
    }

    fn lacks(&self, launch: &Launch, index: usize) -> bool {
        // The shell gives these codes for a last command that it cannot start. With any other, the
        // complaint came from something that the command started.
        let started = index + 1 == self.script.steps.len()
            && self.script.habits[index].launches.len() == 1
            && self.code.is_some_and(|code| !matches!(code, 0 | 1 | 126 | 127));
        let (name, patterns) = match launch {
            Launch::Program(_) if started => return false,
            Launch::Program(name) => (name.as_str(), NO_PROGRAM),
            Launch::Module(name) => (name.as_str(), NO_MODULE),
            Launch::Task(name) => (name.as_str(), NO_TASK),
            Launch::Container => return NO_CONTAINER.iter().any(|text| self.output.contains(text)),
        };
        self.says(patterns, name)
    }

    /// Whether the output holds one of `patterns` with `name` for its `{}`. A name at the end of a
    /// pattern must end the line.
    fn says(&self, patterns: &[&str], name: &str) -> bool {
        let says = |pattern: &&str| {
            let text = pattern.replace("{}", name);
            self.lines_with(&text).any(|line| !pattern.ends_with("{}") || line.ends_with(&text))
        };
        self.output.contains(name) && patterns.iter().any(says)
    }
}

fn is_from_shell(line: &str) -> bool {
    line.split_once(':').is_some_and(|(speaker, _)| {
        (speaker.ends_with("sh") || speaker == "(eval)") && !speaker.contains(' ')
    })
}

fn is_about_a_file(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    NO_FILE.iter().any(|reason| line.contains(reason))
}
