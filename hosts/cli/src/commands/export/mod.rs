//! `turnproof export`: the log without its text and its paths.

mod machine;
mod otlp;

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use turnproof_core::log::{Exported, MachineRow};

use super::log::selection::{Selected, Selection};
use crate::home::Home;
use crate::logbook::{Logbook, Sources};
use crate::terminal::Terminal;

/// Print the log with no text and no paths, so that it can be handed over
///
/// One JSON object a stop: its verdict, rules, status, outcome, label, Jev's numbers and model,
/// and ids for its project and this machine. Then one a project, which says how turnproof is set
/// up for it here.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  turnproof export --since 30d > team/ana.jsonl   For `turnproof report --log team/`
  turnproof export --otlp http://localhost:4318   To an OpenTelemetry collector")]
pub struct Args {
    /// Send what it does not have yet to this OTLP/HTTP receiver, as log records
    ///
    /// With no URL, the receiver is the one in OTEL_EXPORTER_OTLP_ENDPOINT. Headers, certificates
    /// and the rest come from OpenTelemetry's other variables.
    #[arg(long, value_name = "URL")]
    otlp: Option<Option<String>>,
    /// Also send records that were sent before
    #[arg(long, value_name = "WHICH", requires = "otlp")]
    resend: Option<otlp::Resend>,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ExportRow {
    Stop(Box<Exported>),
    Machine(MachineRow),
}

pub fn run(args: Args, out: &mut Terminal) -> Result<ExitCode> {
    let home = Home::locate()?;
    let book = Logbook::open(&home, &args.sources)?;
    let Selected { mut stops, mut watched } = args.selection.select(&book)?;
    stops.sort_by_key(|stop| (stop.time, &stop.id));
    watched.sort_by_key(|row| (row.time, &row.id));

    let machine = machine::id(&home)?;
    let mut machines: Vec<_> = book.log.machines.values().map(|(row, _)| row.clone()).collect();
    if book.is_own() {
        let only = args.selection.project.is_some().then_some(&stops[..]);
        machines = machine::rows(&home, &book, &machine, only)?;
    }
    machines.sort_by(|a, b| a.id.cmp(&b.id));

    let stops = stops.into_iter().chain(watched).map(|stop| {
        ExportRow::Stop(Box::new(Exported::of_stop(stop, book.projects().of(stop), &machine)))
    });
    let mut rows = stops.chain(machines.into_iter().map(ExportRow::Machine));
    match args.otlp {
        Some(url) => otlp::send(&home, url.as_deref(), args.resend, rows, out)?,
        None => rows.try_for_each(|row| out.json(&row))?,
    }
    Ok(ExitCode::SUCCESS)
}
