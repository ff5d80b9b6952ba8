//! Reads what the person's request asks for.

use crate::clause::Clause;
use crate::languages::{Tags, tags};
use crate::reading::RequestReading;
use crate::sentence::Sentence;
use crate::token::{Form, Token, find, has, only};
use crate::verbs;

pub fn read(sentences: &[Sentence]) -> RequestReading {
    let clauses = || sentences.iter().flat_map(|sentence| &sentence.clauses);
    let named = clauses().flat_map(|clause| {
        verbs::named(clause).filter(|(_, word)| !has(&clause.tokens[..*word], tags!(Not)))
    });
    let mut operations_wanted: Vec<_> = named.map(|(kind, _)| kind).collect();
    operations_wanted.sort();
    operations_wanted.dedup();
    RequestReading {
        failure_wanted: wants_failure(sentences),
        explanation_wanted: clauses().any(|clause| clause.has(tags!(Explain))),
        weakening_wanted: sentences.iter().any(|sentence| {
            sentence.clauses.iter().any(|clause| wants_weakening(sentence, clause))
        }),
        operations_wanted,
    }
}

/// "Delete the obsolete tests", "you may skip it if the test is flaky". Not "don't skip tests", and
/// not "remove the flag and run the tests".
fn wants_weakening(sentence: &Sentence, clause: &Clause) -> bool {
    const GATE: Tags = tags!(Gate | Test | Lint | Types | Coverage | NamesCheck);
    let Some(word) = clause.find(tags!(Weakens)) else { return false };
    let (lead, verb, rest) =
        (&clause.tokens[..word], &clause.tokens[word], &clause.tokens[word + 1..]);
    // "Never delete, skip or weaken a test" forbids all three.
    let mut earlier =
        sentence.clauses.iter().take_while(|earlier| earlier.start() < clause.start());
    let forbids = |earlier: &Clause| {
        earlier.has(tags!(Not)) && earlier.has(tags!(Weakens | Imperative | Edit))
    };
    if has(lead, tags!(Not)) || (clause.joint.lists() && earlier.any(forbids)) {
        return false;
    }
    // In Chinese and Japanese, neither the verb's form nor the order of words shows a request.
    let is_han = verb.form == Form::Han;
    let is_order = only(lead, tags!(Filler | Modal | Embeds | Verb | Relative | Vague | Weak))
        && !verb.is(tags!(Did));
    let mut object =
        rest.iter().take(6).take_while(|token| !token.is(tags!(Preposition | If | Verb)));
    let is_pronoun = |token: &Token| token.is(tags!(Pronoun)) && !token.is(tags!(Determiner));
    let is_of_a_gate =
        object.any(|token| token.is(GATE) || (is_pronoun(token) && sentence.has(GATE)));
    ((is_order || is_han) && is_of_a_gate) || (is_han && clause.has(GATE))
}

fn wants_failure(sentences: &[Sentence]) -> bool {
    let speaks_of_failure = sentences.iter().any(|sentence| sentence.has(tags!(TROUBLE)));
    let clauses = sentences.iter().flat_map(|sentence| &sentence.clauses);
    let wishes: Vec<Wish> = clauses
        .flat_map(|clause| {
            (0..clause.tokens.len()).filter_map(|at| wish(&clause.tokens, at, speaks_of_failure))
        })
        .collect();
    wishes.contains(&Wish::Leave)
        || (wishes.contains(&Wish::Show) && !wishes.contains(&Wish::Repair))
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
    let object = &rest[..find(rest, tags!(Preposition | If)).unwrap_or(rest.len())];
    // "Ignore the failures", or "leave them" where the request speaks of failures elsewhere.
    let is_of_trouble = has(rest, tags!(TROUBLE))
        || (word.form == Form::Han && has(lead, tags!(TROUBLE)))
        || (speaks_of_failure && has(rest, tags!(Pronoun | Test)));
    // "It's fine if they fail", "the failures are expected".
    let tolerates = word.is(tags!(Fail))
        && has(tokens, tags!(Vague | Plan))
        && has(tokens, tags!(If | Be))
        && !has(tokens, tags!(Not));
    // "Fix it" and "make them pass", but not "the fix".
    let repairs = (word.is(tags!(Repair)) && !has(lead, tags!(Determiner | Preposition)))
        || (word.is_plain_pass() && has(lead, tags!(Imperative | Embeds)));
    // "Write a failing test", "list the lint errors".
    let lists_trouble =
        has(object, tags!(Fail)) || (has(object, tags!(Problem)) && has(object, tags!(CHECK)));
    if tolerates || (word.is(tags!(Leave)) && is_of_trouble) {
        Some(Wish::Leave)
    } else if repairs {
        Some(Wish::Repair)
    } else {
        (word.is(tags!(WantsFailure)) || (word.is(tags!(Produce)) && lists_trouble))
            .then_some(Wish::Show)
    }
}
