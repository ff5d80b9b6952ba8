//! Reads a summary printed as JSON, such as `{"passed":19,"failed":0}`.

use serde::Deserialize;
use turnproof_base::{CheckKind, Counts};

use super::{Reported, ToolReport, lines};

#[derive(Deserialize)]
struct Totals {
    #[serde(alias = "passes", alias = "numPassedTests", alias = "expected")]
    passed: u32,
    #[serde(alias = "failures", alias = "numFailedTests", alias = "unexpected")]
    failed: u32,
    #[serde(alias = "pending", alias = "numPendingTests")]
    skipped: Option<u32>,
    #[serde(alias = "numTotalTests")]
    total: Option<u32>,
    /// Errors outside any test.
    #[serde(alias = "numRuntimeErrorTestSuites")]
    errors: Option<u32>,
    success: Option<bool>,
}

#[derive(Deserialize)]
struct Wrapped {
    #[serde(alias = "stats", alias = "totals")]
    summary: Totals,
}

/// The totals in an output that is one JSON object, or whose last line is.
pub fn read(output: &str) -> Option<ToolReport> {
    let output = output.trim_ascii();
    if !output.ends_with('}') {
        return None;
    }
    let Totals { passed, failed, skipped, total, errors, success } =
        parse(output).or_else(|| parse(output.rsplit_once('\n')?.1))?;
    let failed = failed.saturating_add(errors.unwrap_or(0));
    let result = match (passed, failed) {
        (_, 1..) => Reported::Failed,
        _ if success == Some(false) => return None,
        (1.., 0) => Reported::Passed,
        (0, 0) => Reported::Empty,
    };
    Some(ToolReport {
        tool: None,
        kind: CheckKind::Test,
        ecosystem: None,
        result,
        conclusive: true,
        counts: Counts { passed: Some(passed), failed: Some(failed), skipped, total },
        figures: Vec::new(),
        failures: Vec::new(),
        passes: Vec::new(),
        line: lines::tidy(
            output.lines().next_back().filter(|line| line.len() > 1).unwrap_or(output),
        ),
    })
}

fn parse(text: &str) -> Option<Totals> {
    let wrapped = || serde_json::from_str::<Wrapped>(text).ok().map(|wrapped| wrapped.summary);
    text.starts_with('{').then(|| serde_json::from_str(text).ok().or_else(wrapped))?
}
