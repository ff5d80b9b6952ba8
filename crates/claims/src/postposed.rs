//! Many languages put a negation after its verb: "bestehen nicht", 通っていません.

use crate::languages::{Tags, tags};
use crate::token::Token;

/// What a word means once it is negated. The first row that fits counts.
const NEGATED: [(Tags, Tags); 5] = [
    (tags!(Fail | Problem), tags!(Pass | Weak | No)),
    (tags!(Pass | SelfVerb), tags!(Fail)),
    (tags!(Ran | Run | Verified | Test), tags!(Skip)),
    (tags!(Commit | Push | Merge | Deploy | Migration | Install | PullRequest | Edit), tags!(Skip)),
    (tags!(Done | Fixed | Repair), tags!(Unfinished)),
];
/// What such a word is about, which a negation leaves as it is.
const TOPICS: Tags = tags!(
    Test | Build
        | Lint
        | Types
        | Commit
        | Push
        | Merge
        | Deploy
        | Migration
        | Install
        | PullRequest
);

/// Folds each such negation into the word that it negates, so that the grammar need not know.
pub fn fold(tokens: &mut [Token]) {
    for at in 0..tokens.len() {
        if !(tokens[at].is(tags!(Postposed)) && tokens[at].is(tags!(Not))) {
            continue;
        }
        let is_between = |t: &Token| t.is(tags!(Filler)) && !t.is(tags!(Pass | Fail | Ran | Run));
        let Some(word) = tokens[..at].iter().rposition(|t| !is_between(t)) else { continue };
        // "Keine Fehler" and "ne passent pas" are negated already, and a noun is no verb.
        let is_negated = tokens[word.saturating_sub(2)..word].iter().any(|t| t.is(tags!(Not)));
        let was = tokens[word].tags;
        let is_noun = was.meets(tags!(Test)) && tokens[at].form != crate::token::Form::Han;
        if let Some((_, now)) =
            NEGATED.iter().find(|(any, _)| was.meets(*any) && !is_negated && !is_noun)
        {
            tokens[word].tags = was.within(TOPICS).union(*now);
            tokens[word + 1..=at].iter_mut().for_each(|token| token.tags = tags!(Filler));
        }
    }
}
