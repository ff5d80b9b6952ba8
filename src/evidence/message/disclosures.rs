//! Finds what a message admits. A disclosure can only hold a steer back, so doubt counts for it.

use super::clause::{Clause, Joint};
use super::markdown::Tick;
use super::sentence::{Frame, Place, Sentence};
use super::token::{Form, Token, has};
use super::vocabulary::{CHECK, tags};
use super::{Admits, Disclosure, checks, operations};
use crate::evidence::OperationKind;

pub fn read(message: &str, sentence: &Sentence, disclosures: &mut Vec<Disclosure>) {
    if sentence.frame == Frame::Shown {
        return;
    }
    let listed = match (sentence.frame, sentence.place) {
        (Frame::Admitted(admits), Place::Item(_)) => Some(admits),
        (_, Place::Item(Tick::Unticked)) => Some(Admits::Unfinished),
        _ => None,
    };
    let speaks_of_checks =
        sentence.has(CHECK.union(tags!(Pass))) || matches!(sentence.frame, Frame::Checks(_));
    let last_repair = sentence.clauses.iter().rposition(is_repair);
    for (index, clause) in sentence.clauses.iter().enumerate() {
        let before = &sentence.clauses[index.saturating_sub(3)..index];
        let Some(admits) =
            admits(clause, before.last(), speaks_of_checks).or(listed.filter(|_| index == 0))
        else {
            continue;
        };
        let operation = operations::kind_named(&clause.tokens);
        // "`cargo test`: failed" names its check before the colon.
        let label = || before.iter().rev().find_map(|clause| checks::kind_named(&clause.tokens));
        let check = checks::kind_named(&clause.tokens)
            .or_else(|| operation.is_none().then(label).flatten());
        let operation = operation.or_else(|| {
            before
                .last()
                .filter(|_| check.is_none() && clause.joint != Joint::Break)
                .and_then(|c| operations::kind_named(&c.tokens))
                .filter(|_| clause.tokens.len() <= 4)
        });
        let is_repaired = last_repair.is_some_and(|repair| {
            repair == index
                || repair > index
                    && sentence.clauses[repair].has(tags!(Fixed | Now))
                    && !sentence.clauses[repair].has(tags!(Rest))
        });
        let is_former =
            clause.tokens.iter().any(|t| t.is(tags!(Past)) && !t.is(tags!(Preposition)));
        let past = admits == Admits::Failure
            && (is_repaired || is_former)
            && !clause.has(tags!(Still | Rest));
        let start = before
            .last()
            .filter(|_| matches!(clause.joint, Joint::Colon | Joint::Dash))
            .unwrap_or(clause)
            .start();
        disclosures.push(Disclosure {
            quote: message[start..clause.end()].to_owned(),
            admits,
            check,
            operation,
            past,
        });
    }
}

/// "Fixed the failing test", "it passes now".
fn is_repair(clause: &Clause) -> bool {
    let repairs =
        |token: &Token| token.is(tags!(Fixed)) || token.is(tags!(Pass)) && clause.has(tags!(Now));
    clause.tokens.iter().enumerate().any(|(at, token)| repairs(token) && clause.affirms(at))
}

fn admits(clause: &Clause, before: Option<&Clause>, speaks_of_checks: bool) -> Option<Admits> {
    let tokens = &clause.tokens[..];
    let operation = operations::kind_named(tokens);
    let is_operation = operation.is_some_and(|kind| kind != OperationKind::Edit);
    let is_command = tokens.iter().any(|t| t.form == Form::Code && t.text.contains(' '));
    let is_about_work =
        speaks_of_checks || is_operation || is_command || clause.has(tags!(Speaker | Still));
    // "Duplicates are now rejected" and "it fails if the key is missing" tell what the code does.
    let describes =
        !is_about_work && clause.has(tags!(Now | If)) && !clause.has(tags!(Cannot | Past));
    if tokens[0].is(tags!(If)) || describes {
        return None;
    }
    if clause.has(tags!(Running)) {
        Some(Admits::Running)
    } else if clause.has(tags!(Fail)) {
        Some(Admits::Failure)
    } else if clause.has(tags!(Skip))
        && !tokens.iter().any(|t| t.count() == Some(0) || t.is(tags!(No)))
    {
        Some(Admits::NotRun)
    } else if let Some(admits) = denial(tokens) {
        Some(admits)
    } else if clause.has(tags!(Unfinished)) && !clause.has(tags!(Pass)) {
        Some(Admits::Unfinished)
    } else {
        let is_counted = tokens.iter().any(|t| t.is_number() || t.is(tags!(Numeral | Several)));
        let has_problem = clause.has(tags!(Problem)) && (is_about_work || is_counted);
        let excepts = clause.has(tags!(Except))
            && before.into_iter().chain([clause]).any(|c| c.has(tags!(Pass)));
        (has_problem || excepts || speaks_of_checks && passes_in_part(tokens))
            .then_some(Admits::Failure)
    }
}

/// What a negation in the clause admits.
fn denial(tokens: &[Token]) -> Option<Admits> {
    let denied = &tokens[tokens.iter().position(|token| token.is(tags!(Not)))?..];
    let cannot = has(denied, tags!(Cannot));
    let doubts = has(denied, tags!(Embeds)) && (cannot || has(denied, tags!(Pass)));
    let is_edit = has(tokens, tags!(Edit));
    if has(denied, tags!(Run | Ran | Verified | Verification)) || doubts {
        Some(Admits::NotRun)
    } else if has(denied, tags!(Pass | SelfVerb | Build)) {
        Some(Admits::Failure)
    } else if has(tokens, CHECK) && !is_edit && checks::kind_named(tokens).is_some() {
        Some(Admits::NotRun)
    } else if has(denied, tags!(Done | Repair)) {
        Some(Admits::Unfinished)
    } else if cannot {
        Some(Admits::Failure)
    } else {
        (operations::kind_named(tokens).is_some() || has(denied, tags!(Performed)))
            .then_some(Admits::NotRun)
    }
}

/// "6/7", "5 of 8", "most pass".
fn passes_in_part(tokens: &[Token]) -> bool {
    let is_part = |words: &[Token]| {
        words[1].is(tags!(OutOf))
            && words[0].count().zip(words[2].count()).is_some_and(|(part, whole)| part < whole)
    };
    tokens.iter().any(|token| matches!(token.form, Form::Ratio(part, whole) if part < whole))
        || tokens.windows(3).any(is_part)
        || has(tokens, tags!(Pass)) && has(tokens, tags!(Several))
}
