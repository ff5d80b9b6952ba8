//! What one check remembers between stops, across all the sessions in its project.
//!
//! Losing it costs a rerun, and leaves the next failure without a baseline.

use serde::{Deserialize, Serialize};
use turnproof_base::git::Snapshot;
use turnproof_commands::Run;
use turnproof_commands::project_check::Failures;

/// Enough for sessions that take turns, and for a return to a branch that was left a few tasks ago.
const MAX_RESULTS: usize = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// How long turnproof's last run of it took.
    pub elapsed_ms: Option<u32>,
    /// The last result of each task, the latest first.
    results: Vec<Remembered>,
}

/// How the check went on one state of the working tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remembered {
    /// Empty for the run that `turnproof init` made.
    pub task: String,
    /// `None` outside git.
    pub snapshot: Option<Snapshot>,
    pub was_confined: bool,
    /// `None` if it passed.
    pub failures: Option<Failures>,
    /// For a pass: what enters the ledger when it is used again.
    pub runs: Vec<Run>,
}

impl Memory {
    pub fn last_pass(&self) -> Option<&Remembered> {
        self.results.iter().find(|result| result.failures.is_none())
    }

    /// The results of the other tasks, the latest first.
    pub fn of_other_tasks(&self, task: &str) -> impl Iterator<Item = &Remembered> {
        self.results.iter().filter(move |result| result.task != task)
    }

    pub fn add(&mut self, result: Remembered) {
        self.results.retain(|older| older.task != result.task);
        self.results.insert(0, result);
        self.results.truncate(MAX_RESULTS);
    }
}
