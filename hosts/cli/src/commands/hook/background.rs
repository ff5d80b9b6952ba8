//! Carries out a follow-up in a process of its own, so that no harness waits for a model.

use std::io::{self, Write};
use std::process::{self, Command, ExitCode, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use turnproof_core::log::Source;
use turnproof_core::opinions::FollowUp;

use super::guard::{self, Blame, Fault};
use crate::fetch::{Fetcher, Repository};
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

pub fn start(home: &Home, session: SessionDir, work: FollowUp) -> Result<()> {
    let deadline = format!("--deadline-ms={}", work.time_limit_ms());
    let job = serde_json::to_vec(&Job { session, work })?;
    let (stdin, mut to_child) = io::pipe()?;
    let mut child = Command::new(std::env::current_exe()?);
    // A harness waits for whoever holds the hook's pipes, and may signal the hook's whole group.
    child.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::null());
    system::detach(&mut child);
    child.args(["follow-up", &deadline]).env("TURNPROOF_HOME", home.root()).spawn()?;
    // It holds the pipe's other end, which would leave this write waiting if the child died.
    drop(child);
    Ok(to_child.write_all(&job)?)
}

pub fn run(args: Args) -> Result<ExitCode> {
    let home = Home::locate()?;
    let allowed = Duration::from_millis(args.deadline_ms.into());
    let deadline = Instant::now() + allowed;
    let watched = home.clone();
    thread::spawn(move || {
        thread::sleep(allowed + GRACE);
        guard::fail_open(&watched, |_| {
            Err(anyhow!("background work was ended after {allowed:?}"))
                .blame(Source::Host, "deadline")
        });
        process::exit(0);
    });
    guard::fail_open(&home, |_| carry_out(&home, deadline));
    Ok(ExitCode::SUCCESS)
}

fn carry_out(home: &Home, deadline: Instant) -> Result<(), Fault> {
    let Job { session, work } =
        serde_json::from_reader(io::stdin().lock()).blame(Source::Host, "bad-job")?;
    let key = Key::find(home);
    let fetcher = Fetcher {
        repository: Repository::InPlace,
        deadline: Some(deadline),
        jev_key: key.as_ref().map(|key| key.secret.as_str()),
        ..Fetcher::default()
    };
    fetcher.follow(work).try_for_each(|step| {
        // Mail is a courtesy. It goes first, so that a row in the log shows the step to be done.
        let _ = session.post(&step.mail);
        home.append(&step.rows).blame(Source::Host, "not-logged")
    })
}
