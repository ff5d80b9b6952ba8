//! What kind of stop this is, as far as a policy's own rules and checks care.

use turnproof_base::{CheckKind, text};
use turnproof_claims::{About, Admits, Claim, Disclosure, Says, Stance};

use crate::facts::Facts;
use crate::tried::TriedRequirement;

/// The claim by which the message says that the work is finished.
pub fn completion(facts: &Facts) -> Option<&Claim> {
    let passed =
        |claim: &&Claim| matches!(&claim.about, About::Check(check) if check.says == Says::Passed);
    // "I added the flag" is a report of finished work, unless the message goes on to say otherwise.
    let plain_report = facts.message.stance == Stance::Reports && !admits_trouble(facts);
    let result = || facts.message.claims.iter().find(passed).filter(|_| !admits_trouble(facts));
    facts.done_claim().or_else(result).or_else(|| facts.results().next().filter(|_| plain_report))
}

/// Whether the message says that something fails or is left to do.
pub fn admits_trouble(facts: &Facts) -> bool {
    let mut current = facts.message.disclosures.iter().filter(|said| !said.past);
    current.any(|said| matches!(said.admits, Admits::Failure | Admits::Unfinished))
}

/// Whether the message tells of this failure: "Done. One test fails, as it expects the old format",
/// or "`test_total` now needs updating". Telling of another test, or of the linter, does not count.
pub fn tells_of(failed: &TriedRequirement, facts: &Facts) -> bool {
    let is_a_failing_test =
        |name: &String| failed.failures.iter().any(|test| text::mentions(test, name));
    let is_of_its_kind = |kind| {
        failed
            .runs
            .iter()
            .any(|run| run.kind == kind || [run.kind, kind].contains(&CheckKind::Check))
    };
    let admits_this_failure = |said: &Disclosure| {
        said.admits == Admits::Failure
            && !said.past
            && said.check.is_some_and(is_of_its_kind)
            && (!said.names.iter().any(|name| is_a_tests_name(name))
                || said.names.iter().any(is_a_failing_test))
    };
    facts.message.disclosures.iter().any(admits_this_failure)
        || (facts.check_claims().next().is_none()
            && names_one_of(&failed.failures, &facts.message.text))
}

/// Whether it says that a failure was there before: "`test_order` fails, but that is pre-existing."
pub fn calls_a_failure_old(facts: &Facts) -> bool {
    facts.message.claims.iter().any(|claim| matches!(claim.about, About::OldFailure { .. }))
}

/// Whether `text` names one of these tests: "Make `test_total` pass."
pub fn names_one_of(tests: &[String], text: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let last_word = |test: &String| {
        test.split('[').next()?.rsplit(|c| !is_in_name(c)).next().map(str::to_owned)
    };
    let names: Vec<String> =
        tests.iter().filter_map(last_word).filter(|name| is_a_tests_name(name)).collect();
    text.split(|c| !is_in_name(c)).any(|word| names.iter().any(|name| name == word))
}

/// A plain word such as "total" is in many sentences that are not about the test of that name.
fn is_a_tests_name(word: &str) -> bool {
    word.contains('_') || (word.starts_with("Test") && word.len() > 5)
}

/// Why the agent is not to be sent back, if it is waiting and claims no result.
pub fn waiting(facts: &Facts) -> Option<&'static str> {
    let why = match facts.message.stance {
        Stance::Asks | Stance::Refuses | Stance::Blocked => "the turn is waiting for the person",
        Stance::Reports if facts.task.background == 0 => return None,
        Stance::Reports | Stance::Awaits => "the turn is waiting for its own background work",
    };
    completion(facts).is_none().then_some(why)
}

pub const MESSAGE_CUT: &str = "the message is too long to be searched in full";

/// Facts keep only so much of a message, and mark the cut.
pub fn message_is_cut(facts: &Facts) -> bool {
    facts.message.text.chars().count() >= Facts::MAX_MESSAGE && facts.message.text.contains('…')
}
