//! The validation report: how each code check and checklist item stood at a stop.

use serde::{Deserialize, Serialize};
use turnproof_commands::Run;

/// What the policy found out for itself. It is logged with the facts, so a replay runs nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Probes {
    /// `None` when no check or item applied to this stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overall: Option<TickResult>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ticks: Vec<Tick>,
    /// What the agent did to turnproof's own settings in this task, a sentence each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tampering: Vec<String>,
}

/// How one check or item stood.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    pub kind: TickKind,
    pub name: String,
    pub result: TickResult,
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
pub enum TickKind {
    Check,
    Item,
}

/// In rising order of weight for the overall result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TickResult {
    /// It did not apply to this stop.
    Skipped,
    Passed,
    Unknown,
    Failed,
}

impl Tick {
    /// Its name as a rule, such as `checks.tests`.
    pub fn rule(&self) -> String {
        self.kind.rule(&self.name)
    }
}

impl TickKind {
    /// The name by which findings and `turnproof off` know a check or item: its table's.
    pub fn rule(self, name: &str) -> String {
        match self {
            Self::Check => format!("checks.{name}"),
            Self::Item => format!("checklist.{name}"),
        }
    }
}

impl TickResult {
    pub fn word(self) -> &'static str {
        match self {
            Self::Skipped => "skipped",
            Self::Passed => "passed",
            Self::Unknown => "unknown",
            Self::Failed => "failed",
        }
    }
}

impl Probes {
    pub fn new(ticks: Vec<Tick>) -> Self {
        match ticks.iter().map(|tick| tick.result).max() {
            None | Some(TickResult::Skipped) => Self::default(),
            overall => Self { overall, ticks, tampering: Vec::new() },
        }
    }
}
