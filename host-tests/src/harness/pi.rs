use std::process::Command;

use serde_json::json;

use super::{Harness, Session, Turn, Wire};
use crate::{Move, Sandbox, Terminal, built};

pub struct Pi;

impl Pi {
    fn command(sandbox: &Sandbox) -> Command {
        let mut command = sandbox.command(built::tool("node/bin/node"));
        command.arg(built::tool("harnesses/node_modules/.bin/pi"));
        command.args(["--provider", "local", "--model", "m"]);
        command
    }

    /// The interactive UI, ready for a prompt.
    pub fn interactive(sandbox: &Sandbox) -> Terminal {
        let terminal = Terminal::start(&Self::command(sandbox));
        terminal.wait_for("turnproof.js");
        terminal
    }
}

impl Harness for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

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

    fn headless(&self, sandbox: &Sandbox, session: Session) -> Command {
        let mut command = Self::command(sandbox);
        command.args((session == Session::Latest).then_some("--continue")).arg("--print");
        command
    }
}
