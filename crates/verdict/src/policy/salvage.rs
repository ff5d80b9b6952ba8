//! What is still taken from a policy file that has a mistake.
//!
//! Its author may have written `mode = "shadow"` or a secret's pattern. A typo elsewhere in the file
//! must not make turnproof interrupt, send or log more than they meant it to.

use toml::de::{DeTable, DeValue};
use turnproof_base::redact::Pattern;

use super::consent::Refusals;
use super::document::decode;
use super::problem::nearest;
use super::{Mode, Policy, SettingsFile};
use crate::finding::RuleAction;

impl Policy {
    /// Keeps its patterns of secrets. The file may have refused a model, so no model is asked.
    pub(super) fn keep_privacy_settings(&mut self, file: &SettingsFile) {
        self.refuse(Refusals::ALL);
        let text = text(file).unwrap_or_default();
        let (table, _) = DeTable::parse_recoverable(&text);
        let listed =
            table.get_ref().get("redact").and_then(|redact| redact.get_ref().get("patterns"));
        let listed = listed.and_then(|list| list.get_ref().as_array()).into_iter().flatten();
        for source in
            listed.filter_map(|entry| entry.get_ref().as_str()).take(super::apply::MAX_PATTERNS)
        {
            Pattern::new(source).into_iter().for_each(|pattern| self.add_pattern(pattern));
        }
    }

    /// Keeps `shadow` or `off`, a budget of no steers, and any milder action for a rule.
    pub(super) fn keep_quieter_settings(&mut self, file: &SettingsFile) {
        let Some(text) = text(file) else {
            self.settings.mode = self.settings.mode.max(Mode::Shadow);
            return;
        };
        self.settings.mode = text.lines().filter_map(mode_in).fold(self.settings.mode, Mode::max);
        let (table, _) = DeTable::parse_recoverable(&text);
        let field = |name: &str| table.get_ref().get(name).map(toml::Spanned::get_ref);
        if field("max_steers_per_task")
            .and_then(DeValue::as_integer)
            .is_some_and(|number| number.as_str() == "0")
        {
            self.settings.max_steers_per_task.0 = 0;
        }
        for rule in &mut self.rules {
            let table = field("rules").and_then(|rules| rules.get(&*rule.name));
            let action = table.and_then(|table| table.get_ref().get("action")?.get_ref().as_str());
            rule.action = rule.action.min(match action.map(str::to_lowercase).as_deref() {
                Some("off") => RuleAction::Off,
                Some("log") => RuleAction::Log,
                Some("warn") => RuleAction::Warn,
                _ => RuleAction::Steer,
            });
        }
    }
}

fn text(file: &SettingsFile) -> Option<String> {
    decode(file.content.as_deref().ok()?).ok()
}

/// The mode that a line means to set, however it is mistyped.
fn mode_in(line: &str) -> Option<Mode> {
    let line = line.split('#').next()?.to_lowercase();
    let mut words =
        line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let (key, value) = (words.next()?, words.next()?);
    let names_mode = key != "model" && key != "models" && nearest(key, &["mode"]).is_some();
    match nearest(value, &["shadow", "off"]).filter(|_| names_mode)? {
        "off" => Some(Mode::Off),
        _ => Some(Mode::Shadow),
    }
}
