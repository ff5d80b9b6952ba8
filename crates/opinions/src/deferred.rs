//! What a background job leaves for its session's next hook call. The job ends after the hook has
//! exited, so the host stores these as lines, which the WIT calls `mail`.

use serde::{Deserialize, Serialize};
use turnproof_verdict::policy::Symptom;

/// One such line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum DeferredMessage {
    /// Something to tell the person. It never reaches the agent.
    Notice { text: String },
    /// The conditions that models took to be true of one step of a task.
    Step { task: String, step: u32, conditions: Vec<Symptom> },
}

impl DeferredMessage {
    /// A notice of what the rule or judge called `name` found. It says that it comes late.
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
    let texts = DeferredMessage::read(mail).filter_map(|message| match message {
        DeferredMessage::Notice { text } => Some(text),
        DeferredMessage::Step { .. } => None,
    });
    texts.collect()
}

#[test]
fn a_message_is_one_line_and_junk_is_skipped() {
    let line = DeferredMessage::Notice { text: "two\nlines".into() }.line();
    assert_eq!(line, r#"{"kind":"notice","text":"two\nlines"}"#);
    assert_eq!(notices(&[r#"{"kind":"new"}"#.into(), line[..9].into(), line]), ["two\nlines"]);
}
