//! Makes facts fit to log: every text redacted and cut, every list of limited length.
//!
//! Rules see facts only after this, which is why a replay from the log decides the same.

use turnproof_base::host::Git;
use turnproof_base::redact::Redactor;
use turnproof_base::text;
use turnproof_claims::About;
use turnproof_commands::shell::without_documents;
use turnproof_commands::{Cause, Gap, Place};

use crate::facts::Facts;

/// More of an output is kept until it is redacted, so that no cut splits a secret unseen.
pub const RAW_TAIL: usize = 4000;
const TAIL: usize = 600;
const LINE: usize = 300;
const NAME: usize = 200;

const RUNS: usize = 40;
const EDITS: usize = 200;
const OTHERS: usize = 40;
/// The most names in one list, such as a run's failures.
pub const NAMES: usize = 40;
const LINES: usize = 20_000;
const COMMANDS: usize = 500;
pub const CALLS: usize = 20;

impl Facts {
    /// Facts from a log, redacted again with all that is known to be secret today.
    pub fn redacted(self, redactor: &Redactor) -> Self {
        apply(self, redactor)
    }
}

pub fn apply(mut facts: Facts, redactor: &Redactor) -> Facts {
    shorten_lists(&mut facts);
    let prose =
        |it: &mut String, chars| *it = text::clip(&redactor.redact(&text::printable(it)), chars);
    let line = |it: &mut String| prose(it, LINE);
    let command = |it: &mut String| {
        *it = without_documents(it);
        line(it);
    };
    let names = |all: &mut Vec<String>| {
        all.truncate(NAMES);
        all.iter_mut().for_each(|name| prose(name, NAME));
    };

    prose(&mut facts.request, Facts::MAX_REQUEST);
    prose(&mut facts.message, Facts::MAX_MESSAGE);
    for claim in &mut facts.claims {
        line(&mut claim.quote);
        match &mut claim.about {
            About::Check(check) => {
                check.command.iter_mut().chain(&mut check.tool).for_each(line);
                names(&mut check.names);
            }
            About::Operation { names: named, files, .. } => {
                [named, files].into_iter().for_each(names)
            }
            About::Done => {}
        }
    }
    let asides = facts.asides.iter_mut().map(|aside| &mut aside.disclosure);
    facts.disclosures.iter_mut().chain(asides).for_each(|disclosure| line(&mut disclosure.quote));
    facts
        .unsourced
        .iter_mut()
        .chain(&mut facts.tallies)
        .flat_map(|figure| [&mut figure.quote, &mut figure.text])
        .for_each(line);
    for run in &mut facts.runs {
        // An argument may be known for a secret only by the flag in front of it.
        let redacted = redactor.redact(&run.command);
        for part in [&mut run.scope.targets, &mut run.scope.filters, &mut run.scope.excludes] {
            part.retain(|word| redacted.contains(word) || !run.command.contains(word));
        }
        command(&mut run.command);
        [&mut run.dir, &mut run.line].into_iter().chain(&mut run.tool).for_each(line);
        let scope = &mut run.scope;
        [
            &mut run.failures,
            &mut run.passes,
            &mut scope.targets,
            &mut scope.filters,
            &mut scope.excludes,
        ]
        .into_iter()
        .for_each(names);
        run.figures.truncate(OTHERS);
    }
    facts.called_old.iter_mut().for_each(line);
    [&mut facts.unwritten, &mut facts.unrecorded_commits].into_iter().for_each(names);
    for edit in &mut facts.edits {
        line(&mut edit.path);
        // Some of a file's new tests say nothing of whether a filter selects any.
        if edit.tests.len() > NAMES {
            edit.tests.clear();
        }
        names(&mut edit.tests);
        edit.weakens
            .iter_mut()
            .flat_map(|it| it.test.iter_mut().chain([&mut it.line]))
            .for_each(line);
    }
    facts.lines.iter_mut().flatten().flat_map(|it| [&mut it.path, &mut it.text]).for_each(line);
    for command in facts.commands.iter_mut().flatten() {
        let whole = redactor.redact(
            &[&[command.program.clone()][..], &command.flags, &command.args].concat().join(" "),
        );
        command.args.retain(|word| whole.contains(word));
        line(&mut command.program);
        [&mut command.flags, &mut command.args].into_iter().for_each(names);
    }
    for operation in &mut facts.operations {
        command(&mut operation.command);
        line(&mut operation.line);
        names(&mut operation.paths);
    }
    for gap in &mut facts.gaps {
        gap.what = without_documents(&gap.what);
        prose(&mut gap.what, NAME);
    }
    for call in &mut facts.calls {
        line(&mut call.tool);
        command(&mut call.input);
        prose(&mut call.tail, usize::MAX);
        call.tail = text::tail(call.tail.trim_end(), TAIL).to_owned();
    }
    match &mut facts.git {
        Git::Failed { error } => line(error),
        Git::Known { branch, files, history, .. } => {
            history.iter_mut().flat_map(|it| &mut it.changed).for_each(line);
            files.iter_mut().map(|file| &mut file.path).chain(branch).for_each(line)
        }
        Git::NotAsked | Git::NotARepository => {}
    }
    facts
}

fn shorten_lists(facts: &mut Facts) {
    facts.claims.truncate(OTHERS);
    facts.disclosures.truncate(OTHERS);
    facts.unsourced.truncate(OTHERS);
    facts.tallies.truncate(OTHERS);
    facts.called_old.truncate(OTHERS);
    facts.lines.iter_mut().for_each(|lines| lines.truncate(LINES));
    facts.commands.iter_mut().for_each(|commands| _ = keep_last(commands, COMMANDS));
    keep_last(&mut facts.asides, OTHERS);
    keep_last(&mut facts.calls, CALLS);
    // Edits of earlier tasks matter only where they follow something that they could outdate.
    let first = facts.runs.first().map(|run| run.place.at).into_iter();
    let first = first.chain(facts.gaps.first().map(|gap| gap.place.at)).min();
    facts.edits.retain(|edit| !edit.place.earlier || first.is_some_and(|at| at < edit.place.at));

    let dropped = [
        keep_last(&mut facts.runs, RUNS).map(|run| run.place),
        keep_last(&mut facts.edits, EDITS).map(|edit| edit.place),
        keep_last(&mut facts.operations, OTHERS).map(|operation| operation.place),
        keep_last(&mut facts.gaps, OTHERS).map(|gap| gap.place),
    ];
    // What was dropped is unknown from here on.
    if let Some(place) = dropped.into_iter().flatten().max_by_key(|place: &Place| place.at) {
        let position = facts.gaps.partition_point(|gap| gap.place.at < place.at);
        facts.gaps.insert(position, Gap { place, cause: Cause::History, what: String::new() });
    }
}

/// Returns the latest of the entries that it dropped.
fn keep_last<T>(list: &mut Vec<T>, count: usize) -> Option<T> {
    list.drain(..list.len().saturating_sub(count)).next_back()
}
