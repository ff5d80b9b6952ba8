//! Cuts a stream of bytes into rows, wherever its chunks were split.
//!
//! A row is a line. Where the reader expects that a file may hold whole JSON documents, a row is
//! also each object of such a document's long list: see [`document`].

mod document;

use self::document::DocumentCutter;
use crate::error::{MAX_LINE_BYTES, MAX_TRANSCRIPT_BYTES, ReadError};
use crate::json;

/// The buffer that a long row needed is given back down to this size.
const KEPT_BUFFER_BYTES: usize = 1 << 20;

/// A host hands over raw bytes, and files that were joined may have one of these on any line.
const BOM: &[u8] = b"\xef\xbb\xbf";

/// One row of a transcript.
#[derive(Clone, Copy)]
pub struct RawRow<'a> {
    /// The line on which it starts.
    pub line: u64,
    /// Trimmed, and never empty.
    pub bytes: &'a [u8],
    /// Whether it is one of several that were cut out of a document.
    pub in_document: bool,
}

/// Takes the rows.
pub trait Consumer {
    /// Whether a line that starts with a bracket may open a document. Plain lines are cut faster.
    fn expects_documents(&self) -> bool;

    fn row(&mut self, row: RawRow<'_>) -> Result<(), ReadError>;

    /// A document that was cut into rows ends on this line, with its closing bracket or without.
    fn document_ends(&mut self, line: u64, is_whole: bool) -> Result<(), ReadError>;
}

#[derive(Default)]
pub struct Framer {
    /// The start of a line whose newline has not come yet.
    partial: Vec<u8>,
    document: Option<DocumentCutter>,
    newlines: u64,
    bytes: u64,
}

impl Framer {
    pub fn feed(&mut self, mut chunk: &[u8], to: &mut dyn Consumer) -> Result<(), ReadError> {
        self.bytes += chunk.len() as u64;
        if self.bytes > MAX_TRANSCRIPT_BYTES {
            return Err(ReadError::TooLarge);
        }
        while !chunk.is_empty() {
            if let Some(document) = &mut self.document {
                let Some(rest) = document.feed(chunk, &mut self.newlines, to)? else { break };
                (self.document, chunk) = (None, rest);
            } else if let Some(start) = self.opens_document(chunk, to) {
                self.partial.clear();
                (self.document, chunk) = (Some(DocumentCutter::default()), start);
            } else {
                chunk = self.line(chunk, to)?;
            }
        }
        Ok(())
    }

    /// Goes on at the start of a later line, with this many bytes and newlines before it.
    pub fn seek(&mut self, bytes: u64, newlines: u64) {
        *self = Self { newlines, bytes, ..Self::default() };
    }

    /// Delivers a last line that lacks only its newline. A half-written one waits for its rest.
    pub fn flush(&mut self, to: &mut dyn Consumer) -> Result<(), ReadError> {
        let line = trim(&self.partial);
        if line.starts_with(b"{") && json::is_valid(&json::lossy(line)) {
            self.deliver_partial(to)?;
        }
        Ok(())
    }

    /// What has come of the row that is still being written.
    pub fn unfinished(&self) -> &[u8] {
        self.document.as_ref().map_or(trim(&self.partial), DocumentCutter::unfinished)
    }

    /// The members that the unfinished row has so far, as a whole object.
    pub fn unfinished_members(&self) -> Option<String> {
        self.document.as_ref()?.members_so_far()
    }

    /// The rest of `chunk` from a bracket, if only blanks stand before it on its line.
    fn opens_document<'a>(&self, chunk: &'a [u8], to: &dyn Consumer) -> Option<&'a [u8]> {
        if !to.expects_documents() {
            return None;
        }
        let is_blank = |byte: &u8| b" \t\r".contains(byte) || BOM.contains(byte);
        let start = &chunk[chunk.iter().position(|byte| !is_blank(byte))?..];
        (matches!(start[0], b'{' | b'[') && self.partial.iter().all(is_blank)).then_some(start)
    }

    /// Takes `chunk` up to its first newline, and gives the rest.
    fn line<'a>(&mut self, chunk: &'a [u8], to: &mut dyn Consumer) -> Result<&'a [u8], ReadError> {
        let end = memchr::memchr(b'\n', chunk);
        if self.partial.len() + end.unwrap_or(chunk.len()) > MAX_LINE_BYTES {
            return Err(ReadError::LineTooLong { line: self.newlines + 1 });
        }
        let Some(end) = end else {
            self.partial.extend_from_slice(chunk);
            return Ok(&[]);
        };
        if self.partial.is_empty() {
            self.deliver(&chunk[..end], to)?;
        } else {
            self.partial.extend_from_slice(&chunk[..end]);
            self.deliver_partial(to)?;
        }
        self.newlines += 1;
        Ok(&chunk[end + 1..])
    }

    fn deliver_partial(&mut self, to: &mut dyn Consumer) -> Result<(), ReadError> {
        self.deliver(&self.partial, to)?;
        self.partial.clear();
        self.partial.shrink_to(KEPT_BUFFER_BYTES);
        Ok(())
    }

    fn deliver(&self, line: &[u8], to: &mut dyn Consumer) -> Result<(), ReadError> {
        match trim(line) {
            [] => Ok(()),
            bytes => to.row(RawRow { line: self.newlines + 1, bytes, in_document: false }),
        }
    }
}

fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix(BOM).unwrap_or(line).trim_ascii()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lists each row after its line, and each document's end.
    impl Consumer for Vec<String> {
        fn expects_documents(&self) -> bool {
            true
        }

        fn row(&mut self, row: RawRow<'_>) -> Result<(), ReadError> {
            self.push(format!("{} {}", row.line, json::lossy(row.bytes)));
            Ok(())
        }

        fn document_ends(&mut self, _: u64, is_whole: bool) -> Result<(), ReadError> {
            self.push(if is_whole { "end" } else { "broken" }.into());
            Ok(())
        }
    }

    fn rows(text: &str) -> Vec<String> {
        let in_chunks_of = |size| {
            let (mut framer, mut rows) = (Framer::default(), Vec::new());
            text.as_bytes().chunks(size).for_each(|chunk| framer.feed(chunk, &mut rows).unwrap());
            rows
        };
        assert_eq!(in_chunks_of(1), in_chunks_of(text.len()));
        in_chunks_of(1)
    }

    #[test]
    fn a_transcript_past_the_limit_is_refused() {
        let mut framer = Framer { bytes: MAX_TRANSCRIPT_BYTES - 1, ..Framer::default() };
        assert_eq!(framer.feed(b"\n", &mut Vec::new()), Ok(()));
        assert_eq!(framer.feed(b"\n", &mut Vec::new()), Err(ReadError::TooLarge));
    }

    #[test]
    fn an_array_gives_a_row_for_each_object() {
        let array = "\u{feff}[\n  {\"a\": \"] \\\" }\"},\n  7, \"{\",\n  {\n \"b\": [{}]\n  }\n]\n";
        assert_eq!(rows(array), [r#"2 {"a":"] \" }"}"#, r#"4 {"b":[{}]}"#, "end"]);
    }

    #[test]
    fn an_object_gives_the_members_around_its_list_as_rows() {
        let object = r#"{"v":[1],"steps":[{"n":1}],"subagent_trajectories":[{"n":2}],"z":3}"#;
        let expected = [
            r#"1 {"v":[1],"steps":[]}"#,
            r#"1 {"n":1}"#,
            r#"1 {"":0,"subagent_trajectories":[]}"#,
            r#"1 {"":0,"z":3}"#,
            "end",
        ];
        assert_eq!(rows(object), expected);
    }

    #[test]
    fn text_that_only_starts_like_json_swallows_no_row() {
        for text in
            ["[INFO] go", "{", "[", "{\n  call(\"a", "{\"a\":\"torn", "{\"a\":{", "[1/3] \""]
        {
            let rows = rows(&format!("{text}\n{{\"n\":1}}\n{{\"n\":2}}\n"));
            let whole = rows.iter().filter(|row| row.contains(" {\"n\":"));
            assert_eq!(whole.count(), 2, "{rows:?}");
        }
    }
}
