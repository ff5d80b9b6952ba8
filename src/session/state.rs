//! The one small value that a host keeps for a session between its stops.

use serde::{Deserialize, Serialize};
use turnproof_base::{MARKER, id};
use turnproof_log::PendingOutcomes;
use turnproof_opinions::CallLimit;
use turnproof_transcript::{Item, Record, What};
use turnproof_verdict::policy::Unsettled;
use turnproof_verdict::{rules, steer};

use crate::stop::Stop;
use crate::watch;

const MAX_NOTICES: usize = 32;

/// Losing it costs an outcome or repeats a notice. It never causes a second steer, because
/// delivered steers are also counted from the transcript.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    /// The task that `steers` belongs to.
    task: String,
    /// Steers decided in that task, which a transcript that is written late may not show yet.
    pub steers: u32,
    /// Those of them that disputed a claim.
    pub disputes: u32,
    /// Digests of what the person has already been told.
    notices: Vec<String>,
    #[serde(rename = "trail")]
    pub pending_outcomes: PendingOutcomes,
    pub calls: CallLimit,
    pub unsettled: Unsettled,
    #[serde(skip_serializing_if = "watch::Memory::is_empty")]
    pub watch: watch::Memory,
}

impl State {
    pub fn load(stored: &str, task: &str) -> Self {
        let mut state: Self = serde_json::from_str(stored).unwrap_or_default();
        if state.task == task {
            return state;
        }
        state.unsettled.failed.clear();
        Self { task: task.to_owned(), steers: 0, disputes: 0, ..state }
    }

    pub fn store(&self) -> String {
        serde_json::to_string(self).expect("the state holds only strings, numbers and lists")
    }

    /// True the first time that `notice` comes up in a session.
    pub fn is_news(&mut self, notice: &str) -> bool {
        let digest = id::digest(&[notice]);
        if self.notices.contains(&digest) {
            return false;
        }
        if self.notices.len() >= MAX_NOTICES {
            self.notices.remove(0);
        }
        self.notices.push(digest);
        true
    }
}

/// The steers of a task so far.
pub(super) struct Spent {
    pub steers: u32,
    /// Those that disputed a claim.
    pub disputes: u32,
}

impl Spent {
    /// The most that any witness says. When the harness says that the agent was sent back and
    /// nothing yet says by whom, it is taken to have been turnproof, over a claim.
    pub fn so_far(record: &Record, stop: &Stop, state: &State) -> Self {
        let is_house = |item: &&Item| matches!(&item.what, What::Feedback(text) if text.contains(MARKER) && !steer::rules_named(text).any(rules::is_built_in));
        let house = record.this_task().filter(is_house).count() as u32;
        let unattributed =
            u32::from(stop.sent_back && record.task.feedback == 0 && state.steers == 0);
        let steers = record.task.steers.max(state.steers).max(unattributed);
        let disputes =
            record.task.steers.saturating_sub(house).max(state.disputes).max(unattributed);
        Self { steers, disputes: disputes.min(steers) }
    }
}
