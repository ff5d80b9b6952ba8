//! Finds a policy's own ways to say that the tests passed.

use turnproof_base::CheckKind;

use crate::languages::tags;
use crate::reading::{About, CheckClaim, Claim};
use crate::sentence::Sentence;
use crate::token::Form;

/// A claim for each of the `phrases` that the message asserts, and for each of the `commands` that
/// it says passed.
pub fn claims(
    message: &str,
    sentences: &[Sentence],
    phrases: &[String],
    commands: &[String],
) -> Vec<Claim> {
    let phrased = phrases.iter().filter_map(|phrase| {
        let phrase = phrase.trim().trim_end_matches(['.', '!', '。', '！']).to_ascii_lowercase();
        let mut sentences = sentences.iter().filter(|_| !phrase.is_empty());
        let quote = sentences.find_map(|sentence| asserted(message, sentence, &phrase))?;
        Some(Claim::new(quote, About::Check(CheckClaim::new(CheckKind::Test))))
    });
    phrased
        .chain(commands.iter().filter_map(|command| passed(message, sentences, command)))
        .collect()
}

/// "just verify is green", where the policy calls `just verify` a test.
fn passed(message: &str, sentences: &[Sentence], command: &str) -> Option<Claim> {
    let mut clauses = sentences.iter().flat_map(|sentence| &sentence.clauses);
    let clause = clauses.find(|clause| {
        let Some(start) = message[clause.start()..clause.end()].find(command) else { return false };
        let end = clause.start() + start + command.len();
        let mut after = (0..clause.tokens.len()).filter(|at| clause.tokens[*at].start >= end);
        let next_word = after.find(|at| !clause.tokens[*at].is(tags!(Filler)));
        next_word.is_some_and(|at| clause.tokens[at].is(tags!(Pass)) && clause.affirms(at))
            && !clause.is_past()
    })?;
    let check =
        CheckClaim { command: Some(command.to_owned()), ..CheckClaim::new(CheckKind::Test) };
    Some(Claim::new(&message[clause.start()..clause.end()], About::Check(check)))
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
