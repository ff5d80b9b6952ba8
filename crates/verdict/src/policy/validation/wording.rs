//! How a failed check or item is told. Every text that comes in is already redacted.

use turnproof_base::text;
use turnproof_claims::{Language, Phrase};

use crate::tried::FailureAge;
use crate::words::COLON;

const MAX_NAMES: usize = 4;
const MAX_NAME_CHARS: usize = 80;
const MAX_LINE_CHARS: usize = 160;

const EXITED: Phrase = Phrase("turnproof-ran-and-it", "turnproof ran {}, and it exited {}{}.");
const TIMED_OUT: Phrase = Phrase(
    "failed-before-timeout",
    "turnproof ran {}, and it showed a failure before it timed out{}.",
);
const NEW: Phrase = Phrase("failure-is-new", "That did not fail before this task.");
const OLD: Phrase = Phrase("failure-is-old", "That also failed before this task.");
const UNKNOWN_AGE: Phrase = Phrase(
    "failure-may-be-old",
    "It is not known whether that failed before this task. If it did, it need not be fixed.",
);

/// `code` is `None` for a run that timed out.
pub fn failed_check(
    command: &str,
    code: Option<i32>,
    failures: &[String],
    age: FailureAge,
    language: Language,
) -> String {
    let shown = failures.iter().take(MAX_NAMES);
    let mut names: Vec<String> =
        shown.map(|name| format!("`{}`", text::inert(name, MAX_NAME_CHARS))).collect();
    if failures.len() > MAX_NAMES {
        names.push(format!("+{}", failures.len() - MAX_NAMES));
    }
    let names =
        if names.is_empty() { String::new() } else { COLON.fill(language, &[names.join(", ")]) };
    let result = match code {
        Some(code) => EXITED.fill(language, &[command.to_owned(), code.to_string(), names]),
        None => TIMED_OUT.fill(language, &[command.to_owned(), names]),
    };
    let age = match age {
        FailureAge::New => NEW,
        FailureAge::Old => OLD,
        FailureAge::Unknown => UNKNOWN_AGE,
    };
    format!("{result} {}", age.fill(language, &[]))
}

/// Lines of output that cannot pass for turnproof's own words. They keep their indentation.
pub fn inert_lines(lines: &[&str]) -> Vec<String> {
    let inert = |line: &&str| {
        let indent = (line.len() - line.trim_start().len()).min(16);
        " ".repeat(indent) + &text::inert(line, MAX_LINE_CHARS)
    };
    lines.iter().map(inert).collect()
}

/// Each text in it is quoted.
pub enum FailedItem {
    Missing(String),
    Lacks { file: String, text: String },
    Unmentioned(String),
    Untrue(String),
}

impl FailedItem {
    pub fn sentence(self, language: Language) -> String {
        match self {
            Self::Missing(file) => {
                Phrase("does-not-exist", "{} does not exist.").fill(language, &[file])
            }
            Self::Lacks { file, text } => {
                Phrase("does-not-contain", "{} does not contain {}.").fill(language, &[file, text])
            }
            Self::Unmentioned(text) => {
                Phrase("the-message-does-not", "The message does not mention {}.")
                    .fill(language, &[text])
            }
            Self::Untrue(condition) => {
                Phrase("does-not-hold", "{} does not hold.").fill(language, &[condition])
            }
        }
    }
}
