//! `turnproof install` and `uninstall`: put the hook into harnesses' settings, and take it out.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;
use turnproof_core::text;
use turnproof_core::transcript::Harness;

use super::hook;
use crate::harness::entry::{self, Flags};
use crate::harness::settings::Settings;
use crate::harness::{self, Hooks, LAYOUTS, Layout, Scope, codex, dsh};
use crate::home::Home;
use crate::jev;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD, Terminal, WARN, paint};

/// Add the hook to a harness, or to every one that is found
///
/// Everything else in the settings is kept. Run it again to change the flags, or after you have
/// moved the program.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof install                      Every harness on this machine
  turnproof install codex --project      Codex, in this repository only
  turnproof install --shadow --no-jev    Only log, and send nothing anywhere")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    flags: Flags,
}

/// Take the hook out of a harness, or out of all of them
///
/// The log, the policy and the key stay where they are.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof uninstall
  turnproof uninstall claude-code --project")]
pub struct UninstallArgs {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Target {
    #[arg(value_parser = harness::by_name())]
    harness: Option<Harness>,
    /// Edit this project's settings instead of your own
    #[arg(long)]
    project: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

/// What was done about one settings file.
#[derive(Serialize)]
struct Change {
    harness: Harness,
    result: Effect,
    file: Option<PathBuf>,
    command: Option<String>,
    /// What the person has to know or do.
    notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Effect {
    Added,
    Updated,
    Unchanged,
    Removed,
    Absent,
    /// It is left to the person.
    Manual,
    Failed,
}

const CUSTOM: &str = "A command of your own runs the hook here, and was left alone.";

pub fn run(Args { target, flags }: Args, out: &mut Terminal) -> Result<ExitCode> {
    let project = harness::project_root()?;
    let scope = target.scope(&project);
    let program = entry::program(scope)?;
    let mut changes = Vec::new();
    for layout in target.layouts() {
        let Some(hooks) = &layout.hooks else {
            changes.push(add_plugin(layout)?);
            continue;
        };
        let command = entry::line(&program, layout.harness, flags)?;
        let file = layout.settings_files(scope)?.remove(0);
        let mut change = target.edit(layout.harness, hooks, file, |settings, notes| {
            add(settings, hooks, &command, notes)
        });
        if matches!(change.result, Effect::Added | Effect::Updated) {
            change.notes.extend(next_step(layout.harness, scope));
            change.command = Some(command);
        }
        changes.push(change);
    }
    ensure!(
        !changes.is_empty(),
        "no harness was found on this machine. Name one: turnproof install claude-code"
    );

    let home = Home::locate()?;
    let jev = jev::Sharing::of(&home, &home.policy(&project), flags.no_jev);
    if target.json {
        out.json(&json!({"dry_run": target.dry_run, "changes": changes, "jev": jev}))?;
    } else {
        target.print(&changes, out)?;
        if flags.shadow {
            writeln!(out, "\nIn shadow mode, stops are logged and no agent is sent back.")?;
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

pub fn uninstall(UninstallArgs { target }: UninstallArgs, out: &mut Terminal) -> Result<ExitCode> {
    let project = harness::project_root()?;
    let mut changes = Vec::new();
    for layout in target.layouts() {
        let Some(hooks) = &layout.hooks else {
            let profiles = dsh::profiles_with_plugin(&layout.folder(Scope::User)?);
            let notes: Vec<_> = profiles.iter().map(|name| dsh::how_to_remove(name)).collect();
            let result = if notes.is_empty() { Effect::Absent } else { Effect::Manual };
            changes.push(Change::of_plugin(result, notes));
            continue;
        };
        let files = layout.settings_files(target.scope(&project))?.into_iter().enumerate();
        let files = files.filter(|(index, file)| *index == 0 || file.exists());
        changes.extend(files.map(|(_, file)| target.edit(layout.harness, hooks, file, remove)));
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

fn add(settings: &Settings, hooks: &Hooks, line: &str, notes: &mut Vec<String>) -> Result<Effect> {
    let before = settings.installed();
    if before.iter().any(|found| found.entry.custom) {
        notes.push(format!("{CUSTOM} The usual one is `{line}`."));
        return Ok(Effect::Manual);
    }
    settings.set_hook(line, hook::TIMEOUT.as_secs() * hooks.per_second)?;
    Ok(match before[..] {
        [] => Effect::Added,
        _ if settings.is_changed() => Effect::Updated,
        _ => Effect::Unchanged,
    })
}

fn remove(settings: &Settings, notes: &mut Vec<String>) -> Result<Effect> {
    settings.remove_hook();
    if !settings.installed().is_empty() {
        notes.push(format!("{CUSTOM} Remove it by hand."));
        return Ok(Effect::Manual);
    }
    Ok(if settings.is_changed() { Effect::Removed } else { Effect::Absent })
}

fn add_plugin(dsh: &Layout) -> Result<Change> {
    let profiles = dsh::profiles_with_plugin(&dsh.folder(Scope::User)?);
    Ok(if profiles.is_empty() {
        Change::of_plugin(
            Effect::Manual,
            vec![format!("dsh takes a plugin. {}", dsh::how_to_add())],
        )
    } else {
        Change::of_plugin(Effect::Unchanged, vec![format!("Profiles: {}.", profiles.join(", "))])
    })
}

/// What stands between a new entry and its first run.
fn next_step(harness: Harness, scope: Scope<'_>) -> Option<String> {
    match (harness, scope) {
        (Harness::Codex, _) => Some(codex::HOW_TO_TRUST.to_owned()),
        (_, Scope::Project(_)) => Some("It runs once the harness trusts this folder.".to_owned()),
        (_, Scope::User) => None,
    }
}

fn exit_code(changes: &[Change]) -> ExitCode {
    ExitCode::from(if changes.iter().any(|change| change.result == Effect::Failed) { 2 } else { 0 })
}

impl Change {
    fn of_plugin(result: Effect, notes: Vec<String>) -> Self {
        Self { harness: Harness::Dsh, result, file: None, command: None, notes }
    }
}

impl Target {
    fn scope<'a>(&self, project: &'a Path) -> Scope<'a> {
        if self.project { Scope::Project(project) } else { Scope::User }
    }

    fn layouts(&self) -> impl Iterator<Item = &'static Layout> {
        LAYOUTS.iter().filter(|layout| match self.harness {
            Some(named) => layout.harness == named,
            // A plugin belongs to a profile, never to a project.
            None if self.project && layout.hooks.is_none() => false,
            None => layout.is_present(),
        })
    }

    /// One file that cannot be edited does not keep the others from it.
    fn edit(
        &self,
        harness: Harness,
        hooks: &Hooks,
        file: PathBuf,
        change: impl FnOnce(&Settings, &mut Vec<String>) -> Result<Effect>,
    ) -> Change {
        let mut notes = Vec::new();
        let edited = Settings::load(&file, hooks).and_then(|settings| {
            let effect = change(&settings, &mut notes)?;
            if settings.is_changed() && !self.dry_run {
                settings.save()?;
            }
            Ok(effect)
        });
        let result = edited.unwrap_or_else(|error| {
            notes.push(format!("{error:#}. Mend that, and run this again."));
            Effect::Failed
        });
        Change { harness, result, file: Some(file), command: None, notes }
    }

    fn print(&self, changes: &[Change], out: &mut Terminal) -> Result<()> {
        for change in changes {
            let tense = |done, planned| if self.dry_run { planned } else { done };
            let (style, mark, what) = match change.result {
                Effect::Added => (GOOD, '✓', tense("added to", "would be added to")),
                Effect::Updated => (GOOD, '✓', tense("updated in", "would be updated in")),
                Effect::Removed => (GOOD, '✓', tense("removed from", "would be removed from")),
                Effect::Unchanged => (GOOD, '✓', "already in"),
                Effect::Absent => (DIM, '·', "not in"),
                Effect::Manual => (WARN, '!', "needs a step from you in"),
                Effect::Failed => (BAD, '✗', "could not edit"),
            };
            let place = change.file.as_deref().map_or("its profiles".to_owned(), terminal::path);
            let name = paint(BOLD, format!("{:<12}", change.harness.name()));
            writeln!(out, "{} {name} {what} {place}", paint(style, mark))?;
            if let Some(command) = change.command.as_ref().filter(|_| self.dry_run) {
                writeln!(out, "{:15}{}", "", paint(DIM, command))?;
            }
            for note in &change.notes {
                if change.result == Effect::Failed {
                    terminal::error(&anyhow::anyhow!("{note}"));
                } else {
                    writeln!(out, "{}", terminal::wrap(&text::printable(note), 15))?;
                }
            }
        }
        Ok(())
    }
}
