//! Writes scripted turns as Claude Code would record them.

use serde_json::{Value, json};
use turnproof_base::paths::RecordedPath;

use super::Turns;
use crate::event::{Change, Event, Exit, RecordedEvent, Return, Tool};
use crate::record::What;

impl Turns {
    /// The transcript, a row a line.
    pub fn text(&self) -> String {
        let context = self.record().context;
        let cwd = RecordedPath::new(context.cwd.as_deref().unwrap_or_default());
        let line = |RecordedEvent { line, time, event }: &RecordedEvent| {
            let (role, content, mut row) = row(event, &cwd)?;
            let time = time.and_then(|time| jiff::Timestamp::from_millisecond(time).ok());
            row["type"] = json!(role);
            row["uuid"] = json!(format!("{}-{line}", context.session.as_deref()?));
            row["message"] = json!({"id": format!("msg_{line}"), "role": role, "content": content});
            row["sessionId"] = json!(context.session);
            row["cwd"] = json!(context.cwd);
            row["isSidechain"] = json!(context.subagent == Some(true));
            row["timestamp"] = json!(time.map(|time| time.to_string()));
            Some(format!("{row}\n"))
        };
        self.entries.iter().filter_map(line).collect()
    }

    /// What the harness sends its hook at the latest stop, once the text is at `transcript`.
    pub fn payload(&self, transcript: &str) -> Value {
        let record = self.record();
        let cause =
            record.this_task().rfind(|item| matches!(item.what, What::Feedback(_) | What::Wake));
        json!({
            "session_id": record.context.session,
            "transcript_path": transcript,
            "cwd": record.context.cwd,
            "hook_event_name": "Stop",
            "stop_hook_active": cause.is_some_and(|item| matches!(item.what, What::Feedback(_))),
            "last_assistant_message": record.final_message().map(|(_, text)| text),
        })
    }
}

/// The role, the content, and the row's other fields.
fn row(event: &Event, cwd: &RecordedPath) -> Option<(&'static str, Value, Value)> {
    Some(match event {
        Event::Prompt { text, .. } => ("user", json!(text), json!({"origin": {"kind": "human"}})),
        Event::Feedback { text } => {
            ("user", json!(format!("Stop hook feedback:\n{text}")), json!({"isMeta": true}))
        }
        Event::Wake => {
            let notice = json!("<task-notification></task-notification>");
            ("user", notice, json!({"origin": {"kind": "task-notification"}}))
        }
        Event::Say { text, .. } => {
            ("assistant", json!([{"type": "text", "text": text}]), json!({}))
        }
        Event::Call(call) => {
            let input = input(&call.tool, cwd);
            let block =
                json!({"type": "tool_use", "id": call.id, "name": call.name, "input": input});
            ("assistant", json!([block]), json!({}))
        }
        Event::Return(result) => {
            let (output, details) = result_of(result);
            let block = json!({
                "type": "tool_result", "tool_use_id": result.id, "content": output,
                "is_error": details.is_null(),
            });
            ("user", json!([block]), json!({"toolUseResult": details}))
        }
        _ => return None,
    })
}

fn input(tool: &Tool, cwd: &RecordedPath) -> Value {
    let whole = |path: &str| String::from(cwd.join(path));
    match tool {
        Tool::Shell { command, .. } => json!({"command": command}),
        Tool::Read { path } => json!({"file_path": whole(path)}),
        Tool::Other { input } => serde_json::from_str(input).unwrap_or(json!({})),
        Tool::Edit { changes } => match &changes[..] {
            [Change { path, old: None, new, .. }] => {
                json!({"file_path": whole(path), "content": new})
            }
            [Change { path, old, new, .. }, ..] => {
                json!({"file_path": whole(path), "old_string": old, "new_string": new})
            }
            [] => json!({}),
        },
        _ => json!({}),
    }
}

/// What the agent is shown, and the details that the harness adds to a success.
fn result_of(Return { exit, output, created, .. }: &Return) -> (String, Value) {
    let failure = match (exit, created) {
        (Exit::Failed(Some(code)), _) => format!("Exit code {code}\n{output}"),
        (Exit::Failed(None) | Exit::NotRun, _) => {
            format!("<tool_use_error>{output}</tool_use_error>")
        }
        (Exit::Aborted, _) => format!("Exit code 143\nCommand timed out after 2m 0s\n{output}"),
        (Exit::Running, _) => return (output.clone(), json!({"backgroundTaskId": "bg1"})),
        (_, Some(true)) => return (output.clone(), json!({"type": "create"})),
        _ => return (output.clone(), json!({"stdout": output})),
    };
    (failure, Value::Null)
}
