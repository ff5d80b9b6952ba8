//! What is kept of a call for the log and for models. Redaction can miss a secret, so text that is
//! evidence of nothing is not kept at all.

use turnproof_base::paths;
use turnproof_transcript::{Exit, Tool, ToolUse};

use crate::digest::hints;
use crate::output;
use crate::shell::{Role, Script, Step, without_documents};
use crate::words::Words;

/// Extensions of files that hold results or data, rather than source or settings.
const RESULTS: &[&str] = &["log", "out", "output", "err", "tap", "csv", "tsv"];

/// Commands that print variables, stored secrets or the contents of files. Each is a program and
/// words that follow it somewhere.
#[rustfmt::skip]
const DUMPS: &[&[&str]] = &[
    &["env"], &["printenv"], &["history"], &["base64"], &["gpg"], &["openssl"], &["pbpaste"],
    &["security"], &["select-string"], &["sls"], &["pass"], &["op"], &["sops"], &["vault"],
    &["doppler"], &["export", "-p"], &["declare", "-p"], &["declare", "-x"],
    &["git", "diff"], &["git", "show"], &["git", "blame"], &["git", "grep"], &["git", "config"],
    &["git", "log", "-p"], &["git", "cat-file"], &["git", "credential"], &["gh", "auth", "token"],
    &["docker", "inspect"], &["docker", "compose", "config"], &["heroku", "config"],
    &["kubectl", "secret"], &["kubectl", "secrets"], &["kubectl", "config", "view"],
    &["aws", "secretsmanager"], &["aws", "ssm"], &["aws", "configure"], &["az", "keyvault"],
    &["heroku", "config:get"],
    &["gcloud", "secrets"], &["gcloud", "auth"], &["terraform", "output"], &["npm", "config"],
];

/// The command, path or arguments, without the bodies of here-documents.
pub fn input(used: &ToolUse) -> String {
    match &used.call.tool {
        Tool::Shell { command, .. } => without_documents(command),
        _ => used.input().to_owned(),
    }
}

/// The output. Where that shows a file or the environment, only a runner's summaries and the error.
pub fn output(used: &ToolUse) -> String {
    let whole = used.output();
    if let Tool::Edit { .. } = used.call.tool {
        // The error of an edit goes on to quote the file.
        return whole.trim_start().lines().next().unwrap_or_default().to_owned();
    }
    if !Script::of_call(used, &[]).is_some_and(|script| script.steps.iter().any(may_print_secrets))
    {
        return whole.to_owned();
    }
    let mut lines: Vec<String> =
        output::read(whole).into_iter().map(|report| report.line).collect();
    if used.exit() != Exit::Ok
        && let Some(error) = hints::error_line(whole)
        && !lines.iter().any(|line| line == error)
    {
        lines.push(error.to_owned());
    }
    lines.join("\n")
}

fn may_print_secrets(step: &Step) -> bool {
    let words = || step.words.iter();
    let is_result = |file: &String| {
        paths::extension(file).is_some_and(|extension| RESULTS.contains(&extension))
    };
    let is_dump = |dump: &&[&str]| {
        step.program() == dump[0] && dump.iter().all(|needed| words().any(|word| word == needed))
    };
    match &step.role {
        // Given no file, these search the whole folder.
        Role::Show(files) if files.is_empty() => Words("rg ag ack").has(step.program()),
        Role::Show(files) => !files.iter().all(is_result),
        Role::Echo => words().any(|word| word.replace("$?", "").contains('$')),
        Role::Check(_) => false,
        _ if step.words.len() == 1 && Words("set export declare").has(step.program()) => true,
        // PowerShell lists its variables with `dir env:`.
        _ => DUMPS.iter().any(is_dump) || words().any(|word| word.eq_ignore_ascii_case("env:")),
    }
}
