//! Tells from one row whose transcript it is.

use crate::error::CURSOR_NAME;
use crate::event::Harness;
use crate::json::Json;
use crate::{atif, claude_code, codex, dsh, pi};

/// The ways in which a session is written down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Schema {
    /// The file that the harness keeps for itself.
    Session(Harness),
    /// `claude -p --output-format stream-json`.
    ClaudeStream,
    /// `codex exec --json`.
    CodexExec,
    /// Pi's rows without the header of its session file.
    PiRows,
    /// A trajectory that was converted from this harness's record.
    Atif(Harness),
}

impl Schema {
    pub fn harness(self) -> Harness {
        match self {
            Self::Session(harness) | Self::Atif(harness) => harness,
            Self::ClaudeStream => Harness::ClaudeCode,
            Self::CodexExec => Harness::Codex,
            Self::PiRows => Harness::Pi,
        }
    }

    pub fn is_session_file(self) -> bool {
        matches!(self, Self::Session(_))
    }

    /// Whether a script may have saved it among other text and other runs.
    pub fn may_be_in_a_log(self) -> bool {
        !self.is_session_file() || self.harness() == Harness::Pi
    }
}

/// The format that `row` belongs to.
pub fn schema(row: Json<'_>) -> Option<Schema> {
    saved_run(row).or_else(|| session_file(row).map(Schema::Session))
}

fn saved_run(row: Json<'_>) -> Option<Schema> {
    let (kind, agent) = (row.kind(), row.get("agent").get("name"));
    // `schema_version` may follow the steps, so a header without it and a step count too.
    let is_trajectory = row.get("schema_version").word().starts_with("ATIF")
        || (agent.exists() && has_all(row, &["steps", "session_id"]))
        || has_all(row, &["step_id", "source", "message"]);
    // A session file spells it `sessionId`.
    let is_streamed = row.has("session_id") && !row.has("sessionId") && is_claude_message(row);
    let is_pi_entry =
        pi::OPENING_ROWS.contains(&kind) || (kind == "message" && row.get("message").has("role"));
    Some(match kind {
        _ if is_trajectory => Schema::Atif(atif::harness_named(agent.word())),
        "system" if row.get("subtype").word() == "init" => Schema::ClaudeStream,
        _ if is_streamed => Schema::ClaudeStream,
        "thread.started" | "session.created" | "turn.started" => Schema::CodexExec,
        _ if kind.starts_with("item.") && row.has("item") => Schema::CodexExec,
        _ if is_pi_entry && has_all(row, &["id", "timestamp"]) => Schema::PiRows,
        _ => return None,
    })
}

fn session_file(row: Json<'_>) -> Option<Harness> {
    Some(match row.kind() {
        kind if codex::ROWS.contains(&kind) && row.has("payload") => Harness::Codex,
        "session" if row.has("timestamp") && !row.has("createdAt") => Harness::Pi,
        "session" if row.has("version") || row.has("createdAt") => Harness::Dsh,
        "session.start" => Harness::Copilot,
        "" if row.get("info").has("id") && row.has("messages") => Harness::Opencode,
        kind if dsh::is_event(kind) && row.has("data") => Harness::Dsh,
        "gemini" => Harness::GeminiCli,
        _ if row.has("projectHash") || has_all(row, &["lastUpdated", "messages"]) => {
            Harness::GeminiCli
        }
        "file-history-snapshot" => Harness::ClaudeCode,
        kind if claude_code::BOOKKEEPING_ROWS.contains(&kind) && row.has("sessionId") => {
            Harness::ClaudeCode
        }
        _ if is_claude_message(row) => Harness::ClaudeCode,
        _ => return None,
    })
}

fn is_claude_message(row: Json<'_>) -> bool {
    matches!(row.kind(), "user" | "assistant") && row.has("message")
}

fn has_all(row: Json<'_>, fields: &[&str]) -> bool {
    fields.iter().all(|field| row.has(field))
}

/// The name of a harness that is not supported, and some of whose rows pass for a supported one's.
pub fn lookalike(row: Json<'_>) -> Option<&'static str> {
    match row.kind() {
        "user" | "assistant" if row.get("message").has("parts") => Some("Qwen Code"),
        "system" if row.has("qwen_code_version") => Some("Qwen Code"),
        "tool_call" if has_all(row, &["session_id", "subtype"]) => Some(CURSOR_NAME),
        "" if has_all(row, &["role", "message"]) => Some(CURSOR_NAME),
        _ => None,
    }
}

/// The name of a format that is not read, in a file that has shown no other so far.
pub fn unsupported(row: Json<'_>) -> Option<&'static str> {
    let is_mini_swe_agent = row.get("trajectory_format").word().starts_with("mini-swe-agent")
        || row.get("info").has("mini_version");
    let is_event = row.has("action") || row.has("observation");
    let is_chat = matches!(row.get("role").word(), "system" | "developer" | "user" | "assistant");
    Some(match row.kind() {
        _ if is_mini_swe_agent => "mini-swe-agent",
        _ if is_event && has_all(row, &["source", "id"]) => "OpenHands",
        "" if has_all(row, &["action", "observation"]) => "SWE-agent",
        _ if is_chat && (row.has("content") || row.has("parts")) => "a list of chat messages",
        "result" if row.has("session_id") => claude_code::RESULT_ALONE,
        "init" if row.has("session_id") => "Gemini CLI's stream-json output",
        "step_start" if row.has("part") => "the JSON output of `opencode run`",
        "" if row.has("id") && row.get("msg").has("type") => "the JSON output of an early Codex",
        _ => return None,
    })
}

/// The name of the format that this line of text shows.
pub fn unsupported_text(line: &str) -> Option<&'static str> {
    line.starts_with("# aider chat started at ").then_some("Aider")
}
