//! Lets a slow check go on after Claude Code's turn has ended, and wake the agent if it fails.
//!
//! Claude Code starts two hooks at a stop, with the same payload. It waits for the *main* hook, and
//! only that one can show the person a message. It does not wait for the *waking* hook, which is
//! installed with `asyncRewake`, and wakes the agent if that one exits with code 2.
//!
//! So the main hook judges every stop that needs no check, and offers the others to the waking
//! hook. That one runs the checks, and replies with the verdict if they end soon, or else with a
//! line that says that they are still running. Offer and reply are files in the session's folder.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;
use turnproof_core::text::digest;
use turnproof_core::transcript::Harness;

use super::failure::HookedStop;
use super::payload::Payload;
use crate::files::{self, Durability};
use crate::harness::{self, Scope};
use crate::home::Home;
use crate::jev;

/// How Claude Code was started, where a person is there and it stays open after a turn. Under
/// `claude -p`, or in a program that uses the SDK, there may be nothing left to wake.
const ATTENDED: [&str; 3] = ["cli", "claude-vscode", "claude-desktop"];

/// The content of an offer. An empty one tells the waking hook that it is not needed.
const RUN_THE_CHECKS: &[u8] = b"run";

/// How long the main hook may take to find out whether a check is needed.
const OFFERED_WITHIN: Duration = Duration::from_secs(20);
/// If an offer is not taken by then, there is no waking hook, as after an older `install`.
const TAKEN_WITHIN: Duration = Duration::from_secs(1);
/// The reply is due after a few seconds. This only ends the wait for a hook that has been killed.
const ANSWERED_WITHIN: Duration = Duration::from_secs(30);

pub struct Handover {
    offer: PathBuf,
    reply: PathBuf,
    has_replied: Cell<bool>,
}

impl Handover {
    /// `None` where the agent cannot be woken.
    pub fn at(home: &Home, hooked: &HookedStop, payload: &Payload) -> Option<Self> {
        let is_attended = ATTENDED.contains(&&*jev::variable("CLAUDE_CODE_ENTRYPOINT")?);
        let folder = home.session(hooked.stop.session.as_ref()?);
        let name = digest(&[&String::from_utf8_lossy(payload.bytes())]);
        (is_attended && hooked.harness == Some(Harness::ClaudeCode)).then(|| Self {
            offer: folder.file(&format!("{name}.offer")),
            reply: folder.file(&format!("{name}.reply")),
            has_replied: Cell::new(false),
        })
    }

    /// The main hook has dealt with the stop, so the waking hook may exit.
    pub fn dismiss(&self) {
        let _ = files::replace(&self.offer, b"", Durability::Lazy);
    }

    /// What the main hook is to print, or `None` if it has to run the checks itself.
    pub fn offer(&self) -> Option<Vec<u8>> {
        let _ = fs::remove_file(&self.reply);
        files::replace(&self.offer, RUN_THE_CHECKS, Durability::Lazy).ok()?;
        wait_for(TAKEN_WITHIN, || (!self.offer.exists()).then_some(()));
        // Only one of the two hooks can remove the file, and that one runs the checks.
        let is_taken = fs::remove_file(&self.offer).is_err();
        is_taken.then(|| take(&self.reply, ANSWERED_WITHIN).unwrap_or_default())
    }

    /// Whether the waking hook is to run the checks.
    pub fn accept(&self) -> bool {
        take(&self.offer, OFFERED_WITHIN).is_some_and(|offer| offer == RUN_THE_CHECKS)
    }

    pub fn has_replied(&self) -> bool {
        self.has_replied.get()
    }

    /// Has the main hook print `reply` and exit. False if it has exited already.
    pub fn reply(&self, reply: &str) -> bool {
        !self.has_replied.replace(true)
            && files::replace(&self.reply, reply.as_bytes(), Durability::Lazy).is_ok()
    }
}

/// The file in which a running Claude Code names the session that it shows. After `/clear` or
/// `/resume` the waking hook is still running, and would wake the agent of the other session.
pub struct ClaudeProcess {
    file: PathBuf,
    session: String,
}

impl ClaudeProcess {
    pub fn showing(session: &str) -> Option<Self> {
        let folder = harness::layout_of(Harness::ClaudeCode)?.folder(Scope::User).ok()?;
        let paths = fs::read_dir(folder.join("sessions")).ok()?.flatten().map(|file| file.path());
        let mut processes = paths.filter(|path| path.extension() == Some("json".as_ref()));
        let file = processes.find(|file| session_in(file).as_deref() == Some(session))?;
        Some(Self { file, session: session.to_owned() })
    }

    pub fn has_left_the_session(&self) -> bool {
        !self.file.exists() || session_in(&self.file).is_some_and(|shown| shown != self.session)
    }
}

fn session_in(file: &Path) -> Option<String> {
    let process: Value = serde_json::from_slice(&files::head(file, 64 << 10).ok()?).ok()?;
    Some(process["sessionId"].as_str()?.to_owned())
}

/// Waits for a file, and reads and removes it.
fn take(path: &Path, patience: Duration) -> Option<Vec<u8>> {
    let content = wait_for(patience, || fs::read(path).ok())?;
    fs::remove_file(path).ok().map(|()| content)
}

fn wait_for<T>(patience: Duration, look: impl Fn() -> Option<T>) -> Option<T> {
    let end = Instant::now() + patience;
    loop {
        match look() {
            None if Instant::now() < end => thread::sleep(Duration::from_millis(5)),
            found => return found,
        }
    }
}
