//! The settings files that `install` and `uninstall` work on, and what became of each.

use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde::Serialize;
use turnproof_core::policy::Switches;
use turnproof_core::text;
use turnproof_core::transcript::Harness;

use crate::files;
use crate::harness::entry::Flags;
use crate::harness::settings::HarnessSettings;
use crate::harness::{self, Hooks, LAYOUTS, Layout, Scope};
use crate::home::real_path;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD, Terminal, WARN, paint};

pub const CUSTOM: &str = "A command of your own runs the hook here, and was left alone.";

#[derive(clap::Args)]
pub struct Target {
    #[arg(value_parser = harness::by_name())]
    harness: Option<Harness>,
    /// Edit this project's settings instead of your own
    #[arg(long)]
    pub project: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

/// What was done about one settings file.
#[derive(Serialize)]
pub struct Change {
    pub harness: Harness,
    pub result: Effect,
    pub file: Option<PathBuf>,
    pub command: Option<String>,
    /// The loop watch's command, where there is one.
    pub step_command: Option<String>,
    /// The command of Claude Code's second hook, which runs slow checks.
    pub wake_command: Option<String>,
    /// What the person has to know or do.
    pub notes: Vec<String>,
    /// The flags that the hook has now, if it was written.
    #[serde(skip)]
    pub flags: Option<Flags>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Added,
    Updated,
    Unchanged,
    Removed,
    Absent,
    /// It is left to the person.
    Manual,
    Failed,
}

/// Tells of a hook or plugin in the same harness, outside the `edited` files.
pub fn elsewhere(layout: &Layout, project: &Path, edited: &[&Path]) -> Option<String> {
    let note = "It is also installed elsewhere in this harness: `turnproof doctor` says where.";
    (!layout.installations(project, edited).is_empty()).then(|| note.to_owned())
}

pub fn exit_code(changes: &[Change]) -> ExitCode {
    ExitCode::from(if changes.iter().any(|change| change.result == Effect::Failed) { 2 } else { 0 })
}

impl Change {
    pub fn new(
        harness: Harness,
        result: Effect,
        file: Option<PathBuf>,
        notes: Vec<String>,
    ) -> Self {
        let (command, step_command, wake_command) = (None, None, None);
        Self { harness, result, file, command, step_command, wake_command, notes, flags: None }
    }
}

impl Target {
    pub fn scope<'a>(&self, project: &'a Path) -> Scope<'a> {
        if self.project { Scope::Project(project) } else { Scope::User }
    }

    pub fn layouts(&self) -> impl Iterator<Item = &'static Layout> {
        LAYOUTS.iter().filter(|layout| match self.harness {
            Some(named) => layout.harness == named,
            // A plugin belongs to a person, never to a project.
            None if self.project && layout.hooks.is_none() => false,
            None => layout.is_present(),
        })
    }

    /// One file that cannot be edited does not keep the others from it.
    pub fn edit(
        &self,
        harness: Harness,
        hooks: &Hooks,
        file: &Path,
        change: impl FnOnce(&HarnessSettings, &mut Vec<String>) -> Result<Effect>,
    ) -> Change {
        let mut notes = Vec::new();
        let edited = self
            .stays_inside(file)
            .and_then(|()| HarnessSettings::load(file, hooks))
            .and_then(|settings| {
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
        Change::new(harness, result, Some(file.to_owned()), notes)
    }

    /// A repository that was cloned must not choose a file outside it to be written.
    fn stays_inside(&self, file: &Path) -> Result<()> {
        if !self.project {
            return Ok(());
        }
        let (root, target) =
            (real_path(&harness::project_root()?), real_path(&files::link_target(file)?));
        let is_plain = target.components().all(|part| part != Component::ParentDir);
        let has_dead_link =
            file.parent().is_some_and(|folder| folder.is_symlink() && !folder.exists());
        ensure!(
            target.starts_with(&root) && is_plain && !has_dead_link,
            "{} is reached through a symbolic link that leads out of this project. Remove the link, or leave out --project",
            file.display()
        );
        Ok(())
    }

    pub fn choose_jev(&self, switches: &mut Switches, project: &Path, allowed: bool) {
        for harness in self.harnesses() {
            switches.choose(harness, self.place(project).as_deref(), allowed);
        }
    }

    /// A yes goes with the hook. A no stays, since a plugin may still be there.
    pub fn forget_yes(&self, switches: &mut Switches, project: &Path) {
        let place = self.place(project);
        switches.jev.retain(|choice| {
            !(choice.allowed
                && choice.project == place
                && self.harnesses().any(|of| of == choice.harness))
        });
    }

    fn harnesses(&self) -> impl Iterator<Item = Harness> {
        Harness::ALL
            .into_iter()
            .filter(|harness| self.harness.is_none_or(|named| named == *harness))
    }

    fn place(&self, project: &Path) -> Option<String> {
        self.project.then(|| real_path(project).to_string_lossy().into_owned())
    }

    pub fn print(&self, changes: &[Change], out: &mut Terminal) -> Result<()> {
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
            let commands = [&change.command, &change.wake_command, &change.step_command];
            for command in commands.into_iter().flatten().filter(|_| self.dry_run) {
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
