//! `turnproof policy trust`: shows what a project's policy does, and puts it in force.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use turnproof_core::policy::{Setting, SettingsFile, SettingsRole, Switches, Trust, trust_keys};

use super::show;
use crate::home::{self, Home};
use crate::terminal::{self, BAD, BOLD, Terminal, WARN, paint};

/// Review this project's .turnproof.toml, and put it in force
///
/// Trust is in the file as it now is, in every worktree of this repository. When the file changes,
/// the version that you trusted last stays in force, and this shows the difference.
#[derive(clap::Args, Default)]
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
        .context("there is no .turnproof.toml here or above. `turnproof init` writes one")?;
    // Read once, so that what is shown is what is hashed.
    let file = super::read(SettingsRole::Project, &path)?;
    let name = terminal::path(&path);
    let (keys, switches) = keys_and_switches(&home, &file)?;
    if args.revoke {
        home.edit_switches(|switches| keys.iter().for_each(|key| switches.revoke(key)))?;
        writeln!(out, "{name} is not trusted.")?;
        return Ok(ExitCode::SUCCESS);
    }

    let settings = own_settings(&home, &file)?;
    let content = file.content.as_deref().unwrap_or_default();
    let trust = switches.trust_in(&keys, Some(content));
    let before = switches.last_trusted(&file, &keys).filter(|_| trust == Trust::Changed);
    match before.and_then(|before| own_settings(&home, &before).ok()) {
        Some(before) => {
            writeln!(out, "{}", paint(BOLD, format!("{name} has changed since you trusted it:")))?;
            let gone: Vec<_> = before.iter().filter(|old| !is_among(old, &settings)).collect();
            let new: Vec<_> = settings.iter().filter(|new| !is_among(new, &before)).collect();
            for setting in &gone {
                writeln!(out, "{}", paint(BAD, format!("- {}", show::assignment(setting))))?;
            }
            new.iter().try_for_each(|setting| writeln!(out, "+ {}", with_effect(setting)))?;
            if gone.is_empty() && new.is_empty() {
                writeln!(out, "  No setting differs.")?;
            }
        }
        None => {
            let sets = if settings.is_empty() { "sets nothing." } else { "sets:" };
            writeln!(out, "{}", paint(BOLD, format!("{name} {sets}")))?;
            settings.iter().try_for_each(|setting| writeln!(out, "  {}", with_effect(setting)))?;
        }
    }
    ensure!(
        trust == Trust::Trusted || args.yes || crate::terminal::confirm("Trust it?")?,
        "it was not trusted. In a script, pass --yes"
    );
    grant(&home, &file)?;
    match trust {
        Trust::Trusted => writeln!(out, "It is trusted already.")?,
        _ => writeln!(out, "Trusted. This version is in force until you trust another.")?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Whether `file` is trusted as it now is.
pub fn is_trusted(home: &Home, file: &SettingsFile) -> Result<bool> {
    let (keys, switches) = keys_and_switches(home, file)?;
    Ok(switches.trust_in(&keys, file.content.as_deref().ok()) == Trust::Trusted)
}

/// Trusts the very bytes of `file`, whatever is on disk by now.
pub fn grant(home: &Home, file: &SettingsFile) -> Result<()> {
    let files = home.settings(&[folder(file)]);
    let (keys, content) = (trust_keys(file, &files), file.content.as_deref().unwrap_or_default());
    let identity = home::repository::lasting_identity(folder(file)).context(
        "it was not trusted: cannot write turnproof-id in the repository's git directory",
    )?;
    home.edit_switches(|switches| {
        switches.revoke_for_other_projects(file, &files);
        if switches.trust_in(&keys, Some(content)) != Trust::Trusted {
            switches.trust(&keys[0], content);
        }
        switches.tie(&keys[0], &identity);
    })
}

/// The switches lack any trust that was given to another project at the same path.
fn keys_and_switches(home: &Home, file: &SettingsFile) -> Result<(Vec<String>, Switches)> {
    let (files, mut switches) = (home.settings(&[folder(file)]), home.switches()?);
    switches.revoke_for_other_projects(file, &files);
    Ok((trust_keys(file, &files), switches))
}

fn folder(file: &SettingsFile) -> &Path {
    Path::new(&file.path).parent().unwrap_or(Path::new(""))
}

/// The values that `file` would set, over the user's own policy.
fn own_settings(home: &Home, file: &SettingsFile) -> Result<Vec<Setting>> {
    let mut settings = super::try_out(home, file)?.values();
    settings
        .retain(|setting| setting.origin.as_ref().is_some_and(|origin| origin.path == file.path));
    Ok(settings)
}

fn is_among(setting: &Setting, all: &[Setting]) -> bool {
    all.iter().any(|other| other.key == setting.key && other.value == setting.value)
}

fn with_effect(setting: &Setting) -> String {
    let effect = effect(setting).map(|effect| paint(WARN, format!("  # {effect}")));
    show::assignment(setting) + &effect.unwrap_or_default()
}

/// What a person should notice about a value before they agree to it.
fn effect(Setting { key, value, .. }: &Setting) -> Option<&'static str> {
    match (key.rsplit('.').next()?, value.as_str()) {
        ("run", _) if key.starts_with("checks.") => {
            Some("runs on this machine as you, inside the agent's sandbox if it has one")
        }
        ("run" | "outside_sandbox", _) => {
            Some("runs on this machine as you, outside the agent's sandbox")
        }
        ("message", _) => Some("may be said to the agent"),
        ("ask", _) => Some("is sent to Jev, if you let stops go there"),
        ("question" | "criterion" | "scale", _) => Some("is put to a judge, with each stop"),
        ("model", _) => Some("may be called with your key"),
        ("mode", Some("shadow" | "off")) | ("action", Some("log" | "off")) => {
            Some("never interrupts")
        }
        ("unless" | "ignored_paths", _) => Some("exempts work from supervision"),
        _ => None,
    }
}
