//! Finds a policy's own ways to say that the tests passed.

use turnproof_base::{CheckKind, Counts};

use crate::reading::{About, CheckClaim, Claim, Extent, Says};
use crate::sentence::Sentence;
use crate::token::Form;

/// A claim that the tests passed, if the message asserts `phrase` in its own voice.
pub fn claim(message: &str, sentences: &[Sentence], phrase: &str) -> Option<Claim> {
    let phrase = phrase.trim().trim_end_matches(['.', '!', '。', '！']).to_ascii_lowercase();
    let mut sentences = sentences.iter().filter(|_| !phrase.is_empty());
    let quote = sentences.find_map(|sentence| asserted(message, sentence, &phrase))?;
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
}

/// The clauses of the sentence that assert the phrase.
fn asserted<'a>(message: &'a str, sentence: &Sentence, phrase: &str) -> Option<&'a str> {
    let (start, end) = (sentence.clauses.first()?.start(), sentence.clauses.last()?.end());
    let from = start + message[start..end].to_ascii_lowercase().find(phrase)?;
    let clause = sentence.clauses.iter().find(|clause| clause.end() > from)?;
    let at = clause.tokens.iter().position(|token| token.end() > from)?;
    let is_shown = matches!(clause.tokens[at].form, Form::Quoted | Form::Code);
    let quote = &message[clause.start().min(from)..clause.end().max(from + phrase.len())];
    (clause.affirms(at) && !is_shown).then_some(quote)
}
