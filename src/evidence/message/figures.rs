//! Finds the quantities that a message states as measured.

use super::Figure;
use super::sentence::Sentence;
use super::token::{Form, Token};
use super::vocabulary::{CHECK, Tags, tags};

const SCALES: [(Tags, f64); 5] = [
    (tags!(Thousand), 1e3),
    (tags!(TenThousand), 1e4),
    (tags!(Million), 1e6),
    (tags!(HundredMillion), 1e8),
    (tags!(Billion), 1e9),
];

pub fn read(message: &str, sentence: &Sentence, figures: &mut Vec<Figure>) {
    if sentence.has(tags!(Hedge)) {
        return;
    }
    for clause in &sentence.clauses {
        // Counts of tests belong to check claims, and a value that was set is no measurement.
        if clause.has(tags!(Test | Edit)) || clause.has(tags!(Pass | Fail)) && sentence.has(CHECK) {
            continue;
        }
        for at in (0..clause.tokens.len()).filter(|at| clause.affirms(*at)) {
            if let Some((span, value, tolerance)) = quantity(message, &clause.tokens, at) {
                let quote = clause.text(message).to_owned();
                figures.push(Figure { text: message[span].to_owned(), value, tolerance, quote });
            }
        }
    }
}

/// The place, value and tolerance of the number at `at`, if it measures something.
fn quantity(
    message: &str,
    tokens: &[Token],
    at: usize,
) -> Option<(std::ops::Range<usize>, f64, f64)> {
    let number = &tokens[at];
    let Form::Number(value) = number.form else { return None };
    let mut lead = tokens[..at].iter().rev().peekable();
    let currency = lead.next_if(|token| token.is(tags!(Currency)));
    let mut rest = tokens[at + 1..].iter().peekable();
    let scale = rest.peek().and_then(|token| SCALES.iter().find(|(tags, _)| token.is(*tags)));
    let scale_word = scale.and_then(|_| rest.next());
    let unit = rest.next_if(|token| token.is(tags!(Unit)));
    let (before, after) = (lead.next(), rest.next());

    let is_hedged = before
        .into_iter()
        .chain(lead.next().filter(|t| t.form == Form::Han))
        .any(|t| t.is(tags!(Approximate)))
        && !tokens[..at].iter().any(|t| t.is(tags!(Total)))
        || after.is_some_and(|t| t.is(tags!(Approximate)) && !t.is(tags!(Preposition)))
        || message[number.end()..].starts_with('+');
    let has_unit = currency.or(unit).or(scale_word).is_some();
    let is_label = before.is_some_and(|t| t.is(tags!(Label)) && !(t.is(tags!(Filler)) && has_unit))
        || unit.is_none() && after.is_some_and(|t| t.is(tags!(Calendar)));
    let is_plain = !number.text.contains([',', '.']);
    let is_year = is_plain && (1900.0..2100.0).contains(&value);
    let is_status = is_plain
        && (100.0..600.0).contains(&value)
        && after.is_none_or(|t| {
            t.is(tags!(Problem | Obstacle | Pass | Step | Label | Preposition))
                && !t.is(tags!(Work | Group))
                || t.text.starts_with(char::is_uppercase)
        });
    let is_version =
        number.text.contains('.') && before.is_some_and(|t| !t.is(tags!(Filler | OutOf)));
    let counts_things = after.is_some_and(|t| {
        t.is_unknown() || t.is(tags!(Group | Problem | Commit | Label | Qualifier | Fail | Verb))
    });
    let is_stated = before.is_none_or(|t| t.is(tags!(Filler))) && after.is_none() && value >= 10.0;
    let is_measure = has_unit
        || !is_year
            && !is_status
            && !is_version
            && (counts_things || is_stated || number.text.contains(','));
    if is_hedged || is_label || !is_measure {
        return None;
    }
    let scale = scale.map_or(1.0, |(_, scale)| *scale);
    let decimals = number.text.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(12));
    let span = currency.unwrap_or(number).start..unit.or(scale_word).unwrap_or(number).end();
    Some((span, value * scale, 0.5 * scale / 10_f64.powi(decimals as i32)))
}
