//! Reads only the end of a long transcript, which holds the task and the calls before it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use anyhow::{Result, ensure};
use turnproof_core::LOOK_BACK;
use turnproof_core::session::Session;
use turnproof_core::transcript::{Harness, Item, Record};

use super::{buffered, feed, read_start, size};

const FIRST_END_BYTES: u64 = 256 << 10;
const GROWTH: u64 = 4;
/// Read beyond the look back, since calls differ in size and the oldest call's task is needed whole.
const SPARE_CALLS: usize = LOOK_BACK / 5;
/// Fewer calls than this say little about the size of the others.
const FEW_CALLS: usize = 8;
/// An end may prove too short, so it is tried only if it leaves out this much, and a quarter of the file.
const MIN_LEFT_OUT: u64 = 512 << 10;
/// A session says where and how it began within its first rows.
const HEAD_BYTES: u64 = 256 << 10;

/// Sessions of longer and longer ends of a transcript, as long as that saves time. There
/// are none of a file that is short, compressed or faulty: reading it whole will tell what is wrong.
///
/// Each numbers its lines from the start of its end. See [`Self::lines_left_out`].
pub struct Ends {
    path: PathBuf,
    file: BufReader<File>,
    size: u64,
    harness: Option<Harness>,
    next_length: u64,
    /// Where the latest end starts.
    start: u64,
    /// Counts the lines before that start, while a long end is being parsed.
    counting: Option<JoinHandle<Option<u64>>>,
}

impl Ends {
    pub fn open(path: &Path, harness: Option<Harness>) -> Option<Self> {
        let file = buffered(path).ok()?;
        Some(Self {
            size: size(file.get_ref()).ok()?,
            path: path.to_owned(),
            file,
            harness,
            next_length: FIRST_END_BYTES,
            start: 0,
            counting: None,
        })
    }

    /// How many lines come before the latest end. The log names the line of each stop.
    pub fn lines_left_out(self) -> Option<u64> {
        match self.counting {
            Some(counting) => counting.join().ok()?,
            None => lines_before(&self.path, self.start),
        }
    }

    fn end(&mut self, length: u64) -> Result<Session> {
        let left_out = self.size.saturating_sub(length);
        ensure!(left_out >= MIN_LEFT_OUT.max(self.size / 4), "it is as quick to read it all");
        self.file.rewind()?;
        let mut session = read_start(&mut self.file.by_ref().take(HEAD_BYTES), self.harness)?;
        ensure!(session.can_seek(), "its first rows do not say where and how it began");
        let within_line = self.file.seek(SeekFrom::Start(left_out))?;
        self.start = within_line + self.file.skip_until(b'\n')? as u64;
        if length > FIRST_END_BYTES {
            let (path, start) = (self.path.clone(), self.start);
            self.counting = thread::Builder::new().spawn(move || lines_before(&path, start)).ok();
        }
        session.seek(self.start, 0);
        feed(&mut session, &mut self.file, &mut |_| {}, &mut |_| {})?;
        self.next_length = longer(self.size - within_line, session.record()?);
        Ok(session)
    }
}

impl Iterator for Ends {
    type Item = Session;

    fn next(&mut self) -> Option<Session> {
        self.end(self.next_length).ok()
    }
}

fn lines_before(path: &Path, start: u64) -> Option<u64> {
    let (mut head, mut lines) = (buffered(path).ok()?.take(start), 0);
    while let chunk @ [_, ..] = head.fill_buf().ok()? {
        lines += memchr::memchr_iter(b'\n', chunk).count() as u64;
        let length = chunk.len();
        head.consume(length);
    }
    Some(lines)
}

/// What to read if `length` bytes, which gave `record`, are too few: enough for the task and the
/// look back, going by the size of the calls so far.
fn longer(length: u64, record: &Record) -> u64 {
    let calls = record.items().iter().filter_map(Item::call).count();
    let wanted = record.task.calls as usize + LOOK_BACK + SPARE_CALLS;
    if calls >= wanted {
        // Something else is missing, which may lie anywhere.
        return length * GROWTH;
    }
    (length * wanted as u64 / calls.max(FEW_CALLS) as u64).max(length + length / 2)
}
