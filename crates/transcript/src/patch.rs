//! The changes in an `apply_patch` envelope, which Codex introduced and other harnesses took up.

use crate::event::{Change, FileAction, MAX_EDIT_BYTES};
use crate::json::Json;

pub const PATCH_START: &str = "*** Begin Patch";
const PATCH_END: &str = "*** End Patch";

/// One change for each file in `patch`, and two for a file that is moved.
pub fn changes(patch: &str) -> Vec<Change> {
    let mut changes = Vec::new();
    for section in patch.split("\n*** ").skip(1) {
        let (header, body) = section.split_once('\n').unwrap_or((section, ""));
        match header.trim_end().split_once(": ") {
            Some(("Add File", path)) => changes.push(written(path, &hunks(body).1)),
            Some(("Update File", path)) => changes.push(modified(path, body)),
            Some(("Delete File", path)) => changes.push(whole_file(path, FileAction::Delete)),
            Some(("Move to", path)) => {
                let from = changes.pop().map(|from| whole_file(&from.path, FileAction::Delete));
                changes.extend(from.into_iter().chain([whole_file(path, FileAction::Write)]));
            }
            _ => {}
        }
    }
    changes
}

/// The changes in Codex's record of an applied patch, which has a diff for each path.
pub fn recorded(files: Json<'_>) -> Vec<Change> {
    let changes = |(path, file): (&str, Json<'_>)| match (file.kind(), file.get("move_path").str())
    {
        ("add", _) => vec![written(path, &file.get("content").text())],
        ("delete", _) => vec![whole_file(path, FileAction::Delete)],
        (_, Some(to)) => {
            vec![whole_file(path, FileAction::Delete), whole_file(&to, FileAction::Write)]
        }
        (_, None) => vec![modified(path, &file.get("unified_diff").text())],
    };
    files.fields().iter().flat_map(|(path, file)| changes((path, *file))).collect()
}

/// The folder and the patch of a command line that only applies one. Codex handles such a line
/// itself, and starts no shell.
pub fn in_command(command: &str) -> Option<(Option<&str>, &str)> {
    let (folder, command) = match command.trim_start().strip_prefix("cd ") {
        Some(rest) => rest.split_once("&&").map(|(folder, rest)| (Some(folder), rest))?,
        None => (None, command),
    };
    let rest = command.trim_start().strip_prefix("apply_patch")?;
    let (patch, after) = rest[rest.find(PATCH_START)?..].rsplit_once(PATCH_END)?;
    // Only the heredoc's closing word, or a closing quote, may follow.
    let is_alone = after.split_whitespace().count() <= 1;
    is_alone.then_some((folder.map(|folder| folder.trim().trim_matches(['"', '\''])), patch))
}

pub fn whole_file(path: &str, action: FileAction) -> Change {
    Change { path: path.to_owned(), action, old: None, new: None }
}

fn written(path: &str, content: &str) -> Change {
    let new = (content.len() <= MAX_EDIT_BYTES).then(|| content.to_owned());
    Change { new, ..whole_file(path, FileAction::Create) }
}

fn modified(path: &str, diff: &str) -> Change {
    let (old, new) = hunks(diff);
    let [old, new] = [old, new].map(|text| (text.len() <= MAX_EDIT_BYTES).then_some(text));
    Change { old, new, ..whole_file(path, FileAction::Modify) }
}

/// The text of all hunks before and after, context included.
fn hunks(diff: &str) -> (String, String) {
    let (mut old, mut new) = (String::new(), String::new());
    for line in diff.lines() {
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
        if matches!(sign, " " | "-") {
            old.extend([text, "\n"]);
        }
        if matches!(sign, " " | "+") {
            new.extend([text, "\n"]);
        }
    }
    (old, new)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "*** Begin Patch\n*** Update File: a.py\n@@ def f():\n keep\n-old\n+new\n\
        *** End of File\n*** Update File: b.py\n*** Move to: c.py\n@@\n-x\n+y\n*** End Patch";

    #[test]
    fn hunks_keep_their_context_and_a_move_is_two_changes() {
        let changes = changes(PATCH);
        assert_eq!(changes[0].old.as_deref(), Some("keep\nold\n"));
        assert_eq!(changes[0].new.as_deref(), Some("keep\nnew\n"));
        let moved = [whole_file("b.py", FileAction::Delete), whole_file("c.py", FileAction::Write)];
        assert_eq!(changes[1..], moved);
    }

    #[test]
    fn a_line_that_goes_on_to_run_something_is_not_only_a_patch() {
        let line = format!("cd 'my app' && apply_patch <<'EOF'\n{PATCH}\nEOF\n");
        assert_eq!(in_command(&line).map(|(folder, _)| folder), Some(Some("my app")));
        assert_eq!(in_command(&format!("{line}pytest")), None);
    }
}
