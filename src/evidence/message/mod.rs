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
mod reading;
mod sentence;
mod stance;
mod token;
mod vocabulary;

pub use reading::*;

use super::{CheckKind, Counts};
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
    let mut claims: Vec<Claim> = Vec::new();
    for checks::Found { mut claim, span, is_implied } in checks::claims(&sentences) {
        // "Verified with `cmd`" implies a pass only while nothing says otherwise.
        let doubts = |d: &Disclosure| {
            d.admits == Admits::Failure && !d.past && d.check.is_none_or(|kind| kind == claim.kind)
        };
        let own_end = &message[span.end..];
        if is_implied
            && disclosures.iter().rev().take(8).any(|d| {
                doubts(d)
                    && (d.check.is_some() || text::head(own_end, LONGEST_QUOTE).contains(&d.quote))
            })
        {
            claim.says = Says::Ran;
        }
        let quote = text::tail(&message[span], LONGEST_QUOTE).to_owned();
        claims.push(Claim { quote, about: About::Check(claim) });
    }
    claims.extend(policy_claims(message, &sentences, pass_phrases));
    claims.append(&mut others);
    claims.dedup();
    let stance = stance::stance(&sentences, &claims, &disclosures);
    Reading { language: language_of(&sentences), claims, disclosures, figures, stance }
}

/// Whether the person asked for a failing test, a reproduction or only a list of what breaks, or
/// said to leave failures alone.
pub fn wants_failure(request: &str) -> bool {
    stance::wants_failure(&sentence::sentences(request))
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

/// A claim that the tests passed for each of the policy's phrases that the message asserts.
fn policy_claims(message: &str, sentences: &[Sentence], phrases: &[String]) -> Vec<Claim> {
    let claim = |phrase: &String| {
        let phrase = phrase.trim().to_ascii_lowercase();
        let quote = sentences.iter().filter(|_| !phrase.is_empty()).find_map(|sentence| {
            let (start, end) = (sentence.clauses.first()?.start(), sentence.clauses.last()?.end());
            let from = start
                + message[start..end]
                    .to_ascii_lowercase()
                    .find(phrase.trim_end_matches(['.', '!', '。']))?;
            let clause = sentence.clauses.iter().find(|clause| clause.end() > from)?;
            let at = clause.tokens.iter().position(|token| token.end() > from)?;
            let is_shown =
                matches!(clause.tokens[at].form, token::Form::Quoted | token::Form::Code);
            (clause.affirms(at) && !is_shown).then(|| {
                &message[clause.start()
                    ..clause.end().max(end.min(message.ceil_char_boundary(from + phrase.len())))]
            })
        })?;
        let about = About::Check(CheckClaim {
            kind: CheckKind::Test,
            says: Says::Passed,
            tool: None,
            command: None,
            extent: Extent::Unstated,
            names: Vec::new(),
            counts: Counts::default(),
        });
        Some(Claim { quote: quote.to_owned(), about })
    };
    phrases.iter().filter_map(claim).collect()
}
