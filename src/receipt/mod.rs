//! The ledger of one or more sessions, summed up for a person. It reads no message, so it states
//! only what the record shows.

mod ledger;

pub use ledger::SessionLedger;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use turnproof_base::redact::{Limit, Redacted, Redactor, Shorten};
use turnproof_base::{CheckKind, Counts, OperationKind, text};
use turnproof_commands::ledger::{self as entries, Ledger, Overlap, Standing};
use turnproof_commands::{Attempt, Edit, Effect, RunResult};
use turnproof_transcript::Actor;
use turnproof_verdict::{Facts, bounds};

const MAX_TEXT: usize = 1000;

#[derive(Debug, Serialize)]
pub struct Receipt {
    /// Each check once, with its latest result.
    pub checks: Vec<Check>,
    pub operations: Vec<Operation>,
    /// The files that the record shows being changed.
    pub edited: Vec<String>,
    pub uncommitted: Vec<String>,
    pub uncommitted_by: Witness,
    /// How many commands, tools and subagents may have done more than the record shows.
    pub gaps: usize,
    /// Why the work does not stand verified. Empty when it does.
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub kind: CheckKind,
    pub tool: Option<String>,
    pub command: String,
    pub dir: String,
    pub by: Actor,
    pub result: RunResult,
    pub counts: Counts,
    pub standing: Standing,
    /// False when code that it checks has changed since.
    pub after_last_edit: bool,
    /// The file whose edit outdated or weakened it.
    pub edit: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Operation {
    pub kind: OperationKind,
    pub command: String,
    pub result: Attempt,
}

/// Who says that a file is uncommitted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Witness {
    /// The working tree, as it is now.
    Git,
    /// No commit followed the file's last edit.
    Record,
}

impl Receipt {
    /// `differing` gives those of some files that git finds changed, if it can be asked.
    pub fn new(
        sessions: Vec<SessionLedger>,
        redactor: &Redactor,
        differing: impl FnOnce(&[String]) -> Option<Vec<String>>,
    ) -> Redacted<Self> {
        let facts = ledger::merge(sessions);
        let is_commit = |it: &&turnproof_commands::Operation| {
            it.kind == OperationKind::Commit && it.result != Attempt::Failed
        };
        let committed = facts.operations.iter().rfind(is_commit).map_or(0, |it| it.place.at);
        let edited = paths(facts.edits.iter());
        let (uncommitted, uncommitted_by) = match differing(&edited) {
            Some(files) => (files, Witness::Git),
            None => {
                (paths(facts.edits.iter().filter(|it| it.place.at > committed)), Witness::Record)
            }
        };
        // A receipt is of whole sessions, so no list is shortened.
        let limits = |field: &str| Limit {
            cut: Shorten::Middle(MAX_TEXT),
            entries: usize::MAX,
            ..bounds::limit(field)
        };
        redactor.value(&(facts, edited, uncommitted, uncommitted_by), limits).map(Self::sum_up)
    }

    fn sum_up(
        (facts, edited, uncommitted, uncommitted_by): (Facts, Vec<String>, Vec<String>, Witness),
    ) -> Self {
        let clean = |text: &str| text::one_line(text, MAX_TEXT);
        let operations = facts.operations.iter().filter(|it| it.kind != OperationKind::Edit);
        let ledger = Ledger::new(facts.entries());
        let mut receipt = Self {
            checks: checks(&ledger).map(|check| Check::new(check, &facts, &clean)).collect(),
            operations: operations
                .map(|it| Operation {
                    kind: it.kind,
                    command: clean(&it.command),
                    result: it.result,
                })
                .collect(),
            edited: edited.iter().map(|it| clean(it)).collect(),
            uncommitted: uncommitted.iter().map(|it| clean(it)).collect(),
            uncommitted_by,
            gaps: facts.gaps.iter().filter(|gap| gap.cause.may_act()).count(),
            problems: Vec::new(),
        };
        receipt.problems = receipt.find_problems(&ledger);
        receipt
    }

    fn find_problems(&self, ledger: &Ledger<'_>) -> Vec<String> {
        let open = checks(ledger).zip(&self.checks).filter(|(check, _)| is_open(check, ledger));
        let mut problems: Vec<String> =
            open.map(|(_, check)| format!("{}: {}", check.command, check.outcome())).collect();
        if self.checks.is_empty() && ledger.edits().iter().any(Edit::is_code) {
            problems.push("code was changed, and no check ran".to_owned());
        }
        for (n, operation) in self.operations.iter().enumerate() {
            let is_last = self.operations[n + 1..].iter().all(|it| it.kind != operation.kind);
            if is_last && operation.result == Attempt::Failed {
                problems.push(format!("{}: failed", operation.command));
            }
        }
        if !self.uncommitted.is_empty() {
            problems.push(format!("{} not committed", text::count(self.uncommitted.len(), "file")));
        }
        problems
    }
}

impl Check {
    fn new(check: &entries::Check<'_>, facts: &Facts, clean: &dyn Fn(&str) -> String) -> Self {
        let (run, (standing, edit)) = (facts.entries().run_of(check), check.standing());
        Self {
            kind: run.kind,
            tool: run.tool.as_deref().map(clean),
            command: clean(&run.command),
            dir: clean(&run.dir),
            by: run.by,
            result: run.result,
            counts: run.counts,
            standing,
            after_last_edit: check.edits_since().next().is_none(),
            edit: edit.map(|it| clean(&it.path)),
        }
    }

    /// "passed", or "failed (3 passed, 1 failed)".
    pub fn result_in_words(&self) -> String {
        let Counts { passed, failed, skipped, .. } = self.counts;
        let counts = [(passed, "passed"), (failed, "failed"), (skipped, "skipped")].into_iter();
        let counts: Vec<_> = counts
            .filter_map(|(n, word)| Some(format!("{} {word}", n.filter(|n| *n > 0)?)))
            .collect();
        let result = match self.result {
            RunResult::Passed => "passed",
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

    /// The result, and what takes away from it.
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

/// What the record shows of a task that changed source, in one line.
pub fn in_a_line(facts: &Facts) -> Option<String> {
    facts.own_edits().find(|edit| edit.effect == Effect::Source)?;
    let ledger = Ledger::new(facts.entries());
    let of_this_task = checks(&ledger).filter(|check| !check.place().earlier);
    let mut parts: Vec<String> = of_this_task
        .map(|it| Check::new(it, facts, &|it| text::inert(it, 60)))
        .map(|it| format!("`{}` {}", it.command, it.outcome()))
        .collect();
    if parts.is_empty() {
        parts.push("no check is on record".to_owned());
    }
    let files = text::count(paths(facts.own_edits()).len(), "file");
    Some(format!("receipt: {files} changed; {}.", parts.join("; ")))
}

/// Somebody's word is no record of a run.
fn checks<'a>(ledger: &'a Ledger<'a>) -> impl Iterator<Item = &'a entries::Check<'a>> {
    ledger.checks().iter().filter(|check| check.basis() != turnproof_commands::Basis::Word)
}

/// Whether the check keeps the work from standing verified. An agent tries many commands on its way,
/// and need not repeat each one at the end.
fn is_open(check: &entries::Check<'_>, ledger: &Ledger<'_>) -> bool {
    let vouches = |other: &entries::Check<'_>| {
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
        None => !checks(ledger).any(vouches),
    }
}

fn paths<'a>(edits: impl Iterator<Item = &'a Edit>) -> Vec<String> {
    let counts = |edit: &&Edit| {
        !edit.path.is_empty() && !matches!(edit.effect, Effect::Ignored | Effect::Reverted)
    };
    BTreeSet::from_iter(edits.filter(counts).map(|edit| edit.path.clone())).into_iter().collect()
}
