//! Secrets that are known by what stands in front of them: a name, a header or a flag.

use super::value::{self, Link};
use super::vocabulary::{
    CHINESE_LINKS, CHINESE_NAMES, FLAGS, Holds, Kind, NAMES, PARAMETERS, SCHEMES, VARIABLES,
};
use super::{Class, Span, is_word, next_run, run};

/// How far after a program's name its flags are looked for.
const MAX_COMMAND: usize = 1024;

pub fn find(text: &str, spans: &mut Vec<Span>) {
    let mut program = None;
    let mut at = 0;
    while let Some(word) = next_run(text, at, is_word) {
        let rest = &text.as_bytes()[word.start..];
        if is_plain(text.as_bytes(), &word) {
            at = word.end;
            continue;
        }
        let is_named =
            |name: &str| name.as_bytes()[0] == rest[0] && rest.starts_with(name.as_bytes());
        if let Some(&(_, flags, holds)) = FLAGS.iter().find(|(name, ..)| is_named(name)) {
            program = Some((word.start, flags, holds));
        }
        let secret = after_name(text, word.clone()).or_else(|| {
            let (start, flags, holds) = program.filter(|_| rest[0] == b'-')?;
            let flag = flags.iter().find(|flag| is_named(flag))?;
            is_one_command(&text[start..word.start])
                .then(|| after_flag(text, word.start + flag.len(), holds))?
        });
        at = secret.as_ref().map_or(word.end, |secret| secret.end);
        spans.extend(secret);
    }
    if !text.is_ascii() {
        CHINESE_NAMES.iter().for_each(|&(name, kind)| after_chinese_name(text, name, kind, spans));
    }
}

/// A quick test that most words pass: it is no flag, program or scheme, and no link follows.
fn is_plain(bytes: &[u8], word: &Span) -> bool {
    static OPENS: Class = {
        let (mut class, mut n) = (Class::EMPTY.and(b"-bB"), 0);
        while n < FLAGS.len() {
            class = class.and(&[FLAGS[n].0.as_bytes()[0]]);
            n += 1;
        }
        class
    };
    let links = match bytes[word.end..] {
        [b' ', b'i', next, ..] => next == b's',
        [b' ', next, ..] => !next.is_ascii_alphanumeric() || bytes[..word.start].ends_with(b"set "),
        [b'.' | b',' | b'(' | b')' | b'/' | b'\n', ..] => false,
        _ => true,
    };
    !links && !OPENS.has(bytes[word.start])
}

fn after_name(text: &str, word: Span) -> Option<Span> {
    let (before, name) = (&text[..word.start], &text[word.clone()]);
    if name.eq_ignore_ascii_case("bearer") {
        return value::secret(text, skip_spaces(text, word.end), Kind::Token, Link::Loose);
    }
    let (at, link) = link(text, word)?;
    let kind = kind(name, link)?;
    // A test or a file may be named after a secret: `test_password: 0.2s`, `src/token:12`.
    let is_label = name.starts_with("test_") || name.starts_with("Test") || before.ends_with('/');
    if is_label && link == Link::Colon && !text[at..].starts_with(['"', '\'']) {
        return None;
    }
    match kind {
        Kind::Authorization => authorization(text, at, link),
        Kind::Cookie => cookie(text, at),
        // A keyword argument that passes a variable on: `token=token`.
        _ => value::secret(text, at, kind, link).filter(|span| &text[span.clone()] != name),
    }
}

/// Where a value would start after this word, and what links the two.
fn link(text: &str, word: Span) -> Option<(usize, Link)> {
    let (before, bytes) = (&text[..word.start], text.as_bytes());
    let closed = word.end + run(&bytes[word.end..], |byte| b"\"'\\]`*".contains(&byte)).min(3);
    let at = skip_spaces(text, closed);
    let (length, link) = match bytes[at..] {
        [b':', b':', ..] | [b'=', b'=', ..] => return None,
        [b'=', b'>', ..] | [b':', b'=', ..] => (2, Link::Loose),
        [b'=', ..] if at > closed => (1, Link::Loose),
        [b'=', ..] if before.ends_with(['?', '&']) => return Some((at + 1, Link::Query)),
        [b'=', ..] => return Some((at + 1, Link::Assigned)),
        [b':', ..] => (1, Link::Colon),
        [b'i', b's', b' ' | b':', ..] => {
            let is_own = crate::text::tail(before, 3).eq_ignore_ascii_case("my ");
            (3, if is_own { Link::Stated } else { Link::Loose })
        }
        [next, ..] if next != b'-' && at > word.end && text[word.clone()].starts_with("--") => {
            (0, Link::Stated)
        }
        [0x80..=0xff, ..] => (chinese_link(&text[at..])?, Link::Loose),
        // `aws configure set aws_secret_access_key X`
        _ if before.ends_with("set ") => (0, Link::Loose),
        _ => return None,
    };
    Some((skip_spaces(text, at + length), link))
}

fn kind(name: &str, link: Link) -> Option<Kind> {
    if name.starts_with("--no-") {
        return None;
    }
    if link == Link::Query && PARAMETERS.iter().any(|known| known.eq_ignore_ascii_case(name)) {
        return Some(Kind::Token);
    }
    let ends_in = |ending: &str| {
        let mut letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
        ending
            .bytes()
            .rev()
            .all(|wanted| letters.next().is_some_and(|letter| letter | 0x20 == wanted))
    };
    let named = NAMES.iter().find(|(ending, _)| ends_in(ending));
    let found = named.or_else(|| VARIABLES.iter().find(|(ending, _)| name.ends_with(ending)));
    found.map(|&(_, kind)| kind)
}

fn authorization(text: &str, at: usize, link: Link) -> Option<Span> {
    let start = at + run(&text.as_bytes()[at..], |byte| b"\"'\\".contains(&byte));
    let end = start + run(&text.as_bytes()[start..], |byte| byte.is_ascii_alphabetic());
    if SCHEMES.iter().any(|scheme| scheme.eq_ignore_ascii_case(&text[start..end])) {
        let at = skip_spaces(text, end);
        return value::secret(text, at, Kind::Token, Link::Assigned).filter(|_| at > end);
    }
    value::secret(text, at, Kind::Token, link)
}

/// Every pair up to the end of the header, since any of them may be the session.
fn cookie(text: &str, at: usize) -> Option<Span> {
    let bytes = text.as_bytes();
    let start = at + run(&bytes[at..], |byte| b"\"'\\".contains(&byte));
    let name = run(&bytes[start..], |byte| is_word(byte) || byte == b'.');
    if name == 0 || bytes.get(start + name) != Some(&b'=') {
        return value::secret(text, at, Kind::Maybe, Link::Loose);
    }
    Some(start..start + run(&bytes[start..], |byte| !b"\n\r\"'`\\".contains(&byte)))
}

fn is_one_command(line: &str) -> bool {
    line.len() <= MAX_COMMAND
        && !["&&", "| ", "; "].iter().any(|separator| line.contains(separator))
        && line.match_indices('\n').all(|(at, _)| line[..at].ends_with('\\'))
}

fn after_flag(text: &str, flag_end: usize, holds: Holds) -> Option<Span> {
    let at = skip_spaces(text, flag_end + usize::from(text[flag_end..].starts_with('=')));
    if text[at..].starts_with('-') || (holds == Holds::Attached && at > flag_end) {
        return None;
    }
    if holds != Holds::AfterUser {
        return value::secret(text, at, Kind::Password, Link::Assigned);
    }
    let (span, _) = value::read(text, at, Link::Assigned);
    let pair = &text[span.clone()];
    match pair.split_once(':') {
        Some((_, password)) => {
            (!value::is_stand_in(password)).then(|| span.end - password.len()..span.end)
        }
        None => value::secret(text, at, Kind::Token, Link::Loose),
    }
}

fn after_chinese_name(text: &str, name: &str, kind: Kind, spans: &mut Vec<Span>) {
    let mut done = 0;
    for found in memchr::memmem::find_iter(text.as_bytes(), name) {
        let at = skip_spaces(text, found + name.len());
        let (length, link) =
            chinese_link(&text[at..]).map_or((0, Link::Loose), |n| (n, Link::Stated));
        if found >= done
            && let Some(span) = value::secret(text, skip_spaces(text, at + length), kind, link)
            // "密码为 8 位" gives a length.
            && span.len() >= 4
        {
            done = span.end;
            spans.push(span);
        }
    }
}

/// The length of the link that `text` starts with, and of a colon after it.
fn chinese_link(text: &str) -> Option<usize> {
    let rest = CHINESE_LINKS.iter().find_map(|link| text.strip_prefix(link))?;
    Some(text.len() - rest.strip_prefix(['：', ':']).unwrap_or(rest).len())
}

fn skip_spaces(text: &str, at: usize) -> usize {
    at + run(&text.as_bytes()[at..], |byte| matches!(byte, b' ' | b'\t'))
}
