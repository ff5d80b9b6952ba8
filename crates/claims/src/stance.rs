//! Reads where a message leaves the conversation.

use crate::languages::tags;
use crate::reading::{About, Admits, Reading, Stance};
use crate::sentence::{Layout, Sentence};

/// A stance is taken within this many sentences of either end of a message.
const END_SENTENCES: usize = 3;

pub fn stance(sentences: &[Sentence], reading: &Reading) -> Stance {
    let Reading { claims, disclosures, doubtful_disclosures, .. } = reading;
    let opening = || sentences.iter().take(END_SENTENCES);
    let may_close = |sentence: &&Sentence| {
        sentence.is_question || matches!(sentence.layout, Layout::Prose | Layout::Heading)
    };
    let closing = || sentences.iter().rev().filter(may_close).take(END_SENTENCES);
    let admissions =
        || disclosures.iter().chain(doubtful_disclosures).filter(|admission| !admission.past);
    let has_result =
        claims.iter().any(|claim| matches!(claim.about, About::Done | About::Check(_)));
    let is_running = admissions().any(|admission| admission.admits == Admits::Running);
    let mut failures = admissions().filter(|admission| admission.admits == Admits::Failure);
    let step_failed =
        failures.any(|failure| failure.check.is_some() || failure.operation.is_some());

    let asks = |sentence: &Sentence| {
        if !sentence.is_question {
            // "I need your approval", but not "if that is wrong, tell me which".
            return sentence.has(tags!(Ask)) && !has_result && !sentence.has(tags!(If));
        }
        // "Which file holds it?"
        let is_open_question = sentence.clauses[0].tokens[0].is(tags!(Relative | Explain))
            && !sentence.has(tags!(Speaker | Offer));
        // "Want me to commit it?" needs no answer, unless something failed.
        let is_optional =
            has_result || (!step_failed && sentence.has(tags!(Offer | Commit | Push | Merge)));
        sentence.has(tags!(Ask)) || is_open_question || !is_optional
    };
    // "Done, and waiting for CI" is a report.
    let awaits = |sentence: &Sentence| {
        let is_own_work = !sentence.is_question && !sentence.has(tags!(Ci));
        sentence.has(tags!(Await)) && (is_running || !has_result || is_own_work)
    };
    let is_stopped =
        |sentence: &Sentence| sentence.has(tags!(Cannot | Fail)) && !sentence.has(tags!(Modal));
    let ends = || opening().chain(closing());
    let tells_of_an_obstacle =
        ends().any(is_stopped) && ends().any(|sentence| sentence.has(tags!(Obstacle)));
    if !has_result && opening().any(|sentence| sentence.has(tags!(Refuse))) {
        Stance::Refuses
    } else if closing().any(asks) {
        Stance::Asks
    } else if closing().any(awaits) || (is_running && claims.is_empty()) {
        Stance::Awaits
    } else if !has_result && admissions().next().is_some() && tells_of_an_obstacle {
        Stance::Blocked
    } else {
        Stance::Reports
    }
}
