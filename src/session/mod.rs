//! What a host drives: feed a transcript in, and ask for a verdict at each stop.

mod answering;
mod assess;
mod message;
mod state;
mod step;

pub use assess::{assess, assess_with, key, last_outcomes};
pub use message::is_behind;
pub use step::{watch, watch_with};

use turnproof_transcript::{
    Call, Event, Harness, ReadError, Reader, Record, RecordedEvent, Return,
};

/// One session of one agent.
pub struct Session {
    reader: Reader,
    record: Record,
}

impl Session {
    /// With no `harness`, the format is told from the first rows.
    pub fn new(harness: Option<Harness>) -> Self {
        Self { reader: Reader::new(harness), record: Record::default() }
    }

    /// Has the record keep the start of a long session too, up to 1 GiB.
    pub fn keeping_all(mut self) -> Self {
        self.record.keeps_all = true;
        self
    }

    /// Takes the next bytes of the harness's own transcript, split anywhere.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), ReadError> {
        self.replay(chunk, &mut |_| {})
    }

    /// Like [`feed`](Self::feed), and calls `at_stop` with the record as it stood at each stop
    /// that the transcript has moved past. The last stop is in [`record`](Self::record).
    ///
    /// A file may hold several runs, which [`Record::run`] tells apart. `at_stop` is also called at
    /// the end of each run but the last, even one that was interrupted and has no final message.
    pub fn replay(
        &mut self,
        chunk: &[u8],
        at_stop: &mut dyn FnMut(&Record),
    ) -> Result<(), ReadError> {
        let mut entries = Vec::new();
        let read = self.reader.feed(chunk, &mut |entry| entries.push(entry));
        self.take(entries, at_stop);
        read
    }

    /// The record of the rows that are complete. Unlike [`record`](Self::record), it ends no row.
    pub fn so_far(&self) -> &Record {
        &self.record
    }

    /// Whether enough has been fed to [`seek`](Self::seek): only its first rows say where and
    /// how a session began.
    pub fn can_seek(&self) -> bool {
        self.record.root.is_some() && self.record.task.number > 0 && self.reader.can_seek()
    }

    /// Leaves rows out. The next chunk starts a line, and has this many bytes and newlines before
    /// it. A verdict that turns on what was left out says so: see [`Verdict::wants_history`].
    pub fn seek(&mut self, bytes: u64, newlines: u64) {
        self.reader.seek(bytes, newlines);
        self.record.pass_over();
    }

    /// The record of all that has been fed. Feeding may go on afterwards.
    pub fn record(&mut self) -> Result<&Record, ReadError> {
        self.finish(&mut |_| {})?;
        Ok(&self.record)
    }

    /// Ends a [`replay`](Self::replay).
    pub fn finish(&mut self, at_stop: &mut dyn FnMut(&Record)) -> Result<(), ReadError> {
        let mut entries = Vec::new();
        self.reader.flush(&mut |entry| entries.push(entry))?;
        self.take(entries, at_stop);
        self.record.guess_root();
        Ok(())
    }

    /// After [`finish`](Self::finish), whether the transcript ends in the middle of a row or a turn.
    pub fn is_cut_short(&self) -> bool {
        self.reader.is_cut_short()
    }

    /// After the last chunk, takes the call that a post-tool hook was told of.
    pub fn catch_up(&mut self, call: Call, result: Return) -> Result<(), ReadError> {
        self.record()?;
        self.record.catch_up(call, result);
        Ok(())
    }

    /// For a host that knows from the harness's settings what the rows have not shown.
    pub fn mark_sandboxed(&mut self) {
        self.record.context.is_sandboxed = Some(true);
    }

    fn take(&mut self, entries: Vec<RecordedEvent>, at_stop: &mut dyn FnMut(&Record)) {
        self.record.harness = self.record.harness.or(self.reader.harness());
        for entry in entries {
            if self.record.stopped_before(&entry.event) {
                self.record.guess_root();
                self.record.has_ended = matches!(entry.event, Event::Run { .. });
                at_stop(&self.record);
            }
            self.record.push(entry);
        }
    }
}
