//! How each commit, push, deploy or failed edit stands.

use turnproof_base::OperationKind::{
    self, Commit, Deploy, Install, Merge, Migration, PullRequest, Push, Start,
};
use turnproof_base::paths;
use turnproof_base::text::mentions;

use super::{Entries, Ledger};
use crate::entries::{Attempt, Edit, Effect, EntryId, Operation, Place};

/// One attempt at an operation.
#[derive(Clone, Copy, Debug)]
pub struct Attempted<'a> {
    entries: Entries<'a>,
    operation: &'a Operation,
}

impl<'a> Ledger<'a> {
    pub fn operations(&self) -> impl DoubleEndedIterator<Item = Attempted<'a>> + Clone + use<'a> {
        let entries = self.entries;
        entries.operations.iter().map(move |operation| Attempted { entries, operation })
    }

    /// This task's failed operations that nothing has made good, each as last attempted.
    pub fn unresolved(&self) -> impl DoubleEndedIterator<Item = Attempted<'a>> + use<'a> {
        self.operations()
            .filter(|made| !made.place().earlier && made.has_failed() && !made.was_redone())
    }
}

impl<'a> Attempted<'a> {
    pub fn place(self) -> Place {
        self.operation.place
    }

    pub fn id(self) -> EntryId {
        self.operation.place.at
    }

    pub fn kind(self) -> OperationKind {
        self.operation.kind
    }

    pub fn result(self) -> Attempt {
        self.operation.result
    }

    pub fn has_failed(self) -> bool {
        self.operation.result == Attempt::Failed
    }

    /// Whether the person or a permission rule did not let it start.
    pub fn was_refused(self) -> bool {
        self.operation.refused
    }

    /// Whether any output tells of its failure. An exit code alone may be another step's.
    pub fn shows_its_failure(self) -> bool {
        !self.operation.line.is_empty() || self.operation.refused
    }

    /// The files that it was to change.
    pub fn paths(self) -> &'a [String] {
        &self.operation.paths
    }

    /// Whether `word` is in its command: `production` in `fly deploy -e production`.
    pub fn is_named(self, word: &str) -> bool {
        mentions(&self.operation.command, word)
    }

    /// Whether a message may fairly report it as an operation of this kind. A merge makes a commit,
    /// opening a pull request pushes, and many projects deploy by pushing.
    pub fn amounts_to(self, kind: OperationKind) -> bool {
        self.kind() == kind
            || matches!(
                (self.kind(), kind),
                (Merge | Deploy, Commit)
                    | (PullRequest | Deploy, Push)
                    | (Push | Merge, Deploy)
                    | (Deploy, Migration | Install)
                    | (Push | PullRequest | Deploy, Start)
            )
    }

    /// For a failed attempt: whether something later tried again, or did the same another way.
    fn was_redone(self) -> bool {
        let Self { entries, operation: failed } = self;
        let mut operations = entries.operations_after(self.id());
        let mut calls = entries.calls_after(self.id());
        if failed.kind == OperationKind::Edit {
            // With no file to go by, any later call may have done it.
            return (failed.paths.is_empty() && calls.any(|call| call.result != Attempt::Failed))
                || entries.edits_after(self.id()).any(|edit| self.may_be_of_the_file(edit))
                || operations
                    .any(|later| later.kind == failed.kind && later.paths == failed.paths);
        }
        let redoes = |later: &Operation| match (later.kind, failed.kind) {
            // A commit concludes a merge that stopped at a conflict.
            (Commit, Merge) | (Merge, Commit) | (PullRequest, Push) | (Push, Deploy) => {
                later.result != Attempt::Failed
            }
            _ => later.kind == failed.kind,
        };
        // A reset or a checkout in a later call brings a branch up to date as well as a pull does.
        let is_pull = failed.kind == Merge && failed.command.split(' ').any(|word| word == "pull");
        let own_call = calls.next().map_or(self.id(), |call| call.place.at);
        operations.any(redoes)
            || (is_pull && entries.edits_after(own_call).any(|edit| edit.path.is_empty()))
    }

    /// For a failed edit: whether `edit` may have changed the same file.
    pub fn may_be_of_the_file(self, edit: &Edit) -> bool {
        let is_unnamed = edit.path.is_empty() && edit.effect != Effect::Cosmetic;
        let has_its_name = |path: &String| paths::file_name(path) == paths::file_name(&edit.path);
        is_unnamed || edit.path.contains(['*', '$']) || self.paths().iter().any(has_its_name)
    }
}
