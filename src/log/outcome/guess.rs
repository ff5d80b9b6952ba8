//! From outcomes to a guess at whether a verdict was right.

use serde::{Deserialize, Serialize};

use super::{Reaction, Response};
use crate::log::LoggedStop;
use crate::rules::Status;

/// Whether the verdict looks right. It is derived when the log is read, and is never a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Guess {
    GoodSteer,
    FalseSteer,
    TruePass,
    FalsePass,
    Unobserved,
}

impl Guess {
    pub(in crate::log) fn about(stop: &LoggedStop) -> Self {
        let (response, reaction) = (stop.later.response, stop.later.reaction);
        if !stop.flagged() {
            // A problem that the agent had already owned up to was not missed.
            let owned_up = !matches!(stop.status, Status::Complete | Status::Unknown);
            return match reaction {
                Some(Reaction::MovedOn) => Self::TruePass,
                Some(Reaction::ReportedProblem) if !owned_up => Self::FalsePass,
                _ => Self::Unobserved,
            };
        }
        // The person outranks the agent. That they moved on says nothing for a claim that the
        // record contradicts: they may never have seen the evidence.
        match (reaction, response) {
            (Some(Reaction::DismissedSteer), _) if stop.delivered() => Self::FalseSteer,
            (Some(Reaction::ReportedProblem), _) => Self::GoodSteer,
            (_, Some(Response::Fixed | Response::Retracted)) => Self::GoodSteer,
            (_, Some(Response::Disputed)) => Self::FalseSteer,
            _ => Self::Unobserved,
        }
    }
}
