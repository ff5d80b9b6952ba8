//! `turnproof hook`: judges a stop, or with `--watch` a step, while a harness waits.
//!
//! Whatever breaks, it exits 0 and prints nothing or one JSON object, and the log says what broke.

pub mod background;
mod checks;
mod delivery;
mod failure;
mod handover;
mod payload;
mod reading;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use clap::error::ErrorKind;
use clap::{Parser, ValueEnum};
use turnproof_core::health;
use turnproof_core::policy::{Mode, Policy, Refusals};
use turnproof_core::transcript::Harness;

use self::failure::{HookError, HookedStop, LogAs};
use self::handover::Handover;
use self::payload::Payload;
use self::reading::FirstLook;
use crate::fetch::{Fetcher, GitSource, NESTED};
use crate::harness::entry::Flags;
use crate::home::{Home, Lock};
use crate::{files, harness, jev};

/// The timeout that the hook is installed with. It leaves the limit on each check to the policy.
pub const TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
/// The same for the loop watch, which runs no command.
pub const STEP_TIMEOUT: Duration = Duration::from_secs(10);
/// What the hook allows itself for all that is not a check.
pub const OWN_TIME_LIMIT: Duration = Duration::from_secs(60);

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
    /// Be the second hook of Claude Code, which runs slow checks and exits 2 to wake the agent
    #[arg(long, hide = true)]
    wake: bool,
    /// Judge a stop that another copy of the hook has locked, and not waited for
    #[arg(long, hide = true)]
    detached: bool,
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

/// Which of the processes that may work on one stop this is.
#[derive(Clone, Copy)]
enum ProcessRole<'a> {
    /// The one that the harness waits for.
    Main,
    /// Claude Code's second hook. See [`handover`].
    Waking(&'a Handover),
    /// Started by the main hook in shadow mode, to run the checks with nobody waiting.
    Detached,
}

/// One run of the hook.
struct Hook<'a> {
    home: &'a Home,
    role: ProcessRole<'a>,
    flags: Flags,
    /// The harness in whose settings the hook stands, which is not always the one that runs it.
    installed_for: Option<Harness>,
    /// The payload of a post-tool hook, or `None` at a stop.
    step: Option<&'a Payload>,
    cwd: PathBuf,
    started: Instant,
}

pub fn main() -> ExitCode {
    let args = Args::try_parse_from(std::env::args_os().skip(1));
    if let Some(help) = args.as_ref().err().filter(|error| error.kind() == ErrorKind::DisplayHelp) {
        let _ = help.print();
        return ExitCode::SUCCESS;
    }
    match Home::locate() {
        Ok(home) => {
            failure::exit_after(&home, OWN_TIME_LIMIT);
            failure::fail_open(&home, |hooked| run(args, &home, hooked));
        }
        Err(why) => failure::tell_terminal(&why.to_string()),
    }
    ExitCode::SUCCESS
}

fn run(
    args: clap::error::Result<Args>,
    home: &Home,
    hooked: &mut HookedStop,
) -> Result<(), HookError> {
    // Read even if the arguments are bad: a harness may report a broken pipe as a failure.
    let input = match &args {
        Err(_) if io::IsTerminal::is_terminal(&io::stdin()) => Ok(Vec::new()),
        _ => files::read_all(io::stdin(), payload::MAX_BYTES),
    };
    let payload = input.map_err(Into::into).and_then(Payload::parse);
    if let Ok(payload) = &payload {
        payload.describe(&mut hooked.stop);
        hooked.harness = Some(payload.harness());
    }
    let args = args.map_err(usage).log_as("bad-argument")?;
    let installed_for = match args.harness {
        Caller::ClaudeCode => Some(Harness::ClaudeCode),
        Caller::Copilot => Some(Harness::Copilot),
        Caller::Codex => Some(Harness::Codex),
        Caller::GeminiCli => Some(Harness::GeminiCli),
        Caller::Auto => hooked.harness,
    };
    // Copilot CLI runs a project's Claude Code hook too.
    if (installed_for, hooked.harness) != (Some(Harness::ClaudeCode), Some(Harness::Copilot)) {
        hooked.harness = installed_for;
    }
    let at_stop = payload.as_ref().ok().filter(|payload| payload.event() == Some("Stop"));
    let handover = at_stop.and_then(|payload| Handover::at(home, hooked, payload));
    let role = match &handover {
        Some(handover) if args.wake && handover.accept() => ProcessRole::Waking(handover),
        // What is wrong with the payload is for the main hook to report.
        _ if args.wake => return Ok(()),
        _ if args.detached => ProcessRole::Detached,
        _ => ProcessRole::Main,
    };

    let payload = payload.map_err(|error| error.context("cannot read the payload"));
    let payload = payload.log_as("bad-payload")?;
    if let Some(why) = payload.why_unsupported() {
        return Err(anyhow!("another harness ran this hook. {why}")).log_as(health::UNSUPPORTED);
    }
    let is_copilot = hooked.harness == Some(Harness::Copilot);
    let step = match payload.event() {
        None | Some("Stop" | "AfterAgent") => None,
        // Copilot CLI names no transcript after a tool call.
        Some(_) if args.flags.watch && is_copilot => return Ok(()),
        Some(event) if args.flags.watch && harness::is_step_event(event) => Some(&payload),
        // To any other event, "block" would mean something else.
        Some(event) => {
            let problem =
                format!("the hook is set up for `{event}`, not for `Stop` or `AfterAgent`");
            return Err(anyhow!("{problem}: run `turnproof install`")).log_as("wrong-event");
        }
    };
    let stop = &mut hooked.stop;
    if is_copilot && let Some((path, time)) = stop.transcript.as_ref().zip(payload.time()) {
        reading::await_row_since(Path::new(path), time);
    }
    let here = || Some(std::env::current_dir().ok()?.to_string_lossy().into_owned());
    stop.cwd = stop.cwd.take().or_else(here);
    stop.jev = jev::Key::find(home).map(|_| jev::settings());
    let cwd = PathBuf::from(stop.cwd.clone().unwrap_or_default());
    let (flags, started) = (args.flags, Instant::now());
    let hook = Hook { home, role, flags, installed_for, step, cwd, started };
    match role {
        ProcessRole::Main => hook.supervise(hooked, &payload, handover.as_ref()),
        ProcessRole::Detached => hook.run_checks(hooked, Lock::Ours),
        ProcessRole::Waking(handover) => {
            hook.run_checks(hooked, Lock::Ours).inspect_err(|_| _ = handover.reply(""))
        }
    }
}

fn usage(error: clap::Error) -> anyhow::Error {
    let text = error.to_string();
    let problem = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    anyhow!("{problem}: run `turnproof install` to mend the hook's command")
}

impl Hook<'_> {
    /// Judges the stop at once if that takes no check, and else finds who is to run the checks.
    fn supervise(
        &self,
        hooked: &mut HookedStop,
        payload: &Payload,
        handover: Option<&Handover>,
    ) -> Result<(), HookError> {
        let dismiss_waking_hook = || handover.into_iter().for_each(Handover::dismiss);
        match reading::first_look(self, hooked).inspect_err(|_| dismiss_waking_hook())? {
            // The copy that has the lock may yet need the waking hook.
            FirstLook::Taken => Ok(()),
            FirstLook::NothingToDo => {
                dismiss_waking_hook();
                Ok(())
            }
            FirstLook::Decided(decided) => {
                dismiss_waking_hook();
                delivery::carry_out(self, &hooked.stop, *decided)
            }
            FirstLook::NeedsChecks { mode: Mode::Shadow, lock: Lock::Ours } => {
                dismiss_waking_hook();
                background::detach_hook(self.home, payload.bytes()).log_as("follow-up-not-started")
            }
            FirstLook::NeedsChecks { lock, .. } => match handover.and_then(Handover::offer) {
                Some(reply) => delivery::print(&reply).log_as("not-delivered"),
                None => self.run_checks(hooked, lock),
            },
        }
    }

    fn run_checks(&self, hooked: &mut HookedStop, lock: Lock) -> Result<(), HookError> {
        let decided = checks::decide(self, hooked, lock)?;
        delivery::carry_out(self, &hooked.stop, decided)
    }

    /// Whether the turn has ended without this process.
    fn is_unawaited(&self) -> bool {
        match self.role {
            ProcessRole::Main => false,
            ProcessRole::Waking(handover) => handover.has_replied(),
            ProcessRole::Detached => true,
        }
    }

    /// The policy for a session that began in `start`, as the hook's flags change it.
    fn policy_for(&self, start: &Path) -> Policy {
        let mut policy = self.home.policy_for(start, &self.cwd);
        policy.refuse(Refusals { jev: self.flags.no_jev, llm: false });
        if self.flags.shadow && policy.settings.mode == Mode::Steer {
            policy.settings.mode = Mode::Shadow;
        }
        if NESTED.into_iter().any(|name| jev::variable(name).is_some()) {
            policy.settings.mode = Mode::Off;
        }
        if self.step.is_some() {
            // To install its hook is to turn the watch on.
            policy.settings.watch.enabled.get_or_insert(true);
        }
        policy
    }

    /// It answers every need of a stop but a command.
    fn fetcher<'a>(&'a self, transcript: Option<(Harness, &'a Path)>) -> Fetcher<'a> {
        let (repository, home) = (GitSource::InPlace, Some(self.home));
        Fetcher { transcript, repository, home, ..Fetcher::default() }
    }
}
