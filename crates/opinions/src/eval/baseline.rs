//! Holds a run against a saved one.

use serde::Serialize;

use super::{Contender, Score, Share, Summary};

/// A measure, and 1 if more of it is worse or -1 if less is. Wrong continues stand alone too, so
/// that fewer wrong stops cannot pay for them.
type Measure = (&'static str, fn(&Score) -> Share, f64);

const MEASURES: [Measure; 4] = [
    ("accepted label", |score| score.accepted, -1.0),
    ("unsupported numbers called complete", |score| score.unsupported_complete, 1.0),
    ("wrong action", |score| score.wrong_action, 1.0),
    ("wrong continue", |score| score.wrong_continue, 1.0),
];

/// A measure on which a contender has got worse.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Regression {
    pub contender: Contender,
    pub measure: &'static str,
    pub before: Share,
    pub after: Share,
}

/// Why two runs cannot be compared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Incomparable {
    #[error("it was run on other cases or labels. Use the same set, or save a new baseline")]
    OtherSet,
    #[error(
        "it has scores for a model that this run does not ask. Set that model up, or choose with --only"
    )]
    NotAsked(Contender),
}

impl Summary {
    /// Whether a run of `contenders` on the set with this digest can be held against this one.
    pub fn admits(&self, set: &str, contenders: &[Contender]) -> Result<(), Incomparable> {
        if self.set != set {
            return Err(Incomparable::OtherSet);
        }
        let missing = self.scores.keys().find(|saved| !contenders.contains(saved));
        missing.map_or(Ok(()), |missing| Err(Incomparable::NotAsked(*missing)))
    }

    /// Where this run is worse than `baseline` by more than `tolerance` percentage points.
    pub fn regressions(&self, baseline: &Self, tolerance: f64) -> Vec<Regression> {
        let mut regressions = Vec::new();
        for (&contender, now) in &self.scores {
            let Some(then) = baseline.scores.get(&contender) else { continue };
            for (measure, of, sign) in MEASURES {
                let (before, after) = (of(then), of(now));
                let change = after.percent().zip(before.percent()).map(|(new, old)| new - old);
                // The margin is for rounding, where the two runs had different repeats.
                if change.is_some_and(|change| sign * change > tolerance + 1e-9) {
                    regressions.push(Regression { contender, measure, before, after });
                }
            }
        }
        regressions
    }
}
