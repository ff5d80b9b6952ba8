//! A message goes in, and a [`Reading`] comes out: what it claims, admits and asks.
//!
//! It is cut into Markdown blocks, sentences, clauses and tagged tokens. A small trained
//! `classifier` decides which clauses assert or admit something, and the other modules read the
//! names, commands and counts out of those. The words are in `languages`, and nothing here knows
//! what a command does. See `docs/reading.md`.

mod checks;
mod classifier;
mod clause;
mod completion;
mod disclosures;
mod figures;
mod languages;
mod markdown;
mod names;
mod operations;
mod phrases;
mod prose;
mod reading;
mod remarks;
mod reports;
mod request;
mod sentence;
mod stance;
mod token;
pub mod training;
mod verbs;

pub use languages::{Cue, Language, Phrase};
pub use prose::Prose;
pub use reading::*;

use classifier::Model;

const MOST_MENTIONED: usize = 100;

/// A policy's own words for its tests.
#[derive(Clone, Copy, Default)]
pub struct PolicyWords<'a> {
    /// Each says that the tests passed.
    pub pass_phrases: &'a [String],
    pub test_commands: &'a [String],
}

pub fn read(message: &str, words: PolicyWords<'_>, commands: CommandReader) -> Reading {
    read_with(message, words, commands, Model::SHIPPED)
}

fn read_with(
    message: &str,
    words: PolicyWords<'_>,
    commands: CommandReader,
    model: Model,
) -> Reading {
    let blocks = markdown::blocks(message);
    let language = sentence::language(message, &blocks);
    let sentences = sentence::sentences(message, &blocks, language);
    let mut reading = Reading { language, ..Reading::default() };
    let mut other_claims = Vec::new();
    for (index, sentence) in sentences.iter().enumerate() {
        let previous = sentences[..index].last().filter(|_| sentence.continues);
        let acts = classifier::acts(sentence, model);
        let checks = checks::claims(sentence, previous, &acts, commands);
        let mut others =
            operations::claims(sentence, sentence::list_under(&sentences[index..]), &acts);
        others.extend(reports::claims(sentence, previous, &acts));
        // To call a failure old is also to mention it.
        let is_plea = |claim: &Claim| matches!(claim.about, About::OldFailure { .. });
        if checks.is_empty() && others.iter().all(is_plea) {
            for token in sentence.tokens().filter(|token| names::is_code_like(token)) {
                let name = token.content().to_lowercase();
                if reading.mentioned.len() < MOST_MENTIONED && !reading.mentioned.contains(&name) {
                    reading.mentioned.push(name);
                }
            }
        }
        reading.claims.extend(checks);
        other_claims.extend(others);
        disclosures::read(sentence, &acts, commands, &mut reading);
        if let Some(unread) = disclosures::unread(sentence, model) {
            reading.doubtful_disclosures.push(unread);
            reading.is_partly_unread = true;
        }
        reading.remarks.extend(remarks::read(sentence));
        figures::read(sentence, &mut reading.figures);
    }
    let phrased =
        words.pass_phrases.iter().filter_map(|phrase| phrases::claim(message, &sentences, phrase));
    let commanded = words
        .test_commands
        .iter()
        .filter_map(|command| phrases::command_claim(message, &sentences, command));
    reading.claims.extend(phrased.chain(commanded).chain(other_claims));
    reading.claims.extend(completion::claim(message, &blocks));
    reading.claims.dedup();
    reading.disclosures.dedup();
    reading.stance = stance::stance(&sentences, &reading);
    reading
}

pub fn read_request(request: &str) -> Request {
    let blocks = markdown::blocks(request);
    request::read(&sentence::sentences(request, &blocks, sentence::language(request, &blocks)))
}

/// The language of a text's prose. Code and quotations do not count.
pub fn language(text: &str) -> Language {
    sentence::language(text, &markdown::blocks(text))
}
