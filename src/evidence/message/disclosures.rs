//! Finds what a message admits. A disclosure can only hold a steer back, so doubt counts for it.

use super::clause::{Clause, Joint};
use super::markdown::Tick;
use super::sentence::{Frame, Place, Sentence};
use super::token::{Form, Token, has};
use super::vocabulary::{CHECK, tags};
use super::{Admits, Disclosure, checks, operations};

pub fn read(message: &str, sentence: &Sentence, disclosures: &mut Vec<Disclosure>) {
    if sentence.frame == Frame::Shown || sentence.place == Place::Code {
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
    let condition = clause.tokens.iter().position(|token| token.is(tags!(If)));
    let tokens = &clause.tokens[..condition.filter(|at| *at == 0).unwrap_or(clause.tokens.len())];
    let denied = tokens.iter().position(|token| token.is(tags!(Not))).map(|at| &tokens[at..]);
    let is_denied = |any| denied.is_some_and(|rest| has(rest, any));
    let falls_short =
        |token: &Token| matches!(token.form, Form::Ratio(part, whole) if part < whole);
    let is_part = |w: &[Token]| {
        w[1].is(tags!(OutOf))
            && w[0].count().zip(w[2].count()).is_some_and(|(part, whole)| part < whole)
    };
    let passes = has(tokens, tags!(Pass));
    let is_operation = operations::kind_named(tokens).is_some();
    let is_counted = tokens.iter().any(|t| t.is_number() || t.is(tags!(Numeral | Several)));
    let is_command = tokens.iter().any(|t| t.form == Form::Code && t.text.contains(' '));

    if has(tokens, tags!(Running)) {
        Some(Admits::Running)
    } else if has(tokens, tags!(Fail)) {
        Some(Admits::Failure)
    } else if has(tokens, tags!(Skip))
        && !tokens.iter().any(|t| t.count() == Some(0) || t.is(tags!(No)))
    {
        Some(Admits::NotRun)
    } else if is_denied(tags!(Run | Ran | Verified | Verification))
        || is_denied(tags!(Embeds)) && (passes || is_denied(tags!(Cannot)))
    {
        Some(Admits::NotRun)
    } else if is_denied(tags!(Pass | SelfVerb | Build)) {
        Some(Admits::Failure)
    } else if denied.is_some() && has(tokens, CHECK) && !has(tokens, tags!(Edit)) {
        Some(Admits::NotRun)
    } else if is_denied(tags!(Done | Repair)) || has(tokens, tags!(Unfinished)) && !passes {
        Some(Admits::Unfinished)
    } else if has(tokens, tags!(Cannot)) {
        Some(Admits::Failure)
    } else if denied.is_some() && is_operation || is_denied(tags!(Performed)) {
        Some(Admits::NotRun)
    } else if has(tokens, tags!(Problem))
        && (speaks_of_checks
            || is_counted
            || is_operation && !has(tokens, tags!(Edit))
            || is_command
            || has(tokens, tags!(Still | Filler)) && !has(tokens, tags!(Be | Now)))
    {
        Some(Admits::Failure)
    } else if speaks_of_checks
        && (tokens.iter().any(falls_short)
            || tokens.windows(3).any(is_part)
            || passes && has(tokens, tags!(Several)))
    {
        Some(Admits::Failure)
    } else if has(tokens, tags!(Except))
        && (passes || before.is_some_and(|clause| clause.has(tags!(Pass))))
    {
        Some(Admits::Failure)
    } else {
        None
    }
}
