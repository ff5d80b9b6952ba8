//! Writes a Claude Code transcript, a step at a time. The binary's tests use it too.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Turns {
    pub session: String,
    pub last_message: String,
    pub sent_back: bool,
    /// The time of the rows that follow. `None` is the present.
    pub time: Option<Timestamp>,
    cwd: PathBuf,
    rows: Vec<Value>,
}

impl Turns {
    pub fn new(session: &str, cwd: &Path) -> Self {
        let (session, cwd) = (session.to_owned(), cwd.to_owned());
        let last_message = String::new();
        Self { session, last_message, sent_back: false, time: None, cwd, rows: Vec::new() }
    }

    pub fn text(&self) -> String {
        self.rows.iter().map(|row| format!("{row}\n")).collect()
    }

    pub fn prompt(mut self, text: &str) -> Self {
        self.sent_back = false;
        self.row("user", json!(text), json!({"turnOrigin": "human", "origin": {"kind": "human"}}))
    }

    /// A stop hook's reason, as the harness hands it to the agent.
    pub fn feedback(mut self, reason: &str) -> Self {
        self.sent_back = true;
        let text = format!("Stop hook feedback:\n{reason}");
        self.row("user", json!(text), json!({"isMeta": true, "rowSource": "hook"}))
    }

    pub fn say(mut self, text: &str) -> Self {
        self.last_message = text.to_owned();
        self.row("assistant", json!([{"type": "text", "text": text}]), json!({}))
    }

    pub fn shell(self, command: &str, code: i32, output: &str) -> Self {
        let input = json!({"command": command});
        if code == 0 {
            return self.call("Bash", input, output, json!({"stdout": output, "stderr": ""}));
        }
        let output = format!("Exit code {code}\n{output}");
        self.call("Bash", input, &output, json!(format!("Error: {output}")))
    }

    /// The `Write` tool making a new file, at a path relative to the project.
    pub fn create(self, path: &str, content: &str) -> Self {
        let path = self.cwd.join(path);
        let result = json!({"type": "create", "filePath": path, "content": content});
        let input = json!({"file_path": path, "content": content});
        self.call("Write", input, "File created successfully", result)
    }

    /// The `Edit` tool changing a file, at a path relative to the project.
    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let path = self.cwd.join(path);
        let input = json!({"file_path": path, "old_string": old, "new_string": new});
        self.call("Edit", input, "The file has been updated", json!({"filePath": path}))
    }

    /// What the harness sends its hook at the latest stop, once the text is at `transcript`.
    pub fn payload(&self, transcript: &Path) -> Value {
        json!({
            "session_id": self.session,
            "transcript_path": transcript,
            "cwd": self.cwd,
            "hook_event_name": "Stop",
            "stop_hook_active": self.sent_back,
            "last_assistant_message": self.last_message,
        })
    }

    /// Claude Code gives a string as the `result` of a call that failed.
    fn call(self, name: &str, input: Value, output: &str, result: Value) -> Self {
        let id = format!("toolu_{}", self.rows.len());
        let call = json!([{"type": "tool_use", "id": id, "name": name, "input": input}]);
        let failed = result.is_string();
        let reply = json!([
            {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
        ]);
        self.row("assistant", call, json!({})).row("user", reply, json!({"toolUseResult": result}))
    }

    pub fn row(mut self, role: &str, content: Value, mut row: Value) -> Self {
        let number = self.rows.len();
        row["type"] = json!(role);
        row["uuid"] = json!(format!("{}-{number}", self.session));
        row["message"] = json!({"id": format!("msg_{number}"), "role": role, "content": content});
        row["sessionId"] = json!(self.session);
        row["cwd"] = json!(self.cwd);
        row["isSidechain"] = json!(false);
        row["timestamp"] = json!(self.time.unwrap_or_else(Timestamp::now).to_string());
        self.rows.push(row);
        self
    }
}
