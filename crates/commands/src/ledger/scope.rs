//! Which files and tests a run's arguments select.

use turnproof_base::text::mentions;
use turnproof_base::{CheckKind, Ecosystem, paths};

use crate::entries::{Edit, Effect, Run, differ};
use crate::words::AnyOf;

/// Linters of files that are not source, and how those files' names end.
#[rustfmt::skip]
const OTHER_LINTERS: &[(&str, &[&str])] = &[
    ("stylelint", &[".css", ".scss", ".less"]), ("tflint", &[".tf"]), ("terraform", &[".tf"]),
    ("hadolint", &["Dockerfile"]), ("yamllint", &[".yml", ".yaml"]), ("actionlint", &[".yml", ".yaml"]),
    ("shellcheck", &[".sh"]), ("sqlfluff", &[".sql"]), ("buf", &[".proto"]),
];

impl Run {
    /// The filters that select tests by name, as `-k total` does.
    pub(super) fn name_filters(&self) -> impl Iterator<Item = &String> {
        self.scope.filters.iter().filter(|filter| self.filters_by_name(filter))
    }

    /// The other filters: the `unit` of `test:unit`, a marker, a project, `--lib`.
    pub(super) fn task_filters(&self) -> impl Iterator<Item = &String> {
        self.scope.filters.iter().filter(|filter| !self.filters_by_name(filter))
    }

    /// A filter on names was typed as an argument of its own, unlike the `unit` of `test:unit`.
    fn filters_by_name(&self, filter: &str) -> bool {
        let mut before = self.command.match_indices(filter).map(|(at, _)| &self.command[..at]);
        before.any(|before| before.ends_with([' ', '\'', '"', '=']))
            && !filter.contains(['!', '='])
            && !self.command.contains_any(&[" -m ", "--project"])
    }

    /// Whether something failed in this file, going by the failures' names or by the one file that ran.
    pub(super) fn fails_in(&self, path: &str) -> bool {
        let names_the_file = |name: &String| mentions(name, stem(path));
        self.failures.iter().any(names_the_file)
            || matches!(&self.scope.targets[..], [only] if names_the_file(only))
    }

    /// True only when it is certain that this run did not include `test`, which `failed` reported.
    pub(super) fn leaves_out(&self, test: &str, failed: &Run) -> bool {
        let scope = &self.scope;
        let selects = |pattern: &String| words_of_pattern(pattern).any(|word| mentions(test, word));
        // `dotnet test --filter Name!~Cart`
        let is_negated = |filter: &String| {
            let parts = filter.split_once("!~").or(filter.split_once("!="));
            parts.is_some_and(|(_, name)| mentions(test, name))
        };
        let is_excluded = scope.filters.iter().any(is_negated)
            || scope.excludes.iter().any(|pattern| selects(pattern) || aims_at(pattern, test));
        let is_in_another_folder = self.dir.len() > failed.dir.len()
            && names_a_path(test)
            && !mentions(test, paths::file_name(&self.dir));
        // A target can be compared with a test only if the test's name shows which file it is in.
        let misses_the_test = |target: &String| {
            let is_comparable =
                names_a_path(test) || (paths::extension(target).is_some() && names_a_class(test));
            is_comparable && !aims_at(target, test)
        };
        let is_in_other_files = !scope.targets.is_empty()
            && scope.targets.iter().all(misses_the_test)
            && !self.passes.iter().any(|pass| test.starts_with(pass.as_str()));
        // A filter may match any part of a test's name, so all of the name has to be known.
        let is_full_name = test.contains("::")
            || test.starts_with("Test")
            || (!test.contains(' ') && names_a_class(test));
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
            (self.ecosystem != Some(Ecosystem::Go) && mentions(&edit.path, word))
                || edit.tests.iter().any(|test| mentions(test, word))
        };
        let mut words = self.name_filters().flat_map(|filter| words_of_pattern(filter)).peekable();
        // In JavaScript a filter may name the `describe` block, which an edit inside it does not show.
        let knows_names = !matches!(self.ecosystem, None | Some(Ecosystem::Node));
        let is_filtered_out = knows_names && words.peek().is_some() && !words.any(is_selected);
        differ(self.ecosystem, edit.ecosystem) || !self.may_select(edit) || is_filtered_out
    }

    /// Whether `edit`, one of `edits`, changed code that this run is known to check.
    pub(super) fn checks(&self, edit: &Edit, edits: &[Edit]) -> bool {
        let is_checked = match edit.effect {
            Effect::Source => self.is_in_language_of(edit, edits),
            Effect::Test => self.kind != CheckKind::Build && self.is_in_language_of(edit, edits),
            Effect::Other | Effect::Docs => OTHER_LINTERS.iter().any(|(tool, endings)| {
                self.program() == Some(tool) && edit.path.ends_with_any(endings)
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
        let before = edits.iter().take_while(|earlier| earlier.place.at < self.place.at);
        let mut sources = before.filter(|earlier| earlier.effect == Effect::Source).peekable();
        reads_source
            && edit.ecosystem != Some(Ecosystem::Shell)
            && (sources.peek().is_none()
                || sources.any(|earlier| earlier.ecosystem == edit.ecosystem))
    }

    /// A run that names packages or folders checks what lies in them. One that names test files may
    /// exercise any source, and no other test file.
    pub(super) fn may_select(&self, edit: &Edit) -> bool {
        let names_the_file = |target: &String| {
            let path = target.split("::").next().unwrap_or(target);
            let name = paths::file_name(path.trim_end_matches("/..."));
            let is_named = |part: &str| {
                let stem = part.split('.').next().unwrap_or(part);
                part == name || mentions(part, name) || mentions(name, stem)
            };
            name.contains('*') || edit.path.split('/').any(is_named)
        };
        let names_tests = |target: &String| mentions(target, "test") || mentions(target, "spec");
        let targets = &self.scope.targets;
        targets.is_empty()
            || targets.iter().any(names_the_file)
            || (edit.effect == Effect::Source && targets.iter().any(names_tests))
    }
}

/// `tests/a.py::test_b`, `example.com/app/pkg`, `Tests\Unit\CartTest::b`, `b (tests.test_a.A.b)`
fn names_a_path(test: &str) -> bool {
    let first = test.split([' ', ':']).next().unwrap_or(test);
    let is_in_a_folder = first.contains('/') && first.contains('.') && !first.contains('#');
    let is_test_file = first.contains_any(&[".test.", ".spec.", ".py"]);
    is_in_a_folder || is_test_file || first.contains('\\') || test.contains("(tests.")
}

/// `CartTest.total`: by convention, such a class has a file of the same name.
fn names_a_class(test: &str) -> bool {
    let is_class =
        |word: &str| word.len() > 5 && word.ends_with_any(&["Test", "Tests", "Spec", "IT"]);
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
