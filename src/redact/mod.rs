//! Takes secrets out of text before it reaches a log, a steer or a request.

/// Replaces secrets with a placeholder.
#[derive(Clone, Default)]
pub struct Redactor {
    known: Vec<String>,
}

impl Redactor {
    /// `known` are exact values to remove as well, such as the Jev key.
    pub fn new(known: impl IntoIterator<Item = String>) -> Self {
        Self { known: known.into_iter().filter(|secret| !secret.is_empty()).collect() }
    }

    pub fn redact(&self, text: &str) -> String {
        self.known.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"))
    }
}
