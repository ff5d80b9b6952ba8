//! The edits of a stop, and what each could do to a check's result.

mod cosmetic;
mod files;

use turnproof_base::{Ecosystem, paths};
use turnproof_transcript::{Change, FileAction};

use crate::entries::{Edit, Effect, Place, Run, RunResult};

/// Edits in order, each with the texts needed to see that a later one undoes it.
pub(super) struct Edits<'a> {
    ignored: &'a [String],
    list: Vec<(Edit, Option<Texts>)>,
    /// Where a known text replaced one that only an edit before these could show.
    pub rewrites: Vec<Place>,
}

struct Texts {
    old: String,
    new: String,
}

impl<'a> Edits<'a> {
    pub fn new(ignored: &'a [String]) -> Self {
        Self { ignored, list: Vec::new(), rewrites: Vec::new() }
    }

    /// `path` is the name that facts give to the changed file.
    pub fn change(&mut self, place: Place, path: String, change: &Change, runs: &mut [Run]) {
        let (mut effect, ecosystem) = self.classify(&path);
        let before = change.old.clone().or_else(|| self.last_written(&path, change));
        let is_rewrite = before.is_none() && change.new.is_some();
        if is_rewrite && change.action != FileAction::Create {
            self.rewrites.push(place);
        }
        if let (Some(old), Some(new), Effect::Source | Effect::Test) =
            (&before, &change.new, effect)
            && cosmetic::same_code(old, new, &path)
        {
            effect = Effect::Cosmetic;
        }

        let since = self.since_last_pass(runs);
        let undone = self.list[since..].iter().rposition(|(earlier, texts)| {
            let inverse = texts.as_ref().is_some_and(|texts| {
                Some(&texts.new) == before.as_ref() && Some(&texts.old) == change.new.as_ref()
            });
            let scratch =
                earlier.action == FileAction::Create && change.action == FileAction::Delete;
            earlier.path == path && earlier.effect != Effect::Reverted && (inverse || scratch)
        });
        if let Some(n) = undone {
            let last =
                if change.action == FileAction::Delete { self.list.len() } else { since + n + 1 };
            self.revert(since + n..last, &path, runs);
        }
        let made_here = self
            .list
            .iter()
            .any(|(earlier, _)| earlier.path == path && earlier.action != FileAction::Modify);
        if undone.is_some() || (change.action == FileAction::Delete && made_here) {
            effect = Effect::Reverted;
        }
        let texts = change.new.clone().map(|new| Texts { old: before.unwrap_or_default(), new });
        self.list.push((Edit { place, path, action: change.action, effect, ecosystem }, texts));
    }

    /// `path` is a file or a folder. What it goes back to is not recorded, so the restore is taken
    /// to undo the edits since the last pass, and is itself no reason to doubt that pass.
    pub fn restore(&mut self, place: Place, path: String, runs: &mut [Run]) {
        self.revert(self.since_last_pass(runs)..self.list.len(), &path, runs);
        self.unseen(place, path, Effect::Other);
    }

    /// A change whose content is not in the record.
    pub fn unseen(&mut self, place: Place, path: String, effect: Effect) {
        self.list.push((
            Edit { place, path, action: FileAction::Modify, effect, ecosystem: None },
            None,
        ));
    }

    pub fn finish(self) -> Vec<Edit> {
        self.list.into_iter().map(|(edit, _)| edit).collect()
    }

    fn classify(&self, path: &str) -> (Effect, Option<Ecosystem>) {
        let (effect, ecosystem) = files::classify(path);
        let ignored = self.ignored.iter().any(|glob| {
            fast_glob::glob_match(glob, path)
                || paths::below(glob, path).is_some_and(|_| !glob.is_empty())
        });
        let outside = paths::is_anchored(path) || path.starts_with("../");
        (if ignored || outside { Effect::Ignored } else { effect }, ecosystem)
    }

    /// What a file held before it was written whole, if its last change also wrote it whole.
    fn last_written(&self, path: &str, change: &Change) -> Option<String> {
        let (last, texts) = self.list.iter().rfind(|(edit, _)| edit.path == path)?;
        let texts = texts
            .as_ref()
            .filter(|texts| texts.old.is_empty() || last.action != FileAction::Modify)?;
        change.new.as_ref().map(|_| texts.new.clone())
    }

    fn since_last_pass(&self, runs: &[Run]) -> usize {
        let passed = runs.iter().rfind(|run| {
            run.result == RunResult::Passed && run.kind == turnproof_base::CheckKind::Test
        });
        self.list
            .partition_point(|(edit, _)| passed.is_some_and(|run| edit.place.at < run.place.at))
    }

    /// Marks the edits to `path` in `range` as undone. Runs since the first of them judged code
    /// that is gone, but that matters only where an earlier pass stands again.
    fn revert(&mut self, range: std::ops::Range<usize>, path: &str, runs: &mut [Run]) {
        let mut first = None;
        for (edit, _) in &mut self.list[range] {
            if paths::below(path, &edit.path).is_some() {
                edit.effect = Effect::Reverted;
                first = first.or(Some(edit.place.at));
            }
        }
        let Some(first) = first else { return };
        let (before, after) = runs.split_at_mut(runs.partition_point(|run| run.place.at < first));
        for run in after {
            run.other_code |=
                before.iter().any(|it| it.kind == run.kind && it.result == RunResult::Passed);
        }
    }
}
