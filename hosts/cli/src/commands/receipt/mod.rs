//! `turnproof receipt`: what the record of a session shows was checked, done and left over.

mod checkout;
mod print;
mod sessions;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use turnproof_core::host::{Answer, Git, GitQuery, Need};
use turnproof_core::receipt::Receipt;
use turnproof_core::redact::{Limit, Redacted, Redactor};

use self::checkout::Checkout;
use self::sessions::{About, Gathered, Purpose};
use crate::fetch::{Fetcher, Repository};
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
/// Reads no message, runs no command and writes nothing.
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
    let Gathered { sessions: found, unjudged } = match &args.file {
        Some(file) => sessions::read(&home, file, Purpose::FinishedRun)?,
        None if args.branch => Checkout::here()?.on_branch(&home)?,
        None => Checkout::here()?.latest(&home)?,
    };
    let mut patterns = home.policy(&std::env::current_dir()?).secret_patterns;
    patterns.extend(found.iter().flat_map(|it| it.secret_patterns.clone()));
    let redactor = Redactor::new(jev::secrets(&home)).with_patterns(&patterns);
    let root = found.last().and_then(|it| it.root.clone());
    let (sessions, ledgers) = found.into_iter().map(|it| (it.about, it.ledger)).unzip();
    let receipt = Receipt::new(ledgers, &redactor, |files| differing(root.as_deref()?, files));
    let report = Report {
        sessions: redactor.value(&sessions, |_| Limit::chars(1000)),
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

/// Those of `files`, below `root`, that differ from git's latest commit.
fn differing(root: &Path, files: &[String]) -> Option<Vec<String>> {
    let whole = |file: &String| root.join(file).to_string_lossy().into_owned();
    let paths = Some(files.iter().map(whole).collect());
    let query = GitQuery { dir: root.to_string_lossy().into_owned(), paths, history: None };
    let fetcher = Fetcher { repository: Repository::InPlace, ..Fetcher::default() };
    let Answer::Git(git @ Git::Known { .. }) = fetcher.fetch(&Need::Git(query)) else {
        return None;
    };
    let differs = |file: &&String| !git.status_of(&whole(file)).is_settled();
    Some(files.iter().filter(differs).cloned().collect())
}
