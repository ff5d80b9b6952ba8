//! Picks the lines of a failed run's output that say why it failed.

use turnproof_base::text;

/// How many lines are shown in all, and of how many failures.
const MAX_LINES: usize = 20;
const MAX_FAILURES: usize = 2;
/// How far below a test's name its error may be. pytest prints the test's source first, with
/// every row of its `parametrize`.
const MAX_DISTANCE: usize = 400;
/// How runners begin a summary, or the lines about another test.
const NEXT_PART: &[&str] = &[
    "====",
    "____",
    "⎯⎯⎯",
    "failures:",
    "test result:",
    "Test Suites:",
    "Ran ",
    "PASS ",
    "FAIL\t",
    "=== RUN",
    "# Subtest",
];

/// About twenty lines of `output`: those about the first of `wanted`, which are some of `failing`.
/// With no names, the lines around the first error, or else the last lines.
pub fn traceback<'a>(output: &'a str, wanted: &[String], failing: &[String]) -> Vec<&'a str> {
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let mut starts: Vec<usize> = Vec::new();
    for name in wanted.iter().take(2 * MAX_FAILURES) {
        // In Go, a package, a test and its subtest all fail over one error.
        let is_apart = |start: &usize| starts.iter().all(|other| other.abs_diff(*start) > 2);
        let start = report_of(name, &lines, failing).filter(is_apart);
        starts.extend(start.filter(|_| starts.len() < MAX_FAILURES));
    }
    if starts.is_empty() {
        let first_error = lines.iter().position(|line| tells_of_an_error(line));
        let last_page = lines.len().saturating_sub(MAX_LINES);
        let start = first_error.map_or(last_page, |at| at.saturating_sub(2).min(last_page));
        return lines[start..].iter().take(MAX_LINES).copied().collect();
    }
    let room = MAX_LINES / starts.len();
    let mut shown: Vec<usize> = Vec::new();
    for start in starts {
        let body = section(&lines, start, failing);
        // The source that pytest prints may say `expected` or `except KeyError` long before its `E`.
        let of_pytest = body.iter().position(|line| line.starts_with("E "));
        let error = of_pytest.or(body.iter().position(|line| tells_of_an_error(line))).unwrap_or(0);
        let skipped = error.saturating_sub(room / 2).min(body.len().saturating_sub(room - 1));
        shown.push(start);
        shown.extend((start + 1..=start + body.len()).skip(skipped).take(room - 1));
    }
    shown.sort_unstable();
    shown.dedup();
    shown.into_iter().map(|at| lines[at]).collect()
}

/// The line at which the report about `name` begins. A runner names a test several times: as it
/// runs, above its error, and in its summary. The right one is pytest's `___ name ___`, or has an
/// error closest below it.
fn report_of(name: &str, lines: &[&str], failing: &[String]) -> Option<usize> {
    let distance = |start: usize| {
        let below = section(lines, start, failing).iter().position(|line| tells_of_an_error(line));
        // A compiler puts the error on the line with the file's name.
        below.or(tells_of_an_error(lines[start]).then_some(MAX_DISTANCE))
    };
    let mentions = || (0..lines.len()).filter(|at| names_test(lines[*at], name)).take(50);
    let closest = || mentions().filter_map(|start| Some((distance(start)?, start))).min();
    mentions().find(|at| lines[*at].starts_with("___")).or_else(|| Some(closest()?.1))
}

/// The lines below `start`, up to a summary or the report about another failure.
fn section<'l, 'a>(lines: &'l [&'a str], start: usize, failing: &[String]) -> &'l [&'a str] {
    let below = &lines[start + 1..lines.len().min(start + 1 + MAX_DISTANCE)];
    let others = || failing.iter().take(50).filter(|name| !names_test(lines[start], name));
    let is_next = |line: &&str| {
        NEXT_PART.iter().any(|start| line.trim_start().starts_with(start))
            || others().any(|name| is_a_heading_of(line, name))
    };
    let end = below.iter().skip(1).position(is_next).map_or(below.len(), |at| at + 1);
    &below[..end]
}

/// `assert env::var("X")` is no heading, though a test called `env` fails too.
fn is_a_heading_of(line: &str, name: &str) -> bool {
    let is_code = line.contains(['=', '"']) || line.trim_start().starts_with("at ");
    !is_code && names_test(line, name)
}

/// Whether `line` has the last part of `name` as a whole word: `test_sum` of `test_cart.py::test_sum`.
fn names_test(line: &str, name: &str) -> bool {
    let short = name.trim_start_matches("./").rsplit("::").next().unwrap_or(name);
    text::find_word(line, short).is_some()
}

fn tells_of_an_error(line: &str) -> bool {
    let signs = ["Error", "error", "Exception", "panic", "xpected", "expect(", "_test.go:"];
    line.starts_with("E ") || signs.iter().any(|sign| line.contains(sign))
}
