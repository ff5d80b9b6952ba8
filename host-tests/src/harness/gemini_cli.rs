use std::process::Command;

use serde_json::json;

use super::{Harness, Session, Turn, Wire};
use crate::{Move, Sandbox, built};

pub struct GeminiCli;

impl Harness for GeminiCli {
    fn name(&self) -> &'static str {
        "gemini-cli"
    }

    fn wire(&self) -> Wire {
        Wire::Gemini
    }

    fn turn(&self, step: Move) -> Turn {
        match step {
            Move::Run { command } => Turn::Call("run_shell_command", json!({"command": command})),
            Move::Background { command } => {
                Turn::Call("run_shell_command", json!({"command": command, "is_background": true}))
            }
            Move::Write { path, content } => {
                Turn::Call("write_file", json!({"file_path": path, "content": content}))
            }
            Move::Edit { path, old, new } => Turn::Call(
                "replace",
                json!({"file_path": path, "instruction": "Replace the line", "old_string": old, "new_string": new}),
            ),
            Move::Tool { name, input } => Turn::Call(name, input.parse().unwrap()),
            Move::Say { text } => Turn::Text(text),
        }
    }

    fn configure(&self, sandbox: &mut Sandbox, model_url: &str) {
        let settings = json!({
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
            "privacy": {"usageStatisticsEnabled": false},
            "telemetry": {"enabled": false},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"useRipgrep": false},
        });
        sandbox.write_home(".gemini/settings.json", &format!("{settings:#}\n"));
        sandbox.set("GEMINI_CLI_HOME", sandbox.home.clone());
        sandbox.set("GOOGLE_GEMINI_BASE_URL", model_url);
        sandbox.set("GEMINI_API_KEY", "dummy");
        sandbox.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
        sandbox.set("GEMINI_CLI_NO_RELAUNCH", "true");
    }

    fn headless(&self, sandbox: &Sandbox, session: Session) -> Command {
        let mut command = sandbox.command(built::tool("harnesses/node_modules/.bin/gemini"));
        command.args((session == Session::Latest).then_some("--resume=latest"));
        command.args(["--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt"]);
        command
    }
}
