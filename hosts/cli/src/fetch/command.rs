//! Runs a policy's command, within a time limit and in bounded memory.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{self, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use turnproof_core::host::{Command, Completion, End};

use super::NESTED;
use super::orphans::OrphanKiller;
use crate::{jev, system};

/// How long to wait for the end of the output. A daemon that the command left may hold the pipes.
const DRAIN: Duration = Duration::from_millis(250);

/// How often [`Runner::should_end`] is asked.
const POLL: Duration = Duration::from_millis(50);

pub struct Runner<'a> {
    pub timeout: Duration,
    /// The program and the arguments that run what follows them in the agent's sandbox.
    pub sandbox: Option<Vec<OsString>>,
    /// Asked again and again while the command runs.
    pub should_end: &'a dyn Fn() -> bool,
}

impl Runner<'_> {
    pub fn within(timeout: Duration) -> Self {
        Self { timeout, sandbox: None, should_end: &|| false }
    }

    pub fn run(&self, command: &Command) -> Completion {
        if command.is_confined {
            // A sandbox that cannot start exits 1, as failing tests do. So it is first tried on a
            // command that cannot fail.
            let trial = Command { run: "exit 0".into(), ..command.clone() };
            let trial = self.complete(&trial);
            if trial.end != End::Exited(0) {
                return Completion { end: End::NoSandbox, ..trial };
            }
        }
        self.complete(command)
    }

    fn complete(&self, command: &Command) -> Completion {
        let started = Instant::now();
        let (stdout, stderr) = (Tail::default(), Tail::default());
        let end = self.supervise(command, &stdout, &stderr).unwrap_or_else(|error| {
            End::Broke(format!("cannot run it in {}: {error}", command.dir))
        });
        let elapsed_ms = started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        Completion { end, stdout: stdout.text(), stderr: stderr.text(), elapsed_ms }
    }

    fn supervise(&self, command: &Command, out: &Tail, err: &Tail) -> io::Result<End> {
        let dir = std::path::absolute(&command.dir)?;
        let shell = match (command.is_confined, &self.sandbox) {
            (false, _) => Some(system::shell(&command.run)),
            (true, Some(sandbox)) => system::shell_inside(sandbox, &dir, &command.run),
            (true, None) => None,
        };
        let Some(mut shell) = shell else { return Ok(End::NoSandbox) };
        let ((stdin, mut to_stdin), (from_stdout, stdout), (from_stderr, stderr)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        let mut child = shell
            .current_dir(dir)
            .env_remove(jev::KEY_VARIABLE)
            .envs(NESTED.map(|name| (name, "1")))
            .env("TURNPROOF_BASE", command.base.as_deref().unwrap_or("HEAD"))
            .stdin(Stdio::from(stdin))
            .stdout(stdout)
            .stderr(stderr)
            .spawn()?;
        // It holds the pipes' other ends, which would keep them from closing.
        drop(shell);
        let (id, deadline) = (child.id(), Instant::now() + self.timeout);
        // In a unit test, the running program is not turnproof.
        let _killer = (!cfg!(test)).then(|| OrphanKiller::start(id));

        let input = command.stdin.clone();
        thread::spawn(move || to_stdin.write_all(input.as_bytes()));
        let (reading, drained) = mpsc::channel::<()>();
        out.follow(from_stdout, command.limit as usize, reading.clone());
        err.follow(from_stderr, command.limit as usize, reading);
        let (exit, exited) = mpsc::channel();
        thread::spawn(move || exit.send(child.wait()));

        let end = loop {
            match exited.recv_timeout(POLL) {
                Ok(status) => break ending(status?),
                Err(_) if Instant::now() < deadline && !(self.should_end)() => {}
                Err(_) => {
                    system::kill_tree(id);
                    break End::TimedOut;
                }
            }
        };
        let _ = drained.recv_timeout(DRAIN);
        Ok(end)
    }
}

fn ending(status: process::ExitStatus) -> End {
    status.code().map_or_else(|| End::Broke(status.to_string()), End::Exited)
}

/// The end of a stream, so far.
#[derive(Clone, Default)]
struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Tail {
    /// Keeps the last `limit` bytes of `stream`, and drops `reading` when it ends.
    fn follow(&self, mut stream: io::PipeReader, limit: usize, reading: mpsc::Sender<()>) {
        let tail = self.clone();
        thread::spawn(move || {
            let mut chunk = [0; 16 << 10];
            while let Ok(length @ 1..) = stream.read(&mut chunk) {
                let mut kept = tail.0.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&chunk[..length]);
                let excess = kept.len().saturating_sub(limit);
                kept.drain(..excess);
            }
            drop(reading);
        });
    }

    fn text(&self) -> String {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(kept.make_contiguous()).into_owned()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn sh(run: &str, stdin: String, timeout: Duration) -> Completion {
        let command =
            Command { run: run.into(), dir: "/".into(), stdin, limit: 64, ..Command::default() };
        Runner::within(timeout).run(&command)
    }

    const AMPLE: Duration = Duration::from_secs(60);

    #[test]
    fn only_the_end_of_each_stream_is_kept() {
        let done = sh("cat; pwd >&2; exit 3", "x".repeat(1 << 20) + "end", AMPLE);
        assert_eq!((done.end, done.stderr.as_str()), (End::Exited(3), "/\n"));
        assert_eq!(done.stdout, "x".repeat(61) + "end");
    }

    #[test]
    fn a_sandbox_that_is_missing_or_does_not_start_is_no_failing_check() {
        let (run, dir) = ("exit 3".into(), "/".into());
        let command = Command { run, dir, is_confined: true, ..Command::default() };
        let end = |program: Option<&str>| {
            let sandbox = program.map(|program| vec![program.into()]);
            Runner { sandbox, ..Runner::within(AMPLE) }.run(&command).end
        };
        assert_eq!(end(Some("env")), End::Exited(3));
        for broken in [None, Some("false"), Some("/no/such/program")] {
            assert_eq!(end(broken), End::NoSandbox, "{broken:?}");
        }
    }

    #[test]
    fn a_signal_is_no_exit_code() {
        assert!(matches!(sh("kill -9 $$", String::new(), AMPLE).end, End::Broke(_)));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_timeout_ends_even_what_has_left_the_group() {
        let line = "sleep 100 & echo $!; setsid sleep 100 & echo $!; wait";
        let done = sh(line, String::new(), Duration::from_secs(2));
        assert_eq!((&done.end, done.stdout.lines().count()), (&End::TimedOut, 2));
        for pid in done.stdout.lines() {
            // A process that has ended, reaped or not, has no working directory.
            assert!(std::fs::read_link(format!("/proc/{pid}/cwd")).is_err());
        }
    }
}
