//! Where the value after a name ends, and whether it is a secret or just the next word.

use super::vocabulary::{Kind, ORDINARY};
use super::{PLACEHOLDER, Span, run, shaped};

/// A longer value is a secret whatever it looks like, which bounds the look-ahead.
const MAX_JUDGED: usize = 256;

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
    /// `name = x`, which may be code, or "the name is x".
    Loose,
}

/// The value that starts at `at`, without its quotes, and whether it had any.
pub fn read(text: &str, at: usize, link: Link) -> (Span, bool) {
    let rest = &text[at..];
    for (open, close) in [("\"", "\""), ("'", "'"), ("\\\"", "\\\""), ("`", "`"), ("“", "”")] {
        let Some(inner) = rest.strip_prefix(open) else { continue };
        let start = at + open.len();
        return match closing(crate::text::head(inner, MAX_JUDGED), close) {
            // The quote closed a string that held the name, as in `"password=" + input`.
            _ if inner.starts_with([' ', ')', ',']) || is_operand(inner) => (start..start, false),
            Some(length) => (start..start + length, true),
            None => (bare(text, start, link), false),
        };
    }
    (bare(text, at, link), false)
}

/// `+name)`, as opposed to base64 that begins with a plus.
fn is_operand(inner: &str) -> bool {
    let Some(name) = inner.strip_prefix('+') else { return false };
    name[run(name.as_bytes(), super::is_word)..].starts_with([')', ',', '.'])
}

fn closing(inner: &str, quote: &str) -> Option<usize> {
    let line = inner.split('\n').next()?;
    line.match_indices(quote).map(|(at, _)| at).find(|&at| !line[..at].ends_with('\\'))
}

fn bare(text: &str, at: usize, link: Link) -> Span {
    let rest = &text[at..];
    if is_stand_in(crate::text::head(rest, PLACEHOLDER.len())) {
        return at..at;
    }
    let length = run(rest.as_bytes(), |byte| {
        byte.is_ascii_graphic()
            && !b"\"'`;\\".contains(&byte)
            && (byte != b'&' || link != Link::Query)
    });
    let value = &rest[..length];
    let trimmed = value.trim_end_matches([',', '.', ':', ')', ']', '}', '&']);
    at..at + if length > MAX_JUDGED { length } else { trimmed.len() }
}

/// The value that starts at `at`, if it is a secret of this kind.
pub fn secret(text: &str, at: usize, kind: Kind, link: Link) -> Option<Span> {
    let (span, quoted) = read(text, at, link);
    let value = &text[span.clone()];
    if value.len() > MAX_JUDGED {
        return Some(span);
    }
    if is_stand_in(value) || ORDINARY.iter().any(|word| word.eq_ignore_ascii_case(value)) {
        return None;
    }
    if is_path(value) || (!quoted && is_code(value)) {
        return None;
    }
    // Backticks in prose mostly hold the name of something.
    let link = if quoted && !text[at..].starts_with('`') { Link::Assigned } else { link };
    let is_secret = match (kind, link) {
        (Kind::Maybe, _) => value.len() >= 16 && is_generated(value),
        (Kind::Password, Link::Assigned | Link::Query | Link::Stated) => true,
        (Kind::Password, _) => {
            let ends_line = matches!(text.as_bytes().get(span.end), None | Some(b'\n' | b'\r'));
            let is_plain =
                value.bytes().all(|byte| byte.is_ascii_alphabetic() || b"._-/".contains(&byte));
            value.len() >= 4
                && (!is_plain || is_generated(value) || link == Link::Colon && ends_line)
        }
        (_, Link::Assigned | Link::Query) => value.len() >= 6,
        _ => is_generated(value),
    };
    is_secret.then_some(span)
}

/// Nothing, a mask, a variable, a template's slot or the start of a structure.
pub fn is_stand_in(value: &str) -> bool {
    let variable = value.strip_prefix('$').is_some_and(|name| !name.starts_with(char::is_numeric));
    variable
        || value.starts_with(['<', '{', '[', '('])
        || value.starts_with("%s")
        || value.bytes().all(|byte| b"*.-".contains(&byte))
}

/// Whether it looks made by a machine rather than written as a word, a number or a name.
pub fn is_generated(value: &str) -> bool {
    let bytes = value.as_bytes();
    let digits = bytes.iter().filter(|byte| byte.is_ascii_digit()).count();
    let mixed = digits >= 2 && bytes.iter().any(u8::is_ascii_alphabetic);
    let solid = shaped::longest_solid(bytes);
    !is_stand_in(value)
        && ((mixed && solid >= 6 && bytes.len() >= 8) || solid >= 28 || shaped::is_random(bytes))
}

fn is_path(value: &str) -> bool {
    let rooted = ["/", "./", "../", "~/"].iter().any(|root| value.starts_with(root));
    rooted && !shaped::is_random(value.as_bytes())
}

/// A call, an index, a type, or a field of something well known.
fn is_code(value: &str) -> bool {
    let name = run(value.as_bytes(), |byte| byte.is_ascii_alphabetic() || b"_.:&".contains(&byte));
    value[name..].starts_with(['(', '[', '<'])
        || ["self.", "this.", "process.env.", "&"].iter().any(|start| value.starts_with(start))
}
