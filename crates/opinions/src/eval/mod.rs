//! Measures the evidence rules and the models on labelled stops.
//!
//! A set holds [`Conversation`]s. A host turns each into a [`EvalCase`], gets the
//! models' opinions on it through the same follow-up that a live stop has, and hands those to
//! [`Summary::new`].

mod baseline;
mod case;
mod conversation;
mod summary;
#[cfg(test)]
mod tests;

pub use baseline::{Incomparable, Regression};
pub use case::{Contender, EvalCase, Move, Trial};
pub use conversation::{Conversation, ToolCall};
pub use summary::{RecipeScore, Score, Share, Spread, Summary};
