//! The call that a post-tool hook is told of, which its transcript does not hold yet.

use serde_json::{Value, json};

use crate::event::{Call, Dialect, Event, Harness, RecordedEvent, Return, Tool};
use crate::folder;
use crate::reader::Reader;

/// The call in a post-tool hook's payload, with its result. `None` if it was interrupted, for
/// dsh, and for Codex, which has written both by then and leaves the exit code out of the payload.
///
/// The payload is put into the rows that the harness is about to write, so that the result is read
/// exactly as it will be from the transcript.
pub fn hooked_call(harness: Harness, payload: &Value) -> Option<(Call, Return)> {
    let (name, input, response) =
        (&payload["tool_name"], &payload["tool_input"], &payload["tool_response"]);
    let rows = match harness {
        Harness::ClaudeCode if payload["is_interrupt"] != true => {
            let (id, error) = (&payload["tool_use_id"], payload["error"].as_str());
            let shown = error.or(response.as_str()).or(response["stdout"].as_str());
            let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
            let result = json!({
                "type": "tool_result", "tool_use_id": id, "is_error": error.is_some(),
                "content": shown.unwrap_or_default(),
            });
            vec![
                json!({"type": "assistant", "uuid": "call", "message": {"content": [call]}}),
                json!({
                    "type": "user", "uuid": "result", "message": {"content": [result]},
                    "toolUseResult": response,
                }),
            ]
        }
        Harness::GeminiCli => {
            let (status, response) = match &response["error"] {
                Value::Null => ("success", json!({"output": response["llmContent"]})),
                error => ("error", json!({"error": error.get("message").unwrap_or(error)})),
            };
            let call = json!({
                "id": "hooked", "name": name, "args": input, "status": status,
                "result": [{"functionResponse": {"response": response}}],
            });
            vec![json!({"id": "reply", "type": "gemini", "content": "", "toolCalls": [call]})]
        }
        _ => return None,
    };
    let (mut reader, mut call, mut result) = (Reader::new(Some(harness)), None, None);
    let mut take = |RecordedEvent { event, .. }| match event {
        Event::Call(made) => call = Some(made),
        Event::Return(ended) => result = Some(ended),
        _ => {}
    };
    for row in rows {
        reader.feed(format!("{row}\n").as_bytes(), &mut take).ok()?;
    }
    // Gemini CLI tells which shell it has only at the start of its transcript.
    if let Some(Call { tool: Tool::Shell { dialect, .. }, .. }) = &mut call
        && harness == Harness::GeminiCli
        && payload["cwd"].as_str().is_some_and(folder::is_on_drive)
    {
        *dialect = Dialect::PowerShell;
    }
    call.zip(result)
}
