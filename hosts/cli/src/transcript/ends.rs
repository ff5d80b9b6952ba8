//! Reads only the end of a long transcript, which is all that most stops turn on.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Result, ensure};
use turnproof_core::session::Session;
use turnproof_core::transcript::Harness;

use super::{CHUNK_BYTES, feed, size};
use crate::files;

const FIRST_END_BYTES: u64 = 256 << 10;
const GROWTH: u64 = 4;
/// A session says where and how it began within its first rows.
const HEAD_BYTES: u64 = 256 << 10;
const HEAD_STEP: u64 = 8 << 10;

/// Sessions of longer and longer ends of a transcript, while they are at most half of it. There
/// are none of a file that is short, compressed or faulty: reading it whole will tell what is wrong.
pub fn ends(path: &Path, harness: Option<Harness>) -> impl Iterator<Item = Session> {
    let mut transcript = Transcript::open(path, harness).ok();
    let lengths = std::iter::successors(Some(FIRST_END_BYTES), |length| length.checked_mul(GROWTH));
    lengths.map_while(move |length| transcript.as_mut()?.end(length).ok())
}

struct Transcript {
    file: File,
    size: u64,
    harness: Option<Harness>,
    /// Where the last end began, and the newlines before that.
    counted: Option<(u64, u64)>,
}

impl Transcript {
    fn open(path: &Path, harness: Option<Harness>) -> Result<Self> {
        let file = files::open(path)?;
        Ok(Self { size: size(&file)?, file, harness, counted: None })
    }

    fn end(&mut self, length: u64) -> Result<Session> {
        ensure!(length.max(HEAD_BYTES) <= self.size / 2, "it is as quick to read it all");
        let mut session = self.head()?;
        let within_line = self.size - length;
        let start = within_line + self.from(within_line)?.skip_until(b'\n')? as u64;
        let newlines = match self.counted {
            Some((later, newlines)) => newlines.saturating_sub(self.newlines(start, later)?),
            None => self.newlines(0, start)?,
        };
        self.counted = Some((start, newlines));
        session.seek(start, newlines);
        feed(&mut session, &mut self.from(start)?, &mut |_| {})?;
        session.record()?;
        Ok(session)
    }

    fn head(&self) -> Result<Session> {
        let mut session = Session::new(self.harness);
        (&self.file).rewind()?;
        for _ in 0..HEAD_BYTES / HEAD_STEP {
            session.feed(&files::read_up_to(&self.file, HEAD_STEP)?)?;
            if session.can_seek() {
                return Ok(session);
            }
        }
        anyhow::bail!("its first rows do not say where and how it began")
    }

    /// The log names the line of each stop, so lines are counted even where they are not read.
    fn newlines(&self, start: u64, end: u64) -> io::Result<u64> {
        let mut source = self.from(start)?.take(end.saturating_sub(start));
        let mut newlines = 0;
        while let chunk @ [_, ..] = source.fill_buf()? {
            newlines += memchr::memchr_iter(b'\n', chunk).count() as u64;
            let length = chunk.len();
            source.consume(length);
        }
        Ok(newlines)
    }

    fn from(&self, offset: u64) -> io::Result<BufReader<&File>> {
        (&self.file).seek(SeekFrom::Start(offset))?;
        Ok(BufReader::with_capacity(CHUNK_BYTES, &self.file))
    }
}
