//! Whether a harness confines the agent's commands, and how a check gets into the same sandbox.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use turnproof_core::transcript::Harness;

use super::program::on_path;
use super::settings::{self, HarnessSettings};
use super::{Hooks, STOP, Scope, Tolerance, layout_of};
use crate::{jev, transcript};

/// Whether the settings turn a sandbox on. Gemini CLI's transcript never says so, and Claude Code's
/// and Copilot CLI's only once the agent has run a command, which it need not do to write a test.
pub fn is_turned_on(harness: Harness, project: &Path) -> bool {
    let Some(own) = layout_of(harness).and_then(|layout| layout.folder(Scope::User).ok()) else {
        return false;
    };
    let (switch, others) = match harness {
        Harness::ClaudeCode => (
            "/sandbox/enabled",
            &[
                ".claude/settings.json",
                ".claude/settings.local.json",
                "/etc/claude-code/managed-settings.json",
                "/Library/Application Support/ClaudeCode/managed-settings.json",
            ][..],
        ),
        // Under `gemini -s` this variable is set, and the hook is inside the sandbox already.
        Harness::GeminiCli if jev::variable("SANDBOX").is_none() => (
            "/security/toolSandboxing",
            &[
                ".gemini/settings.json",
                "/etc/gemini-cli/settings.json",
                "/Library/Application Support/GeminiCli/settings.json",
            ][..],
        ),
        Harness::Copilot => ("/sandbox/enabled", &[][..]),
        _ => return false,
    };
    let paths = others.iter().map(|path| project.join(path));
    let load = |path: PathBuf| {
        let as_tolerant =
            |tolerates| HarnessSettings::load(&path, &Hooks { tolerates, ..STOP }).ok();
        [Tolerance::Comments, Tolerance::ByteOrderMark].into_iter().find_map(as_tolerant)
    };
    let files: Vec<_> =
        [own.join("settings.json")].into_iter().chain(paths).filter_map(load).collect();
    settings::switch(&files, switch).is_some_and(|(is_on, _)| is_on)
}

/// The command that runs what follows it with the permissions of the latest turn in `rollout`.
/// They are taken from there, since a flag may have made them narrower than Codex's configuration.
pub fn of_codex(rollout: &Path) -> Option<Vec<OsString>> {
    const KEPT_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/');
    let lines = BufReader::new(transcript::open(rollout).ok()?).split(b'\n').map_while(Result::ok);
    let rows = lines
        .filter(|line| memchr::memmem::find(line, b"\"turn_context\"").is_some())
        .filter_map(|line| serde_json::from_slice::<Value>(&line).ok());
    let turn = rows.filter(|row| row["type"] == "turn_context").last()?["payload"].take();
    let state = json!({
        "permissionProfile": turn.get("permission_profile")?,
        "sandboxCwd": format!("file://{}", utf8_percent_encode(turn["cwd"].as_str()?, KEPT_IN_URL)),
    });
    let mut words = vec![codex_program()?.into(), "sandbox".into()];
    words.extend(["--sandbox-state-json".into(), state.to_string().into()]);
    // The session may reach only some hosts, through a proxy of its own that a check cannot join.
    if !turn["network"].is_null() {
        words.push("--sandbox-state-disable-network".into());
    }
    words.push("--".into());
    Some(words)
}

/// Codex puts a link to itself named `apply_patch` on its hooks' `PATH`. That leads to the very
/// program that runs the session, even in an editor's extension, where there is no `codex` on `PATH`.
fn codex_program() -> Option<PathBuf> {
    let linked = on_path("apply_patch").filter_map(|link| dunce::canonicalize(link).ok());
    linked.filter(|program| program.ends_with("codex")).chain(on_path("codex")).next()
}
