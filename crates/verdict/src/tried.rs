//! The validation report: how each check and checklist item stood at a stop.

use serde::{Deserialize, Serialize};
use turnproof_commands::Run;

/// What the policy found out for itself. It is logged with the facts, so a replay runs nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Validation {
    /// `None` when no check or item applied to this stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overall: Option<RequirementResult>,
    #[serde(rename = "ticks", skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<TriedRequirement>,
    /// What the agent did to turnproof's own settings in this task, a sentence each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tampering: Vec<String>,
}

/// How one check or item stood.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TriedRequirement {
    pub kind: RequirementKind,
    pub name: String,
    pub result: RequirementResult,
    /// What was seen, as one sentence. A failure's is in the language of the claim.
    pub detail: String,
    /// A digest of what was asked, by which a replay tells whether the result still applies.
    pub asked: String,
    /// For a check that failed: whether it did so before the task too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub age: Option<FailureAge>,
    /// What turnproof's own run of a check amounts to in the ledger. Empty where the agent's own
    /// run was taken instead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Run>,
    /// What fails that the baseline does not have. If that cannot be told, all that fails.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<String>,
    /// About twenty lines of output that say why, unless the failure is old.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub output: Vec<String>,
}

/// How a check's failure compares with a run of the same command from before the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureAge {
    /// Something fails that did not before.
    New,
    /// All that fails did so before.
    Old,
    /// There is no earlier run, or somebody else has changed the code since it.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RequirementKind {
    Check,
    Item,
}

/// In rising order of weight for the overall result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RequirementResult {
    /// It did not apply to this stop.
    Skipped,
    Passed,
    Unknown,
    Failed,
}

impl TriedRequirement {
    /// Whether it failed, and not only as it did before the task.
    pub fn counts_against_the_task(&self) -> bool {
        self.result == RequirementResult::Failed && self.age != Some(FailureAge::Old)
    }

    /// Its name as a rule, such as `checks.tests`.
    pub fn rule(&self) -> String {
        self.kind.rule(&self.name)
    }
}

impl RequirementKind {
    /// The name by which findings and `turnproof off` know a check or item: its table's.
    pub fn rule(self, name: &str) -> String {
        match self {
            Self::Check => format!("checks.{name}"),
            Self::Item => format!("checklist.{name}"),
        }
    }
}

impl Validation {
    pub fn new(tried: Vec<TriedRequirement>) -> Self {
        match tried.iter().map(|requirement| requirement.result).max() {
            None | Some(RequirementResult::Skipped) => Self::default(),
            overall => Self { overall, tried, tampering: Vec::new() },
        }
    }
}
