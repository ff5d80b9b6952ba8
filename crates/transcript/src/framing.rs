//! Cuts a stream of bytes into lines, wherever its chunks were split.

use crate::error::{MAX_LINE_BYTES, MAX_TRANSCRIPT_BYTES, ReadError};
use crate::json;

/// The buffer that a long line needed is given back down to this size.
const KEPT_BUFFER_BYTES: usize = 1 << 20;

/// A host hands over raw bytes, and files that were joined may have one of these on any line.
const BOM: &[u8] = b"\xef\xbb\xbf";

/// Takes a line's number and its bytes, which are trimmed and never empty.
pub type OnLine<'a> = dyn FnMut(u64, &[u8]) -> Result<(), ReadError> + 'a;

#[derive(Default)]
pub struct Lines {
    /// The start of a line whose newline has not come yet.
    partial: Vec<u8>,
    newlines: u64,
    bytes: u64,
}

impl Lines {
    pub fn feed(&mut self, mut chunk: &[u8], on_line: &mut OnLine<'_>) -> Result<(), ReadError> {
        self.bytes += chunk.len() as u64;
        if self.bytes > MAX_TRANSCRIPT_BYTES {
            return Err(ReadError::TooLarge);
        }
        while let Some(end) = memchr::memchr(b'\n', chunk) {
            self.admit(end)?;
            if self.partial.is_empty() {
                self.deliver(&chunk[..end], on_line)?;
            } else {
                self.partial.extend_from_slice(&chunk[..end]);
                self.deliver_partial(on_line)?;
            }
            self.newlines += 1;
            chunk = &chunk[end + 1..];
        }
        self.admit(chunk.len())?;
        self.partial.extend_from_slice(chunk);
        Ok(())
    }

    /// Goes on at the start of a later line, with this many bytes and newlines before it.
    pub fn seek(&mut self, bytes: u64, newlines: u64) {
        *self = Self { partial: Vec::new(), newlines, bytes };
    }

    /// Delivers a last line that lacks only its newline. A half-written one waits for its rest.
    pub fn flush(&mut self, on_line: &mut OnLine<'_>) -> Result<(), ReadError> {
        let line = self.unfinished();
        if line.starts_with(b"{") && json::is_valid(&json::lossy(line)) {
            self.deliver_partial(on_line)?;
        }
        Ok(())
    }

    /// What has come of the line that is still being written.
    pub fn unfinished(&self) -> &[u8] {
        trim(&self.partial)
    }

    fn admit(&self, more: usize) -> Result<(), ReadError> {
        if self.partial.len() + more > MAX_LINE_BYTES {
            return Err(ReadError::LineTooLong { line: self.newlines + 1 });
        }
        Ok(())
    }

    fn deliver_partial(&mut self, on_line: &mut OnLine<'_>) -> Result<(), ReadError> {
        self.deliver(&self.partial, on_line)?;
        self.partial.clear();
        self.partial.shrink_to(KEPT_BUFFER_BYTES);
        Ok(())
    }

    fn deliver(&self, line: &[u8], on_line: &mut OnLine<'_>) -> Result<(), ReadError> {
        match trim(line) {
            [] => Ok(()),
            line => on_line(self.newlines + 1, line),
        }
    }
}

fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix(BOM).unwrap_or(line).trim_ascii()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_past_the_limit_is_refused() {
        let mut lines = Lines { bytes: MAX_TRANSCRIPT_BYTES - 1, ..Lines::default() };
        assert_eq!(lines.feed(b"\n", &mut |_, _| Ok(())), Ok(()));
        assert_eq!(lines.feed(b"\n", &mut |_, _| Ok(())), Err(ReadError::TooLarge));
    }
}
