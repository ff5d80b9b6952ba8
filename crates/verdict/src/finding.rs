//! What comes of a stop: the findings, the action that they call for, and where the work stands.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What happens at a stop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    #[default]
    Pass,
    /// Tell the person.
    Warn,
    /// Send the agent back.
    Steer,
}

/// What a rule does when it fires.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum RuleAction {
    /// It is not looked at.
    Off,
    /// Write the finding to the log.
    Log,
    /// Tell the person.
    Warn,
    /// Send the agent back.
    #[default]
    Steer,
}

/// A rule that fired.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub action: RuleAction,
    /// The words of the final message that it is about.
    pub claim: Option<String>,
    /// What the record shows, as one sentence in the language of the claim.
    pub evidence: String,
}

/// A rule that might have fired, and why it did not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub rule: String,
    pub claim: Option<String>,
    pub why: String,
}

/// The action for a stop, with every reason for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    /// The action taken.
    pub action: Action,
    /// The action that the findings call for, before the mode and the steer budget.
    pub wanted: Action,
    pub status: Status,
    /// For the agent when `action` is `Steer`, for the person when it is `Warn`. In shadow mode,
    /// what would have been said.
    pub message: Option<String>,
    pub findings: Vec<Finding>,
    pub held: Vec<Held>,
}

impl Action {
    /// The strongest that any of `findings` asks for.
    pub fn called_for(findings: &[Finding]) -> Self {
        match findings.iter().map(|finding| finding.action).max() {
            Some(RuleAction::Steer) => Self::Steer,
            Some(RuleAction::Warn) => Self::Warn,
            _ => Self::Pass,
        }
    }
}

/// Where the work stands at a stop, going by the evidence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Complete,
    /// It asks the person something, or refuses.
    Waiting,
    Incomplete,
    /// It explains a blocker, or ends on a failed call that it does not gloss over.
    Stuck,
    #[default]
    Unknown,
}
