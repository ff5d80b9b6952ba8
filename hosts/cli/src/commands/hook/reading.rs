//! Reaches a verdict on as little of the transcript as will do.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use turnproof_core::health;
use turnproof_core::host::Need;
use turnproof_core::log::{FailureSource, millis};
use turnproof_core::policy::Mode;
use turnproof_core::session::{self, Session, assess_with, watch_with};
use turnproof_core::stop::{Stop, Verdict};
use turnproof_core::transcript::{Harness, ReadError, Record};
use turnproof_core::verdict::Action;

use super::Hook;
use super::failure::{HookError, HookedStop};
use crate::home::{self, Home, Lock, SessionDir};
use crate::transcript::{self, Ends};
use crate::{fetch, files};

/// How long a harness is given to write the end of the turn, where the verdict depends on it.
/// Claude Code takes about a fifth of this.
const PATIENCE: Duration = Duration::from_secs(1);

/// A verdict that no other copy of the hook is carrying out, as far as can be told.
pub struct Decided {
    pub verdict: Verdict,
    pub lock: Lock,
    pub folder: SessionDir,
}

/// What comes of judging a stop or a step without running any check.
pub enum FirstLook {
    NothingToDo,
    /// The hook is installed twice, and the other copy came first.
    Taken,
    Decided(Box<Decided>),
    NeedsChecks {
        mode: Mode,
        lock: Lock,
    },
}

/// Leaves the session's state and mail in `hooked`.
pub fn first_look(hook: &Hook<'_>, hooked: &mut HookedStop) -> Result<FirstLook, HookError> {
    let (stop, harness, step) = (&mut hooked.stop, hooked.harness, hook.step);
    let mut policy = hook.policy_for(&hook.cwd);
    stop.secret_patterns.clone_from(&policy.secret_patterns);
    if step.is_some_and(|step| !policy.watches() || step.is_subagents()) {
        return Ok(FirstLook::NothingToDo);
    }
    let path =
        stop.transcript.as_ref().filter(|_| policy.settings.mode != Mode::Off).map(PathBuf::from);
    let path = path.as_deref();
    let git_outputs = Default::default();
    let fetcher = crate::fetch::Fetcher {
        git_outputs: Some(&git_outputs),
        ..hook.fetcher(harness.zip(path))
    };
    let mut fetch = fetch::remembering(|need| fetcher.fetch(need));
    let decide = if step.is_some() { watch_with } else { assess_with };
    let open = || path.and_then(|path| Ends::open(path, harness));
    let (mut size_read, mut ends) = (path.and_then(size), open());
    let patience = Instant::now() + PATIENCE;
    loop {
        let end = ends.as_mut().and_then(Ends::next);
        let is_whole = end.is_none();
        ends.take_if(|_| is_whole);
        let mut session = end.map_or_else(|| whole(path, harness), Ok)?;
        if let Some((call, result)) = step.zip(harness).and_then(|(step, by)| step.call(by)) {
            session.catch_up(call, result).map_err(unreadable)?;
        }
        let record = session.record().map_err(unreadable)?;
        if is_a_subagents_stop(stop, record) {
            return Ok(FirstLook::NothingToDo);
        }
        if let Some(start) = record.root.as_deref().filter(|_| record.root != stop.cwd) {
            policy = hook.policy_for(home::local(start).as_deref().unwrap_or(&hook.cwd));
        }
        let folder = open_folder(hook.home, stop, record);

        let mut needs_checks = false;
        let mut verdict = decide(record, stop, &policy, &mut |need| {
            needs_checks |= matches!(need, Need::Command(_));
            fetch(need)
        });
        if verdict.wants_history && !is_whole {
            continue;
        }
        let may_wait =
            step.is_none() && Instant::now() < patience && session::is_behind(record, stop);
        if may_wait && (needs_checks || is_disputed(&verdict)) {
            while path.and_then(size) == size_read && Instant::now() < patience {
                thread::sleep(Duration::from_millis(10));
            }
            (size_read, ends) = (path.and_then(size), open());
            continue;
        }
        // The process is about to end, which frees it far faster.
        std::mem::forget(session);
        if verdict.is_idle() {
            return Ok(FirstLook::NothingToDo);
        }
        // The lock comes before any check: two copies could fail each other, as over a port.
        return Ok(match folder.lock(&verdict.key) {
            Lock::Taken => FirstLook::Taken,
            lock if needs_checks => FirstLook::NeedsChecks { mode: policy.settings.mode, lock },
            lock => {
                if let Some(ends) = ends {
                    verdict.renumber_line(|line| Some(line + ends.lines_left_out()?));
                }
                FirstLook::Decided(Box::new(Decided { verdict, lock, folder }))
            }
        });
    }
}

/// Finds the session's folder, and puts the state and the mail that it holds into `stop`.
pub fn open_folder(home: &Home, stop: &mut Stop, record: &Record) -> SessionDir {
    let ids = [&stop.session, &record.context.session, &stop.transcript].into_iter().flatten();
    let folder = home.session(ids.map(String::as_str).next().unwrap_or_default());
    (stop.state, stop.mail) = (folder.state(), folder.mail());
    folder
}

pub fn size(path: &Path) -> Option<u64> {
    Some(path.metadata().ok()?.len())
}

/// Copilot CLI runs the hook when a subagent stops too, with that subagent's id and its parent's
/// transcript. The transcript's own id is in its first row, and in the name of its folder.
fn is_a_subagents_stop(stop: &Stop, record: &Record) -> bool {
    let (Some(stopped), Some(own), Some(path)) =
        (&stop.session, &record.context.session, &stop.transcript)
    else {
        return false;
    };
    record.harness == Some(Harness::Copilot) && stopped != own && !path.contains(stopped)
}

/// Waits until Copilot CLI has written the whole turn. It records the start of the hook too, after
/// the rest of the turn, so a row from `time` or later shows that nothing is missing.
pub fn await_row_since(path: &Path, time: i64) {
    let latest = || {
        let end = files::tail(path, 16 << 10).ok()?;
        let last_line = end.trim_ascii_end().rsplit(|byte| *byte == b'\n').next()?;
        millis(serde_json::from_slice::<Value>(last_line).ok()?["timestamp"].as_str()?)
    };
    let patience = Instant::now() + PATIENCE;
    while latest() < Some(time) && Instant::now() < patience {
        thread::sleep(Duration::from_millis(5));
    }
}

/// Whether a rule objects, or was held back from it.
fn is_disputed(verdict: &Verdict) -> bool {
    let decision = verdict.assessment().map(|assessment| &assessment.decision);
    decision.is_some_and(|decision| decision.wanted != Action::Pass || !decision.held.is_empty())
}

/// With no transcript the session is empty, which the core logs as a skip.
pub fn whole(path: Option<&Path>, harness: Option<Harness>) -> Result<Session, HookError> {
    match path.map(|path| transcript::read(path, harness)) {
        Some(Ok(session)) => Ok(session),
        Some(Err(error)) if !error.downcast_ref().is_some_and(files::is_missing) => {
            Err(unreadable(error))
        }
        _ => Ok(Session::new(harness)),
    }
}

pub fn unreadable(error: impl Into<anyhow::Error>) -> HookError {
    let error = error.into();
    let kind = match error.downcast_ref() {
        Some(ReadError::LineTooLong { .. } | ReadError::TooLarge) => "too-large",
        Some(ReadError::Unsupported(_)) => health::UNSUPPORTED,
        Some(_) => "not-understood",
        None => "unreadable",
    };
    HookError {
        source: FailureSource::Transcript,
        kind,
        error: error.context("cannot read the transcript"),
    }
}
