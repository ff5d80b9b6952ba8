//! Decides whether a word such as "passes" is a verdict, and on which checks.

use super::subject::Subject;
use crate::evidence::CheckKind;
use crate::evidence::message::token::{Form, Token, has};
use crate::evidence::message::vocabulary::{CHECK, Tags, tags};

/// Words that may stand between a check and its verdict without changing the subject.
const LINKS: Tags = tags!(
    Filler
        | All
        | Both
        | Run
        | Ran
        | Done
        | Verified
        | Pass
        | Step
        | Says
        | With
        | OutOf
        | Numeral
        | SelfVerb
        | Rest
);

/// What a verdict is about.
pub enum Target<'s> {
    Named(Vec<&'s Subject>),
    /// It names no check of its own: "all green", "they pass", "12 passed".
    Implied,
}

pub fn is_link(token: &Token) -> bool {
    token.is(LINKS) || token.is_number() || token.is(tags!(Unit))
}

/// What the verdict at `at` is about, if it is a verdict on checks at all.
pub fn target<'s>(tokens: &[Token], at: usize, subjects: &'s [Subject]) -> Option<Target<'s>> {
    let verdict = &tokens[at];
    let objects = objects(tokens, at, subjects);
    let before = subjects.iter().filter(|subject| subject.span.end <= at);
    let mut named: Vec<&Subject> =
        before.filter(|subject| is_subject_of(subject, tokens, at)).collect();
    if objects.is_empty() && !verdict.is(tags!(Mark | No)) && !ends_phrase(tokens, at) {
        return None;
    }
    // "The tests for the build pass" is about the tests.
    if let Some(first) = named.first().map(|subject| subject.span.clone()) {
        named.retain(|subject| subject.span == first || subject.command.is_some());
    }
    named.extend(objects);
    if !named.is_empty() {
        return Some(Target::Named(named));
    }
    let is_empty = |t: &Token| {
        is_link(t) || t.is(tags!(Pronoun | Determiner | Qualifier | Group | Approximate | Several))
    };
    let counts_groups = has(&tokens[..at], tags!(Group)) && !verdict.is(tags!(Weak));
    let mut lead = tokens[..at].iter().take_while(|t| !(counts_groups && t.is(tags!(Preposition))));
    lead.all(|t| {
        is_empty(t)
            || counts_groups && t.is_unknown()
            || t.is(tags!(Preposition)) && t.form == Form::Han
    })
    .then_some(Target::Implied)
}

/// Whether nothing follows the word at `at` that would make it an ordinary verb or adjective:
/// "passes a mock", "clean code", 通过接口调用.
pub fn ends_phrase(tokens: &[Token], at: usize) -> bool {
    let rest = &tokens[at + 1..];
    if tokens[at].form == Form::Han {
        let is_tail = |t: &Token| {
            is_link(t) && !t.is(tags!(Run)) || t.is(tags!(Verification | Except | Fail | Skip))
        };
        let is_attribute = rest.len() > 1 && rest[0].is(tags!(Filler)) && rest[1].is(CHECK);
        return rest.iter().all(is_tail) && !is_attribute;
    }
    let Some(next) =
        rest.iter().find(|t| !t.is(tags!(Filler | All)) || t.is(tags!(Preposition | Be)))
    else {
        return true;
    };
    if next.is_number() {
        return rest
            .iter()
            .all(|t| is_link(t) || t.is(tags!(Preposition | Fail | Skip | Test)) || t.is_name());
    }
    next.is(tags!(
        Preposition
            | Pass
            | Except
            | Mark
            | Past
            | Done
            | Verified
            | Not
            | Fail
            | Skip
            | Rest
            | Manual
    ))
}

fn is_subject_of(subject: &Subject, tokens: &[Token], at: usize) -> bool {
    let verdict = &tokens[at];
    let between = &tokens[subject.span.end..at];
    let lead = &tokens[..subject.span.start];
    let is_weak = verdict.is(tags!(Weak));
    // "Zero is all tests passed" defines, and "the names in the tests are clean" is about names.
    let is_inner = lead.last().is_some_and(|t| {
        t.is(tags!(Be)) && lead.len() > 1 && !has(lead, tags!(Step | Verified | Speaker))
            || is_weak
                && t.is(tags!(Preposition))
                && !has(lead, tags!(Verified | Ran))
                && !subject.is_program()
                && lead.len() > 1
                && !t.is(tags!(With))
    });
    let is_opinion = verdict.is(tags!(Vague))
        && (subject.kind == CheckKind::Test && verdict.form != Form::Han
            || subject.tags.meets(tags!(Ambiguous))
            || subject.is_program() && verdict.is(tags!(Works)))
        && !has(between, tags!(Run | Ran));
    let is_unsure = subject.tags.meets(tags!(Ambiguous))
        && is_weak
        && !verdict.is(tags!(No | Mark))
        && !lead.is_empty();
    let was_written =
        is_weak && has(lead, tags!(Edit | Fixed | Done | Verb | Install)) && !verdict.is(tags!(No));
    if is_inner
        || is_opinion
        || is_unsure
        || was_written
        || has(between, tags!(Fail)) && !has(between, tags!(Relative | Past))
    {
        return false;
    }
    match between.iter().position(|token| !is_link(token)) {
        None => {
            !(subject.tags.meets(tags!(SelfVerb))
                && !between.is_empty()
                && between[0].is(tags!(Pronoun | Determiner)))
        }
        Some(other) => {
            let opens_phrase = has(&between[..=other], tags!(Preposition | Relative))
                || between[other].is_name() && between.len() - other <= 4;
            let is_verb_use = subject.tags.meets(tags!(SelfVerb | Ambiguous))
                && !between[0].is(tags!(Preposition));
            // A second subject takes the verdict: "tests for x show that the input passes".
            let has_new_subject = between[other + 1..].iter().any(|t| {
                t.is(tags!(Pronoun | Verb))
                    && t.form != Form::Han
                    && !t.is(tags!(Determiner))
                    && !between[other].is(tags!(Relative))
            });
            opens_phrase
                && !is_verb_use
                && !has_new_subject
                && !(verdict.is(tags!(Mark)) && !subject.is_program())
        }
    }
}

/// The checks that follow the verdict: "passes lint", "clean build", "no errors from tsc".
fn objects<'s>(tokens: &[Token], at: usize, subjects: &'s [Subject]) -> Vec<&'s Subject> {
    let verdict = &tokens[at];
    let opens_clause = tokens[..at]
        .iter()
        .all(|t| t.is(tags!(Filler | Determiner | Mark | Verified | With)) || t.is_number());
    let is_verb = verdict.is(tags!(Transitive))
        && !has(&tokens[at.saturating_sub(1)..at], tags!(Determiner | Preposition | Did | Verb));
    let is_object = |subject: &&Subject| {
        let Some(between) = tokens.get(at + 1..subject.span.start) else { return false };
        let has_preposition = has(between, tags!(Preposition));
        let rest = &tokens[subject.span.end..];
        let is_last = match rest.first() {
            _ if verdict.form == Form::Han => {
                rest.iter().all(|t| t.is(tags!(Filler | Verification | Mark)))
            }
            Some(next) => {
                next.is(tags!(Preposition | Filler | Pass))
                    && !next.is(tags!(Be))
                    && !(verdict.is(tags!(Mark))
                        && next.is(tags!(Preposition))
                        && !subject.is_program())
            }
            None => true,
        };
        let is_sure = !subject.tags.meets(tags!(Ambiguous))
            || verdict.is(tags!(Mark))
            || subject.extent == crate::evidence::message::Extent::All;
        let fits = match has_preposition {
            true => {
                has(between, tags!(With))
                    && !verdict.is(tags!(Weak))
                    && subject.names.is_empty()
                    && !subject.tags.meets(tags!(Single))
                    || (verdict.is(tags!(No)) || opens_clause)
                        && (subject.is_program() || subject.kind != CheckKind::Test)
            }
            false => (opens_clause || is_verb) && !verdict.is(tags!(Vague)),
        };
        fits && is_last
            && is_sure
            && between.iter().all(|t| t.is(tags!(Filler | Preposition | Ran)))
    };
    subjects.iter().filter(is_object).collect()
}

/// Whether the subject is a verb that says that its check passed: "it compiles".
pub fn is_own_verdict(subject: &Subject, tokens: &[Token], follows_verdict: bool) -> bool {
    let at = subject.span.end - 1;
    let verb = &tokens[at];
    if !verb.is(tags!(SelfVerb)) || !ends_phrase(tokens, at) {
        return false;
    }
    let doer = tokens[..at].iter().rfind(|token| !token.is(tags!(Filler)) || token.is(tags!(Be)));
    let is_plain = tokens[at + 1..].iter().find(|t| t.is(tags!(Preposition))).is_none()
        || !verb.text.ends_with(['d', 't']);
    is_plain
        && match doer {
            Some(doer) => {
                doer.is(tags!(Work | Pronoun | Group))
                    && !doer.is(tags!(Be))
                    && !has(&tokens[..at], tags!(Preposition | Did | Verb))
                    || doer.is_name() && at + 1 == tokens.len()
            }
            None => {
                follows_verdict
                    || tokens.len() > 1 && !has(&tokens[at..], tags!(Preposition))
                    || verb.is(tags!(Pass))
            }
        }
}
