//! A policy file, as it is written. To add a setting, add a field: parsing, its range, layering,
//! `policy show` and the JSON Schema all follow from it, and its doc comment is its description.
//!
//! A field with `skip_serializing` is not layered or shown from here. `apply` reads it instead.

mod bounded;
mod judges;
mod llm;
mod tables;
mod watch;

use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use smart_default::SmartDefault;

pub use bounded::{Real, Text, Whole};
pub use judges::*;
pub use llm::*;
pub use tables::*;
pub use watch::*;

/// The keys that TOML would take for a table's own if they stood below it.
pub const TOP_LEVEL: [&str; 6] =
    ["mode", "max_steers_per_task", "receipt", "test_commands", "pass_phrases", "ignored_paths"];

/// What turnproof does when an agent ends its turn.
#[derive(Clone, Debug, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a policy")]
#[schemars(title = "turnproof policy")]
pub struct Settings {
    pub mode: Mode,
    /// How often the agent may be sent back in one task.
    #[default(Whole(1))]
    pub max_steers_per_task: Whole<0, 3>,
    /// Show the person a one-line receipt at each stop that changed source.
    pub receipt: bool,
    /// A command that starts with one of these is a test run.
    #[serde(skip_serializing)]
    pub(super) test_commands: Vec<String>,
    /// Each of these, in a final message, claims that the tests passed.
    #[serde(skip_serializing)]
    pub(super) pass_phrases: Vec<String>,
    /// Globs for files whose edits count for nothing.
    #[serde(skip_serializing)]
    pub(super) ignored_paths: Vec<String>,
    /// Changes to built-in rules, and rules of your own, by name.
    #[serde(skip_serializing)]
    pub(super) rules: BTreeMap<String, RuleTable>,
    /// Commands that turnproof runs itself when the agent hands back changed code, by name.
    #[serde(skip_serializing)]
    pub(super) checks: BTreeMap<String, CheckTable>,
    /// What must be so when completion is claimed, by name.
    #[serde(skip_serializing)]
    pub(super) checklist: BTreeMap<String, ItemTable>,
    #[serde(skip_serializing)]
    pub(super) models: Option<ModelsTable>,
    #[serde(skip_serializing)]
    pub(super) redact: Option<RedactTable>,
    #[serde(skip_serializing)]
    pub(super) jev: Option<JevTable>,
    pub llm: Option<LlmTable>,
    pub status: Option<StatusSettings>,
    /// Questions and rubrics for a model or an agent, by name. A verdict only labels a stop.
    pub judges: BTreeMap<String, JudgeTable>,
    pub watch: Watch,
}

/// Whether turnproof acts on what it finds.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Act on findings.
    #[default]
    Steer,
    /// Log only.
    Shadow,
    /// Judge nothing.
    Off,
}

/// A mistake that no single value shows: its key within the table, and what is wrong.
pub type Invalid = (String, &'static str);

impl Settings {
    /// These settings with the values that a later file has `written`. A judge is replaced whole.
    pub(super) fn under(&self, written: &Value) -> Self {
        let mut all = json!(self);
        for (name, _) in written["judges"].as_object().into_iter().flatten() {
            all["judges"][name] = Value::Null;
        }
        for (key, value) in all.as_object_mut().into_iter().flatten() {
            written.get(key).into_iter().for_each(|later| overlay(value, later));
        }
        read_back(&all).expect("both sets of values have been read as settings")
    }

    /// Turns off the table of this dotted name, if it has an action.
    pub(super) fn mute(&mut self, table: &str) {
        let mut all = json!(self);
        if let Some(action) = all.pointer_mut(&format!("/{}/action", table.replace('.', "/"))) {
            *action = json!("off");
            *self = read_back(&all).expect("any action may be off");
        }
    }
}

/// Goes by way of TOML, since a second reader of settings would add 60 kB to the component.
fn read_back(all: &Value) -> Result<Settings, toml::de::Error> {
    toml::from_str(&toml_entries(all).join("\n"))
}

/// Each `"key" = value` of a table. TOML has no null, so such a key is left out.
fn toml_entries(table: &Value) -> Vec<String> {
    let entries = table.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    entries.map(|(key, value)| format!("{} = {}", as_toml(&json!(key)), as_toml(value))).collect()
}

fn as_toml(value: &Value) -> String {
    match value {
        Value::Object(_) => format!("{{{}}}", toml_entries(value).join(", ")),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(as_toml)).join(", "))
        }
        // TOML writes these as JSON does, except that it wants the character DEL escaped.
        _ => value.to_string().replace('\x7f', "\\u007f"),
    }
}

fn overlay(value: &mut Value, later: &Value) {
    match (value, later) {
        (Value::Object(table), Value::Object(later)) => {
            later
                .iter()
                .for_each(|(key, value)| overlay(table.entry(key).or_insert(Value::Null), value));
        }
        (value, later) => value.clone_from(later),
    }
}

/// The JSON Schema of a policy file, for editors.
pub fn schema() -> String {
    // TOML has no null, so an option is just its value.
    let without_null = RecursiveTransform(|schema: &mut Schema| {
        let Some(fields) = schema.as_object_mut() else { return };
        fields.retain(|key, value| key != "default" || !(value.is_null() || value.is_object()));
        if let Some(Value::Array(types)) = fields.get("type").cloned() {
            fields["type"] = types[0].clone();
        }
        if let Some(Value::Array(options)) = fields.shift_remove("anyOf") {
            fields.insert("allOf".into(), json!([options[0]]));
        }
    });
    let settings = SchemaSettings::draft07().with_transform(without_null);
    let schema = settings.into_generator().into_root_schema_for::<Settings>();
    format!("{:#}\n", schema.as_value())
}
