//! `turnproof install`: puts the hook into harnesses' settings.

mod target;
pub mod uninstall;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::json;
use turnproof_core::transcript::Harness;

use self::target::{CUSTOM, Change, Effect, Target, elsewhere, exit_code};
use super::hook;
use crate::harness::entry::{self, Flags};
use crate::harness::settings::Settings;
use crate::harness::{self, Hooks, Layout, Scope, codex, dsh, kill_switch};
use crate::home::Home;
use crate::jev;
use crate::terminal::{self, GOOD, Terminal, WARN, paint};

/// Add the hook to a harness, or to every one that is found
///
/// Everything else in the settings is kept. Run it again to change the flags, or after you have
/// moved the program.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof install                      Every harness on this machine
  turnproof install codex --project      Codex, in this repository only
  turnproof install --watch              Also catch an agent that spins or overspends
  turnproof install --shadow --no-jev    Only log, and send nothing to Jev")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(Args { target, flags }: Args, out: &mut Terminal) -> Result<ExitCode> {
    let project = harness::project_root()?;
    let install = |layout: &Layout| match &layout.hooks {
        Some(hooks) => add_hook(&target, layout, hooks, flags, &project),
        None => add_plugin(layout, flags),
    };
    let changes = target.layouts().map(install).collect::<Result<Vec<_>>>()?;
    ensure!(
        !changes.is_empty(),
        "no harness was found on this machine. Name one: turnproof install claude-code"
    );

    let written = changes.iter().filter(|it| !matches!(it.result, Effect::Manual | Effect::Failed));
    let planned: Vec<_> = written.filter_map(|it| Some((it.file.as_deref()?, flags))).collect();
    let jev = jev::Sharing::here(&Home::locate()?, &planned)?;
    if target.json {
        out.json(&json!({"dry_run": target.dry_run, "changes": changes, "jev": jev}))?;
    } else {
        target.print(&changes, out)?;
        if flags.shadow && !planned.is_empty() {
            writeln!(out, "\nIn shadow mode, the hook logs each stop and sends no agent back.")?;
        }
        if flags.watch && !planned.is_empty() {
            let jev = if jev.sends { " Jev is asked about steps as well as stops." } else { "" };
            writeln!(out, "\nThe loop watch runs after each tool call.{jev}")?;
        }
        let style = if jev.sends { WARN } else { GOOD };
        writeln!(out, "\n{}", terminal::wrap(&paint(style, jev), 0))?;
        if target.dry_run {
            writeln!(out, "\nThis was a dry run: no file was changed.")?;
        } else if changes.iter().any(|change| change.command.is_some()) {
            writeln!(out, "\nStart a new session, then run `turnproof doctor` to see it working.")?;
        }
    }
    Ok(exit_code(&changes))
}

fn add_hook(
    target: &Target,
    layout: &Layout,
    hooks: &Hooks,
    flags: Flags,
    project: &Path,
) -> Result<Change> {
    let scope = target.scope(project);
    let program = entry::program(scope)?;
    let line = |flags| entry::line(&program, layout.harness, flags);
    // The stop's entry is the same with and without the watch, so Codex goes on trusting it.
    let command = line(Flags { watch: false, ..flags })?;
    let step_command = flags.watch.then(|| line(flags)).transpose()?;
    let file = layout.settings_files(scope)?.remove(0);
    let mut change = target.edit(layout.harness, hooks, &file, |settings, notes| {
        let before = settings.installed();
        if before.iter().any(|found| found.entry.custom) {
            notes.push(format!("{CUSTOM} The usual one is `{command}`."));
            notes.extend(step_command.iter().map(|it| format!("The loop watch's is `{it}`.")));
            return Ok(Effect::Manual);
        }
        set_watch(settings, hooks, step_command.as_deref())?;
        settings.set_hook(&command, hook::TIMEOUT.as_secs() * hooks.per_second)?;
        Ok(match before[..] {
            [] => Effect::Added,
            _ if settings.is_changed() => Effect::Updated,
            _ => Effect::Unchanged,
        })
    });
    if matches!(change.result, Effect::Added | Effect::Updated) {
        change.notes.extend(next_step(layout.harness, scope));
        (change.command, change.step_command) = (Some(command), step_command);
    }
    let turned_off = |fix| format!("All hooks are turned off, so it will not run. {fix}");
    change.notes.extend(kill_switch::fix(layout, project).map(turned_off));
    change.notes.extend(elsewhere(layout, project, &[&file]));
    Ok(change)
}

/// Puts `line` after each tool call, or with `None` takes the watch out.
fn set_watch(settings: &Settings, hooks: &Hooks, line: Option<&str>) -> Result<()> {
    for step in settings.steps(hooks) {
        match line {
            Some(_) if step.installed().iter().any(|found| found.entry.custom) => {}
            Some(line) => step.set_hook(line, hook::STEP_TIMEOUT.as_secs() * hooks.per_second)?,
            None => step.remove_hook(),
        }
    }
    Ok(())
}

fn add_plugin(dsh: &Layout, flags: Flags) -> Result<Change> {
    let profiles = dsh::profiles_with_plugin(&dsh.folder(Scope::User)?);
    let (result, note) = match profiles[..] {
        [] => (Effect::Manual, format!("dsh takes a plugin. {}", dsh::how_to_add())),
        _ => (Effect::Unchanged, format!("Profiles: {}.", profiles.join(", "))),
    };
    let no_flags = "The plugin takes no flags. Use the policy instead: `mode = \"shadow\"`, \
        `enabled = false` under [jev], or a [watch] table.";
    let no_flags = (flags != Flags::default()).then(|| no_flags.to_owned());
    Ok(Change::of_plugin(result, [note].into_iter().chain(no_flags).collect()))
}

/// What stands between a new entry and its first run.
fn next_step(harness: Harness, scope: Scope<'_>) -> Option<String> {
    match (harness, scope) {
        (Harness::Codex, _) => Some(codex::HOW_TO_TRUST.to_owned()),
        (_, Scope::Project(_)) => Some("It runs once the harness trusts this folder.".to_owned()),
        (_, Scope::User) => None,
    }
}
