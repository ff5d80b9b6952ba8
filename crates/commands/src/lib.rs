//! Tool calls go in, and the [`ledger`] comes out: what ran, what changed and what failed.
//!
//! [`shell`] reads a command line and [`output`] what a runner printed. A [`digest`] joins the two
//! for one call, and the ledger lays the digests side by side. Nothing here reads prose.

pub mod digest;
mod edits;
mod entries;
pub mod excerpt;
mod invocation;
pub mod ledger;
pub mod output;
pub mod project_check;
pub mod shell;
pub mod tasks;
mod words;

pub use edits::{is_known_file, same_code};
pub use entries::*;
pub use invocation::Invocation;
