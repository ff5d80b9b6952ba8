//! Reads counts of tests: "36 passed, 1 failed", "6/7", "passed: 12".

use super::subject::exact;
use crate::evidence::Counts;
use crate::evidence::message::token::{Form, Token, has};
use crate::evidence::message::vocabulary::{Tags, tags};

const OUTCOME: Tags = tags!(Pass | Fail | Skip | Problem | Total);

/// Sets the number that passed, and the total if `number` is a ratio.
pub fn set_passed(counts: &mut Counts, number: Option<Form>) {
    match number {
        Some(Form::Number(passed)) => counts.passed = Some(passed as u32),
        Some(Form::Ratio(passed, total)) => {
            (counts.passed, counts.total) = (Some(passed), Some(total))
        }
        _ => {}
    }
}

/// Whether the clause holds numbers and outcomes, and nothing else.
pub fn is_tally(tokens: &[Token]) -> bool {
    let fits = |t: &Token| {
        t.is_number() || t.is(OUTCOME.union(tags!(Filler | Test | OutOf | Rest | Numeral)))
    };
    tokens.iter().any(Token::is_number) && tokens.iter().all(fits)
}

/// Adds each number in the clause to the outcome that it stands with.
pub fn add(counts: &mut Counts, tokens: &[Token]) {
    if has(tokens, tags!(Group))
        && tokens.windows(2).any(|pair| pair[0].is_number() && pair[1].is(tags!(Group)))
    {
        return;
    }
    let is_outcome = |t: &&Token| t.is(OUTCOME) && !t.is(tags!(Mark));
    let is_between = |t: &&Token| {
        !is_outcome(t) && t.is(tags!(Filler | Test | Rest)) && !t.is(tags!(Preposition))
    };
    let outcome_first = tokens.last().is_some_and(Token::is_number)
        || tokens[0].form == Form::Han && tokens[0].is(OUTCOME);
    for at in (0..tokens.len()).filter(|at| tokens[*at].is_number()) {
        let Some(number) = exact(tokens, at) else { continue };
        let after = tokens[at + 1..].iter().find(|t| !is_between(t)).filter(is_outcome);
        let before = tokens[..at]
            .iter()
            .rfind(|t| !is_between(t))
            .filter(is_outcome)
            .filter(|_| outcome_first);
        let outcome = before.or(after);
        let count = tokens[at].count();
        match outcome {
            None if matches!(number, Form::Ratio(..)) && is_tally(tokens) => {
                set_passed(counts, Some(number))
            }
            None => {}
            Some(word) if word.is(tags!(No)) && word.is(tags!(Transitive)) => counts.failed = count,
            Some(word) if word.is(tags!(No | Problem)) => {}
            Some(word) if word.is(tags!(Pass)) => set_passed(counts, Some(number)),
            Some(word) if word.is(tags!(Fail)) => counts.failed = count,
            Some(word) if word.is(tags!(Skip)) => counts.skipped = count,
            Some(_) => counts.total = count,
        }
    }
}
