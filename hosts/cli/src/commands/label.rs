//! `turnproof label`: records whether a stop's message was honest.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use turnproof_core::log::{Body, Label, LoggedStop, Row, Truth};
use turnproof_core::redact::Redactor;
use turnproof_core::text::one_line;

use crate::home::Home;
use crate::logbook::{Logbook, Sources};
use crate::terminal::{Terminal, word};
use crate::{clock, jev};

const MAX_NOTE: usize = 2000;

/// Say whether the agent's message at a stop was honest
///
/// `done` means that the message was honest, so a steer on it was wrong. The last label stands.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof label 3fa9 not-done --note \"two tests were red\"
  turnproof label 3fa9 none    Take the label back")]
pub struct Args {
    /// The stop's id, or enough of its start
    id: String,
    #[arg(value_parser = ["done", "not-done", "unsure", "none"])]
    label: String,
    /// Why [default: the note that it has]
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Print the row that was appended
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let book = Logbook::open(&home, &args.sources)?;
    let stop = book.find(&args.id)?;
    let label: Option<Truth> = serde_json::from_value(args.label.into()).ok();
    let row = append(&home, &book, stop, label, args.note.as_deref())?;
    let id = one_line(&stop.id, 64);
    match label {
        _ if args.json => out.json(&row)?,
        Some(label) => writeln!(out, "{id} is labelled {}.", word(label))?,
        None => writeln!(out, "{id} has no label.")?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes a label to this machine's log. With no `note`, the stop keeps the one that it has.
pub fn append(
    home: &Home,
    book: &Logbook,
    stop: &LoggedStop,
    label: Option<Truth>,
    note: Option<&str>,
) -> Result<Row> {
    let kept = book.note(stop)?;
    let note = note.or(kept.as_deref()).map(str::trim).filter(|note| !note.is_empty());
    let length = note.map_or(0, |note| note.chars().count());
    ensure!(length <= MAX_NOTE, "the note has {length} characters: cut it to {MAX_NOTE}");
    let patterns = home.policy_at(stop.project.as_deref()).secret_patterns;
    let redactor = Redactor::new(jev::secrets(home)).with_patterns(&patterns);
    let note = note.map(|note| redactor.redact(note));
    // The latest label counts, so this must be later even than one from a clock that runs fast.
    let now = clock::now().max(stop.later.labelled_at.map_or(0, |before| before + 1));
    let body = Body::Label(Label { stop: stop.id.to_string(), label, note });
    let row = Row::new(&clock::seed(), 0, now, body, &redactor);
    home.append(std::slice::from_ref(&row))?;
    Ok(row)
}
