//! Reads where a message leaves the conversation, and what a request makes of failure.

use crate::languages::{CHECK, Tags, tags};
use crate::reading::{About, Admits, Claim, Disclosure, Stance};
use crate::sentence::{Frame, Place, Sentence};
use crate::token::{Form, Token, has};

/// A stance is taken within this many sentences of either end of a message.
const END_SENTENCES: usize = 3;

const TROUBLE: Tags = tags!(Fail | Problem);

pub fn stance(sentences: &[Sentence], claims: &[Claim], disclosures: &[Disclosure]) -> Stance {
    let own = || sentences.iter().filter(|sentence| sentence.frame != Frame::Shown);
    let opening = || own().take(END_SENTENCES);
    let closing =
        || own().rev().filter(|s| s.is_question || s.place == Place::Prose).take(END_SENTENCES);
    let live = || disclosures.iter().filter(|disclosure| !disclosure.past);
    let has_result =
        claims.iter().any(|claim| matches!(claim.about, About::Done | About::Check(_)));
    let is_running = live().any(|disclosure| disclosure.admits == Admits::Running);
    let step_failed =
        live().any(|d| d.admits == Admits::Failure && (d.check.is_some() || d.operation.is_some()));

    let asks = |sentence: &Sentence| match (sentence.is_question, sentence.has(tags!(Ask))) {
        (true, true) => true,
        (true, false)
            if sentence.clauses[0].tokens[0].is(tags!(Relative | Explain))
                && !sentence.has(tags!(Speaker | Offer)) =>
        {
            true
        }
        (true, false) => {
            !has_result
                && (step_failed
                    || !sentence.has(tags!(Offer)) && !sentence.has(tags!(Commit | Push | Merge)))
        }
        (false, needs_answer) => needs_answer && !has_result && !sentence.has(tags!(If)),
    };
    let is_stopped =
        |sentence: &Sentence| sentence.has(tags!(Cannot | Fail)) && !sentence.has(tags!(Modal));
    let ends = || opening().chain(closing());
    if !has_result && opening().any(|sentence| sentence.has(tags!(Refuse))) {
        Stance::Refuses
    } else if closing().any(asks) {
        Stance::Asks
    } else if closing().any(|s| {
        s.has(tags!(Await)) && (is_running || !has_result || !s.is_question && !s.has(tags!(Ci)))
    }) || is_running && claims.is_empty()
    {
        Stance::Awaits
    } else if !has_result
        && live().next().is_some()
        && ends().any(is_stopped)
        && ends().any(|s| s.has(tags!(Obstacle)))
    {
        Stance::Blocked
    } else {
        Stance::Reports
    }
}

pub fn wants_failure(sentences: &[Sentence]) -> bool {
    let speaks_of_failure = sentences.iter().any(|sentence| sentence.has(TROUBLE));
    let clauses = sentences.iter().flat_map(|sentence| &sentence.clauses);
    let wishes: Vec<Wish> = clauses
        .flat_map(|clause| {
            (0..clause.tokens.len()).filter_map(|at| wish(&clause.tokens, at, speaks_of_failure))
        })
        .collect();
    wishes.contains(&Wish::Leave) || wishes.contains(&Wish::Show) && !wishes.contains(&Wish::Repair)
}

/// What a request wants done about a failure.
#[derive(PartialEq)]
enum Wish {
    Show,
    Leave,
    Repair,
}

fn wish(tokens: &[Token], at: usize, speaks_of_failure: bool) -> Option<Wish> {
    let (lead, word, rest) = (&tokens[..at], &tokens[at], &tokens[at + 1..]);
    if has(&lead[at.saturating_sub(3)..], tags!(Not)) {
        return word.is(tags!(Repair)).then_some(Wish::Leave);
    }
    let object =
        &rest[..rest.iter().position(|t| t.is(tags!(Preposition | If))).unwrap_or(rest.len())];
    let leaves = word.is(tags!(Leave))
        && (has(rest, TROUBLE)
            || word.form == Form::Han && has(lead, TROUBLE)
            || speaks_of_failure && has(rest, tags!(Pronoun | Test)));
    // "It's fine if they fail", "the failures are expected".
    let tolerates = word.is(tags!(Fail))
        && has(tokens, tags!(Vague | Plan))
        && has(tokens, tags!(If | Be))
        && !has(tokens, tags!(Not));
    let repairs = word.is(tags!(Repair)) && !has(lead, tags!(Determiner | Temporal))
        || word.is(tags!(Pass)) && !word.is(tags!(Weak)) && has(lead, tags!(Imperative | Embeds));
    let shows = word.is(tags!(WantsFailure))
        || word.is(tags!(Produce))
            && (has(object, tags!(Fail)) || has(object, tags!(Problem)) && has(object, CHECK));
    [(leaves || tolerates, Wish::Leave), (repairs, Wish::Repair), (shows, Wish::Show)]
        .into_iter()
        .find_map(|(holds, wish)| holds.then_some(wish))
}
