//! What a harness sends its stop hook, and what it takes in reply.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use turnproof_core::stop::{Stop, Verdict};
use turnproof_core::transcript::{CURSOR, Call, Harness, Return, hooked_call};

/// Far above any final message.
pub const MAX_BYTES: u64 = 64 << 20;

/// A hook's input. A field of an unexpected type counts as absent, since harnesses change.
pub struct Payload {
    bytes: Vec<u8>,
    fields: Map<String, Value>,
}

impl Payload {
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let text = &*turnproof_core::text::decode(&bytes);
        // The error for a value of the wrong type would quote it, so any value is accepted first.
        let value: Value = serde_json::from_str(text)
            .or_else(|error| serde_json::from_str(&without_lone_surrogates(text)).or(Err(error)))
            .context("it is not JSON")?;
        match value {
            Value::Object(fields) => Ok(Self { bytes, fields }),
            _ => anyhow::bail!("it is not a JSON object"),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn text(&self, field: &str) -> Option<&str> {
        self.fields.get(field)?.as_str().filter(|text| !text.is_empty())
    }

    /// Whose payload this is, for a plugin that several harnesses install.
    pub fn harness(&self) -> Harness {
        match self.event() {
            Some("AfterAgent" | "AfterTool") => Harness::GeminiCli,
            _ if self.fields.contains_key("turn_id") => Harness::Codex,
            _ if self.is_copilots() => Harness::Copilot,
            _ => Harness::ClaudeCode,
        }
    }

    /// Claude Code might add a `stop_reason` one day, so its own `permission_mode` counts for more.
    fn is_copilots(&self) -> bool {
        let has = |field: &str| self.fields.contains_key(field);
        ["stopReason", "stop_reason", "tool_result"].into_iter().any(has) && !has("permission_mode")
    }

    /// Why a harness that runs Claude Code's hooks is not supported.
    pub fn why_unsupported(&self) -> Option<&'static str> {
        const SIGNS: [(&str, &str); 3] = [
            ("cursor_version", CURSOR),
            ("workspace_roots", CURSOR),
            ("context_limit", "Qwen Code is not supported"),
        ];
        // Claude Code might add one of those fields. Qwen Code has `permission_mode` too, and `crons`.
        let is_known =
            self.fields.contains_key("permission_mode") && !self.fields.contains_key("crons");
        SIGNS
            .iter()
            .find(|(field, _)| self.fields.contains_key(*field) && !is_known)
            .map(|(_, name)| *name)
    }

    pub fn event(&self) -> Option<&str> {
        self.text("hook_event_name")
    }

    /// When Copilot CLI started the hook, in milliseconds since the Unix epoch.
    pub fn time(&self) -> Option<i64> {
        self.fields
            .get("timestamp")?
            .as_i64()
            .or_else(|| turnproof_core::log::millis(self.text("timestamp")?))
    }

    /// A subagent's calls reach the same hooks as its parent's.
    pub fn is_subagents(&self) -> bool {
        self.text("agent_id").is_some()
    }

    /// The call that a post-tool hook is told of.
    pub fn call(&self, harness: Harness) -> Option<(Call, Return)> {
        hooked_call(harness, &Value::Object(self.fields.clone()))
    }

    /// Fills in what the harness knows about the stop.
    pub fn describe(&self, stop: &mut Stop) {
        let owned = |field| self.text(field).map(str::to_owned);
        stop.cwd = owned("cwd");
        stop.session = owned("session_id").or_else(|| owned("sessionId"));
        stop.transcript = owned("transcript_path").or_else(|| owned("transcriptPath"));
        stop.message = owned("last_assistant_message").or_else(|| owned("prompt_response"));
        stop.sent_back = self.fields.get("stop_hook_active") == Some(&Value::Bool(true));
        let tasks =
            self.fields.get("background_tasks").and_then(Value::as_array).into_iter().flatten();
        let ended = |task: &Value| {
            matches!(task["status"].as_str(), Some("completed" | "failed" | "killed" | "stopped"))
        };
        stop.background = tasks.filter(|task| !ended(task)).count() as u32;
    }
}

/// JavaScript writes half of an emoji as a lone surrogate when it cuts a string, and serde
/// rejects that. Each becomes U+FFFD.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, None),
            (Some(0xd800..=0xdfff), _) => (6, Some("\u{fffd}")),
            _ => (rest.ceil_char_boundary(2.min(rest.len())), None),
        };
        mended.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    mended + rest
}

/// What the hook prints, which is the same in every harness. Codex fails a hook that prints any other key.
pub fn reply(verdict: &Verdict, step: Option<&Payload>) -> Option<Value> {
    let mut reply = Map::new();
    match (&verdict.steer, step) {
        (Some(steer), None) => {
            reply.insert("decision".into(), json!("block"));
            reply.insert("reason".into(), json!(steer));
        }
        // After a tool call, "block" would take the place of the call's result.
        (Some(note), Some(step)) => {
            let context = json!({"hookEventName": step.event(), "additionalContext": note});
            reply.insert("hookSpecificOutput".into(), context);
        }
        (None, _) => {}
    }
    if let Some(notice) = &verdict.notice {
        reply.insert("systemMessage".into(), json!(notice));
    }
    (!reply.is_empty()).then_some(Value::Object(reply))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_does_not_cost_the_message() {
        let payload =
            Payload::parse(br#"{"cwd": "\ud83d\ude00 \ud83d \\ud83d \ude00"}"#.into()).unwrap();
        assert_eq!(payload.text("cwd"), Some("😀 \u{fffd} \\ud83d \u{fffd}"));
    }
}
