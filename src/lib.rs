//! The engine: a transcript and a policy go in, and a verdict comes out.
//!
//! Data moves one way: record → facts → findings → action → log, then facts → models → log. Neither
//! this crate nor the layers in `crates/` touch a file, the network, a clock or a process. A host
//! carries the bytes in and out, so the native binary and the WASM component share every decision.

pub mod case;
pub mod checks;
#[cfg(feature = "component")]
mod component;
mod evidence;
pub mod health;
pub mod receipt;
pub mod replay;
pub mod session;
pub mod stop;
mod watch;

pub use evidence::{LOOK_BACK, read_message, repository};
pub use turnproof_base::{self as base, MARKER, VERSION, host, id, paths, redact, text};
pub use turnproof_verdict::{self as verdict, policy};
pub use {
    turnproof_claims as claims, turnproof_commands as commands, turnproof_log as log,
    turnproof_opinions as opinions, turnproof_transcript as transcript,
};
