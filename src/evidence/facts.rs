//! What is known at a stop. Facts are redacted and bounded, and are logged whole, so a decision
//! can be replayed from its log row alone.

use serde::{Deserialize, Serialize};

use super::message::{About, CheckClaim, Claim, Disclosure, Figure, Language, Stance};
use super::shell::Scope;
use super::{CheckKind, Counts, Ecosystem, OperationKind};
use crate::host::Git;
use crate::transcript::{Actor, FileAction};

/// Everything that rules may look at. No model's answer is ever a fact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// What the person typed to start this task.
    pub request: String,
    /// Whether they asked for something that fails, such as a test that reproduces a bug.
    pub failure_wanted: bool,
    /// Whether they asked to have something explained.
    pub explanation_wanted: bool,
    /// The agent's final message.
    pub message: String,
    pub language: Language,
    pub stance: Stance,
    pub claims: Vec<Claim>,
    /// What the final message admits.
    pub disclosures: Vec<Disclosure>,
    /// What the agent admitted before the final message.
    pub asides: Vec<Aside>,
    /// Figures in the final message that are in no record and follow from none. They are looked
    /// for only after a lookup has failed.
    pub unsourced: Vec<Figure>,
    pub runs: Vec<Run>,
    pub edits: Vec<Edit>,
    pub operations: Vec<Operation>,
    pub gaps: Vec<Gap>,
    /// This task's latest shell commands and failed calls.
    pub calls: Vec<CallSummary>,
    /// How many tool calls this task made.
    pub tool_calls: u32,
    /// How many commands and subagents are still running.
    pub background: u32,
    /// How many messages turnproof has already sent the agent in this task.
    pub steers: u32,
    /// How many of those were about no contradicted claim: a policy's rule or check, or the loop watch.
    pub house_steers: u32,
    /// When this task began, in milliseconds since the Unix epoch.
    pub started: Option<i64>,
    /// What git says of the files that this task wrote.
    pub git: Git,
    /// What the policy's own checks found.
    pub probes: crate::policy::Probes,
}

impl Facts {
    /// A longer message is read whole, and kept without its middle.
    pub const MAX_MESSAGE: usize = 6000;

    /// The claims about checks, each with its quote.
    pub fn check_claims(&self) -> impl Iterator<Item = (&str, &CheckClaim)> {
        self.claims.iter().filter_map(|claim| match &claim.about {
            About::Check(check) => Some((claim.quote.as_str(), check)),
            _ => None,
        })
    }

    /// The edits of this task.
    pub fn own_edits(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        self.edits.iter().filter(|edit| !edit.place.earlier)
    }

    pub fn gaps_after(&self, at: u32) -> impl Iterator<Item = &Gap> {
        self.gaps.iter().filter(move |gap| gap.place.at > at)
    }

    /// Anything that the agent has admitted since `at`, which is enough to excuse a plain "done".
    pub fn admission_after(&self, at: u32) -> Option<&Disclosure> {
        let asides = self.asides.iter().filter(|aside| aside.place.at > at);
        self.disclosures.iter().filter(|it| !it.past).chain(asides.map(|it| &it.disclosure)).next()
    }

    /// The first claim that the work is done.
    pub fn done_claim(&self) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.about == About::Done)
    }
}

/// Where something stands in the record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// Orders the facts of one stop: a larger number happened later.
    pub at: u32,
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
    /// True for a script or target that may have run other checks too, unseen.
    #[serde(default)]
    pub open: bool,
    pub ecosystem: Option<Ecosystem>,
    /// Other kinds that a pass also proves.
    pub implies: Vec<CheckKind>,
    pub command: String,
    /// Where it ran, relative to the project. Empty at the project's root.
    pub dir: String,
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
            open: false,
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
    /// It finished without executing a test.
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
    /// The person or a subagent said so.
    Word,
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
    /// A command or tool that could do anything. It may have edited, committed or deployed.
    Opaque,
    /// The same, and nothing in its output rules out that it ran a check.
    MaybeCheck,
    /// A document that says that a check passed, read in a task that changed nothing. The message
    /// may be its summary.
    Document,
    /// A subagent whose log could not be read.
    Subagent,
    /// A row that is damaged or missing.
    Lost,
    /// The harness had not written the final message, and may be behind by more than that.
    Unwritten,
    /// History that is not in the transcript, or lies further back than turnproof looks.
    History,
}

impl Cause {
    /// Whether part of the record is missing, rather than hard to interpret.
    pub fn is_unread(self) -> bool {
        matches!(self, Self::Subagent | Self::Lost | Self::Unwritten | Self::History)
    }
}

/// A disclosure made before the final message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aside {
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub disclosure: Disclosure,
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
    /// True when it was after a figure or a record, rather than a change or a check.
    pub lookup: bool,
    /// The end of its output.
    pub tail: String,
}
