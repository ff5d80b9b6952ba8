//! What Jev says in answer to one question, and what that cost.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A model that answers in this range has not made up its mind.
pub const UNSURE: std::ops::RangeInclusive<f64> = 0.4..=0.6;

/// The answer to one question. Every probability lies between 0 and 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Opinion {
    /// The probability of "yes".
    Noul(f64),
    /// The option picked, and the probability of each.
    Choice { choice: String, probabilities: BTreeMap<String, f64> },
}

/// The tokens that one request was billed for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u32,
    pub output: u32,
}
