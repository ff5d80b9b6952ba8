//! Each value in force, and where it came from.

use serde::Serialize;
use serde_json::{Value, json};

use super::probe::Question;
use super::rule::Test;
use super::{Policy, Refusals, TickKind};

/// One value in force.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Setting {
    /// Its dotted key. A list has one setting for each of its entries.
    pub key: String,
    pub value: Value,
    /// `None` for a default.
    pub origin: Option<Origin>,
}

/// Where a value was set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Origin {
    pub path: String,
    pub line: Option<usize>,
}

impl Origin {
    pub(super) fn new(path: &str, line: Option<usize>) -> Self {
        Self { path: path.to_owned(), line }
    }
}

impl Policy {
    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = Vec::new();
        let mut put = |key: String, origin: &str, value: Value| {
            if !value.is_null() && value != json!([]) {
                settings.push(Setting { origin: self.origins.get(origin).cloned(), key, value });
            }
        };
        let scalars = [
            ("mode", json!(self.mode)),
            ("max_steers_per_task", json!(self.max_steers_per_task)),
            ("jev.enabled", json!(self.may_ask_jev(None))),
            (
                "models.enabled",
                json!(
                    self.origins
                        .contains_key("models.enabled")
                        .then_some(self.consent.refused != Refusals::ALL)
                ),
            ),
        ];
        scalars.into_iter().for_each(|(key, value)| put(key.to_owned(), key, value));
        let patterns = self.secret_patterns.iter().map(|it| it.source().to_owned()).collect();
        let lists = [
            ("redact.patterns", &patterns),
            ("test_commands", &self.vocabulary.test_commands),
            ("pass_phrases", &self.vocabulary.pass_phrases),
            ("ignored_paths", &self.vocabulary.ignored_paths),
        ];
        for (key, list) in lists {
            list.iter()
                .for_each(|entry| put(key.to_owned(), &format!("{key}={entry}"), json!(entry)));
        }
        for (table, fields) in self
            .tables()
            .chain(self.opinions.tables(self.consent.refused.llm))
            .chain(self.watch.tables())
        {
            for (field, value) in fields.as_object().into_iter().flatten() {
                let key = format!("{table}.{field}");
                put(key.clone(), &key, value.clone());
            }
        }
        settings
    }

    /// Every name that a finding can have or `turnproof off` can take.
    pub fn rule_names(&self) -> Vec<String> {
        let names = self.tables().map(|(table, _)| table).chain(self.opinions.judge_names());
        let names = names.chain(crate::watch::Settings::names());
        names.map(|table| table.strip_prefix("rules.").unwrap_or(&table).to_owned()).collect()
    }

    fn tables(&self) -> impl Iterator<Item = (String, Value)> {
        let rules = self.rules.iter().map(|rule| {
            let when = match &rule.test {
                Test::BuiltIn(_) => None,
                Test::When(when) => Some(&when.source),
                Test::Advisory(source) => Some(source),
            };
            let unless = rule.unless.as_ref().map(|unless| &unless.source);
            let fields = json!({"when": when, "unless": unless, "action": rule.action, "message": rule.message});
            (format!("rules.{}", rule.name), fields)
        });
        let probes = self.probes.iter().map(|probe| {
            let mut fields = match &probe.question {
                Question::Run { command, timeout_seconds } => {
                    json!({"run": command, "timeout_seconds": timeout_seconds})
                }
                Question::File { path, contains } => json!({"file": path, "contains": contains}),
                Question::Mentions(text) => json!({"mentions": text}),
                Question::Holds(condition) => json!({"holds": condition.source}),
            };
            fields["paths"] = json!(probe.paths);
            fields["unless"] = json!(probe.unless.as_ref().map(|unless| &unless.source));
            fields["action"] = json!(probe.action);
            fields["message"] = json!(probe.message);
            (probe.rule(), fields)
        });
        let plain = self
            .plain_items
            .iter()
            .map(|item| (TickKind::Item.rule(&item.name), json!({"ask": item.statement})));
        rules.chain(probes).chain(plain)
    }
}
