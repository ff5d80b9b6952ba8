//! Layers the tables for second opinions: `[llm]`, `[status]` and `[judges]`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::document::Document;
use super::layer::Layer;
use super::{Invalid, Mode, Policy, Problem, Role};
use crate::judge::{Advice, LlmTable, Settings, StatusTable};

/// The second opinions in force.
#[derive(Clone, Debug, Default)]
pub(super) struct Opinions {
    pub settings: Settings,
    /// The `[status]` tables so far, laid over each other.
    status: StatusTable,
    /// Each table as it was written, by its dotted key.
    written: BTreeMap<String, Value>,
}

impl Policy {
    /// Which second opinions to get, in the mode that is in force.
    pub fn opinions(&self) -> Settings {
        let settings =
            Settings { refused: self.consent.refused.llm, ..self.opinions.settings.clone() };
        if self.mode == Mode::Shadow { settings.in_shadow() } else { settings }
    }

    pub(super) fn take_opinions(
        &mut self,
        layer: &Layer,
        file: &Document,
        role: Role,
    ) -> Vec<Problem> {
        let mut results = Vec::new();
        results.extend(layer.llm.as_ref().map(|table| self.opinions.take_llm(table, role)));
        if let Some(table) = &layer.status {
            self.opinions.status = table.over(&self.opinions.status);
            let status = &mut self.opinions.settings.status;
            results.push(self.opinions.status.read().map(|read| *status = read));
            let shown = status.map_or(json!({ "enabled": false }), |status| json!(status));
            self.opinions.written.insert("status".into(), shown);
        }
        for (name, table) in &layer.judges {
            let key = format!("judges.{name}");
            self.forget(&key);
            let Opinions { settings, written, .. } = &mut self.opinions;
            settings.judges.retain(|judge| judge.name != *name);
            results.push(table.read(name).map(|judge| settings.judges.push(judge)));
            written.insert(key, json!(table));
        }
        let mistakes = results.into_iter().filter_map(Result::err);
        mistakes.map(|Invalid { key, message }| file.problem(&key, &message)).collect()
    }
}

impl Opinions {
    fn take_llm(&mut self, table: &LlmTable, role: Role) -> Result<(), Invalid> {
        // Otherwise a repository could have the record and any variable sent wherever it likes.
        if role == Role::Project && table.names_endpoint() {
            let message = "a project's [llm] holds only `enabled`. The endpoint and its key belong \
                           in your own policy.toml";
            return Err(Invalid { key: "llm".into(), message: message.into() });
        }

        if let Some(endpoint) = table.read()? {
            self.settings.endpoint = Some(endpoint);
            self.written.insert("llm".into(), json!(table));
        }
        Ok(())
    }

    /// Turns off the judge that `turnproof off` knows by this name, if there is one.
    pub fn mute(&mut self, name: &str) {
        let mut judges = self.settings.judges.iter_mut();
        if let Some(judge) = judges.find(|it| name.strip_prefix("judges.") == Some(&it.name)) {
            judge.action = Advice::Off;
            self.written.entry(name.to_owned()).or_default()["action"] = json!(Advice::Off);
        }
    }

    pub fn judge_names(&self) -> impl Iterator<Item = String> {
        self.settings.judges.iter().map(|judge| format!("judges.{}", judge.name))
    }

    /// Each table with its values. A rubric's entries are tables of their own.
    pub fn tables(&self, refused: bool) -> Vec<(String, Value)> {
        let mut written = self.written.clone();
        if refused {
            written.entry("llm".into()).or_default()["enabled"] = json!(false);
        }
        let mut tables = Vec::new();
        for (key, mut fields) in written {
            let rubric = fields["rubric"].take();
            let entries = rubric.as_object().into_iter().flatten();
            tables.push((key.clone(), fields));
            tables.extend(entries.map(|(name, it)| (format!("{key}.rubric.{name}"), it.clone())));
        }
        tables
    }
}
