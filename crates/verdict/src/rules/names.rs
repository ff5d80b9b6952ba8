//! Loose ways to find a name in a text.

pub use turnproof_base::text::mentions;

/// A rough cut of a message into sentences.
pub fn sentences(message: &str) -> impl Iterator<Item = &str> {
    message.split(['\n', '。']).flat_map(|line| line.split(". "))
}
