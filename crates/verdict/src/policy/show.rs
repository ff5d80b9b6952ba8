//! Each value in force, and where it came from.

use serde::Serialize;
use serde_json::{Value, json};

use super::rule::Test;
use super::settings::{BUDGET, REPEAT, Symptom};
use super::validation::Question;
use super::{Policy, Refusals};
use crate::tried::RequirementKind;

/// One value in force.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Setting {
    /// Its dotted key. A list has one setting for each of its entries.
    pub key: String,
    pub value: Value,
    /// `None` for a default.
    pub origin: Option<SettingOrigin>,
}

/// Where a value was set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SettingOrigin {
    pub path: String,
    pub line: Option<usize>,
}

impl SettingOrigin {
    pub(super) fn new(path: &str, line: Option<usize>) -> Self {
        Self { path: path.to_owned(), line }
    }
}

impl Policy {
    pub fn values(&self) -> Vec<Setting> {
        let mut all = json!(self.settings);
        all["jev"]["enabled"] = json!(self.may_ask_jev(None));
        all["llm"]["enabled"] = json!(self.consent.refused.llm.then_some(false));
        if self.origins.contains_key("models.enabled") {
            all["models"]["enabled"] = json!(self.consent.refused != Refusals::ALL);
        }
        if self.settings.watch.enabled.is_none() {
            all["watch"] = Value::Null;
        }
        all["redact"]["patterns"] =
            self.secret_patterns.iter().map(|pattern| pattern.source()).collect();
        all["test_commands"] = json!(self.vocabulary.test_commands);
        all["pass_phrases"] = json!(self.vocabulary.pass_phrases);
        all["ignored_paths"] = json!(self.vocabulary.ignored_paths);

        let mut values = Vec::new();
        let plain =
            all.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value.clone()));
        plain.chain(self.tables()).for_each(|(key, value)| self.flatten(key, value, &mut values));
        values
    }

    fn flatten(&self, key: String, value: Value, values: &mut Vec<Setting>) {
        match value {
            Value::Null => {}
            Value::Object(table) => {
                table
                    .into_iter()
                    .for_each(|(name, value)| self.flatten(format!("{key}.{name}"), value, values));
            }
            // Each file adds to these lists, so each entry has an origin of its own.
            Value::Array(list) if !key.ends_with(".paths") => {
                values.extend(list.into_iter().map(|value| {
                    let entry = format!("{key}={}", value.as_str().unwrap_or_default());
                    Setting { key: key.clone(), value, origin: self.origins.get(&entry).cloned() }
                }))
            }
            Value::Array(list) if list.is_empty() => {}
            value => values.push(Setting { origin: self.origins.get(&key).cloned(), key, value }),
        }
    }

    /// Every name that a finding can have or `turnproof off` can take.
    pub fn rule_names(&self) -> Vec<String> {
        let judges = self.settings.judges.keys().map(|name| format!("judges.{name}"));
        let watch = [BUDGET, REPEAT].into_iter().chain(Symptom::ALL.map(Symptom::rule));
        let names =
            self.tables().map(|(table, _)| table).chain(judges).chain(watch.map(str::to_owned));
        names.map(|table| table.strip_prefix("rules.").unwrap_or(&table).to_owned()).collect()
    }

    fn tables(&self) -> impl Iterator<Item = (String, Value)> {
        let rules = self.rules.iter().map(|rule| {
            let when = match &rule.test {
                Test::BuiltIn => None,
                Test::When(when) => Some(&when.source),
                Test::Advisory(source) => Some(source),
            };
            let unless = rule.unless.as_ref().map(|unless| &unless.source);
            let fields = json!({"when": when, "unless": unless, "action": rule.action, "message": rule.message});
            (format!("rules.{}", rule.name), fields)
        });
        let requirements = self.requirements.iter().map(|requirement| {
            let mut fields = match &requirement.question {
                Question::Run(check) => json!({
                    "run": check.command,
                    "dir": requirement.folder,
                    "timeout_seconds": check.timeout_seconds,
                    "outside_sandbox": check.outside_sandbox.then_some(true),
                }),
                Question::File { path, contains } => json!({"file": path, "contains": contains}),
                Question::Mentions(text) => json!({"mentions": text}),
                Question::Holds(condition) => json!({"holds": condition.source}),
            };
            fields["paths"] = json!(requirement.paths);
            fields["unless"] = json!(requirement.unless.as_ref().map(|unless| &unless.source));
            fields["action"] = json!(requirement.action);
            fields["message"] = json!(requirement.message);
            (requirement.rule(), fields)
        });
        let plain = self
            .plain_items
            .iter()
            .map(|item| (RequirementKind::Item.rule(&item.name), json!({"ask": item.statement})));
        rules.chain(requirements).chain(plain)
    }
}
