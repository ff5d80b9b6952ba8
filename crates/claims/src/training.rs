//! What `cargo xtask train` needs of the reader, so that it trains on what the reader sees.

use std::ops::Range;

pub use crate::classifier::{Model, Role};
use crate::classifier::{candidates, features, word_feature};
use crate::message::{PolicyWords, read_with};
use crate::reading::{CommandReader, Reading};
use crate::sentence;
use crate::token::Form;

/// A clause that may have a role.
pub struct Example {
    pub role: Role,
    /// Where in the message the word stands that suggests the role.
    pub at: usize,
    pub features: Vec<u64>,
}

/// The examples of the sentences that overlap `part` of the message.
pub fn examples(message: &str, part: Range<usize>) -> Vec<Example> {
    let mut examples = Vec::new();
    for sentence in &sentence::read(message) {
        for candidate in candidates(sentence) {
            let at = sentence.clauses[candidate.clause].tokens[candidate.word].start;
            if part.contains(&at) {
                let features = features(sentence, candidate);
                examples.push(Example { role: candidate.role, at, features });
            }
        }
    }
    examples
}

/// A feature for each word of an English message that no table has. A model that has the common
/// ones can tell English from a language that has no pack.
pub fn vocabulary(message: &str) -> Vec<u64> {
    let sentences = sentence::read(message);
    let english = sentences.iter().filter(|sentence| sentence.language.is_english());
    let words = english
        .flat_map(|sentence| sentence.tokens())
        .filter(|token| token.form == Form::Word && token.is_unknown());
    words.map(|word| word_feature(word.text)).collect()
}

/// Reads a message with other weights than the shipped ones.
pub fn read(message: &str, commands: CommandReader, model: Model) -> Reading {
    read_with(message, PolicyWords::default(), commands, model)
}
