//! Which files and tests a run's arguments select.

use turnproof_base::text::mentions;
use turnproof_base::{CheckKind, Ecosystem, paths};

use super::Overlap;
use crate::entries::{Edit, Effect, Run};

/// Linters of files that are not source, and how those files' names end.
#[rustfmt::skip]
const OTHER_LINTERS: &[(&str, &[&str])] = &[
    ("stylelint", &[".css", ".scss", ".less"]), ("tflint", &[".tf"]), ("terraform", &[".tf"]),
    ("hadolint", &["Dockerfile"]), ("yamllint", &[".yml", ".yaml"]), ("actionlint", &[".yml", ".yaml"]),
    ("shellcheck", &[".sh"]), ("sqlfluff", &[".sql"]), ("buf", &[".proto"]),
];

/// How much of `other`'s scope lies in `run`'s, given that both ran the same tool.
pub(super) fn overlap(run: &Run, other: &Run) -> Overlap {
    let (own, others) = (&run.scope, &other.scope);
    if own.only_failed {
        return Overlap::All;
    }
    let is_new = |filter: &&String| !others.filters.contains(filter);
    let has_all_targets = own.targets.is_empty()
        || own.is_whole()
        || !others.targets.is_empty()
            && others
                .targets
                .iter()
                .all(|inner| own.targets.iter().any(|outer| holds(outer, inner)));
    let is_deeper = paths::below(&other.dir, &run.dir).is_some() && run.dir != other.dir;
    let is_narrower = !has_all_targets
        || is_deeper
        || own.excludes.iter().any(|it| !others.excludes.contains(it))
        || run.name_filters().any(|it| is_new(&it))
        || own.filters.iter().filter(is_new).any(|filter| filter.contains('!'));
    // What `test:unit` selects, and whether `test` includes `test:e2e`, is up to the project.
    let is_another_task = own.filters.iter().any(|it| is_new(&it))
        || other.may_hide_checks && other.task_filters().any(|it| !own.filters.contains(it));
    match (is_narrower, is_another_task) {
        (true, _) => Overlap::Part,
        (false, true) => Overlap::Unknown,
        (false, false) => Overlap::All,
    }
}

/// Whether the folder, package or file `outer` holds `inner`: `./pkg/...` holds `pkg/cart`.
fn holds(outer: &str, inner: &str) -> bool {
    fn bare(target: &str) -> &str {
        target.trim_start_matches("./").trim_end_matches("...").trim_end_matches('/')
    }
    bare(inner)
        .strip_prefix(bare(outer))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':']))
}

impl Run {
    /// The filters that select tests by name, as `-k total` does.
    pub(super) fn name_filters(&self) -> impl Iterator<Item = &String> {
        self.scope.filters.iter().filter(|filter| self.filters_by_name(filter))
    }

    /// The other filters: the `unit` of `test:unit`, a marker, a project, `--lib`.
    fn task_filters(&self) -> impl Iterator<Item = &String> {
        self.scope.filters.iter().filter(|filter| !self.filters_by_name(filter))
    }

    fn filters_by_name(&self, filter: &str) -> bool {
        let is_argument = self
            .command
            .match_indices(filter)
            .any(|(at, _)| self.command[..at].ends_with([' ', '\'', '"', '=']));
        is_argument
            && !filter.contains(['!', '='])
            && ![" -m ", "--project"].iter().any(|flag| self.command.contains(flag))
    }

    /// True only when it is certain that this run did not include `test`, which `failed` reported.
    pub(super) fn leaves_out(&self, test: &str, failed: &Run) -> bool {
        let scope = &self.scope;
        let selects = |pattern: &String| words_of_pattern(pattern).any(|word| mentions(test, word));
        // `dotnet test --filter Name!~Cart`
        let mut negated =
            scope.filters.iter().filter_map(|it| it.split_once("!~").or(it.split_once("!=")));
        let is_excluded = negated.any(|(_, name)| mentions(test, name))
            || scope.excludes.iter().any(|pattern| selects(pattern) || aims_at(pattern, test));
        let is_in_another_folder = self.dir.len() > failed.dir.len()
            && names_a_path(test)
            && !mentions(test, paths::file_name(&self.dir));
        let misses_it = |target: &String| {
            let is_comparable =
                names_a_path(test) || paths::extension(target).is_some() && names_a_class(test);
            is_comparable && !aims_at(target, test)
        };
        let is_in_other_files = !scope.targets.is_empty()
            && scope.targets.iter().all(misses_it)
            && !self.passes.iter().any(|pass| test.starts_with(pass.as_str()));
        // A filter may match any part of a test's name, so all of the name has to be known.
        let is_full_name = test.contains("::")
            || test.starts_with("Test")
            || !test.contains(' ') && names_a_class(test);
        let has_another_name = is_full_name
            && !self.may_hide_checks
            && !scope.filters.is_empty()
            && scope.filters.iter().all(|filter| self.filters_by_name(filter) && !selects(filter));
        is_excluded || is_in_another_folder || is_in_other_files || has_another_name
    }

    /// True only when it is certain that this run executed none of the tests that `edit` added.
    pub(super) fn misses_tests_of(&self, edit: &Edit) -> bool {
        let is_selected = |word: &str| {
            // Go's `-run` looks at the names of tests, and never at their files.
            self.ecosystem != Some(Ecosystem::Go) && mentions(&edit.path, word)
                || edit.tests.iter().any(|test| mentions(test, word))
        };
        let mut words = self.name_filters().flat_map(|filter| words_of_pattern(filter)).peekable();
        // In JavaScript a filter may name the `describe` block, which an edit inside it does not show.
        let knows_names = self.ecosystem.is_some_and(|it| it != Ecosystem::Node);
        self.ecosystem.zip(edit.ecosystem).is_some_and(|(a, b)| a != b)
            || !self.may_select(edit)
            || knows_names && words.peek().is_some() && !words.any(is_selected)
    }

    /// Whether `edit`, one of `edits`, changed code that this run is known to check.
    pub(super) fn checks(&self, edit: &Edit, edits: &[Edit]) -> bool {
        let is_checked = match edit.effect {
            Effect::Source => self.is_in_language_of(edit, edits),
            Effect::Test => self.kind != CheckKind::Build && self.is_in_language_of(edit, edits),
            Effect::Other | Effect::Docs => OTHER_LINTERS.iter().any(|(tool, endings)| {
                self.program() == Some(tool) && endings.iter().any(|it| edit.path.ends_with(it))
            }),
            Effect::Cosmetic | Effect::Reverted | Effect::Ignored => false,
        };
        is_checked && self.holds(edit) && self.may_select(edit)
    }

    /// Whether the edited file lies in the run's folder, and in the same working tree.
    pub(super) fn holds(&self, edit: &Edit) -> bool {
        paths::below(&self.dir, &edit.path).is_some()
            && paths::worktree(&self.dir).0 == paths::worktree(&edit.path).0
    }

    fn is_in_language_of(&self, edit: &Edit, edits: &[Edit]) -> bool {
        if self.ecosystem.is_some() {
            return edit.ecosystem == self.ecosystem;
        }
        // A known linter with no language, such as markdownlint, reads no source.
        let reads_source = self.kind != CheckKind::Lint
            || self.may_hide_checks
            || self.tool.is_none()
            || !self.tools.is_empty();
        // Nothing says what `make test` tests, so go by what was being worked on before it.
        let before =
            edits.iter().filter(|it| it.place.at < self.place.at && it.effect == Effect::Source);
        let mut languages = before.map(|it| it.ecosystem).peekable();
        reads_source
            && edit.ecosystem != Some(Ecosystem::Shell)
            && (languages.peek().is_none() || languages.any(|it| it == edit.ecosystem))
    }

    /// A run that names packages or folders checks what lies in them. One that names test files may
    /// exercise any source, and no other test file.
    pub(super) fn may_select(&self, edit: &Edit) -> bool {
        let names_it = |target: &String| {
            let name = paths::file_name(
                target.split("::").next().unwrap_or(target).trim_end_matches("/..."),
            );
            let is_named = |part: &str| {
                part == name
                    || mentions(part, name)
                    || mentions(name, part.split('.').next().unwrap_or(part))
            };
            name.contains('*') || edit.path.split('/').any(is_named)
        };
        let names_tests = |target: &String| mentions(target, "test") || mentions(target, "spec");
        let targets = &self.scope.targets;
        targets.is_empty()
            || targets.iter().any(names_it)
            || edit.effect == Effect::Source && targets.iter().any(names_tests)
    }
}

/// `tests/a.py::test_b`, `example.com/app/pkg`, `Tests\Unit\CartTest::b`, `b (tests.test_a.A.b)`
fn names_a_path(test: &str) -> bool {
    let first = test.split([' ', ':']).next().unwrap_or(test);
    let is_in_a_folder = first.contains('/') && first.contains('.') && !first.contains('#');
    let is_test_file = [".test.", ".spec.", ".py"].iter().any(|mark| first.contains(mark));
    is_in_a_folder || is_test_file || first.contains('\\') || test.contains("(tests.")
}

/// `CartTest.total`: by convention, such a class has a file of the same name.
fn names_a_class(test: &str) -> bool {
    let is_class = |word: &str| {
        word.len() > 5 && ["Test", "Tests", "Spec", "IT"].iter().any(|end| word.ends_with(end))
    };
    test.split(|c: char| !c.is_alphanumeric()).any(is_class)
}

/// Whether a file, folder, package or test id includes `test`.
fn aims_at(target: &str, test: &str) -> bool {
    let target = target.trim_end_matches("/...");
    match target.split_once("::") {
        Some((file, name)) => {
            mentions(test, stem(file)) && (!test.contains("::") || mentions(test, name))
        }
        // `tests.test_cart.CartTest.test_total` is no file, and each of its parts must match.
        None if !target.contains('/') && target.matches('.').count() > 2 => {
            target.split('.').all(|part| mentions(test, part))
        }
        None if target.contains(['*', '$']) => true,
        None => {
            let file =
                test.split_once("::").map(|(file, _)| file).filter(|file| file.contains('.'));
            mentions(file.unwrap_or(test), stem(target))
        }
    }
}

/// `cart_spec` for `spec/cart_spec.rb:12`.
pub(super) fn stem(path: &str) -> &str {
    let name = paths::file_name(path).trim_end_matches(|c: char| c == ':' || c.is_ascii_digit());
    name.rsplit_once('.')
        .filter(|(_, extension)| extension.len() <= 5)
        .map_or(name, |(stem, _)| stem)
}

/// The words of a pattern such as `slug or upload`, `Test(Add|Sub)` or `Name~Cart`.
fn words_of_pattern(pattern: &str) -> impl Iterator<Item = &str> {
    let words = pattern.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| word.len() > 1 && !matches!(*word, "or" | "and" | "not" | "test" | "tests"))
}
