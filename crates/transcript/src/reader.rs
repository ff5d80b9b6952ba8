//! The way in: bytes to rows, rows to the right format.

use crate::error::{MAX_LINE_BYTES, ReadError};
use crate::event::{Context, Entry, Event, Harness};
use crate::format::{Format, Reading, RowError, Sink};
use crate::framing::{Lines, OnLine};
use crate::signs::Signs;
use crate::{claude_code, codex, copilot, dsh, gemini_cli, json, opencode, pi};

/// A file that shows no known row among this many is not a transcript.
const DETECTION_ROWS: u64 = 200;

/// How files begin that must be converted before they can be read.
const SIGNATURES: &[(&[u8], &str)] = &[
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\xff\xfe", "UTF-16"),
    (b"\xfe\xff", "UTF-16"),
];

/// Turns a transcript's bytes into events, a chunk at a time.
pub struct Reader {
    lines: Lines,
    rows: Rows,
    /// Once feeding has failed, the rest of the stream has no meaning.
    failure: Option<ReadError>,
}

impl Reader {
    /// Reads `harness`'s format, or with `None` whichever the first rows show.
    pub fn new(harness: Option<Harness>) -> Self {
        let rows = Rows { format: harness.map(open), ..Rows::default() };
        Self { lines: Lines::default(), rows, failure: None }
    }

    /// Whose transcript this is, once that is known.
    pub fn harness(&self) -> Option<Harness> {
        self.rows.format.as_ref().map(|(harness, _)| *harness)
    }

    /// Reads the lines that `chunk` completes. Chunks may be split anywhere.
    pub fn feed(&mut self, chunk: &[u8], emit: &mut dyn FnMut(Entry)) -> Result<(), ReadError> {
        self.advance(emit, |lines, on_line| lines.feed(chunk, on_line))
    }

    /// Leaves rows out. The next chunk starts a line, and has this many bytes and newlines before it.
    pub fn seek(&mut self, bytes: u64, newlines: u64) {
        self.lines.seek(bytes, newlines);
        self.rows.adrift = true;
    }

    /// Catches up at a stop or at the end of the file: reads a last line that lacks only its
    /// newline. Feeding may go on afterwards.
    ///
    /// Fails if there were rows and none was understood. An empty transcript is not an error.
    pub fn flush(&mut self, emit: &mut dyn FnMut(Entry)) -> Result<(), ReadError> {
        self.advance(emit, Lines::flush)?;
        self.rows.flush(self.lines.unfinished(), emit)
    }

    fn advance(
        &mut self,
        emit: &mut dyn FnMut(Entry),
        step: impl FnOnce(&mut Lines, &mut OnLine<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        if self.failure.is_none() {
            let mut on_line = |number, line: &[u8]| self.rows.read(number, line, emit);
            self.failure = step(&mut self.lines, &mut on_line).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }
}

type Opened = (Harness, Box<dyn Format + Send>);

fn open(harness: Harness) -> Opened {
    let format: Box<dyn Format + Send> = match harness {
        Harness::ClaudeCode => Box::<claude_code::ClaudeCode>::default(),
        Harness::Codex => Box::<codex::Codex>::default(),
        Harness::GeminiCli => Box::<gemini_cli::GeminiCli>::default(),
        Harness::Dsh => Box::<dsh::Dsh>::default(),
        Harness::Copilot => Box::<copilot::Copilot>::default(),
        Harness::Pi => Box::<pi::Pi>::default(),
        Harness::Opencode => Box::<opencode::Opencode>::default(),
    };
    (harness, format)
}

#[derive(Default)]
struct Rows {
    format: Option<Opened>,
    known: Context,
    count: u64,
    any_understood: bool,
    any_foreign: bool,
    /// Rows were left out, and the format has not found its place again.
    adrift: bool,
    /// Damaged lines that came before the format was known.
    damaged: Vec<u64>,
    /// The lines so far of a file that is one indented object, as OpenCode exports and Gemini CLI once wrote.
    document: Vec<u8>,
}

impl Rows {
    fn read(
        &mut self,
        number: u64,
        line: &[u8],
        emit: &mut dyn FnMut(Entry),
    ) -> Result<(), ReadError> {
        let may_be_document =
            matches!(self.format, None | Some((Harness::GeminiCli | Harness::Opencode, _)));
        if !self.document.is_empty() || (self.count == 0 && line == b"{" && may_be_document) {
            if self.document.len() + line.len() > MAX_LINE_BYTES {
                return Err(ReadError::LineTooLong { line: 1 });
            }
            self.document.extend_from_slice(line);
            return Ok(());
        }
        self.count += 1;
        if self.count == 1 {
            check_signature(line)?;
        }
        // Another harness may run this one's hook, so its name on the hook proves nothing.
        if !self.any_understood && self.count <= DETECTION_ROWS {
            let stranger = json::object::<Signs<'_>>(&json::lossy(line)).stranger();
            stranger.map_or(Ok(()), |name| Err(ReadError::Unsupported(name)))?;
        }
        if self.format.is_none() {
            self.detect(number, &json::lossy(line), emit)?;
        }
        let Some((_, format)) = &mut self.format else { return Ok(()) };
        self.adrift = self.adrift && !format.picks_up_at(line);
        if self.adrift || format.skips(line) {
            return Ok(());
        }
        let mut out = Sink { line: number, time: None, known: &mut self.known, emit };
        match read_row(format.as_mut(), &json::lossy(line), &mut out) {
            Ok(Reading::Understood) => self.any_understood = true,
            Ok(Reading::Skipped) => {}
            Ok(Reading::Foreign) => self.any_foreign = true,
            Err(RowError::Damaged) => {
                self.any_foreign = true;
                out.time = None;
                out.push(Event::Lost);
            }
            Err(RowError::Fatal(error)) => return Err(error),
        }
        Ok(())
    }

    fn detect(
        &mut self,
        number: u64,
        row: &str,
        emit: &mut dyn FnMut(Entry),
    ) -> Result<(), ReadError> {
        self.format = json::object::<Signs<'_>>(row).harness().map(open);
        if self.format.is_some() {
            for line in self.damaged.drain(..) {
                emit(Entry { line, time: None, event: Event::Lost });
            }
        } else if self.count >= DETECTION_ROWS {
            return Err(ReadError::UnknownFormat);
        } else if !json::is_valid(row) {
            self.damaged.push(number);
        }
        Ok(())
    }

    fn flush(&mut self, unfinished: &[u8], emit: &mut dyn FnMut(Entry)) -> Result<(), ReadError> {
        if !self.document.is_empty() {
            // Its closing brace may lack a newline. Unlike a log, half of one tells nothing.
            let document = [&self.document, unfinished].concat();
            if !json::is_valid(&json::lossy(&document)) {
                return Err(ReadError::UnknownFormat);
            }
            self.document = Vec::new();
            self.read(1, &document, emit)?;
        }
        if self.count == 0 {
            check_signature(unfinished)?;
        }
        let Some((harness, _)) = &self.format else {
            let empty = self.count == 0 && matches!(unfinished, [] | [b'{', ..]);
            return if empty { Ok(()) } else { Err(ReadError::UnknownFormat) };
        };
        if self.any_foreign && !self.any_understood {
            return Err(ReadError::NotUnderstood { harness: *harness, rows: self.count });
        }
        Ok(())
    }
}

fn read_row(format: &mut dyn Format, row: &str, out: &mut Sink<'_>) -> Result<Reading, RowError> {
    if !row.starts_with('{') {
        return if json::is_valid(row) { Ok(Reading::Foreign) } else { Err(RowError::Damaged) };
    }
    format.read(row, out)
}

fn check_signature(start: &[u8]) -> Result<(), ReadError> {
    let found = SIGNATURES.iter().find(|(magic, _)| start.starts_with(magic));
    found.map_or(Ok(()), |(_, name)| Err(ReadError::NotPlainText(name)))
}
