//! Streams a transcript file into the core, whether it is plain or compressed.

pub mod database;
mod ends;
mod reference;

pub use self::ends::Ends;
pub use self::reference::{ReplayedStop, TranscriptRef, WhichStops};

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use turnproof_core::session::Session;
use turnproof_core::transcript::{Harness, MAX_TRANSCRIPT_BYTES, ReadError, Record};

use crate::files;

/// What is wrong with a file whose format the core could not begin to tell.
const NO_ROW: &str =
    "it holds no complete row, one JSON object ending in a line feed. Save all of the run's output";

const CHUNK_BYTES: usize = 32 << 10;
const START_CHUNK_BYTES: u64 = 8 << 10;
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// How a run's record ends.
#[derive(Clone, Copy, PartialEq)]
pub enum RunEnd {
    Whole,
    /// In the middle of a row, a turn or a compressed frame. A hook sees this while the harness writes.
    CutShort,
}

/// Reads a whole transcript. With no `harness`, the format is told from its rows.
pub fn read(path: &Path, harness: Option<Harness>) -> Result<Session> {
    replay(path, harness, &mut |_| {})
}

/// Like [`read`], and calls `at_stop` at each stop but the last, which the session then holds.
pub fn replay(
    path: &Path,
    harness: Option<Harness>,
    at_stop: &mut dyn FnMut(&Record),
) -> Result<Session> {
    let mut session = Session::new(harness);
    check_size(path)?;
    feed(&mut session, &mut open_strictly(path)?, &mut |_| {}, at_stop)?;
    session.finish(at_stop)?;
    Ok(session)
}

/// The folder in which a session began, from its first rows. `None` for a subagent's log.
pub fn first_folder(path: &Path) -> Option<String> {
    let mut session = read_start(&mut open(path).ok()?, None).ok()?;
    let record = session.record().ok()?;
    record.root.clone().filter(|_| record.context.subagent != Some(true))
}

/// Reads until the rows have said where and how the session began.
fn read_start(source: &mut impl Read, harness: Option<Harness>) -> Result<Session> {
    let mut session = Session::new(harness);
    while !session.can_seek()
        && let chunk @ [_, ..] = &files::read_up_to(&mut *source, START_CHUNK_BYTES)?[..]
    {
        session.feed(chunk)?;
    }
    Ok(session)
}

/// Refuses at once what the core would refuse only after reading it.
fn size(file: &File) -> Result<u64> {
    let size = file.metadata()?.len();
    ensure!(size <= MAX_TRANSCRIPT_BYTES, ReadError::TooLarge);
    Ok(size)
}

/// The same by a file's name. Whatever else is wrong with the file shows when it is opened.
pub fn check_size(path: &Path) -> Result<()> {
    files::open(path).iter().try_for_each(|file| size(file).map(drop))
}

fn feed(
    session: &mut Session,
    source: &mut dyn BufRead,
    on_read: &mut dyn FnMut(u64),
    at_stop: &mut dyn FnMut(&Record),
) -> Result<RunEnd> {
    loop {
        let chunk = match source.fill_buf() {
            Ok([]) => return Ok(RunEnd::Whole),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(RunEnd::CutShort),
            chunk => chunk?,
        };
        session.replay(chunk, at_stop)?;
        let length = chunk.len();
        source.consume(length);
        on_read(length as u64);
    }
}

/// A transcript's bytes, as far as they have been written.
pub fn open(path: &Path) -> io::Result<impl Read + use<>> {
    open_strictly(path).map(Growing)
}

/// A transcript's bytes, decompressed if need be. A database stands for its latest session.
/// Reading a half-written frame fails with [`ErrorKind::UnexpectedEof`].
fn open_strictly(path: &Path) -> io::Result<Box<dyn BufRead>> {
    if let Some(session) = database::session(path) {
        return Ok(Box::new(io::Cursor::new(session?)));
    }
    if database::is_database(path) {
        let latest = database::sessions(path)?.into_iter().next();
        return open_strictly(&latest.ok_or(io::Error::other("it holds no session"))?.path);
    }
    decompress(buffered(path)?)
}

fn decompress(mut source: impl BufRead + 'static) -> io::Result<Box<dyn BufRead>> {
    let start = source.fill_buf()?;
    let decoder: Box<dyn Read> = if start.starts_with(ZSTD_MAGIC) {
        Box::new(zstd::Decoder::with_buffer(source)?)
    } else if start.starts_with(GZIP_MAGIC) {
        Box::new(flate2::bufread::MultiGzDecoder::new(source))
    } else {
        return Ok(Box::new(source));
    };
    Ok(Box::new(BufReader::with_capacity(CHUNK_BYTES, decoder)))
}

fn buffered(path: &Path) -> io::Result<BufReader<File>> {
    Ok(BufReader::with_capacity(CHUNK_BYTES, files::open(path)?))
}

/// Frames that are still being appended. A half-written last one ends the stream, as a
/// half-written last line does.
struct Growing<R>(R);

impl<R: Read> Read for Growing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(0),
            Err(error) => Err(io::Error::new(error.kind(), format!("cannot unpack it: {error}"))),
            read => read,
        }
    }
}
