//! `turnproof uninstall`: takes the hook out of harnesses' settings.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::target::{CUSTOM, Effect, Target, elsewhere, exit_code};
use super::{plugins, set_watch};
use crate::harness::settings::HarnessSettings;
use crate::harness::{self, Hooks};
use crate::home::Home;
use crate::terminal::Terminal;

/// Take the hook out of a harness, or out of all of them
///
/// The log, the policy and the key stay where they are.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof uninstall
  turnproof uninstall claude-code --project")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { target }: Args, out: &mut Terminal) -> Result<ExitCode> {
    let project = harness::project_root()?;
    let mut changes = Vec::new();
    for layout in target.layouts() {
        let Some(hooks) = &layout.hooks else {
            changes.push(plugins::remove(&target, layout)?);
            continue;
        };
        let files = layout.settings_files(target.scope(&project))?;
        let files: Vec<_> = files.iter().map(PathBuf::as_path).collect();
        let remove =
            |settings: &HarnessSettings, notes: &mut Vec<String>| remove(settings, hooks, notes);
        let mut first = target.edit(layout.harness, hooks, files[0], remove);
        first.notes.extend(elsewhere(layout, &project, &files));
        changes.push(first);
        let others = files[1..].iter().filter(|file| file.exists());
        changes.extend(others.map(|file| target.edit(layout.harness, hooks, file, remove)));
    }
    let home = Home::locate()?;
    if !target.dry_run && home.switches().is_ok_and(|switches| !switches.jev.is_empty()) {
        home.edit_switches(|switches| target.forget_yes(switches, &project))?;
    }
    if target.json {
        out.json(&json!({"dry_run": target.dry_run, "changes": changes}))?;
    } else if changes.is_empty() {
        writeln!(out, "No harness was found on this machine, so there is nothing to remove.")?;
    } else {
        target.print(&changes, out)?;
    }
    Ok(exit_code(&changes))
}

fn remove(settings: &HarnessSettings, hooks: &Hooks, notes: &mut Vec<String>) -> Result<Effect> {
    set_watch(settings, hooks, None)?;
    settings.waking().remove_hook();
    settings.remove_hook();
    if settings.steps(hooks).chain([settings.clone()]).any(|at| !at.installed().is_empty()) {
        notes.push(format!("{CUSTOM} Remove it by hand."));
        return Ok(Effect::Manual);
    }
    Ok(if settings.is_changed() { Effect::Removed } else { Effect::Absent })
}
