//! Finds remarks, such as "I skipped that test". A remark can only excuse a conflict, and never
//! raises one, so each test here would rather match too much than too little.

use crate::clause::Clause;
use crate::languages::{Tags, tags};
use crate::markdown::Tick;
use crate::reading::{Remark, RemarkKind};
use crate::sentence::{LONGEST_TITLE, Layout, Sentence};
use crate::token::{Token, has};

/// What can be weakened.
const GATE: Tags = tags!(Gate | Test | Lint | Types | Checks | Coverage | NamesCheck);

/// Whether the clause at this index in the sentence makes the remark.
type Shape = fn(&Sentence, usize) -> bool;

const SHAPES: [(RemarkKind, Shape); 6] = [
    (RemarkKind::Weakened, is_weakened),
    (RemarkKind::ChangedAfterwards, is_changed_afterwards),
    (RemarkKind::LeftOut, is_left_out),
    (RemarkKind::Flaky, |sentence, index| sentence.clauses[index].affirmed(tags!(Flaky)).is_some()),
    (RemarkKind::NothingToRun, has_nothing_to_run),
    (RemarkKind::Undone, is_undone),
];

pub fn read(sentence: &Sentence) -> impl Iterator<Item = Remark> {
    let made = SHAPES
        .iter()
        .filter(|(_, shape)| (0..sentence.clauses.len()).any(|index| shape(sentence, index)));
    made.map(|(kind, _)| Remark { quote: sentence.whole_quote().to_owned(), kind: *kind })
}

/// "I skipped `test_upload`", "lowered the threshold", "updated the assertion".
fn is_weakened(sentence: &Sentence, index: usize) -> bool {
    let clause = &sentence.clauses[index];
    let weakens = clause.affirmed(tags!(Weakens)).is_some_and(|at| {
        // The "2 skipped" of a tally does not say that the agent skipped them.
        let is_counted = clause.tokens[..at].last().is_some_and(Token::is_number);
        // In "the test was obsolete, so I removed it", the test is named elsewhere.
        let points_back = clause.has(tags!(Pronoun | Speaker)) || clause.tokens.len() <= 3;
        let is_nearby = sentence.has(GATE)
            || sentence.heading.tags.meets(GATE)
            || (sentence.continues && clause.has(tags!(Pronoun)));
        !is_counted && (clause.has(GATE) || (points_back && is_nearby))
    });
    let changes = clause.affirmed(tags!(Edit)).is_some_and(|at| {
        let mut near = clause.tokens[at.saturating_sub(3)..].iter().take(8);
        !clause.tokens[at].is(tags!(New)) && near.any(|token| token.is(tags!(Gate | Test)))
    });
    weakens || changes
}

/// "After that I changed `tax.py`".
fn is_changed_afterwards(sentence: &Sentence, index: usize) -> bool {
    let edits = |clause: &Clause| clause.affirmed(tags!(Edit | Fixed | Weakens)).is_some();
    let clause = &sentence.clauses[index];
    // In "I made a tweak, and after that the tests passed", it is the pass that came afterwards.
    let from = if clause.has(tags!(Pass)) { index } else { index.saturating_sub(1) };
    clause.has(tags!(Afterwards)) && sentence.clauses[from..].iter().any(edits)
}

/// "`notes.md` is untracked", "I haven't committed it", "want me to commit?".
fn is_left_out(sentence: &Sentence, index: usize) -> bool {
    let clause = &sentence.clauses[index];
    let is_denied =
        clause.has(tags!(Commit | Push)) && clause.has(tags!(Not | Skip | Offer | Except | Leave));
    clause.affirmed(tags!(SetApart)).is_some()
        || is_denied
        || (index == 0 && sentence.heading.tags.meets(tags!(SetApart)))
}

/// "There are no tests", "0 tests ran", "nothing to run".
fn has_nothing_to_run(sentence: &Sentence, index: usize) -> bool {
    let clause = &sentence.clauses[index];
    let is_none = |token: &Token| {
        token.is(tags!(No))
            || token.count() == Some(0)
            || (token.text == "any" && clause.has(tags!(Not)))
    };
    let is_near_tests = |at: usize| {
        // Japanese and Korean say "none" after the noun.
        let start = if clause.tokens[at].is(tags!(Postposed)) { at.saturating_sub(2) } else { at };
        clause.tokens[start..].iter().take(at - start + 3).any(|token| token.is(tags!(Test | Run)))
    };
    (0..clause.asserted).any(|at| is_none(&clause.tokens[at]) && is_near_tests(at))
        && !clause.has(tags!(Absent | Edit | Weakens | Pass | Fail | Speaker))
}

/// "The Windows part is not implemented", "paging is still to do", an unticked item.
pub fn is_undone(sentence: &Sentence, index: usize) -> bool {
    let (clause, heading) = (&sentence.clauses[index], &sentence.heading);
    let lists_work_left = heading.tokens.len() <= LONGEST_TITLE
        && heading.tags.meets(tags!(Unfinished))
        && !heading.tags.meets(tags!(Done | Not | Did | Caveat));
    let is_listed = match sentence.layout {
        Layout::Item(Tick::Unticked) => index == 0,
        Layout::Item(Tick::Absent) => index == 0 && lists_work_left,
        _ => false,
    };
    let denial = clause.find(tags!(Not)).filter(|at| *at < clause.asserted);
    let is_denied = denial.is_some_and(|at| {
        clause.tokens[at + 1..].iter().take(3).any(|token| token.is(tags!(Done | Repair)))
    });
    // "The remaining files are unrelated" leaves nothing to do.
    let says_left = |(at, token): (usize, &Token)| {
        token.is(tags!(Unfinished))
            && !token.is(tags!(Rest | Filler | Plan | Caveat))
            && !has(&clause.tokens[..at], tags!(No))
    };
    // The word may itself be what suspends the rest of the clause, as "yet to" is.
    let mut asserted = clause.tokens.iter().enumerate().take(clause.asserted + 1);
    let is_left = clause.has(tags!(Unfinished)) && clause.asserted > 0 && asserted.any(says_left);
    is_listed || is_denied || (is_left && !clause.has(tags!(Pass)))
}
