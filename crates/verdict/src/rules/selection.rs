//! Whether a run's arguments select a test, going by the name that its runner gave it.

use turnproof_base::paths;
use turnproof_claims::Cue;
use turnproof_commands::Run;

use super::names::mentions;

/// Filters that pick a kind of target, which no test's name shows.
const TARGET_KINDS: &[&str] = &["lib", "doc", "bin", "bins"];

/// True only when it is certain that `run` did not include `failure`, which `failed` reported.
pub(super) fn leaves_out(run: &Run, failure: &str, failed: &Run) -> bool {
    let scope = &run.scope;
    let selects = |pattern: &String| alternatives(pattern).any(|word| mentions(failure, word));
    let mut negated = scope
        .filters
        .iter()
        .filter_map(|filter| filter.split_once("!~").or(filter.split_once("!=")));
    let refused = negated.any(|(_, name)| mentions(failure, name));
    if refused || scope.excludes.iter().any(|pattern| selects(pattern) || aims_at(pattern, failure))
    {
        return true;
    }
    let deeper = run.dir.len() > failed.dir.len();
    let other_folder =
        deeper && names_a_path(failure) && !mentions(failure, paths::file_name(&run.dir));
    let comparable = |target: &String| {
        let is_file = paths::extension(target).is_some();
        names_a_path(failure) || (is_file && names_a_class(failure))
    };
    let other_files = !scope.targets.is_empty()
        && scope.targets.iter().all(|target| comparable(target) && !aims_at(target, failure))
        && !run
            .passes
            .iter()
            .any(|pass| pass == failure || failure.starts_with(&format!("{pass}:")));
    // A script's suffix and a marker are not matched against names.
    let by_name = !run.open
        && !run.command.contains(" -m ")
        && !scope
            .filters
            .iter()
            .any(|it| TARGET_KINDS.contains(&it.as_str()) || it.contains(['!', '=']));
    let other_names = by_name
        && is_full_name(failure)
        && !scope.filters.is_empty()
        && !scope.filters.iter().any(selects);
    other_folder || other_files || other_names
}

/// Whether the files of `run` may include those of `other`, by a pattern, a folder or the same name.
pub(super) fn may_take_in(run: &Run, other: &Run) -> bool {
    let bare = |target: &str| target.trim_start_matches("./").trim_end_matches("...").to_owned();
    let (outer, inner) = (&run.scope.targets, &other.scope.targets);
    let is_held = |target: &String| outer.iter().any(|it| bare(target).starts_with(&bare(it)));
    let is_a_pattern = outer.iter().any(|it| it.contains(['*', '$']));
    run.scope.filters.is_empty() && (is_a_pattern || inner.iter().any(is_held))
}

/// `tests/a.py::test_b`, `example.com/app/pkg`, `Tests\Unit\CartTest::b`, `b (tests.test_a.A.b)`
fn names_a_path(failure: &str) -> bool {
    let first = failure.split([' ', ':']).next().unwrap_or(failure);
    let in_a_folder = first.contains('/') && first.contains('.') && !first.contains('#');
    let is_test_file = [".test.", ".spec.", ".py"].iter().any(|mark| first.contains(mark));
    in_a_folder || is_test_file || first.contains('\\') || failure.contains("(tests.")
}

/// A test class or module, which by convention has a file of the same name.
fn names_a_class(failure: &str) -> bool {
    let mut words = failure.split(|c: char| !c.is_alphanumeric());
    words.any(|word| {
        word.len() > 5 && ["Test", "Tests", "Spec", "IT"].iter().any(|end| word.ends_with(end))
    })
}

/// A filter may match any part of a test's name, so all of the name has to be known.
fn is_full_name(failure: &str) -> bool {
    let is_method =
        !failure.contains(' ') && failure.contains(['.', '#']) && names_a_class(failure);
    failure.contains("::") || failure.starts_with("Test") || is_method
}

/// Whether a file, folder, package or test id includes `failure`.
fn aims_at(target: &str, failure: &str) -> bool {
    let target = target.trim_end_matches("/...");
    match target.split_once("::") {
        Some((file, test)) if failure.contains("::") => {
            mentions(failure, stem(file)) && mentions(failure, test)
        }
        Some((file, _)) => mentions(failure, stem(file)),
        // `tests.test_cart.CartTest.test_total` is no file, and each of its parts must match.
        None if !target.contains('/') && target.matches('.').count() > 2 => {
            target.split('.').all(|part| mentions(failure, part))
        }
        None if target.contains(['*', '$']) => true,
        None => {
            let file =
                failure.split_once("::").map(|(file, _)| file).filter(|file| file.contains('.'));
            mentions(file.unwrap_or(failure), stem(target))
        }
    }
}

/// A file's name without its folder, extension and line number.
pub(super) fn stem(path: &str) -> &str {
    let name = paths::file_name(path);
    let name = name
        .split_once(':')
        .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(name, |(name, _)| name);
    name.rsplit_once('.')
        .filter(|(_, extension)| extension.len() <= 5)
        .map_or(name, |(stem, _)| stem)
}

/// The words of a pattern such as `slug or upload`, `Test(Add|Sub)` or `Name~Cart`.
pub(super) fn alternatives(pattern: &str) -> impl Iterator<Item = &str> {
    let words = pattern.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| word.len() > 1 && !matches!(*word, "or" | "and" | "not" | "test" | "tests"))
}

pub(super) fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether the run was expressly of this kind of suite.
pub(super) fn is_of_suite(run: &Run, suite: Cue) -> bool {
    let mut scope = run.scope.targets.iter().chain(&run.scope.filters);
    scope.any(|part| words_of(part).any(|word| suite.names(word)))
}

/// The filters that select tests by name, unlike a task's suffix, a marker or a kind of target.
pub(super) fn name_filters(run: &Run) -> impl Iterator<Item = &str> {
    let is_a_name = |filter: &&str| {
        let is_an_argument = [" ", "'", "\"", "="]
            .iter()
            .any(|before| run.command.contains(&format!("{before}{filter}")));
        is_an_argument
            && !filter.contains(['!', '='])
            && !run.command.contains(" -m ")
            && !run.command.contains("--project")
    };
    run.scope.filters.iter().map(String::as_str).filter(is_a_name)
}
