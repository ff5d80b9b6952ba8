//! Whether a task changed the files that a probe is about, and whether it has since.

use turnproof_base::host::{Answer, Git};
use turnproof_base::{OperationKind, id, paths};
use turnproof_commands::{Cause, Edit, Effect, Gap};

use crate::facts::Facts;
use crate::policy::glob;
use crate::ticks::TickResult;

pub enum Changed {
    Yes,
    No,
    Unknown,
}

/// A probe's `paths`.
pub struct Paths<'a> {
    /// With none, every file matches.
    pub globs: &'a [String],
    /// What they are relative to, itself relative to the facts' root.
    pub dir: String,
}

impl Paths<'_> {
    pub fn changed(&self, facts: &Facts) -> Changed {
        if edits(facts).any(|edit| !is_unnamed(edit) && self.covers(&edit.path)) {
            Changed::Yes
        } else if edits(facts).any(is_unnamed) || facts.gaps.iter().any(may_hide_an_edit) {
            Changed::Unknown
        } else {
            Changed::No
        }
    }

    /// Whether git saw a matching file change while the task ran, whatever wrote it.
    pub fn changed_since_base(&self, facts: &Facts) -> bool {
        facts.history().is_some_and(|it| it.changed.iter().any(|path| self.covers(path)))
    }

    /// Git cannot say who changed a file or when, so it can only rule a change out.
    pub fn changed_in_git(&self, facts: &Facts, answer: &Answer) -> Changed {
        let Answer::Git(Git::Known { files, .. }) = answer else { return Changed::Unknown };
        let moved_head = facts.operations.iter().any(|operation| {
            !operation.place.earlier
                && matches!(operation.kind, OperationKind::Commit | OperationKind::Merge)
        });
        // Git's paths start at the repository's root, which may lie above the project.
        let may_match = |path: &str| {
            let mut tails = std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1));
            tails.any(|tail| self.matches(tail))
        };
        if moved_head
            || files.len() >= Git::MAX_FILES
            || files.iter().any(|file| may_match(&file.path))
        {
            Changed::Unknown
        } else {
            Changed::No
        }
    }

    fn covers(&self, path: &str) -> bool {
        paths::below(&self.dir, path).is_some_and(|path| self.matches(path))
    }

    fn matches(&self, path: &str) -> bool {
        self.globs.is_empty() || self.globs.iter().any(|pattern| glob::matches(pattern, path))
    }
}

fn edits(facts: &Facts) -> impl Iterator<Item = &Edit> {
    facts.own_edits().filter(|edit| edit.effect != Effect::Ignored)
}

fn may_hide_an_edit(gap: &Gap) -> bool {
    !gap.place.earlier && gap.cause.may_act()
}

/// A command changed files without saying which, or named them by a pattern or a variable.
fn is_unnamed(edit: &Edit) -> bool {
    edit.path.is_empty() || edit.path.contains(['*', '?', '$'])
}

/// Equal at two stops of a task only if nothing between them could have overturned `result`.
pub fn fingerprint(facts: &Facts, paths: &Paths<'_>, result: TickResult) -> Option<String> {
    let forgetful = facts.gaps.iter().any(|gap| !gap.place.earlier && gap.cause == Cause::History);
    if facts.background > 0 || forgetful {
        return None;
    }
    let work = match result {
        // Any command may mend a failure, even one that edits nothing, as by starting a database.
        TickResult::Failed => serde_json::to_string(&(&facts.edits, &facts.gaps, &facts.calls)),
        _ => {
            let relevant = edits(facts).filter(|edit| is_unnamed(edit) || paths.covers(&edit.path));
            serde_json::to_string(&(relevant.collect::<Vec<_>>(), &facts.gaps, &facts.operations))
        }
    };
    Some(id::digest(&[&work.ok()?]))
}
