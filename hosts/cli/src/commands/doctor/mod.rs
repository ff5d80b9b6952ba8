//! `turnproof doctor`: whether turnproof is working, and the fix for each thing that is not.

mod installation;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::json;
use turnproof_core::health::{self, Diagnosis, Level};
use turnproof_core::policy::{Mode, SettingsRole};
use turnproof_core::text::printable;
use turnproof_core::transcript::CURSOR;

use super::init;
use crate::harness::{self, LAYOUTS, program};
use crate::home::{Home, real_path};
use crate::sharing::Sharing;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD, Terminal, WARN, count, paint, wrap};
use crate::{clock, files};

/// Find out whether turnproof is working
///
/// Looks at each harness, the policy, the key and the latest rows of the log, and gives each
/// problem its fix. Sends nothing to Jev. Exits 1 if there is a problem.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// How much of the log's end counts as recent: some hundreds of stops.
const RECENT_BYTES: u64 = 8 << 20;

const LARGE_BYTES: u64 = 100_000_000;

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let cwd = std::env::current_dir()?;
    let now = clock::now();
    let recent = recent_log(&home);
    let health = health::examine(recent.as_deref().unwrap_or_default(), now);

    let mut diagnoses = Vec::new();
    let mut installed = false;
    for layout in &LAYOUTS {
        let found = installation::inspect(layout, &cwd);
        let name = layout.harness.name();
        diagnoses.extend(found.diagnoses);
        diagnoses.extend(match health.last_run.get(&layout.harness) {
            Some(time) => {
                Some(Diagnosis::ok(name, format!("last ran {}", health::ago(now - time))))
            }
            None => found.installed.then(|| {
                Diagnosis::note(name, "no recent stop", "Start a new session, and let a turn end.")
            }),
        });
        installed |= found.installed;
    }
    if !installed {
        diagnoses.push(Diagnosis::problem("hook", "no harness has it", "Run `turnproof install`."));
    }
    diagnoses.extend(
        harness::has_cursor()
            .then(|| Diagnosis { fix: None, ..Diagnosis::note("cursor", CURSOR, "") }),
    );
    diagnoses.extend(outdated_copy(&home));
    diagnoses.extend(policy(&home, &cwd));
    diagnoses.push(writable(&home));
    diagnoses.extend(large_log(&home));
    let sharing = Sharing::here(&home)?;
    let key = sharing.key.map_or("none, which only Jev needs".into(), |_| sharing.to_string());
    diagnoses.push(Diagnosis::ok("key", key));
    #[cfg(unix)]
    diagnoses.extend(exposed_key(&home));
    let unreadable = |error| Diagnosis::problem("log", format!("{error:#}"), "Mend or remove it.");
    diagnoses.extend(recent.err().map(unreadable));
    diagnoses.extend(health.diagnoses);

    let problems = diagnoses.iter().filter(|diagnosis| diagnosis.level == Level::Problem).count();
    if args.json {
        out.json(&json!({"problems": problems, "checks": diagnoses}))?;
    } else {
        print(&diagnoses, problems, out)?;
    }
    Ok(ExitCode::from(u8::from(problems > 0)))
}

/// The hook never reads the log, but `log`, `report` and `review` read all of it.
fn large_log(home: &Home) -> Option<Diagnosis> {
    let bytes: u64 =
        home.log_files().ok()?.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
    let message = format!("it has grown large: {} MB", bytes / 1_000_000);
    (bytes >= LARGE_BYTES)
        .then(|| Diagnosis::note("log", message, "Run `turnproof log prune --older-than 6mo`."))
}

/// An upgrade through `npx` or `uvx` does not reach the copy that the hooks run.
fn outdated_copy(home: &Home) -> Option<Diagnosis> {
    let [kept, this] = [program::kept_copy(home), std::env::current_exe().ok()?]
        .map(|path| std::fs::read(path).ok());
    let message =
        format!("{} is another build than this one", terminal::path(&program::kept_copy(home)));
    (kept? != this?).then(|| {
        Diagnosis::note(
            "program",
            message,
            "Run `turnproof install` to bring the hooks up to date.",
        )
    })
}

/// Last month's file is read too, so that a new month does not begin with no history.
fn recent_log(home: &Home) -> Result<Vec<u8>> {
    let mut recent = Vec::new();
    for path in home.log_files()?.iter().rev().take(2) {
        let room = RECENT_BYTES.saturating_sub(recent.len() as u64);
        let mut older =
            files::tail(path, room).with_context(|| format!("cannot read {}", path.display()))?;
        if older.last().is_some_and(|&last| last != b'\n') {
            older.push(b'\n');
        }
        recent = [older, recent].concat();
    }
    Ok(recent)
}

fn policy(home: &Home, cwd: &Path) -> Vec<Diagnosis> {
    let policy = home.policy(cwd);
    let files = home
        .settings(&[cwd])
        .into_iter()
        .filter(|file| {
            !matches!(
                file.role,
                SettingsRole::Key | SettingsRole::Worktree | SettingsRole::Identity
            )
        })
        .map(|file| terminal::path(Path::new(&file.path)));
    let sources: Vec<_> = ["the defaults".to_owned()].into_iter().chain(files).collect();
    let message =
        format!("mode {}, from {}", terminal::word(policy.settings.mode), sources.join(", "));
    let mode = match policy.settings.mode {
        Mode::Steer | Mode::Shadow => Diagnosis::ok("policy", message),
        Mode::Off => Diagnosis::problem(
            "policy",
            message,
            "No stop is judged. Run `turnproof on`, or change `mode`.",
        ),
    };
    let here = real_path(cwd).to_string_lossy().into_owned();
    let mutes =
        home.switches().unwrap_or_default().muted.into_iter().filter(|mute| mute.holds_in(&here));
    let muted = mutes.filter_map(|mute| mute.rule).map(|rule| {
        Diagnosis::note("policy", format!("{rule} is off"), format!("Run `turnproof on {rule}`."))
    });
    let no_check = init::lacks_checks(&policy)
        .then(|| Diagnosis::note("checks", init::NO_CHECK, init::HOW_TO_ADD));
    [mode]
        .into_iter()
        .chain(muted)
        .chain(health::policy_problems(&policy))
        .chain(no_check)
        .collect()
}

/// The log cannot tell of its own failure, so this tries what the hook would.
fn writable(home: &Home) -> Diagnosis {
    let log = home.log_dir();
    let nearest = log.ancestors().find(|folder| folder.exists()).unwrap_or(&log);
    let tried = tempfile::tempfile_in(nearest).and_then(|mut file| file.write_all(b"\n"));
    let tried = tried.and_then(|()| match home.log_files().unwrap_or_default().last() {
        Some(latest) => std::fs::File::options().append(true).open(latest).map(drop),
        None => Ok(()),
    });
    let shown = terminal::path(home.root());
    match tried {
        Ok(()) => Diagnosis::ok("home", shown),
        Err(error) => Diagnosis::problem(
            "home",
            format!("{shown} cannot be written to, so stops are not logged: {}", error.kind()),
            "Mend its permissions or free some space, or set TURNPROOF_HOME to another folder.",
        ),
    }
}

#[cfg(unix)]
fn exposed_key(home: &Home) -> Option<Diagnosis> {
    let mode = std::os::unix::fs::MetadataExt::mode(&home.key_file().metadata().ok()?);
    let fix = format!("Run `chmod 600 {}`.", terminal::path(&home.key_file()));
    (mode & 0o077 != 0).then(|| Diagnosis::problem("key", "others may read the key file", fix))
}

fn print(diagnoses: &[Diagnosis], problems: usize, out: &mut Terminal) -> io::Result<()> {
    const INDENT: usize = 15;
    for Diagnosis { topic, level, message, fix } in diagnoses {
        let mark = match level {
            Level::Ok => paint(GOOD, '✓'),
            Level::Note => paint(WARN, '!'),
            Level::Problem => paint(BAD, '✗'),
        };
        let topic = paint(BOLD, format!("{topic:<12}"));
        writeln!(out, "{mark} {topic} {}", wrap(&printable(message), INDENT).trim_start())?;
        if let Some(fix) = fix {
            writeln!(out, "{}", paint(DIM, wrap(&printable(fix), INDENT)))?;
        }
    }
    match problems {
        0 => writeln!(out, "\n{}", paint(GOOD, "No problem was found.")),
        _ => writeln!(out, "\n{}", paint(BAD, count(problems, "problem") + ".")),
    }
}
