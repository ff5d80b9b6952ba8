//! Carries out a verdict: logs it, stores what it leaves, and tells the agent and the person.

use std::io::{self, Write};
use std::process;

use anyhow::anyhow;
use turnproof_core::MARKER;
use turnproof_core::opinions::DeferredMessage;
use turnproof_core::stop::{SENT_BACK, Stop, Verdict};

use super::failure::{HookError, LogAs};
use super::reading::Decided;
use super::{Hook, ProcessRole, background, payload};
use crate::home::{Lock, SessionDir};

/// The exit code by which a hook with `asyncRewake` hands its standard error to the agent.
const WAKE_THE_AGENT: i32 = 2;

pub fn carry_out(hook: &Hook<'_>, stop: &Stop, decided: Decided) -> Result<(), HookError> {
    let (home, Decided { mut verdict, lock, folder }) = (hook.home, decided);
    if !hook.is_unawaited() {
        verdict.took(hook.started.elapsed().as_micros().div_ceil(1000) as u32);
    }
    // The row comes first, so that no steer goes out without one. A stop that could not be locked
    // gets neither, since another copy of the hook may be dealing with it.
    let logged = match lock {
        Lock::Ours => home.append(&verdict.rows),
        _ => Err(anyhow!("cannot write to {}", home.root().join("sessions").display())),
    };
    if let (Err(why), Some(steer)) = (&logged, verdict.steer.take_if(|_| logged.is_err())) {
        let held_back = format!(
            "{MARKER} This was not sent to the agent, because it could not be logged ({why:#}):\n{steer}"
        );
        let lines = verdict.notice.iter().flat_map(|notice| notice.lines());
        let others = lines.filter(|line| !line.starts_with(SENT_BACK));
        verdict.notice =
            Some([&*held_back].into_iter().chain(others).collect::<Vec<_>>().join("\n"));
    }
    // None of these may keep the next from being tried. The first to fail is reported.
    let stored = folder
        .store_state(&verdict.state)
        .and(folder.drop_mail(stop.mail.len()))
        .and(home.remember(&verdict.memories));
    let reply = payload::reply(&verdict, hook.step).map(|reply| format!("{reply}\n"));
    let reply = reply.unwrap_or_default();
    let (delivered, wake_with) = match hook.role {
        ProcessRole::Main => (print(reply.as_bytes()), None),
        ProcessRole::Waking(handover) if handover.reply(&reply) => (Ok(()), None),
        _ => (keep_notice(&verdict, &folder), verdict.steer.take()),
    };

    // A model's answers are only worth paying for if there is a row for them to refer to.
    let follow_up = verdict.follow_up.take().filter(|_| logged.is_ok());
    let started = follow_up.map_or(Ok(()), |work| background::follow_up(home, folder, work));
    let _ = home.sweep();
    if let Some(steer) = wake_with {
        write!(io::stderr(), "{steer}").log_as("not-delivered")?;
        process::exit(WAKE_THE_AGENT);
    }

    delivered.log_as("not-delivered")?;
    logged.log_as("not-logged")?;
    stored.log_as("state-not-stored")?;
    started.log_as("follow-up-not-started")
}

pub fn print(reply: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(reply).and_then(|()| stdout.flush())
}

/// Once the turn has ended nothing can be shown to the person, so the next stop does it.
fn keep_notice(verdict: &Verdict, folder: &SessionDir) -> io::Result<()> {
    let as_mail = |line: &str| {
        let line = line.trim_start_matches(MARKER).trim();
        let preface = if line.contains("an earlier stop") { "" } else { "From an earlier stop: " };
        DeferredMessage::Notice { text: format!("{preface}{line}") }.line()
    };
    let lines = verdict.notice.iter().flat_map(|notice| notice.lines());
    folder.post(&lines.map(as_mail).collect::<Vec<_>>())
}
