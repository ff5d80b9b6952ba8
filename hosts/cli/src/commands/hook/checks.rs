//! Judges a stop that needs the project's checks: runs them, in the sandbox and in the time allowed.

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use serde_json::json;
use turnproof_core::host::{Answer, Command, End, Need};
use turnproof_core::log::FailureSource;
use turnproof_core::session::{self, assess_with};
use turnproof_core::stop::Stop;
use turnproof_core::transcript::{Harness, Record};
use turnproof_core::{MARKER, health};

use super::failure::{self, HookError, HookedStop};
use super::handover::ClaudeProcess;
use super::reading::{self, Decided};
use super::{Hook, ProcessRole};
use crate::fetch::command::Runner;
use crate::harness::{self, sandbox};
use crate::home::{self, Lock};

/// How long a person waits for checks, where the agent can be woken later instead.
const PATIENCE: Duration = Duration::from_secs(3);
/// A harness throws away the output of a hook that times out, so the checks end before it does.
const MARGIN: Duration = Duration::from_secs(15);

/// The stop has been locked by this hook, or by the one that left the stop to it.
pub fn decide(hook: &Hook<'_>, hooked: &mut HookedStop, lock: Lock) -> Result<Decided, HookError> {
    // All of it is read: the one row that shows a sandbox may be far back.
    let path = hooked.stop.transcript.clone().unwrap_or_default();
    let (path, harness) = (Path::new(&path), hooked.harness);
    let size_read = reading::size(path);
    let mut session = reading::whole(Some(path), harness)?;
    let record = session.record().map_err(reading::unreadable)?;
    let start = record.root.as_deref().and_then(home::local).unwrap_or(hook.cwd.clone());
    if harness.is_some_and(|harness| sandbox::is_turned_on(harness, &start)) {
        session.mark_sandboxed();
    }
    let record = session.record().map_err(reading::unreadable)?;
    let mut policy = hook.policy_for(&start);
    hooked.stop.secret_patterns.clone_from(&policy.secret_patterns);
    let folder = reading::open_folder(hook.home, &mut hooked.stop, record);
    let stop = &hooked.stop;

    let is_waking = matches!(hook.role, ProcessRole::Waking(_));
    let process = stop.session.as_deref().filter(|_| is_waking).and_then(ClaudeProcess::showing);
    let progress = Progress { path, harness, record, stop, process, size_read: size_read.into() };
    let has_gone_on = Cell::new(false);
    let is_too_late = || {
        has_gone_on.set(has_gone_on.get() || hook.is_unawaited() && progress.has_gone_on());
        has_gone_on.get()
    };
    let timeout = match hook.role {
        ProcessRole::Main => {
            hook.installed_for.and_then(|name| harness::stop_timeout(name, &start))
        }
        ProcessRole::Waking(_) | ProcessRole::Detached => None,
    };
    let deadline = timeout.map(|timeout| hook.started + timeout - MARGIN.min(timeout / 4));
    let mut was_cut_short = false;

    let mut run = |command: &Command| {
        let wanted = Duration::from_millis(command.timeout_ms.into());
        let allowed = deadline.map_or(wanted, |end| wanted.min(end.duration_since(Instant::now())));
        if allowed.is_zero() || is_too_late() {
            was_cut_short |= allowed.is_zero();
            return Answer::Declined;
        }
        let is_in_codex = command.is_confined && harness == Some(Harness::Codex);
        let sandbox = is_in_codex.then(|| sandbox::of_codex(path)).flatten();
        let should_end = || {
            end_the_turn_if_slow(hook, command);
            is_too_late()
        };
        let runner = Runner { timeout: allowed, sandbox, should_end: &should_end };
        let completion = failure::off_the_clock(|| runner.run(command));
        was_cut_short |= completion.end == End::TimedOut && allowed < wanted;
        // The agent may have been editing the files while the check read them.
        if is_too_late() { Answer::Declined } else { Answer::Command(completion) }
    };
    let git_outputs = Default::default();
    let fetcher = crate::fetch::Fetcher {
        git_outputs: Some(&git_outputs),
        ..hook.fetcher(harness.zip(Some(path)))
    };
    let mut fetch = crate::fetch::remembering(|need| match need {
        Need::Command(command) => run(command),
        other => fetcher.fetch(other),
    });
    let mut verdict = assess_with(record, stop, &policy, &mut fetch);
    if verdict.steer.is_some() && is_too_late() {
        // A steer would land in the middle of other work, so the person is warned instead.
        policy.settings.max_steers_per_task.0 = 0;
        verdict = assess_with(record, stop, &policy, &mut fetch);
    }
    drop(fetch);

    if let Some(timeout) = timeout.filter(|_| was_cut_short) {
        let error = anyhow!("a check was cut short, since the hook's timeout is {timeout:?}");
        let told = format!("{MARKER} Not all was checked: {error}. Run `turnproof install`.");
        verdict.notice = Some(verdict.notice.map_or(told.clone(), |more| more + "\n" + &told));
        let kind = health::HOOK_TIMEOUT;
        failure::log(hook.home, hooked, &HookError { source: FailureSource::Host, kind, error });
    }
    Ok(Decided { verdict, lock, folder })
}

fn end_the_turn_if_slow(hook: &Hook<'_>, command: &Command) {
    let expected = Duration::from_millis(command.expected_ms.unwrap_or(0).into());
    if let ProcessRole::Waking(handover) = hook.role
        && expected.max(hook.started.elapsed()) > PATIENCE
        && !handover.has_replied()
    {
        let notice =
            format!("{MARKER} A check is still running. A new failure will wake the agent.");
        handover.reply(&json!({"systemMessage": notice}).to_string());
    }
}

/// Tells whether a session has gone on since a stop.
struct Progress<'a> {
    path: &'a Path,
    harness: Option<Harness>,
    record: &'a Record,
    stop: &'a Stop,
    process: Option<ClaudeProcess>,
    size_read: Cell<Option<u64>>,
}

impl Progress<'_> {
    /// Whether a prompt, a tool call or a message has followed. A harness also writes rows of its
    /// own after a stop, so it is not enough that the file has grown.
    fn has_gone_on(&self) -> bool {
        if self.process.as_ref().is_some_and(ClaudeProcess::has_left_the_session) {
            return true;
        }
        let size = reading::size(self.path);
        if self.size_read.replace(size) == size {
            return false;
        }
        let position = |record: &Record| {
            (session::key(record, self.stop), session::is_behind(record, self.stop))
        };
        let (key, lacked_message) = position(self.record);
        let Ok(mut latest) = reading::whole(Some(self.path), self.harness) else { return false };
        latest.record().map(position).is_ok_and(|(latest_key, lacks_message)| {
            latest_key != key || lacks_message && !lacked_message
        })
    }
}
