//! A harness's own bytes go in. [`Event`]s come out, and add up to a [`Record`] of what the agent
//! can still see.
//!
//! [`Reader`] cuts bytes into rows and hands each to its harness's format. A format keeps only
//! what it needs to pair a result with its call, in tables of fixed size, so memory stays flat
//! however long the transcript is.

mod atif;
mod claude_code;
mod codex;
mod copilot;
mod dsh;
mod error;
mod event;
mod folder;
mod format;
mod framing;
mod gemini_cli;
mod hook;
mod jobs;
mod json;
mod opencode;
mod output;
mod patch;
mod pi;
mod reader;
mod recent;
mod record;
mod signs;
mod subagent;
mod tools;
mod turn;
mod turns;

pub use error::{CURSOR, MAX_LINE_BYTES, MAX_TRANSCRIPT_BYTES, ReadError};
pub use event::*;
pub use hook::hooked_call;
pub use reader::{Reader, Recognised, recognise};
pub use record::{Item, Record, Task, ToolUse, What};
pub use subagent::{SubagentLog, subagent_log};
pub use turns::Turns;

pub use tools::ToolKind;

/// What a tool of this name does in any harness that has one, whatever its case.
pub fn tool_kind(name: &str) -> Option<ToolKind> {
    let tables = [
        claude_code::TOOLS,
        codex::TOOLS,
        gemini_cli::TOOLS,
        dsh::TOOLS,
        copilot::TOOLS,
        pi::TOOLS,
        opencode::TOOLS,
    ];
    let has_name = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    tables.into_iter().flatten().find(|(_, names)| has_name(names)).map(|(kind, _)| *kind)
}
