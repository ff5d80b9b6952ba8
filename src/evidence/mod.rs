//! Turns events into facts: what was claimed, what ran, what changed and what failed.

mod facts;
mod gather;
mod kinds;
pub mod message;
pub mod output;
pub mod shell;

pub use facts::*;
pub(crate) use gather::Memo;
pub use gather::{Scene, Vocabulary, gather};
pub use kinds::*;
