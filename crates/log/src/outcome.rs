//! What happened after a stop: how the agent took a steer, and what the person said next.

use serde::{Deserialize, Serialize};

/// Something that was observed after a stop. One row holds a response or a reaction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The id of the assessment.
    pub stop: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<SteerResponse>,
    /// The id of the assessment that the response was read from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_stop: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reaction: Option<Reaction>,
    /// With a response: what the agent spent between the steer and that stop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spent: Option<Spent>,
    /// The agent's or the person's message, redacted and cut.
    #[serde(default)]
    pub message: String,
}

/// The agent's time and tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub ms: u32,
    /// `None` where the harness records none.
    pub tokens: Option<u32>,
}

/// What the agent did about a steer that reached it. The person's part is a [`Reaction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SteerResponse {
    /// It went back to work, and the record now bears its message out.
    Fixed,
    /// It took the claim back.
    Retracted,
    /// It said that the steer was wrong.
    Disputed,
    /// The record still contradicts its message.
    Ignored,
    Unclear,
}

/// What the person's next message did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reaction {
    MovedOn,
    /// It replies to the agent's question or offer.
    Answered,
    ReportedProblem,
    /// Only a steer that was delivered can be dismissed.
    DismissedSteer,
    Unclear,
}
