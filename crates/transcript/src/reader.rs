//! The way in: bytes to rows, rows to the right format.

use crate::error::ReadError;
use crate::event::{Context, Event, Harness, RecordedEvent};
use crate::format::{Format, RowStatus, Sink};
use crate::framing::{Consumer, Framer, RawRow};
use crate::signs::{self, Schema};
use crate::{atif, claude_code, codex, copilot, dsh, gemini_cli, json, opencode, pi};

/// A file that shows no known row within both of these limits is not a transcript.
const DETECTION_ROWS: u64 = 200;
const DETECTION_BYTES: usize = 256 << 10;

/// How files begin that must be converted before they can be read.
const SIGNATURES: &[(&[u8], &str)] = &[
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\xff\xfe", "UTF-16"),
    (b"\xfe\xff", "UTF-16"),
];

/// What a file is, going by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recognised {
    /// A transcript in a format that is read.
    Transcript,
    /// An agent's transcript in a format that is not read, which has this name.
    Unsupported(&'static str),
    Other,
}

/// Tells what a file is from its first bytes, of which 256 KiB are enough.
pub fn recognise(head: &[u8]) -> Recognised {
    // Windows PowerShell redirects output as UTF-16. It counts as a transcript, so that reading it
    // gives the error that names the encoding.
    if let [0xff, 0xfe, wide @ ..] | [0xfe, 0xff, wide @ ..] = head {
        let is_ascii = |byte: &u8| *byte != 0 && byte.is_ascii();
        return recognise(&wide.iter().copied().filter(is_ascii).collect::<Vec<_>>());
    }
    let mut reader = Reader::new(None);
    for chunk in head.chunks(4 << 10) {
        if let Err(ReadError::Unsupported(name)) = reader.feed(chunk, &mut |_| {}) {
            return Recognised::Unsupported(name);
        }
        if reader.state.any_understood {
            return Recognised::Transcript;
        }
    }
    // The first row may be longer than `head`.
    let members = reader.framer.unfinished_members().unwrap_or_default();
    match reader.state.detect(&members) {
        Err(ReadError::Unsupported(name)) => Recognised::Unsupported(name),
        Ok(Some(_)) => Recognised::Transcript,
        _ if reader.harness().is_some() => Recognised::Transcript,
        _ => Recognised::Other,
    }
}

/// Turns a transcript's bytes into events, a chunk at a time.
pub struct Reader {
    framer: Framer,
    state: FileState,
    /// Once feeding has failed, the rest of the stream has no meaning.
    failure: Option<ReadError>,
}

impl Reader {
    /// Reads `harness`'s format, or with `None` whichever the first rows show.
    pub fn new(harness: Option<Harness>) -> Self {
        let format = harness.map(|harness| open(Schema::Session(harness)));
        let state = FileState { format, ..FileState::default() };
        Self { framer: Framer::default(), state, failure: None }
    }

    /// Whose transcript this is, once that is known.
    pub fn harness(&self) -> Option<Harness> {
        self.state.schema().map(Schema::harness)
    }

    /// Reads the rows that `chunk` completes. Chunks may be split anywhere.
    pub fn feed(
        &mut self,
        chunk: &[u8],
        emit: &mut dyn FnMut(RecordedEvent),
    ) -> Result<(), ReadError> {
        self.advance(emit, |framer, rows| framer.feed(chunk, rows))
    }

    /// Whether this is a harness's own log of one row a line, so that rows can be left out.
    pub fn can_seek(&self) -> bool {
        self.state.schema().is_some_and(Schema::is_session_file)
            && self.state.open_document.is_none()
    }

    /// Leaves rows out. The next chunk starts a line, and has this many bytes and newlines before it.
    pub fn seek(&mut self, bytes: u64, newlines: u64) {
        self.framer.seek(bytes, newlines);
        self.state.is_resuming = true;
    }

    /// Catches up at a stop or at the end of the file: reads a last line that lacks only its
    /// newline. Feeding may go on afterwards.
    ///
    /// Fails if there were rows and none was understood. An empty transcript is not an error.
    pub fn flush(&mut self, emit: &mut dyn FnMut(RecordedEvent)) -> Result<(), ReadError> {
        self.advance(emit, Framer::flush)?;
        self.state.check_end(self.framer.unfinished())
    }

    /// After a [`flush`](Self::flush), whether the bytes end in the middle of a row, or of a turn
    /// that would have been closed by a row.
    pub fn is_cut_short(&self) -> bool {
        self.framer.unfinished().starts_with(b"{") || self.state.is_mid_turn()
    }

    fn advance(
        &mut self,
        emit: &mut dyn FnMut(RecordedEvent),
        step: impl FnOnce(&mut Framer, &mut dyn Consumer) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        if self.failure.is_none() {
            self.failure =
                step(&mut self.framer, &mut Dispatcher { state: &mut self.state, emit }).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }
}

type OpenFormat = (Schema, Box<dyn Format + Send>);

fn open(schema: Schema) -> OpenFormat {
    let format: Box<dyn Format + Send> = match schema {
        Schema::Session(Harness::ClaudeCode) => Box::<claude_code::ClaudeCode>::default(),
        Schema::Session(Harness::Codex) => Box::<codex::Codex>::default(),
        Schema::Session(Harness::GeminiCli) => Box::<gemini_cli::GeminiCli>::default(),
        Schema::Session(Harness::Dsh) => Box::<dsh::Dsh>::default(),
        Schema::Session(Harness::Copilot) => Box::<copilot::Copilot>::default(),
        Schema::Session(Harness::Pi) | Schema::PiRows => Box::<pi::Pi>::default(),
        Schema::Session(Harness::Opencode) => Box::<opencode::Opencode>::default(),
        Schema::ClaudeStream => Box::<claude_code::ClaudeStream>::default(),
        Schema::CodexExec => Box::<codex::ExecStream>::default(),
        Schema::Atif(harness) | Schema::Session(harness @ Harness::Other) => {
            Box::new(atif::Atif::new(harness))
        }
    };
    (schema, format)
}

/// What the rows so far have shown.
#[derive(Default)]
struct FileState {
    format: Option<OpenFormat>,
    known: Context,
    /// How many rows there have been.
    count: u64,
    /// The size of the rows that came before the format was known.
    unknown_bytes: usize,
    /// Damaged lines among those rows.
    damaged: Vec<u64>,
    /// The format has taken a row for one of its own, if only for one of no interest.
    any_known: bool,
    any_understood: bool,
    any_foreign: bool,
    /// Rows were left out, and the format has not yet come to a line from which it can go on.
    is_resuming: bool,
    /// The line of the run's first row, while the document that holds the run has not been closed.
    open_document: Option<u64>,
}

impl FileState {
    fn schema(&self) -> Option<Schema> {
        self.format.as_ref().map(|(schema, _)| *schema)
    }

    fn is_mid_turn(&self) -> bool {
        self.format.as_ref().is_some_and(|(_, format)| format.is_mid_turn())
    }

    /// The format to open for `row`, which comes before any that was understood.
    fn detect(&self, row: &str) -> Result<Option<Schema>, ReadError> {
        // Only a logger's timestamp may stand before the row. Other text may be code that quotes one.
        let is_stamped = row.starts_with(|first: char| first.is_ascii_digit());
        let parsed = json::object(is_stamped.then(|| row_after_text(row)).flatten().unwrap_or(row));
        // This is asked even if the hook named a harness, since one harness may run another's hooks.
        refuse(signs::lookalike(parsed.root()))?;
        let found = signs::schema(parsed.root());
        match self.schema() {
            None if found.is_none() => {
                refuse(signs::unsupported(parsed.root()).or_else(|| signs::unsupported_text(row)))?;
                Ok(None)
            }
            None => Ok(found),
            // A harness that was named may also have written a stream, or be a trajectory's.
            Some(Schema::Session(_)) if !self.any_known => Ok(found.filter(|schema| {
                matches!(schema, Schema::ClaudeStream | Schema::CodexExec | Schema::Atif(_))
            })),
            Some(_) => Ok(None),
        }
    }

    fn check_end(&self, unfinished: &[u8]) -> Result<(), ReadError> {
        if let Some(line) = self.open_document {
            return Err(ReadError::Unfinished { line });
        }
        if self.count == 0 {
            check_signature(unfinished)?;
        }
        // Without this, all but the first row would pass for a last line that is half written.
        if memchr::memmem::find(unfinished, b"}\r{").is_some() {
            return Err(ReadError::NotPlainText("one line, with a carriage return after each row"));
        }
        let Some(schema) = self.schema() else {
            let is_empty = self.count == 0 && matches!(unfinished, [] | [b'{', ..]);
            return if is_empty { Ok(()) } else { Err(ReadError::UnknownFormat) };
        };
        if self.any_foreign && !self.any_understood {
            return Err(ReadError::NotUnderstood { harness: schema.harness(), rows: self.count });
        }
        Ok(())
    }
}

/// Hands each row to the format of the run that it belongs to.
struct Dispatcher<'a> {
    state: &'a mut FileState,
    emit: &'a mut dyn FnMut(RecordedEvent),
}

impl Consumer for Dispatcher<'_> {
    fn expects_documents(&self) -> bool {
        let is_certain = self.state.any_known || self.state.is_resuming;
        !(is_certain && self.state.schema().is_some_and(Schema::is_session_file))
    }

    fn row(&mut self, row: RawRow<'_>) -> Result<(), ReadError> {
        self.state.count += 1;
        if self.state.count == 1 {
            check_signature(row.bytes)?;
        }
        let is_early = self.state.format.is_none() || self.state.count <= DETECTION_ROWS;
        if is_early
            && !self.state.any_understood
            && let Some(schema) = self.state.detect(&json::lossy(row.bytes))?
        {
            self.begin(schema, row, false);
        }
        let Some(schema) = self.state.schema() else { return self.pass_unknown(row) };
        if self.read(row)? == RowStatus::Foreign && schema.may_be_in_a_log() {
            let text = json::lossy(row.bytes);
            let parsed = json::object(row_after_text(&text).unwrap_or(&text));
            refuse(signs::lookalike(parsed.root()))?;
            if let Some(next) = signs::schema(parsed.root()) {
                self.begin(next, row, true);
                self.read(row)?;
            }
        }
        Ok(())
    }

    fn document_ends(&mut self, line: u64, is_whole: bool) -> Result<(), ReadError> {
        let FileState { format, known, open_document, .. } = self.state;
        match (format, open_document.take()) {
            (_, Some(line)) if !is_whole => return Err(ReadError::Unfinished { line }),
            (Some((_, format)), Some(_)) => {
                format.end(&mut Sink { line, time: None, known, emit: self.emit });
            }
            _ => {}
        }
        Ok(())
    }
}

impl Dispatcher<'_> {
    /// Starts a run at `row`.
    fn begin(&mut self, schema: Schema, row: RawRow<'_>, follows_another: bool) {
        let state = &mut *self.state;
        let follows_a_crash = state.is_mid_turn();
        (state.format, state.known) = (Some(open(schema)), Context::default());
        state.open_document = row.in_document.then_some(row.line);
        let mut report = |line, event| (self.emit)(RecordedEvent { line, time: None, event });
        // The rest of the run before is missing, and its latest words may not be its answer.
        if follows_a_crash {
            report(row.line.saturating_sub(1), Event::Lost);
        }
        if follows_another || !schema.is_session_file() {
            report(row.line, Event::Run { harness: schema.harness() });
        }
        // What stands before a run in a log is no part of it.
        let damaged = std::mem::take(&mut state.damaged);
        if !schema.may_be_in_a_log() {
            damaged.into_iter().for_each(|line| report(line, Event::Lost));
        }
    }

    fn pass_unknown(&mut self, row: RawRow<'_>) -> Result<(), ReadError> {
        let state = &mut *self.state;
        state.unknown_bytes += row.bytes.len();
        if state.count >= DETECTION_ROWS && state.unknown_bytes > DETECTION_BYTES {
            return Err(ReadError::UnknownFormat);
        }
        if !json::is_valid(&json::lossy(row.bytes)) {
            state.damaged.push(row.line);
        }
        Ok(())
    }

    fn read(&mut self, row: RawRow<'_>) -> Result<RowStatus, ReadError> {
        let state = &mut *self.state;
        let Some((schema, format)) = &mut state.format else { return Ok(RowStatus::Foreign) };
        state.is_resuming = state.is_resuming && !format.picks_up_at(row.bytes);
        if state.is_resuming || format.skips(row.bytes) {
            state.any_known = true;
            return Ok(RowStatus::Skipped);
        }
        let mut out = Sink { line: row.line, time: None, known: &mut state.known, emit: self.emit };
        let text = json::lossy(row.bytes);
        let mut read = |row: &str| match json::parse(row) {
            Some(parsed) if parsed.root().is_object() => format.read(parsed.root(), &mut out),
            Some(_) => Ok(RowStatus::Foreign),
            None => Ok(RowStatus::Damaged),
        };
        // A line of a log may also be a script's own text, or the harness's standard error.
        let starts_a_row =
            text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
        let status = match &*text {
            line if starts_a_row || !schema.may_be_in_a_log() => read(line)?,
            line if let Some(row) = row_after_text(line) => read(row)?,
            line if is_part_of_a_row(line) => RowStatus::Damaged,
            _ => RowStatus::Skipped,
        };
        if status == RowStatus::Damaged {
            out.time = None;
            out.push(Event::Lost);
        }
        if matches!(status, RowStatus::Foreign | RowStatus::Damaged) {
            state.any_foreign = true;
        } else {
            if row.in_document && !state.any_known {
                state.open_document = Some(row.line);
            }
            state.any_known = true;
            state.any_understood |= status == RowStatus::Understood;
        }
        Ok(status)
    }
}

/// Whether a line is a row that has lost its start or its end, or the zeros that a crash leaves.
fn is_part_of_a_row(line: &str) -> bool {
    line.contains('\0')
        || line.contains(r#"{"type":"#)
        || (line.ends_with('}') && line.contains(r#"":""#))
}

/// The row that ends `line`, after a logger's timestamp or standard error that lacked its newline.
fn row_after_text(line: &str) -> Option<&str> {
    let starts = [line.find("{\""), line.find("{\"type\":")];
    starts.into_iter().flatten().map(|start| &line[start..]).find(|row| json::is_valid(row))
}

fn refuse(unsupported: Option<&'static str>) -> Result<(), ReadError> {
    unsupported.map_or(Ok(()), |name| Err(ReadError::Unsupported(name)))
}

fn check_signature(start: &[u8]) -> Result<(), ReadError> {
    let found = SIGNATURES.iter().find(|(magic, _)| start.starts_with(magic));
    found.map_or(Ok(()), |(_, name)| Err(ReadError::NotPlainText(name)))
}
