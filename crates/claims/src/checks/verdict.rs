//! Decides whether a word such as "passes" is a verdict, and on which checks.

use turnproof_base::CheckKind;

use super::subject::Subject;
use crate::languages::{CHECK, Tags, tags};
use crate::reading::Extent;
use crate::token::{Form, Token, has, only};

/// Words that may stand between a check and its verdict without changing the subject.
const LINKS: Tags = tags!(
    Filler
        | All
        | Both
        | Rest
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
        | Unit
        | And
);

/// What a verdict is about.
pub enum Target {
    Named(Vec<Subject>),
    /// It names no check of its own: "all green", "they pass", "12 passed".
    Implied,
}

fn is_link(token: &Token) -> bool {
    token.is(LINKS) || token.is_number()
}

/// What the verdict at `at` is about, if it is a verdict on checks at all.
pub fn target(tokens: &[Token], at: usize, subjects: &[Subject]) -> Option<Target> {
    let verdict = &tokens[at];
    let objects: Vec<_> = subjects.iter().filter(|s| is_object_of(s, tokens, at)).collect();
    if objects.is_empty() && !verdict.is(tags!(Mark | No)) && !ends_phrase(tokens, at) {
        return None;
    }
    let before = subjects.iter().filter(|subject| subject.span.end <= at);
    let mut named: Vec<Subject> =
        before.filter(|s| is_subject_of(s, tokens, at)).cloned().collect();
    // "The tests for the build pass" is about the tests.
    if let Some(first) = named.first().map(|subject| subject.span.clone()) {
        let is_joined = |subject: &Subject| {
            has(&tokens[first.end.min(subject.span.start)..subject.span.start], tags!(And))
        };
        named.retain(|s| s.span == first || s.command.is_some() || is_joined(s));
    }
    named.extend(objects.into_iter().map(|object| {
        // "Both pass, along with the rest of the suite" leaves nothing out.
        let completes = object.extent == Extent::Rest && has(&tokens[at..], tags!(With));
        Subject { extent: if completes { Extent::All } else { object.extent }, ..object.clone() }
    }));
    if !named.is_empty() {
        return Some(Target::Named(named));
    }
    let counts_groups = has(&tokens[..at], tags!(Group)) && !verdict.is(tags!(Weak));
    let names_nothing = |t: &Token| {
        is_link(t)
            || t.is(tags!(Pronoun | Determiner | Qualifier | Approximate | Several))
            || t.form == Form::Han && t.is(tags!(Preposition))
            || counts_groups && (t.is(tags!(Group)) || t.is_unknown())
    };
    let mut lead = tokens[..at].iter().take_while(|t| !(counts_groups && t.is(tags!(Preposition))));
    let is_score = tokens[..at].last().is_some_and(|t| matches!(t.form, Form::Ratio(..)));
    (is_score || lead.all(names_nothing)).then_some(Target::Implied)
}

/// Whether nothing follows the word at `at` that would make it an ordinary verb or adjective:
/// "passes a mock", "clean code", 通过接口调用.
fn ends_phrase(tokens: &[Token], at: usize) -> bool {
    let rest = &tokens[at + 1..];
    if tokens[at].form == Form::Han {
        let is_tally = rest.iter().any(Token::is_number);
        let is_tail = |t: &Token| {
            is_link(t) && !t.is(tags!(Run))
                || t.is(tags!(Verification | Except))
                || is_tally && t.is(tags!(Fail | Skip))
        };
        return rest.iter().take_while(|t| !t.is(tags!(No))).all(is_tail);
    }
    let is_adverb = |t: &&Token| t.is(tags!(Filler | All)) && !t.is(tags!(Preposition | Be));
    match rest.iter().find(|t| !is_adverb(t)) {
        None => true,
        Some(next) if next.is_number() => rest
            .iter()
            .all(|t| is_link(t) || t.is(tags!(Preposition | Fail | Skip | Test)) || t.is_name()),
        Some(next) => next.is(tags!(
            Preposition | Pass | Except | Mark | Past | Done | Verified | Not | Fail | Skip | Rest
        )),
    }
}

/// Whether the check, which stands before the verdict at `at`, is what the verdict is about.
fn is_subject_of(subject: &Subject, tokens: &[Token], at: usize) -> bool {
    let verdict = &tokens[at];
    let (lead, between) = (&tokens[..subject.span.start], &tokens[subject.span.end..at]);
    let is_weak = verdict.is(tags!(Weak));
    // "After the tests pass" is yet to come, and "zero is all tests passed" defines.
    let is_governed = lead.last().is_some_and(|word| {
        word.is(tags!(Temporal))
            || word.is(tags!(Be)) && lead.len() > 1 && !has(lead, tags!(Step | Verified | Speaker))
    });
    // In "the names in the tests are clean" and "added tests for success", the check is an object.
    let is_object = lead.last().is_some_and(|t| t.is(tags!(Preposition)) && !t.is(tags!(With)))
        && lead.len() > 1
        && !has(lead, tags!(Verified | Ran))
        && !subject.is_program()
        || has(lead, tags!(Edit | Fixed | Done | Verb | Install))
            && !has(lead, tags!(Ran | Preposition));
    let is_opinion = subject.is_doubtful(verdict)
        && !has(&tokens[subject.span.end - 1..at], tags!(Run | Ran))
        || subject.tags.meets(tags!(Ambiguous))
            && !verdict.is(tags!(No | Mark))
            && !lead.is_empty();
    let failed = has(between, tags!(Fail)) && !has(between, tags!(Relative | Past));
    // "The tests that passed" picks some out, and says nothing of them.
    let is_restrictive =
        between.last().is_some_and(|word| word.is(tags!(Relative))) && !has(lead, tags!(Edit));
    if is_governed || is_restrictive || failed || is_weak && (is_object || is_opinion) {
        return false;
    }
    let is_listed = |t: &Token| t.is(CHECK) && has(between, tags!(And));
    let Some(other) = between.iter().position(|token| !is_link(token) && !is_listed(token)) else {
        return true;
    };
    // What is left must be a phrase about the check: "tests in `a.py`", "tests that I added".
    let (opener, phrase) = (&between[other], &between[other + 1..]);
    let opens_phrase = has(&between[..=other], tags!(Preposition | Relative))
        || opener.is_name() && phrase.len() < 4
        || opener.is(tags!(Qualifier)) && !is_weak && lead.len() < 3;
    let is_verb_use =
        subject.tags.meets(tags!(SelfVerb | Ambiguous)) && !between[0].is(tags!(Preposition));
    // A second subject takes the verdict: "a test that an empty list passes".
    let has_new_subject = match opener.is(tags!(Relative)) {
        true => {
            phrase.first().is_some_and(|t| t.is(tags!(Determiner)))
                || lead.is_empty() && subject.span.len() == 1 && subject.tags.meets(tags!(Single))
        }
        false => phrase.iter().any(|t| {
            t.is(tags!(Pronoun | Relative))
                && t.form != Form::Han
                && !t.is(tags!(Speaker | Determiner))
        }),
    };
    // "Tests for clean shutdown" has the verdict inside the phrase.
    let is_inside = between
        .last()
        .is_some_and(|t| t.is(tags!(Preposition | Determiner | Verb)) && t.form != Form::Han)
        && is_weak
        && !verdict.is(tags!(No));
    opens_phrase
        && !is_verb_use
        && !has_new_subject
        && !is_inside
        && (subject.is_program() || !verdict.is(tags!(Mark)))
}

/// Whether the check follows the verdict at `at`: "passes lint", "no errors from tsc".
fn is_object_of(subject: &Subject, tokens: &[Token], at: usize) -> bool {
    let Some(between) = tokens.get(at + 1..subject.span.start) else { return false };
    let (lead, verdict, rest) = (&tokens[..at], &tokens[at], &tokens[subject.span.end..]);
    let is_last = match rest.first() {
        _ if verdict.form == Form::Han => only(rest, tags!(Filler | Verification | Mark)),
        // "✅ Tests for the parser" may list what was written.
        Some(next) if next.is(tags!(Preposition)) => {
            subject.is_program() || !verdict.is(tags!(Mark))
        }
        Some(next) => {
            next.is(tags!(Filler | Pass))
                && !next.is(tags!(Be))
                && only(rest, tags!(Filler | Pass | Preposition))
        }
        None => true,
    };
    let is_sure = !subject.tags.meets(tags!(Ambiguous))
        || verdict.is(tags!(Mark))
        || subject.extent == Extent::All;
    let opens_clause = lead
        .iter()
        .all(|t| t.is(tags!(Filler | Determiner | Mark | Verified | With)) || t.is_number());
    let is_one_test = subject.tags.meets(tags!(Single)) && !subject.names.is_empty();
    let fits = if has(between, tags!(Preposition)) {
        let is_companion = has(between, tags!(With))
            && !verdict.is(tags!(Weak))
            && subject.names.is_empty()
            && !subject.tags.meets(tags!(Single));
        let is_source = subject.is_program()
            || subject.kind != CheckKind::Test
            || subject.tags.meets(tags!(Group))
            || verdict.is(tags!(Transitive));
        is_companion || is_source && opens_clause
    } else {
        let is_adjective =
            has(&lead[at.saturating_sub(1)..], tags!(Determiner | Preposition | Did | Verb));
        // "The password passes the strength test" is about a password.
        let is_verb = verdict.is(tags!(Transitive))
            && !is_adjective
            && !(is_one_test && lead.iter().any(Token::is_unknown));
        opens_clause || is_verb
    };
    // "Successfully added tests" is about the adding.
    let is_doubtful = verdict.is(tags!(Weak)) && tokens[subject.span.start].is(tags!(Did))
        || verdict.is(tags!(Vague))
        || verdict.is(tags!(Weak)) && subject.is_doubtful(verdict);
    fits && is_last && is_sure && !is_doubtful && only(between, tags!(Filler | Preposition | Ran))
}

/// Whether the subject is a verb that says that its check passed: "it compiles".
pub fn is_own_verdict(subject: &Subject, tokens: &[Token], follows_verdict: bool) -> bool {
    let at = subject.span.end - 1;
    let (lead, verb, rest) = (&tokens[..at], &tokens[at], &tokens[at + 1..]);
    // "Built with Vite" and "compiled on demand" describe.
    let is_passive = verb.is(tags!(Participle)) && has(rest, tags!(Preposition));
    if !verb.is(tags!(SelfVerb)) || !ends_phrase(tokens, at) || is_passive {
        return false;
    }
    match lead.iter().rfind(|token| !token.is(tags!(Filler)) || token.is(tags!(Be))) {
        _ if verb.is(tags!(Pass)) => true,
        Some(doer) if doer.is_name() => rest.is_empty(),
        Some(doer) => {
            doer.is(tags!(Work | Pronoun | Group))
                && !doer.is(tags!(Be))
                && !has(lead, tags!(Preposition | Did | Verb))
        }
        None => follows_verdict || tokens.len() > 1 && !has(rest, tags!(Preposition)),
    }
}
