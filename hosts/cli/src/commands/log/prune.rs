//! `turnproof log prune`: deletes whole months of this machine's log.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::Serialize;
use serde_json::json;

use crate::clock;
use crate::home::{Home, real_path};
use crate::logbook::{Logbook, Sources};
use crate::terminal::{self, Terminal, count};

/// Delete old months of the log, after saying what would go
#[derive(clap::Args)]
pub struct Args {
    /// Months that ended before this date, or this long ago: 2026-06-01, 90d, 6mo, 1y
    #[arg(long, value_name = "WHEN", value_parser = clock::parse_moment)]
    older_than: i64,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Only say what would go
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Month {
    path: PathBuf,
    bytes: u64,
    stops: usize,
    labelled: usize,
}

pub fn run(args: Args, home: &Home, out: &mut Terminal) -> Result<ExitCode> {
    let cutoff = args.older_than.min(clock::now());
    let old =
        home.log_files()?.into_iter().filter(|path| end(path).is_some_and(|end| end <= cutoff));
    let book = Logbook::open(home, &Sources::default())?;
    let months = old.map(|path| Month::read(&book, path)).collect::<Result<Vec<_>>>()?;
    if !args.json {
        for Month { path, bytes, stops, labelled } in &months {
            let (path, stops) = (terminal::path(path), count(*stops, "stop"));
            writeln!(out, "{path}: {stops}, {labelled} labelled, {} kB", bytes.div_ceil(1000))?;
        }
    }
    let delete = !months.is_empty() && !args.dry_run && (args.yes || agrees(months.len())?);
    for Month { path, .. } in months.iter().filter(|_| delete) {
        std::fs::remove_file(path).with_context(|| format!("cannot delete {}", path.display()))?;
    }
    match (args.json, delete) {
        (true, _) => out.json(&json!({"deleted": delete, "months": months}))?,
        (false, true) => writeln!(out, "Deleted {}.", count(months.len(), "month"))?,
        (false, false) if months.is_empty() => {
            writeln!(out, "No whole month is that old. Try a later --older-than.")?
        }
        (false, false) => writeln!(out, "Nothing was deleted.")?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Month {
    fn read(book: &Logbook, path: PathBuf) -> Result<Self> {
        let file = real_path(&path);
        let stops: Vec<_> =
            book.log.stops().filter(|stop| book.file_at(stop.location) == file).collect();
        Ok(Self {
            bytes: path.metadata()?.len(),
            stops: stops.len(),
            labelled: stops.iter().filter(|stop| stop.later.label.is_some()).count(),
            path,
        })
    }
}

/// When a file's month ended. `None` for a file that turnproof did not name.
fn end(path: &Path) -> Option<i64> {
    let first: Date = format!("{}-01", path.file_stem()?.to_str()?).parse().ok()?;
    let next = first.checked_add(1.month()).ok()?;
    Some(Offset::UTC.to_timestamp(next.into()).ok()?.as_millisecond())
}

fn agrees(months: usize) -> Result<bool> {
    ensure!(io::stdin().is_terminal(), "nothing was deleted: add --yes to delete without asking");
    Ok(terminal::confirm(&format!("Delete {} for good?", count(months, "month")))?)
}
