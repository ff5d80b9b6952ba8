use std::process::Command;

use serde_json::json;

use super::{Harness, Turn, Wire};
use crate::{Move, Sandbox, built};

pub struct Pi;

impl Pi {
    fn command(sandbox: &Sandbox, args: &[&str]) -> Command {
        // It is there only if the system's own is too old.
        let node = Some(built::tool(".").join("node/bin/node")).filter(|node| node.exists());
        let mut command = sandbox.command(node.unwrap_or("node".into()));
        command.arg(built::tool("harnesses/node_modules/.bin/pi"));
        command.args(["--provider", "local", "--model", "m"]).args(args).arg("--print");
        command
    }
}

impl Harness for Pi {
    fn wire(&self) -> Wire {
        Wire::OpenAiChat
    }

    fn turn(&self, step: Move) -> Turn {
        match step {
            Move::Run { command } | Move::Background { command } => {
                Turn::Call("bash", json!({"command": command}))
            }
            Move::Write { path, content } => {
                Turn::Call("write", json!({"path": path, "content": content}))
            }
            Move::Edit { path, old, new } => Turn::Call(
                "edit",
                json!({"path": path, "edits": [{"oldText": old, "newText": new}]}),
            ),
            Move::Tool { name, input } => Turn::Call(name, input.parse().unwrap()),
            Move::Say { text } => Turn::Text(text),
        }
    }

    fn configure(&self, sandbox: &mut Sandbox, model_url: &str) {
        let local = json!({
            "baseUrl": format!("{model_url}/v1"), "api": "openai-completions", "apiKey": "dummy",
            "models": [{"id": "m"}],
        });
        sandbox.write_home(
            ".pi/agent/models.json",
            &json!({"providers": {"local": local}}).to_string(),
        );
        sandbox.set("PI_OFFLINE", "1");
        sandbox.set("PI_TELEMETRY", "0");
    }

    fn install(&self, sandbox: &Sandbox) {
        sandbox.turnproof(&["install", "pi"]);
    }

    fn install_again(&self, sandbox: &Sandbox) {
        sandbox.sh("cd ~/.pi/agent/extensions; cp turnproof.js again.js");
    }

    fn start(&self, sandbox: &Sandbox) -> Command {
        Self::command(sandbox, &[])
    }

    fn resume(&self, sandbox: &Sandbox) -> Command {
        Self::command(sandbox, &["--continue"])
    }
}
