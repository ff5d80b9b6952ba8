//! `turnproof install`: puts the hook into harnesses' settings.

mod flags;
mod plugins;
mod target;
pub mod uninstall;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::json;
use turnproof_core::host::Credential;
use turnproof_core::policy::{Policy, SettingsRole, Switches};
use turnproof_core::transcript::Harness;

use self::flags::FlagChanges;
use self::target::{CUSTOM, Change, Effect, Target, elsewhere, exit_code};
use super::{hook, init};
use crate::harness::entry::{self, Flags};
use crate::harness::settings::{Fields, HarnessSettings};
use crate::harness::{self, Hooks, Layout, Scope, codex, kill_switch, program};
use crate::home::{Home, real_path};
use crate::sharing::Sharing;
use crate::terminal::{self, GOOD, Terminal, WARN, paint};

const NO_WATCH: &str = "The loop watch does not run in this harness.";

/// Add the hook to a harness, or to every one that is found
///
/// Everything else in the settings is kept, and so is each flag that you do not name. Run it again
/// to change a flag, or after you have moved the program.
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
    flag_changes: FlagChanges,
}

pub fn run(Args { target, flag_changes }: Args, out: &mut Terminal) -> Result<ExitCode> {
    let (home, project) = (Home::locate()?, harness::project_root()?);
    let mut settings = home.settings(&[&std::env::current_dir()?]);
    if let Some(allowed) = flag_changes.jev() {
        let choose = |switches: &mut Switches| {
            target.choose_jev(switches, &project, allowed);
            switches.to_file()
        };
        let is_final = !target.dry_run && target.layouts().next().is_some();
        settings.retain(|file| file.role != SettingsRole::Switches);
        settings.push(if is_final {
            home.edit_switches(choose)?
        } else {
            choose(&mut home.switches()?)
        });
    }
    let policy = Policy::load(&settings, &real_path(&std::env::current_dir()?).to_string_lossy());
    let program = program::lasting_name(&home, target.project, target.dry_run)?;
    let install = |layout: &'static Layout| match &layout.hooks {
        Some(hooks) => add_hook(&target, layout, hooks, &program, flag_changes, &project, &policy),
        None => plugins::add(&target, layout, flag_changes),
    };
    let changes = target.layouts().map(install).collect::<Result<Vec<_>>>()?;
    ensure!(
        !changes.is_empty(),
        "no harness was found on this machine. Name one: turnproof install claude-code"
    );

    let planned: Vec<_> = changes
        .iter()
        .filter_map(|change| Some((change.harness, change.file.as_deref()?, change.flags?)))
        .collect();
    let jev = Sharing::planned(&home, &policy, &planned)?;
    if target.json {
        out.json(&json!({"dry_run": target.dry_run, "changes": changes, "jev": jev}))?;
    } else {
        target.print(&changes, out)?;
        if planned.iter().any(|(.., flags)| flags.shadow) {
            writeln!(out, "\nIn shadow mode, the hook logs each stop and sends no agent back.")?;
        }
        if planned.iter().any(|(.., flags)| flags.watch) {
            let jev = if jev.sends { " Jev is asked about steps as well as stops." } else { "" };
            writeln!(out, "\nThe loop watch runs after each tool call.{jev}")?;
        }
        if jev.key.is_some() {
            let style = if jev.sends { WARN } else { GOOD };
            writeln!(out, "\n{}", terminal::wrap(&paint(style, jev), 0))?;
        }
        if init::lacks_checks(&policy) {
            writeln!(out, "\n{}. {}", init::NO_CHECK, init::HOW_TO_ADD)?;
        }
        if target.dry_run {
            writeln!(out, "\nThis was a dry run: no file was changed.")?;
        } else if changes
            .iter()
            .any(|change| matches!(change.result, Effect::Added | Effect::Updated))
        {
            writeln!(out, "\nStart a new session, then run `turnproof doctor` to see it working.")?;
        }
    }
    Ok(exit_code(&changes))
}

fn add_hook(
    target: &Target,
    layout: &Layout,
    hooks: &Hooks,
    program: &str,
    flag_changes: FlagChanges,
    project: &Path,
    policy: &Policy,
) -> Result<Change> {
    let scope = target.scope(project);
    let line = |flags| entry::line(program, layout.harness, flags, scope);
    let fields = |flags| fields(program, layout.harness, hooks, flags, scope);
    let file = layout.settings_files(scope)?.remove(0);
    let before = HarnessSettings::load(&file, hooks).map(|settings| settings.flags(hooks));
    let wanted = flag_changes.over(before.unwrap_or_default());
    let flags = Flags { watch: wanted.watch && !hooks.step_events.is_empty(), ..wanted };
    // The stop's entry is the same with and without the watch, so Codex goes on trusting it.
    let at_stop = Flags { watch: false, ..flags };
    let command = line(at_stop)?;
    let wake_command = hooks.can_wake.then(|| entry::waking_line(program, at_stop)).transpose()?;
    let step_command = flags.watch.then(|| line(flags)).transpose()?;
    let mut change = target.edit(layout.harness, hooks, &file, |settings, notes| {
        let before = settings.installed();
        if before.iter().any(|found| found.entry.custom) {
            notes.push(format!("{CUSTOM} The usual one is `{command}`."));
            notes.extend(step_command.iter().map(|line| format!("The loop watch's is `{line}`.")));
            return Ok(Effect::Manual);
        }
        set_watch(settings, hooks, flags.watch.then_some(&fields(flags)?[..]))?;
        let timeout = hook::TIMEOUT.as_secs();
        settings.set_hook(&fields(at_stop)?, timeout * hooks.per_second)?;
        if let Some(line) = wake_command.clone() {
            settings.waking().set_hook(&command_fields(layout.harness, line), timeout)?;
        }
        if hooks.hides_variables {
            let variables = variables(policy, scope);
            settings
                .steps(hooks)
                .chain([settings.clone()])
                .try_for_each(|event| event.pass_on(&variables))?;
        }
        Ok(match before[..] {
            [] => Effect::Added,
            _ if settings.is_changed() => Effect::Updated,
            _ => Effect::Unchanged,
        })
    });
    change.flags = (!matches!(change.result, Effect::Manual | Effect::Failed)).then_some(flags);
    if matches!(change.result, Effect::Added | Effect::Updated) {
        change.notes.extend(next_step(layout.harness, scope));
        (change.command, change.step_command) = (Some(command), step_command);
        change.wake_command = wake_command;
    }
    change.notes.extend((wanted != flags).then(|| NO_WATCH.to_owned()));
    let turned_off = |fix| format!("The harness has the hook turned off. {fix}");
    change.notes.extend(kill_switch::fix(layout, project).map(turned_off));
    change.notes.extend(elsewhere(layout, project, &[&file]));
    Ok(change)
}

/// A project's entry is run on every system, and so is Copilot CLI's, so each gets its own line.
fn fields(
    program: &str,
    harness: Harness,
    hooks: &Hooks,
    flags: Flags,
    scope: Scope<'_>,
) -> Result<Vec<(&'static str, String)>> {
    let is_for_all = hooks.is_flat || matches!(scope, Scope::Project(_));
    if let Some(key) = hooks.windows_key.filter(|_| is_for_all) {
        let posix = (
            if hooks.is_flat { "bash" } else { "command" },
            entry::posix_line(program, harness, flags, scope)?,
        );
        return Ok(vec![posix, (key, entry::windows_line(program, harness, flags))]);
    }
    Ok(command_fields(harness, entry::line(program, harness, flags, scope)?))
}

fn command_fields(harness: Harness, line: String) -> Vec<(&'static str, String)> {
    // Claude Code prefers Git Bash, where there is one.
    let shell = (harness == Harness::ClaudeCode && line.starts_with('&'))
        .then(|| ("shell", "powershell".to_owned()));
    [("command", line)].into_iter().chain(shell).collect()
}

/// Those that the hook reads. The judge's key is named only in the person's own settings.
fn variables(policy: &Policy, scope: Scope<'_>) -> Vec<String> {
    let judges = match (policy.opinions().key(), scope) {
        (Some(Credential::Variable(name)), Scope::User) => Some(name.clone()),
        _ => None,
    };
    harness::VARIABLES
        .map(str::to_owned)
        .into_iter()
        .chain(judges.filter(|name| !harness::VARIABLES.contains(&&**name)))
        .collect()
}

/// Puts `line` after each tool call, or with `None` takes the watch out.
fn set_watch(settings: &HarnessSettings, hooks: &Hooks, line: Option<&Fields>) -> Result<()> {
    for step in settings.steps(hooks) {
        match line {
            Some(_) if step.installed().iter().any(|found| found.entry.custom) => {}
            Some(line) => step.set_hook(line, hook::STEP_TIMEOUT.as_secs() * hooks.per_second)?,
            None => step.remove_hook(),
        }
    }
    Ok(())
}

/// What stands between a new entry and its first run.
fn next_step(harness: Harness, scope: Scope<'_>) -> Option<String> {
    match (harness, scope) {
        (Harness::Codex, _) => Some(codex::HOW_TO_TRUST.to_owned()),
        (Harness::Copilot, _) => None,
        (_, Scope::Project(_)) => Some(
            "It runs in sessions that start in this very folder, once the harness trusts it. For \
             sessions in its subfolders, install it without --project."
                .to_owned(),
        ),
        (_, Scope::User) => None,
    }
}
