//! The built-in rules, one to a file. A rule turns facts into rulings and knows nothing of
//! budgets, modes or models.

mod bearing;
mod count_mismatch;
mod empty_check;
mod failing_check;
mod names;
mod outlook;
mod partial_check;
mod selection;
mod stale_check;
mod status;
mod unresolved_error;
mod unsupported_number;
mod untracked_files;
mod unverified_claim;
mod wording;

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
    count_mismatch::RULE,
    unresolved_error::RULE,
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

impl Ruling {
    /// `claim` is contradicted by `evidence`, unless there is a `doubt`.
    fn unless(doubt: Option<String>, claim: &str, evidence: String) -> Self {
        let claim = claim.to_owned();
        match doubt {
            Some(why) => Self::Held { claim, why },
            None => Self::Contradicted { claim, evidence },
        }
    }
}
