//! Turns events into facts: what was claimed, what ran, what changed and what failed.

mod kinds;
pub mod message;
pub mod output;
pub mod shell;

pub use kinds::*;
