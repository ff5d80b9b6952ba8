//! Turns any failure, a panic or a hang included, into a row of the log.

use std::io::{self, IsTerminal};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::anyhow;
use turnproof_core::health;
use turnproof_core::log::{FailureSource, Row};
use turnproof_core::stop::Stop;
use turnproof_core::transcript::{Harness, Record};

use crate::home::Home;
use crate::{clock, jev, terminal};

/// What is known about the stop so far. An error row names the harness and the session from it.
pub struct HookedStop {
    pub harness: Option<Harness>,
    pub stop: Stop,
}

/// Something that broke.
pub struct HookError {
    pub source: FailureSource,
    /// A short, stable name, by which `doctor` groups failures.
    pub kind: &'static str,
    pub error: anyhow::Error,
}

pub trait LogAs<T> {
    /// Says under which name an error of the host's own is to be logged.
    fn log_as(self, kind: &'static str) -> Result<T, HookError>;
}

impl<T, E: Into<anyhow::Error>> LogAs<T> for Result<T, E> {
    fn log_as(self, kind: &'static str) -> Result<T, HookError> {
        self.map_err(|error| HookError { source: FailureSource::Host, kind, error: error.into() })
    }
}

/// Does `work`, and logs its failure if it has one.
pub fn fail_open(home: &Home, work: impl FnOnce(&mut HookedStop) -> Result<(), HookError>) {
    panic::set_hook(Box::new(|panic| {
        let location = panic.location().map(ToString::to_string).unwrap_or_default();
        PANICKED_AT.set(location);
    }));
    log_failure_of(home, work);
}

/// When [`exit_after`] ends the process. `None` while that is on hold.
static DEADLINE: Mutex<Option<Instant>> = Mutex::new(None);

fn deadline() -> impl std::ops::DerefMut<Target = Option<Instant>> {
    DEADLINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the process with an error row if it is still at work after `allowed`. A harness gives the
/// hook hours for the sake of slow checks, so it would not end one that hangs on a dead network drive.
pub fn exit_after(home: &Home, allowed: Duration) {
    *deadline() = Some(Instant::now() + allowed);
    let home = home.clone();
    let _ = thread::Builder::new().spawn(move || {
        loop {
            let left = deadline().map_or(allowed, |end| end.duration_since(Instant::now()));
            if left.is_zero() {
                break;
            }
            thread::sleep(left);
        }
        fail_open(&home, |_| Err(anyhow!("it was ended after {allowed:?}")).log_as("deadline"));
        process::exit(0);
    });
}

/// Does `work`, which has a time limit of its own, without counting it towards [`exit_after`].
pub fn off_the_clock<T>(work: impl FnOnce() -> T) -> T {
    let (end, started) = (deadline().take(), Instant::now());
    let result = work();
    *deadline() = end.map(|end| end + started.elapsed());
    result
}

/// Tells a person who runs the hook by hand. Some harnesses hand standard error to the agent.
pub fn tell_terminal(message: &str) {
    if io::stderr().is_terminal() {
        terminal::warning(message);
    }
}

thread_local! {
    static PANICKED_AT: std::cell::RefCell<String> = Default::default();
}

fn log_failure_of(home: &Home, work: impl FnOnce(&mut HookedStop) -> Result<(), HookError>) {
    let secrets = jev::secrets(home);
    let stop = Stop { now: clock::now(), seed: clock::seed(), secrets, ..Stop::default() };
    let mut hooked = HookedStop { harness: None, stop };
    // A panic's own message may quote a transcript, cut where redaction would miss a secret.
    let result = panic::catch_unwind(AssertUnwindSafe(|| work(&mut hooked))).unwrap_or_else(|_| {
        let location = PANICKED_AT.take();
        Err(anyhow!("a bug in turnproof at {location}: please report it")).log_as("panic")
    });
    if let Err(error) = result {
        let _ = panic::catch_unwind(AssertUnwindSafe(|| log(home, &hooked, &error)));
    }
}

pub fn log(home: &Home, hooked: &HookedStop, error: &HookError) {
    let mut record = Record::default();
    // The hook's own name for its harness is wrong when another one runs it.
    record.harness = hooked.harness.filter(|_| error.kind != health::UNSUPPORTED);
    let message = format!("{:#}", error.error);
    let redactor = hooked.stop.redactor();
    tell_terminal(&redactor.redact(&message));
    let body = hooked.stop.failure(&record, error.source, error.kind, &message);
    let _ = home.append(&[Row::new(&clock::seed(), 0, clock::now(), body, &redactor)]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_row_without_its_message() {
        let dir = tempfile::tempdir().unwrap();
        let home = Home::at(dir.path().to_owned());
        log_failure_of(&home, |hooked| {
            hooked.stop.session = Some("s1".into());
            panic!("text of a transcript")
        });
        let file = std::fs::read_dir(home.log_dir()).unwrap().next().unwrap().unwrap();
        let line = std::fs::read_to_string(file.path()).unwrap();
        let row: serde_json::Value = serde_json::from_str(&line).unwrap();
        assert_eq!([&row["kind"], &row["error"], &row["session"]], ["error", "panic", "s1"]);
        assert!(!line.contains("text of a transcript"));
    }
}
