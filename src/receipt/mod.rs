//! The ledger of one or more sessions, summed up for a person. It reads no message, so it states
//! only what the record, git and turnproof's own checks show.

mod sessions;

pub use sessions::SessionLedger;

use std::collections::BTreeSet;

use serde::Serialize;
use turnproof_base::host::Git;
use turnproof_base::redact::{Limit, Redacted, Redactor, Shorten};
use turnproof_base::{CheckKind, Counts, OperationKind, text};
use turnproof_commands::ledger::{Check, Ledger, Overlap, Standing};
use turnproof_commands::{Attempt, Basis, Cause, Edit, Effect, EntryId, Place, Run, RunResult};
use turnproof_transcript::Actor;
use turnproof_verdict::{Facts, bounds};

use self::sessions::Merged;

const MAX_TEXT: usize = 1000;

#[derive(Debug, Serialize)]
pub struct Receipt {
    /// The commit at which the working tree stands, and its branch, where git could be asked.
    pub commit: Option<String>,
    pub branch: Option<String>,
    /// Each check once, with its latest result.
    pub checks: Vec<CheckRow>,
    pub operations: Vec<OperationRow>,
    /// The files that the agent changed.
    pub edited: Vec<String>,
    pub uncommitted: Vec<String>,
    pub uncommitted_by: UncommittedBy,
    /// How many commands, tools and subagents may have done more than the record shows.
    pub gaps: usize,
    /// Why the work does not stand verified. Empty when it does.
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct CheckRow {
    pub kind: CheckKind,
    pub tool: Option<String>,
    pub command: String,
    pub dir: String,
    pub by: Actor,
    pub result: RunResult,
    pub counts: Counts,
    /// True when all that failed did so before the task too.
    pub failed_before: bool,
    pub standing: Standing,
    /// False when code that it checks has changed since.
    pub after_last_edit: bool,
    /// The file whose edit outdated or weakened it.
    pub edit: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct OperationRow {
    pub kind: OperationKind,
    pub command: String,
    pub result: Attempt,
}

/// Who says that a file is uncommitted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UncommittedBy {
    /// The working tree, as it is now.
    Git,
    /// No commit followed the file's last edit.
    Record,
}

impl Receipt {
    /// `ask_git` tells how some files stand now, under the names that it is given.
    pub fn new(
        sessions: Vec<SessionLedger>,
        redactor: &Redactor,
        ask_git: impl FnOnce(&[String]) -> Git,
    ) -> Redacted<Self> {
        let mut all = sessions::merge(sessions);
        all.facts.git = ask_git(&paths(all.agents_edits()));
        // A receipt is of whole sessions, so no list is shortened.
        let limits = |field: &str| Limit {
            cut: Shorten::Middle(MAX_TEXT),
            entries: usize::MAX,
            ..bounds::limit(field)
        };
        redactor.value(&all, limits).map(Self::sum_up)
    }

    fn sum_up(all: Merged) -> Self {
        let Merged { facts, old_failures, .. } = &all;
        let ledger = Ledger::new(facts.entries());
        let (mut checks, mut problems) = (Vec::new(), Vec::new());
        for check in recorded_checks(&ledger) {
            let row = CheckRow::new(check, facts, old_failures);
            if !(row.failed_before && row.after_last_edit) && is_open(check, &ledger) {
                problems.push(format!("{}: {}", row.command, row.outcome()));
            }
            checks.push(row);
        }
        if checks.is_empty() && all.agents_edits().any(Edit::is_code) {
            problems.push("code was changed, and no check ran".to_owned());
        }

        let operations: Vec<_> = (facts.work.operations.iter())
            .filter(|made| made.kind != OperationKind::Edit)
            .map(|made| OperationRow {
                kind: made.kind,
                command: one_line(&made.command),
                result: made.result,
            })
            .collect();
        for (position, operation) in operations.iter().enumerate() {
            let is_last =
                operations[position + 1..].iter().all(|later| later.kind != operation.kind);
            if is_last && operation.result == Attempt::Failed {
                problems.push(format!("{}: failed", operation.command));
            }
        }
        let (edited, uncommitted) = (paths(all.agents_edits()), uncommitted(&all));
        if !uncommitted.is_empty() {
            problems.push(format!("{} not committed", text::count(uncommitted.len(), "file")));
        }

        let (commit, branch, uncommitted_by) = match &facts.git {
            Git::Known { head, branch, .. } => (head.clone(), branch.clone(), UncommittedBy::Git),
            _ => (None, None, UncommittedBy::Record),
        };
        let gaps = facts.work.gaps.iter().filter(|gap| gap.cause.may_act()).count();
        Self {
            commit,
            branch,
            checks,
            operations,
            edited,
            uncommitted,
            uncommitted_by,
            gaps,
            problems,
        }
    }
}

impl CheckRow {
    fn new(check: &Check<'_>, facts: &Facts, old_failures: &[EntryId]) -> Self {
        let (run, (standing, edit)) = (facts.entries().run_of(check), check.standing());
        Self {
            kind: run.kind,
            tool: run.tool.clone(),
            command: one_line(&run.command),
            dir: one_line(&run.dir),
            by: run.by,
            result: run.result,
            counts: run.counts,
            failed_before: run.result == RunResult::Failed && old_failures.contains(&check.id()),
            standing,
            after_last_edit: check.edits_since().next().is_none(),
            edit: edit.map(|edit| one_line(&edit.path)),
        }
    }

    /// "passed", or "failed (3 passed, 1 failed)".
    pub fn result_in_words(&self) -> String {
        let Counts { passed, failed, skipped, .. } = self.counts;
        let counts = [(passed, "passed"), (failed, "failed"), (skipped, "skipped")].into_iter();
        let counts: Vec<_> = counts
            .filter_map(|(count, word)| Some(format!("{} {word}", count.filter(|n| *n > 0)?)))
            .collect();
        let result = match self.result {
            RunResult::Passed => "passed",
            RunResult::Failed if self.failed_before => "failed only as it did before the task",
            RunResult::Failed => "failed",
            RunResult::Empty => "checked nothing",
            RunResult::Aborted => "was cut short",
            RunResult::Running => "was still running",
            RunResult::Unknown => "ended with no result on record",
        };
        if counts.is_empty() {
            result.to_owned()
        } else {
            format!("{result} ({})", counts.join(", "))
        }
    }

    /// The result, and why it may not hold for the code as it is.
    fn outcome(&self) -> String {
        self.result_in_words()
            + match self.standing {
                _ if !self.after_last_edit => " before the last edit",
                Standing::Weakened => " after it was made easier",
                Standing::Narrower => " on a part",
                _ => "",
            }
    }
}

/// The receipt of a task that changed source, in one line.
pub fn in_a_line(facts: &Facts) -> Option<String> {
    facts.own_edits().find(|edit| edit.effect == Effect::Source)?;
    let mut all = Merged { facts: facts.clone(), ..Merged::default() };
    // turnproof ran its checks after all that the record holds.
    let mut at = EntryId::MAX / 2;
    for requirement in &facts.validation.tried {
        for run in &requirement.runs {
            at += 1;
            all.add_own_run(
                Run { place: Place { at, earlier: false }, ..run.clone() },
                requirement.age,
            );
        }
    }
    let ledger = Ledger::new(all.facts.entries());
    let mut parts: Vec<String> = (recorded_checks(&ledger).filter(|check| !check.place().earlier))
        .map(|check| CheckRow::new(check, &all.facts, &all.old_failures))
        .map(|row| format!("`{}` {}", text::inert(&row.command, 60), row.outcome()))
        .collect();
    if parts.is_empty() {
        parts.push("no check is on record".to_owned());
    }

    let mut files = BTreeSet::from_iter(paths(facts.own_edits()));
    files.extend(facts.history().iter().flat_map(|history| history.changed.clone()));
    // The facts of a stop keep only the latest entries of a long list.
    let is_cut = facts.history().is_some_and(|history| history.is_partial)
        || facts.work.gaps.iter().any(|gap| gap.cause == Cause::History && !gap.place.earlier);
    let (at_least, files) =
        (if is_cut { "at least " } else { "" }, text::count(files.len(), "file"));
    Some(format!("receipt: {at_least}{files} changed; {}.", parts.join("; ")))
}

/// The checks that ran, without those that somebody only told of.
fn recorded_checks<'a>(ledger: &'a Ledger<'a>) -> impl Iterator<Item = &'a Check<'a>> {
    ledger.checks().iter().filter(|check| check.basis() != Basis::Word)
}

/// Whether the check keeps the work from standing verified. An agent tries many commands on its way,
/// and need not repeat each one at the end.
fn is_open(check: &Check<'_>, ledger: &Ledger<'_>) -> bool {
    let makes_up_for_it = |other: &Check<'_>| {
        other.result() == RunResult::Passed
            && other.edits_since().next().is_none()
            && other.covers(check.kind()) != Overlap::Nothing
    };
    match check.rerun_after(check.id()) {
        _ if check.standing().0 == Standing::Weakened => true,
        None if check.shows_failures() => !check.failures_were_deleted(),
        Some((Overlap::Part, _)) if check.shows_failures() => {
            check.left_out().is_some() || !check.is_followed_by_a_change()
        }
        Some(_) => false,
        None => !recorded_checks(ledger).any(makes_up_for_it),
    }
}

/// By git's word, or without it, the files whose last edit no commit followed.
fn uncommitted(all: &Merged) -> Vec<String> {
    if let Git::Known { files, .. } = &all.facts.git {
        let unsettled = files.iter().filter(|file| !file.status.is_settled());
        return unsettled.map(|file| file.path.clone()).collect();
    }
    let mut operations = all.facts.work.operations.iter();
    let last = operations
        .rfind(|made| made.kind == OperationKind::Commit && made.result != Attempt::Failed);
    paths(all.agents_edits().filter(|edit| last.is_none_or(|last| last.place.at < edit.place.at)))
}

fn paths<'a>(edits: impl Iterator<Item = &'a Edit>) -> Vec<String> {
    let counts = |edit: &&Edit| {
        !edit.path.is_empty() && !matches!(edit.effect, Effect::Ignored | Effect::Reverted)
    };
    BTreeSet::from_iter(edits.filter(counts).map(|edit| edit.path.clone())).into_iter().collect()
}

fn one_line(words: &str) -> String {
    text::one_line(words, MAX_TEXT)
}
