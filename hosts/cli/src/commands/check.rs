//! `turnproof check`: judges one stop of a transcript, and changes nothing.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use turnproof_core::log::SkipReason;
use turnproof_core::transcript::Harness;
use turnproof_core::verdict::{Decision, Facts};

use super::why::judge::{Judged, Options, judge};
use super::why::page::{self, Detail};
use crate::gate::{Grade, Unjudged};
use crate::home::Home;
use crate::terminal::{self, Terminal};
use crate::transcript::TranscriptRef;

/// Judge the last stop of a transcript, or the one on a line
///
/// Writes no log, calls no model and runs no command. Exits 0 for a pass or a warning, 1 if the
/// findings call for a steer, and 2 for an error or a stop that could not be judged.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof check session.jsonl --explain
  turnproof check session.jsonl:412            A stop that `turnproof audit` named
  turnproof check session.jsonl --repo . --json
  turnproof check session.jsonl --jev-request")]
pub struct Args {
    /// A transcript, or - for standard input. For OpenCode an export, its database, or DATABASE#SESSION
    #[arg(value_name = "FILE[:LINE]")]
    file: TranscriptRef,
    /// Print the decision as one JSON object
    #[arg(long)]
    json: bool,
    /// Show the claims and the evidence that the decision rests on
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    options: Options,
    /// Print the body that would be sent to Jev, and send nothing
    #[arg(long, conflicts_with = "explain")]
    jev_request: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    decision: &'a Decision,
    verdict: Grade,
    unjudged: Option<Unjudged>,
    runs: usize,
    harness: Option<Harness>,
    /// The transcript's line that holds the final message.
    line: Option<u64>,
    skipped: Option<SkipReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    facts: Option<&'a Facts>,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let judged = judge(&Home::locate()?, &args.file, &args.options, args.jev_request)?;
    let grade = judged.grade();
    let Judged { ref verdict, unjudged, harness, runs, ref jev_request } = judged;

    if args.jev_request {
        match jev_request {
            Some(body) => out.verbatim(&format!("{body}\n"))?,
            None => terminal::warning(
                "nothing would be sent: the stop was skipped, the turn made no tool call, or the \
                 policy leaves Jev out. `turnproof check --explain` shows the stop",
            ),
        }
        return Ok(ExitCode::SUCCESS);
    }

    let assessment = verdict.assessment();
    let report = Report {
        decision: &assessment.map(|assessment| assessment.decision.clone()).unwrap_or_default(),
        verdict: grade,
        unjudged,
        runs,
        harness,
        line: assessment.and_then(|assessment| assessment.line),
        skipped: judged.skipped(),
        facts: assessment.filter(|_| args.explain).map(|assessment| &assessment.facts),
    };
    if args.json {
        out.json(&report)?;
    } else {
        let detail = if args.explain { Detail::Whole } else { Detail::Outcome };
        write!(out, "{}", page::of_transcript(&judged, detail))?;
    }
    Ok(grade.exit_code())
}
