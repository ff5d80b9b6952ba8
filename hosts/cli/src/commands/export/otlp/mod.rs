//! Sends exported rows as OpenTelemetry log records, in OTLP's JSON over HTTP.
//!
//! The journal says which records the receiver lacks. They go in batches, and a record enters the
//! journal only when the receiver has answered that it took the batch.

mod journal;
mod receiver;
mod record;
mod settings;

use std::io::Write;

use anyhow::{Context, Result, bail};
use turnproof_core::text::count;

use self::journal::Journal;
pub use self::journal::Resend;
use self::receiver::{Receiver, Reply};
use self::record::LogRecord;
use self::settings::Settings;
use super::ExportRow;
use crate::home::Home;
use crate::terminal::{self, Terminal};

/// What came of one run's records.
#[derive(Default)]
struct Tally {
    accepted: usize,
    rejected: usize,
    /// The receiver's words about the latest rejection.
    reason: String,
}

/// With no `url`, the address comes from OpenTelemetry's variables.
pub fn send(
    home: &Home,
    url: Option<&str>,
    resend: Option<Resend>,
    rows: impl Iterator<Item = ExportRow>,
    out: &mut Terminal,
) -> Result<()> {
    if let Some(switch) = settings::turned_off_by() {
        return Ok(writeln!(out, "Sent nothing, because of {switch}. Unset it to send.")?);
    }
    let settings = Settings::read(url)?;
    let mut journal = Journal::open(home, &settings.url)?;
    let rows: Vec<_> = rows.collect();
    let records: Vec<_> = rows.iter().flat_map(|row| journal.to_send(row, resend)).collect();

    let mut tally = Tally::default();
    let delivered = deliver(&records, &settings, &mut journal, &mut tally);
    let in_doubt = rows.iter().filter(|row| journal.is_in_doubt(row)).count();
    if in_doubt > 0 {
        terminal::warning(&format!(
            "the receiver may lack some of {}: it rejected a part of their batches, and did not \
             say which. `--resend rejected` sends them again",
            count(in_doubt, "record")
        ));
    }
    let sent = count(tally.accepted, "record");
    delivered.with_context(|| format!("sent {sent}, and the same command sends the rest"))?;
    if tally.rejected > 0 {
        let Tally { rejected, reason, .. } = tally;
        bail!(
            "sent {sent}, and the receiver rejected {rejected}: {reason}. Mend that, and run this again"
        );
    }
    let rest = if in_doubt == 0 { " The receiver has all the rest." } else { "" };
    Ok(writeln!(out, "Sent {sent}.{rest}")?)
}

/// Goes on after a rejected batch, so that records which a receiver will never take, such as very
/// old ones, do not hold up the later ones.
fn deliver(
    mut records: &[LogRecord],
    settings: &Settings,
    journal: &mut Journal,
    tally: &mut Tally,
) -> Result<()> {
    let receiver = Receiver::new(settings);
    let mut batch_size = settings.batch_size;
    let mut last_warning = None;
    while !records.is_empty() {
        let (batch, rest) = records.split_at(batch_size.min(records.len()));
        let (rejected, reason) = match receiver.post(&record::request(batch, &settings.resource))? {
            Reply::TooLarge if batch.len() > 1 => {
                batch_size = batch.len() / 2;
                continue;
            }
            Reply::TooLarge => (1, Some("even one record is too large for it (413)".to_owned())),
            Reply::Invalid(reason) => (batch.len(), Some(reason)),
            Reply::Read { rejected, message } => (rejected.min(batch.len()), message),
        };
        // A batch of which nothing was stored stays out of the journal, for the next run.
        if rejected < batch.len() {
            journal.note(batch, rejected > 0).context("cannot note what the receiver accepted")?;
        }
        tally.accepted += batch.len() - rejected;
        tally.rejected += rejected;
        if rejected > 0 {
            tally.reason = reason.unwrap_or_else(|| "it gives no reason".to_owned());
        } else if let Some(warning) = reason.filter(|new| last_warning.as_ref() != Some(new)) {
            terminal::warning(&format!("the receiver says: {warning}"));
            last_warning = Some(warning);
        }
        records = rest;
    }
    Ok(())
}
