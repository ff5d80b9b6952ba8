//! The user-info of a URL.

use super::{Span, run, value};

const MAX_AUTHORITY: usize = 512;
/// A user name this long, with no password after it, is a token.
const MIN_TOKEN: usize = 20;

pub fn find(text: &str, spans: &mut Vec<Span>) {
    for start in memchr::memmem::find_iter(text.as_bytes(), "://").map(|at| at + 3) {
        let rest = crate::text::head(&text[start..], MAX_AUTHORITY);
        let rest = &rest[..run(rest.as_bytes(), |byte| byte > b' ' && !b"\"'`<>".contains(&byte))];
        if let Some(span) = secret(rest) {
            spans.push(start + span.start..start + span.end);
        }
    }
}

fn secret(url: &str) -> Option<Span> {
    // A bracket opens an IPv6 address or a pattern, never a user's name.
    let authority = url.split('/').next().filter(|_| !url.starts_with('['))?;
    let end = authority.rfind('@').or_else(|| {
        // What follows the colon is no port, so the `/` is part of a password.
        let (_, port) = authority.split_once(':')?;
        let is_port = port.bytes().all(|byte| byte.is_ascii_digit()) || value::is_stand_in(port);
        url.find('@').filter(|_| !is_port)
    })?;
    let (user, password) = url[..end].split_once(':').unwrap_or((&url[..end], ""));
    let is_short_token = password.is_empty() && value::is_short_token(user);
    if is_short_token || user.len() >= MIN_TOKEN && value::is_generated(user) {
        return Some(0..end);
    }
    (!value::is_stand_in(password)).then(|| end - password.len()..end)
}
