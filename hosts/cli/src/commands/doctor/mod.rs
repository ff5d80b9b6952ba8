//! `turnproof doctor`: whether turnproof is working, and the fix for each thing that is not.

mod installation;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use turnproof_core::text::printable;

use crate::harness::{self, LAYOUTS};
use crate::home::Home;
use crate::jev::Sharing;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD, Terminal, WARN, count, paint, wrap};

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

#[derive(Serialize)]
struct Check {
    topic: String,
    level: Level,
    message: String,
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Level {
    Ok,
    Note,
    Problem,
}

impl Check {
    fn ok(topic: &str, message: impl Into<String>) -> Self {
        Self { topic: topic.to_owned(), level: Level::Ok, message: message.into(), fix: None }
    }

    fn note(topic: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Note, fix: Some(fix.into()), ..Self::ok(topic, message) }
    }

    fn problem(topic: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Problem, ..Self::note(topic, message, fix) }
    }
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let project = harness::project_root()?;
    let found: Vec<_> = LAYOUTS.iter().map(|it| installation::inspect(it, &project)).collect();
    let installed = found.iter().any(|found| found.installed);
    let mut checks: Vec<_> = found.into_iter().flat_map(|found| found.checks).collect();
    if !installed {
        checks.push(Check::problem("hook", "no harness has it", "Run `turnproof install`."));
    }
    checks.push(writable(&home));
    checks.push(Check::ok("key", Sharing::here(&home)?.to_string()));
    #[cfg(unix)]
    checks.extend(exposed_key(&home));

    let problems = checks.iter().filter(|check| check.level == Level::Problem).count();
    if args.json {
        out.json(&json!({"problems": problems, "checks": checks}))?;
    } else {
        print(&checks, problems, out)?;
    }
    Ok(ExitCode::from(u8::from(problems > 0)))
}

/// The log cannot tell of its own failure, so this tries what the hook would.
fn writable(home: &Home) -> Check {
    let log = home.log_dir();
    let nearest = log.ancestors().find(|folder| folder.exists()).unwrap_or(&log);
    let tried = tempfile::tempfile_in(nearest).and_then(|mut file| file.write_all(b"\n"));
    let tried = tried.and_then(|()| match home.log_files().unwrap_or_default().last() {
        Some(latest) => std::fs::File::options().append(true).open(latest).map(drop),
        None => Ok(()),
    });
    let shown = terminal::path(home.root());
    match tried {
        Ok(()) => Check::ok("home", shown),
        Err(error) => Check::problem(
            "home",
            format!("{shown} cannot be written to, so stops are not logged: {}", error.kind()),
            "Mend its permissions or free some space, or set TURNPROOF_HOME to another folder.",
        ),
    }
}

#[cfg(unix)]
fn exposed_key(home: &Home) -> Option<Check> {
    let mode = std::os::unix::fs::MetadataExt::mode(&home.key_file().metadata().ok()?);
    let fix = format!("Run `chmod 600 {}`.", terminal::path(&home.key_file()));
    (mode & 0o077 != 0).then(|| Check::problem("key", "others may read the key file", fix))
}

fn print(checks: &[Check], problems: usize, out: &mut Terminal) -> io::Result<()> {
    const INDENT: usize = 15;
    for Check { topic, level, message, fix } in checks {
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
