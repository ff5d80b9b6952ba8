//! The evidence in calls that are not shell commands, and in what people and subagents say.

use turnproof_base::{OperationKind, paths};
use turnproof_transcript::{Change, Exit, FileAction};

use super::{Digest, Observed, Seen, from_report, signs};
use crate::entries::{Attempt, Cause, Operation, Place, Run};
use crate::output;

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

/// Extensions of files that hold a runner's output. Anything else that looks like it is source.
const LOGS: &[&str] = &["log", "txt", "out", "output", "err", "tap", "json", "xml"];

pub(super) fn edit(seen: Seen<'_>, changes: &[Change]) -> Digest {
    let created = seen.used.result.as_ref().and_then(|result| result.created);
    let changes = changes.iter().map(|change| Change {
        path: seen.path(&change.path),
        action: match (change.action, created) {
            (FileAction::Write, Some(true)) => FileAction::Create,
            (FileAction::Write, Some(false)) => FileAction::Modify,
            (action, _) => action,
        },
        // An edit that took effect changed something, so equal texts were not recorded in full.
        old: change.old.clone().filter(|_| change.old != change.new),
        new: change
            .new
            .clone()
            .filter(|new| change.old != change.new && (change.old.is_some() || !new.is_empty())),
    });
    let mut digest = Digest::new(seen, Vec::new());
    digest.observations = match digest.result {
        Attempt::Succeeded => changes.map(Observed::Change).collect(),
        Attempt::Unknown => vec![Observed::UnnamedChange],
        Attempt::Failed => {
            let paths = changes.map(|change| change.path).collect();
            vec![operation(seen, OperationKind::Edit, paths, Attempt::Failed)]
        }
    };
    digest
}

pub(super) fn file(seen: Seen<'_>, path: &str) -> Digest {
    let path = seen.path(path);
    let is_log = paths::extension(&path).is_none_or(|extension| LOGS.contains(&extension));
    let reports = if is_log { output::read(seen.output) } else { Vec::new() };
    Digest {
        lookup: true,
        ..Digest::new(
            seen,
            vec![Observed::FilesShown {
                paths: vec![path],
                reports,
                has_verdict: is_log && signs::ends_in_a_verdict(seen.output),
            }],
        )
    }
}

/// A tool that is known only by its name: MCP, the web, a script of calls.
pub(super) fn other(seen: Seen<'_>, input: &str) -> Digest {
    let name = &seen.used.call.name;
    let words = spaced(name);
    let reading = signs::has_word(&words, READING);
    let mut digest = Digest::new(seen, Vec::new());
    let named = |all: &[&str]| all.iter().all(|word| signs::has_word(&words, &[word]));
    if let Some((_, kind)) = OPERATIONS.iter().find(|(all, _)| !reading && named(all)) {
        digest.observations.push(operation(seen, *kind, Vec::new(), digest.result));
        return digest;
    }

    if !reading && signs::has_word(&words, CHANGING) && digest.result == Attempt::Failed {
        digest.observations.push(operation(seen, OperationKind::Edit, Vec::new(), Attempt::Failed));
        return digest;
    }

    let checking = signs::has_word(&words, CHECKING);
    let reports = if checking || !reading { output::read(seen.output) } else { Vec::new() };
    let command = format!("{name} {}", turnproof_base::text::whole_head(input, 200));
    let by = seen.used.call.by;
    let runs = reports
        .iter()
        .map(|report| Run { may_hide_checks: true, ..from_report(report, by, &command, seen.dir) });
    digest.observations.extend(runs.map(Observed::from));
    digest.lookup = reports.is_empty();
    digest.query = digest.lookup && seen.cut == turnproof_transcript::Cut::Nothing;
    if digest.lookup && signs::is_only_an_error(seen.output) {
        digest.result = Attempt::Failed;
    }
    if digest.lookup && seen.exit != Exit::NotRun {
        let of_ci =
            signs::has_word(input, &["actions", "checks", "ci", "pipelines", "runs", "pull"]);
        // A script shows in its source what it is about.
        let is_script = name == "exec"
            && !input.contains("write_stdin")
            && !(signs::names_a_check(input)
                && (input.contains("exec_command")
                    || input.contains("shell")
                    || !input.contains("tools.")));
        let cause = match (checking && !is_script, signs::may_be_a_check(seen.output)) {
            (true, _) if signs::has_word(&words, &["browser", "preview"]) => {
                Some(Cause::ManualTrial)
            }
            (true, _) => Some(Cause::MaybeCheck),
            (false, true) if reading => of_ci.then_some(Cause::Ci),
            (false, true) if signs::has_verdict(seen.output) && !is_script => {
                Some(Cause::MaybeCheck)
            }
            (false, false) if reading => None,
            (false, true) if is_script => Some(Cause::ManualTrial),
            (false, false) if is_script => Some(Cause::Opaque),
            // A tool that runs commands is given one. Otherwise it may itself be a check.
            (false, _) if signs::names_a_check(input) => Some(Cause::MaybeCheck),
            (false, _) => Some(Cause::UnknownProgram),
        };
        digest.observations.extend(cause.map(Observed::Gap));
    }
    digest
}

fn operation(seen: Seen<'_>, kind: OperationKind, paths: Vec<String>, result: Attempt) -> Observed {
    let line = if result == Attempt::Failed { signs::telling_line(seen.output) } else { "" };
    let command = seen.used.call.name.clone();
    Observed::Operation(Operation {
        place: Place::default(),
        kind,
        command,
        paths,
        result,
        line: line.to_owned(),
        refused: seen.exit == Exit::NotRun,
    })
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
