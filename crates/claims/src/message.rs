//! Takes a message through every step of the reader.

use crate::classifier::{self, Model};
use crate::languages::Language;
use crate::reading::{About, Claim, CommandReader, Reading, RequestReading};
use crate::{checks, completion, disclosures, figures, markdown, names, operations, phrases};
use crate::{remarks, reports, request, sentence, stance};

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

pub fn read_with(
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
        // "`test_a` was failing before" is a claim, and it also lets the person know about `test_a`.
        let calls_old = |claim: &Claim| matches!(claim.about, About::OldFailure { .. });
        if checks.is_empty() && others.iter().all(calls_old) {
            for token in sentence.tokens().filter(|token| names::is_code_like(token)) {
                let name = token.lower_case();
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
    reading.claims.extend(phrases::claims(
        message,
        &sentences,
        words.pass_phrases,
        words.test_commands,
    ));
    reading.claims.extend(other_claims);
    reading.claims.extend(completion::claim(message, &blocks));
    reading.claims.dedup();
    reading.disclosures.dedup();
    reading.stance = stance::stance(&sentences, &reading);
    reading
}

pub fn read_request(request: &str) -> RequestReading {
    request::read(&sentence::read(request))
}

/// The language of a text's prose. Code and quotations do not count.
pub fn language(text: &str) -> Language {
    sentence::language(text, &markdown::blocks(text))
}
