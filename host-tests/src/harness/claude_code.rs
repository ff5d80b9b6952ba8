use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use super::{Harness, Session, Turn, Wire};
use crate::{Move, Sandbox, Terminal, built};

pub struct ClaudeCode;

impl ClaudeCode {
    pub fn program() -> PathBuf {
        let platform = super::platform();
        built::tool(format!("harnesses/node_modules/@anthropic-ai/claude-code-{platform}/claude"))
    }

    fn command(sandbox: &Sandbox) -> Command {
        let mut command = sandbox.command(Self::program());
        command.args(["--allowedTools", "Bash,Monitor,Write,Edit", "--permission-mode", "default"]);
        command
    }

    /// The interactive UI, ready for a prompt.
    pub fn interactive(sandbox: &Sandbox) -> Terminal {
        let first_run = json!({
            "hasCompletedOnboarding": true,
            "theme": "dark",
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {sandbox.project.to_str().unwrap(): {"hasTrustDialogAccepted": true}},
        });
        sandbox.write_home(".claude/.claude.json", &first_run.to_string());
        let terminal = Terminal::start(&Self::command(sandbox));
        terminal.wait_for("for shortcuts");
        terminal
    }
}

impl Harness for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn wire(&self) -> Wire {
        Wire::AnthropicMessages
    }

    fn turn(&self, step: Move) -> Turn {
        match step {
            Move::Run { command } => Turn::Call("Bash", json!({"command": command})),
            Move::Background { command } => {
                Turn::Call("Bash", json!({"command": command, "run_in_background": true}))
            }
            Move::Write { path, content } => {
                Turn::Call("Write", json!({"file_path": path, "content": content}))
            }
            Move::Edit { path, old, new } => {
                Turn::Call("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
            }
            Move::Tool { name, input } => Turn::Call(name, input.parse().unwrap()),
            Move::Say { text } => Turn::Text(text),
        }
    }

    fn configure(&self, sandbox: &mut Sandbox, model_url: &str) {
        sandbox.write_home(".claude/settings.json", "{}\n");
        sandbox.set("CLAUDE_CONFIG_DIR", sandbox.home.join(".claude"));
        sandbox.set("ANTHROPIC_BASE_URL", model_url);
        sandbox.set("ANTHROPIC_API_KEY", "dummy");
        for switch in [
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
            "DISABLE_AUTOUPDATER",
            "DISABLE_ERROR_REPORTING",
            "DISABLE_TELEMETRY",
        ] {
            sandbox.set(switch, "1");
        }
    }

    fn headless(&self, sandbox: &Sandbox, session: Session) -> Command {
        let mut command = Self::command(sandbox);
        command.arg("--print").args((session == Session::Latest).then_some("--continue"));
        command
    }
}
