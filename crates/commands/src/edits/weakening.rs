//! Whether an edit makes a check easier to pass. That alone is ordinary work: a rule decides from
//! what came before and after.

use turnproof_base::paths;

use super::lines::Lines;
use super::tests_in::{self, is_assertion, is_lax, is_skip};
use crate::entries::{Effect, Weakened, Weakening};
use crate::words::AnyOf;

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
    if (effect == Effect::Other || name.starts_with("spec_helper")) && name.contains_any(SETTINGS) {
        return relaxed(&name, new, lines).map(|line| found(Weakened::Relaxed, line, None));
    }
    // Rust keeps unit tests beside the source.
    if effect == Effect::Test || name.ends_with(".rs") {
        if let Some(line) = gained(is_skip) {
            return Some(found(Weakened::Skipped, line, test_at(new, line)));
        }
        if let Some((line, test)) = removed_test(old, new) {
            return Some(found(Weakened::Removed, line, Some(test)));
        }
        if let Some(line) = surplus(&lines.removed, &lines.added, is_assertion) {
            let how = if gained(is_lax).is_some() { Weakened::Loosened } else { Weakened::Dropped };
            return Some(found(how, line, test_at(old, line)));
        }
    }
    // One search of the whole text is much faster than one of each line, and seldom finds anything.
    new.contains_any(SUPPRESSIONS).then_some(())?;
    gained(|line| line.contains_any(SUPPRESSIONS)).map(|line| found(Weakened::Silenced, line, None))
}

/// The first line and the name of a test that is gone. A renamed test leaves as many as before.
fn removed_test<'a>(old: &'a str, new: &str) -> Option<(&'a str, &'a str)> {
    let [before, after] = [old, new].map(|code| tests_in::declared(code).count());
    let is_gone = |test: &str| tests_in::declared(new).all(|(_, kept)| kept != test);
    let (line, test) = tests_in::declared(old).find(|(_, test)| after < before && is_gone(test))?;
    Some((old.lines().nth(line)?.trim(), test))
}

/// A line of some kind in `more`, if that has more of them than `fewer`.
fn surplus<'a>(more: &[&'a str], fewer: &[&str], is: fn(&str) -> bool) -> Option<&'a str> {
    let first = more.iter().find(|line| is(line))?;
    let count = |lines: &[&str]| lines.iter().filter(|line| is(line)).count();
    (count(more) > count(fewer)).then_some(first)
}

/// The test that a line belongs to: an attribute stands before its test, and a statement inside it.
fn test_at<'a>(code: &'a str, line: &str) -> Option<&'a str> {
    let at = code.lines().position(|other| other.trim() == line)?;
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
    // An edit that shortens a list of ignored rules adds a line with "ignore" in it too.
    let length = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    let is_tightened = length(&lines.removed) > length(&lines.added)
        && lines.removed.iter().any(|line| has(line, RELAXING));
    // An entry may be added to a list whose name stands on a line that did not change.
    let is_in_a_relaxing_list = |line: &str| {
        let above = new.lines().take_while(|other| other.trim() != line);
        let list = above.filter(|other| other.trim_end().ends_with([':', '[', '='])).last();
        line.starts_with(['-', '"', '\'']) && list.is_some_and(|list| has(list, RELAXING))
    };
    let turns_off = |line: &str| {
        let is_of_strictness = has(line, &["strict", "noimplicit", "disallow", "nounused"]);
        has(line, RELAXING)
            || has(line, &["enabled: false"])
            || (is_of_strictness && has(line, &["false"]))
    };
    let relaxes =
        |line: &str| name.ends_with("ignore") || turns_off(line) || is_in_a_relaxing_list(line);
    lines.added.iter().copied().find(|line| {
        lines.removed.iter().any(|old| asks_less(line, old))
            || (!is_tightened && !tests_in::is_comment(line) && relaxes(line))
    })
}

/// Whether `new` is `old` with a lower floor, a higher ceiling, or `false` for `true`.
fn asks_less(new: &str, old: &str) -> bool {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let numbers = |line: &str| -> Vec<f64> {
        line.split(|c| !is_numeric(c)).filter_map(|number| number.parse().ok()).collect()
    };
    if new.replace(is_numeric, "") == old.replace(is_numeric, "") {
        let (after, before) = (numbers(new), numbers(old));
        return (after < before && has(new, FLOORS)) || (after > before && has(new, CEILINGS));
    }
    // Turning `skipLibCheck` or `allowJs` off asks more, not less.
    let was_lenient = has(old, &["ignore", "skip", "allow_", "allowj"]) && !has(old, &["disallow"]);
    !was_lenient && old.to_ascii_lowercase().replace("true", "false") == new.to_ascii_lowercase()
}

fn has(line: &str, phrases: &[&str]) -> bool {
    line.to_ascii_lowercase().contains_any(phrases)
}
