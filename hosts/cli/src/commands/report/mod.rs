//! `turnproof report`: whether the steers were right, and whether Jev would have been.

pub mod layout;
mod machines;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use turnproof_core::log::Skipped;
use turnproof_core::log::report::{Report, WatchReport};
use turnproof_core::log::stats::Costs;

use self::layout::Layout;
use super::log::selection::{Selected, Selection};
use crate::home::Home;
use crate::logbook::{Logbook, Sources};
use crate::terminal::{BOLD, Terminal, count, paint};

/// Say whether turnproof is worth having, which models and rules do worst, and what it costs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof report --since 30d
  turnproof report --log team/ --wrong-continue 10 --json")]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    query: Query,
}

// The options that the review page shares. A doc comment here would become the command's help.
#[derive(clap::Args)]
pub struct Query {
    /// The cost of letting the agent stop when the work is not done
    #[arg(long, value_name = "COST", default_value = "1", value_parser = cost)]
    wrong_stop: f64,
    /// The cost of sending the agent back when it is
    #[arg(long, value_name = "COST", default_value = "3", value_parser = cost)]
    wrong_continue: f64,
    #[command(flatten)]
    selection: Selection,
}

/// What `--json` prints.
#[derive(Serialize)]
pub struct Figures {
    #[serde(flatten)]
    report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    watch: Option<WatchReport>,
    machines: Vec<machines::Machine>,
    skipped: Skipped,
}

impl Query {
    pub fn figures(&self, book: &Logbook) -> Result<Figures> {
        let Selected { stops, watched } = self.selection.select(book)?;
        let costs = Costs { wrong_stop: self.wrong_stop, wrong_continue: self.wrong_continue };
        Ok(Figures {
            report: Report::new(&stops, book.projects(), costs),
            watch: WatchReport::new(&watched),
            machines: machines::read(book),
            skipped: book.log.skipped,
        })
    }
}

fn cost(text: &str) -> Result<f64, &'static str> {
    let cost = text.parse().ok().filter(|cost| *cost > 0.0 && *cost <= 1e9);
    cost.ok_or("give a number above 0, and no more than a billion")
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let book = Logbook::open(&Home::locate()?, &args.sources)?;
    let figures = args.query.figures(&book)?;
    if args.json {
        out.json(&figures)?;
        return Ok(ExitCode::SUCCESS);
    }
    match figures.report.stops {
        0 => writeln!(out, "{}", args.query.selection.why_empty(&book)?)?,
        stops => writeln!(
            out,
            "{} ({} imported)",
            paint(BOLD, count(stops, "stop")),
            figures.report.imported
        )?,
    }
    Layout::new(&figures).sections().try_for_each(|section| section.print(out))?;
    Ok(ExitCode::SUCCESS)
}
