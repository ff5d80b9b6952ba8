//! What a requirement is tried with, and what that leaves for the host to do.

use turnproof_base::host::{Answer, Answers, Need};
use turnproof_base::redact::Redactor;
use turnproof_base::text;

/// The circumstances of one stop.
pub struct StopContext<'a> {
    /// What the paths in facts are relative to.
    pub root: &'a str,
    /// Names the task. A result from the same task is no baseline for it.
    pub task: &'a str,
    pub is_sandboxed: bool,
    pub redactor: &'a Redactor,
    pub answers: &'a Answers<'a>,
}

/// What running the checks leaves behind, apart from their results.
#[derive(Debug, Default)]
pub struct Aftermath {
    /// Keys and texts to store, for [`Need::Memory`].
    pub memories: Vec<(String, String)>,
    /// Why a check gave no result: the kind of error for the log, and a line for the person.
    pub problems: Vec<(&'static str, String)>,
}

impl<'a> StopContext<'a> {
    pub(super) fn fetch(&self, need: Need) -> Result<&'a Answer, Vec<Need>> {
        self.answers.get(&need).ok_or_else(|| vec![need])
    }

    /// `text` in backticks, redacted and safe to show.
    pub(super) fn quote(&self, text: &str) -> String {
        format!("`{}`", text::inert(&self.redactor.redact(text), 120))
    }
}
