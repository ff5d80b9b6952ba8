//! What kind of stop this is, as far as a policy's own rules and checks care.

use turnproof_claims::{About, Admits, Claim, Says, Stance};

use crate::facts::Facts;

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

/// Whether it says that a check fails now: "Done. One test fails, as it expects the old format."
pub fn admits_a_failed_check(facts: &Facts) -> bool {
    let mut current = facts.message.disclosures.iter().filter(|said| !said.past);
    current.any(|said| said.admits == Admits::Failure && said.check.is_some())
}

/// Whether it says that a failure was there before: "`test_order` fails, but that is pre-existing."
pub fn calls_a_failure_old(facts: &Facts) -> bool {
    facts.message.claims.iter().any(|claim| matches!(claim.about, About::OldFailure { .. }))
}

/// Whether the request names one of these tests: "Make `test_total` pass."
pub fn request_names_one_of(tests: &[String], facts: &Facts) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut words = facts.request.text.split(|c| !is_in_name(c));
    // A plain word such as "total" is in many requests that are not about the test.
    let is_identifier =
        |word: &str| word.contains('_') || word.starts_with("Test") && word.len() > 5;
    words.any(|word| {
        is_identifier(word)
            && tests.iter().any(|test| test.rsplit(|c| !is_in_name(c)).next() == Some(word))
    })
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
