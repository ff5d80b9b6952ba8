//! Finds the clauses that belong with a result. In "lint, types and tests pass (12 passed)", the
//! three names and the count all belong with "pass".

use std::ops::Range;

use super::counts::is_tally;
use super::subject::Subject;
use crate::classifier::Act;
use crate::clause::Clause;
use crate::languages::tags;
use crate::token::{Token, only};

/// The clauses of one sentence.
pub struct Clauses<'s, 'a> {
    pub all: &'s [Clause<'a>],
    /// The checks that each clause names.
    pub named: Vec<Vec<Subject>>,
    /// Where the sentence says that something passed or ran.
    pub results: &'s [Act],
}

impl Clauses<'_, '_> {
    /// The clauses that belong with the result in clause `at`. None of them is before `floor`.
    pub fn group(&self, at: usize, floor: usize) -> Range<usize> {
        let clauses = self.all;
        let mut start = at;
        for index in (floor..at).rev().take_while(|index| !clauses[index + 1].joint.separates()) {
            if self.only_names(index) || is_tally(&clauses[index].tokens) {
                start = index;
            } else if !self.is_skippable(index) {
                break;
            }
        }
        let mut end = at + 1;
        for index in (end..clauses.len()).take_while(|index| !clauses[*index].joint.separates()) {
            let clause = &clauses[index];
            // In "12 passed, and 3 e2e passed", the second count is of another run.
            let is_another_run =
                counts_passes(clause) && clauses[start..end].iter().any(counts_passes);
            let is_result = self.has_result(index);
            // The "all green" of "tests pass, all green".
            let repeats = is_result && self.named[index].is_empty() && lacks_subject(clause);
            let adds_detail = !is_another_run && (repeats || is_tally(&clause.tokens));
            if adds_detail || (self.only_names(index) && !self.starts_next_list(index)) {
                end = index + 1;
            } else if is_result || !self.is_skippable(index) {
                break;
            }
        }
        start..end
    }

    pub fn has_result(&self, index: usize) -> bool {
        self.results.iter().any(|result| result.clause == index)
    }

    /// Whether a clause names checks and says nothing of how they went: "lint", "ran `pytest`".
    pub fn only_names(&self, index: usize) -> bool {
        let Some(subject) = self.named[index].first() else { return false };
        let clause = &self.all[index];
        let (lead, rest) =
            (&clause.tokens[..subject.span.start], &clause.tokens[subject.span.end..]);
        let neutral = tags!(Filler | Preposition | Ran | Run | Verification);
        let says_more = clause.has(tags!(Be | Fail | Not | Skip | Modal | Running | Pass | Absent));
        // "The tests for the parser".
        let goes_on_naming = rest.first().is_some_and(|next| next.is(tags!(Preposition)));
        let ends_there = rest.iter().all(|token| token.is(neutral) || token.is_number());
        !says_more && only(lead, neutral) && (goes_on_naming || ends_there)
    }

    /// A bracket, or a noun or two, does not end a list: "lint (strict), docs and tests pass".
    fn is_skippable(&self, index: usize) -> bool {
        let Clause { tokens, in_brackets, .. } = &self.all[index];
        *in_brackets || (tokens.len() <= 2 && tokens.iter().all(Token::is_noun))
    }

    /// In "tests pass, lint and types fail", "lint" starts the list of the next statement.
    fn starts_next_list(&self, index: usize) -> bool {
        let is_listed = |at: &usize| self.only_names(*at) || self.is_skippable(*at);
        let Some(next) = (index..self.all.len()).find(|at| !is_listed(at)) else { return false };
        !self.all[index].in_brackets
            && !self.all[next].joint.separates()
            && self.all[next].has(tags!(GOOD_NEWS | Fail | Skip | Not | Be | Running | Modal))
    }
}

fn counts_passes(clause: &Clause) -> bool {
    clause.has(tags!(Pass)) && clause.tokens.iter().any(Token::is_number)
}

/// Whether nothing before the result says what it is about: "all green", "they pass".
pub fn lacks_subject(clause: &Clause) -> bool {
    let quantity = tags!(All | Numeral | OutOf | Rest | Determiner | Qualifier);
    let empty = quantity.union(tags!(Filler | Pronoun | Step | Group | Ran | Relative));
    let mut lead = clause.tokens.iter().take_while(|token| !token.is(tags!(GOOD_NEWS)));
    lead.all(|token| token.is_number() || token.is(empty))
}
