//! What failed in one run of a check, and how that compares with an earlier run.

use serde::{Deserialize, Serialize};

use crate::entries::{Run, RunResult};
use crate::output::{self, Reported};

/// The readers of output keep no more names than this.
const MAX_NAMES: usize = 500;

/// How AVA begins the line about a failing test.
const AVA_FAILURE: &str = "✘ [fail]: ";

/// What failed in one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failures {
    /// Tests, files or packages, as the tool names them.
    names: Vec<String>,
    /// The tests of Jest and Vitest, whose `names` are whole files, or of a runner that has no reader.
    /// `None` if they were not read.
    titles: Option<Vec<String>>,
    /// How many tests failed, or how many errors a compiler or a linter found.
    count: Option<u32>,
    /// How many tests passed or failed.
    tests_run: Option<u32>,
    /// Some of the output was cut off, or the run did not finish.
    is_partial: bool,
}

/// How a run's failures compare with those of an earlier run.
#[derive(Debug, PartialEq)]
pub enum Comparison {
    /// Nothing fails that did not fail then.
    NoWorse,
    /// More fails. The list is empty where only a count shows that.
    Worse(Vec<String>),
    /// These fail now, and the earlier run may not have shown them.
    NotSeenBefore(Vec<String>),
}

impl Failures {
    /// Reads the output of a command that failed or, with `is_partial`, that was ended early.
    pub fn read(output: &str, is_partial: bool) -> Self {
        let reports = output::read(output);
        let failed = || reports.iter().filter(|report| report.result == Reported::Failed);
        let mut names: Vec<String> = failed().flat_map(|report| report.failures.clone()).collect();
        let is_javascript = |tool| matches!(tool, Some("jest" | "vitest"));
        let has_titles = is_partial
            || failed().any(|report| is_javascript(report.tool))
            || output.contains(AVA_FAILURE);
        let mut titles: Vec<String> =
            output.lines().filter(|_| has_titles).filter_map(title).map(str::to_owned).collect();
        if is_partial {
            names.extend(output.lines().filter_map(failed_so_far).map(str::to_owned));
        } else if names.is_empty() && titles.is_empty() {
            titles.extend(output.lines().filter_map(failed_in_a_script).map(str::to_owned));
        }
        [&mut names, &mut titles].into_iter().for_each(drop_repeats);
        // flake8 and `tsc` give no count, but start a line with the file's name for each error.
        let errors =
            output.lines().filter(|line| names.iter().any(|name| starts_with_place(line, name)));
        let count =
            (failed().filter_map(|report| report.counts.failed).reduce(u32::saturating_add))
                .or_else(|| positive(output.lines().map(failed_marks).sum()).filter(|_| is_partial))
                .or_else(|| positive(errors.count()));
        let tests_run = reports.iter().filter_map(|report| {
            Some(report.counts.passed?.saturating_add(report.counts.failed.unwrap_or(0)))
        });
        Self {
            tests_run: tests_run.reduce(u32::saturating_add),
            is_partial: is_partial || names.len() >= MAX_NAMES,
            titles: Some(titles),
            names,
            count,
        }
    }

    /// What failed in a run from the record. `None` if it passed.
    pub fn of_run(run: &Run) -> Option<Self> {
        let has_every_name =
            run.counts.failed.is_some_and(|count| count as usize <= run.failures.len());
        (run.result != RunResult::Passed).then(|| Self {
            names: run.failures.clone(),
            titles: None,
            count: run.counts.failed,
            tests_run: run.counts.passed.map(|passed| passed + run.counts.failed.unwrap_or(0)),
            is_partial: !(run.has_full_output || has_every_name),
        })
    }

    /// True if the output names or counts no failure.
    pub fn is_empty(&self) -> bool {
        self.listed().is_empty() && self.count.unwrap_or(0) == 0
    }

    /// What failed, by the most exact names that there are.
    pub fn listed(&self) -> &[String] {
        self.titles.as_ref().filter(|titles| !titles.is_empty()).unwrap_or(&self.names)
    }

    pub fn are_as_many_as(&self, other: &Self) -> bool {
        !self.is_empty() && self.count == other.count && self.names.len() == other.names.len()
    }

    /// Compares with an earlier run, which is `None` if it passed.
    pub fn since(&self, earlier: Option<&Self>) -> Comparison {
        let Some(earlier) = earlier else { return Comparison::Worse(self.listed().to_vec()) };
        let added_titles = match (&self.titles, &earlier.titles) {
            (Some(now), Some(before)) => missing_from(before, now),
            _ => Vec::new(),
        };
        let added_names = missing_from(&earlier.names, &self.names);
        let some_are_gone = !missing_from(&self.names, &earlier.names).is_empty();
        let counts = self.count.zip(earlier.count);
        let are_more = counts.is_some_and(|(now, before)| now > before);
        // After `pytest | tail`, the count shows that the names which were cut off are the others.
        let are_the_same = counts.is_some_and(|(now, before)| now == before) && !some_are_gone;
        let added = match (added_titles.is_empty(), are_the_same) {
            (false, _) => added_titles,
            (true, true) => Vec::new(),
            (true, false) => added_names,
        };
        // A syntax error ends the run before the test that was already failing.
        let no_longer_starts = !self.is_partial
            && (earlier.tests_run > Some(0)
                && self.tests_run.is_none()
                && self.count != earlier.count
                || self.names.is_empty() && some_are_gone);
        // `pytest -x` stops at the first failure. Once that is fixed, it finds the next.
        let got_further = (some_are_gone || earlier.listed().is_empty() && !added.is_empty())
            && (earlier.tests_run.is_none() || self.tests_run > earlier.tests_run);
        // The agent's own run may have had `-x`, or lacked `--no-fail-fast`.
        let is_from_the_record = earlier.titles.is_none();
        let got_further = got_further || (is_from_the_record && self.tests_run > earlier.tests_run);
        if added.is_empty() && !are_more && !no_longer_starts {
            Comparison::NoWorse
        } else if got_further || earlier.is_partial && (!are_more || earlier.tests_run.is_none()) {
            Comparison::NotSeenBefore(added)
        } else {
            Comparison::Worse(added)
        }
    }
}

/// Those of `names` that are not in `known`.
fn missing_from(known: &[String], names: &[String]) -> Vec<String> {
    let known: Vec<String> = known.iter().map(|name| stable(name)).collect();
    names.iter().filter(|name| !known.contains(&stable(name))).cloned().collect()
}

/// A name without the parts that change while the test stays the same: the line number in
/// `cart_spec.rb:12` or `src/lib.rs - total (line 12)`, and the address in `test_x[<Cart at 0x7f3a>]`.
fn stable(name: &str) -> String {
    let mut name = name.trim_start_matches("./").to_owned();
    for before_number in [":", "(line ", "0x"] {
        let is_digit = |c: char| c.is_digit(if before_number == "0x" { 16 } else { 10 });
        let mut parts = name.split(before_number);
        let first = parts.next().unwrap_or_default().to_owned();
        name =
            parts.fold(first, |all, part| all + before_number + part.trim_start_matches(is_digit));
    }
    name
}

/// The test in Jest's `● cart › rounds`, Vitest's `FAIL  cart.test.js > rounds` or AVA's `✘ [fail]: rounds`.
fn title(line: &str) -> Option<&str> {
    let line = line.trim();
    let of_jest = line.strip_prefix("● ").filter(|title| *title != "Console");
    // AVA puts the file's name first only once there are two files.
    let of_ava = line.strip_prefix(AVA_FAILURE).and_then(|title| title.rsplit(" › ").next());
    of_jest
        .or(of_ava)
        .or(line.strip_prefix("FAIL ").filter(|title| title.contains(" > ")))
        .map(str::trim)
}

/// The test in a line that a runner prints as it goes, long before its summary.
fn failed_so_far(line: &str) -> Option<&str> {
    let line = line.trim();
    let of_cargo = || line.strip_prefix("test ")?.strip_suffix(" ... FAILED");
    let of_pytest =
        || line.split_once(" FAILED").map(|(name, _)| name).filter(|name| name.contains("::"));
    let of_tap = || {
        Some(line.strip_prefix("not ok ")?.split_once(" - ")?.1).filter(|name| !name.contains('#'))
    };
    let of_go = || line.strip_prefix("--- FAIL: ")?.split(' ').next();
    of_cargo().or_else(of_pytest).or_else(of_tap).or_else(of_go)
}

/// The name in a line of a project's own runner: `login` in `FAIL: login (12 ms)` or `✗ login: got 2`.
fn failed_in_a_script(line: &str) -> Option<&str> {
    let marks = ["FAILED", "FAIL", "[FAIL]", "✗", "✘", "❌"];
    let rest =
        marks.iter().find_map(|mark| line.trim().strip_prefix(mark))?.strip_prefix([' ', ':'])?;
    let name = rest.split(['(', '[', ':', ',']).next()?.split(" - ").next()?.trim();
    name.starts_with(char::is_alphabetic).then_some(name)
}

/// How many failures a row of progress marks shows: two in `tests/test_cart.py ..F.F  [ 40%]`.
fn failed_marks(line: &str) -> usize {
    let mut words = line.split(" [").next().unwrap_or_default().split_whitespace();
    match (words.next(), words.next(), words.next()) {
        (Some(file), Some(marks), None) if file.ends_with(".py") => failed_marks(marks),
        (Some(marks), None, _) if marks.chars().all(|mark| ".FEsxX*".contains(mark)) => {
            marks.matches('F').count()
        }
        _ => 0,
    }
}

/// Whether the line starts as `cart.py:3:1` or `cart.ts(3,1)` does.
fn starts_with_place(line: &str, file: &str) -> bool {
    let rest = line.strip_prefix(file).and_then(|rest| rest.strip_prefix([':', '(']));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn positive(count: usize) -> Option<u32> {
    u32::try_from(count).ok().filter(|count| *count > 0)
}

fn drop_repeats(names: &mut Vec<String>) {
    let mut seen = std::collections::BTreeSet::new();
    names.retain(|name| seen.len() < MAX_NAMES && seen.insert(name.clone()));
}
