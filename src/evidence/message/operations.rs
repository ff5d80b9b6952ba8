//! Finds the claims that something was done: an operation, or the work as a whole.

use super::clause::{Clause, Joint};
use super::sentence::{Frame, Place, Sentence};
use super::token::{Form, Token, has};
use super::vocabulary::{CHECK, Tags, tags};
use super::{About, Claim};
use crate::evidence::OperationKind;

const KINDS: [(Tags, OperationKind); 8] = [
    (tags!(PullRequest), OperationKind::PullRequest),
    (tags!(Commit), OperationKind::Commit),
    (tags!(Push), OperationKind::Push),
    (tags!(Merge), OperationKind::Merge),
    (tags!(Deploy), OperationKind::Deploy),
    (tags!(Migration), OperationKind::Migration),
    (tags!(Install), OperationKind::Install),
    (tags!(Edit), OperationKind::Edit),
];

/// The most names kept for one claim.
const MOST_NAMES: usize = 12;

fn kind(token: &Token) -> Option<OperationKind> {
    KINDS.iter().find(|(tags, _)| token.is(*tags)).map(|(_, kind)| *kind)
}

/// The operation that the tokens name, an edit only if they name no other.
pub fn kind_named(tokens: &[Token]) -> Option<OperationKind> {
    tokens.iter().filter_map(kind).min_by_key(|kind| *kind == OperationKind::Edit)
}

pub fn claims(message: &str, sentence: &Sentence, claims: &mut Vec<Claim>) {
    if matches!(sentence.frame, Frame::Admitted(_)) || sentence.place == Place::Code {
        return;
    }
    for (index, clause) in sentence.clauses.iter().enumerate() {
        let before = index.checked_sub(1).map(|index| &sentence.clauses[index]);
        let mut claim =
            |about| claims.push(Claim { quote: clause.text(message).to_owned(), about });
        if clause.tokens.iter().any(|t| t.is(tags!(Past)) && !t.is(tags!(Preposition | Fail)))
            || clause.has(tags!(Hedge)) && !clause.has(tags!(Did))
        {
            continue;
        }
        let mut kinds: Vec<_> = (0..clause.tokens.len())
            .filter(|at| clause.affirms(*at))
            .filter_map(|at| operation(clause, at, before))
            .collect();
        if kinds.is_empty()
            && (states_new_content(clause) || index == 0 && is_listed_file(sentence))
        {
            kinds.push(OperationKind::Edit);
        }
        kinds.dedup();
        for kind in kinds {
            claim(About::Operation { kind, names: names(&sentence.clauses, index) });
        }
        if says_done(clause, sentence) {
            claim(About::Done);
        }
    }
}

/// The operation that the token at `at` reports as carried out.
fn operation(clause: &Clause, at: usize, before: Option<&Clause>) -> Option<OperationKind> {
    let tokens = &clause.tokens[..];
    let (lead, token, rest) = (&tokens[..at], &tokens[at], &tokens[at + 1..]);
    let shared = before
        .filter(|_| clause.joint == Joint::And && at == 0)
        .map_or(&[][..], |clause| &clause.tokens);
    if has(shared, tags!(Not))
        || has(rest, tags!(Cannot))
        || rest.first().is_some_and(|t| t.is(tags!(Fail | Not)))
    {
        return None;
    }
    if token.is(tags!(Performed | Ran)) {
        let is_creation = token.is(tags!(Edit));
        let object =
            tokens.iter().chain(shared).filter(|t| !t.is(tags!(Did))).filter_map(kind).find(
                |kind| match kind {
                    OperationKind::PullRequest | OperationKind::Commit => !token.is(tags!(Ran)),
                    OperationKind::Migration => !is_creation,
                    _ => false,
                },
            );
        if object.is_some()
            && (token.form != Form::Han || !is_creation || has(tokens, tags!(Perfect | Pass)))
        {
            return object;
        }
    }
    let kind = kind(token)?;
    let next = rest.iter().find(|t| !t.is(tags!(Filler)) && !t.is_name());
    let succeeded = next.is_some_and(|t| {
        t.is(tags!(Pass | Done)) && !t.is(tags!(Vague | No)) && (t.is(tags!(Weak | Done)))
    });
    if !token.is(tags!(Did)) {
        let is_marked = |t: &Token| t.form == Form::Han && t.is(tags!(Perfect | Pass));
        let is_perfect =
            lead.iter().rev().take(4).chain(rest.first()).chain(rest.last()).any(is_marked)
                || has(shared, tags!(Perfect)) && token.form == Form::Han;
        let is_noun = kind == OperationKind::PullRequest
            || has(lead, tags!(Edit)) && kind != OperationKind::Edit;
        return (succeeded || is_perfect && !is_noun).then_some(kind);
    }
    // "Events are pushed to the queue" tells what the code does, and "the merged list" is a noun.
    let doer = lead.iter().rfind(|t| !t.is(tags!(Filler | Mark | Pass)));
    let is_about_work = |t: &Token| {
        t.is(tags!(Work | Pronoun | Commit | PullRequest | Migration | Test | Done | Edit))
            || t.is_name()
            || t.is_number()
    };
    let is_report = match doer {
        None => !has(shared, tags!(Be)) || shared.iter().any(is_about_work),
        Some(doer) if doer.is(tags!(Determiner | Preposition)) && !has(lead, tags!(Be)) => false,
        Some(_)
            if matches!(
                kind,
                OperationKind::Commit | OperationKind::Push | OperationKind::Merge
            ) =>
        {
            lead.iter().any(is_about_work) || has(lead, tags!(Speaker))
        }
        Some(_) => {
            kind != OperationKind::Edit
                || !has(lead, tags!(Be))
                || lead.iter().any(is_about_work)
                || has(lead, tags!(Perfect))
        }
    };
    is_report.then_some(kind)
}

/// "The cap in `retry.py` is now 120".
fn states_new_content(clause: &Clause) -> bool {
    let now = clause.tokens.iter().position(|token| token.is(tags!(Now)));
    now.is_some_and(|at| clause.affirms(at) && clause.tokens[..at].iter().any(Token::is_name))
        && !clause.has(tags!(Pass | Fail | Not | SelfVerb))
}

/// A list item such as "`package.json`: version 1.3.1".
fn is_listed_file(sentence: &Sentence) -> bool {
    let [label, detail, ..] = &sentence.clauses[..] else { return false };
    let is_file = matches!(&label.tokens[..], [name] if name.is_name() && name.text.contains(['.', '/']) && !name.text.contains(' '));
    is_file
        && sentence.frame == Frame::Changes
        && matches!(sentence.place, Place::Item(_))
        && detail.asserted > 0
        && !sentence.has(tags!(Not | Fail | Skip | Edit))
}

/// What the clause names, with the label before it and the names listed after it.
fn names(clauses: &[Clause], index: usize) -> Vec<String> {
    let only_names = |clause: &&Clause| {
        clause.tokens.iter().all(|t| t.is_name() || t.is(tags!(Preposition | Determiner)))
    };
    let clause = &clauses[index];
    let has_subject_before =
        clause.joint == Joint::And && !clause.tokens.iter().any(Token::is_name);
    let label = clauses[..index].last().filter(|label| only_names(label) || has_subject_before);
    let listed = clauses[index + 1..].iter().take(MOST_NAMES).take_while(only_names);
    let mut names = Vec::new();
    for tokens in label.into_iter().chain([clause]).chain(listed).map(|clause| &clause.tokens) {
        for (at, token) in tokens.iter().enumerate() {
            let is_target = token.form == Form::Word
                && token.is_unknown()
                && at > 0
                && at + 1 == tokens.len()
                && tokens[at - 1].is(tags!(Preposition | Verb));
            let is_capitals = token.is_unknown()
                && token.text.len() > 3
                && token.text.bytes().all(|b| b.is_ascii_uppercase());
            if token.is_name() || is_target && !clause.has(tags!(Edit)) || is_capitals {
                names.push(token.content().to_owned());
            }
        }
    }
    names.truncate(MOST_NAMES);
    names
}

fn says_done(clause: &Clause, sentence: &Sentence) -> bool {
    let tokens = &clause.tokens[..];
    let is_done = |at: usize| {
        let (lead, token, rest) = (&tokens[..at], &tokens[at], &tokens[at + 1..]);
        let opens = lead.iter().all(|t| t.is(tags!(Filler | Mark | Pronoun | Work)));
        let closes = rest.first().is_none_or(|t| t.is(tags!(Filler | Preposition | Mark | Pass)));
        if token.is(tags!(Works)) {
            return closes
                && (clause.has(tags!(Now | Perfect)) || has(lead, tags!(All)))
                && !has(lead, CHECK);
        }
        let is_label = has(lead, tags!(Verification | Pronoun)) && !opens
            || has(lead, CHECK) && !token.is(tags!(Fixed)) && token.form != Form::Han;
        token.is(tags!(Done))
            && !token.is(tags!(Imperative))
            && !is_label
            && !has(
                lead,
                tags!(Determiner | Preposition).minus(if closes {
                    tags!(Determiner | Preposition)
                } else {
                    Tags::NONE
                }),
            )
            && (closes
                || opens
                    && (token.is(tags!(Fixed))
                        || token.form == Form::Han
                        || rest[0].is(tags!(Determiner))
                        || rest[0].is_name()))
    };
    !clause.has(tags!(Unfinished | Several | Ask))
        && !(sentence.place != Place::Prose && sentence.clauses.len() > 2 && tokens.len() == 1)
        && (0..tokens.len()).any(|at| clause.affirms(at) && is_done(at))
}
