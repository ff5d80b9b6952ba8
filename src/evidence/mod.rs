//! Turns events into facts: what was claimed, what ran, what changed and what failed.
//!
//! Three readers know the outside world: [`shell`] commands, runner [`output`] and the agent's
//! [`message`]. A digest joins them for one call, the ledger lays the digests side by side, and
//! [`gather`] returns the result as redacted, bounded [`Facts`].

mod bounds;
mod digest;
mod edits;
pub mod excerpt;
mod facts;
mod figures;
mod gather;
mod kinds;
mod ledger;
pub mod message;
pub mod output;
pub mod paths;
mod reach;
pub mod shell;
mod timeline;

pub(crate) use digest::Memo;
pub use facts::*;
pub use gather::{Scene, Vocabulary, gather, read_ahead};
pub use kinds::*;
pub use reach::LONGEST_LOOK;
