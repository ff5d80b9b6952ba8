//! The tables for rules, checks, checklist items and consent. Unlike plain values, a later file's
//! table is not merged key by key: `apply` reads each one.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Whole;
use crate::finding::RuleAction;

/// A rule. With `when` it is a new one; without, it changes an existing one.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [rules.NAME]")]
pub struct RuleTable {
    /// A CEL condition under which the rule fires.
    pub when: Option<String>,
    /// A CEL condition under which it does not.
    pub unless: Option<String>,
    /// The default is `steer`, or `log` for a rule that reads `jev`.
    pub action: Option<RuleAction>,
    /// What the agent or the person is told.
    pub message: Option<String>,
}

/// One of the project's own checks. Exit status 0 passes.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [checks.NAME], with `run` in it")]
pub struct CheckTable {
    /// A command line for the system's shell, run in the project's directory.
    pub run: String,
    /// The folder that it runs in, relative to the project's. `paths` are then relative to this one.
    pub dir: Option<String>,
    /// It runs when a file that matches one of these globs changed. The default is any file.
    #[serde(default)]
    pub paths: Vec<String>,
    /// After this long it is ended, and its result is unknown unless it printed a failure. The default is 600.
    pub timeout_seconds: Option<Whole<1, 7200>>,
    /// Run it outside the agent's sandbox. It then runs the agent's code with all of your rights.
    #[serde(default)]
    pub outside_sandbox: bool,
    /// A CEL condition under which it is skipped.
    pub unless: Option<String>,
    /// What a failure does. The default is `steer`.
    pub action: Option<RuleAction>,
    /// Added to what the agent or the person is told of a failure.
    pub message: Option<String>,
}

/// A checklist item. It has exactly one of `file`, `mentions`, `holds` and `ask`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [checklist.NAME]")]
pub struct ItemTable {
    /// This file exists, relative to the project's directory.
    pub file: Option<String>,
    /// With `file`: the file contains this text.
    pub contains: Option<String>,
    /// The final message contains this text, in any case.
    pub mentions: Option<String>,
    /// This CEL condition holds.
    pub holds: Option<String>,
    /// A statement in plain words for Jev to weigh. Its answer is only logged.
    pub ask: Option<String>,
    /// It applies only if a file that matches one of these globs changed.
    #[serde(default)]
    pub paths: Vec<String>,
    /// A CEL condition under which it is skipped.
    pub unless: Option<String>,
    /// What a failure does. The default is `steer`.
    pub action: Option<RuleAction>,
    /// Added to what the agent or the person is told of a failure.
    pub message: Option<String>,
}

/// The decision model whose answers are logged beside each stop.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [jev]")]
pub struct JevTable {
    /// `true` in your own policy lets stops be sent. `false` in any policy, trusted or not, forbids it.
    pub enabled: Option<bool>,
}

/// Every model at once: Jev and all judges.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [models]")]
pub struct ModelsTable {
    /// With `false` in any policy, trusted or not, nothing is sent to any model.
    pub enabled: Option<bool>,
}

/// Secrets of your own, to take out of the log, steers and requests. It needs no trust.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [redact]")]
pub struct RedactTable {
    /// Regular expressions. All that one matches is replaced.
    #[serde(default)]
    pub patterns: Vec<String>,
}
