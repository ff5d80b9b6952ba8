//! The harnesses that take a plugin in place of a hook.

use anyhow::Result;

use super::flags::FlagChanges;
use super::target::{Change, Effect, Target};
use crate::harness::entry::Flags;
use crate::harness::plugin::{HOW_TO_BUILD, PACKAGE, Plugin};
use crate::harness::{Layout, Scope, dsh};

const NOT_IN_A_PROJECT: &str = "It takes a plugin, which belongs to a person: leave out --project.";

pub fn add(target: &Target, layout: &'static Layout, flag_changes: FlagChanges) -> Result<Change> {
    let Some(plugin) = layout.plugin() else { return add_to_dsh(target, layout, flag_changes) };
    let before = plugin.shadow();
    let flags = flag_changes.over(Flags { shadow: before == Some(true), ..Flags::default() });
    let (result, note) = match before {
        _ if target.project => (Effect::Manual, Some(NOT_IN_A_PROJECT.to_owned())),
        _ if PACKAGE.is_empty() => (Effect::Manual, Some(HOW_TO_BUILD.to_owned())),
        None if plugin.file.exists() => {
            (Effect::Manual, Some("A file of your own has this name, and was left alone.".into()))
        }
        Some(shadow) if shadow == flags.shadow && plugin.is_current() && plugin.is_whole() => {
            (Effect::Unchanged, None)
        }
        _ => attempt(
            target,
            || plugin.install(flags.shadow),
            before.map_or(Effect::Added, |_| Effect::Updated),
        ),
    };
    let no_watch = flags.watch.then(|| super::NO_WATCH.to_owned());
    let change = change(layout, &plugin, result, note.into_iter().chain(no_watch));
    let is_in = !matches!(result, Effect::Manual | Effect::Failed);
    Ok(Change { flags: is_in.then_some(Flags { watch: false, ..flags }), ..change })
}

pub fn remove(target: &Target, layout: &'static Layout) -> Result<Change> {
    let Some(plugin) = layout.plugin() else {
        let profiles = dsh::profiles_with_plugin(&layout.folder(Scope::User)?);
        let notes: Vec<_> = profiles.iter().map(|name| dsh::how_to_remove(name)).collect();
        let result = if notes.is_empty() { Effect::Absent } else { Effect::Manual };
        return Ok(Change::new(layout.harness, result, None, notes));
    };
    let (result, note) = match plugin.shadow().filter(|_| !target.project) {
        Some(_) => attempt(target, || plugin.remove(), Effect::Removed),
        None => (Effect::Absent, None),
    };
    Ok(change(layout, &plugin, result, note))
}

fn attempt(
    target: &Target,
    work: impl FnOnce() -> Result<()>,
    done: Effect,
) -> (Effect, Option<String>) {
    match if target.dry_run { Ok(()) } else { work() } {
        Ok(()) => (done, None),
        Err(error) => (Effect::Failed, Some(format!("{error:#}"))),
    }
}

fn change(
    layout: &Layout,
    plugin: &Plugin,
    result: Effect,
    notes: impl IntoIterator<Item = String>,
) -> Change {
    Change::new(layout.harness, result, Some(plugin.file.clone()), notes.into_iter().collect())
}

/// Only dsh's own command adds a plugin, so this lays the package ready for it.
fn add_to_dsh(target: &Target, layout: &Layout, flag_changes: FlagChanges) -> Result<Change> {
    let folder = layout.folder(Scope::User)?;
    let profiles = dsh::profiles_with_plugin(&folder);
    let (result, note) = match profiles[..] {
        [] if PACKAGE.is_empty() => (Effect::Manual, HOW_TO_BUILD.to_owned()),
        [] => (Effect::Manual, dsh::how_to_add(&folder, target.dry_run)?),
        _ => (Effect::Unchanged, format!("Profiles: {}.", profiles.join(", "))),
    };
    let no_flags =
        "For the plugin, put `mode = \"shadow\"` or a [watch] table in the policy instead.";
    let flags = flag_changes.over(Flags::default());
    let no_flags = (flags.shadow || flags.watch).then(|| no_flags.to_owned());
    Ok(Change::new(layout.harness, result, None, [note].into_iter().chain(no_flags).collect()))
}
