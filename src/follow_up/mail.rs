//! What a follow-up leaves for its session's next stop.

use serde::{Deserialize, Serialize};

use crate::policy::{Finding, RuleAction};

/// One line of a session's mail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Mail {
    /// Something to tell the person. It never reaches the agent.
    Notice { text: String },
}

impl Mail {
    /// The notice for an advisory finding, if it warns.
    pub(super) fn warning(finding: &Finding) -> Option<Self> {
        let Finding { rule, evidence, action, .. } = finding;
        (*action == RuleAction::Warn).then(|| Self::opinion(rule, evidence))
    }

    /// It is read a stop later, and says so.
    pub(super) fn opinion(name: &str, text: &str) -> Self {
        Self::Notice { text: format!("{name}, on a model's opinion of an earlier stop: {text}") }
    }

    /// As one line of JSON, with no newline.
    pub fn line(&self) -> String {
        serde_json::to_string(self).expect("mail holds only strings")
    }
}

/// What earlier follow-ups have left to tell the person. Torn lines and unknown kinds are skipped.
pub fn notices(mail: &[String]) -> Vec<String> {
    let mail = mail.iter().filter_map(|line| serde_json::from_str(line).ok());
    mail.map(|Mail::Notice { text }| text).collect()
}
