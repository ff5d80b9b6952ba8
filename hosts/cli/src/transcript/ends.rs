//! Reads only the end of a long transcript, which is all that most stops turn on.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::thread;

use anyhow::{Result, ensure};
use turnproof_core::session::Session;
use turnproof_core::transcript::Harness;

use super::{buffered, feed, size};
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

struct Transcript<'a> {
    path: &'a Path,
    file: BufReader<File>,
    size: u64,
    harness: Option<Harness>,
    /// Where the last end began, and the newlines before that.
    counted: Option<(u64, u64)>,
}

impl<'a> Transcript<'a> {
    fn open(path: &'a Path, harness: Option<Harness>) -> Result<Self> {
        let file = buffered(path)?;
        Ok(Self { path, size: size(file.get_ref())?, file, harness, counted: None })
    }

    fn end(&mut self, length: u64) -> Result<Session> {
        ensure!(length.max(HEAD_BYTES) <= self.size / 2, "it is as quick to read it all");
        let mut session = self.head()?;
        let within_line = self.file.seek(SeekFrom::Start(self.size - length))?;
        let start = within_line + self.file.skip_until(b'\n')? as u64;
        let newlines = self.newlines_before(start)?;
        self.counted = Some((start, newlines));
        session.seek(start, newlines);
        self.file.seek(SeekFrom::Start(start))?;
        feed(&mut session, &mut self.file, &mut |_| {})?;
        session.record()?;
        Ok(session)
    }

    fn head(&mut self) -> Result<Session> {
        let mut session = Session::new(self.harness);
        self.file.rewind()?;
        for _ in 0..HEAD_BYTES / HEAD_STEP {
            session.feed(&files::read_up_to(&mut self.file, HEAD_STEP)?)?;
            if session.can_seek() {
                return Ok(session);
            }
        }
        anyhow::bail!("its first rows do not say where and how it began")
    }

    /// The log names the line of each stop, so lines are counted even where they are not read.
    /// That is most of the work on a long file, and two threads share it.
    fn newlines_before(&mut self, end: u64) -> io::Result<u64> {
        if let Some((later, before_that)) = self.counted {
            return Ok(before_that.saturating_sub(newlines(&mut self.file, end..later)?));
        }
        let (path, middle) = (self.path, end / 2);
        thread::scope(|scope| {
            let first_half = move || newlines(&mut buffered(path)?, 0..middle);
            let first = thread::Builder::new().spawn_scoped(scope, first_half)?;
            let second = newlines(&mut self.file, middle..end)?;
            Ok(first.join().map_err(|_| io::Error::other("the count broke"))?? + second)
        })
    }
}

fn newlines(file: &mut BufReader<File>, range: Range<u64>) -> io::Result<u64> {
    file.seek(SeekFrom::Start(range.start))?;
    let (mut source, mut count) = (file.take(range.end.saturating_sub(range.start)), 0);
    while let chunk @ [_, ..] = source.fill_buf()? {
        count += memchr::memchr_iter(b'\n', chunk).count() as u64;
        let length = chunk.len();
        source.consume(length);
    }
    Ok(count)
}
