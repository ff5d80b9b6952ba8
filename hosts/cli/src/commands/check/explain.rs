//! A decision, and the facts behind it, laid out for a person.

use turnproof_core::text;

use super::Report;
use crate::terminal::{action_style, paint, word};

pub fn report(report: &Report<'_>) -> String {
    let decision = report.decision;
    let action = paint(action_style(decision.action).bold(), word(decision.action));
    format!("{action}\n{}\n", text::printable(decision.message.as_deref().unwrap_or_default()))
}
