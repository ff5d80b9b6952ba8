use std::process::Command;

use serde_json::json;

use super::{Harness, Session, Turn, Wire};
use crate::{Move, Sandbox, built};

/// Codex in code mode, its default: every tool is called from a line of JavaScript.
pub struct Codex;

fn call(tool: &str, argument: &serde_json::Value) -> Turn {
    Turn::Call("exec", format!("text(await tools.{tool}({argument}))").into())
}

fn patch(body: &str) -> Turn {
    call("apply_patch", &format!("*** Begin Patch\n{body}*** End Patch\n").into())
}

impl Harness for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn wire(&self) -> Wire {
        Wire::OpenAiResponses
    }

    fn turn(&self, step: Move) -> Turn {
        match step {
            Move::Run { command } => call(
                "exec_command",
                &json!({"cmd": command, "login": false, "yield_time_ms": 30_000}),
            ),
            Move::Background { command } => {
                call("exec_command", &json!({"cmd": command, "login": false, "yield_time_ms": 250}))
            }
            Move::Write { path, content } => {
                let lines: String = content.lines().flat_map(|line| ["+", line, "\n"]).collect();
                patch(&format!("*** Add File: {path}\n{lines}"))
            }
            Move::Edit { path, old, new } => {
                patch(&format!("*** Update File: {path}\n@@\n-{old}\n+{new}\n"))
            }
            Move::Tool { name, input } => call(name, &input.parse().unwrap()),
            Move::Say { text } => Turn::Text(text),
        }
    }

    fn configure(&self, sandbox: &mut Sandbox, model_url: &str) {
        let config = format!(
            r#"model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
web_search = "disabled"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
plugins = false
remote_plugin = false

[model_providers.scripted]
name = "scripted"
base_url = "{model_url}/v1"
wire_api = "responses"
env_key = "MODEL_KEY"
"#
        );
        sandbox.write_home(".codex/config.toml", &config);
        sandbox.set("CODEX_HOME", sandbox.home.join(".codex"));
        sandbox.set("MODEL_KEY", "dummy");
        sandbox.add_to_path(built::tool("harnesses/node_modules/.bin"));
    }

    fn headless(&self, sandbox: &Sandbox, session: Session) -> Command {
        let mut command = sandbox.command("codex");
        // A person trusts the hook in Codex's own dialog, which a headless run does not have.
        command.args(["exec", "--dangerously-bypass-hook-trust"]);
        if session == Session::Latest {
            command.args(["resume", "--last"]);
        }
        command
    }
}
