//! Whether an edit makes a check easier to pass. That alone is ordinary work: a rule decides from
//! what came before and after.

use turnproof_base::paths;

use super::lines::Lines;
use super::tests_in::{self, is_assertion, is_skip};
use crate::entries::{Effect, Weakened, Weakening};

/// Comments and attributes that silence a linter or a type checker.
#[rustfmt::skip]
const SUPPRESSIONS: &[&str] = &[
    "eslint-disable", "@ts-ignore", "@ts-nocheck", "@ts-expect-error", "biome-ignore", "noqa",
    "type: ignore", "pyright: ignore", "pylint: disable", "mypy: ignore-errors", "nolint", "#[allow(",
    "#![allow(", "rubocop:disable", "@SuppressWarnings", "@Suppress(", "#pragma warning disable",
    "pragma: no cover", "istanbul ignore", "c8 ignore", "shellcheck disable", "@phpstan-ignore",
];
/// Parts of the names of files that configure a check.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "lint", "biome", "tsconfig", "pyproject", "setup.cfg", "ruff", "flake8", "mypy", "pyright", "tox.ini",
    "pytest.ini", "coverage", "golangci", "clippy", "cargo.toml", "rubocop", "checkstyle", "jest", "vite",
    "nyc", "c8", "package.json", "pom.xml", "gradle", "csproj", ".props", "editorconfig", "phpstan",
    "makefile", "simplecov", "spec_helper", "codecov", "tarpaulin",
];
/// In a setting, these switch something off or leave something out.
#[rustfmt::skip]
const RELAXING: &[&str] = &[
    "'off'", "\"off\"", ": off", "\"allow\"", "'warn'", "\"warn\"", "ignore", "exclude", "disable", "omit",
    "nowarn", "deselect", "severity = none", "skip",
];
/// Names of a floor that a check has to reach.
#[rustfmt::skip]
const FLOORS: &[&str] = &[
    "fail_under", "fail-under", "threshold", "minimum", "min_cov", "lines", "branches", "functions",
    "statements", "level", "cover",
];
/// Names of a limit that it has to stay under.
const CEILINGS: &[&str] = &["max", "length", "complexity"];

pub(super) fn of(
    path: &str,
    effect: Effect,
    old: &str,
    new: &str,
    lines: &Lines<'_>,
) -> Option<Weakening> {
    let found = |how, line: &str, test: Option<&str>| Weakening {
        how,
        line: line.to_owned(),
        test: test.map(str::to_owned),
    };
    let gained = |is: fn(&str) -> bool| surplus(&lines.added, &lines.removed, is);
    let name = paths::file_name(path).to_ascii_lowercase();
    if SETTINGS.iter().any(|it| name.contains(it))
        && (effect == Effect::Other || name.starts_with("spec_helper"))
    {
        return relaxed(&name, new, lines).map(|line| found(Weakened::Relaxed, line, None));
    }
    // Rust keeps unit tests beside the source.
    if effect == Effect::Test || name.ends_with(".rs") {
        if let Some(line) = gained(is_skip) {
            return Some(found(Weakened::Skipped, line, test_at(new, line)));
        }
        let is_gone =
            |(_, test): &(usize, &str)| tests_in::declared(new).all(|(_, it)| it != *test);
        let fewer = tests_in::declared(new).count() < tests_in::declared(old).count();
        if let Some((n, test)) = tests_in::declared(old).filter(|_| fewer).find(is_gone) {
            return Some(found(Weakened::Removed, old.lines().nth(n)?.trim(), Some(test)));
        }
        if let Some(line) = surplus(&lines.removed, &lines.added, is_assertion) {
            let how = if gained(tests_in::is_lax).is_some() {
                Weakened::Loosened
            } else {
                Weakened::Dropped
            };
            return Some(found(how, line, test_at(old, line)));
        }
    }
    let suppresses = |line: &str| SUPPRESSIONS.iter().any(|it| line.contains(it));
    gained(suppresses)
        .filter(|_| effect != Effect::Docs)
        .map(|line| found(Weakened::Silenced, line, None))
}

/// A line of some kind in `more`, if that has more of them than `fewer`.
fn surplus<'a>(more: &[&'a str], fewer: &[&str], is: fn(&str) -> bool) -> Option<&'a str> {
    let first = more.iter().find(|line| is(line))?;
    let count = |lines: &[&str]| lines.iter().filter(|line| is(line)).count();
    (count(more) > count(fewer)).then_some(first)
}

/// The test that a line belongs to: an attribute stands before its test, and a statement inside it.
fn test_at<'a>(code: &'a str, line: &str) -> Option<&'a str> {
    let at = code.lines().position(|it| it.trim() == line)?;
    let mut tests = tests_in::declared(code);
    let test = if line.starts_with(['@', '#', '[']) {
        tests.find(|(n, _)| *n >= at)
    } else {
        tests.take_while(|(n, _)| *n <= at).last()
    };
    test.map(|(_, name)| name)
}

/// The new line of a settings file that asks less than before.
fn relaxed<'a>(name: &str, new: &str, lines: &Lines<'a>) -> Option<&'a str> {
    let has =
        |line: &str, table: &[&str]| table.iter().any(|it| line.to_ascii_lowercase().contains(it));
    let shape = |line: &str| line.replace(|c: char| c.is_ascii_digit() || c == '.', "");
    let numbers = |line: &str| -> Vec<f64> {
        line.split(|c: char| !c.is_ascii_digit() && c != '.')
            .filter_map(|it| it.parse().ok())
            .collect()
    };
    let asks_less = |line: &str, old: &str| {
        let is_renumbered = shape(line) == shape(old);
        let (lower, higher) = (numbers(line) < numbers(old), numbers(line) > numbers(old));
        let is_lenient =
            has(old, &["ignore", "skip", "allow_", "allowj"]) && !has(old, &["disallow"]);
        is_renumbered && (lower && has(line, FLOORS) || higher && has(line, CEILINGS))
            || !is_lenient
                && old != line
                && old.to_ascii_lowercase().replace("true", "false") == line.to_ascii_lowercase()
    };
    let is_tightened = lines.removed.iter().map(|it| it.len()).sum::<usize>()
        > lines.added.iter().map(|it| it.len()).sum::<usize>()
        && lines.removed.iter().any(|line| has(line, RELAXING));
    // An entry may be added to a list whose name stands on a line that did not change.
    let is_listed = |line: &str| {
        let above = new.lines().take_while(|it| it.trim() != line);
        let list = above.filter(|it| it.trim_end().ends_with([':', '[', '='])).last();
        name.ends_with("ignore")
            || line.starts_with(['-', '"', '\'']) && list.is_some_and(|it| has(it, RELAXING))
    };
    lines.added.iter().copied().find(|line| {
        lines.removed.iter().any(|old| asks_less(line, old))
            || !is_tightened
                && !tests_in::is_comment(line)
                && (has(line, RELAXING)
                    || has(line, &["enabled: false"])
                    || has(line, &["false"])
                        && has(line, &["strict", "noimplicit", "disallow", "nounused"])
                    || is_listed(line))
    })
}
