//! `turnproof why`: each claim of one stop, with its verdict and the reason.

pub mod explanation;
pub mod here;
pub mod judge;
mod layout;
pub mod page;
mod record;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use turnproof_core::log::{Body, LoggedStop, Row, SkipReason, millis};
use turnproof_core::text::one_line;

use self::explanation::Explanation;
use self::here::Here;
use self::judge::{Options, judge};
use self::page::Detail;
use crate::gate::Unjudged;
use crate::home::Home;
use crate::logbook::{Logbook, Sources};
use crate::terminal::{DIM, Terminal, WARN, local_time, paint, wrap};
use crate::transcript::TranscriptRef;

/// Show how a stop was judged: each claim, what it was held against, and the verdict
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof why                      The latest stop of this project
  turnproof why 3fa9                 A stop of the log
  turnproof why session.jsonl:412    A stop that `turnproof audit` named")]
pub struct Args {
    /// The start of a logged stop's id, or a transcript [default: the latest stop of this project]
    #[arg(value_name = "ID|FILE[:LINE]")]
    stop: Option<OsString>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    options: Options,
}

#[derive(Default, Serialize)]
struct Report<'a> {
    /// `None` for a stop that was read from a transcript.
    id: Option<&'a str>,
    line: Option<u64>,
    skipped: Option<SkipReason>,
    unjudged: Option<Unjudged>,
    /// The name of the failure that kept the hook from judging the stop.
    error: Option<&'a str>,
    #[serde(flatten)]
    explanation: Explanation,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let id = args.stop.as_ref().and_then(|stop| stop.to_str()).filter(|stop| is_an_id(stop));
    if let (Some(file), None) = (&args.stop, id) {
        show_transcript(&home, &file.clone().into(), &args, out)?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(
        args.options == Options::default(),
        "--policy and --repo are for a transcript. `turnproof policy replay` judges logged stops again"
    );
    let book = Logbook::open(&home, &args.sources)?;
    let stop = match id {
        Some(id) => book.find(id)?,
        None => {
            let here = Here::new()?;
            let judged = here.latest(book.log.stops());
            if let Some(row) = here.latest_unjudged(&book, judged)? {
                show_unjudged(&row, judged, args.json, out)?;
                return Ok(ExitCode::SUCCESS);
            }
            judged.context(
                "no stop of this project is in the log. Name a transcript or an id from `turnproof log`, \
                 or see whether the hook runs with `turnproof doctor`",
            )?
        }
    };
    let assessment = book.assessment(stop)?;
    if args.json {
        let explanation = Explanation::of_logged(&home, stop, &assessment);
        let (id, line) = (Some(&*stop.id), assessment.line);
        out.json(&Report { id, line, explanation, ..Report::default() })?;
    } else {
        write!(out, "{}", page::of_logged(&home, stop, &assessment, Detail::Claims))?;
        let next =
            format!("`turnproof log {}` shows the messages and the whole record.", short_id(stop));
        writeln!(out, "\n{}", paint(DIM, next))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Enough of a stop's id to type into another command.
pub fn short_id(stop: &LoggedStop) -> String {
    stop.id.chars().filter(char::is_ascii_graphic).take(8).collect()
}

/// A file that happens to be called `beef` is still a file.
fn is_an_id(argument: &str) -> bool {
    argument.chars().all(|c| c.is_ascii_hexdigit()) && !Path::new(argument).is_file()
}

fn show_transcript(
    home: &Home,
    file: &TranscriptRef,
    args: &Args,
    out: &mut Terminal,
) -> Result<()> {
    let judged = judge(home, file, &args.options, false)?;
    if !args.json {
        return Ok(write!(out, "{}", page::of_transcript(&judged, Detail::Claims))?);
    }
    let (assessment, skipped) = (judged.verdict.assessment(), judged.skipped());
    let explanation = assessment.map(Explanation::of_transcript).unwrap_or_else(|| Explanation {
        summary: skipped.map(page::skipped).unwrap_or_default(),
        ..Explanation::default()
    });
    let line = assessment.and_then(|assessment| assessment.line);
    out.json(&Report { line, skipped, unjudged: judged.unjudged, explanation, ..Report::default() })
}

/// Shows the row of a stop that was skipped or failed. `judged` is the last one before it that was not.
fn show_unjudged(
    row: &Row,
    judged: Option<&LoggedStop>,
    json: bool,
    out: &mut Terminal,
) -> Result<()> {
    let mut report = Report { id: Some(&row.id), ..Report::default() };
    let summary = &mut report.explanation.summary;
    if let Body::Skip(skip) = &row.body {
        (report.skipped, *summary) = (Some(skip.reason), page::skipped(skip.reason));
    } else if let Body::Error(failure) = &row.body {
        report.error = Some(&failure.error);
        *summary = format!(
            "The hook failed at this stop: {}. `turnproof doctor` looks for the cause.",
            one_line(&failure.message, 600)
        );
    }
    if json {
        return out.json(&report);
    }
    let time = local_time(millis(&row.time).unwrap_or_default());
    writeln!(out, "{}  {}\n", paint(WARN.bold(), "unjudged"), paint(DIM, time))?;
    writeln!(out, "{}", wrap(summary, 0))?;
    if let Some(id) = judged.map(short_id) {
        writeln!(out, "`turnproof why {id}` shows the last stop here that was judged.")?;
    }
    Ok(())
}
