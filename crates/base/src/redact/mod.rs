//! Takes secrets out of text before it reaches a row, a steer, a request or a receipt. Each of
//! those takes only what is [`Redacted`].
//!
//! Each finder goes over the text once and reports spans. A look-ahead either ends in a span, which
//! is then skipped, or is bounded, so the time is linear.

mod apart;
mod call;
mod command;
mod connection;
mod fields;
mod input;
mod languages;
mod link;
mod login;
mod name;
mod named;
mod pattern;
mod pem;
mod programs;
mod prose;
mod redacted;
mod shaped;
mod sieve;
mod table;
#[cfg(test)]
mod tests;
mod url;
mod value;
mod vocabulary;
mod words;

use std::fmt;
use std::ops::Range;

use crate::sort;

pub use fields::{Limit, Limits, Shorten};
pub use pattern::Pattern;
pub use redacted::Redacted;

/// What stands where a secret stood.
pub const PLACEHOLDER: &str = "[redacted]";

/// Taking a secret out can uncover another that was glued to it, so text that changed is read again.
const MAX_PASSES: usize = 8;

/// How many of the secrets in one value are looked for in its other strings.
const MAX_NOTED: usize = 32;

/// How far after a name its value may start.
const REACH: usize = 120;

/// The bytes that a secret takes up. Both ends are character boundaries.
type Span = Range<usize>;

/// Replaces secrets with a placeholder.
#[derive(Clone, Default, PartialEq)]
pub struct Redactor {
    known: Vec<String>,
    patterns: Vec<Pattern>,
}

/// It shows none of the secrets that it knows.
impl fmt::Debug for Redactor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Redactor").finish_non_exhaustive()
    }
}

impl Redactor {
    /// `known` are exact values to remove as well, such as the Jev key. One under four bytes is
    /// taken for the dummy that a local server accepts, and left alone.
    pub fn new(known: impl IntoIterator<Item = String>) -> Self {
        let known = known.into_iter().map(|secret| secret.trim().to_owned());
        let real = |secret: &String| secret.len() >= 4 && !PLACEHOLDER.contains(secret.as_str());
        Self { known: known.filter(real).collect(), patterns: Vec::new() }
    }

    pub fn with_patterns(self, patterns: &[Pattern]) -> Self {
        Self { patterns: patterns.to_vec(), ..self }
    }

    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    /// Redact before cutting text to size: half a secret has no shape to be known by.
    pub fn redact(&self, text: &str) -> String {
        self.redact_and_note(text, &mut Vec::new())
    }

    /// Also adds to `found` the secrets that are too unusual to stand anywhere by chance. The
    /// password `postgres` is not one of them.
    fn redact_and_note(&self, text: &str, found: &mut Vec<String>) -> String {
        let mut text = text.to_owned();
        for _ in 0..MAX_PASSES {
            let spans = self.find(&text);
            if spans.is_empty() {
                break;
            }
            for secret in spans.iter().map(|span| &text[span.clone()]) {
                let is_new = found.len() < MAX_NOTED && !found.iter().any(|known| known == secret);
                if is_new && (8..=128).contains(&secret.len()) && value::is_unusual(secret) {
                    found.push(secret.to_owned());
                }
            }
            text = replace(&text, spans);
        }
        text
    }

    /// Whether `text` holds a known value or matches a pattern.
    fn is_listed(&self, text: &str) -> bool {
        !self.find_listed(text).is_empty()
    }

    fn find_listed(&self, text: &str) -> Vec<Span> {
        let mut spans = Vec::new();
        for secret in self.known.iter().filter(|secret| secret.len() <= text.len()) {
            let found = memchr::memmem::find_iter(text.as_bytes(), secret);
            spans.extend(found.map(|at| at..at + secret.len()));
        }
        self.patterns.iter().for_each(|pattern| pattern.find(text, &mut spans));
        spans
    }

    fn find(&self, text: &str) -> Vec<Span> {
        let mut spans = self.find_listed(text);
        pem::find(text, &mut spans);
        url::find(text, &mut spans);
        shaped::find(text, &mut spans);
        named::find(text, &mut spans);
        prose::find(text, &mut spans);
        connection::find(text, &mut spans);
        input::find(text, &mut spans);
        table::find(text, &mut spans);
        spans
    }
}

/// Spans that touch share one placeholder.
fn replace(text: &str, mut spans: Vec<Span>) -> String {
    sort::by_key(&mut spans, |span| span.start);
    let mut out = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        if span.start > done || out.is_empty() {
            out.push_str(&text[done..span.start]);
            out.push_str(PLACEHOLDER);
        }
        done = done.max(span.end);
    }
    out + &text[done..]
}

/// How many bytes in a row, from the start of `bytes`, belong.
fn count_while(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}

fn skip_spaces(text: &str, at: usize) -> usize {
    // French puts a no-break space before a colon, and Chinese and Japanese have a wide one.
    text.len() - text[at..].trim_start_matches([' ', '\t', '\u{a0}', '\u{202f}', '\u{3000}']).len()
}

/// The rest of the line from `at` on, as far as a value may be from its name.
fn line(text: &str, at: usize) -> &str {
    crate::text::head(&text[at..], REACH).lines().next().unwrap_or_default()
}

/// A set of bytes. Every byte of the text is looked up in one, which is faster than comparing.
struct ByteSet([bool; 256]);

impl ByteSet {
    const EMPTY: Self = Self([false; 256]);

    const fn alphanumeric() -> Self {
        Self::EMPTY.and(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789")
    }

    const fn and(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0[*byte as usize] = true;
            bytes = rest;
        }
        self
    }

    fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

fn is_word(byte: u8) -> bool {
    static WORD: ByteSet = ByteSet::alphanumeric().and(b"_-");
    WORD.has(byte)
}

/// The next run of ASCII bytes that belong, from `at` on. The letters that end an escape (`\n`,
/// `%3D`, a colour) are not part of what follows it.
fn next_word(text: &str, mut at: usize, belongs: impl Fn(u8) -> bool) -> Option<Span> {
    loop {
        let rest = text.as_bytes().get(at..)?;
        at += match *rest {
            [first, ..] if belongs(first) => return Some(at..at + count_while(rest, belongs)),
            [b'\\', b'n' | b'r' | b't', ..] => 2,
            [b'%', b'0'..=b'7', low, ..] if low.is_ascii_hexdigit() => 3,
            [0x1b, b'[', ..] => {
                3 + count_while(&rest[2..], |byte| byte.is_ascii_digit() || byte == b';')
            }
            _ => 1,
        };
    }
}
