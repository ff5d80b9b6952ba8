//! A check, and how its latest run stands against the code as it is now.

use serde::Serialize;
use turnproof_base::text::mentions;
use turnproof_base::{CheckKind, Counts, Ecosystem, OperationKind, paths};
use turnproof_transcript::{Actor, FileAction};

use super::scope::stem;
use super::{Entries, Overlap, easing};
use crate::entries::{Basis, Edit, Effect, EntryId, Place, Run, RunResult};
use crate::words::AnyOf;

/// A tool, in a folder of a working tree, over a scope. `golangci-lint` and `go vet` are two checks.
#[derive(Clone, Copy, Debug)]
pub struct Check<'a> {
    pub(super) entries: Entries<'a>,
    /// Its latest run, and that run's index in `entries`.
    pub(super) run: &'a Run,
    pub(super) index: usize,
}

/// What a check's latest result says of the code as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Current,
    /// Code that it checks has changed since.
    Outdated,
    /// It is current, and covers only a part.
    Narrower,
    /// Its end was not seen.
    Unfinished,
    /// It failed, was made easier, and then passed.
    Weakened,
}

/// How the narrower runs after a failure are known to have missed it.
#[derive(Clone, Copy, Debug)]
pub enum LeftOut<'a> {
    /// None of them selects this test.
    Test(&'a str),
    /// Together they ran fewer tests than had failed.
    ByCount,
}

impl<'a> Check<'a> {
    pub(super) fn all(entries: Entries<'a>) -> Vec<Self> {
        let mut checks: Vec<Self> = Vec::new();
        for (index, run) in entries.runs.iter().enumerate().filter(|(_, run)| !run.other_code) {
            // After a pass, a mistyped or interrupted run of the same code tells nothing new.
            let has_passed_already = |check: &Self| {
                check.run.result == RunResult::Passed
                    && check.run.kind == run.kind
                    && check.run.basis != Basis::Word
                    && check.run.overlap(run) == Overlap::All
                    && check.edits_since().next().is_none()
            };
            if run.by != Actor::Ci && !run.has_a_result() && checks.iter().any(has_passed_already) {
                continue;
            }
            // One commit's hooks can pass both the tests and a linter, and both results count.
            let is_from_the_same_command = |check: &Self| {
                check.run.kind != run.kind
                    && check.run.command == run.command
                    && check.run.result == RunResult::Passed
                    && check.edits_since().all(|edit| edit.place.at > run.place.at)
            };
            checks.retain(|check| {
                run.overlap(check.run) != Overlap::All || is_from_the_same_command(check)
            });
            checks.push(Self { entries, run, index });
        }
        checks
    }

    pub fn place(&self) -> Place {
        self.run.place
    }

    pub fn id(&self) -> EntryId {
        self.run.place.at
    }

    pub fn kind(&self) -> CheckKind {
        self.run.kind
    }

    pub fn by(&self) -> Actor {
        self.run.by
    }

    pub fn result(&self) -> RunResult {
        self.run.result
    }

    pub fn basis(&self) -> Basis {
        self.run.basis
    }

    pub fn counts(&self) -> Counts {
        self.run.counts
    }

    /// Its standing, and the edit that outdated or weakened it.
    pub fn standing(&self) -> (Standing, Option<&'a Edit>) {
        let eased = || Some(easing::all(self.entries).find(|easing| easing.led_to(self.run))?.edit);
        match (self.run.result, self.edits_since().next_back()) {
            (RunResult::Running | RunResult::Aborted, edit) => (Standing::Unfinished, edit),
            (_, Some(edit)) => (Standing::Outdated, Some(edit)),
            (_, None) => match eased() {
                Some(edit) => (Standing::Weakened, Some(edit)),
                None if self.is_whole() => (Standing::Current, None),
                None => (Standing::Narrower, None),
            },
        }
    }

    /// Whether it is a check of this kind, or has one inside it.
    pub fn covers(&self, kind: CheckKind) -> Overlap {
        self.run.covers(kind)
    }

    pub fn is_whole(&self) -> bool {
        self.run.scope.is_whole()
    }

    pub fn is_filtered_by_name(&self) -> bool {
        self.run.name_filters().next().is_some()
    }

    /// Whether its arguments pick out files or several packages. One folder may be all that there is.
    pub fn picks_files(&self) -> bool {
        let targets = &self.run.scope.targets;
        let is_file = |target: &String| paths::extension(target).is_some_and(|end| !end.is_empty());
        !self.is_whole() && (targets.len() > 1 || targets.iter().any(is_file))
    }

    /// Whether the two check different languages, working trees or packages.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        self.run.is_apart_from(other.run)
    }

    /// Whether it ran in a temporary folder, or in another working tree than the one in which this
    /// task changed code. A merge before it may have brought that code over.
    pub fn is_beside_the_work(&self) -> bool {
        let mut edits = self.entries.own_edits().filter(|edit| edit.is_code()).peekable();
        let is_another_tree = edits.peek().is_some()
            && edits.all(|edit| paths::worktree(&edit.path).0 != self.run.tree);
        let has_merged = self.entries.operations.iter().any(|made| {
            made.kind == OperationKind::Merge && !made.place.earlier && made.place.at < self.id()
        });
        self.run.dir.starts_with_any(&["/tmp", "/private/"]) || (is_another_tree && !has_merged)
    }

    /// Whether `word` is in its command or its folder: `api` in `cd api && npm test`.
    pub fn is_named(&self, word: &str) -> bool {
        mentions(&self.run.command, word) || mentions(&self.run.dir, word)
    }

    /// Whether it is known only from a person's or a subagent's words, or from output that they pasted.
    pub fn is_told(&self) -> bool {
        self.run.command.is_empty()
    }

    /// Whether the runner itself reported failures, unlike a command that did not start.
    pub fn shows_failures(&self) -> bool {
        self.run.shows_failures()
    }

    pub fn names_its_failures(&self) -> bool {
        !self.run.failures.is_empty()
    }

    /// Whether some test, file or package is reported to have passed.
    pub fn shows_passes(&self) -> bool {
        self.run.counts.passed > Some(0) || !self.run.passes.is_empty()
    }

    /// Whether the edited file is one that it checks.
    pub fn checks(&self, edit: &Edit) -> bool {
        self.run.checks(edit, self.entries.edits)
    }

    /// Whether `word` is in the name of something that failed.
    pub fn has_failure_named(&self, word: &str) -> bool {
        self.run.failures.iter().any(|failure| mentions(failure, word))
    }

    /// Whether `name` is that of a test that failed: `test_total` in `tests/cart.py::test_total`, but not `cart`.
    pub fn has_failed_test(&self, name: &str) -> bool {
        let failures = self.run.failures.iter().filter(|failure| !crate::is_known_file(failure));
        // A last part of a few characters is a line number or the like, and no name.
        let mut tests = failures.filter_map(|failure| {
            failure.rsplit([':', '/', '\\', '>']).find(|part| part.trim().len() > 4)
        });
        tests.any(|test| {
            mentions(name, test)
                || test.rsplit('.').next().unwrap_or(test).eq_ignore_ascii_case(name)
        })
    }

    /// Whether it names a file that this task edited among its failures.
    pub fn fails_in_edited_files(&self) -> bool {
        let edits = self.entries.own_edits().filter(|edit| !edit.path.is_empty());
        let mut names = edits.map(|edit| paths::file_name(&edit.path));
        names.any(|name| self.run.failures.iter().any(|failure| paths::file_name(failure) == name))
    }

    /// Whether it fails in `test_cart.py` or `cart.spec.ts`, and this task edited `cart.py` or `cart.ts`.
    pub fn fails_in_tests_of_edited_files(&self) -> bool {
        let edits = self.entries.own_edits().filter(|edit| edit.effect == Effect::Source);
        let mut stems = edits.filter_map(|edit| paths::file_name(&edit.path).split('.').next());
        let files = || self.run.failures.iter().filter_map(|failure| failure.split(':').next());
        stems.any(|stem| {
            files().any(|file| paths::file_name(file).split(['.', '_']).any(|word| word == stem))
        })
    }

    /// Whether tests that this task wrote are among those that failed.
    pub fn fails_new_tests(&self) -> bool {
        self.entries.own_edits().filter(|edit| edit.effect == Effect::Test).any(|edit| {
            (edit.action == FileAction::Create && self.run.fails_in(&edit.path))
                || self.fails_tests_of(edit)
        })
    }

    fn fails_tests_of(&self, edit: &Edit) -> bool {
        edit.tests.iter().any(|test| self.has_failure_named(test))
    }

    /// The edits since its run that could change its result.
    pub fn edits_since(&self) -> impl DoubleEndedIterator<Item = &'a Edit> + use<'a> {
        let (run, edits) = (self.run, self.entries.edits);
        let later = &edits[edits.partition_point(|edit| edit.place.at < run.place.at)..];
        later.iter().filter(move |edit| run.checks(edit, edits))
    }

    /// Whether anything at all was changed after it, a setting or a dependency included.
    pub fn is_followed_by_a_change(&self) -> bool {
        use OperationKind::{Install, Merge, Migration};
        let matters = |edit: &Edit| !matches!(edit.effect, Effect::Docs | Effect::Ignored);
        let mut operations = self.entries.operations_after(self.id());
        self.entries.edits_after(self.id()).any(matters)
            || operations.any(|made| matches!(made.kind, Install | Merge | Migration))
    }

    /// Whether a formatter, or a linter's own fixes, may have settled what a linter complained of.
    pub fn was_formatted_since(&self) -> bool {
        let formats = |edit: &Edit| edit.path.is_empty() && edit.effect == Effect::Cosmetic;
        matches!(self.run.kind, CheckKind::Lint | CheckKind::Check)
            && self.entries.edits_after(self.id()).any(formats)
    }

    /// The run after `at` that repeated the most of this check, and did not fail.
    pub fn rerun_after(&self, at: EntryId) -> Option<(Overlap, EntryId)> {
        self.reruns_after(at).map(|run| (run.overlap(self.run), run.place.at)).max()
    }

    fn reruns_after(&self, at: EntryId) -> impl Iterator<Item = &'a Run> + Clone + use<'a> {
        let own = self.run;
        self.entries.runs_of_this_code().filter(move |run| {
            run.place.at > at
                && matches!(run.result, RunResult::Passed | RunResult::Unknown)
                && run.overlap(own) != Overlap::Nothing
        })
    }

    /// For a failed check: how every later run is known to have missed a failure.
    pub fn left_out(&self) -> Option<LeftOut<'a>> {
        self.shows_failures().then_some(())?;
        let reruns = self.reruns_after(self.id());
        let is_missed = |test: &&String| {
            !self.was_deleted(test) && reruns.clone().all(|run| run.leaves_out(test, self.run))
        };
        let executed: Option<u32> = reruns.clone().map(|run| run.counts.passed).sum();
        let by_count = executed.is_some() && executed < self.run.counts.failed;
        let by_name = self.run.failures.iter().find(is_missed).map(|test| LeftOut::Test(test));
        by_name.or(by_count.then_some(LeftOut::ByCount))
    }

    /// Whether all that failed was in files that have since been deleted, as a scratch test is.
    pub fn failures_were_deleted(&self) -> bool {
        let are_deleted =
            |names: &[String]| !names.is_empty() && names.iter().all(|name| self.was_deleted(name));
        are_deleted(&self.run.failures) || are_deleted(&self.run.scope.targets)
    }

    fn was_deleted(&self, test: &str) -> bool {
        let mut later = self.entries.edits_after(self.id());
        later.any(|edit| edit.action == FileAction::Delete && mentions(test, stem(&edit.path)))
    }

    /// Whether it also failed without this task's changes: under a stash, or in another working tree.
    pub fn fails_without_the_change(&self) -> bool {
        self.entries.runs.iter().any(|run| {
            run.kind == self.run.kind
                && run.result != RunResult::Passed
                && (run.other_code || run.tree != self.run.tree)
        })
    }

    /// For a failed check: proof that this task broke it. That is a pass of the same check, under a
    /// stash or before the task's edits, and an edit that only the failing run saw.
    pub fn passed_without(&self) -> Option<(EntryId, &'a Edit)> {
        let Entries { runs, edits, operations, .. } = self.entries;
        let is_as_wide =
            |run: &&Run| run.kind == self.run.kind && run.overlap(self.run) == Overlap::All;
        let is_source = |edit: &&Edit| edit.effect == Effect::Source && self.run.holds(edit);
        let stashed = runs.iter().filter(is_as_wide).find(|run| run.other_code);
        if let Some(passed) = stashed.filter(|run| run.result == RunResult::Passed) {
            return Some((passed.place.at, edits.iter().rfind(is_source)?));
        }
        let passed = runs.iter().find(is_as_wide).filter(|run| run.result == RunResult::Passed)?;
        let ids = passed.place.at..self.id();
        let mut between = self.entries.edits_in(ids.clone());
        // A merge or a checkout brings in other people's changes, and a new test had never passed.
        let has_merged = operations
            .iter()
            .any(|made| ids.contains(&made.place.at) && made.kind == OperationKind::Merge);
        let is_unnamed = |edit: &Edit| edit.path.is_empty() && edit.effect == Effect::Other;
        let has_another_cause =
            has_merged || between.clone().any(|edit| is_unnamed(edit) || self.fails_tests_of(edit));
        Some((passed.place.at, between.rfind(is_source).filter(|_| !has_another_cause)?))
    }

    /// True only when it is certain that its run showed no result for the tests that `edit` added.
    pub fn misses_tests_of(&self, edit: &Edit) -> bool {
        self.run.kind == CheckKind::Test
            && self.run.basis != Basis::Word
            && self.run.by != Actor::Ci
            && self.run.misses_tests_of(edit)
    }

    /// Whether its output was cut off before the result for the Go package that `edit` changed. Go
    /// names each package that it has tested.
    pub fn was_cut_before(&self, edit: &Edit) -> bool {
        let Some(package) = edit.path.rsplit('/').nth(1) else { return false };
        self.run.basis == Basis::Cut
            && [self.run.ecosystem, edit.ecosystem] == [Some(Ecosystem::Go); 2]
            && !self.run.passes.is_empty()
            && self.run.passes.iter().all(|pass| paths::file_name(pass) != package)
    }
}

impl Run {
    pub fn shows_failures(&self) -> bool {
        let names_any = self.counts.failed > Some(0) || !self.failures.is_empty();
        self.result == RunResult::Failed
            && self.basis == Basis::Output
            && (names_any || self.kind != CheckKind::Test)
            // Go says this of a package that it could not find, as after a mistyped path.
&& !self.line.ends_with("[setup failed]")
    }

    /// Whether it got far enough to say anything about the code.
    fn has_a_result(&self) -> bool {
        matches!(self.result, RunResult::Passed | RunResult::Unknown) || self.shows_failures()
    }
}
