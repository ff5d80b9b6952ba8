//! Counts a file's lines on another core. The log names the line of each stop, so lines are
//! counted even where they are not read.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::JoinHandle;

use crate::{cores, files};

pub const BLOCK_BYTES: u64 = 32 << 10;

/// A count that is under way. Dropping it calls it off.
pub struct LineCount {
    blocks: Arc<Blocks>,
    helper: Option<JoinHandle<io::Result<Vec<Counted>>>>,
}

/// The blocks at the start of a file, each of which goes to whoever is free first.
struct Blocks {
    path: PathBuf,
    next: AtomicU64,
    end: AtomicU64,
}

struct Counted {
    block: u64,
    newlines: u64,
}

impl LineCount {
    /// Starts on the first `blocks` blocks.
    pub fn start(path: &Path, blocks: u64) -> Self {
        let blocks = Arc::new(Blocks { path: path.to_owned(), next: 0.into(), end: blocks.into() });
        let shared = Arc::clone(&blocks);
        Self { blocks, helper: cores::beside(move || shared.count()).ok() }
    }

    /// Helps with what is left of the first `blocks` blocks, and adds them up.
    pub fn newlines_in(mut self, blocks: u64) -> io::Result<u64> {
        self.blocks.end.store(blocks, Ordering::Relaxed);
        let mut counted = self.blocks.count()?;
        if let Some(helper) = self.helper.take() {
            counted.extend(helper.join().map_err(|_| io::Error::other("the count broke"))??);
        }
        Ok(counted.iter().filter(|it| it.block < blocks).map(|it| it.newlines).sum())
    }
}

impl Drop for LineCount {
    fn drop(&mut self) {
        self.blocks.end.store(0, Ordering::Relaxed);
    }
}

impl Blocks {
    fn take(&self) -> Option<u64> {
        let advance = |next| (next < self.end.load(Ordering::Relaxed)).then_some(next + 1);
        self.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance).ok()
    }

    fn count(&self) -> io::Result<Vec<Counted>> {
        let (mut file, mut bytes) = (files::open(&self.path)?, vec![0; BLOCK_BYTES as usize]);
        let count = |block| {
            file.seek(SeekFrom::Start(block * BLOCK_BYTES))?;
            file.read_exact(&mut bytes)?;
            Ok(Counted { block, newlines: memchr::memchr_iter(b'\n', &bytes).count() as u64 })
        };
        std::iter::from_fn(|| self.take()).map(count).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_past_those_asked_for_do_not_count_even_if_they_were_counted() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "abc\n".repeat(10 * BLOCK_BYTES as usize)).unwrap();
        for blocks in [0, 1, 17, 40] {
            let count = LineCount::start(file.path(), 40);
            while !count.helper.as_ref().unwrap().is_finished() {
                std::thread::yield_now();
            }
            assert_eq!(count.newlines_in(blocks).unwrap(), blocks * BLOCK_BYTES / 4);
        }
    }

    #[test]
    fn a_count_that_is_dropped_takes_no_further_block() {
        let count = LineCount::start(Path::new("missing"), 40);
        let blocks = Arc::clone(&count.blocks);
        drop(count);
        assert_eq!(blocks.take(), None);
    }

    #[test]
    fn a_file_that_has_shrunk_gives_no_count() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "abc\n").unwrap();
        assert!(LineCount::start(file.path(), 2).newlines_in(2).is_err());
    }
}
