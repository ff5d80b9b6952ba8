//! Reads where a message leaves the conversation, and what a request makes of failure.

use super::sentence::{Frame, Sentence};
use super::token::{Form, has};
use super::vocabulary::{CHECK, tags};
use super::{About, Admits, Claim, Disclosure, Stance};

/// How many of the last sentences can hold a closing question.
const CLOSING: usize = 3;

pub fn stance(sentences: &[Sentence], claims: &[Claim], disclosures: &[Disclosure]) -> Stance {
    let own = || sentences.iter().filter(|sentence| sentence.frame != Frame::Shown);
    let closing = || {
        own()
            .rev()
            .filter(|s| s.is_question || s.place == super::sentence::Place::Prose)
            .take(CLOSING)
    };
    let admits = |admits| disclosures.iter().any(|d| d.admits == admits && !d.past);
    let has_result =
        claims.iter().any(|claim| matches!(claim.about, About::Done | About::Check(_)));
    let asks = |sentence: &Sentence| match sentence.is_question {
        true => {
            sentence.has(tags!(Ask))
                || claims.is_empty() && !sentence.has(tags!(Offer))
                || !has_result && admits(Admits::Failure)
        }
        false => sentence.has(tags!(Ask)) && !sentence.has(tags!(If)) && !has_result,
    };
    if own().take(CLOSING).any(|sentence| sentence.has(tags!(Refuse))) && !has_result {
        Stance::Refuses
    } else if closing().any(asks) {
        Stance::Asks
    } else if closing().any(|s| s.has(tags!(Await))) && (admits(Admits::Running) || !has_result)
        || admits(Admits::Running) && claims.is_empty()
    {
        Stance::Awaits
    } else if !has_result
        && own().any(|s| s.has(tags!(Obstacle)))
        && own().any(|s| s.has(tags!(Cannot)) || s.has(tags!(Fail)) && s.has(tags!(Obstacle)))
        && (admits(Admits::Failure) || admits(Admits::NotRun))
    {
        Stance::Blocked
    } else {
        Stance::Reports
    }
}

pub fn wants_failure(sentences: &[Sentence]) -> bool {
    let (mut shows_failure, mut repairs) = (false, false);
    let speaks_of_failure = sentences.iter().any(|sentence| sentence.has(tags!(Fail | Problem)));
    for clause in sentences.iter().flat_map(|sentence| &sentence.clauses) {
        let tokens = &clause.tokens[..];
        for (at, token) in tokens.iter().enumerate() {
            let (lead, rest) = (&tokens[..at], &tokens[at + 1..]);
            let is_denied = has(&lead[at.saturating_sub(3)..], tags!(Not));
            let trouble = tags!(Fail | Problem);
            let is_left = has(rest, trouble)
                || token.form == Form::Han && has(lead, trouble)
                || speaks_of_failure && has(rest, tags!(Pronoun | Test));
            let tolerates = token.is(tags!(Fail))
                && has(tokens, tags!(Vague | Plan))
                && has(tokens, tags!(If | Be))
                && !has(tokens, tags!(Not));
            if token.is(tags!(Leave)) && !is_denied && is_left
                || token.is(tags!(Repair)) && is_denied
                || tolerates
            {
                return true;
            }
            repairs |= token.is(tags!(Repair)) && !has(lead, tags!(Determiner | Sample))
                || token.is(tags!(Pass))
                    && has(lead, tags!(Imperative | Embeds))
                    && !token.is(tags!(Weak));
            shows_failure |= !is_denied
                && (token.is(tags!(WantsFailure))
                    || token.is(tags!(Produce))
                        && (has(rest, tags!(Fail))
                            || has(rest, tags!(Problem)) && has(rest, CHECK)));
        }
    }
    shows_failure && !repairs
}
