//! Reads counts of tests: "36 passed, 1 failed", "6/7", "passed: 12".

use turnproof_base::{CheckKind, Counts};

use super::subject::Subject;
use super::{Mention, Reader};
use crate::clause::Clause;
use crate::languages::{Tags, tags};
use crate::token::{Form, Token};

const OUTCOME: Tags = tags!(Pass | Fail | Skip | Problem | Total);

impl Reader {
    /// Whether the clause is more of the last claim's counts ("1 failed", "(12/12)"), which it
    /// then adds.
    pub(super) fn extends_tally(&mut self, clause: &Clause, subjects: &[Subject]) -> bool {
        let tokens = &clause.tokens;
        let is_new_check = subjects.iter().any(|s| s.is_program() || !s.names.is_empty());
        let is_unnamed = matches!(self.mention, Mention::Unnamed(_));
        if !(is_unnamed || matches!(self.mention, Mention::Judged | Mention::Listed))
            || is_new_check
            || !is_tally(tokens)
        {
            return false;
        }
        let Some(last) = self.found[self.first..].last_mut() else { return false };
        let mut counts = Counts::default();
        add(&mut counts, tokens);
        let is_size = clause.aside || is_unnamed && clause.has(tags!(Test));
        if is_size && counts == Counts::default() && !clause.has(OUTCOME.union(tags!(Group | Rest)))
        {
            set_passed(
                &mut counts,
                tokens.iter().position(Token::is_number).and_then(|at| exact(tokens, at)),
            );
        }
        let old = last.claim.counts;
        let is_second_run =
            old.passed.is_some() && counts.passed.is_some() && clause.has(tags!(Pass));
        if is_unnamed && clause.has(tags!(Test | Pass)) {
            last.claim.kind = CheckKind::Test;
        }
        if last.claim.kind != CheckKind::Test || is_second_run {
            return false;
        }
        last.claim.counts = Counts {
            passed: old.passed.or(counts.passed),
            failed: old.failed.or(counts.failed),
            skipped: old.skipped.or(counts.skipped),
            total: old.total.or(counts.total),
        };
        if !clause.aside {
            last.span.end = clause.end();
        }
        true
    }
}

/// Whether the counts leave some test failing, or none passing.
pub fn falls_short(Counts { passed, failed, skipped, total }: Counts) -> bool {
    let is_short =
        |(passed, total): (u32, u32)| passed.saturating_add(skipped.unwrap_or(0)) < total;
    failed.is_some_and(|failed| failed > 0)
        || passed == Some(0)
        || passed.zip(total).is_some_and(is_short)
}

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
    let is_outcome = |t: &&Token| t.is(OUTCOME) && !t.is(tags!(Mark));
    let is_between = |t: &&Token| {
        !is_outcome(t) && t.is(tags!(Filler | Test | Rest)) && !t.is(tags!(Preposition | Group))
    };
    // "Passed 12, failed 0" has its outcomes first, and "passed 50 times" counts no tests.
    let is_reversed = tokens.iter().rfind(|t| !t.is(tags!(Filler))).is_some_and(Token::is_number);
    for at in (0..tokens.len()).filter(|at| tokens[*at].is_number()) {
        let Some(number) = exact(tokens, at) else { continue };
        let after = tokens[at + 1..].iter().find(|t| !is_between(t)).filter(is_outcome);
        let before = tokens[..at].iter().rfind(|t| !is_between(t)).filter(is_outcome);
        let count = tokens[at].count();
        let qualifies_test =
            after.is_some_and(|word| word.is(tags!(Fail))) && tokens.len() > at + 3;
        match before.filter(|_| is_reversed).or(after) {
            None if matches!(number, Form::Ratio(..)) && is_tally(tokens) => {
                set_passed(counts, Some(number))
            }
            None => {}
            Some(word) if word.is(tags!(No)) && word.is(tags!(Transitive)) => counts.failed = count,
            Some(word) if word.is(tags!(No | Problem)) || qualifies_test && !is_tally(tokens) => {}
            Some(word) if word.is(tags!(Pass)) => set_passed(counts, Some(number)),
            Some(word) if word.is(tags!(Fail)) => counts.failed = count,
            Some(word) if word.is(tags!(Skip)) => counts.skipped = count,
            Some(_) => counts.total = count,
        }
    }
}

/// The count at `at`, unless it is approximate, a label or a measure. "6 of 7" is read as `6/7`.
pub fn exact(tokens: &[Token], at: usize) -> Option<Form> {
    let before = |back: usize| at.checked_sub(back).map(|at| &tokens[at]);
    let is_hedge = |t: &Token| t.is(tags!(Approximate | Label)) && !t.is(tags!(Filler));
    let is_suffix = |t: &Token| {
        t.is(tags!(Approximate)) && !t.is(tags!(Preposition))
            || t.is(tags!(Unit)) && !t.is(tags!(Filler))
    };
    if before(1).is_some_and(is_hedge) || tokens.get(at + 1).is_some_and(is_suffix) {
        return None;
    }
    let number = &tokens[at];
    let Some(whole) = number.count() else {
        return matches!(number.form, Form::Ratio(part, whole) if part <= whole)
            .then_some(number.form);
    };
    let of = (1..=2).find(|back| before(*back).is_some_and(|t| t.is(tags!(OutOf))));
    let part = of.and_then(|back| before(back + 1)?.count()).filter(|part| *part <= whole);
    Some(part.map_or(number.form, |part| Form::Ratio(part, whole)))
}
