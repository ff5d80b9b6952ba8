//! Reaches a verdict on as little of the transcript as will do.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use turnproof_core::health;
use turnproof_core::host::{Answer, Need};
use turnproof_core::log::{Source, millis};
use turnproof_core::policy::{Mode, Policy};
use turnproof_core::session::{self, Session, assess_with, watch_with};
use turnproof_core::stop::{Stop, Verdict};
use turnproof_core::transcript::{Harness, ReadError, Record};
use turnproof_core::verdict::Action;

use super::guard::{Fault, Scene};
use super::payload::Payload;
use crate::fetch::{Fetcher, Repository};
use crate::files;
use crate::home::{self, Home, Ownership, SessionDir};
use crate::transcript::{self, Ends};

/// How long a harness is given to write the end of the turn, where the verdict depends on it.
/// Claude Code takes about a fifth of this.
const PATIENCE: Duration = Duration::from_secs(1);

/// A verdict, and whether it is this process's to carry out.
pub struct Decided {
    pub verdict: Verdict,
    pub claim: Ownership,
    pub folder: SessionDir,
}

/// `policy_for` gives the policy for a session that began in the given folder, or else in the
/// working directory. The session's state and mail are left in `scene`.
pub fn decide(
    home: &Home,
    scene: &mut Scene,
    policy_for: &dyn Fn(Option<&Path>) -> Policy,
    step: Option<&Payload>,
    deadline: Instant,
) -> Result<Option<Decided>, Fault> {
    let (stop, harness) = (&mut scene.stop, scene.harness);
    let mut policy = policy_for(None);
    stop.secret_patterns.clone_from(&policy.secret_patterns);
    if step.is_some_and(|step| !policy.watches() || step.is_subagents()) {
        return Ok(None);
    }
    let path =
        stop.transcript.as_ref().filter(|_| policy.settings.mode != Mode::Off).map(PathBuf::from);
    let fetcher = Fetcher {
        transcript: harness.zip(path.as_deref()),
        repository: Repository::InPlace,
        deadline: Some(deadline),
        jev_key: None,
        home: Some(home),
    };
    let mut fetch = fetcher.remembering();
    let decide = if step.is_some() { watch_with } else { assess_with };
    let open = || path.as_deref().and_then(|path| Ends::open(path, harness));
    let size = || path.as_ref().and_then(|path| Some(path.metadata().ok()?.len()));
    let (mut size_read, mut ends) = (size(), open());
    let patience = Instant::now() + PATIENCE;
    loop {
        let end = ends.as_mut().and_then(Ends::next);
        let is_whole = end.is_none();
        ends.take_if(|_| is_whole);
        let mut session = end.map_or_else(|| whole(path.as_deref(), harness), Ok)?;
        if let Some((call, result)) = step.zip(harness).and_then(|(step, by)| step.call(by)) {
            session.catch_up(call, result).map_err(unreadable)?;
        }
        let record = session.record().map_err(unreadable)?;
        if is_a_subagents_stop(stop, record) {
            return Ok(None);
        }
        if let Some(start) = record.root.as_deref().filter(|_| record.root != stop.cwd) {
            policy = policy_for(home::local(start).as_deref());
        }
        let id = [&stop.session, &record.context.session, &stop.transcript].into_iter().flatten();
        let folder = home.session(id.map(String::as_str).next().unwrap_or_default());
        (stop.state, stop.mail) = (folder.state(), folder.mail());

        let may_wait =
            step.is_none() && Instant::now() < patience && session::is_behind(record, stop);
        let (mut claim, mut put_off) = (None, false);
        let mut answer = |need: &Need| {
            let Need::Command(_) = need else { return fetch(need) };
            put_off = may_wait;
            // Two copies of a check could fail each other, over a port or a lock.
            let mut claim =
                || *claim.get_or_insert_with(|| folder.claim(&session::key(record, stop)));
            if put_off || claim() == Ownership::Taken { Answer::Declined } else { fetch(need) }
        };
        let mut verdict = decide(record, stop, &policy, &mut answer);
        if verdict.wants_history && !is_whole {
            continue;
        }
        if may_wait && (put_off || is_disputed(&verdict)) {
            while size() == size_read && Instant::now() < patience {
                thread::sleep(Duration::from_millis(10));
            }
            (size_read, ends) = (size(), open());
            continue;
        }
        // The process is about to end, which frees it far faster.
        std::mem::forget(session);
        if verdict.is_idle() {
            return Ok(None);
        }
        if let Some(ends) = ends {
            verdict.renumber_line(|line| Some(line + ends.lines_left_out()?));
        }
        let claim = claim.unwrap_or_else(|| folder.claim(&verdict.key));
        return Ok(Some(Decided { verdict, claim, folder }));
    }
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

/// Copilot CLI writes its rows late, and gives no final message by which that would show. But it
/// records the start of the hook too, after the rest of the turn.
pub fn await_row_since(path: &Path, time: i64) {
    let latest = || {
        let end = files::tail(path, 16 << 10).ok()?;
        let row =
            serde_json::from_slice::<Value>(end.trim_ascii_end().rsplit(|it| *it == b'\n').next()?);
        millis(row.ok()?["timestamp"].as_str()?)
    };
    let patience = Instant::now() + PATIENCE;
    while latest() < Some(time) && Instant::now() < patience {
        thread::sleep(Duration::from_millis(5));
    }
}

/// Whether a rule objects, or was held back from it.
fn is_disputed(verdict: &Verdict) -> bool {
    let decision = verdict.assessment().map(|assessment| &assessment.decision);
    decision.is_some_and(|it| it.wanted != Action::Pass || !it.held.is_empty())
}

/// With no transcript the session is empty, which the core logs as a skip.
fn whole(path: Option<&Path>, harness: Option<Harness>) -> Result<Session, Fault> {
    match path.map(|path| transcript::read(path, harness)) {
        Some(Ok(session)) => Ok(session),
        Some(Err(error)) if !error.downcast_ref().is_some_and(files::is_missing) => {
            Err(unreadable(error))
        }
        _ => Ok(Session::new(harness)),
    }
}

fn unreadable(error: impl Into<anyhow::Error>) -> Fault {
    let error = error.into();
    let kind = match error.downcast_ref() {
        Some(ReadError::LineTooLong { .. } | ReadError::TooLarge) => "too-large",
        Some(ReadError::Unsupported(_)) => health::UNSUPPORTED,
        Some(_) => "not-understood",
        None => "unreadable",
    };
    Fault { source: Source::Transcript, kind, error: error.context("cannot read the transcript") }
}
