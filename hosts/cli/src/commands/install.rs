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
  turnproof install --watch              Also catch an agent that spins or overspends
  turnproof install --shadow --no-jev    Only log, and send nothing to Jev")]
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
            changes.push(add_plugin(layout, flags)?);
            continue;
        };
        // The stop's entry is the same with and without the watch, so Codex goes on trusting it.
        let command = entry::line(&program, layout.harness, Flags { watch: false, ..flags })?;
        let step_command = entry::line(&program, layout.harness, flags)?;
        let file = layout.settings_files(scope)?.remove(0);
        let mut change = target.edit(layout.harness, hooks, &file, |settings, notes| {
            set_watch(settings, hooks, flags.watch.then_some(&step_command))?;
            add(settings, hooks, &command, notes)
        });
        if matches!(change.result, Effect::Added | Effect::Updated) {
            change.notes.extend(next_step(layout.harness, scope));
            change.command = Some(command);
        }
        change.notes.extend(elsewhere(layout, &project, &[&file]));
        changes.push(change);
    }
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
        let files = layout.settings_files(target.scope(&project))?;
        let files: Vec<_> = files.iter().map(PathBuf::as_path).collect();
        let remove = |settings: &Settings, notes: &mut Vec<String>| remove(settings, hooks, notes);
        let mut first = target.edit(layout.harness, hooks, files[0], remove);
        first.notes.extend(elsewhere(layout, &project, &files));
        changes.push(first);
        let others = files[1..].iter().filter(|file| file.exists());
        changes.extend(others.map(|file| target.edit(layout.harness, hooks, file, remove)));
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

fn remove(settings: &Settings, hooks: &Hooks, notes: &mut Vec<String>) -> Result<Effect> {
    set_watch(settings, hooks, None)?;
    settings.remove_hook();
    if settings.steps(hooks).chain([settings.clone()]).any(|at| !at.installed().is_empty()) {
        notes.push(format!("{CUSTOM} Remove it by hand."));
        return Ok(Effect::Manual);
    }
    Ok(if settings.is_changed() { Effect::Removed } else { Effect::Absent })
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

/// Tells of a hook or plugin in the same harness, outside the `edited` files.
fn elsewhere(layout: &Layout, project: &Path, edited: &[&Path]) -> Option<String> {
    let note = "It is also installed elsewhere in this harness: `turnproof doctor` says where.";
    (!layout.installations(project, edited).is_empty()).then(|| note.to_owned())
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
        file: &Path,
        change: impl FnOnce(&Settings, &mut Vec<String>) -> Result<Effect>,
    ) -> Change {
        let mut notes = Vec::new();
        let edited = Settings::load(file, hooks).and_then(|settings| {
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
        Change { harness, result, file: Some(file.to_owned()), command: None, notes }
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
