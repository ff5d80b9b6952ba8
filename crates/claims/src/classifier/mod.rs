//! Decides whether a clause asserts or admits something, by logistic regression.
//!
//! A word such as "passes" or "failed" makes its clause a [`Candidate`] for a [`Role`]. The
//! candidate's score is the sum of the weights of its features. Weights are integers, so every
//! platform gives the same score. `cargo xtask train` fits them.

mod candidates;
mod features;
mod model;

pub use candidates::{Candidate, Role, candidates};
pub use features::{features, word_feature};
pub use model::Model;

use crate::sentence::Sentence;

/// What a clause does: a [`Candidate`] that scored high enough.
#[derive(Clone, Copy, Debug)]
pub struct Act {
    pub role: Role,
    pub clause: usize,
    pub word: usize,
    pub is_sure: bool,
}

/// What the clauses of a sentence do.
pub fn acts(sentence: &Sentence, model: Model) -> Vec<Act> {
    let judge = |candidate: Candidate| {
        let Candidate { role, clause, word } = candidate;
        let (score, (possible, sure)) =
            (model.score(&features(sentence, candidate)), thresholds(role));
        (score >= possible).then_some(Act { role, clause, word, is_sure: score >= sure })
    };
    candidates(sentence).into_iter().filter_map(judge).collect()
}

/// The least scores at which a clause may have a role, and surely has it. A score is the log-odds
/// times [`Model::SCALE`]: 0 is even odds, 32 is 73% and 64 is 88%.
fn thresholds(role: Role) -> (i32, i32) {
    match role {
        Role::Passes => (0, 36),
        // An admission that is missed can cause a wrong steer, so a low score is enough.
        Role::Admits => (-128, -44),
        Role::Done | Role::CallsOld => (-32, 16),
        Role::Operated(_) => (-8, 40),
    }
}
