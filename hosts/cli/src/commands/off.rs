//! `turnproof off` and `on`: mute everything or one rule, without editing a file.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use turnproof_core::policy::{Mode, Mute, unknown};
use turnproof_core::text;

use crate::home::{self, Home};
use crate::terminal::{self, Terminal};

/// Mute turnproof, or one of its rules, until `turnproof on`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof off
  turnproof off stale-check --project
  turnproof off checks.tests")]
pub struct OffArgs {
    /// A rule's name, or checks.NAME, or checklist.NAME
    rule: Option<String>,
    /// Only in this project, instead of everywhere
    #[arg(long)]
    project: bool,
}

/// Undo `turnproof off`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof on                 Lift every mute that applies here
  turnproof on stale-check     Lift that rule's")]
pub struct OnArgs {
    /// Lift only the mutes of this rule
    rule: Option<String>,
    /// Lift only the mutes that were set with --project
    #[arg(long)]
    project: bool,
}

pub fn off(args: OffArgs, out: &mut Terminal) -> Result<ExitCode> {
    let (home, cwd) = (Home::locate()?, home::real_path(&std::env::current_dir()?));
    if let Some(rule) = &args.rule {
        check_name(rule, &home, &cwd)?;
    }
    let project = args.project.then(|| home::project_dir(&cwd).to_string_lossy().into_owned());
    let mute = Mute { project, rule: args.rule };
    let new = home.edit_switches(|switches| switches.mute(mute.clone()))?;
    let (what, place) = describe(&mute);
    let undo = mute.rule.map(|rule| format!(" {rule}")).unwrap_or_default();
    let state = if new { "now" } else { "already" };
    writeln!(out, "{what} is {state} off {place}. Undo that with `turnproof on{undo}`.")?;
    Ok(ExitCode::SUCCESS)
}

pub fn on(args: OnArgs, out: &mut Terminal) -> Result<ExitCode> {
    let (home, cwd) = (Home::locate()?, home::real_path(&std::env::current_dir()?));
    let here = cwd.to_string_lossy();
    let (lifted, left) = home.edit_switches(|switches| {
        let lifted = switches.unmute(|mute| {
            let in_scope = mute.holds_in(&here) && (mute.project.is_some() || !args.project);
            in_scope && (args.rule.is_none() || mute.rule == args.rule)
        });
        (lifted, switches.muted.clone())
    })?;
    if lifted.is_empty() {
        // A mute may outlive its rule, so the name is only checked when it lifted nothing.
        args.rule.as_deref().map(|rule| check_name(rule, &home, &cwd)).transpose()?;
        writeln!(out, "There was no such mute here. `turnproof policy show` lists what is off.")?;
    }
    for (what, place) in lifted.iter().map(describe) {
        writeln!(out, "{what} was off {place}. That mute is lifted.")?;
    }
    for (what, place) in left.iter().map(describe) {
        writeln!(out, "{what} is still off {place}.")?;
    }
    let muted = left.iter().any(|mute| mute.rule.is_none() && mute.holds_in(&here));
    if !muted && home.policy(&cwd).settings.mode == Mode::Off {
        terminal::warning("a policy sets mode = \"off\". `turnproof policy show` says where");
    }
    Ok(ExitCode::SUCCESS)
}

fn check_name(rule: &str, home: &Home, cwd: &Path) -> Result<()> {
    let names = home.policy(cwd).rule_names();
    ensure!(
        names.iter().any(|name| name == rule),
        unknown("rule", rule, names.iter().map(String::as_str))
    );
    Ok(())
}

/// What is muted, and where.
fn describe(mute: &Mute) -> (String, String) {
    let what =
        mute.rule.as_deref().map_or("turnproof".to_owned(), |rule| text::one_line(rule, 100));
    let place = mute.project.as_deref().map(|dir| format!("in {}", terminal::path(Path::new(dir))));
    (what, place.unwrap_or_else(|| "everywhere".to_owned()))
}
