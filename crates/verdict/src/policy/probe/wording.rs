//! How a failed check or item is told.

use turnproof_base::text;
use turnproof_claims::{Language, Phrase};
use turnproof_commands::output::{self, Reported};

const GIST_CHARS: usize = 240;
const GIST_LINES: usize = 4;

/// Every text in it is already inert.
pub enum Failure<'a> {
    /// The command, its exit code and the gist of its output.
    Exited(&'a str, i32, &'a str),
    Missing(&'a str),
    Lacks(&'a str, &'a str),
    Unmentioned(&'a str),
    Untrue(&'a str),
}

impl Failure<'_> {
    pub fn sentence(&self, language: Language) -> String {
        let code = |inert: &str| format!("`{inert}`");
        let (phrase, blanks) = match *self {
            Self::Exited(run, exit, gist) => {
                let colon = crate::words::COLON.fill(language, &[code(gist)]);
                let gist = if gist.is_empty() { String::new() } else { colon };
                (
                    Phrase("turnproof-ran-and-it", "turnproof ran {}, and it exited {}{}."),
                    vec![code(run), exit.to_string(), gist],
                )
            }
            Self::Missing(path) => {
                (Phrase("does-not-exist", "{} does not exist."), vec![code(path)])
            }
            Self::Lacks(path, text) => (
                Phrase("does-not-contain", "{} does not contain {}."),
                vec![code(path), code(text)],
            ),
            Self::Unmentioned(text) => (
                Phrase("the-message-does-not", "The message does not mention {}."),
                vec![code(text)],
            ),
            Self::Untrue(condition) => {
                (Phrase("does-not-hold", "{} does not hold."), vec![code(condition)])
            }
        };
        phrase.fill(language, &blanks)
    }
}

/// The runner's own verdict and what it says failed, or else the last lines of `output`.
pub fn gist(output: &str) -> String {
    let failed = output::read(output).into_iter().rfind(|report| report.result == Reported::Failed);
    let gist = match failed {
        Some(report) if report.failures.is_empty() => report.line,
        Some(report) => format!(
            "{} | {}",
            report.line,
            report.failures[..report.failures.len().min(3)].join(", ")
        ),
        None => {
            let lines = text::tail(output, 4000).lines().filter(|line| !line.trim().is_empty());
            let mut last: Vec<&str> = lines.rev().take(GIST_LINES).collect();
            last.reverse();
            last.join(" | ")
        }
    };
    text::inert(&gist, GIST_CHARS)
}
