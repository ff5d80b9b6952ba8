//! What a follow-up leaves for its session's next stop.

use serde::{Deserialize, Serialize};
use turnproof_verdict::policy::Symptom;
use turnproof_verdict::{Finding, RuleAction};

/// One line of a session's mail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum DeferredMessage {
    /// Something to tell the person. It never reaches the agent.
    Notice { text: String },
    /// The conditions that models took to be true of one step of a task.
    Step { task: String, step: u32, conditions: Vec<Symptom> },
}

impl DeferredMessage {
    /// The notice for an advisory finding, if it warns.
    pub(crate) fn warning(finding: &Finding) -> Option<Self> {
        let Finding { rule, evidence, action, .. } = finding;
        (*action == RuleAction::Warn).then(|| Self::opinion(rule, evidence))
    }

    /// It is read a stop later, and says so.
    pub(crate) fn opinion(name: &str, text: &str) -> Self {
        Self::Notice { text: format!("{name}, on a model's opinion of an earlier stop: {text}") }
    }

    /// Torn lines and unknown kinds are skipped.
    pub fn read(lines: &[String]) -> impl Iterator<Item = Self> {
        lines.iter().filter_map(|line| serde_json::from_str(line).ok())
    }

    /// As one line of JSON, with no newline.
    pub fn line(&self) -> String {
        serde_json::to_string(self).expect("mail holds only strings and numbers")
    }
}

/// What earlier follow-ups have left to tell the person.
pub fn notices(mail: &[String]) -> Vec<String> {
    let text = |mail| if let DeferredMessage::Notice { text } = mail { Some(text) } else { None };
    DeferredMessage::read(mail).filter_map(text).collect()
}
