//! Matches a whole line against a template such as `Ran {total} test{s|} in {time}`.
//!
//! | In a template | Matches |
//! |---|---|
//! | a space | one or more spaces or tabs |
//! | `{passed}` `{failed}` `{skipped}` `{total}` `{excused}` `{figure}` | a number, kept as that [`Field`] |
//! | `{#}` | a number that is not kept |
//! | `{code}` | a rule's code, such as `F401` |
//! | `{tally}` | a list of labelled numbers, such as `3 passed, 1 failed`; `tally.rs` has the labels |
//! | `{time}` | a duration or a version: a digit, then letters, digits, dots and colons |
//! | `{a\|b\|}` | the first of these texts that is there |
//! | `{{}` | an opening brace |
//! | `{=+}` | one or more of that character |
//! | `{*}`, `{name}` | as little of anything as will do; the second is kept as the name |
//! | `{word}`, `{path}` | everything up to a space; the second is kept as the name |
//! | `{file}` | at the start, the path of `src/a.ts:3` or `src/a.ts(3,1)`, up to its extension |

use super::captures::{Captures, Field, number};
use super::tally;

/// A point in a match: what is left of the template and of the line.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    template: &'static [u8],
    rest: &'a str,
    captures: Captures<'a>,
}

/// The latest wildcard. As in a glob, an earlier one never needs to grow again.
struct Wildcard<'a> {
    from: &'a str,
    is_name: bool,
    resume: Cursor<'a>,
}

pub fn matches<'a>(template: &'static str, line: &'a str) -> Option<Captures<'a>> {
    let mut cursor =
        Cursor { template: template.as_bytes(), rest: line, captures: Captures::default() };
    let mut wildcard: Option<Wildcard<'a>> = None;
    loop {
        if cursor.template.is_empty() && cursor.rest.is_empty() {
            return Some(cursor.captures);
        }
        let is_name = cursor.template.starts_with(b"{name}");
        if is_name || cursor.template.starts_with(b"{*}") {
            cursor.template = &cursor.template[if is_name { "{name}" } else { "{*}" }.len()..];
            wildcard = Some(Wildcard { from: cursor.rest, is_name, resume: cursor });
        } else if cursor.step().is_none() {
            cursor = wildcard.as_mut()?.grow()?;
        }
    }
}

impl<'a> Wildcard<'a> {
    /// Lets it match more: up to the next place at which the rest of the template could begin.
    fn grow(&mut self) -> Option<Cursor<'a>> {
        let rest = self.resume.rest;
        let least = rest.chars().next()?.len_utf8();
        let more = match self.resume.template.first() {
            None => rest.len() - least,
            Some(b'{') => 0,
            Some(b' ') => memchr::memchr2(b' ', b'\t', &rest.as_bytes()[least..])?,
            Some(&next) => memchr::memchr(next, &rest.as_bytes()[least..])?,
        };
        self.resume.rest = rest.get(least + more..)?;
        if self.is_name {
            self.resume.captures.name = self.from.get(..self.from.len() - self.resume.rest.len());
        }
        Some(self.resume)
    }
}

impl<'a> Cursor<'a> {
    /// Consumes one space, hole or run of literal text.
    fn step(&mut self) -> Option<()> {
        let template = self.template;
        let (used, rest) = match *template.first()? {
            b' ' => (1, self.rest.strip_prefix([' ', '\t'])?.trim_ascii_start()),
            b'{' => {
                let end = template.iter().position(|&b| b == b'}')?;
                (end + 1, self.hole(&template[1..end])?)
            }
            _ => {
                let len = template.iter().take_while(|&&b| b != b' ' && b != b'{').count();
                (len, after(self.rest, &template[..len])?)
            }
        };
        (self.template, self.rest) = (&template[used..], rest);
        Some(())
    }

    fn hole(&mut self, hole: &[u8]) -> Option<&'a str> {
        let text = self.rest;
        match hole {
            b"passed" => self.count(Field::Passed),
            b"failed" => self.count(Field::Failed),
            b"skipped" => self.count(Field::Skipped),
            b"total" => self.count(Field::Total),
            b"excused" => self.count(Field::Excused),
            b"figure" => self.count(Field::Figure),
            b"#" => after_run(text, |b| b.is_ascii_digit()),
            b"tally" => tally::read(text, &mut self.captures),
            b"code" => {
                after_run(after_run(text, |b| b.is_ascii_uppercase())?, |b| b.is_ascii_digit())
            }
            b"time" => after_time(text),
            b"word" => after_run(text, |b| !b.is_ascii_whitespace()),
            b"path" => {
                let rest = after_run(text, |b| !b.is_ascii_whitespace())?;
                self.captures.name = Some(&text[..text.len() - rest.len()]);
                Some(rest)
            }
            b"file" => {
                let (path, dot) = leading_path(text)?;
                self.captures.name = Some(path);
                Some(&text[dot..])
            }
            &[repeated, b'+'] => after_run(text, |b| b == repeated),
            choices => choices.split(|&b| b == b'|').find_map(|choice| after(text, choice)),
        }
    }

    fn count(&mut self, field: Field) -> Option<&'a str> {
        let (value, rest) = number(self.rest)?;
        self.captures.add(field, value);
        Some(rest)
    }
}

fn after<'a>(text: &'a str, literal: &[u8]) -> Option<&'a str> {
    text.as_bytes().starts_with(literal).then(|| text.get(literal.len()..))?
}

fn after_run(text: &str, accepts: impl Fn(u8) -> bool) -> Option<&str> {
    let len = text.bytes().take_while(|&b| accepts(b)).count();
    text.get(len..).filter(|_| len > 0)
}

fn after_time(text: &str) -> Option<&str> {
    after_run(text, |b| b.is_ascii_digit())?;
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '.' || c == ':');
    let time = text[..text.len() - rest.len()].trim_end_matches(['.', ':']);
    Some(&text[time.len()..])
}

/// The path before a diagnostic's position, and where the dot of its extension is.
pub fn leading_path(line: &str) -> Option<(&str, usize)> {
    let bytes = line.as_bytes();
    let mut dot = None;
    for (at, &byte) in bytes.iter().enumerate() {
        let before_digit = || bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
        match byte {
            b'.' => dot = Some(at),
            // Other colons and brackets are part of the path: `C:\src`, `app/(shop)/page.tsx`.
            b':' | b'(' if before_digit() || bytes[at..].starts_with(b"::") => {
                return Some((&line[..at], dot?));
            }
            b' ' | b'\t' | b'"' | b'\'' | b'`' => return None,
            _ => {}
        }
    }
    None
}
