//! A message goes in, and a [`Reading`] comes out: what it claims, admits and asks.
//!
//! It is cut into Markdown blocks, sentences, clauses and tagged tokens. A small trained
//! `classifier` decides which clauses assert or admit something, and the other modules read the
//! names, commands and counts out of those. The words are in `languages`, and nothing here knows
//! what a command does. `docs/how-it-decides.md` follows one sentence through these steps.

mod checks;
mod classifier;
mod clause;
mod completion;
mod disclosures;
mod figures;
mod languages;
mod markdown;
mod message;
mod names;
mod operations;
mod phrases;
mod prose;
mod reading;
mod remarks;
mod reports;
mod request;
mod sentence;
mod stance;
mod token;
mod tokenizer;
pub mod training;
mod verbs;

pub use languages::{Language, Phrase};
pub use message::{PolicyWords, language, read, read_request};
pub use prose::{Cue, Prose};
pub use reading::*;
