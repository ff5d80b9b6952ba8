//! The engine: a transcript and a policy go in, and a verdict comes out.
//!
//! Data moves one way: record → facts → findings → action → log, then facts → models → log. Neither
//! this crate nor the layers in `crates/` touch a file, the network, a clock or a process. A host
//! carries the bytes in and out, so the native binary and the WASM component share every decision.
//!
//! A host feeds a [`session::Session`], and calls [`session::assess`] at each stop. The types that it
//! needs for that come from the layers, and `facade.rs` lists them. All else in the layers is private to it.

pub mod case;
pub mod checks;
#[cfg(feature = "component")]
mod component;
mod evidence;
mod facade;
pub mod health;
pub mod receipt;
pub mod replay;
pub mod session;
pub mod stop;
mod watch;

pub use evidence::{LOOK_BACK, read_message, repository};
pub use facade::*;
