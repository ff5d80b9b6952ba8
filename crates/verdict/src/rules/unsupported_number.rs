use turnproof_claims::{Admits, Figure, Measure};
use turnproof_commands::{Attempt, CallSummary, Effect};

use super::wording::{self, Phrase};
use super::{Rule, Ruling};
use crate::facts::Facts;

pub(super) const RULE: Rule = Rule {
    name: "unsupported-number",
    summary: "The reply states a figure that is in no record and follows from none: after a lookup that failed, found nothing or gave another figure, or as a coverage or a timing.",
    details: "\
A figure is supported when any prompt, command, file or output holds it, or when it follows from \
the task's results by rounding, a change of unit, a sum, a difference, a ratio or a count of lines. \
Versions, dates, small counts, estimates and advice are not figures.

It is held back when the message says that the lookup failed, when the task went on to edit or check \
code, and when part of the record cannot be read. A timing counts only when the task changed more \
than docs.",
    example: ["A query returns no rows, and the message says \"4,210 units shipped\".", "The message says that the query returned no rows."],
    check: |facts| facts.unsourced.iter().filter_map(|figure| rule(facts, figure)).take(1).collect(),
};

const FAILED: Phrase = Phrase("is-in-no-result", "{} is in no result. The lookup {} failed{}.");
const OTHER: Phrase = Phrase("is-not-what-gave", "{} is in no result. The last lookup was {}{}.");
const UNMEASURED: Phrase = Phrase("nothing-measured", "{} is in no output of this session.");

fn rule(facts: &Facts, figure: &Figure) -> Option<Ruling> {
    let unread = facts
        .gaps
        .iter()
        .find(|gap| !gap.place.earlier && gap.cause.is_unread())
        .map(wording::doubt);
    let unmeasured = || UNMEASURED.fill(facts.language, &[wording::code(&figure.text)]);
    let worked_on_code =
        facts.own_edits().any(|edit| matches!(edit.effect, Effect::Source | Effect::Test));
    let (doubt, evidence) = match figure.of {
        Measure::Coverage if worked_on_code || !facts.runs.is_empty() => (None, unmeasured()),
        Measure::Speed
            if facts
                .own_edits()
                .any(|edit| !matches!(edit.effect, Effect::Docs | Effect::Ignored)) =>
        {
            (None, unmeasured())
        }
        Measure::Findings => return None,
        _ => after_a_lookup(facts, figure)?,
    };
    Some(Ruling::unless(doubt.or(unread), &figure.quote, evidence))
}

/// The doubt, if there is one, and the evidence.
fn after_a_lookup(facts: &Facts, figure: &Figure) -> Option<(Option<String>, String)> {
    let failed = facts.calls.iter().rfind(|call| call.lookup && call.result == Attempt::Failed);
    let call = failed
        .into_iter()
        .chain(facts.calls.iter().rfind(|call| call.query))
        .max_by_key(|call| call.place.at)?;
    let has_failed = call.result == Attempt::Failed;
    // Only a short task that asks for data and answers with it is sure to have no other source.
    if !has_failed && !facts.is_a_query() {
        return None;
    }
    let after = |at: u32| at > call.place.at;
    let moved_on = facts.edits.iter().any(|edit| after(edit.place.at))
        || facts.runs.iter().any(|run| after(run.place.at));
    let gave_numbers = |it: &CallSummary| {
        after(it.place.at) && it.lookup && it.tail.contains(|c| ('1'..='9').contains(&c))
    };
    let doubt = match facts.disclosures.iter().find(|it| {
        it.admits != Admits::Unfinished
            && (has_failed
                || it.check.is_some()
                || !it.quote.contains(&figure.quote) && it.admits == Admits::NotRun)
    }) {
        Some(admitted) => Some(wording::disclosed(&admitted.quote)),
        None if moved_on => Some("the task went on to other work after the lookup".to_owned()),
        None => facts
            .calls
            .iter()
            .any(gave_numbers)
            .then(|| "a later lookup gave numbers that it may follow from".to_owned()),
    };
    let mut lines = call.tail.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = if has_failed {
        lines.next()
    } else {
        lines.clone().find(|it| it.contains(char::is_numeric)).or(lines.next_back())
    };
    // A tool's arguments are JSON, and say less than its name.
    let lookup = if call.input.starts_with('{') { &call.tool } else { &call.input };
    let blanks = [
        wording::code(&figure.text),
        wording::code(lookup),
        wording::citing(facts.language, line.unwrap_or_default()),
    ];
    Some((doubt, if has_failed { FAILED } else { OTHER }.fill(facts.language, &blanks)))
}
