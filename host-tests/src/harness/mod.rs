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

#[derive(Clone, Copy, PartialEq)]
pub enum Session {
    New,
    Latest,
}

pub trait Harness: Sync {
    /// As `turnproof install` takes it.
    fn name(&self) -> &'static str;

    fn wire(&self) -> Wire;

    /// The step as a call of this harness's own tools.
    fn turn(&self, step: Move) -> Turn;

    /// Points the harness at the scripted model, with a dummy key, and turns telemetry and updates off.
    fn configure(&self, sandbox: &mut Sandbox, model_url: &str);

    /// Installs turnproof for the user.
    fn install(&self, sandbox: &Sandbox) {
        sandbox.turnproof(&["install", self.name()]);
    }

    /// A run that needs no person. The prompt is to be its next argument.
    fn headless(&self, sandbox: &Sandbox, session: Session) -> Command;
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
