//! How often the loop watch spoke up, and what it asked.

use std::collections::BTreeMap;

use serde::Serialize;
use turnproof_verdict::Action;

use crate::stats::tally;
use crate::stop::{LoggedStop, WatchCounts};

#[derive(Debug, Serialize)]
pub struct WatchReport {
    /// How often each condition came to hold.
    pub held: BTreeMap<String, usize>,
    pub notes: usize,
    pub warnings: usize,
    #[serde(flatten)]
    pub asked: WatchCounts,
}

impl WatchReport {
    /// `None` when there are no rows.
    pub fn new(rows: &[&LoggedStop]) -> Option<Self> {
        let with_action = |action| rows.iter().filter(|row| row.action == action).count();
        let counts = || rows.iter().filter_map(|row| row.watch.as_deref());
        (!rows.is_empty()).then(|| Self {
            held: tally(rows.iter().flat_map(|row| &row.rules).map(|(rule, _)| rule.to_string())),
            notes: with_action(Action::Steer),
            warnings: with_action(Action::Warn),
            asked: WatchCounts {
                steps: counts().map(|row| row.steps).sum(),
                judged: counts().map(|row| row.judged).sum(),
                for_review: counts().map(|row| row.for_review).sum(),
                cost_usd: counts().map(|row| row.cost_usd).sum(),
            },
        })
    }
}
