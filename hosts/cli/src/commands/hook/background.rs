//! Work in a process of its own, which no harness waits for: asking models, and shadow mode's checks.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use turnproof_core::opinions::FollowUp;

use super::failure::{self, HookError, LogAs};
use crate::fetch::{Fetcher, GitSource};
use crate::home::{Home, SessionDir};
use crate::jev::Key;
use crate::system;

/// How long after the deadline the work may take to write its last rows.
const GRACE: Duration = Duration::from_secs(1);

/// Do a stop's background work. The hook starts this, and sends the job on standard input
#[derive(clap::Args)]
pub struct Args {
    /// End after this long, whatever is left to do
    #[arg(long, default_value_t = 120_000)]
    deadline_ms: u32,
}

/// It holds no key: the child finds that where the hook did.
#[derive(Serialize, Deserialize)]
struct Job {
    session: SessionDir,
    work: FollowUp,
}

pub fn follow_up(home: &Home, session: SessionDir, work: FollowUp) -> Result<()> {
    let deadline = format!("--deadline-ms={}", work.time_limit_ms());
    let job = serde_json::to_vec(&Job { session, work })?;
    start(home, ["follow-up".into(), deadline.into()], &job)
}

/// Starts this very hook again, on the same payload.
pub fn detach_hook(home: &Home, payload: &[u8]) -> Result<()> {
    start(home, std::env::args_os().skip(1).chain(["--detached".into()]), payload)
}

fn start(home: &Home, args: impl IntoIterator<Item = OsString>, input: &[u8]) -> Result<()> {
    let (stdin, mut to_child) = io::pipe()?;
    let mut child = Command::new(std::env::current_exe()?);
    // A harness waits for whoever holds the hook's pipes, and may signal the hook's whole group.
    child.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::null());
    system::detach(&mut child);
    child.args(args).env("TURNPROOF_HOME", home.root()).spawn()?;
    // It holds the pipe's other end, which would leave this write waiting if the child died.
    drop(child);
    Ok(to_child.write_all(input)?)
}

pub fn run(args: Args) -> Result<ExitCode> {
    let home = Home::locate()?;
    let allowed = Duration::from_millis(args.deadline_ms.into());
    let deadline = Instant::now() + allowed;
    failure::exit_after(&home, allowed + GRACE);
    failure::fail_open(&home, |_| carry_out(&home, deadline));
    Ok(ExitCode::SUCCESS)
}

fn carry_out(home: &Home, deadline: Instant) -> Result<(), HookError> {
    let Job { session, work } = serde_json::from_reader(io::stdin().lock()).log_as("bad-job")?;
    let key = Key::find(home);
    let fetcher = Fetcher {
        repository: GitSource::InPlace,
        deadline: Some(deadline),
        jev_key: key.as_ref().map(|key| key.secret.as_str()),
        ..Fetcher::default()
    };
    fetcher.follow(work).try_for_each(|step| {
        // Losing a notice is no reason to lose the rows. It is posted first, so that whoever sees
        // a row in the log knows that the whole step is done.
        let _ = session.post(&step.mail);
        home.append(&step.rows).log_as("not-logged")
    })
}
