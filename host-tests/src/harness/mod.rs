//! One driver for each harness.

mod claude_code;
mod codex;
mod copilot;
mod dsh;
mod gemini_cli;
mod opencode;
mod pi;

pub use crate::model::{Turn, Wire};
pub use claude_code::ClaudeCode;
pub use codex::Codex;
pub use copilot::Copilot;
pub use dsh::Dsh;
pub use gemini_cli::GeminiCli;
pub use opencode::Opencode;
pub use pi::Pi;

use std::process::Command;

use crate::{Move, Sandbox};

pub trait Harness: Sync {
    fn wire(&self) -> Wire;

    /// The step as a call of this harness's own tools.
    fn turn(&self, step: Move) -> Turn;

    /// Points the harness at the scripted model, with a dummy key, and turns telemetry and updates off.
    fn configure(&self, sandbox: &mut Sandbox, model_url: &str);

    /// Installs turnproof for the user.
    fn install(&self, sandbox: &Sandbox);

    /// After [`Harness::install`], registers turnproof in a second place, so that it runs twice at each stop.
    fn install_again(&self, sandbox: &Sandbox);

    /// A headless run of a new session. The prompt is to be its last argument.
    fn start(&self, sandbox: &Sandbox) -> Command;

    /// A headless run of the latest session. The prompt is to be its last argument.
    fn resume(&self, sandbox: &Sandbox) -> Command;
}

/// How npm names this system.
fn platform() -> String {
    use std::env::consts::{ARCH, OS};
    format!(
        "{}-{}",
        OS.replace("macos", "darwin"),
        ARCH.replace("x86_", "x").replace("aarch", "arm")
    )
}

/// Adds a second entry for the installed hook. Harnesses drop a command that they have seen before,
/// so the copy is spelled differently, as that of a plugin or of another install would be.
fn copy_hook(sandbox: &Sandbox, settings_file: &str, event: &str) {
    let text = std::fs::read_to_string(sandbox.home.join(settings_file)).unwrap();
    let mut settings: serde_json::Value = serde_json::from_str(&text).unwrap();
    let entries = settings["hooks"][event].as_array_mut().unwrap();
    let mut copy = entries[0].clone();
    let hook = &mut copy["hooks"][0];
    hook["command"] = format!(": again; {}", hook["command"].as_str().unwrap()).into();
    entries.push(copy);
    sandbox.write_home(settings_file, &settings.to_string());
}
