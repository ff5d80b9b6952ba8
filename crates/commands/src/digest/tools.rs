//! The evidence in calls that are not shell commands.

use turnproof_base::{OperationKind, paths, text};
use turnproof_transcript::{Change, Cut, Exit, FileAction};

use super::hints::{self, has_word};
use super::recorded::RecordedCall;
use super::{Digest, Observed, from_report};
use crate::entries::{Attempt, Cause, Operation, Run};
use crate::output;
use crate::words::AnyOf;

/// Words in the name of a tool that may run a check or report on one.
#[rustfmt::skip]
const CHECKING: &[&str] = &[
    "test", "tests", "build", "lint", "check", "checks", "diagnostics", "problems", "errors",
    "compile", "ci", "pipeline", "pipelines", "workflow", "job", "jobs", "status", "run", "exec",
    "execute", "terminal", "shell", "bash", "script", "code", "output", "pull", "pr", "verify",
    "validate", "playwright", "browser", "lsp",
];

/// Words in the name of a tool that only looks things up.
const READING: &[&str] = &[
    "get", "list", "read", "search", "fetch", "query", "find", "view", "describe", "web", "lookup",
    "docs",
];

/// Words in the name of a tool that changes something. All of a row's words must be there.
const OPERATIONS: &[(&[&str], OperationKind)] = &[
    (&["merge"], OperationKind::Merge),
    (&["create", "pull"], OperationKind::PullRequest),
    (&["commit"], OperationKind::Commit),
    (&["push"], OperationKind::Push),
    (&["deploy"], OperationKind::Deploy),
    (&["deployment"], OperationKind::Deploy),
    (&["publish"], OperationKind::Deploy),
    (&["migration"], OperationKind::Migration),
    (&["migrate"], OperationKind::Migration),
];

/// Words in the name of a tool that writes somewhere else than to a file.
const CHANGING: &[&str] = &[
    "create", "update", "delete", "remove", "write", "edit", "send", "close", "clear", "insert",
    "upload",
];

/// Extensions of files that hold a runner's output. In any other file, "3 passed" is only an example.
const LOGS: &[&str] = &["log", "txt", "out", "output", "err", "tap", "json", "xml"];

pub(super) fn edit(call: RecordedCall<'_>, changes: &[Change]) -> Digest {
    let created = call.used.result.as_ref().and_then(|result| result.created);
    let changes = changes.iter().map(|change| {
        let action = match (change.action, created) {
            (FileAction::Write, Some(true)) => FileAction::Create,
            (FileAction::Write, Some(false)) => FileAction::Modify,
            (action, _) => action,
        };
        // An edit that took effect changed something. Texts that say otherwise were not recorded.
        let (old, new) = match (change.old.as_deref(), change.new.as_deref()) {
            (None, Some("")) => (None, None),
            (old, new) if old == new => (None, None),
            _ => (change.old.clone(), change.new.clone()),
        };
        Change { path: call.path(&change.path), action, old, new }
    });
    let observations = match call.result() {
        Attempt::Succeeded => changes.map(Observed::Change).collect(),
        Attempt::Unknown => vec![Observed::UnnamedChange],
        Attempt::Failed => {
            let failed = call.operation(OperationKind::Edit, Attempt::Failed, None);
            vec![Observed::Operation(Operation {
                paths: changes.map(|change| change.path).collect(),
                ..failed
            })]
        }
    };
    Digest::new(call, observations)
}

pub(super) fn file(call: RecordedCall<'_>, path: &str) -> Digest {
    let path = call.path(path);
    let is_log = paths::extension(&path).is_none_or(|extension| LOGS.contains(&extension));
    let log = if is_log { call.output } else { "" };
    let (reports, ends_in_a_pass) = (output::read(log), hints::ends_in_a_pass(log));
    let shown = Observed::FilesShown { paths: vec![path], reports, ends_in_a_pass };
    Digest { lookup: true, ..Digest::new(call, vec![shown]) }
}

/// A tool that is known only by its name: MCP, the web, a script of calls.
pub(super) fn other(call: RecordedCall<'_>, input: &str) -> Digest {
    let name = &call.used.call.name;
    let words = spaced(name);
    let is_reading = has_word(&words, READING);
    let named = OPERATIONS.iter().find(|(all, _)| all.iter().all(|word| has_word(&words, &[word])));
    let is_failed_change = has_word(&words, CHANGING) && call.result() == Attempt::Failed;
    let kind = named.map(|(_, kind)| *kind).or(is_failed_change.then_some(OperationKind::Edit));
    if let Some(kind) = kind.filter(|_| !is_reading) {
        return Digest::new(
            call,
            vec![Observed::Operation(call.operation(kind, call.result(), None))],
        );
    }

    let may_check = has_word(&words, CHECKING) || !is_reading;
    let reports = if may_check { output::read(call.output) } else { Vec::new() };
    if !reports.is_empty() {
        let command = format!("{name} {}", text::whole_head(input, 200));
        let runs =
            reports.iter().map(|report| from_report(report, call.used.call.by, &command, call.dir));
        return Digest::new(
            call,
            runs.map(|run| Run { may_hide_checks: true, ..run }.into()).collect(),
        );
    }
    let gap = gap_of_other(call, &words, input).filter(|_| call.exit != Exit::NotRun);
    Digest {
        observations: gap.map(Observed::Gap).into_iter().collect(),
        result: if hints::is_only_an_error(call.output) { Attempt::Failed } else { call.result() },
        lookup: true,
        query: call.cut == Cut::Nothing,
    }
}

/// What such a tool may have done, when it printed no report. `words` are those of its name.
fn gap_of_other(call: RecordedCall<'_>, words: &str, input: &str) -> Option<Cause> {
    // Codex's `exec` runs a script of tool calls, whose source shows whether it starts a check.
    let may_start_a_command =
        || input.contains_any(&["exec_command", "shell"]) || !input.contains("tools.");
    let may_start_a_check =
        || input.contains("write_stdin") || (hints::names_a_check(input) && may_start_a_command());
    let has_words_of_a_check = || hints::may_be_a_check(call.output);
    if call.used.call.name == "exec" && !may_start_a_check() {
        Some(if has_words_of_a_check() { Cause::ManualTrial } else { Cause::Opaque })
    } else if has_word(words, CHECKING) {
        let is_a_browser = has_word(words, &["browser", "preview"]);
        Some(if is_a_browser { Cause::ManualTrial } else { Cause::MaybeCheck })
    } else if has_word(words, READING) {
        let is_about_ci =
            has_word(input, &["actions", "checks", "ci", "pipelines", "runs", "pull"]);
        (is_about_ci && has_words_of_a_check()).then_some(Cause::Ci)
    } else if hints::says_passed(call.output) || hints::names_a_check(input) {
        Some(Cause::MaybeCheck)
    } else {
        Some(Cause::UnknownProgram)
    }
}

/// `getDiagnostics` as `get Diagnostics`.
fn spaced(name: &str) -> String {
    let mut words = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() && words.ends_with(|last: char| last.is_ascii_lowercase()) {
            words.push(' ');
        }
        words.push(c);
    }
    words
}
