//! `turnproof hook`: judges a stop, or with `--watch` a step, while a harness waits.
//!
//! Whatever breaks, it exits 0 and prints nothing or one JSON object, and the log says what broke.

pub mod background;
mod guard;
mod payload;
mod reading;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use clap::error::ErrorKind;
use clap::{Parser, ValueEnum};
use turnproof_core::log::Source;
use turnproof_core::policy::{Mode, Policy, Refusals};
use turnproof_core::stop::SENT_BACK;
use turnproof_core::transcript::Harness;
use turnproof_core::{MARKER, health};

use self::guard::{Blame, Fault, Scene};
use self::payload::Payload;
use self::reading::Decided;
use crate::fetch::NESTED;
use crate::harness::entry::Flags;
use crate::home::{Home, Ownership};
use crate::{files, harness, jev};

/// The timeout that the hook is installed with. A policy's checks may take 90 seconds.
pub const TIMEOUT: Duration = Duration::from_secs(120);
/// The same for the loop watch, which runs no command.
pub const STEP_TIMEOUT: Duration = Duration::from_secs(10);
/// A harness throws away the output of a hook that times out, so the work ends well before.
const MARGIN: Duration = Duration::from_secs(15);

/// Judge a stop for a harness (`install` sets this up)
///
/// Reads the harness's payload on standard input, prints nothing or one JSON object, and always
/// exits 0.
#[derive(Parser)]
#[command(
    bin_name = "turnproof hook",
    after_help = r#"Example:
  echo '{"transcript_path": "session.jsonl"}' | turnproof hook claude-code"#
)]
pub struct Args {
    harness: Caller,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Caller {
    ClaudeCode,
    Codex,
    GeminiCli,
    Copilot,
    /// Tell from the payload
    Auto,
}

pub fn main() -> ExitCode {
    let args = Args::try_parse_from(std::env::args_os().skip(1));
    if let Some(help) = args.as_ref().err().filter(|error| error.kind() == ErrorKind::DisplayHelp) {
        let _ = help.print();
        return ExitCode::SUCCESS;
    }
    let Ok(home) = Home::locate().inspect_err(|why| guard::tell_terminal(&why.to_string())) else {
        return ExitCode::SUCCESS;
    };
    guard::fail_open(&home, |scene| {
        // Read even if the arguments are bad: a harness may report a broken pipe as a failure.
        let input = match &args {
            Err(_) if io::IsTerminal::is_terminal(&io::stdin()) => Ok(Vec::new()),
            _ => files::read_all(io::stdin(), payload::MAX_BYTES),
        };
        let payload = input.map_err(Into::into).and_then(|bytes| Payload::parse(&bytes));
        if let Ok(payload) = &payload {
            payload.describe(&mut scene.stop);
            scene.harness = Some(payload.harness());
        }
        let args = args.map_err(usage).blame(Source::Host, "bad-argument")?;
        scene.harness = match args.harness {
            // Copilot CLI runs a project's Claude Code hook too.
            Caller::ClaudeCode => {
                scene.harness.filter(|it| *it == Harness::Copilot).or(Some(Harness::ClaudeCode))
            }
            Caller::Copilot => Some(Harness::Copilot),
            Caller::Codex => Some(Harness::Codex),
            Caller::GeminiCli => Some(Harness::GeminiCli),
            Caller::Auto => scene.harness,
        };
        let payload = payload.map_err(|error| error.context("cannot read the payload"));
        let payload = payload.blame(Source::Host, "bad-payload")?;
        if let Some(why) = payload.stranger() {
            let error = anyhow!("another harness ran this hook. {why}");
            return Err(error).blame(Source::Host, health::UNSUPPORTED);
        }
        match payload.event() {
            None | Some("Stop" | "AfterAgent") => {
                if scene.harness == Some(Harness::Copilot)
                    && let Some((path, time)) = scene.stop.transcript.as_ref().zip(payload.time())
                {
                    reading::await_row_since(Path::new(path), time);
                }
                supervise(&args, &home, scene, None)
            }
            // Copilot CLI names no transcript after a tool call.
            Some(_) if args.flags.watch && scene.harness == Some(Harness::Copilot) => Ok(()),
            Some(event) if args.flags.watch && harness::is_step_event(event) => {
                supervise(&args, &home, scene, Some(&payload))
            }
            // To any other event, "block" would mean something else.
            Some(event) => Err(anyhow!(
                "the hook is set up for `{event}`, not for `Stop` or `AfterAgent`: \
                 run `turnproof install`"
            ))
            .blame(Source::Host, "wrong-event"),
        }
    });
    ExitCode::SUCCESS
}

fn usage(error: clap::Error) -> anyhow::Error {
    let text = error.to_string();
    let problem = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    anyhow!("{problem}: run `turnproof install` to mend the hook's command")
}

/// `step` is the payload of a post-tool hook, or `None` at a stop.
fn supervise(
    args: &Args,
    home: &Home,
    scene: &mut Scene,
    step: Option<&Payload>,
) -> Result<(), Fault> {
    let started = Instant::now();
    let deadline = started + (TIMEOUT - MARGIN);
    let stop = &mut scene.stop;
    let here = || Some(std::env::current_dir().ok()?.to_string_lossy().into_owned());
    stop.cwd = stop.cwd.take().or_else(here);
    stop.jev = jev::Key::find(home).map(|_| jev::settings());
    let cwd = PathBuf::from(stop.cwd.clone().unwrap_or_default());
    let policy_for = |start: Option<&Path>| {
        adjusted(home.policy_for(start.unwrap_or(&cwd), &cwd), args.flags, step.is_some())
    };
    match reading::decide(home, scene, &policy_for, step, deadline)? {
        Some(mut decided) if decided.claim != Ownership::Taken => {
            decided.verdict.took(started.elapsed().as_micros().div_ceil(1000) as u32);
            carry_out(decided, home, scene.stop.mail.len(), step)
        }
        _ => Ok(()),
    }
}

/// The policy as the hook's flags and its circumstances change it.
fn adjusted(mut policy: Policy, flags: Flags, is_step: bool) -> Policy {
    policy.refuse(Refusals { jev: flags.no_jev, llm: false });
    if flags.shadow && policy.settings.mode == Mode::Steer {
        policy.settings.mode = Mode::Shadow;
    }
    if NESTED.into_iter().any(|name| jev::variable(name).is_some()) {
        policy.settings.mode = Mode::Off;
    }
    if is_step {
        // To install its hook is to turn the watch on.
        policy.settings.watch.enabled.get_or_insert(true);
    }
    policy
}

fn carry_out(
    decided: Decided,
    home: &Home,
    mail_read: usize,
    step: Option<&Payload>,
) -> Result<(), Fault> {
    let Decided { mut verdict, claim, folder } = decided;
    // The row comes first, so that no steer goes out without one. An unclaimed stop gets neither,
    // since another copy of the hook may be dealing with it.
    let logged = match claim {
        Ownership::Ours => home.append(&verdict.rows),
        _ => Err(anyhow!("cannot write to {}", home.root().join("sessions").display())),
    };
    if let (Err(why), Some(steer)) = (&logged, verdict.steer.take_if(|_| logged.is_err())) {
        let news = format!(
            "{MARKER} This was not sent to the agent, because it could not be logged ({why:#}):\n{steer}"
        );
        let others =
            verdict.notice.iter().flat_map(|it| it.lines()).filter(|it| !it.starts_with(SENT_BACK));
        verdict.notice = Some([&*news].into_iter().chain(others).collect::<Vec<_>>().join("\n"));
    }
    // None of these may keep the next from being tried. The first to fail is reported.
    let stored = folder
        .store_state(&verdict.state)
        .and(folder.drop_mail(mail_read))
        .and(home.remember(&verdict.memories));
    let delivered = payload::reply(&verdict, step).map_or(Ok(()), |reply| {
        let mut stdout = io::stdout().lock();
        stdout.write_all(format!("{reply}\n").as_bytes()).and_then(|()| stdout.flush())
    });

    // A model's answers are only worth paying for if there is a row for them to refer to.
    let follow_up = verdict.follow_up.take().filter(|_| logged.is_ok());
    let started = follow_up.map_or(Ok(()), |work| background::start(home, folder, work));
    let _ = home.sweep();

    delivered.blame(Source::Host, "not-delivered")?;
    logged.blame(Source::Host, "not-logged")?;
    stored.blame(Source::Host, "state-not-stored")?;
    started.blame(Source::Host, "follow-up-not-started")
}
