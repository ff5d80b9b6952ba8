//! What is wrong with a file, said so that its author can mend it.

use std::fmt;

use serde::Serialize;
use turnproof_base::text;

/// A mistake in a settings file or a file of cases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub path: String,
    /// Counted from 1. `None` when it concerns the whole file.
    pub line: Option<usize>,
    pub message: String,
}

impl Problem {
    pub fn new(path: &str, line: Option<usize>, message: &str) -> Self {
        Self { path: path.to_owned(), line, message: text::one_line(message, 400) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", text::one_line(&self.path, 1000), self.message)
    }
}

impl std::error::Error for Problem {}

pub const BAD_NAME: &str = "a name is letters, digits, `-` and `_`, in at most 60 bytes";

/// Whether an author's name for something is fit for a steer and a command line.
pub fn is_plain_name(name: &str) -> bool {
    (1..=60).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

/// Says that `word` is no known `what`, with the likeliest one, or else all of them.
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = text::head(word, 60);
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(word, &known) {
        Some(name) => format!("unknown {what} `{word}`. Did you mean `{name}`?"),
        None if known.is_empty() => format!("unknown {what} `{word}`"),
        None => format!("unknown {what} `{word}`. Use one of: {}", known.join(", ")),
    }
}

/// The name of which `word` is most likely a slip.
pub(super) fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = text::head(word, 60);
    let folded = |name: &str| name.to_lowercase().replace('_', "-");
    let likeness = |name: &str| {
        let (name, word) = (folded(name), folded(word));
        let shortened = word.len() >= 3 && (name.contains(&word) || word.starts_with(&name));
        strsim::normalized_damerau_levenshtein(&name, &word).max(if shortened { 0.6 } else { 0.0 })
    };
    let scored = known.iter().rev().map(|name| (likeness(name), name));
    let close = scored.filter(|(score, _)| *score >= 0.6);
    close.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| *name)
}
