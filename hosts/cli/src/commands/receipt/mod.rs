//! `turnproof receipt`: what the record of a session shows was checked, done and left over.

mod branch;
mod print;
mod sessions;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use turnproof_core::host::{Git, GitQuery};
use turnproof_core::receipt::{Receipt, SessionLedger};
use turnproof_core::redact::{Limit, Redacted, Redactor};

use self::sessions::{About, Sessions};
use crate::fetch::{self, Fetcher};
use crate::home::Home;
use crate::jev;
use crate::terminal::Terminal;
use crate::transcript::TranscriptRef;

const EXAMPLES: &str = "\
Examples:
  turnproof receipt                        The latest session in this repository
  turnproof receipt --branch --markdown    For a pull request's description
  turnproof receipt session.jsonl --exit-code";

/// Print what a session's record shows: its checks, its operations and what is uncommitted
///
/// Reads no message, runs no check and writes nothing.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A transcript, up to the stop on LINE, or - for standard input [default: the latest in this repository]
    #[arg(value_name = "FILE[:LINE]")]
    file: Option<TranscriptRef>,
    /// Gather every session that worked on the current branch
    #[arg(long, conflicts_with = "file")]
    branch: bool,
    /// Print Markdown
    #[arg(long)]
    markdown: bool,
    /// Print one JSON object
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Exit 1 if a check failed, is out of date or never ran, an operation failed, or work is uncommitted; else 2 if part of the record was not read
    #[arg(long)]
    exit_code: bool,
}

#[derive(Serialize)]
struct Report {
    sessions: Redacted<Vec<About>>,
    #[serde(flatten)]
    receipt: Redacted<Receipt>,
    /// What the receipt may be missing, a sentence each.
    unjudged: Redacted<Vec<String>>,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let mut sessions = Sessions::new(&home);
    match &args.file {
        Some(file) => sessions.add_file(file, true)?,
        None if args.branch => sessions.add_branch()?,
        None => sessions.add_latest()?,
    }
    let Sessions { about, ledgers, root, mut secret_patterns, mut unjudged, .. } = sessions;
    if ledgers.last().is_some_and(SessionLedger::lacks_changes) {
        unjudged
            .push("too many commits followed the last session to tell what they changed. Run the checks again in a new session.".into());
    }
    secret_patterns.extend(home.policy(&std::env::current_dir()?).secret_patterns);
    let redactor = Redactor::new(jev::secrets(&home)).with_patterns(&secret_patterns);
    let ask_git = |files: &[String]| root.map_or(Git::NotAsked, |root| statuses(&root, files));
    let receipt = Receipt::new(ledgers, &redactor, ask_git);
    let report = Report {
        sessions: redactor.value(&about, |_| Limit::chars(1000)),
        receipt,
        unjudged: redactor.value(&unjudged, |_| Limit::chars(1000)),
    };
    match args {
        Args { json: true, .. } => out.json(&report)?,
        Args { markdown: true, .. } => write!(out, "{}", print::markdown(&report))?,
        _ => print::plain(&report, out)?,
    }
    Ok(ExitCode::from(match args.exit_code {
        true if !report.receipt.problems.is_empty() => 1,
        true if !report.unjudged.is_empty() => 2,
        _ => 0,
    }))
}

/// How `files` stand in git. They are relative to `root`.
fn statuses(root: &Path, files: &[String]) -> Git {
    let query = GitQuery { dir: ".".to_owned(), paths: Some(files.to_vec()), history: None };
    fetch::git::ask_moved(&query, &|need| Fetcher::default().fetch(need), |path| root.join(path))
}
