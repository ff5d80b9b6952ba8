//! Codex runs a hook only once the person has trusted it, and only Codex can say whether they have.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use turnproof_core::VERSION;

use super::PLUGIN;
use super::entry::HookEntry;
use super::program::on_path;
use crate::{files, jev};

pub const HOW_TO_TRUST: &str = "Codex skips a new or changed hook until you trust it, and `codex \
    exec` does so without a word. Start `codex` and approve it under \"Hooks need review\", or in \
    /hooks.";

const PATIENCE: Duration = Duration::from_secs(10);

/// Where turnproof's hook stands with Codex, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CodexTrust {
    /// Codex does not see it: the project is not trusted, or hooks are turned off.
    Unlisted,
    Disabled,
    Untrusted,
    Trusted,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hook {
    #[serde(default)]
    command: String,
    plugin_id: Option<String>,
    enabled: bool,
    trust_status: String,
}

/// `None` if Codex could not be asked, or gave an answer in a form that is not known.
pub fn trust(project: &Path) -> Option<CodexTrust> {
    let hooks =
        Vec::<Hook>::deserialize(&list_hooks(project)?["result"]["data"][0]["hooks"]).ok()?;
    let ours = hooks.iter().filter(|hook| {
        hook.plugin_id.as_deref() == Some(PLUGIN) || HookEntry::parse(&hook.command).is_some()
    });
    let trust = |hook: &Hook| match hook.trust_status.as_str() {
        _ if !hook.enabled => CodexTrust::Disabled,
        "trusted" | "managed" => CodexTrust::Trusted,
        _ => CodexTrust::Untrusted,
    };
    // The loop watch's hook is trusted apart from the stop's.
    let watches =
        |hook: &&Hook| HookEntry::parse(&hook.command).is_some_and(|entry| entry.flags.watch);
    let (step, stop): (Vec<_>, Vec<_>) = ours.partition(watches);
    let best = [step, stop].map(|hooks| hooks.into_iter().map(trust).max());
    Some(best.into_iter().flatten().min().unwrap_or(CodexTrust::Unlisted))
}

fn list_hooks(project: &Path) -> Option<Value> {
    let client = json!({"clientInfo": {"name": "turnproof", "version": VERSION}});
    let greeting = json!({"id": 1, "method": "initialize", "params": client});
    let question =
        json!({"id": 2, "method": "hooks/list", "params": {"cwds": [project.to_str()?]}});
    let mut server = Command::new(on_path("codex").next()?)
        .arg("app-server")
        .env_remove(jev::KEY_VARIABLE)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let (mut stdin, stdout) = (server.stdin.take()?, server.stdout.take()?);
    let _ = writeln!(stdin, "{greeting}\n{question}");
    let (send, answered) = mpsc::channel();
    thread::spawn(move || {
        let lines = BufReader::new(stdout).lines().map_while(Result::ok);
        let mut messages = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        send.send(messages.find(|message| message["id"] == 2))
    });
    let answer = answered.recv_timeout(PATIENCE).ok().flatten();
    // npm's `codex` is a launcher. The server behind it ends when its input does.
    drop(stdin);
    let _ = server.kill().and_then(|()| server.wait());
    answer
}

/// Whether the configuration in Codex's folder turns the plugin on.
pub fn has_plugin(folder: &Path) -> bool {
    let enabled = || {
        let text = files::head(&folder.join("config.toml"), 4 << 20).ok()?;
        let config: toml::Table = toml::from_slice(&text).ok()?;
        config.get("plugins")?.get(PLUGIN)?.get("enabled")?.as_bool()
    };
    enabled() == Some(true)
}
