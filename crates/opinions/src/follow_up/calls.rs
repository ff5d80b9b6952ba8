//! Limits how often a session calls a model.

use serde::{Deserialize, Serialize};

const MAX_PER_TASK: u32 = 3;

/// What a session remembers in order to ask at most [`MAX_PER_TASK`] times, and never twice alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallLimit {
    /// The task that `made` belongs to.
    task: String,
    made: u32,
    /// The digest of the state that Jev was last shown.
    shown: String,
}

impl CallLimit {
    /// Counts a call about the state with this digest, unless it is a repeat or one too many.
    pub(super) fn admit(&mut self, task: &str, state: String) -> bool {
        let made = if self.task == task { self.made } else { 0 };
        let admitted = made < MAX_PER_TASK && self.shown != state;
        if admitted {
            *self = Self { task: task.to_owned(), made: made + 1, shown: state };
        }
        admitted
    }
}
