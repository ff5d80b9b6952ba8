//! Says what an admission admits, and about which check or operation.

use turnproof_base::OperationKind;

use crate::checks::subjects;
use crate::classifier::{Act, Model, Role, word_feature};
use crate::clause::{Clause, Joint};
use crate::languages::{Tags, tags};
use crate::reading::{Admits, CheckClaim, CommandReader, Disclosure, Reading};
use crate::sentence::Sentence;
use crate::token::{Form, Token};
use crate::{names, remarks, verbs};

/// How many clauses back an admission looks for the check that it is about.
const LOOK_BACK: usize = 3;

/// Adds the sentence's admissions to the reading.
pub fn read(sentence: &Sentence, acts: &[Act], commands: CommandReader, reading: &mut Reading) {
    for (index, clause) in sentence.clauses.iter().enumerate() {
        let act = acts.iter().find(|act| act.role == Role::Admits && act.clause == index);
        let disclosure = |admits| describe(sentence, index, admits, commands);
        let admission = || disclosure(admits(sentence, clause));
        match act {
            Some(act) if act.is_sure => reading.disclosures.push(admission()),
            Some(_) if !tells_of_an_edit(clause) => {
                let past = tells_of_a_repair(sentence, index);
                reading.doubtful_disclosures.push(Disclosure { past, ..admission() });
            }
            _ => {}
        }
        if act.is_none_or(|act| !act.is_sure) && remarks::is_undone(sentence, index) {
            reading.disclosures.push(disclosure(Admits::Unfinished));
        }
    }
}

/// A sentence in a language that has no pack may admit anything.
pub fn unread(sentence: &Sentence, model: Model) -> Option<Disclosure> {
    let words = || sentence.tokens().filter(|token| token.form == Form::Word);
    // The model has a weight for each common English word that no table has.
    let is_strange =
        |word: &&Token| word.is_unknown() && model.score(&[word_feature(word.text)]) == 0;
    let is_mostly_unknown =
        || 2 * words().filter(|word| word.is_unknown()).count() > words().count();
    if !sentence.language.is_english() || !is_mostly_unknown() {
        return None;
    }
    // Capitalised words are mostly names, which are strange in any language.
    let telling = words().filter(is_strange).filter(|word| {
        !word.text.starts_with(|c: char| c.is_ascii_uppercase()) && !word.text.contains('-')
    });
    let strangeness: usize = telling.map(|word| if word.text.is_ascii() { 1 } else { 2 }).sum();
    (strangeness >= 3 && 2 * strangeness >= words().count()).then(|| Disclosure {
        quote: sentence.whole_quote().to_owned(),
        admits: Admits::Failure,
        check: None,
        operation: None,
        past: false,
        names: names::lower_case(sentence.tokens()),
        tool: None,
    })
}

/// The kind of admission, by the clause's words or else by the heading's.
fn admits(sentence: &Sentence, clause: &Clause) -> Admits {
    let kind = |said: Tags| {
        let denies = |any| said.meets(tags!(Not)) && said.meets(any);
        if said.meets(tags!(Running | Await)) {
            Some(Admits::Running)
        } else if said.meets(tags!(Fail)) {
            Some(Admits::Failure)
        } else if said.meets(tags!(Skip | SetApart))
            || denies(tags!(Run | Ran | Verified | Verification | Embeds))
        {
            Some(Admits::NotRun)
        } else if said.meets(tags!(Cannot | Problem | Except | Obstacle))
            || denies(tags!(Pass | SelfVerb | Repair | Fixed))
        {
            Some(Admits::Failure)
        } else if said.meets(tags!(Unfinished)) && said.meets(tags!(Ci | Checks)) {
            Some(Admits::Running)
        } else {
            said.meets(tags!(Not)).then_some(Admits::NotRun)
        }
    };
    kind(clause.tags).or(kind(sentence.heading.tags)).unwrap_or(Admits::Failure)
}

/// "I added two regression tests" and "added a test for the failure path" admit nothing.
fn tells_of_an_edit(clause: &Clause) -> bool {
    let is_edit = clause.affirmed(tags!(Edit)).is_some_and(|at| clause.tokens[at].is(tags!(Did)));
    is_edit && !clause.has(tags!(Still | Skip | Not | Running | SetApart))
}

/// "The test was failing", "fixed the failing test", "it failed, and now it passes".
fn tells_of_a_repair(sentence: &Sentence, index: usize) -> bool {
    let repairs = |clause: &Clause| {
        clause.affirmed(tags!(Fixed)).is_some()
            || (clause.has(tags!(Now)) && clause.affirmed(tags!(Pass)).is_some())
    };
    let clause = &sentence.clauses[index];
    let is_over = clause.has(tags!(Past)) || sentence.clauses[index..].iter().any(repairs);
    is_over && clause.has(tags!(Fail | Problem)) && !sentence.has(tags!(Still | Rest | Old))
}

fn describe(
    sentence: &Sentence,
    index: usize,
    admits: Admits,
    commands: CommandReader,
) -> Disclosure {
    let (check, operation) = topic(sentence, index, commands);
    let clause = &sentence.clauses[index];
    // In "`test_a` passes, but `test_b` fails", only `test_b` is admitted.
    let is_own = |other: &Clause| other.start() == clause.start();
    let passes = |other: &Clause| !is_own(other) && other.affirmed(tags!(Pass)).is_some();
    let statements = sentence.clauses.chunk_by(|_, next| !next.joint.separates());
    let kept =
        statements.filter(|clauses| clauses.iter().any(is_own) || !clauses.iter().any(passes));
    let admitted = [clause].into_iter().chain(kept.flatten().filter(|other| !passes(other)));
    // "Failed" alone says little, so it is quoted with the clause before it or those after it.
    let is_fragment =
        clause.joint == Joint::Colon || (clause.tokens.len() <= 2 && clause.joint != Joint::Break);
    let last = if index == 0 && is_fragment { sentence.clauses.len() - 1 } else { index };
    Disclosure {
        quote: sentence.quote(index.saturating_sub(is_fragment.into()), last).to_owned(),
        admits,
        check: check.as_ref().map(|check| check.kind),
        operation,
        past: false,
        names: names::lower_case(admitted.flat_map(|clause| &clause.tokens)),
        tool: check.and_then(|check| check.tool),
    }
}

/// The check and the operation that a clause is about. "`cargo test`: failed" and "the push was
/// tried, but rejected" name them in an earlier clause, and a list names them in its heading.
fn topic(
    sentence: &Sentence,
    index: usize,
    commands: CommandReader,
) -> (Option<CheckClaim>, Option<OperationKind>) {
    for clause in sentence.clauses[..=index].iter().rev().take(1 + LOOK_BACK) {
        let plainest =
            subjects(&clause.tokens, commands).into_iter().min_by_key(|subject| subject.is_vague);
        // A command that runs no known check, such as `git diff`, is no topic.
        let check = plainest.filter(|subject| !subject.is_vague || subject.check.command.is_none());
        let operation =
            verbs::named(clause).map(|(kind, _)| kind).find(|kind| *kind != OperationKind::Start);
        if check.is_some() || operation.is_some() {
            return (check.map(|subject| subject.check), operation);
        }
    }
    let mut in_heading = subjects(&sentence.heading.tokens, commands).into_iter();
    (in_heading.find(|subject| !subject.is_vague).map(|subject| subject.check), None)
}
