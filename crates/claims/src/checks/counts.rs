//! Reads counts of tests: "36 passed, 1 failed", "6/7", "passed: 12".

use turnproof_base::Counts;

use crate::languages::{Tags, tags};
use crate::token::{Form, Token};

const OUTCOME: Tags = tags!(Pass | Fail | Absent | Skip | Problem | Total);

/// Whether the clause holds numbers and outcomes, and nothing else.
pub fn is_tally(tokens: &[Token]) -> bool {
    let fits = |token: &Token| {
        token.is_number()
            || token.is(tags!(OUTCOME | Filler | Test | OutOf | Rest | Unit | Location))
    };
    tokens.iter().any(Token::is_number) && tokens.iter().all(fits)
}

/// Whether the counts leave some test failing, or none passing.
pub fn falls_short(Counts { passed, failed, skipped, total }: Counts) -> bool {
    let is_short =
        |(passed, total): (u32, u32)| passed.saturating_add(skipped.unwrap_or(0)) < total;
    failed.is_some_and(|failed| failed > 0)
        || passed == Some(0)
        || passed.zip(total).is_some_and(is_short)
}

/// Adds each number in the clause to the outcome that it stands with. A count that is set stays.
pub fn add(counts: &mut Counts, tokens: &[Token]) {
    // "Passed 12, failed 0" has its outcomes first.
    let is_reversed =
        tokens.iter().rfind(|token| !token.is(tags!(Filler))).is_some_and(Token::is_number);
    let is_outcome = |token: &&Token| token.is(OUTCOME) && !token.is(tags!(Mark));
    let is_filler = |token: &&Token| {
        !is_outcome(token) && token.is(tags!(Filler | Rest)) && !token.is(tags!(Preposition))
    };
    for at in 0..tokens.len() {
        let Some((count, total)) = exact(tokens, at) else { continue };
        // "12 parser tests" counts tests, but "12 suites" and "12 files" do not.
        let rest = &tokens[at + 1..];
        let stops = tags!(OUTCOME | Test | Group | Preposition);
        let noun = rest.iter().take(5).position(|token| token.is(stops) || token.is_number());
        let noun = noun.filter(|at| rest[*at].is(tags!(Test)) && !rest[*at].is(tags!(Group)));
        let is_part_of_noun = |token: &Token| noun.is_some() && token.is(tags!(Test));
        let mut past_noun = rest.iter().skip(noun.map_or(0, |at| at + 1));
        let after = past_noun.find(|token| !is_filler(token) && !is_part_of_noun(token));
        let before = tokens[..at].iter().rfind(|token| !is_filler(token)).filter(is_outcome);
        let slot = match before.filter(|_| is_reversed).or(after.filter(is_outcome)) {
            Some(word) if word.is(tags!(Pass)) => &mut counts.passed,
            Some(word) if word.is(tags!(Absent)) && count == 0 => &mut counts.failed,
            Some(word) if word.is(tags!(Fail)) && (noun.is_some() || is_tally(tokens)) => {
                &mut counts.failed
            }
            Some(word) if word.is(tags!(Skip)) => &mut counts.skipped,
            Some(word) if word.is(tags!(Total)) => &mut counts.total,
            // "12 tests", a lone "12" and a closing "7/7" count passes.
            None if noun.is_some() || tokens.len() == 1 => &mut counts.passed,
            None if total.is_some() && after.is_none() => &mut counts.passed,
            _ => continue,
        };
        slot.get_or_insert(count);
        counts.total = counts.total.or(total);
    }
}

/// The count at `at` and the total that it is out of, unless it is approximate, a label or a
/// measure. "6 of 7" is read at the 7.
fn exact(tokens: &[Token], at: usize) -> Option<(u32, Option<u32>)> {
    let before = |back: usize| at.checked_sub(back).map(|at| &tokens[at]);
    let is_hedge = |token: &Token| token.is(tags!(Approximate | Label)) && !token.is(tags!(Filler));
    let is_suffix = |token: &Token| token.rounds_the_number_before() || token.is_unit_of_measure();
    if before(1).is_some_and(is_hedge) || tokens.get(at + 1).is_some_and(is_suffix) {
        return None;
    }
    if let Form::Ratio(part, whole) = tokens[at].form {
        return (part <= whole).then_some((part, Some(whole)));
    }
    let whole = tokens[at].count()?;
    let of = (1..=2).find(|back| before(*back).is_some_and(|token| token.is(tags!(OutOf))));
    let part = of.and_then(|back| before(back + 1)?.count()).filter(|part| *part <= whole);
    Some(part.map_or((whole, None), |part| (part, Some(whole))))
}
