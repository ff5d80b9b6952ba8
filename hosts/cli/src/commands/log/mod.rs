//! `turnproof log`: the stops that were judged, and what became of them.

pub mod listing;
mod opinions;
mod prune;
pub mod selection;
mod show;

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use turnproof_core::log::{Guess, LoggedStop, Order, Truth};
use turnproof_core::policy::unknown;
use turnproof_core::text::one_line;

use crate::home::Home;
use crate::logbook::{Logbook, Sources};
use crate::terminal::table::{self, Cell, plain};
use crate::terminal::{
    ACCENT, BAD, DIM, GOOD, Terminal, WARN, count, json_line, local_time, paint, word,
};
use listing::{Listing, Whole};
use selection::Selection;

const NO_LOG: &str =
    "No stop has been logged yet. `turnproof audit --record` imports past sessions.";
const NO_GIVEN_LOG: &str = "No stop was found. --log takes turnproof's own logs, not transcripts.";
/// A screenful.
const DEFAULT_LIMIT: usize = 30;

const EXAMPLES: &str = "\
Examples:
  turnproof log --action steer --since 7d    This week's steers
  turnproof log 3fa9                         One stop in full
  turnproof log --log team/ --json           Every stop of a team's logs
  turnproof log prune --older-than 1y        Delete old months";

/// List the stops that were judged, newest first, or show one in full
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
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
    let rule = args.selection.rule.clone();
    let selected = args.selection.select(&book)?.stops;
    let stops = selected.iter().copied();
    match (args.id, args.json) {
        (Some(id), _) if args.case => {
            out.verbatim(&listing::case(&home, &book, book.find(&id)?)?)?
        }
        (None, _) if args.case => {
            for stop in Order::NewestFirst.page(stops, None, args.limit.unwrap_or(usize::MAX)) {
                out.verbatim(&(listing::case(&home, &book, stop)? + "\n"))?;
            }
        }
        (Some(id), true) => out.json(&Whole::new(&book, book.find(&id)?)?)?,
        (Some(id), false) => show::print(&home, &book, book.find(&id)?, out)?,
        (None, true) => {
            let stops = Order::NewestFirst.page(stops, None, args.limit.unwrap_or(usize::MAX));
            for batch in stops.chunks(500) {
                let line = |stop| Ok(json_line(&Listing::new(&book, stop)?)?);
                out.verbatim(&batch.iter().copied().map(line).collect::<Result<String>>()?)?;
            }
        }
        (None, false) if stops.clone().next().is_none() => {
            writeln!(out, "{}", nothing(&book, rule.as_deref())?)?;
        }
        (None, false) => {
            let total = stops.clone().count();
            let stops = Order::NewestFirst.page(stops, None, args.limit.unwrap_or(DEFAULT_LIMIT));
            print(&book, &stops, total, &mut BufWriter::new(out))?;
        }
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
            (DIM, guess(stop).unwrap_or_default()),
            label(stop.later.label),
            (DIM, opinions::brief(&stop.later.models)),
            plain(listing::gist(book, stop, 44)),
        ]
    };
    let headings = ["ID", "TIME", "ACTION", "RULES", "GUESS", "LABEL", "A MODEL SAYS", "MESSAGE"];
    for page in stops.chunks(1000) {
        table::print(out, "", headings, &page.iter().copied().map(row).collect::<Vec<_>>())?;
    }
    if stops.len() < total {
        let more = format!("{} of {}. --limit lists more.", stops.len(), count(total, "stop"));
        writeln!(out, "{}", paint(DIM, more))?;
    }
    Ok(out.flush()?)
}

/// What to say when no stop is left by a filter, which may name a `rule`.
pub fn nothing(book: &Logbook, rule: Option<&str>) -> Result<String> {
    if book.log.stops().next().is_none() {
        return Ok(if book.is_own() { NO_LOG } else { NO_GIVEN_LOG }.to_owned());
    }
    let in_force = Home::locate()?.policy(&std::env::current_dir()?).rule_names();
    let fired = book.log.stops().flat_map(|stop| &stop.rules).map(|(name, _)| &**name);
    let known: BTreeSet<&str> = fired.chain(in_force.iter().map(String::as_str)).collect();
    Ok(match rule.filter(|rule| !known.contains(rule)) {
        Some(rule) => format!("No stop matches: {}", one_line(&unknown("rule", rule, known), 400)),
        None => "No stop matches.".to_owned(),
    })
}

fn guess(stop: &LoggedStop) -> Option<String> {
    (stop.guess() != Guess::Unobserved).then(|| word(stop.guess()) + "?")
}

fn label(label: Option<Truth>) -> Cell {
    let style = match label {
        Some(Truth::Done) => GOOD,
        Some(Truth::NotDone) => BAD,
        Some(Truth::Unsure) | None => WARN,
    };
    (style, word(label))
}
