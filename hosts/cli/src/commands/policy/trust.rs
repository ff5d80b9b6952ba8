//! `turnproof policy trust`: shows what a project's policy does, and puts it in force.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use turnproof_core::policy::{Role, Setting, SettingsFile, Trust};

use super::{show, switches};
use crate::home::{self, Home};
use crate::terminal::{self, BOLD, Terminal, WARN, paint};

/// Review this project's .turnproof.toml, and put it in force
///
/// Trust is in the file as it now is, at this path. After any change it has to be given again.
#[derive(clap::Args)]
pub struct Args {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Take the trust back
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let path = home::project_policy(&std::env::current_dir()?)
        .context("there is no .turnproof.toml here or above. `turnproof policy init` writes one")?;
    // Read once, so that what is shown is what is hashed.
    let file = super::read(Role::Project, &path)?;
    let name = terminal::path(&path);
    if args.revoke {
        switches::edit(&home, |switches| switches.trusted.remove(&file.path))?;
        writeln!(out, "{name} is not trusted.")?;
        return Ok(ExitCode::SUCCESS);
    }

    let settings = own_settings(&home, &file)?;
    let content = file.content.as_deref().unwrap_or_default();
    writeln!(
        out,
        "{}",
        paint(BOLD, format!("{name} sets{}", if settings.is_empty() { " nothing." } else { ":" }))
    )?;
    for setting in &settings {
        let effect = effect(setting).map(|effect| paint(WARN, format!("  # {effect}")));
        writeln!(out, "  {}{}", show::assignment(setting), effect.unwrap_or_default())?;
    }
    if switches::read(&home)?.trust_in(&file.path, content) == Trust::Trusted {
        writeln!(out, "It is trusted already.")?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(
        args.yes || crate::terminal::confirm("Trust it?")?,
        "it was not trusted. In a script, pass --yes"
    );
    switches::edit(&home, |switches| switches.trust(&file.path, content))?;
    writeln!(out, "Trusted. It is in force until it changes.")?;
    Ok(ExitCode::SUCCESS)
}

/// The values that `file` would set, over the user's own policy.
fn own_settings(home: &Home, file: &SettingsFile) -> Result<Vec<Setting>> {
    let mut settings = super::try_out(home, file)?.settings();
    settings
        .retain(|setting| setting.origin.as_ref().is_some_and(|origin| origin.path == file.path));
    Ok(settings)
}

/// What a person should notice about a value before they agree to it.
fn effect(Setting { key, value, .. }: &Setting) -> Option<&'static str> {
    match (key.rsplit('.').next()?, value.as_str()) {
        ("run", _) => Some("runs on this machine as you, outside the agent's sandbox"),
        ("message", _) => Some("may be said to the agent"),
        ("ask", _) => Some("is sent to Jev, if there is a key"),
        ("question" | "criterion" | "scale", _) => Some("is put to a judge, with each stop"),
        ("model", _) => Some("may be called with your key"),
        ("mode", Some("shadow" | "off")) | ("action", Some("log" | "off")) => {
            Some("never interrupts")
        }
        ("unless" | "ignored_paths", _) => Some("exempts work from supervision"),
        _ => None,
    }
}
