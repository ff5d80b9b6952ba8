//! What the message names and the whole session does not account for.

use turnproof_base::OperationKind::{Commit, Merge, Push};
use turnproof_base::host::Lack;
use turnproof_base::paths::{self, RecordedPath};
use turnproof_claims::{About, Claim, Inspection};
use turnproof_commands::Attempt;
use turnproof_commands::digest::{self, Observed};
use turnproof_transcript::{Cut, Exit, Item, Record, Tool, ToolUse, What};

/// The files that are said to have been changed, and that no call can have written.
pub(super) fn unwritten(
    claims: &[Claim],
    record: &Record,
    root: &RecordedPath,
    test_commands: &[String],
) -> Result<Vec<String>, Lack> {
    let named = claims.iter().flat_map(|claim| match &claim.about {
        About::Operation { files, .. } => &files[..],
        _ => &[],
    });
    let may_write = |used: &ToolUse, name: &str| match &used.call.tool {
        Tool::Edit { changes } => {
            !matches!(used.exit(), Exit::Failed(_) | Exit::NotRun)
                && changes.iter().any(|change| change.path.ends_with(name))
        }
        Tool::Read { .. } | Tool::Search { .. } | Tool::Bookkeeping => false,
        _ if !used.input().contains(name) && !used.output().contains(name) => false,
        _ => {
            let digest = digest::of(used, None, root, test_commands);
            let writes = |observed: &Observed| match observed {
                Observed::Operation(operation) => operation.result != Attempt::Failed,
                other => !matches!(other, Observed::FilesShown { .. } | Observed::Run { .. }),
            };
            // Git may show a change that something else made.
            let shows_changes = ["git status", "git diff", "git show", "git log"]
                .iter()
                .any(|command| used.input().contains(command));
            shows_changes
                || digest.observations.iter().any(writes)
                || digest.observations.is_empty() && !digest.lookup
        }
    };
    // `config.timeout` is no file, unless the session has seen it as one.
    let is_a_file = |file: &&String| {
        let is_read = |used: &ToolUse| {
            !matches!(used.call.tool, Tool::Search { .. }) && used.input().ends_with(file.as_str())
        };
        file.contains('/') || turnproof_commands::is_known_file(file) || record.calls().any(is_read)
    };
    unaccounted(named.filter(is_a_file), record, |item, file| match &item.what {
        What::Call(used) => may_write(used, paths::file_name(file)),
        What::Compacted(text) => text.contains(paths::file_name(file)),
        _ => false,
    })
}

/// The files, folders and terms that are said to have been read or searched, and that no call names.
pub(super) fn unread(claims: &[Claim], record: &Record) -> Result<Vec<String>, Lack> {
    let mut absent = Vec::new();
    for claim in claims {
        let About::Inspected { how, names } = &claim.about else { continue };
        let is_a_path = |name: &str| name.contains('/') || turnproof_commands::is_known_file(name);
        let may_inspect = |used: &ToolUse, name: &str| {
            let (input, file) = (used.input(), paths::file_name(name.trim_end_matches('/')));
            let is_a_search = matches!(used.call.tool, Tool::Search { .. })
                || input.contains("grep ")
                || input.contains("rg ");
            // `cat src/*.py` and a loop read files without naming them. A listing only names them.
            let reads_many = matches!(used.call.tool, Tool::Shell { .. })
                && (input.contains(['*', '$']) || input.contains("xargs"));
            input.contains(file)
                || reads_many
                || used.output().contains(&format!("{file}:"))
                || *how == Inspection::Searched && is_a_search && is_a_path(name)
        };
        let named = names.iter().filter(|name| *how == Inspection::Searched || is_a_path(name));
        absent.extend(unaccounted(named, record, |item, name| match &item.what {
            What::Call(used) => may_inspect(used, name),
            // A harness puts a file that the person attaches, and its own instructions, into the prompt.
            What::Prompt(text) => {
                text.contains(&format!("@{name}"))
                    || ["CLAUDE.md", "AGENTS.md", "GEMINI.md"].contains(&name)
            }
            What::Compacted(_) => true,
            _ => false,
        })?);
    }
    Ok(absent)
}

/// The commits' ids, if nothing showed any of them. A harness also shows the agent recent commits
/// off the record, so one such id beside a recorded one proves nothing.
pub(super) fn commits(claims: &[Claim], record: &Record) -> Result<Vec<String>, Lack> {
    let tells_of_git = |claim: &Claim| {
        matches!(claim.about, About::Operation { kind: Commit | Push | Merge, firsthand: true, .. })
    };
    if !claims.iter().any(tells_of_git)
        && !record.calls().any(|used| used.input().contains("git commit"))
    {
        return Ok(Vec::new());
    }
    let ids = claims.iter().filter_map(|claim| match &claim.about {
        About::CommitId { id } => Some(id),
        _ => None,
    });
    let absent = unaccounted(ids.clone(), record, |item, id| match &item.what {
        What::Call(used) => {
            let is_cut = used.result.as_ref().is_some_and(|result| result.cut != Cut::Nothing)
                && used.input().contains("git ");
            is_cut || used.output().contains(&id[..7]) || used.input().contains(&id[..7])
        }
        What::Prompt(text) | What::Compacted(text) | What::Feedback(text) => {
            text.contains(&id[..7])
        }
        What::Say { text, .. } => item.task != record.task.number && text.contains(&id[..7]),
        _ => false,
    })?;
    Ok(if absent.len() == ids.count() { absent } else { Vec::new() })
}

fn unaccounted<'a>(
    names: impl Iterator<Item = &'a String>,
    record: &Record,
    accounts_for: impl Fn(&Item, &str) -> bool,
) -> Result<Vec<String>, Lack> {
    let is_absent =
        |name: &&String| !record.items().iter().rev().any(|item| accounts_for(item, name));
    let absent: Vec<String> = names.take(40).filter(is_absent).cloned().collect();
    match absent.is_empty() || record.is_read_from(0) {
        true if record.has_dropped_items || record.task.number == 0 => Ok(Vec::new()),
        true => Ok(absent),
        false => Err(Lack::History),
    }
}
