//! Settings that keep a hook from running.

use std::path::Path;

use serde_json::Value;
use turnproof_core::transcript::Harness;

use super::Layout;
use super::settings::{self, Settings};
use crate::terminal;

/// The harness, the JSON pointer and the value.
const SWITCHES: &[(Harness, &str, bool)] = &[
    (Harness::ClaudeCode, "/disableAllHooks", true),
    (Harness::GeminiCli, "/hooksConfig/enabled", false),
];

/// If one is thrown, how to put it back.
pub fn fix(layout: &Layout, project: &Path) -> Option<String> {
    let (_, pointer, off) = SWITCHES.iter().find(|(whose, ..)| *whose == layout.harness)?;
    let files: Vec<_> = layout.settings(project).into_iter().flatten().collect();
    let Some((_, file)) = settings::switch(&files, pointer).filter(|(value, _)| value == off)
    else {
        return listed_as_disabled(&files).filter(|_| layout.harness == Harness::GeminiCli);
    };
    let name = pointer[1..].replace('/', ".");
    Some(format!("Remove \"{name}\" from {}.", terminal::path(file)))
}

/// Gemini CLI turns a single hook off by its name, or by its command if it has none.
fn listed_as_disabled(files: &[Settings]) -> Option<String> {
    let hooks = files.iter().flat_map(Settings::installed);
    let names: Vec<_> =
        hooks.map(|it| it.fields.get("name").unwrap_or(&it.fields["command"]).clone()).collect();
    let lists_ours = |file: &&Settings| {
        let list = file.value("/hooksConfig/disabled");
        list.as_ref()
            .and_then(Value::as_array)
            .is_some_and(|list| list.iter().any(|it| names.contains(it)))
    };
    let file = files.iter().find(lists_ours)?;
    Some(format!("Take it out of \"hooksConfig.disabled\" in {}.", terminal::path(&file.path)))
}
