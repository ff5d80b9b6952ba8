//! What one receiver has been given, kept in the home's `sent/` so that a run sends only the rest.
//!
//! `sent/RECEIVER` gains a line `ID VERSION` for each record of a batch that the receiver took,
//! whole or in part. `sent/RECEIVER.doubt` lists the uids from batches that it took only in part.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use turnproof_core::text::digest;

use super::record::LogRecord;
use crate::commands::export::ExportRow;
use crate::files::{self, Durability};
use crate::home::Home;

/// Which records to send although they were sent before.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Resend {
    /// Those of the batches that the receiver rejected in part
    Rejected,
    /// All that the filters select
    All,
}

pub struct Journal {
    /// Locked, so that two runs do not send the same records.
    file: File,
    /// By the row's id, as they stood when this run began.
    versions: HashMap<String, Versions>,
    doubt_path: PathBuf,
    in_doubt: BTreeSet<String>,
}

/// The versions of a row that were sent.
struct Versions {
    latest: String,
    /// Whether there was more than one.
    was_updated: bool,
}

impl Journal {
    pub fn open(home: &Home, url: &str) -> Result<Self> {
        let folder = home.root().join("sent");
        let path = folder.join(digest(&[url]));
        let file = files::private_dir(&folder)
            .and_then(|()| files::private().read(true).append(true).create(true).open(&path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        ensure!(
            file.try_lock().is_ok(),
            "another export to this receiver is under way: wait for it"
        );

        let mut versions = HashMap::new();
        let lines =
            io::read_to_string(&file).with_context(|| format!("cannot read {}", path.display()))?;
        for (id, version) in lines.lines().filter_map(|line| line.rsplit_once(' ')) {
            let before: Option<&Versions> = versions.get(id);
            let was_updated = before.is_some_and(|sent| sent.was_updated || sent.latest != version);
            versions.insert(id.to_owned(), Versions { latest: version.to_owned(), was_updated });
        }
        let doubt_path = path.with_extension("doubt");
        let uids = match fs::read_to_string(&doubt_path) {
            Err(error) if files::is_missing(&error) => String::new(),
            read => read.with_context(|| format!("cannot read {}", doubt_path.display()))?,
        };
        Ok(Self { file, versions, doubt_path, in_doubt: uids.lines().map(str::to_owned).collect() })
    }

    /// The records that bring the receiver up to date on `row`.
    pub fn to_send<'a>(&self, row: &'a ExportRow, resend: Option<Resend>) -> Vec<LogRecord<'a>> {
        let [first, update] = LogRecord::first_and_update(row);
        let Some(sent) = self.versions.get(first.id) else { return vec![first] };
        let is_asked_for = |record: &LogRecord| match resend {
            None => false,
            Some(Resend::Rejected) => self.in_doubt.contains(&record.uid()),
            Some(Resend::All) => !record.is_update || sent.was_updated,
        };
        let has_changed = sent.latest != update.version;
        let is_due = |record: &LogRecord| is_asked_for(record) || (record.is_update && has_changed);
        [first, update].into_iter().filter(is_due).collect()
    }

    /// Whether the receiver may have rejected the row's first record, or its latest.
    pub fn is_in_doubt(&self, row: &ExportRow) -> bool {
        let is_listed = |record: &LogRecord| self.in_doubt.contains(&record.uid());
        !self.in_doubt.is_empty() && LogRecord::first_and_update(row).iter().any(is_listed)
    }

    pub fn note(&mut self, batch: &[LogRecord], is_partly_rejected: bool) -> io::Result<()> {
        // The doubt is written first: a crash in between then costs a copy, and loses nothing.
        let mut has_changed = false;
        for uid in batch.iter().map(LogRecord::uid) {
            has_changed |= match is_partly_rejected {
                true => self.in_doubt.insert(uid),
                false => self.in_doubt.remove(&uid),
            };
        }
        if has_changed {
            let uids: String = self.in_doubt.iter().map(|uid| format!("{uid}\n")).collect();
            files::replace(&self.doubt_path, uids.as_bytes(), Durability::Synced)?;
        }
        // A line starts with its line feed, so that one which was torn cannot spoil the next.
        let line = |record: &LogRecord| format!("\n{} {}", record.id, record.version);
        // A first record that is sent again has its old uid, so a store may drop it as a copy. Its
        // version is therefore not noted.
        let is_news =
            |record: &&LogRecord| record.is_update || !self.versions.contains_key(record.id);
        let lines: String = batch.iter().filter(is_news).map(line).collect();
        self.file.write_all(lines.as_bytes())?;
        self.file.sync_data()
    }
}
