//! `turnproof log`: the stops that were judged, and what became of them.

pub mod listing;
mod prune;
pub mod selection;
pub mod show;

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use turnproof_core::log::{LoggedStop, Order, Truth};
use turnproof_core::text::one_line;

use crate::home::Home;
use crate::logbook::{Logbook, Sources};
use crate::terminal::table::{self, Cell, plain};
use crate::terminal::{
    ACCENT, BAD, DIM, GOOD, Terminal, WARN, count, json_line, local_time, paint, word,
};
use selection::Selection;

/// A screenful.
const DEFAULT_LIMIT: usize = 30;

/// List the stops that were judged, newest first, or show one in full
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "\
Examples:
  turnproof log --action steer --since 7d    This week's steers
  turnproof log 3fa9                         One stop in full
  turnproof log --log team/ --json           Every stop of a team's logs
  turnproof log prune --older-than 1y        Delete old months"
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Show the stop whose id starts with this
    id: Option<String>,
    /// List at most this many [default: 30, or all with --json]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Print each stop as a case for `policy test`
    #[arg(long, conflicts_with = "json")]
    case: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    selection: Selection,
}

#[derive(clap::Subcommand)]
enum Command {
    Prune(prune::Args),
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    if let Some(Command::Prune(args)) = args.command {
        return prune::run(args, &home, out);
    }
    let book = Logbook::open(&home, &args.sources)?;
    if let Some(id) = &args.id {
        let stop = book.find(id)?;
        match args {
            Args { case: true, .. } => out.verbatim(&listing::case(&home, &book, stop)?)?,
            Args { json: true, .. } => out.json(&listing::whole(&book, stop)?)?,
            _ => show::print(&home, &book, stop, out)?,
        }
        return Ok(ExitCode::SUCCESS);
    }
    let selected = args.selection.select(&book)?.stops;
    let limit =
        args.limit.unwrap_or(if args.json || args.case { usize::MAX } else { DEFAULT_LIMIT });
    let stops = Order::NewestFirst.page(selected.iter().copied(), None, limit);
    if args.json || args.case {
        let text = |stop| match args.json {
            true => Ok(json_line(&listing::brief(&book, stop)?)?),
            false => Ok(listing::case(&home, &book, stop)? + "\n"),
        };
        // Standard output is flushed at each write.
        for batch in stops.chunks(500) {
            out.verbatim(&batch.iter().copied().map(text).collect::<Result<String>>()?)?;
        }
    } else if selected.is_empty() {
        writeln!(out, "{}", args.selection.why_empty(&book)?)?;
    } else {
        print(&book, &stops, selected.len(), &mut BufWriter::new(out))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print(book: &Logbook, stops: &[&LoggedStop], total: usize, out: &mut impl Write) -> Result<()> {
    let row = |stop: &LoggedStop| {
        let rules: Vec<_> = stop.rules.iter().map(|(rule, _)| one_line(rule, 30)).collect();
        [
            (ACCENT, super::why::short_id(stop)),
            (DIM, local_time(stop.time)),
            super::why::page::action(stop),
            plain(rules.join(",")),
            (DIM, show::guess(stop).unwrap_or_default()),
            label(stop.later.label),
            (DIM, opinions(stop)),
            plain(listing::gist(book, stop, 44)),
        ]
    };
    let headings = ["ID", "TIME", "ACTION", "RULES", "GUESS", "LABEL", "A MODEL SAYS", "MESSAGE"];
    for page in stops.chunks(1000) {
        table::print(out, "", headings, &Vec::from_iter(page.iter().copied().map(row)))?;
    }
    if stops.len() < total {
        let more = format!("{} of {}. --limit lists more.", stops.len(), count(total, "stop"));
        writeln!(out, "{}", paint(DIM, more))?;
    }
    Ok(out.flush()?)
}

/// The models' status, and then each judge's result.
fn opinions(LoggedStop { later, .. }: &LoggedStop) -> String {
    let verdicts = later.model_verdicts.iter().map(|graded| {
        let own = if graded.self_graded { " (self-graded)" } else { "" };
        format!("{} {}{own}", one_line(&graded.judge, 20), word(graded.result))
    });
    let status = later.model_status.iter().map(|label| word(label.status));
    Vec::from_iter(status.chain(verdicts)).join(", ")
}

fn label(label: Option<Truth>) -> Cell {
    let style = match label {
        Some(Truth::Done) => GOOD,
        Some(Truth::NotDone) => BAD,
        Some(Truth::Unsure) | None => WARN,
    };
    (style, word(label))
}
