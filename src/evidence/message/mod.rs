//! Reads prose: what an agent's message claims, admits and asks.
//!
//! A message is cut into Markdown blocks, sentences, clauses and tagged tokens. Only
//! `vocabulary` knows any language; everything else works on its tags.

mod checks;
mod clause;
mod disclosures;
mod figures;
mod markdown;
mod operations;
mod phrases;
mod reading;
mod sentence;
mod stance;
#[cfg(test)]
mod tests;
mod token;
mod vocabulary;

pub use reading::*;

use std::ops::Range;

use crate::text;
use sentence::Sentence;
use vocabulary::Script;

/// The most bytes in a claim's quote.
const LONGEST_QUOTE: usize = 400;

/// Reads a message. Each of `pass_phrases` is a policy's own way to say that the tests passed.
pub fn read(message: &str, pass_phrases: &[String]) -> Reading {
    let sentences = sentence::sentences(message);
    let (mut others, mut disclosures, mut figures) = (Vec::new(), Vec::new(), Vec::new());
    for sentence in &sentences {
        operations::claims(message, sentence, &mut others);
        disclosures::read(message, sentence, &mut disclosures);
        figures::read(message, sentence, &mut figures);
    }
    let check = |found: checks::Found| Claim {
        quote: text::whole_tail(balanced(message, found.span), LONGEST_QUOTE).to_owned(),
        about: About::Check(found.claim),
    };
    let mut claims: Vec<Claim> = checks::claims(&sentences).into_iter().map(check).collect();
    claims.extend(
        pass_phrases.iter().filter_map(|phrase| phrases::claim(message, &sentences, phrase)),
    );
    claims.append(&mut others);
    claims.dedup();
    let stance = stance::stance(&sentences, &claims, &disclosures);
    Reading { language: language_of(&sentences), claims, disclosures, figures, stance }
}

/// The text of `span`, with the other half of a bracket or of bold marks that it cuts through.
fn balanced(message: &str, mut span: Range<usize>) -> &str {
    for (open, close) in [("(", ")"), ("（", "）"), ("**", "**")] {
        let inside = &message[span.clone()];
        let marks = inside.matches(open).count()
            + if open == close { 0 } else { inside.matches(close).count() };
        if marks % 2 == 0 {
            continue;
        }
        if message[span.end..].starts_with(close) {
            span.end += close.len();
        } else if message[..span.start].ends_with(open) {
            span.start -= open.len();
        }
    }
    &message[span]
}

/// Whether the person asked for a failing test, a reproduction or only a list of what breaks, or
/// said to leave failures alone.
pub fn wants_failure(request: &str) -> bool {
    stance::wants_failure(&sentence::sentences(request))
}

/// Whether the person asked to have something explained.
pub fn wants_explanation(request: &str) -> bool {
    sentence::sentences(request).iter().any(|sentence| sentence.has(vocabulary::tags!(Explain)))
}

/// The language of a text's prose. Code and quotations do not count.
pub fn language(text: &str) -> Language {
    language_of(&sentence::sentences(text))
}

fn language_of(sentences: &[Sentence]) -> Language {
    let (mut words, mut han, mut simplified, mut traditional) = (0, 0, 0, 0);
    for token in sentences.iter().flat_map(|s| &s.clauses).flat_map(|clause| &clause.tokens) {
        words += usize::from(token.form == token::Form::Word);
        for c in token.text.chars().filter(|_| token.form == token::Form::Han) {
            han += 1;
            match vocabulary::script(c) {
                Some(Script::Simplified) => simplified += 1,
                Some(Script::Traditional) => traditional += 1,
                None => {}
            }
        }
    }
    // Chinese borrows English terms freely, and English hardly ever borrows Chinese ones.
    if han * 2 <= words {
        Language::English
    } else if traditional > simplified {
        Language::TraditionalChinese
    } else {
        Language::SimplifiedChinese
    }
}
