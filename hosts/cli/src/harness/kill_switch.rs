//! Settings that keep a hook from running.

use std::path::Path;
use std::slice;

use serde_json::Value;
use turnproof_core::transcript::Harness;

use super::settings::{self, HarnessSettings};
use super::{Layout, STOP};
use crate::{jev, terminal};

const DISABLE_ALL: &str = "/disableAllHooks";

/// The files of a project from which Copilot CLI takes `disableAllHooks`. A later one overrides.
const COPILOT_SETTINGS: [&str; 4] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];

/// If the harness has the hook turned off, how to turn it on.
pub fn fix(layout: &Layout, project: &Path) -> Option<String> {
    let files: Vec<_> = layout.settings(project).into_iter().flatten().collect();
    match layout.harness {
        Harness::ClaudeCode => remove(&files, DISABLE_ALL, true),
        Harness::GeminiCli => {
            remove(&files, "/hooksConfig/enabled", false).or_else(|| listed_as_disabled(&files))
        }
        Harness::Copilot => disabled_in_copilot(&files, project),
        _ => None,
    }
}

/// If Gemini CLI is set to run whole in a sandbox, how to turn that off. The hook starts in there
/// too: a container lacks the program, and macOS's profile lets it write no log, so it cannot steer.
pub fn gemini_sandbox_fix(files: &[HarnessSettings]) -> Option<String> {
    let is_on = |value: &str| !["", "0", "false"].contains(&&*value.to_ascii_lowercase());
    if let Some(value) = jev::variable("GEMINI_SANDBOX") {
        return is_on(&value).then(|| "Unset GEMINI_SANDBOX.".to_owned());
    }
    let (setting, file) =
        files.iter().rev().find_map(|file| Some((file.value("/tools/sandbox")?, file)))?;
    // It is `true`, a program such as `"docker"`, or an object.
    let setting = setting.get("enabled").unwrap_or(&setting);
    (*setting == true || setting.as_str().is_some_and(is_on))
        .then(|| format!("Remove \"tools.sandbox\" from {}.", terminal::path(&file.path)))
}

/// The fix, if the last of `files` to set the value at `pointer` sets it to `off`.
fn remove(files: &[HarnessSettings], pointer: &str, off: bool) -> Option<String> {
    let (_, file) = settings::switch(files, pointer).filter(|(value, _)| *value == off)?;
    Some(format!("Remove \"{}\" from {}.", pointer[1..].replace('/', "."), terminal::path(file)))
}

/// In a project's settings the switch stops every hook, and in a file of hooks only that file's.
fn disabled_in_copilot(hook_files: &[HarnessSettings], project: &Path) -> Option<String> {
    // Copilot CLI ignores a file that has comments, and `STOP` allows none either.
    let load = |name: &&str| HarnessSettings::load(&project.join(name), &STOP).ok();
    let settings: Vec<_> = COPILOT_SETTINGS.iter().filter_map(load).collect();
    remove(&settings, DISABLE_ALL, true).or_else(|| {
        let mut ours = hook_files.iter().filter(|file| !file.installed().is_empty());
        ours.find_map(|file| remove(slice::from_ref(file), DISABLE_ALL, true))
    })
}

/// Gemini CLI turns a single hook off by its name, or by its command if it has none.
fn listed_as_disabled(files: &[HarnessSettings]) -> Option<String> {
    let hooks = files.iter().flat_map(HarnessSettings::installed);
    let names: Vec<_> = hooks
        .map(|hook| hook.fields.get("name").unwrap_or(&hook.fields["command"]).clone())
        .collect();
    let lists_ours = |file: &&HarnessSettings| {
        let list = file.value("/hooksConfig/disabled");
        list.as_ref()
            .and_then(Value::as_array)
            .is_some_and(|list| list.iter().any(|name| names.contains(name)))
    };
    let file = files.iter().find(lists_ours)?;
    Some(format!("Take it out of \"hooksConfig.disabled\" in {}.", terminal::path(&file.path)))
}
