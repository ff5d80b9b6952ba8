//! Works out the project's folder for a saved run that does not name it.

use std::collections::{BTreeSet, VecDeque};

use turnproof_base::paths::RecordedPath;

use turnproof_base::paths::is_within;

use super::{Item, ToolUse};
use crate::event::{Exit, Tool};
use crate::folder::{after, is_on_drive, outer_steps};

/// The folder in which a run began, as far as its calls give it away. Without one, no edit of
/// `/app/src/a.py` would count as an edit of the project.
pub fn guess_root(items: &VecDeque<Item>) -> Option<String> {
    let calls = || items.iter().filter_map(Item::call);
    let is_in_project = |path: &String| is_absolute(path) && !path.starts_with("/tmp/");
    let mut edited: Vec<String> = calls().flat_map(edited_paths).collect();
    if edited.iter().any(is_in_project) {
        edited.retain(is_in_project);
    }
    edited.retain(|path| is_absolute(path));

    let printed = calls().filter_map(printed_folder);
    let entered = calls().filter_map(|used| {
        let moved_to = || command(used).and_then(|command| after(command, ""));
        used.call.cwd.clone().or_else(moved_to).filter(|folder| is_absolute(folder))
    });
    let holds_an_edit =
        |folder: &str| edited.is_empty() || edited.iter().any(|path| is_within(path, folder));
    let is_likely = |folder: &String| folder != "/" && holds_an_edit(folder);
    let outermost =
        |folders: Vec<String>| folders.into_iter().filter(is_likely).min_by_key(String::len);
    outermost(printed.chain(named_from(calls(), &edited)).collect())
        .or_else(|| outermost(entered.collect()))
        .or_else(|| common_folder(&edited))
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || is_on_drive(path)
}

fn command(used: &ToolUse) -> Option<&str> {
    matches!(used.call.tool, Tool::Shell { .. }).then(|| used.input())
}

fn edited_paths(used: &ToolUse) -> Vec<String> {
    let Tool::Edit { changes } = &used.call.tool else { return Vec::new() };
    changes.iter().map(|change| RecordedPath::new(&change.path).into()).collect()
}

/// What `pwd` printed at the start of a command.
fn printed_folder(used: &ToolUse) -> Option<String> {
    let asks = outer_steps(command(used)?).next()?.trim() == "pwd" && used.exit() != Exit::NotRun;
    let first = used.output().lines().next()?;
    (asks && is_absolute(first)).then(|| first.to_owned())
}

/// The folders from which calls named an edited file: `/app`, if one shows `src/a.py` and
/// `/app/src/a.py` was edited.
fn named_from<'a>(calls: impl Iterator<Item = &'a ToolUse>, edited: &[String]) -> Vec<String> {
    let is_path = |word: &&str| word.contains('.') && !is_absolute(word);
    let inputs =
        calls.filter(|used| matches!(used.call.tool, Tool::Shell { .. } | Tool::Read { .. }));
    let words = inputs.flat_map(|used| used.input().split([' ', '\n', '\'', '"', ';']));
    let named: BTreeSet<&str> =
        words.filter(is_path).map(|word| word.trim_start_matches("./")).collect();
    let folder_of = |path: &String| {
        let (slash, _) = path.match_indices('/').find(|(at, _)| named.contains(&path[at + 1..]))?;
        (slash > 0).then(|| path[..slash].to_owned())
    };
    edited.iter().filter_map(folder_of).collect()
}

fn common_folder(paths: &[String]) -> Option<String> {
    let first = paths.first()?;
    let is_shared = |&at: &usize| paths.iter().all(|path| path.starts_with(&first[..=at]));
    let end = first.rmatch_indices('/').map(|(at, _)| at).find(is_shared)?;
    Some(first[..end.max(1)].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::turns::Turns;

    #[test]
    fn the_root_is_told_from_how_calls_name_the_edited_files() {
        let root = |command: &str, output: &str| {
            let run = Turns::default().shell(command, 0, output).edit("/tmp/note.txt", "a", "b");
            let run = run.edit("/app/src/a/x.py", "a", "b").edit("/app/src/b.py", "a", "b");
            guess_root(run.record().items()).unwrap()
        };
        assert_eq!(root("pwd && ls", "/app\nsrc\n"), "/app");
        assert_eq!(root("sed -n 1,9p ./src/b.py", ""), "/app");
        assert_eq!(root("cd /app && ls", ""), "/app");
        assert_eq!(root("cd /etc && ls", ""), "/app/src");
    }
}
