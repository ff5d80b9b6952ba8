//! Reads the results that test runners, compilers and linters print.
//!
//! A tool is known by its output alone. [`lines`] cleans the text, and each line is matched against
//! the [`template`]s in the table of [`tools`]. The lines of one run add up to a [`pending`] report,
//! and [`overlap`] drops those that only repeat another. When in doubt, there is no report.

mod captures;
mod format;
mod index;
mod json;
mod lines;
mod overlap;
mod pending;
mod prefix;
mod row;
mod tally;
mod template;
// One row a line, however long its template is.
#[rustfmt::skip]
mod tools;

use std::collections::BTreeMap;

use turnproof_base::{CheckKind, Counts, Ecosystem, sort};

use format::{Located, RunSplitter};
use lines::Line;

/// What one tool printed about one of its runs.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolReport {
    /// The tool's usual name in lower case (`pytest`, `cargo test`, `tsc`), or `None` when only
    /// a general shape such as "3 passed, 1 failed" was recognised.
    pub tool: Option<&'static str>,
    pub kind: CheckKind,
    pub ecosystem: Option<Ecosystem>,
    pub result: Reported,
    /// True when the result is the tool's own closing summary. False when it is inferred from
    /// lines along the way, so that a part that was cut off could change it.
    pub conclusive: bool,
    /// Summed over the run, for tools that print a summary per binary or module.
    pub counts: Counts,
    /// Other figures that a reader could fairly quote: files, suites, packages, assertions, and
    /// each part of a summed count.
    pub figures: Vec<u32>,
    /// What failed, by the names that the tool uses: test ids, files or packages.
    pub failures: Vec<String>,
    /// The files or packages that the tool says passed.
    pub passes: Vec<String>,
    /// The line that decided the result.
    pub line: String,
}

/// The result that a tool reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reported {
    Passed,
    Failed,
    /// A test runner finished without executing a test.
    Empty,
}

/// Every report in `output`, in the order in which they ended.
pub fn read(output: &str) -> Vec<ToolReport> {
    let text = lines::without_escapes(output);
    let mut found: Vec<Located> =
        lines::streams(&text).iter().flat_map(|stream| read_stream(stream)).collect();
    overlap::drop_fallbacks(&mut found);
    overlap::drop_empty_packages(&mut found);
    if found.is_empty() {
        return json::read(&text).into_iter().collect();
    }
    sort::by_key(&mut found, |located| located.last);
    found.into_iter().map(|located| located.report).collect()
}

fn read_stream(stream: &[Line<'_>]) -> Vec<Located> {
    let mut by_tool: BTreeMap<usize, RunSplitter<'_>> = BTreeMap::new();
    for line in stream {
        index::for_each_match(line.text, |tool, row, captures| {
            let runs = by_tool.entry(tool).or_insert_with(|| RunSplitter::new(tools::ALL[tool]));
            runs.take(line, row, captures);
        });
    }
    overlap::drop_repeated_failures(by_tool.into_values().flat_map(RunSplitter::finish).collect())
}
