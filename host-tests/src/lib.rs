//! Drives the real harnesses with a scripted model, away from the network and the person's own files.
//!
//! A test wraps itself in [`isolated`], starts an [`Agent`] on a [`Harness`] with a script of
//! [`Move`]s, sends a prompt, and then reads what the [`Model`] was asked and what turnproof logged.
//! `cargo xtask test` installs the harnesses and builds what they load.

mod agent;
pub mod built;
pub mod fuzz;
pub mod harness;
pub mod host;
mod isolation;
mod jev;
mod model;
mod sandbox;
mod server;
mod terminal;

pub use agent::Agent;
pub use built::transcripts;
pub use harness::Harness;
pub use isolation::isolated;
pub use jev::{Jev, JevReply};
pub use model::{Model, Move, background, edit, run, say, tool, write};
pub use sandbox::{Sandbox, eventually, succeed};
pub use terminal::Terminal;
