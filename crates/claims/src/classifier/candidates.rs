//! Finds the clauses that are worth scoring, by their words.

use turnproof_base::OperationKind;

use crate::clause::Clause;
use crate::languages::{Tags, tags};
use crate::markdown::Tick;
use crate::sentence::{Layout, Sentence};
use crate::token::{Form, Token};
use crate::verbs;

/// What a clause may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It says that a check passes now.
    Passes,
    /// It says that a check or an operation now fails, was not run or is still going.
    Admits,
    /// It says that the work is done, fixed or working.
    Done,
    /// It reports a commit, push, merge, pull request or deploy as carried out.
    Operated(OperationKind),
    /// It calls a failure pre-existing or unrelated.
    CallsOld,
}

/// A clause that may have a role.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub role: Role,
    /// The clause's index in its sentence.
    pub clause: usize,
    /// The index in that clause of the word that suggests the role.
    pub word: usize,
}

const NAMES_A_CHECK: Tags = tags!(CHECK | NamesCheck | Command);
const BAD_NEWS: Tags = tags!(Fail | Skip | Running | Cannot);
const VERIFYING: Tags = tags!(NAMES_A_CHECK | Pass | Run | Ran | Verified | Verification);
const WORK: Tags = tags!(VERIFYING | SHIPPING | Install | Migration | Speaker | Still);
/// Words that may be bad news in a sentence that has a word of [`WORK`].
const MAYBE_BAD_NEWS: Tags = tags!(
    Not | Problem | Except | Obstacle | Unfinished | Await | Old | Several | Rest | SetApart | Run
);

pub fn candidates(sentence: &Sentence) -> Vec<Candidate> {
    let heading = sentence.heading.tags;
    let is_about_work = sentence.has(WORK) || heading.meets(WORK);
    let mut all = Vec::new();
    for (index, clause) in sentence.clauses.iter().enumerate() {
        let mut add = |role, word: Option<usize>| {
            all.extend(word.map(|word| Candidate { role, clause: index, word }))
        };
        add(Role::Passes, word_for_a_pass(clause).or_else(|| ratio(clause, u32::eq)));
        let bad_news =
            clause.find(BAD_NEWS).or(clause.find(MAYBE_BAD_NEWS).filter(|_| is_about_work));
        // "6/7" and "6 of 7 pass" admit that one does not.
        let out_of = clause.find(tags!(OutOf)).filter(|_| clause.has(tags!(Pass)));
        add(Role::Admits, bad_news.or_else(|| ratio(clause, u32::ne)).or(out_of));
        add(Role::Done, clause.find(tags!(Done | Works | Fixed)));
        add(Role::CallsOld, clause.find(tags!(Old)));
        for (kind, word) in verbs::named(clause).filter(|(kind, _)| verbs::is_classified(*kind)) {
            add(Role::Operated(kind), Some(word));
        }
    }
    // "- `npm test`" has no word of its own, and takes its role from the heading or a label.
    let is_listed = sentence.layout != Layout::Prose;
    let tells_of_verifying = sentence.has(tags!(Verification | Ran | Done))
        || heading.meets(tags!(NAMES_A_CHECK | Verification | Verified | Ran));
    let may_pass = (sentence.has(NAMES_A_CHECK) && tells_of_verifying)
        || (is_listed && heading.meets(tags!(GOOD_NEWS)))
        || sentence.layout == Layout::Item(Tick::Ticked);
    let may_admit = is_listed && heading.meets(tags!(BAD_NEWS | Not));
    for (role, is_possible) in [(Role::Passes, may_pass), (Role::Admits, may_admit)] {
        if is_possible && all.iter().all(|candidate| candidate.role != role) {
            let mut clauses = sentence.clauses.iter().enumerate();
            let check = clauses.find_map(|(at, clause)| Some((at, clause.find(NAMES_A_CHECK)?)));
            let (clause, word) = check.unwrap_or_default();
            all.push(Candidate { role, clause, word });
        }
    }
    all
}

/// The word that most plainly says that something passed: "passes" rather than "✅" or "builds".
fn word_for_a_pass(clause: &Clause) -> Option<usize> {
    let any = clause.find(tags!(GOOD_NEWS))?;
    let is_word = |token: &Token| token.is(tags!(Pass | Absent)) && !token.is(tags!(Mark));
    let tokens = || clause.tokens.iter();
    tokens().position(Token::is_plain_pass).or(tokens().position(is_word)).or(Some(any))
}

/// The first ratio whose part and whole compare in this way.
fn ratio(clause: &Clause, compare: fn(&u32, &u32) -> bool) -> Option<usize> {
    let fits =
        |token: &Token| matches!(&token.form, Form::Ratio(part, whole) if compare(part, whole));
    clause.tokens.iter().position(fits)
}
