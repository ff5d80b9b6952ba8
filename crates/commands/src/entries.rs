//! What the ledger holds: runs, edits, operations and gaps, each with its place in the record.

use serde::{Deserialize, Serialize};
use turnproof_base::{CheckKind, Counts, Ecosystem, OperationKind};
use turnproof_transcript::{Actor, FileAction};

use crate::shell::Scope;
use crate::words::AnyOf;

/// Names an entry: it is the [`Place::at`] of a run, an edit, an operation, a gap or a call.
pub type EntryId = u32;

/// Where something stands in the record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// Orders the facts of one stop: a larger number happened later.
    pub at: EntryId,
    /// True when it belongs to an earlier task.
    pub earlier: bool,
}

/// A test, build, lint or type check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    #[serde(flatten)]
    pub place: Place,
    pub by: Actor,
    pub kind: CheckKind,
    /// The runner's usual name, where the command or the output gives it away.
    pub tool: Option<String>,
    /// True for a script or a target, such as `npm test`, that may have run other checks too.
    #[serde(default, rename = "open")]
    pub may_hide_checks: bool,
    /// The tools that a task is known to run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// True when all of its output reached the record.
    #[serde(default, rename = "heard")]
    pub has_full_output: bool,
    pub ecosystem: Option<Ecosystem>,
    /// Other kinds that a pass also proves: `cargo test` builds and type-checks.
    pub implies: Vec<CheckKind>,
    pub command: String,
    /// Where it ran, relative to the project. Empty at the project's root.
    pub dir: String,
    /// The linked working tree that holds that folder. Empty for the project's own.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tree: String,
    pub scope: Scope,
    pub result: RunResult,
    pub basis: Basis,
    /// The line of output that decided the result, if one did.
    pub line: String,
    pub counts: Counts,
    /// Other figures in its summary: files, suites, packages.
    pub figures: Vec<u32>,
    pub failures: Vec<String>,
    pub passes: Vec<String>,
    /// True when it judged code that is gone: under `git stash`, or before an edit was undone.
    pub other_code: bool,
}

impl Run {
    /// A run by the agent of which nothing more is known yet.
    pub fn unknown(kind: CheckKind, command: String, dir: String) -> Self {
        Self {
            place: Place::default(),
            by: Actor::Agent,
            kind,
            tool: None,
            may_hide_checks: false,
            tools: Vec::new(),
            tree: String::new(),
            has_full_output: false,
            ecosystem: None,
            implies: Vec::new(),
            command,
            dir,
            scope: Scope::default(),
            result: RunResult::Unknown,
            basis: Basis::Nothing,
            line: String::new(),
            counts: Counts::default(),
            figures: Vec::new(),
            failures: Vec::new(),
            passes: Vec::new(),
            other_code: false,
        }
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunResult {
    Passed,
    Failed,
    /// It finished without executing a test or examining a file.
    Empty,
    /// It was killed before it finished.
    Aborted,
    Running,
    Unknown,
}

/// How a run's result is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The runner's own output.
    Output,
    /// An exit code that belongs to this command.
    ExitCode,
    /// The harness says that it was killed or is still going.
    Harness,
    /// The person or a subagent said so, in prose.
    Word,
    /// A tool that prints only errors, such as `tsc`, printed none.
    Silence,
    /// Its exit code was masked, and its output was cut off before the end.
    Cut,
    /// The output and the exit code disagree.
    Conflict,
    /// Its exit code was masked or not recorded, and no summary was seen.
    Nothing,
}

/// A change to a file that took effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    #[serde(flatten)]
    pub place: Place,
    /// Relative to the project where it lies inside it. Empty when a command did not name it.
    pub path: String,
    pub action: FileAction,
    pub effect: Effect,
    pub ecosystem: Option<Ecosystem>,
    /// How many lines it added and removed, where the record shows them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<u32>,
    /// The names of the tests that it added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weakens: Option<Weakening>,
}

impl Edit {
    /// An edit whose content is not in the record.
    pub fn unseen(place: Place, path: String, action: FileAction, effect: Effect) -> Self {
        Self {
            place,
            path,
            action,
            effect,
            ecosystem: None,
            lines: None,
            tests: Vec::new(),
            weakens: None,
        }
    }

    /// Whether it changed what source or tests do.
    pub fn is_code(&self) -> bool {
        matches!(self.effect, Effect::Source | Effect::Test)
    }

    /// Whether it makes a check of this kind easier to pass.
    pub fn weakens_kind(&self, kind: CheckKind) -> bool {
        let Some(Weakening { how, line, .. }) = &self.weakens else { return false };
        match how {
            Weakened::Relaxed => true,
            // The only comments that make tests easier to pass are those that exempt code from coverage.
            Weakened::Silenced => {
                kind != CheckKind::Test
                    || line.contains_any(&["no cover", "c8 ignore", "istanbul ignore"])
            }
            Weakened::Skipped | Weakened::Removed | Weakened::Dropped | Weakened::Loosened => {
                matches!(kind, CheckKind::Test | CheckKind::Check)
            }
        }
    }
}

/// How an edit makes a check easier to pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weakening {
    pub how: Weakened,
    /// The one line that was added or removed. Empty when the whole file went.
    pub line: String,
    /// The test in question, where the edit shows its name.
    pub test: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weakened {
    Skipped,
    Removed,
    /// A test lost an assertion.
    Dropped,
    /// An assertion was commented out, or became a weaker one such as `toBeDefined()`.
    Loosened,
    /// A comment or an attribute, such as `# noqa`, tells a tool to skip some code.
    Silenced,
    /// A setting turns a rule off, leaves files out or lowers a threshold.
    Relaxed,
}

/// A line that a task added to a file or removed from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangedLine {
    pub path: String,
    pub text: String,
    pub added: bool,
}

/// What an edit could do to a check's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Source,
    Test,
    Docs,
    /// Only comments or layout changed.
    Cosmetic,
    /// It was undone, or it undid another.
    Reverted,
    /// Outside the project, or on one of the policy's ignored paths.
    Ignored,
    /// Configuration, data, a helper script, or a change that cannot be seen.
    Other,
}

/// An attempt to commit, push, deploy or the like. Edits are listed here when they fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    #[serde(flatten)]
    pub place: Place,
    pub kind: OperationKind,
    pub command: String,
    /// The files that it was to change.
    pub paths: Vec<String>,
    pub result: Attempt,
    /// The line of output that tells of the failure.
    pub line: String,
    /// True when the person or a permission rule did not let it start.
    #[serde(default)]
    pub refused: bool,
}

/// How an operation or a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Attempt {
    Succeeded,
    Failed,
    Unknown,
}

/// A point at which something may have happened that the record does not show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    #[serde(flatten)]
    pub place: Place,
    pub cause: Cause,
    /// The command, tool or subagent in question.
    pub what: String,
}

/// Why the record has a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A script whose whole output tells of no check. It may have edited, committed or deployed, or
    /// run a check that passes in silence.
    Opaque,
    /// A script or a tool that may have done anything, and run any check.
    MaybeCheck,
    /// A program that is in no table. It may itself be a check, as `pdflatex` is a build.
    UnknownProgram,
    /// A git hook that printed the words of a check.
    Hook,
    /// A git hook that printed something else.
    QuietHook,
    /// A program or a request with which the agent may have tried its work by hand. It is not the
    /// project's own check.
    #[serde(rename = "probe")]
    ManualTrial,
    /// A look at CI whose answer was not understood. It changed nothing.
    Ci,
    /// A log, or a document that says that a check passed. The message may repeat what it says.
    Document,
    /// A subagent whose log could not be read.
    Subagent,
    /// A subagent whose log could not be read, and whose report tells of no check.
    #[serde(rename = "errand")]
    SubagentWithoutChecks,
    /// A row that is damaged or missing.
    Lost,
    /// The harness had not written the final message, and may be behind by more than that.
    Unwritten,
    /// History that is not in the transcript, or lies further back than turnproof looks.
    History,
}

impl Cause {
    /// Whether it may have edited, committed or deployed.
    pub fn may_act(self) -> bool {
        !matches!(self, Self::Document | Self::Ci | Self::Hook | Self::QuietHook)
    }

    /// Whether part of the record is missing, rather than hard to interpret.
    pub fn is_unread(self) -> bool {
        matches!(
            self,
            Self::Subagent
                | Self::SubagentWithoutChecks
                | Self::Lost
                | Self::Unwritten
                | Self::History
        )
    }
}

/// One tool call, in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallSummary {
    #[serde(flatten)]
    pub place: Place,
    /// The harness's name for the tool.
    pub tool: String,
    /// The command, path or input.
    pub input: String,
    pub result: Attempt,
    /// True when it looked something up, rather than making a change or running a check.
    pub lookup: bool,
    /// True when it asked a database or a service, rather than reading a file.
    #[serde(default)]
    pub query: bool,
    /// The end of its output.
    pub tail: String,
}

/// One name for a tool, whether a command or an output gave it: `golangci-lint` for
/// `golangci-lint run`, and `clippy` for `cargo clippy`.
pub(crate) fn program(tool: &str) -> &str {
    const TOOLCHAINS: &[&str] =
        &["cargo", "go", "dotnet", "swift", "mix", "deno", "dart", "flutter", "bun"];
    match tool.split_once(' ') {
        Some(("cargo", "clippy")) => "clippy",
        Some(("cargo", rest)) if rest.starts_with("nextest") => "cargo test",
        Some((name, _)) if !TOOLCHAINS.contains(&name) => name,
        // `markdownlint-cli2` is `markdownlint`.
        _ => tool.trim_end_matches("-cli2"),
    }
}

/// Whether both are known, and are not the same.
pub(crate) fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.is_some() && other.is_some() && one != other
}
