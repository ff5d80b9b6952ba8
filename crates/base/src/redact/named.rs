//! Secrets that are known by the name in front of them.

use super::link::{self, Link};
use super::vocabulary::{KEYS, PARAMETERS, SCHEMES, SecretKind};
use super::{
    Span, apart, call, command, count_while, is_word, name, next_word, skip_spaces, value,
};

/// Tries each word as the name of a secret, of a program and of a function.
pub fn find(text: &str, spans: &mut Vec<Span>) {
    let mut at = 0;
    while let Some(word) = next_word(text, at, is_word) {
        command::find(text, &word, spans);
        spans.extend(call::find(text, &text[word.clone()], word.end));
        let secret = after_word(text, word.clone());
        at = secret.as_ref().map_or(word.end, |secret| secret.end.max(word.end));
        spans.extend(secret);
    }
}

fn after_word(text: &str, word: Span) -> Option<Span> {
    let (before, name) = (&text[..word.start], &text[word.clone()]);
    let is = |known: &&str| known.eq_ignore_ascii_case(name);
    // `go test -v` prints `--- PASS: TestInvalidJSON`, and such a name can look like a password.
    if name == "PASS" && before.ends_with("--- ") {
        return None;
    }
    // A URL's query.
    if before.ends_with(['?', '&']) && text[word.end..].starts_with('=') {
        let kind = name::kind(name).filter(|&kind| kind != SecretKind::Maybe);
        let kind = kind.or(PARAMETERS.iter().any(is).then_some(SecretKind::Token))?;
        return value::secret(text, word.end + 1, kind, Link::Query);
    }
    if is(&"bearer") && !text[word.end..].starts_with(" token") {
        return value::secret(text, skip_spaces(text, word.end), SecretKind::Token, Link::Loose);
    }
    // SQL's `IDENTIFIED BY 'x'`.
    if is(&"identified") {
        return apart::sql_password(text, word.end);
    }
    // "API key" and `signing.key` are secrets, though `key` alone may be anything.
    let previous =
        || Some(crate::text::tail(before.strip_suffix([' ', '.'])?, 16).to_ascii_lowercase());
    let makes_secret = |previous: String| KEYS.iter().any(|known| previous.ends_with(known));
    let kind = match name::kind(name)? {
        SecretKind::Maybe if is(&"key") && previous().is_some_and(makes_secret) => {
            SecretKind::Token
        }
        kind => kind,
    };
    // A test or a file may be named after a secret: `test_password: 0.2s`, `src/token:12`.
    let is_label = ["test_", "Test"].iter().any(|start| name.starts_with(start))
        || before.ends_with("::")
        || (before.ends_with('/') && !before.ends_with("</"));
    let direct = link::after(text, &word).and_then(|(at, link)| match kind {
        _ if is_label && link == Link::Colon && !text[at..].starts_with(['"', '\'']) => None,
        SecretKind::Authorization => authorization(text, at, link),
        SecretKind::Cookie => cookie(text, at),
        _ => value::secret(text, at, kind, link),
    });
    let may_be_apart = !is_label && !before.ends_with("</") && kind != SecretKind::Cookie;
    direct
        .or_else(|| may_be_apart.then(|| apart::find(text, &word, kind))?)
        // A path in a store of secrets: `consul kv put db/password x`.
        .or_else(|| {
            let next = text[word.end..]
                .starts_with(' ')
                .then(|| value::read(text, word.end + 1, Link::Loose).0);
            next.filter(|span| value::is_unmistakable(&text[span.clone()]))
        })
        // A keyword argument that passes a variable on: `token=token`.
        .filter(|span| text[span.clone()].rsplit('.').next() != Some(name))
}

fn authorization(text: &str, at: usize, link: Link) -> Option<Span> {
    let start = at + count_while(&text.as_bytes()[at..], |byte| b"\"'\\".contains(&byte));
    let end = start + count_while(&text.as_bytes()[start..], |byte| byte.is_ascii_alphabetic());
    if SCHEMES.iter().any(|scheme| scheme.eq_ignore_ascii_case(&text[start..end])) {
        let at = skip_spaces(text, end);
        return value::secret(text, at, SecretKind::Token, Link::Assigned).filter(|_| at > end);
    }
    value::secret(text, at, SecretKind::Token, link)
}

/// Every pair up to the end of the header, since any of them may be the session.
fn cookie(text: &str, at: usize) -> Option<Span> {
    let bytes = text.as_bytes();
    let start = at + count_while(&bytes[at..], |byte| b"\"'\\".contains(&byte));
    let name = count_while(&bytes[start..], |byte| is_word(byte) || byte == b'.');
    if name == 0 || bytes.get(start + name) != Some(&b'=') {
        return value::secret(text, at, SecretKind::Maybe, Link::Loose);
    }
    Some(start..start + count_while(&bytes[start..], |byte| !b"\n\r\"'`\\".contains(&byte)))
}
