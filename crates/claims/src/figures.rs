//! Finds the quantities that a message states as measured.

use crate::clause::Clause;
use crate::languages::{Tags, tags};
use crate::reading::{Figure, Measure};
use crate::sentence::Sentence;
use crate::token::{Form, Token, has};

const SCALES: [(Tags, f64); 5] = [
    (tags!(Thousand), 1e3),
    (tags!(TenThousand), 1e4),
    (tags!(Million), 1e6),
    (tags!(HundredMillion), 1e8),
    (tags!(Billion), 1e9),
];

const HTTP_STATUSES: [f64; 18] = [
    200., 201., 204., 301., 302., 304., 400., 401., 403., 404., 405., 409., 422., 429., 500., 502.,
    503., 504.,
];

pub fn read(sentence: &Sentence, figures: &mut Vec<Figure>) {
    if sentence.has(tags!(Hedge)) {
        return;
    }
    let is_about_checks = sentence.has(tags!(CHECK)) && sentence.has(tags!(Pass | Absent | Fail));
    // "According to the log, it took 40 s" needs a source all the more.
    let is_cited =
        sentence.tokens().any(Token::cites_a_source) && !sentence.has(tags!(Modal | Not | If));
    for clause in &sentence.clauses {
        // Counts of tests belong to check claims.
        let has_result = clause.in_brackets || clause.has(tags!(Pass | Absent | Fail | Skip));
        let is_tally = clause.has(tags!(Test)) || (is_about_checks && has_result);
        let numbers = (0..clause.tokens.len()).filter(|at| clause.tokens[*at].is_number());
        let stated = numbers.filter(|at| is_cited || clause.affirms(*at));
        for quantity in stated.filter_map(|at| Quantity::at(&clause.tokens, at)) {
            let of = quantity.measure(sentence, clause);
            let counts_tests = is_tally && quantity.is_count();
            if of != Measure::Other || (quantity.is_measured() && !counts_tests) {
                figures.push(quantity.figure(sentence.message, clause, of));
            }
        }
    }
}

/// A number with the words around it.
struct Quantity<'t, 'a> {
    lead: &'t [Token<'a>],
    currency: Option<&'t Token<'a>>,
    number: &'t Token<'a>,
    value: f64,
    scale: Option<(&'t Token<'a>, f64)>,
    unit: Option<&'t Token<'a>>,
    after: Option<&'t Token<'a>>,
}

impl<'t, 'a> Quantity<'t, 'a> {
    fn at(tokens: &'t [Token<'a>], at: usize) -> Option<Self> {
        let number = &tokens[at];
        let Form::Number(value) = number.form else { return None };
        let currency = tokens[..at].last().filter(|token| token.is(tags!(Currency)));
        let lead = &tokens[..at - usize::from(currency.is_some())];
        let mut rest = tokens[at + 1..].iter().peekable();
        let factor = rest.peek().and_then(|token| SCALES.iter().find(|(tags, _)| token.is(*tags)));
        let scale = factor.and_then(|(_, factor)| Some((rest.next()?, *factor)));
        let unit = rest.next_if(|token| token.is(tags!(Unit)));
        Some(Self { lead, currency, number, value, scale, unit, after: rest.next() })
    }

    fn measure(&self, sentence: &Sentence, clause: &Clause) -> Measure {
        let is_percentage =
            self.unit.is_some_and(|unit| ["%", "％", "percent"].contains(&unit.text));
        let is_duration = self.unit.is_some_and(|unit| unit.is(tags!(Duration)));
        if self.is_compared_with() || clause.is_past() || clause.has(tags!(Plan | Fixed)) {
            Measure::Other
        } else if is_percentage && sentence.has(tags!(Coverage)) {
            Measure::Coverage
        } else if is_duration && sentence.has(tags!(Speed)) && !sentence.has(tags!(Modal | If)) {
            Measure::Speed
        } else if sentence.has(tags!(Lint | Types | Build)) && self.counts_findings(clause) {
            Measure::Findings
        } else {
            Measure::Other
        }
    }

    /// "Up from 74%" and "above the 80% threshold" are not what was measured now.
    fn is_compared_with(&self) -> bool {
        const BEFORE: [&str; 8] =
            ["from", "was", "above", "over", "under", "below", "than", "least"];
        const AFTER: [&str; 6] = ["threshold", "target", "minimum", "floor", "gate", "timeout"];
        let mut near = self.lead.iter().rev().take(3).take_while(|token| token.text != "to");
        near.any(|token| BEFORE.iter().any(|word| token.text.ends_with(word)))
            || self.after.is_some_and(|token| AFTER.contains(&token.text))
    }

    /// "Reports 3 errors" and "down to 3" say where a linter stands. "Had 3 errors" does not.
    fn counts_findings(&self, clause: &Clause) -> bool {
        let is_of_problems = match self.after {
            Some(noun) => noun.is(tags!(Problem | Tool)),
            None => self.lead.last().is_some_and(|token| token.text == "down to"),
        };
        let is_current = clause.has(tags!(Now | Still | Unfinished | Says | Speed))
            && !has(self.lead, tags!(Edit));
        self.is_count()
            && self.value > 0.0
            && is_of_problems
            && clause.has(tags!(Problem))
            && is_current
    }

    /// Whether it has no unit, or only a word for counting such as 个.
    fn is_count(&self) -> bool {
        self.currency.is_none()
            && self.scale.is_none()
            && !self.unit.is_some_and(Token::is_unit_of_measure)
    }

    /// Whether it is given as a reading, and is no guess, label or setting.
    fn is_measured(&self) -> bool {
        let (before, after) = (self.lead.last(), self.after);
        // In Chinese, the word for "about" may stand a word earlier.
        let hedges = |(back, word): (usize, &Token)| {
            word.is(tags!(Approximate)) && (back == 0 || word.form == Form::Han)
        };
        let is_hedged = self.lead.iter().rev().take(2).enumerate().any(hedges)
            || after.is_some_and(Token::rounds_the_number_before);
        // "Port 8080", "5 May". "Returns 404" is a label too, but "returns 40 MB" is not.
        let labels =
            |word: &Token| word.is(tags!(Label)) && (self.is_count() || !word.is(tags!(Filler)));
        let is_date = self.unit.is_none() && after.is_some_and(|word| word.is(tags!(Calendar)));
        let is_label = before.is_some_and(labels) || is_date || after.is_some_and(Token::is_number);
        // A value that the agent set is no measurement: "raised the limit to 30 s".
        let verb = self.lead.iter().find(|word| !word.is(tags!(Filler | Mark)));
        let gives_value =
            |word: &Token| word.is(tags!(Verb | Edit | Preposition)) && !word.is(tags!(Did));
        let is_set = verb.is_some_and(|verb| verb.is(tags!(Edit | Fixed)))
            || (has(self.lead, tags!(Edit)) && before.is_some_and(gives_value));
        let has_unit = !self.is_count() || self.unit.is_some();
        // "About 2,140" is a reading, rounded. "About 2,000" may be a guess.
        let significant = self.number.text.trim_matches(['0', ',', '.']);
        let digits = significant.bytes().filter(u8::is_ascii_digit).count();
        (!is_hedged || digits >= 3) && !is_label && !is_set && (has_unit || self.counts_things())
    }

    /// Whether a number without a unit is a count, and no year, status code or version.
    fn counts_things(&self) -> bool {
        let (before, text) = (self.lead.last(), self.number.text);
        if text.contains(',') {
            return true;
        }
        // In "12 failing jobs" and "40 requests", the next word says what is counted.
        let is_noun = |word: &Token| {
            (word.is_noun() && !word.is_name())
                || word.is(tags!(
                    Qualifier | Fail | Verb | Imperative | Unfinished | Skip | Done | Plan
                ))
        };
        // "A 404 error", "401 Unauthorized".
        let is_status_word = |word: &Token| {
            (word.is(tags!(Problem | Obstacle | Step)) && HTTP_STATUSES.contains(&self.value))
                || word.text.starts_with(char::is_uppercase)
        };
        // With no noun after it: "the total is 348", "the score is 0.93".
        let is_stated = before.is_none_or(|word| word.is(tags!(Filler)))
            && (self.value >= 10.0 || (self.value < 1.0 && text.len() > 3));
        match self.after {
            _ if (1900.0..2100.0).contains(&self.value) => false,
            Some(word) => {
                is_noun(word) && !is_status_word(word) && !text.contains('.') && self.value > 2.0
            }
            None => is_stated && !HTTP_STATUSES.contains(&self.value),
        }
    }

    fn figure(&self, message: &str, clause: &Clause, of: Measure) -> Figure {
        let scale = self.scale.map_or(1.0, |(_, factor)| factor);
        let decimals =
            self.number.text.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(12));
        let first = self.currency.unwrap_or(self.number);
        let last = self.unit.or(self.scale.map(|(word, _)| word)).unwrap_or(self.number);
        Figure {
            text: message[first.start..last.end()].to_owned(),
            value: self.value * scale,
            tolerance: 0.5 * scale / 10_f64.powi(decimals as i32),
            quote: message[clause.start()..clause.end()].to_owned(),
            of,
        }
    }
}
