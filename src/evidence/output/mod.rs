//! Reads the verdicts that test runners, compilers and linters print.

use serde::Serialize;

use super::{CheckKind, Counts, Ecosystem};

/// What one invocation of one tool said about itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The tool's usual name in lower case (`pytest`, `cargo test`, `tsc`), or `None` when only
    /// a general shape such as "3 passed, 1 failed" was recognised.
    pub tool: Option<&'static str>,
    pub kind: CheckKind,
    pub ecosystem: Option<Ecosystem>,
    pub verdict: Verdict,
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
pub enum Verdict {
    Passed,
    Failed,
    /// A test runner finished without executing a test.
    Empty,
}

/// Every report in `output`, in the order in which they ended.
pub fn read(_output: &str) -> Vec<Report> {
    Vec::new()
}
