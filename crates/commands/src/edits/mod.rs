//! The edits of a stop, and what each could do to a check's result.

mod cosmetic;
mod files;
mod lines;

mod tests_in;
mod weakening;

use std::collections::BTreeMap;
use std::ptr;

use turnproof_base::{CheckKind, Ecosystem, Memo, paths};
use turnproof_transcript::{Change, FileAction};

use crate::entries::{ChangedLine, Edit, Effect, Place, Run, RunResult, Weakened, Weakening};
pub use cosmetic::same_code;
pub use files::is_known_file;
use lines::Lines;

/// Edits in order, each with the texts needed to see that a later one undoes it.
pub(super) struct Edits<'a> {
    ignored: &'a [String],
    list: Vec<(Edit, Option<Texts<'a>>)>,
    /// Whether to look at what each edit wrote, which only a claim about a check calls for.
    pub reads_content: bool,
}

struct Texts<'a> {
    old: &'a str,
    new: &'a str,
}

/// The key under which a call's memo keeps what was worked out from one of its changes. Texts are
/// known by their address, since they stay in place while the record holds their call.
#[derive(Clone, PartialEq)]
struct MemoKey {
    change: *const Change,
    /// One stop may know what the file held before, from an earlier write, and the next may not.
    before: Option<*const str>,
    path: String,
    effect: Effect,
}

impl ChangedLine {
    /// What was added to a text, and then what was removed.
    pub fn between(path: &str, old: &str, new: &str) -> Vec<Self> {
        let Lines { added, removed } = Lines::between(old, new);
        let line =
            |added| move |text: &str| Self { path: path.to_owned(), text: text.to_owned(), added };
        added.into_iter().map(line(true)).chain(removed.into_iter().map(line(false))).collect()
    }
}

impl<'a> Edits<'a> {
    pub fn new(ignored: &'a [String]) -> Self {
        Self { ignored, list: Vec::new(), reads_content: true }
    }

    /// `path` is the name that facts give to the changed file. `memo` is that of the call.
    pub fn change(
        &mut self,
        place: Place,
        path: String,
        change: &'a Change,
        memo: &Memo,
        runs: &mut [Run],
    ) {
        let (effect, ecosystem) = self.classify(&path, runs);
        let after = change.new.as_deref();
        let before = change.old.as_deref().or_else(|| after.and_then(|_| self.last_written(&path)));
        let key = MemoKey { change, before: before.map(ptr::from_ref), path: path.clone(), effect };
        let (_, memo) =
            memo.get(|kept: &(MemoKey, Memo)| kept.0 == key, || (key.clone(), Memo::default()));

        let mut edit = Edit { ecosystem, ..Edit::unseen(place, path, change.action, effect) };
        if self.reads_content {
            edit =
                Edit { place, ..memo.get(|_| true, || with_content(edit, before, after)).clone() };
        }
        if let (Some(old), Some(new)) = (before, after) {
            if edit.is_code() && *memo.get(|_| true, || cosmetic::same_code(old, new, &edit.path)) {
                edit.effect = Effect::Cosmetic;
            }
            // A skip or a suppression that is taken out again weakens nothing.
            for (earlier, _) in
                self.list.iter_mut().filter(|(earlier, _)| earlier.path == edit.path)
            {
                earlier.weakens.take_if(|weakening| {
                    old.contains(&weakening.line) && !new.contains(&weakening.line)
                });
            }
        }
        if self.revert_what_it_undoes(&edit, before, after, runs) {
            edit.effect = Effect::Reverted;
        }
        self.list.push((edit, after.map(|new| Texts { old: before.unwrap_or_default(), new })));
    }

    /// Returns whether `edit` only undoes earlier ones: it swaps their two texts back, or it deletes a
    /// file that they made.
    fn revert_what_it_undoes(
        &mut self,
        edit: &Edit,
        before: Option<&str>,
        after: Option<&str>,
        runs: &mut [Run],
    ) -> bool {
        let deletes = edit.action == FileAction::Delete;
        let is_inverse = |texts: &Texts<'_>| Some(texts.new) == before && Some(texts.old) == after;
        let undone = (self.since_last_pass(runs)..self.list.len()).rfind(|&index| {
            let (earlier, texts) = &self.list[index];
            let was_scratch = deletes && earlier.action == FileAction::Create;
            earlier.path == edit.path
                && earlier.effect != Effect::Reverted
                && (was_scratch || texts.as_ref().is_some_and(is_inverse))
        });
        if let Some(first) = undone {
            self.revert(first..if deletes { self.list.len() } else { first + 1 }, &edit.path, runs);
        }
        let made_the_file =
            |earlier: &Edit| earlier.path == edit.path && earlier.action != FileAction::Modify;
        undone.is_some() || (deletes && self.list.iter().any(|(earlier, _)| made_the_file(earlier)))
    }

    /// `path` is a file or a folder. What it goes back to is not recorded, so the restore is taken
    /// to undo the edits since the last pass, and is itself no reason to doubt that pass.
    pub fn restore(&mut self, place: Place, path: String, runs: &mut [Run]) {
        self.revert(self.since_last_pass(runs)..self.list.len(), &path, runs);
        self.unseen(place, path, Effect::Other);
    }

    /// A change whose content is not in the record.
    pub fn unseen(&mut self, place: Place, path: String, effect: Effect) {
        self.list.push((Edit::unseen(place, path, FileAction::Modify, effect), None));
    }

    /// What this task's edits come to. A line that was added and taken out again is not among them.
    pub fn changed_lines(&self) -> Vec<ChangedLine> {
        let is_own = |edit: &Edit| !edit.place.earlier && edit.effect != Effect::Ignored;
        let mut files: BTreeMap<&str, [String; 2]> = BTreeMap::new();
        for (edit, texts) in self.list.iter().filter(|(edit, _)| is_own(edit)) {
            let [old, new] = files.entry(&edit.path).or_default();
            match texts {
                Some(texts) => {
                    old.extend([texts.old, "\n"]);
                    new.extend([texts.new, "\n"]);
                }
                // The file was deleted or restored, so the changes up to here are gone.
                None if edit.action == FileAction::Delete || edit.effect == Effect::Other => {
                    new.clone_from(old)
                }
                None => {}
            }
        }
        files.iter().flat_map(|(path, [old, new])| ChangedLine::between(path, old, new)).collect()
    }

    pub fn finish(self) -> Vec<Edit> {
        self.list.into_iter().map(|(edit, _)| edit).collect()
    }

    fn classify(&self, path: &str, runs: &[Run]) -> (Effect, Option<Ecosystem>) {
        // A folder outside the project in which checks run is another of its working trees.
        let is_temporary =
            |dir: &str| dir.to_ascii_lowercase().contains("tmp") || dir.contains("Temp");
        let outside = runs.iter().map(|run| &run.dir).filter(|dir| paths::is_anchored(dir));
        let mut trees = outside.filter(|dir| !is_temporary(dir));
        let path = trees.find_map(|dir| paths::below(dir, path)).unwrap_or(path);
        let (effect, ecosystem) = files::classify(path);
        let ignored = self.ignored.iter().any(|glob| {
            fast_glob::glob_match(glob, path)
                || (!glob.is_empty() && paths::below(glob, path).is_some())
        });
        let outside = paths::is_anchored(path) || path.starts_with("../");
        (if ignored || outside { Effect::Ignored } else { effect }, ecosystem)
    }

    /// What a file holds, if its last change wrote it whole.
    fn last_written(&self, path: &str) -> Option<&'a str> {
        let (last, texts) = self.list.iter().rfind(|(edit, _)| edit.path == path)?;
        let Texts { old, new } = texts.as_ref()?;
        (old.is_empty() || last.action != FileAction::Modify).then_some(new)
    }

    /// The index of the first edit since tests last passed.
    fn since_last_pass(&self, runs: &[Run]) -> usize {
        let passed =
            runs.iter().rfind(|run| run.result == RunResult::Passed && run.kind == CheckKind::Test);
        passed.map_or(0, |run| self.list.partition_point(|(edit, _)| edit.place.at < run.place.at))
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
        let passed = before.iter().filter(|run| run.result == RunResult::Passed);
        for run in after {
            run.other_code |= passed.clone().any(|earlier| earlier.kind == run.kind);
        }
    }
}

/// Fills in the size of `edit`, the tests that it added, and what it weakened.
fn with_content(mut edit: Edit, old: Option<&str>, new: Option<&str>) -> Edit {
    if (edit.action, edit.effect) == (FileAction::Delete, Effect::Test) {
        edit.weakens = Some(Weakening { how: Weakened::Removed, line: String::new(), test: None });
    }
    let Some(new) = new.filter(|_| !matches!(edit.effect, Effect::Docs | Effect::Ignored)) else {
        return edit;
    };
    let is_known = old.is_some() || edit.action == FileAction::Create;
    let old = old.unwrap_or_default();
    let lines = Lines::between(old, new);
    edit.lines = u32::try_from(lines.added.len() + lines.removed.len()).ok();
    if edit.effect == Effect::Test || edit.ecosystem == Some(Ecosystem::Rust) {
        let before: Vec<&str> = tests_in::declared(old).map(|(_, name)| name).collect();
        let added = tests_in::declared(new).filter(|(_, name)| !before.contains(name));
        edit.tests = added.map(|(_, name)| name.to_owned()).collect();
    }
    if is_known {
        edit.weakens = weakening::of(&edit.path, edit.effect, old, new, &lines);
    }
    edit
}
