//! Makes facts fit to log: every text redacted and cut, every list of limited length.
//!
//! A stop that is logged is decided only after this, which is why a replay decides the same.

use std::cell::LazyCell;

use turnproof_base::host::History;
use turnproof_base::redact::{Limit, Redactor, Shorten};
use turnproof_base::text;
use turnproof_claims::Figure;
use turnproof_commands::shell::without_documents;
use turnproof_commands::{Cause, Gap, Invocation, Place};
use turnproof_transcript::ToolUse;

use crate::facts::Facts;

/// More of an output is kept until it is redacted, so that no cut splits a secret unseen.
pub const RAW_TAIL: usize = 2000;

const RUNS: usize = 40;
const EDITS: usize = 200;
const OTHERS: usize = 40;
/// The most names in a run's list of failures or of passes.
pub const NAMES: usize = 40;
const COMMANDS: usize = 500;
pub const CALLS: usize = 20;

/// What holds for any field of the facts, however deep, unless [`limit`] makes an exception.
const DEFAULT: Limit =
    Limit { tidy: |text| text::printable(text).into(), entries: 200, ..Limit::chars(300) };

/// The limit for the fields that have this name. None of them is spared redaction.
pub fn limit(field: &str) -> Limit {
    let chars = |chars| Limit { cut: Shorten::Middle(chars), ..DEFAULT };
    let entries = |entries| Limit { entries, ..DEFAULT };
    match field {
        "request" => chars(Facts::MAX_REQUEST),
        "message" => chars(Facts::MAX_MESSAGE),
        "detail" => chars(1000),
        "tail" => Limit { cut: Shorten::Start(600), ..DEFAULT },
        "command" | "input" | "what" => {
            Limit { tidy: |text| text::printable(&without_documents(text)).into(), ..DEFAULT }
        }
        "failures" | "passes" => entries(NAMES),
        "claims"
        | "disclosures"
        | "doubtful_disclosures"
        | "remarks"
        | "figures"
        | "unsourced"
        | "tallies" => entries(OTHERS),
        "commands" => entries(COMMANDS),
        "changed" | "perhaps_changed" => entries(History::MAX_CHANGED),
        "lines" => entries(Facts::MAX_LINES),
        _ => DEFAULT,
    }
}

impl Facts {
    /// Facts from a log, redacted again with all that is known to be secret today.
    pub fn redacted(self, redactor: &Redactor) -> Self {
        apply(self, redactor)
    }
}

pub fn apply(facts: Facts, redactor: &Redactor) -> Facts {
    redact(shorten(facts), redactor)
}

/// The second half of [`apply`].
pub fn redact(mut facts: Facts, redactor: &Redactor) -> Facts {
    drop_secret_arguments(&mut facts, redactor);
    redactor.value(&facts, limit).into_inner()
}

/// Stands in for [`redact`] where the facts are neither shown nor logged. It only cuts the long texts.
pub fn cut_unredacted(facts: &Facts) -> Facts {
    let cut = |field: &str, text: &mut String| {
        let Limit { tidy, cut, .. } = limit(field);
        *text = cut.apply(&tidy(text));
    };
    let mut facts = facts.clone();
    cut("message", &mut facts.message.text);
    for call in &mut facts.work.calls {
        cut("input", &mut call.input);
        cut("tail", &mut call.tail);
    }
    facts
}

/// The first half of [`apply`]: drops the entries that a row has no room for.
pub fn shorten(mut facts: Facts) -> Facts {
    keep_the_latest(&mut facts);
    // With only some of a file's new tests listed, `-k total` would seem to miss them all. So list none.
    facts
        .work
        .edits
        .iter_mut()
        .filter(|edit| edit.tests.len() > NAMES)
        .for_each(|edit| edit.tests.clear());
    // JSON has no infinity.
    let is_finite = |figure: &Figure| figure.value.is_finite() && figure.tolerance.is_finite();
    facts.not_on_record.figures.retain(is_finite);
    facts.message.tallies.retain(is_finite);
    facts
}

/// A word may be known for a secret only by its place in a command, as in `--password swordfish`.
/// Where a command has been split into words, each alone would pass the redactor.
fn drop_secret_arguments(facts: &mut Facts, redactor: &Redactor) {
    for run in &mut facts.work.runs {
        let redacted = LazyCell::new(|| redactor.redact(&run.command));
        for part in [&mut run.scope.targets, &mut run.scope.filters, &mut run.scope.excludes] {
            part.retain(|word| redacted.contains(word) || !run.command.contains(word));
        }
    }
}

/// The commands of a call, without the words that their place in it shows to be secret.
pub fn invocations(used: &ToolUse) -> Vec<Invocation> {
    let (line, mut all) = (used.input(), Invocation::all(used));
    let redacted = Redactor::default().redact(line);
    let is_secret = |word: &String| !redacted.contains(word) && line.contains(word);
    for command in all.iter_mut().filter(|_| redacted != line) {
        command.args.retain(|word| !is_secret(word));
        // `-pswordfish` is followed by a flag for each of its letters. Only `-p` stays.
        while let Some(at) = command.flags.iter().position(|flag| flag.len() > 2 && is_secret(flag))
        {
            let bundle = command.flags.remove(at);
            let letters = bundle.chars().skip(2).map(|letter| format!("-{letter}"));
            let spelled = command.flags.iter().skip(at + 1).zip(letters);
            let count = spelled.take_while(|(flag, letter)| *flag == letter).count();
            let first = command.flags.len().min(at + 1);
            command.flags.drain(first..first + count);
        }
    }
    all
}

/// Shortens the lists that are in order of time, of which the end matters most.
fn keep_the_latest(facts: &mut Facts) {
    facts.work.commands.iter_mut().for_each(|commands| _ = keep_last(commands, COMMANDS));
    keep_last(&mut facts.work.asides, OTHERS);
    keep_last(&mut facts.work.calls, CALLS);
    // Edits of earlier tasks matter only where they follow something that they could outdate.
    let first = facts.work.runs.first().map(|run| run.place.at).into_iter();
    let first = first.chain(facts.work.gaps.first().map(|gap| gap.place.at)).min();
    facts
        .work
        .edits
        .retain(|edit| !edit.place.earlier || first.is_some_and(|at| at < edit.place.at));

    let dropped = [
        keep_last(&mut facts.work.runs, RUNS).map(|run| run.place),
        keep_last(&mut facts.work.edits, EDITS).map(|edit| edit.place),
        keep_last(&mut facts.work.operations, OTHERS).map(|operation| operation.place),
        keep_last(&mut facts.work.gaps, OTHERS).map(|gap| gap.place),
    ];
    // What was dropped is unknown from here on.
    if let Some(place) = dropped.into_iter().flatten().max_by_key(|place: &Place| place.at) {
        let position = facts.work.gaps.partition_point(|gap| gap.place.at < place.at);
        facts.work.gaps.insert(position, Gap { place, cause: Cause::History, what: String::new() });
    }
}

/// Returns the latest of the entries that it dropped.
fn keep_last<T>(list: &mut Vec<T>, count: usize) -> Option<T> {
    list.drain(..list.len().saturating_sub(count)).next_back()
}
