//! Tells from one row whose transcript it is.

use serde::Deserialize;

use crate::error::CURSOR;
use crate::event::Harness;
use crate::json::Json;
use crate::{claude_code, codex, dsh};

/// The fields that tell one harness's rows from another's.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Signs<'a> {
    #[serde(borrow, rename = "type")]
    kind: Json<'a>,
    role: Json<'a>,
    message: Json<'a>,
    messages: Json<'a>,
    parts: Json<'a>,
    info: Json<'a>,
    payload: Json<'a>,
    data: Json<'a>,
    version: Json<'a>,
    created_at: Json<'a>,
    timestamp: Json<'a>,
    session_id: Json<'a>,
    project_hash: Json<'a>,
}

impl Signs<'_> {
    pub fn harness(&self) -> Option<Harness> {
        let kind = self.kind.word();
        let is_header = kind == "session" && self.version.or(self.created_at).exists();
        let speaks = matches!(kind, "user" | "assistant") && self.message.exists();
        if self.payload.exists() && codex::is_row(kind) {
            Some(Harness::Codex)
        } else if kind == "session" && self.timestamp.exists() && !self.created_at.exists() {
            Some(Harness::Pi)
        } else if kind == "session.start" {
            Some(Harness::Copilot)
        } else if kind.is_empty() && self.info.exists() && self.messages.exists() {
            Some(Harness::Opencode)
        } else if is_header || (self.data.exists() && dsh::is_event(kind)) {
            Some(Harness::Dsh)
        } else if self.project_hash.exists() || kind == "gemini" {
            Some(Harness::GeminiCli)
        } else if speaks
            || (self.session_id.exists() && claude_code::is_bookkeeping(kind))
            || kind == "file-history-snapshot"
        {
            Some(Harness::ClaudeCode)
        } else {
            None
        }
    }

    /// Why a harness is not supported. Some of their rows pass for a supported one's.
    pub fn stranger(&self) -> Option<&'static str> {
        match self.kind.word() {
            "user" | "assistant" if self.message.object::<Signs<'_>>().parts.exists() => {
                Some("Qwen Code is not supported")
            }
            "" if self.role.exists() && self.message.exists() => Some(CURSOR),
            _ => None,
        }
    }
}
