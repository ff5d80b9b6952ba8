//! What joins a name to its value: `=`, a colon, or a word for "is".

use super::languages::{COPULAS, PARTICLES};
use super::{Span, count_while, skip_spaces};
use crate::text::tail;

/// How surely the syntax says that a value follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// `NAME=x`, or anything in quotes.
    Assigned,
    /// `?name=x`, which ends at `&`.
    Query,
    /// `--name x`, or "my name is x".
    Stated,
    /// `name: x`, which may be YAML or prose.
    Colon,
    /// "密码是 x", where a word in Latin letters is unlikely to be more of the sentence.
    Told,
    /// `name = x`, which may be code, or "the name is x".
    Loose,
}

/// Where a value would start after this word, and what links the two.
pub fn after(text: &str, word: &Span) -> Option<(usize, Link)> {
    let (before, bytes) = (&text[..word.start], text.as_bytes());
    // The name may be in quotes, brackets or bold: `env["KEY"] = x`.
    let closed =
        word.end + count_while(&bytes[word.end..], |byte| b"\"'\\]`*".contains(&byte)).min(3);
    let at = skip_spaces(text, closed);
    let (length, link) = match bytes[at..] {
        [b':', b':', ..] | [b'=', b'=', ..] => return None,
        [b'=', b'>', ..] | [b':' | b'?', b'=', ..] => (2, Link::Loose),
        [b'=', ..] if at > closed => (1, Link::Loose),
        [b'=', ..] => return Some((at + 1, Link::Assigned)),
        // A shell's default, `${NAME:-x}`.
        [b':', b'-', ..] if before.ends_with("${") => (2, Link::Loose),
        [b':', ..] => (colon(text, word, at), Link::Colon),
        _ if text[at..].starts_with('：') => (colon(text, word, at), Link::Told),
        _ if text[at..].starts_with('＝') => ('＝'.len_utf8(), Link::Told),
        [b'i', b's', b' ' | b':', ..] => {
            let is_own = tail(before, 3).eq_ignore_ascii_case("my ");
            (3, if is_own { Link::Stated } else { Link::Loose })
        }
        // `--password x`
        [next, ..] if next != b'-' && at > word.end && text[word.clone()].starts_with('-') => {
            (0, Link::Stated)
        }
        _ if let Some(length) = particle(&text[at..]) => (length, Link::Told),
        _ => (copula(&text[at..])?, Link::Loose),
    };
    Some((skip_spaces(text, at + length), link))
}

/// The length of the particle that `text` starts with, and of a comma or a colon after it.
fn particle(text: &str) -> Option<usize> {
    let rest = PARTICLES.iter().find_map(|particle| text.strip_prefix(particle))?;
    Some(text.len() - rest.strip_prefix(['：', ':', '、']).unwrap_or(rest).len())
}

/// The length of the word for "is" that `text` starts with, and of the space or colon after it.
fn copula(text: &str) -> Option<usize> {
    let rest = COPULAS.iter().find_map(|word| text.strip_prefix(word)?.strip_prefix([' ', ':']))?;
    Some(text.len() - rest.len())
}

/// The length of a colon, and of the end of a bold label that it stands in: `**Password:** x`.
fn colon(text: &str, word: &Span, at: usize) -> usize {
    let rest = text[at..].strip_prefix([':', '：']).unwrap_or(&text[at..]);
    let line = tail(&text[..word.start], 64).rsplit('\n').next().unwrap_or_default();
    let is_open = line.matches("**").count() % 2 == 1 && !text[word.end..at].contains("**");
    let closed = ["** ", "__ ", "* "].iter().find_map(|end| rest.strip_prefix(end));
    text.len() - at - closed.or(rest.strip_prefix("**").filter(|_| is_open)).unwrap_or(rest).len()
}
