//! Reads the verdicts that test runners, compilers and linters print.
//!
//! A tool is known by its output alone. [`lines`] cleans the text and sorts it into streams, each
//! line is matched against the [`template`]s in the table of [`tools`], and the lines that one
//! invocation printed add up to a [`draft`] of its report. No report is always a safe answer.

mod draft;
mod index;
mod json;
mod lines;
mod overlap;
mod prefix;
mod table;
mod tally;
mod template;
mod tools;

use std::collections::BTreeMap;

use serde::Serialize;
use turnproof_base::{CheckKind, Counts, Ecosystem, sort};

use draft::{Drafts, Placed};
use lines::Line;

/// What one invocation of one tool said about itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The tool's usual name in lower case (`pytest`, `cargo test`, `tsc`), or `None` when only
    /// a general shape such as "3 passed, 1 failed" was recognised.
    pub tool: Option<&'static str>,
    pub kind: CheckKind,
    pub ecosystem: Option<Ecosystem>,
    pub result: Reported,
    /// True when the verdict is the tool's own closing summary. False when it is inferred from
    /// lines along the way, so that a part that was cut off could change it.
    pub conclusive: bool,
    /// Summed over the invocation, for tools that print a summary per binary or module.
    pub counts: Counts,
    /// Other figures that a reader could fairly quote: files, suites, packages, assertions, and
    /// each part of a summed count.
    pub figures: Vec<u32>,
    /// What failed, by the names that the tool uses: test ids, files or packages.
    pub failures: Vec<String>,
    /// The files or packages that the tool says passed.
    pub passes: Vec<String>,
    /// The line that decided the verdict.
    pub line: String,
}

/// A tool's own word on how it went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reported {
    Passed,
    Failed,
    /// A test runner finished without executing a test.
    Empty,
}

/// Every report in `output`, in the order in which they ended.
pub fn read(output: &str) -> Vec<Report> {
    let text = lines::without_escapes(output);
    let mut found: Vec<Placed> =
        lines::streams(&text).iter().flat_map(|stream| read_stream(stream)).collect();
    overlap::drop_fallbacks(&mut found);
    overlap::drop_empty_shares(&mut found);
    if found.is_empty() {
        return json::read(&text).into_iter().collect();
    }
    sort::by_key(&mut found, |placed| placed.last);
    found.into_iter().map(|placed| placed.report).collect()
}

fn read_stream(stream: &[Line<'_>]) -> Vec<Placed> {
    let mut by_tool: BTreeMap<usize, Drafts<'_>> = BTreeMap::new();
    for line in stream {
        index::for_each_match(line.text, |tool, row, captures| {
            let drafts = by_tool.entry(tool).or_insert_with(|| Drafts::new(tools::ALL[tool]));
            drafts.take(line, row, captures);
        });
    }
    overlap::drop_echoes(by_tool.into_values().flat_map(Drafts::finish).collect())
}
