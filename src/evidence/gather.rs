//! Gathers the facts of one stop.

use super::{Facts, message};
use crate::host::{Answers, Need};
use crate::record::Record;
use crate::redact::Redactor;

/// A policy's additions to what turnproof recognises.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vocabulary {
    /// A command that starts with one of these is a test.
    pub test_commands: Vec<String>,
    /// Each of these says that the tests passed.
    pub pass_phrases: Vec<String>,
    /// Globs, relative to the project, for files whose edits count for nothing.
    pub ignored_paths: Vec<String>,
}

/// All that facts are gathered from.
pub struct Scene<'a> {
    pub record: &'a Record,
    /// The final message.
    pub message: &'a str,
    /// The project's directory.
    pub root: &'a str,
    pub vocabulary: &'a Vocabulary,
    pub answers: &'a Answers,
}

#[derive(Debug, Default)]
pub(crate) struct Memo {}

/// The facts, or what the host has to fetch first.
pub fn gather(scene: &Scene<'_>, redactor: &Redactor) -> Result<Facts, Vec<Need>> {
    let reading = message::read(scene.message, &scene.vocabulary.pass_phrases);
    Ok(Facts {
        request: redactor.redact(&scene.record.task.request),
        message: redactor.redact(scene.message),
        claims: reading.claims,
        tool_calls: scene.record.task.calls,
        ..Facts::default()
    })
}
