//! A policy's additions to what turnproof recognises.

use turnproof_base::id;

/// A policy's additions to what turnproof recognises.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vocabulary {
    /// A command that starts with one of these is a test.
    pub test_commands: Vec<String>,
    /// Each of these says that the tests passed.
    pub pass_phrases: Vec<String>,
    /// Globs, relative to the project, for files whose edits count for nothing.
    pub ignored_paths: Vec<String>,
    /// A condition asks about earlier tasks, so they are read even where no built-in rule needs them.
    pub earlier_tasks: bool,
    pub wants: Wants,
}

/// Facts that are gathered only for a policy that reads them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wants {
    /// The commit at which the task began.
    pub base: bool,
    /// The files that git has seen change since.
    pub changed: bool,
    pub lines: bool,
    pub commands: bool,
    /// What each edit wrote, and what each task runs.
    pub ledger: bool,
}

/// Ends a policy's hash, so that a replay can tell whether facts were gathered the same way.
pub(super) fn vocabulary_tag(vocabulary: &Vocabulary) -> String {
    let Vocabulary { test_commands, pass_phrases, ignored_paths, earlier_tasks, wants } =
        vocabulary;
    let flags = [(*earlier_tasks, 'e'), (wants.lines, 'l'), (wants.commands, 'c')];
    let reach: String =
        flags.iter().filter(|(is_set, _)| *is_set).map(|(_, letter)| letter).collect();
    if reach.is_empty()
        && [test_commands, pass_phrases, ignored_paths].iter().all(|list| list.is_empty())
    {
        return String::new();
    }
    let lists = [test_commands, pass_phrases, ignored_paths].map(|list| list.join("\n"));
    format!("+{}{reach}", &id::digest(&lists.each_ref().map(String::as_str))[..8])
}
