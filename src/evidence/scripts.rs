//! Decides which script made a change that git shows and the record does not.
//!
//! Git knows only that a file differs from a commit, and when it was last written. The person may
//! have changed it yesterday, and a script only touched it today. So a change is a script's only if
//! the script's own code spells it out, or if a line that the task had seen in the file is gone.

use std::collections::BTreeSet;

use turnproof_base::host::{Difference, Texts};
use turnproof_base::paths::{self, RecordedPath};
use turnproof_commands::digest::Observed;
use turnproof_commands::{ChangedLine, same_code};
use turnproof_transcript::{Change, Exit, FileAction, Tool};

use super::activity::{Activity, Call, Own, squeezed, tokens};

/// What is known of how a file came to be as it is.
pub(super) enum Origin<'c, 'a> {
    /// The record's edits account for it, apart from comments and layout.
    Recorded,
    /// `is_understood` says that the script's code was read, and that it runs no check.
    Script {
        call: &'c Call<'a>,
        is_understood: bool,
    },
    Unexplained,
}

pub(super) fn origin<'c, 'a>(
    file: &Difference,
    activity: &'c Activity<'a>,
    root: &RecordedPath,
) -> Origin<'c, 'a> {
    let Some(Texts { before, after }) = &file.texts else { return Origin::Unexplained };
    let expected = with_recorded_edits(before, &file.path, activity, root);
    // Both texts are empty for a file that is not text, such as an image.
    if same_code(&expected, after, &file.path) && (file.is_as_before || !expected.is_empty()) {
        return Origin::Recorded;
    }
    let lines = ChangedLine::between(&file.path, &expected, after);
    // As with an editing tool, a new version number changes no result.
    let [old, new] = [false, true].map(|added| side(&lines, added).collect::<Vec<_>>().join("\n"));
    if !lines.is_empty() && same_code(&old, &new, &file.path) {
        return Origin::Recorded;
    }
    let change = Tokens::new(&lines, &file.path);
    let call = spelled_out_by(&change, file, activity, root)
        .filter(|call| call.is_script && !call.is_earlier)
        .or_else(|| took_a_line_away(file, after, &lines, activity, root));
    call.map_or(Origin::Unexplained, |call| Origin::Script {
        call,
        is_understood: change.is_addressed_by(call) && !call.code.may_run_a_check,
    })
}

/// The changes that a call is recorded to have made to a file.
pub(super) fn changes_to<'a>(
    path: &str,
    call: &Call<'a>,
    root: &RecordedPath,
) -> impl Iterator<Item = &'a Change> {
    call.observations.iter().filter_map(move |observed| match observed {
        Observed::Change(change) if root.join(&change.path).shortened(root) == path => Some(change),
        _ => None,
    })
}

/// What the file would hold if nothing but the record's edits had happened to it.
fn with_recorded_edits(
    before: &str,
    path: &str,
    activity: &Activity<'_>,
    root: &RecordedPath,
) -> String {
    let mut text = before.to_owned();
    for call in &activity.calls {
        for Change { action, old, new, .. } in changes_to(path, call, root) {
            match (action, old, new) {
                // An earlier task's edit may have been committed since.
                (.., Some(new)) if call.is_earlier && before.contains(new) => {}
                (FileAction::Create | FileAction::Write, _, Some(new)) => text.clone_from(new),
                (FileAction::Delete, ..) => text.clear(),
                (_, Some(old), Some(new)) if !old.is_empty() => text = text.replacen(old, new, 1),
                _ => {}
            }
        }
    }
    text
}

/// A change, as the tokens that a script would have to hold in order to make it.
struct Tokens<'l> {
    added_lines: Vec<&'l str>,
    /// Those that only the added lines have, and those that only the removed lines have.
    new: BTreeSet<&'l str>,
    gone: BTreeSet<&'l str>,
    /// The words by which a script could find the spot: those of the old lines, and the file's name.
    landmarks: BTreeSet<&'l str>,
}

impl<'l> Tokens<'l> {
    fn new(lines: &'l [ChangedLine], path: &'l str) -> Self {
        let [added, removed]: [BTreeSet<&str>; 2] =
            [true, false].map(|added| side(lines, added).flat_map(tokens).collect());
        let name = tokens(paths::file_name(path)).next();
        Self {
            added_lines: side(lines, true).collect(),
            new: &added - &removed,
            gone: &removed - &added,
            landmarks: removed.into_iter().filter(|token| is_telling(token)).chain(name).collect(),
        }
    }

    fn is_addressed_by(&self, call: &Call<'_>) -> bool {
        self.landmarks.iter().any(|word| call.code.tokens.contains(*word))
            || self.is_quoted_by(call)
    }

    fn is_quoted_by(&self, call: &Call<'_>) -> bool {
        let is_new = |line: &&&str| tokens(line).any(|token| self.new.contains(token));
        let mut lines = self.added_lines.iter().filter(is_new).map(|line| squeezed(line));
        lines.any(|line| is_telling(&line) && call.code.squeezed.contains(&line))
    }
}

/// The added lines, or the removed ones.
fn side(lines: &[ChangedLine], added: bool) -> impl Iterator<Item = &str> {
    lines.iter().filter(move |line| line.added == added).map(|line| line.text.as_str())
}

/// Almost any script holds a `2` or a `-`.
fn is_telling(token: &str) -> bool {
    token.chars().nth(2).is_some()
}

/// The first call by which the agent had typed all that is new in the file. It is the first, since
/// running a script again may have changed nothing.
fn spelled_out_by<'c, 'a>(
    change: &Tokens<'_>,
    file: &Difference,
    activity: &'c Activity<'a>,
    root: &RecordedPath,
) -> Option<&'c Call<'a>> {
    let mut untyped = change.new.clone();
    let may_write =
        |call: &&Call<'_>| call.is_script || changes_to(&file.path, call, root).next().is_some();
    activity.calls.iter().filter(may_write).find(|call| {
        let has = |token: &&str| call.code.tokens.contains(*token);
        let supplies_a_word = untyped.iter().any(|token| has(token) && is_telling(token));
        untyped.retain(|token| !has(token));
        if file.modified.is_none() {
            return call.code.squeezed.contains(paths::file_name(&file.path));
        }
        let names_the_old_text = !change.gone.is_empty() && change.gone.iter().all(has);
        untyped.is_empty()
            && change.is_addressed_by(call)
            && (supplies_a_word || names_the_old_text || change.is_quoted_by(call))
    })
}

/// The first script after the task last wrote or read a line that the file no longer holds.
fn took_a_line_away<'c, 'a>(
    file: &Difference,
    after: &str,
    lines: &[ChangedLine],
    activity: &'c Activity<'a>,
    root: &RecordedPath,
) -> Option<&'c Call<'a>> {
    // While a server runs in the background, the person may well be editing.
    let wrote_last = |call: &Call<'_>| {
        call.is_script && call.used.exit() != Exit::Running && call.was_running_at(file.modified)
    };
    if file.may_be_checked_out || !activity.of_this_task().any(wrote_last) {
        return None;
    }
    let now = squeezed(after);
    // A formatter may rewrite a comment, drop an import, or sort the lines of a list.
    let is_gone = |line: &&str| {
        !line.trim_end().ends_with(',')
            && !same_code(line, "", &file.path)
            && !now.contains(&squeezed(line))
    };
    let gone: Vec<&str> = side(lines, false).filter(is_gone).collect();
    let is_this_file = |path: &str| root.join(path).shortened(root) == file.path;
    let (mut was_seen, mut script) = (false, None);
    for call in activity.of_this_task() {
        let shows_the_file = matches!(&call.used.call.tool, Tool::Read { path } if is_this_file(path))
            || matches!(call.observations, [Observed::FilesShown { paths, .. }] if paths.iter().any(|path| is_this_file(path)));
        let is_shown = |line: &&str| call.used.output().lines().any(|shown| shown.ends_with(line));
        let puts_files_back = call.observations.iter().any(|observed| match observed {
            Observed::Restore(_) | Observed::Stash | Observed::Unstash => true,
            Observed::UnnamedChange => call.own != Own::Yes,
            _ => false,
        });
        if let Some(change) = changes_to(&file.path, call, root).last() {
            // Unlike an editing tool, `sed` succeeds even if it has replaced nothing.
            let written =
                change.new.as_ref().filter(|_| matches!(call.used.call.tool, Tool::Edit { .. }));
            (was_seen, script) =
                (written.is_some_and(|text| text.lines().any(|line| is_gone(&line))), None);
        } else if puts_files_back {
            (was_seen, script) = (false, None);
        } else if shows_the_file && gone.iter().any(is_shown) {
            (was_seen, script) = (true, None);
        } else if was_seen && call.is_script {
            script = script.or(Some(call));
        }
    }
    script
}
