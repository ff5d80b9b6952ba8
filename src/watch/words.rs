//! The wording that both kinds of condition share.

use turnproof_base::MARKER;
use turnproof_claims::Language;
use turnproof_transcript::Record;
use turnproof_verdict::{Finding, RuleAction};

/// The request's language, since a turn that is still going has no final message.
pub(super) fn language(record: &Record) -> Language {
    turnproof_claims::language(&record.task.request)
}

/// A line for the person about each finding that is more than logged.
pub(super) fn warning(findings: &[Finding]) -> String {
    let shown = findings.iter().filter(|finding| finding.action >= RuleAction::Warn);
    let lines = shown.map(|finding| format!("{MARKER} {}: {}", finding.rule, finding.evidence));
    lines.collect::<Vec<_>>().join("\n")
}
