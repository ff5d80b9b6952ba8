//! Settings that keep every hook from running.

use std::path::Path;

use turnproof_core::transcript::Harness;

use super::{Layout, settings};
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
    let (_, file) = settings::switch(&files, pointer).filter(|(value, _)| value == off)?;
    let name = pointer[1..].replace('/', ".");
    Some(format!("Remove \"{name}\" from {}.", terminal::path(file)))
}
