//! `turnproof check`: judges the last turn of a transcript, and changes nothing.

mod explain;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use turnproof_core::host::{Credential, Need};
use turnproof_core::log::{Body, SkipReason};
use turnproof_core::paths::RecordedPath;
use turnproof_core::policy::Policy;
use turnproof_core::session::assess_with;
use turnproof_core::stop::{Stop, Verdict};
use turnproof_core::transcript::Harness;
use turnproof_core::verdict::{Action, Decision, Facts};

use crate::fetch::{Fetcher, Repository};
use crate::home::{self, Home};
use crate::terminal::{self, Terminal};
use crate::{clock, jev, transcript};

/// Judge the last turn of a transcript
///
/// Writes no log, calls no model and runs no command. Exits 0 for a pass or a warning, 1 for a
/// steer and 2 for an error.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof check session.jsonl --explain
  turnproof check session.jsonl --repo . --json
  turnproof check session.jsonl --jev-request")]
pub struct Args {
    /// A transcript. For OpenCode an export, its database, or DATABASE#SESSION
    file: PathBuf,
    /// Print the decision as one JSON object
    #[arg(long)]
    json: bool,
    /// Show the claims and the evidence that the decision rests on
    #[arg(long)]
    explain: bool,
    /// Use this policy alone, instead of the one in force here
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Take git facts from this working tree, as if the session had run in it
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Print the body that would be sent to Jev, and send nothing
    #[arg(long, conflicts_with = "explain")]
    jev_request: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    decision: &'a Decision,
    harness: Option<Harness>,
    /// The transcript's line that holds the final message.
    line: Option<u64>,
    skipped: Option<SkipReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    facts: Option<&'a Facts>,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let repo = args.repo.as_deref().map(home::real_path);
    if let Some(repo) = &repo {
        ensure!(repo.is_dir(), "--repo {}: no such directory", repo.display());
    }
    let cwd = repo.clone().map_or_else(std::env::current_dir, Ok)?;
    let in_force = home.policy(&cwd);
    let mut policy = match &args.policy {
        Some(path) => Policy::load(&[super::policy::given(path)?], &cwd.to_string_lossy()),
        None => in_force.clone(),
    };
    policy.protect_like(&in_force);
    policy.presume_yes();
    policy.problems.iter().for_each(|problem| terminal::warning(problem));

    let unreadable = || format!("cannot read {}", args.file.display());
    let mut session = transcript::read(&args.file, None).with_context(unreadable)?;
    let record = session.record().with_context(unreadable)?;
    ensure!(record.harness.is_some(), "{}: {}", unreadable(), transcript::NO_ROW);

    policy.protect_like(&home.policy_at(record.root.as_deref()));
    let then = record.root.clone().unwrap_or_else(|| cwd.to_string_lossy().into_owned());
    let recorded = RecordedPath::new(&then);
    let repository = match &repo {
        None => Repository::Declined,
        Some(repo) if home::local(&then).is_some_and(|then| then.starts_with(repo)) => {
            Repository::InPlace
        }
        Some(now) => Repository::Moved { then: &recorded, now },
    };
    let fetcher = Fetcher { repository, ..Fetcher::reading(record, &args.file) };
    let stop = Stop {
        is_past: !matches!(repository, Repository::InPlace),
        now: clock::now(),
        seed: clock::seed(),
        cwd: Some(then),
        jev: args.jev_request.then(jev::settings),
        secrets: jev::secrets(&home),
        ..Stop::default()
    };
    let verdict = assess_with(record, &stop, &policy, &mut |need| fetcher.fetch(need));

    if args.jev_request {
        match jev_request(verdict, &fetcher) {
            Some(body) => out.verbatim(&(body + "\n"))?,
            None => terminal::warning(
                "nothing would be sent: the stop was skipped, the turn made no tool call, or the \
                 policy leaves Jev out",
            ),
        }
        return Ok(ExitCode::SUCCESS);
    }

    let assessment = verdict.assessment();
    let report = Report {
        decision: &assessment.map(|assessment| assessment.decision.clone()).unwrap_or_default(),
        harness: record.harness,
        line: assessment.and_then(|assessment| assessment.line),
        skipped: verdict.rows.iter().find_map(|row| match &row.body {
            Body::Skip(skip) => Some(skip.reason),
            _ => None,
        }),
        facts: assessment.filter(|_| args.explain).map(|assessment| &assessment.facts),
    };
    if args.json {
        out.json(&report)?;
    } else {
        write!(out, "{}", explain::report(&report))?;
    }
    Ok(ExitCode::from(u8::from(verdict.action == Action::Steer)))
}

/// Drives the follow-up as far as its request to Jev. `fetcher` declines any other request.
fn jev_request(verdict: Verdict, fetcher: &Fetcher<'_>) -> Option<String> {
    fetcher.follow(verdict.follow_up?).find_map(|step| match step.need? {
        Need::Http(request) if request.credential == Credential::Jev => Some(request.body),
        _ => None,
    })
}
