//! Holds a coding agent's claims against what its harness recorded.
//!
//! Data moves one way: record → events → facts → findings → action → log, then
//! facts → Jev → log. The crate touches no file, network, clock or process. A host carries the
//! bytes in and out, so the native binary and the WASM component share every decision.

#[cfg(feature = "component")]
mod component;
pub mod eval;
pub mod evidence;
pub mod follow_up;
pub mod host;
pub mod id;
pub mod jev;
pub mod judge;
pub mod log;
pub mod policy;
pub mod record;
pub mod redact;
pub mod rules;
pub mod session;
pub mod steer;
pub mod text;
pub mod transcript;
pub mod watch;

/// The release that made a decision, as written to the log.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Opens every message to the agent. It is how a delivered steer is recognised in a transcript.
pub const MARKER: &str = "[turnproof]";
