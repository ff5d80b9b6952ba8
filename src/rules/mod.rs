//! The built-in rules, one to a file. A rule turns facts into findings and knows nothing of
//! budgets, modes or models.

use serde::{Deserialize, Serialize};

use crate::evidence::Facts;

/// Every built-in rule, most serious first.
pub const ALL: &[Rule] = &[];

/// A built-in rule and its documentation.
pub struct Rule {
    pub name: &'static str,
    /// When it steers, in one sentence.
    pub summary: &'static str,
    /// The rest of its page in the docs, in Markdown.
    pub details: &'static str,
    pub check: fn(&Facts) -> Vec<Ruling>,
}

/// What a rule made of one claim that it had reason to look at.
#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    /// The record contradicts the claim.
    Contradicted { claim: String, evidence: String },
    /// Worth a line in the log, and no more, whatever the rule's action.
    Noted { evidence: String },
    /// The rule might have fired, and this is why it did not.
    Held { claim: String, why: String },
}

/// Where the work stands at a stop, going by the evidence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Complete,
    /// It asks the person something, or refuses.
    Waiting,
    Incomplete,
    /// It explains a blocker.
    Stuck,
    #[default]
    Unknown,
}

/// `contradicted` says whether any rule found that the record contradicts a claim.
pub fn status(_facts: &Facts, _contradicted: bool) -> Status {
    Status::Unknown
}
