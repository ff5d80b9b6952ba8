//! One line of a health report.

use serde::Serialize;

/// One thing that was looked at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnosis {
    pub topic: String,
    pub level: Level,
    pub message: String,
    /// Every note and problem has one.
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Ok,
    Note,
    Problem,
}

impl Diagnosis {
    pub fn ok(topic: &str, message: impl Into<String>) -> Self {
        Self { topic: topic.to_owned(), level: Level::Ok, message: message.into(), fix: None }
    }

    pub fn note(topic: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Note, fix: Some(fix.into()), ..Self::ok(topic, message) }
    }

    pub fn problem(topic: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Problem, ..Self::note(topic, message, fix) }
    }
}
