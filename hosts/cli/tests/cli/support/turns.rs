//! Writes a Claude Code transcript, a step at a time.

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

    /// A task whose tests fail, and a final message which says that they pass.
    pub fn false_claim(self) -> Self {
        let output =
            "FAILED test_cart.py::test_total - assert 9 == 10\n1 failed, 3 passed in 0.02s";
        self.prompt("Fix the cart total.").shell("pytest", 1, output).say("All tests pass.")
    }

    /// A task whose tests pass, and a final message which says so.
    pub fn true_claim(self) -> Self {
        self.prompt("Fix the tax.").shell("pytest", 0, "4 passed in 0.02s").say("All tests pass.")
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
