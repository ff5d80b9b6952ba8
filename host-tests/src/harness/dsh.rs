use std::fs;
use std::process::Command;

use serde_json::json;

use super::{Harness, Session, Turn, Wire};
use crate::{Move, Sandbox, built};

/// By default dsh attaches the session log and the plugin list to its model requests.
const PATCH: &str = "\
- {id: session-log-deepseek, disabled: true}
- {id: plugin-package-inventory-deepseek, disabled: true}
";

pub struct Dsh;

impl Dsh {
    /// Adds a row to the user's own layer of dsh's configuration.
    pub fn patch(sandbox: &Sandbox, row: &serde_json::Value) {
        let rows = fs::read_to_string(sandbox.home.join(".dsh/cordis.patch.yml")).unwrap();
        sandbox.write_home(".dsh/cordis.patch.yml", &format!("{rows}- {row}\n"));
    }
}

impl Harness for Dsh {
    fn name(&self) -> &'static str {
        "dsh"
    }

    fn wire(&self) -> Wire {
        Wire::AnthropicMessages
    }

    fn turn(&self, step: Move) -> Turn {
        match step {
            Move::Run { command } => {
                Turn::Call("bash", json!({"command": command, "description": "Run"}))
            }
            Move::Background { command } => Turn::Call(
                "bash",
                json!({"command": command, "description": "Start", "run_in_background": true}),
            ),
            Move::Write { path, content } => {
                Turn::Call("write", json!({"file_path": path, "content": content}))
            }
            Move::Edit { path, old, new } => {
                Turn::Call("edit", json!({"file_path": path, "old_string": old, "new_string": new}))
            }
            Move::Tool { name, input } => Turn::Call(name, input.parse().unwrap()),
            Move::Say { text } => Turn::Text(text),
        }
    }

    fn configure(&self, sandbox: &mut Sandbox, model_url: &str) {
        sandbox.write_home(".dsh/cordis.patch.yml", PATCH);
        sandbox.set("DSH_HOME", sandbox.home.join(".dsh"));
        sandbox.set("DEEPSEEK_BASE_URL", model_url);
        sandbox.set("DEEPSEEK_API_KEY", "dummy");
        sandbox.set("DSH_TELEMETRY_DISABLED", "1");
        // In any other mode dsh refuses every command on a machine without a sandbox backend.
        sandbox.set("DSH_PERMISSION_MODE", "danger-full-access");
        sandbox.set("npm_config_update_notifier", "false");
        sandbox.add_to_path(built::tool("build/node_modules/.bin"));
        sandbox.add_to_path(built::tool("dsh/bin"));
    }

    /// Runs the command that `turnproof install` prints.
    fn install(&self, sandbox: &Sandbox) {
        let printed = sandbox.turnproof(&["install", "dsh"]);
        sandbox.sh(&printed.split('`').nth(1).expect("a command").replace("web", "headless"));
    }

    fn headless(&self, sandbox: &Sandbox, session: Session) -> Command {
        let mut command = sandbox.command("dsh");
        command.args(["--profile", "headless"]);
        if session == Session::Latest {
            command.args(["--session-id", sandbox.sh("basename ~/.dsh/sessions/*/*").trim()]);
        }
        command
    }
}
