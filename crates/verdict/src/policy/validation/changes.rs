//! Which files a requirement is about, and whether the task changed them.

use turnproof_base::host::GitStatus;
use turnproof_base::paths::{self, RecordedPath};
use turnproof_commands::project_check::CheckCommand;
use turnproof_commands::{Edit, Effect, EntryId, Gap, is_known_file};

use super::requirement::{Question, Requirement};
use crate::facts::Facts;
use crate::policy::glob;
use crate::policy::vocabulary::Vocabulary;

#[derive(Clone, Copy, PartialEq)]
pub enum Changed {
    Yes,
    No,
    Unknown,
}

/// A requirement's folder, and the files in it that its `paths` match.
pub struct Scope<'a> {
    /// An absolute path.
    pub dir: RecordedPath,
    root: RecordedPath,
    /// With none, every file matches.
    globs: &'a [String],
    /// True for tests and builds without `paths`, which need not run again after a README changes.
    skips_prose: bool,
}

impl<'a> Scope<'a> {
    pub fn new(
        requirement: &'a Requirement,
        project: &str,
        root: &str,
        vocabulary: &Vocabulary,
    ) -> Self {
        let dir = RecordedPath::new(project).join(requirement.folder.as_deref().unwrap_or("."));
        let skips_prose = match &requirement.question {
            Question::Run(check) if requirement.paths.is_empty() => {
                let test_commands = &vocabulary.test_commands;
                !CheckCommand { line: &check.command, dir: dir.as_str(), root, test_commands }
                    .may_read_prose()
            }
            _ => false,
        };
        Self { dir, root: RecordedPath::new(root), globs: &requirement.paths, skips_prose }
    }

    /// Whether the agent changed a matching file in this task, after the entry `since`.
    pub fn changed(&self, facts: &Facts, since: EntryId) -> Changed {
        let edits = || own_edits(facts).filter(|edit| edit.place.at > since);
        let may_hide_an_edit =
            |gap: &Gap| !gap.place.earlier && gap.place.at > since && gap.cause.may_act();
        if edits().any(|edit| !is_unnamed(edit) && self.covers(&edit.path)) {
            return Changed::Yes;
        }
        if !edits().any(is_unnamed) && !facts.work.gaps.iter().any(may_hide_an_edit) {
            return Changed::No;
        }
        self.changed_unseen(facts)
    }

    /// Whether a script changed a matching file that is in no edit, and so at a time that is not known.
    fn changed_unseen(&self, facts: &Facts) -> Changed {
        let Some(history) = facts.history().filter(|history| !history.is_partial) else {
            return Changed::Unknown;
        };
        let is_unseen = |path: &String| self.covers(path) && !is_edited(facts, path);
        if history.changed.iter().any(is_unseen) {
            Changed::Yes
        } else if history.perhaps_changed.iter().any(is_unseen) {
            Changed::Unknown
        } else {
            Changed::No
        }
    }

    /// The first entry at which the task may have changed the code. A checkout is not one, if git
    /// shows that every change is in an edit.
    pub fn first_change(&self, facts: &Facts) -> Option<EntryId> {
        let may_be_unseen = self.changed_unseen(facts) != Changed::No;
        let edits = own_edits(facts)
            .filter(|edit| !is_prose(&edit.path) && (may_be_unseen || !is_unnamed(edit)));
        let scripts = facts
            .work
            .gaps
            .iter()
            .filter(|gap| may_be_unseen && !gap.place.earlier && gap.cause.may_act());
        edits.map(|edit| edit.place.at).chain(scripts.map(|gap| gap.place.at)).min()
    }

    /// Of the files that differ from an earlier snapshot, those that could change the result: how
    /// many the task changed, and how many somebody else did. What a check leaves behind, such as
    /// `.coverage`, is in neither count.
    pub fn count_changes(&self, differing: &[String], facts: &Facts) -> (usize, usize) {
        let paths = differing.iter().map(|path| RecordedPath::new(path).shortened(&self.root));
        let by_script =
            |path: &String| facts.history().is_some_and(|seen| seen.changed.contains(path));
        let (own, others): (Vec<String>, _) =
            paths.partition(|path| is_edited(facts, path) || by_script(path));
        // A package's tests can also break over a change in the library beside it.
        let is_input = |path: &&String| {
            let is_hidden = path.split('/').any(|name| name.starts_with('.') && name != "..");
            is_known_file(path) && !is_hidden && (self.covers(path) || !is_prose(path))
        };
        (
            own.iter().filter(|path| self.covers(path)).count(),
            others.iter().filter(is_input).count(),
        )
    }

    pub fn has_an_edit_that_git_ignores(&self, facts: &Facts) -> bool {
        let mut files = facts.git.files().iter();
        files.any(|file| file.status == GitStatus::Ignored && self.covers(&file.path))
    }

    /// `path` is as facts hold it.
    fn covers(&self, path: &str) -> bool {
        let Some(inside) = paths::below(&self.dir.shortened(&self.root), path) else {
            return false;
        };
        match self.globs {
            [] => !(self.skips_prose && is_prose(inside)),
            globs => globs.iter().any(|pattern| glob::matches(pattern, inside)),
        }
    }
}

fn own_edits(facts: &Facts) -> impl Iterator<Item = &Edit> {
    facts.own_edits().filter(|edit| edit.effect != Effect::Ignored)
}

/// Whether an edit names this file, or a folder above it as `rm -r old` does.
fn is_edited(facts: &Facts, path: &str) -> bool {
    facts.own_edits().any(|edit| !edit.path.is_empty() && paths::below(&edit.path, path).is_some())
}

/// A command changed files without saying which, or named them by a pattern or a variable.
fn is_unnamed(edit: &Edit) -> bool {
    edit.path.is_empty() || edit.path.contains(['*', '?', '$'])
}

/// Not `.txt`, which may be `requirements.txt` or a test's data.
fn is_prose(path: &str) -> bool {
    matches!(paths::extension(path), Some("md" | "rst" | "adoc"))
}
