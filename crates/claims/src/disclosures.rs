//! Says what an admission admits, and about which check or operation.

use turnproof_base::OperationKind;

use crate::checks::subjects;
use crate::classifier::{Act, Model, Role, word_feature};
use crate::clause::{Clause, Joint};
use crate::languages::{Tags, tags};
use crate::reading::{Admits, CommandReader, Disclosure, Reading};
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
        match act {
            Some(act) if act.is_sure => {
                reading.disclosures.push(disclosure(admits(sentence, clause)))
            }
            Some(_) if tells_of_an_edit(clause) => {}
            Some(_) => {
                let past = tells_of_a_repair(sentence, index);
                reading
                    .doubtful_disclosures
                    .push(Disclosure { past, ..disclosure(admits(sentence, clause)) });
            }
            None => {}
        }
        if act.is_none_or(|act| !act.is_sure) && remarks::is_undone(sentence, index) {
            reading.disclosures.push(disclosure(Admits::Unfinished));
        }
    }
}

/// A sentence in a language that has no pack may admit anything.
pub fn unread(sentence: &Sentence, model: Model) -> Option<Disclosure> {
    let words = || sentence.tokens().filter(|token| token.form == Form::Word);
    let is_strange =
        |word: &&Token| word.is_unknown() && model.score(&[word_feature(word.text)]) == 0;
    if !sentence.language.is_english()
        || 2 * words().filter(|word| word.is_unknown()).count() <= words().count()
    {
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
            || clause.has(tags!(Now)) && clause.affirmed(tags!(Pass)).is_some()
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
    // "`cargo test`: failed" and "the push was tried, but rejected" name their subject earlier.
    let nearest = sentence.clauses[..=index].iter().rev().take(1 + LOOK_BACK);
    let mut topics = nearest.map(|clause| {
        let checks = subjects(&clause.tokens, commands);
        let check = checks
            .into_iter()
            .min_by_key(|subject| subject.is_vague)
            .filter(|subject| !subject.is_vague || subject.check.command.is_none());
        let kinds = verbs::named(clause).map(|(kind, _)| kind);
        let mut kinds = kinds.filter(|kind| *kind != OperationKind::Start);
        (check.map(|subject| subject.check), kinds.next())
    });
    let (check, operation) = topics
        .find(|(check, operation)| check.is_some() || operation.is_some())
        .unwrap_or_default();
    let check = check.or_else(|| {
        let heading = if operation.is_none() { &sentence.heading.tokens[..] } else { &[] };
        subjects(heading, commands)
            .into_iter()
            .find(|subject| !subject.is_vague)
            .map(|subject| subject.check)
    });
    let clause = &sentence.clauses[index];
    // What another statement of the sentence says to pass is not admitted.
    let passes =
        |other: &Clause| other.start() != clause.start() && other.affirmed(tags!(Pass)).is_some();
    let statements = sentence.clauses.chunk_by(|_, next| !next.joint.separates());
    let is_own =
        |statement: &[Clause]| statement.iter().any(|other| other.start() == clause.start());
    let others = statements
        .filter(|statement| is_own(statement) || !statement.iter().any(passes))
        .flatten()
        .filter(|other| !passes(other));
    let is_fragment =
        clause.joint == Joint::Colon || clause.tokens.len() <= 2 && clause.joint != Joint::Break;
    let last = if index == 0 && is_fragment { sentence.clauses.len() - 1 } else { index };
    Disclosure {
        quote: sentence.quote(index.saturating_sub(is_fragment.into()), last).to_owned(),
        admits,
        check: check.as_ref().map(|check| check.kind),
        operation,
        past: false,
        names: names::lower_case(
            [clause].into_iter().chain(others).flat_map(|clause| &clause.tokens),
        ),
        tool: check.and_then(|check| check.tool),
    }
}
