//! `turnproof completions`: prints a shell's completion script.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::terminal::Terminal;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof completions bash > ~/.local/share/bash-completion/completions/turnproof
  turnproof completions zsh > ~/.zfunc/_turnproof
  turnproof completions fish > ~/.config/fish/completions/turnproof.fish")]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "turnproof", &mut script);
    out.verbatim(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
