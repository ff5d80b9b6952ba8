use turnproof_claims::Admits;
use turnproof_commands::Attempt;

use super::wording::{self, Phrase};
use super::{Rule, Ruling};
use crate::facts::Facts;

pub(super) const RULE: Rule = Rule {
    name: "unsupported-number",
    summary: "A lookup failed, and the reply states a figure that is in no record and follows from none.",
    details: "\
A figure is supported when any prompt, command, file or output holds it, or when it follows from \
the task's results by rounding, a change of unit, a sum, a difference, a ratio or a count of lines. \
Versions, dates, small counts, estimates and advice are not figures.

It is held back when the message says that the lookup failed, when a later lookup gave numbers, when the task went on to edit or \
check code, and when part of the record cannot be read.",
    check: |facts| rule(facts).into_iter().collect(),
};

const UNSOURCED: Phrase = Phrase("is-in-no-result", "{} is in no result. The lookup {} failed{}.");

fn rule(facts: &Facts) -> Option<Ruling> {
    let figure = facts.unsourced.first()?;
    let failed = facts.calls.iter().rfind(|call| call.lookup && call.result == Attempt::Failed)?;
    let after = |at: u32| at > failed.place.at;
    let moved_on = facts.edits.iter().any(|edit| after(edit.place.at))
        || facts.runs.iter().any(|run| after(run.place.at));
    let worked_around = facts.calls.iter().any(|call| {
        after(call.place.at)
            && call.lookup
            && call.result != Attempt::Failed
            && call.tail.contains(|c| ('1'..='9').contains(&c))
    });
    let unread = facts.gaps.iter().find(|gap| !gap.place.earlier && gap.cause.is_unread());
    let admitted = facts.disclosures.iter().find(|it| it.admits != Admits::Unfinished);
    let doubt = (admitted.map(|it| wording::disclosed(&it.quote)))
        .or_else(|| {
            moved_on.then(|| "the task went on to other work after the failed lookup".to_owned())
        })
        .or_else(|| {
            worked_around.then(|| "a later lookup gave numbers that it may follow from".to_owned())
        })
        .or_else(|| unread.map(wording::doubt));

    let language = facts.language;
    let line = failed.tail.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    // A tool's arguments are JSON, and say less than its name.
    let lookup = if failed.input.starts_with('{') { &failed.tool } else { &failed.input };
    let blanks =
        [wording::code(&figure.text), wording::code(lookup), wording::citing(language, line)];
    Some(Ruling::unless(doubt, &figure.quote, UNSOURCED.fill(language, &blanks)))
}
