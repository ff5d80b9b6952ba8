use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use super::{Harness, Session, Turn, Wire};
use crate::{Move, Sandbox, built};

/// OpenCode as a server, which is how its terminal and its desktop app run it.
pub struct Opencode;

impl Opencode {
    pub fn program() -> PathBuf {
        built::tool(format!("harnesses/node_modules/opencode-{}/bin/opencode", super::platform()))
    }
}

impl Harness for Opencode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn wire(&self) -> Wire {
        Wire::OpenAiChat
    }

    fn turn(&self, step: Move) -> Turn {
        match step {
            Move::Run { command } | Move::Background { command } => {
                Turn::Call("bash", json!({"command": command, "description": "Run"}))
            }
            Move::Write { path, content } => {
                Turn::Call("write", json!({"filePath": path, "content": content}))
            }
            Move::Edit { path, old, new } => {
                Turn::Call("edit", json!({"filePath": path, "oldString": old, "newString": new}))
            }
            Move::Tool { name, input } => Turn::Call(name, input.parse().unwrap()),
            Move::Say { text } => Turn::Text(text),
        }
    }

    fn configure(&self, sandbox: &mut Sandbox, model_url: &str) {
        let local = json!({
            "npm": "@ai-sdk/openai-compatible", "models": {"m": {}},
            "options": {"baseURL": format!("{model_url}/v1"), "apiKey": "dummy"},
        });
        let config = json!({"model": "local/m", "permission": "allow", "share": "disabled", "provider": {"local": local}});
        sandbox.write_home(".config/opencode/opencode.json", &config.to_string());
        for switch in [
            "OPENCODE_DISABLE_MODELS_FETCH",
            "OPENCODE_DISABLE_AUTOUPDATE",
            "OPENCODE_DISABLE_LSP_DOWNLOAD",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS",
        ] {
            sandbox.set(switch, "1");
        }
        sandbox.set("npm_config_offline", "true");
    }

    fn headless(&self, sandbox: &Sandbox, session: Session) -> Command {
        let mut command = sandbox.command("node");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/harnesses/opencode.mjs"));
        command.arg(Self::program()).arg(if session == Session::New { "new" } else { "latest" });
        command
    }
}
