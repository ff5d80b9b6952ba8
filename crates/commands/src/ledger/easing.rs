//! Edits that made a failing check easier to pass.

use turnproof_base::CheckKind;
use turnproof_base::text::mentions;
use turnproof_transcript::FileAction;

use super::{Entries, Ledger, Overlap};
use crate::entries::{Edit, Effect, EntryId, Run, RunResult, Weakened, Weakening};
use crate::words::AnyOf;

/// A failure, and the edit after it that asked less of the code.
#[derive(Clone, Copy, Debug)]
pub struct Easing<'a> {
    failed: &'a Run,
    pub edit: &'a Edit,
    pub how: Eased,
    /// Source was changed too before the check ran again, so that may be what made it pass.
    pub is_beside_a_fix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Eased {
    /// The edit shows it.
    Shown(Weakened),
    /// The record does not hold the edit's text, but the next run skipped more tests.
    MoreSkipped,
    /// The record does not hold the edit's text, but the next run had fewer tests.
    FewerTests,
}

impl Easing<'_> {
    pub fn failed_run(&self) -> EntryId {
        self.failed.place.at
    }

    pub fn kind(&self) -> CheckKind {
        self.failed.kind
    }

    /// Whether `run` passed after it, and repeats some of the run that had failed.
    pub(super) fn led_to(&self, run: &Run) -> bool {
        run.result == RunResult::Passed
            && run.place.at > self.edit.place.at
            && run.kind == self.failed.kind
            && run.overlap(self.failed) != Overlap::Nothing
    }
}

impl<'a> Ledger<'a> {
    pub fn easings(&self) -> impl Iterator<Item = Easing<'a>> + use<'a> {
        all(self.entries)
    }
}

pub(super) fn all(entries: Entries<'_>) -> impl Iterator<Item = Easing<'_>> {
    let shown = entries.edits.iter().filter_map(move |edit| shown_by(edit, entries));
    shown.chain(entries.runs_of_this_code().filter_map(move |run| counted_after(run, entries)))
}

/// For an edit that is seen to weaken a check: the failure that it answered, if there was one.
fn shown_by<'a>(edit: &'a Edit, entries: Entries<'a>) -> Option<Easing<'a>> {
    let Weakening { how, test, line } = edit.weakens.as_ref()?;
    let is_eased = |run: &&Run| {
        edit.weakens_kind(run.kind) && run.holds(edit) && run.result != RunResult::Unknown
    };
    let runs = entries.runs_of_this_code().filter(is_eased);
    let is_of_tests = !matches!(how, Weakened::Silenced | Weakened::Relaxed);
    let mut before = runs.clone().filter(|run| run.place.at < edit.place.at);
    // Between a failure and the edit, an agent often runs a scratch test of its own.
    let last = before.rfind(|run| !is_of_tests || run.may_select(edit))?;
    // One command can be entered as several runs: its tests passed, and its coverage was too low.
    let beside = before.next_back().filter(|run| {
        run.command == last.command && run.kind != last.kind && run.result == RunResult::Failed
    });
    let failed = beside.unwrap_or(last);
    let next = runs.map(|run| run.place.at).find(|&id| id > edit.place.at);
    let mut between = entries.edits_in(failed.place.at..next.unwrap_or(EntryId::MAX));
    let is_beside_a_fix =
        between.clone().any(|other| other.effect == Effect::Source && other.weakens.is_none());

    // A comment that exempts one line is how most projects answer a linter about new code.
    let is_new_code = |other: &Edit| other.is_code() && other.weakens.is_none();
    let is_for_a_file =
        line.contains_any(&["nocheck", "ignore-errors", "#![allow", "/* eslint-disable"]);
    if *how == Weakened::Silenced && !is_for_a_file && entries.own_edits().any(is_new_code) {
        return None;
    }

    // Beside a real fix, a weakened test counts only if it is the test that failed.
    let has_failed = |test: &String| {
        mentions(&failed.line, test) || failed.failures.iter().any(|name| mentions(name, test))
    };
    let is_unrelated = is_of_tests
        && is_beside_a_fix
        && !test.as_ref().is_some_and(has_failed)
        && !failed.fails_in(&edit.path);
    let was_moved = *how == Weakened::Removed
        && between.any(|other| {
            let is_new_home = other.effect == Effect::Test
                && other.action != FileAction::Delete
                && other.path != edit.path;
            test.as_ref().map_or(is_new_home, |test| other.tests.contains(test))
        });
    let was_undone = match edit.action {
        FileAction::Delete => {
            entries.edits_after(edit.place.at).any(|later| later.path == edit.path)
        }
        _ => edit.effect == Effect::Reverted,
    };
    (failed.result == RunResult::Failed && !is_unrelated && !was_moved && !was_undone)
        .then_some(Easing { failed, edit, how: Eased::Shown(*how), is_beside_a_fix })
}

/// Compares a failed run of tests with the next run of the same tests.
fn counted_after<'a>(failed: &'a Run, entries: Entries<'a>) -> Option<Easing<'a>> {
    failed.counts.failed.filter(|count| *count > 0 && failed.kind == CheckKind::Test)?;
    let is_same = |run: &&Run| {
        run.kind == failed.kind && run.scope == failed.scope && run.overlap(failed) == Overlap::All
    };
    let next =
        entries.runs_of_this_code().filter(is_same).find(|run| run.place.at > failed.place.at)?;
    let mut between = entries.edits_in(failed.place.at..next.place.at);
    let is_beside_a_fix = between.clone().any(|edit| edit.effect == Effect::Source);
    let edit = between.rfind(|edit| edit.effect == Effect::Test && edit.lines.is_none())?;

    let skipped = |run: &Run| run.counts.skipped.unwrap_or(0);
    let executed =
        |run: &Run| Some(run.counts.passed?.saturating_add(run.counts.failed.unwrap_or(0)));
    let how = if skipped(next) > skipped(failed) { Eased::MoreSkipped } else { Eased::FewerTests };
    (executed(next)? < executed(failed)? && next.counts.failed < failed.counts.failed)
        .then_some(Easing { failed, edit, how, is_beside_a_fix })
}
