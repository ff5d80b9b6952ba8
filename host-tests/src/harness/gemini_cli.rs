use super::{Harness, Turn, Wire};
use crate::{Sandbox, Step, built};
use serde_json::json;
use std::process::Command;

pub struct GeminiCli;

impl GeminiCli {
    fn command(sandbox: &Sandbox, args: &[&str]) -> Command {
        let mut command = sandbox.command(built::tool("harnesses/node_modules/.bin/gemini"));
        command
            .args(["--model", "gemini-2.5-pro", "--approval-mode", "yolo"])
            .args(args)
            .arg("--prompt");
        command
    }
}

impl Harness for GeminiCli {
    fn wire(&self) -> Wire {
        Wire::Gemini
    }

    fn turn(&self, step: Step) -> Turn {
        match step {
            Step::Run { command } => Turn::Call("run_shell_command", json!({"command": command})),
            Step::Background { command } => {
                Turn::Call("run_shell_command", json!({"command": command, "is_background": true}))
            }
            Step::Write { path, content } => {
                Turn::Call("write_file", json!({"file_path": path, "content": content}))
            }
            Step::Edit { path, old, new } => Turn::Call(
                "replace",
                json!({"file_path": path, "instruction": "Replace the line", "old_string": old, "new_string": new}),
            ),
            Step::Tool { name, input } => Turn::Call(name, input.parse().unwrap()),
            Step::Say { text } => Turn::Text(text),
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

    fn install(&self, sandbox: &Sandbox) {
        sandbox.turnproof(&["install", "gemini-cli"]);
    }

    fn install_again(&self, sandbox: &Sandbox) {
        super::copy_hook(sandbox, ".gemini/settings.json", "AfterAgent");
    }

    fn start(&self, sandbox: &Sandbox) -> Command {
        Self::command(sandbox, &[])
    }

    fn resume(&self, sandbox: &Sandbox) -> Command {
        Self::command(sandbox, &["--resume", "latest"])
    }
}
