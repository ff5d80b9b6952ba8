//! Cuts a JSON document into rows as it streams by, so that only one row is in memory at a time.
//!
//! | Document | Rows |
//! |---|---|
//! | `[A, B]` | `A`, `B` |
//! | `{"agent": X, "steps": [A, B], "notes": Y}` | `{"agent":X,"steps":[]}`, `A`, `B`, `{"":0,"notes":Y}` |
//! | Any other object | That object |
//!
//! A log mixes JSON with other text, and a line such as `[INFO] started` also begins with a
//! bracket. So a document is given up at the first sign that it is none.

use super::{Consumer, KEPT_BUFFER_BYTES, RawRow};
use crate::error::{MAX_LINE_BYTES, ReadError};
use crate::json;

/// The members in which documents keep their conversation.
const LISTS: &[&str] = &["\"steps\":", "\"messages\":", "\"trajectory\":", "\"history\":"];

/// A member that can be as long as a conversation, and is not read.
const UNREAD_LIST: &str = "\"subagent_trajectories\":";

/// Opens the row of the members that follow a list. The first of them comes with its comma, so a
/// dummy member has to stand before it.
const REOPENED: &[u8] = b"{\"\":0";

/// What JSON has outside strings, apart from brackets and blanks: numbers, and the letters of `true`,
/// `false`, `null` and Python's `NaN`.
const BARE_BYTES: &[u8] = b",:0123456789+-.eEtrufalsnN";

#[derive(Default)]
pub struct DocumentCutter {
    /// The row so far, without the blanks between its values.
    row: Vec<u8>,
    row_line: u64,
    /// The length of the row up to its latest member's colon.
    last_colon: usize,
    depth: usize,
    /// The list that is being cut into rows.
    list: Option<List>,
    has_given_rows: bool,
    quoting: Quoting,
    /// The latest byte outside a string that is no blank.
    previous: u8,
    is_at_line_start: bool,
}

#[derive(Clone, Copy)]
struct List {
    /// The depth between its objects.
    depth: usize,
    is_read: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Quoting {
    #[default]
    Outside,
    InString,
    AfterBackslash,
}

impl DocumentCutter {
    /// Gives what is left of `chunk` once the document is over, and `None` while it goes on.
    pub fn feed<'a>(
        &mut self,
        mut chunk: &'a [u8],
        newlines: &mut u64,
        to: &mut dyn Consumer,
    ) -> Result<Option<&'a [u8]>, ReadError> {
        loop {
            if self.quoting == Quoting::InString {
                let plain = memchr::memchr3(b'"', b'\\', b'\n', chunk).unwrap_or(chunk.len());
                self.keep(&chunk[..plain])?;
                chunk = &chunk[plain..];
            }
            let Some((&byte, rest)) = chunk.split_first() else { return Ok(None) };
            if self.is_broken_by(byte) {
                self.end(*newlines + 1, false, to)?;
                return Ok(Some(chunk));
            }
            chunk = rest;
            if self.quoting != Quoting::Outside {
                self.quoting = match (self.quoting, byte) {
                    (Quoting::InString, b'"') => Quoting::Outside,
                    (Quoting::InString, _) => Quoting::AfterBackslash,
                    _ => Quoting::InString,
                };
                self.keep(&[byte])?;
                continue;
            }
            self.is_at_line_start = byte == b'\n';
            *newlines += u64::from(byte == b'\n');
            if !byte.is_ascii_whitespace() {
                self.token(byte, *newlines + 1, to)?;
            }
            if self.depth == 0 {
                self.end(*newlines + 1, true, to)?;
                return Ok(Some(chunk));
            }
        }
    }

    pub fn unfinished(&self) -> &[u8] {
        &self.row
    }

    /// The unfinished row as a whole object, with 0 for the value of its latest member.
    pub fn members_so_far(&self) -> Option<String> {
        let members = self.row.get(..self.last_colon).filter(|members| !members.is_empty())?;
        Some(format!("{}0}}", json::lossy(members)))
    }

    fn is_broken_by(&self, byte: u8) -> bool {
        match byte {
            _ if self.quoting != Quoting::Outside => byte == b'\n',
            // The next row of a log starts here.
            b'{' => self.is_at_line_start && !matches!(self.previous, b'[' | b','),
            b'[' | b']' | b'}' | b'"' | b' ' | b'\t' | b'\r' | b'\n' => false,
            // Once this is known to be a document, a stray byte only damages its row.
            _ => !self.has_given_rows && !BARE_BYTES.contains(&byte),
        }
    }

    /// Takes a byte that stands outside a string.
    fn token(&mut self, byte: u8, line: u64, to: &mut dyn Consumer) -> Result<(), ReadError> {
        self.previous = byte;
        if self.row.is_empty() {
            self.row_line = line;
        }
        let list_depth = self.list.map(|list| list.depth);
        match byte {
            b'[' if self.depth == 0 => {
                (self.depth, self.list) = (1, Some(List { depth: 1, is_read: true }));
            }
            b'[' if let Some(list) = self.list_that_opens() => {
                self.row.extend_from_slice(b"[]}");
                self.give_row(true, to)?;
                (self.depth, self.list) = (list.depth, Some(list));
            }
            b'[' | b'{' => {
                self.depth += 1;
                self.keep(&[byte])?;
            }
            b']' | b'}' if list_depth == Some(self.depth) => {
                (self.depth, self.list) = (self.depth - 1, None);
                if self.depth > 0 {
                    self.row.extend_from_slice(REOPENED);
                }
            }
            b']' | b'}' => {
                self.keep(&[byte])?;
                self.depth -= 1;
                if list_depth == Some(self.depth) {
                    self.give_row(true, to)?;
                }
            }
            _ => {
                self.keep(&[byte])?;
                if byte == b'"' {
                    self.quoting = Quoting::InString;
                } else if byte == b':' && self.depth == list_depth.unwrap_or(0) + 1 {
                    self.last_colon = self.row.len();
                }
            }
        }
        Ok(())
    }

    /// The list that a `[` opens here, if it is one to cut up. A log's row has a type, and is kept whole.
    fn list_that_opens(&self) -> Option<List> {
        if self.depth != 1 || self.list.is_some() || self.row.starts_with(b"{\"type\":") {
            return None;
        }
        let is_named = |key: &&str| self.row.ends_with(key.as_bytes());
        let is_read = LISTS.iter().any(is_named);
        (is_read || is_named(&UNREAD_LIST)).then_some(List { depth: 2, is_read })
    }

    fn keep(&mut self, bytes: &[u8]) -> Result<(), ReadError> {
        if self.list.is_some_and(|list| !list.is_read || list.depth == self.depth) {
            return Ok(());
        }
        if self.row.len() + bytes.len() > MAX_LINE_BYTES {
            return Err(ReadError::LineTooLong { line: self.row_line });
        }
        self.row.extend_from_slice(bytes);
        Ok(())
    }

    fn give_row(&mut self, in_document: bool, to: &mut dyn Consumer) -> Result<(), ReadError> {
        let has_no_member = self.row.strip_prefix(REOPENED) == Some(b"}");
        if !self.row.is_empty() && !has_no_member {
            self.has_given_rows |= in_document;
            to.row(RawRow { line: self.row_line, bytes: &self.row, in_document })?;
        }
        self.row.clear();
        self.row.shrink_to(KEPT_BUFFER_BYTES);
        self.last_colon = 0;
        Ok(())
    }

    fn end(&mut self, line: u64, is_whole: bool, to: &mut dyn Consumer) -> Result<(), ReadError> {
        self.give_row(self.has_given_rows, to)?;
        if self.has_given_rows { to.document_ends(line, is_whole) } else { Ok(()) }
    }
}
