//! A transcript as a command line names it, and the stops that the name stands for.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::de::IgnoredAny;
use turnproof_core::session::Session;
use turnproof_core::transcript::{ReadError, Recognised, Record, recognise};

use super::{CHUNK_BYTES, NO_ROW, RunEnd, check_size, decompress, feed, open_strictly};
use crate::terminal;

/// How much of a file is looked at to tell what it is. A loop's log may open with a long header.
const HEAD_BYTES: u64 = 256 << 10;

/// `FILE`, the `FILE:LINE` that `audit` prints, or `-` for standard input.
#[derive(Clone)]
pub struct TranscriptRef {
    pub path: PathBuf,
    /// Stands for the first stop on this line or after it.
    pub line: Option<u64>,
}

/// Which stops are wanted of a [`TranscriptRef`] that names no line.
#[derive(Clone, Copy, PartialEq)]
pub enum WhichStops {
    Every,
    LastOfEachRun,
}

/// A stop, or the end of a run, which is no stop if the run has no final message.
#[derive(Clone, Copy)]
pub struct ReplayedStop<'a> {
    pub record: &'a Record,
    /// `None` when the run goes on.
    pub ending: Option<RunEnd>,
}

/// A file of which only the start has been read.
pub struct OpenTranscript<'a> {
    reference: &'a TranscriptRef,
    head: Vec<u8>,
    rest: Box<dyn BufRead>,
    pub recognised: Recognised,
    session: Session,
}

impl From<OsString> for TranscriptRef {
    fn from(argument: OsString) -> Self {
        let mut path = PathBuf::from(argument);
        // `audit` prints the home as `~`, which a shell leaves alone between quotes.
        if let (Ok(rest), Some(home)) = (path.strip_prefix("~"), std::env::home_dir()) {
            path = home.join(rest);
        }
        let parts = path.to_str().and_then(|text| text.rsplit_once(':'));
        match parts.map(|(file, line)| (file, line.parse())) {
            // A file may really be called `run-10:30`.
            Some((file, Ok(line))) if !path.exists() => {
                Self { path: file.into(), line: Some(line) }
            }
            _ => Self::whole(path),
        }
    }
}

impl fmt::Display for TranscriptRef {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", terminal::path(&self.path))?;
        self.line.map_or(Ok(()), |line| write!(out, ":{line}"))
    }
}

impl TranscriptRef {
    pub fn whole(path: PathBuf) -> Self {
        Self { path, line: None }
    }

    pub fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn open(&self) -> Result<OpenTranscript<'_>> {
        let mut rest = if self.is_stdin() {
            decompress(BufReader::with_capacity(CHUNK_BYTES, io::stdin()))?
        } else {
            open_strictly(&self.path)?
        };
        let mut head = Vec::new();
        let read = rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head);
        let recognised = recognise(&head);
        match read {
            // A compressed file that is cut short says so again when the rest is read.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof && !head.is_empty() => {}
            read => drop(read?),
        }
        Ok(OpenTranscript { reference: self, head, rest, recognised, session: Session::new(None) })
    }
}

impl ReplayedStop<'_> {
    /// The line of the final message, or else of the last thing that happened.
    pub fn line(&self) -> Option<u64> {
        let message = self.record.final_message().map(|(item, _)| item);
        message.or(self.record.items().back()).map(|item| item.line)
    }
}

impl OpenTranscript<'_> {
    /// Whether the file is empty, or JSON that breaks off before it shows what it is.
    pub fn is_unfinished_json(&self) -> bool {
        (self.head.len() as u64) < HEAD_BYTES
            && serde_json::from_slice::<IgnoredAny>(&self.head).is_err_and(|error| error.is_eof())
    }

    /// See [`Session::keeping_all`].
    pub fn keeping_all(self) -> Self {
        Self { session: self.session.keeping_all(), ..self }
    }

    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// Reads the whole file, and calls `visit` at each stop that is wanted. `on_read` is told how
    /// many more bytes have been read.
    ///
    /// A line stands for several stops where they share it, as in a file that is all one line.
    pub fn replay(
        self,
        stops: WhichStops,
        on_read: &mut dyn FnMut(u64),
        visit: &mut dyn FnMut(ReplayedStop<'_>),
    ) -> Result<()> {
        let Self { reference, head, rest, recognised, mut session } = self;
        if let Recognised::Unsupported(format) = recognised {
            bail!(ReadError::Unsupported(format));
        }
        check_size(&reference.path)?;

        let (mut chosen_line, mut last_line) = (None, 0);
        let mut offer = |stop: ReplayedStop<'_>| {
            let is_wanted = match reference.line {
                Some(named) => {
                    last_line = stop.line().unwrap_or(0);
                    last_line >= named && *chosen_line.get_or_insert(last_line) == last_line
                }
                None => stops == WhichStops::Every || stop.ending.is_some(),
            };
            if is_wanted {
                visit(stop);
            }
        };
        let mut at_stop = |record: &Record| {
            offer(ReplayedStop { record, ending: record.has_ended.then_some(RunEnd::Whole) });
        };
        let is_empty = head.is_empty();
        let ending = feed(&mut session, &mut Cursor::new(head).chain(rest), on_read, &mut at_stop)?;
        session.finish(&mut at_stop)?;
        let ending = if session.is_cut_short() { RunEnd::CutShort } else { ending };
        let record = session.record()?;
        ensure!(record.harness.is_some() || is_empty, NO_ROW);
        offer(ReplayedStop { record, ending: Some(ending) });

        if let (Some(named), None) = (reference.line, chosen_line) {
            bail!(
                "it has no stop on line {named} or after it: the last is on line {last_line}. Leave out the line to judge that one"
            );
        }
        Ok(())
    }
}
