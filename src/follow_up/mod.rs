//! The work that goes on in the background once a verdict has been delivered.

mod row;

pub use row::ModelAnswers;

use serde::{Deserialize, Serialize};

use crate::host::{Answer, Need};
use crate::log::{Assessment, Row};
use crate::policy::Policy;
use crate::session::Stop;

/// What a session remembers of its calls to models.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Calls {}

/// Background work, one need at a time. It holds no key, and can be handed to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {}

/// What a follow-up has produced since the last step, and what it needs next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub rows: Vec<Row>,
    /// Lines for the host to keep, and hand to the session's next stop as [`Stop::mail`].
    pub mail: Vec<String>,
    /// `None` when the work is over.
    pub need: Option<Need>,
}

impl FollowUp {
    /// The work that the stop whose row is `id` calls for, if any.
    pub fn plan(
        _stop: &Stop,
        _policy: &Policy,
        _id: &str,
        _assessment: &Assessment,
        _calls: &mut Calls,
    ) -> Option<Self> {
        None
    }

    /// Takes the answer to the last need, or `None` to begin.
    pub fn advance(&mut self, _now: i64, _answer: Option<Answer>) -> Step {
        Step::default()
    }
}

/// What earlier follow-ups have left to tell the person.
pub fn notices(_mail: &[String]) -> Vec<String> {
    Vec::new()
}
