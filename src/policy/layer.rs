//! One policy file, as it is written. The doc comments are the JSON Schema's descriptions.
//!
//! To add a table, give [`Layer`] a field for it, take that field in `apply`, and
//! list its values in `show`. One that only the user's own file may hold is refused in
//! `opinions`, which is told the file's role.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;

use super::{Mode, RuleAction};
use crate::judge::{JudgeTable, LlmTable, StatusTable};
use crate::watch::WatchTable;

/// The keys that TOML would take for a table's own if they stood below it.
pub const TOP_LEVEL: [&str; 5] =
    ["mode", "max_steers_per_task", "test_commands", "pass_phrases", "ignored_paths"];

pub const MAX_STEERS: u32 = 3;

/// What turnproof does when an agent ends its turn.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a policy")]
#[schemars(title = "turnproof policy")]
pub struct Layer {
    pub mode: Option<Mode>,
    /// How often the agent may be sent back in one task. The default is 1.
    #[schemars(range(min = 0, max = MAX_STEERS))]
    pub max_steers_per_task: Option<i64>,
    /// A command that starts with one of these is a test run.
    pub test_commands: Vec<String>,
    /// Each of these, in a final message, claims that the tests passed.
    pub pass_phrases: Vec<String>,
    /// Globs for files whose edits count for nothing.
    pub ignored_paths: Vec<String>,
    /// Changes to built-in rules, and rules of your own, by name.
    pub rules: BTreeMap<String, RuleTable>,
    /// Commands that turnproof runs itself when completion is claimed, by name.
    pub checks: BTreeMap<String, CheckTable>,
    /// What must be so when completion is claimed, by name.
    pub checklist: BTreeMap<String, ItemTable>,
    pub models: Option<ModelsTable>,
    pub redact: Option<RedactTable>,
    pub jev: Option<JevTable>,
    pub llm: Option<LlmTable>,
    pub status: Option<StatusTable>,
    /// Questions and rubrics for a model or an agent, by name. A verdict only labels a stop.
    pub judges: BTreeMap<String, JudgeTable>,
    pub watch: Option<WatchTable>,
}

/// A rule. With `when` it is a new one; without, it changes an existing one.
#[derive(Deserialize, JsonSchema)]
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

/// A code check. Exit status 0 passes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [checks.NAME], with `run` in it")]
pub struct CheckTable {
    /// A command line for the system's shell, run in the project's directory.
    pub run: String,
    /// It runs only if a file that matches one of these globs changed. The default is any file.
    #[serde(default)]
    pub paths: Vec<String>,
    /// After this long it is ended, and its result is unknown. The default is 60.
    #[schemars(range(min = 1, max = super::probe::BUDGET_SECONDS))]
    pub timeout_seconds: Option<i64>,
    /// A CEL condition under which it is skipped.
    pub unless: Option<String>,
    /// What a failure does. The default is `steer`.
    pub action: Option<RuleAction>,
    /// Added to what the agent or the person is told of a failure.
    pub message: Option<String>,
}

/// A checklist item. It has exactly one of `file`, `mentions`, `holds` and `ask`.
#[derive(Deserialize, JsonSchema)]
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
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [jev]")]
pub struct JevTable {
    /// `true` in your own policy lets stops be sent. `false` in any policy, trusted or not, forbids it.
    pub enabled: Option<bool>,
}

/// Every model at once: Jev and all judges.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [models]")]
pub struct ModelsTable {
    /// With `false` in any policy, trusted or not, nothing is sent to any model.
    pub enabled: Option<bool>,
}

/// Secrets of your own, to take out of the log, steers and requests. It needs no trust.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [redact]")]
pub struct RedactTable {
    /// Regular expressions. All that one matches is replaced.
    #[serde(default)]
    pub patterns: Vec<String>,
}

/// The JSON Schema of a policy file, for editors.
pub fn schema() -> String {
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Layer>();
    format!("{:#}\n", schema.as_value())
}
