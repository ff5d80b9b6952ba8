//! Whether a commit, push, deploy or the like went through.

use turnproof_base::OperationKind;
use turnproof_transcript::Exit;

use super::recorded::RecordedStep;
use crate::entries::{Attempt, Operation};
use crate::shell::{Ending, Role, Write};
use crate::words::AnyOf;

/// The phrases, in lower case, that show a failure even when a pipe hid the exit code.
fn failure_phrases(kind: OperationKind) -> &'static [&'static str] {
    use OperationKind::*;
    match kind {
        Commit => &[
            "hook failed",
            "script failed",
            "hook exited with",
            "failed to write commit",
            "gpg failed to sign",
            "author identity unknown",
            "aborting commit",
        ],
        Push => &["failed to push", "[rejected]", "[remote rejected]", "fatal: "],
        Merge => &[
            "conflict (",
            "could not apply",
            "automatic merge failed",
            "fatal: ",
            "is not mergeable",
        ],
        PullRequest => &["pull request create failed"],
        Edit => {
            &["hunk failed", "hunks failed", "patch does not apply", "cp: cannot ", "mv: cannot "]
        }
        Deploy => &[
            "npm error",
            "npm err!",
            "error: ",
            "error from server",
            "deploy failed",
            "deployment failed",
        ],
        Migration => &[
            "error: ",
            "traceback (most recent",
            "migration failed",
            "aborted!",
            "error near line",
        ],
        Install => &[
            "npm error",
            "npm err!",
            "no matching distribution",
            "unable to locate package",
            "metadata-generation-failed",
            "failed building wheel",
            "err_pnpm_",
            "error: failed to ",
            "error: could not ",
        ],
        _ => &[],
    }
}

/// A failure with one of these means that there was nothing left to do.
const ALREADY_SO: &[&str] = &[
    "nothing to commit, working tree clean",
    "already exists",
    "already merged",
    "already up to date",
    // `gh pr merge --delete-branch` gets this far only after the merge.
    "failed to run git",
    "failed to delete local branch",
    "failed to delete remote branch",
];

/// How git's own lines begin when it commits or pushes.
#[rustfmt::skip]
const GIT_LINES: &[&str] = &[
    "remote:", "To ", "* ", "+ ", "! ", "branch '", "Branch '", "hint:", "error: failed to push",
    "fatal:", "husky - ", "warning:", "create mode", "delete mode", "rename ", "Switched to",
    "On branch", "Your branch", "modified:", "new file:", "deleted:", "M ", "A ", "?? ", "## ",
    "https://", "Enumerating objects", "Counting objects", "Compressing objects", "Writing objects",
    "Delta compression", "Total ", "Everything up-to-date", "Shell cwd was reset",
];

/// Whether hooks or scripts may run checks as part of it.
pub(super) fn may_run_checks(kind: OperationKind) -> bool {
    matches!(kind, OperationKind::Commit | OperationKind::Push | OperationKind::Deploy)
}

/// The lines that git did not write itself. Hooks print before git announces the commit, or explains
/// that it knows no author.
pub(super) fn hook_output(output: &str) -> impl Iterator<Item = &str> {
    let is_gits_answer = |line: &str| announces_commit(line) || line.ends_with(" identity unknown");
    let lines = output.lines().map(str::trim).take_while(move |line| !is_gits_answer(line));
    lines.filter(|line| {
        !line.is_empty() && !line.contains(" -> ") && !line.starts_with_any(GIT_LINES)
    })
}

pub(super) fn is_from_a_hook_runner(line: &str) -> bool {
    line.contains_any(&[
        "[STARTED]",
        "[COMPLETED]",
        "lint-staged",
        "lefthook",
        "pre-commit",
        "pre-push",
    ])
}

/// `[main 1a2b3c4] subject`
fn announces_commit(line: &str) -> bool {
    let inside = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let id = inside.and_then(|(inside, _)| inside.rsplit_once(' ')).map(|(_, id)| id);
    id.is_some_and(|id| id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// `1a2b3c4..5d6e7f8  main -> main`, `* [new branch]  fix -> fix`. A fetch prints `-> origin/main`.
fn announces_push(line: &str) -> bool {
    line.contains(" -> ") && !line.contains("-> origin/") && line.contains_any(&["..", "[new "])
}

/// The operation that a step attempted. An edit counts as one only when it failed.
pub(super) fn of_step(recorded: &RecordedStep<'_>) -> Option<Operation> {
    let RecordedStep { call, step, .. } = recorded;
    let files = step.writes.iter().filter_map(|write| match write {
        Write::File { path, .. } => Some(call.path(path)),
        _ => None,
    });
    let mut paths: Vec<String> = files.collect();
    let kind = match step.role {
        Role::Operation(kind) => kind,
        Role::Echo | Role::Show(_) | Role::Inert if !paths.is_empty() => OperationKind::Edit,
        _ => return None,
    };
    let (program, is_edit) = (step.program(), kind == OperationKind::Edit);
    // Of several `cp` steps, `cp: cannot stat 'a'` is about the one that names `a`.
    let is_about_this_step = |line: &&str| match program {
        "patch" | "git" => true,
        _ => line.starts_with(program) && step.words[1..].iter().any(|word| line.contains(word)),
    };
    let error = error_line(kind, call.output).filter(|line| !is_edit || is_about_this_step(line));
    // A patch from a file names its target only when it fails.
    if let Some(line) = error.filter(|_| is_edit && paths.is_empty()) {
        let named = line.split([' ', ':']).find(|word| word.contains('.'));
        paths.extend(named.map(|path| call.path(path.trim_end_matches(".rej"))));
    }
    let prints = |is: fn(&str) -> bool| call.output.lines().any(is);
    let result = match recorded.ending {
        Ending::Succeeded => Attempt::Succeeded,
        _ if kind == OperationKind::Commit && prints(announces_commit) => Attempt::Succeeded,
        _ if kind != OperationKind::Migration && end_contains(call.output, ALREADY_SO) => {
            Attempt::Unknown
        }
        // The file is gone, as was wanted.
        _ if program == "rm" && call.output.contains("No such file") => Attempt::Unknown,
        Ending::Failed | Ending::NotRun => Attempt::Failed,
        // The last step of a failed chain either failed or never started.
        Ending::MaybeFailed if recorded.is_last && !recorded.later_may_have_failed => {
            Attempt::Failed
        }
        _ if error.is_some() && call.exit != Exit::Running => Attempt::Failed,
        _ if kind == OperationKind::Push && prints(announces_push) => Attempt::Succeeded,
        Ending::MaybeFailed | Ending::Unknown => Attempt::Unknown,
    };
    (result == Attempt::Failed || !is_edit).then(|| Operation {
        command: recorded.command(),
        paths,
        ..call.operation(kind, result, error)
    })
}

/// A line near the end of `output` that says that an operation of this kind failed.
fn error_line(kind: OperationKind, output: &str) -> Option<&str> {
    let end = output.lines().rev().take(15);
    end.filter(|line| end_contains(line, failure_phrases(kind))).last().map(str::trim)
}

fn end_contains(text: &str, phrases: &[&str]) -> bool {
    turnproof_base::text::tail(text, 2000).to_ascii_lowercase().contains_any(phrases)
}
