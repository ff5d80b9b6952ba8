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
}

/// Ends a policy's hash, so that a replay can tell whether facts were gathered the same way.
pub(super) fn vocabulary_tag(vocabulary: &Vocabulary) -> String {
    if *vocabulary == Vocabulary::default() {
        return String::new();
    }
    let Vocabulary { test_commands, pass_phrases, ignored_paths, earlier_tasks } = vocabulary;
    let lists = [test_commands, pass_phrases, ignored_paths].map(|list| list.join("\n"));
    let reach = if *earlier_tasks { "e" } else { "" };
    format!("+{}{reach}", &id::digest(&lists.each_ref().map(String::as_str))[..8])
}
