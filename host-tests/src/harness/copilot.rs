use std::process::Command;

use serde_json::json;

use super::{Harness, Session, Turn, Wire};
use crate::{Move, Sandbox, built};

pub struct Copilot;

impl Harness for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn wire(&self) -> Wire {
        Wire::OpenAiChat
    }

    fn turn(&self, step: Move) -> Turn {
        match step {
            Move::Run { command } => {
                Turn::Call("bash", json!({"command": command, "description": "Run"}))
            }
            Move::Background { command } => Turn::Call(
                "bash",
                json!({"command": command, "description": "Start", "mode": "async"}),
            ),
            Move::Write { path, content } => {
                Turn::Call("create", json!({"path": path, "file_text": content}))
            }
            Move::Edit { path, old, new } => {
                Turn::Call("edit", json!({"path": path, "old_str": old, "new_str": new}))
            }
            Move::Tool { name, input } => Turn::Call(name, input.parse().unwrap()),
            Move::Say { text } => Turn::Text(text),
        }
    }

    fn configure(&self, sandbox: &mut Sandbox, model_url: &str) {
        sandbox.set("COPILOT_PROVIDER_BASE_URL", format!("{model_url}/v1"));
        sandbox.set("COPILOT_MODEL", "m");
        sandbox.set("COPILOT_OFFLINE", "true");
        sandbox.set("COPILOT_AUTO_UPDATE", "false");
        sandbox.set("COPILOT_ALLOW_ALL", "true");
    }

    fn headless(&self, sandbox: &Sandbox, session: Session) -> Command {
        let program =
            format!("harnesses/node_modules/@github/copilot-{}/copilot", super::platform());
        let mut command = sandbox.command(built::tool(program));
        command.args((session == Session::Latest).then_some("--continue"));
        command.args(["--allow-all", "--prompt"]);
        command
    }
}
