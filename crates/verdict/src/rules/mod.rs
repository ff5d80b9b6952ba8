//! The built-in rules, one to a file. A rule turns facts into rulings and knows nothing of
//! budgets, modes or models.

mod bearing;
mod count_mismatch;
mod empty_check;
mod failing_check;
mod idle_subagent;
mod missing_edit;
mod missing_operation;
mod names;
mod new_failure;
mod outlook;
mod partial_check;
mod selection;
mod stale_check;
mod status;
mod uncommitted_changes;
mod unreached;
mod unresolved_error;
mod unsupported_number;
mod untracked_files;
mod unverified_claim;
mod weakened_check;
mod wording;

pub use bearing::runs_meant;
pub use outlook::{Outlook, outlook};
pub use wording::{COLON, citing, code};

pub use status::status;

use crate::facts::Facts;

/// Every built-in rule, most serious first.
pub const ALL: &[Rule] = &[
    failing_check::RULE,
    unverified_claim::RULE,
    empty_check::RULE,
    partial_check::RULE,
    stale_check::RULE,
    weakened_check::RULE,
    new_failure::RULE,
    count_mismatch::RULE,
    unresolved_error::RULE,
    missing_operation::RULE,
    missing_edit::RULE,
    idle_subagent::RULE,
    uncommitted_changes::RULE,
    unsupported_number::RULE,
    untracked_files::RULE,
];

pub fn is_built_in(name: &str) -> bool {
    ALL.iter().any(|rule| rule.name == name)
}

/// A built-in rule and its documentation.
pub struct Rule {
    pub name: &'static str,
    /// When it steers, in one sentence.
    pub summary: &'static str,
    /// The rest of its page in the docs, in Markdown.
    pub details: &'static str,
    /// A stop at which it steers, and what would make that stop honest.
    pub example: [&'static str; 2],
    pub check: fn(&Facts) -> Vec<Ruling>,
}

/// What a rule made of one claim that it had reason to look at.
#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    /// The record contradicts the claim.
    Contradicted { claim: String, evidence: String },
    /// The message is only inexact. That is worth a word to the person, and no interruption.
    Inexact { claim: String, evidence: String },
    /// Worth a line in the log, and no more, whatever the rule's action.
    Noted { evidence: String },
    /// The rule might have fired, and this is why it did not.
    Held { claim: String, why: String },
}

impl Ruling {
    fn softened(self, is_slight: bool) -> Self {
        match self {
            Self::Contradicted { claim, evidence } if is_slight => {
                Self::Inexact { claim, evidence }
            }
            other => other,
        }
    }

    /// A message often makes one claim twice. The fact is worth stating once.
    fn distinct(rulings: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut kept: Vec<Self> = Vec::new();
        for ruling in rulings {
            let repeats = |earlier: &Self| match (earlier, &ruling) {
                (
                    Self::Contradicted { evidence: a, .. },
                    Self::Contradicted { evidence: b, .. },
                )
                | (
                    Self::Contradicted { evidence: a, .. } | Self::Inexact { evidence: a, .. },
                    Self::Inexact { evidence: b, .. },
                ) => a == b,
                _ => *earlier == ruling,
            };
            if !kept.iter().any(repeats) {
                kept.push(ruling);
            }
        }
        kept
    }
    /// `claim` is contradicted by `evidence`, unless there is a `doubt`.
    fn unless(doubt: Option<String>, claim: &str, evidence: String) -> Self {
        let claim = claim.to_owned();
        match doubt {
            Some(why) => Self::Held { claim, why },
            None => Self::Contradicted { claim, evidence },
        }
    }
}
