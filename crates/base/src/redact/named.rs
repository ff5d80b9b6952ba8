//! Secrets that are known by the name in front of them.

use super::value::{self, Link};
use super::vocabulary::{CHINESE_LINKS, CHINESE_NAMES, KEYS, Kind, PARAMETERS, SCHEMES};
use super::{Span, apart, is_word, name, next_run, run, skip_spaces};

pub fn find(text: &str, spans: &mut Vec<Span>) {
    let mut at = 0;
    while let Some(word) = next_run(text, at, is_word) {
        let secret = after_word(text, word.clone());
        at = secret.as_ref().map_or(word.end, |secret| secret.end.max(word.end));
        spans.extend(secret);
    }
    if !text.is_ascii() {
        CHINESE_NAMES.iter().for_each(|&(name, kind)| after_chinese_name(text, name, kind, spans));
    }
}

fn after_word(text: &str, word: Span) -> Option<Span> {
    let (before, name) = (&text[..word.start], &text[word.clone()]);
    let is = |known: &&str| known.eq_ignore_ascii_case(name);
    if before.ends_with(['?', '&']) && text[word.end..].starts_with('=') {
        let kind = name::kind(name).filter(|&kind| kind != Kind::Maybe);
        let kind = kind.or(PARAMETERS.iter().any(is).then_some(Kind::Token))?;
        return value::secret(text, word.end + 1, kind, Link::Query);
    }
    if is(&"bearer") && !text[word.end..].starts_with(" token") {
        return value::secret(text, skip_spaces(text, word.end), Kind::Token, Link::Loose);
    }
    // SQL's `IDENTIFIED BY 'x'`.
    if is(&"identified") {
        return apart::first_literal(text, word.end, Kind::Password);
    }
    let owner = before.strip_suffix([' ', '.']).map(|it| crate::text::tail(it, 16));
    let is_owned = |it: &str| KEYS.iter().any(|known| it.to_ascii_lowercase().ends_with(known));
    let kind = match name::kind(name)? {
        Kind::Maybe if is(&"key") && owner.is_some_and(is_owned) => Kind::Token,
        kind => kind,
    };
    // A test or a file may be named after a secret: `test_password: 0.2s`, `src/token:12`.
    let is_label = ["test_", "Test"].iter().any(|start| name.starts_with(start))
        || before.ends_with("::")
        || before.ends_with('/') && !before.ends_with("</");
    let direct = link(text, word.clone()).and_then(|(at, link)| match kind {
        _ if is_label && link == Link::Colon && !text[at..].starts_with(['"', '\'']) => None,
        Kind::Authorization => authorization(text, at, link),
        Kind::Cookie => cookie(text, at),
        _ => value::secret(text, at, kind, link),
    });
    let may_be_apart = !is_label && !before.ends_with("</") && kind != Kind::Cookie;
    direct
        .or_else(|| may_be_apart.then(|| apart::find(text, &word, kind))?)
        // A keyword argument that passes a variable on: `token=token`.
        .filter(|span| text[span.clone()].rsplit('.').next() != Some(name))
}

/// Where a value would start after this word, and what links the two.
pub fn link(text: &str, word: Span) -> Option<(usize, Link)> {
    let (before, bytes) = (&text[..word.start], text.as_bytes());
    let closed = word.end + run(&bytes[word.end..], |byte| b"\"'\\]`*".contains(&byte)).min(3);
    let at = skip_spaces(text, closed);
    let (length, link) = match bytes[at..] {
        [b':', b':', ..] | [b'=', b'=', ..] => return None,
        [b'=', b'>', ..] | [b':' | b'?', b'=', ..] => (2, Link::Loose),
        [b'=', ..] if at > closed => (1, Link::Loose),
        [b'=', ..] => return Some((at + 1, Link::Assigned)),
        // A shell's default, `${NAME:-x}`.
        [b':', b'-', ..] if before.ends_with("${") => (2, Link::Loose),
        [b':', b'*', b'*', b' ', ..] | [b':', b'_', b'_', b' ', ..] => (3, Link::Colon),
        [b':', b'*', b' ', ..] => (2, Link::Colon),
        [b':', ..] => (1, Link::Colon),
        [b'i', b's', b' ' | b':', ..] => {
            let is_own = crate::text::tail(before, 3).eq_ignore_ascii_case("my ");
            (3, if is_own { Link::Stated } else { Link::Loose })
        }
        [next, ..] if next != b'-' && at > word.end && text[word.clone()].starts_with('-') => {
            (0, Link::Stated)
        }
        [0x80..=0xff, ..] => (chinese_link(&text[at..])?, Link::Loose),
        _ => return None,
    };
    Some((skip_spaces(text, at + length), link))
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
