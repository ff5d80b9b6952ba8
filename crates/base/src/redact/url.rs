//! The user-info of a URL, and a key in its path.

use super::{Span, count_while, is_word, shaped, value};

const MAX_AUTHORITY: usize = 512;
/// A user name this long, with no password after it, is a token.
const MIN_TOKEN: usize = 20;

/// Parts of the names of hosts whose paths hold a key: blockchain nodes, webhooks and the like.
#[rustfmt::skip]
const KEYED_HOSTS: &[&str] = &[
    "rpc", "mainnet", "testnet", "sepolia", "infura", "alchemy", "quiknode", "chainstack", "getblock",
    "blastapi", "nodereal", "moralis", "tenderly", "hook", "api.telegram.org", "ifttt.com",
    "hc-ping.com", "nosnch.in", "cronitor.link", "exchangerate-api", "darksky", "pirateweather",
    "api.day.app", "sctapi", "collection.",
];

/// How a part of a path ends when a key comes after it: `/api/webhooks/1/x`, `/with/key/x`.
#[rustfmt::skip]
const BEFORE_A_KEY: &[&str] = &[
    "key", "token", "secret", "hook", "hooks", "heartbeat", "push", "reset", "reset-password",
];

pub fn find(text: &str, spans: &mut Vec<Span>) {
    for start in memchr::memmem::find_iter(text.as_bytes(), "://").map(|at| at + 3) {
        let rest = crate::text::head(&text[start..], MAX_AUTHORITY);
        let rest =
            &rest[..count_while(rest.as_bytes(), |byte| byte > b' ' && !b"\"'`<>".contains(&byte))];
        if let Some(span) = secret(rest) {
            spans.push(start + span.start..start + span.end);
        }
        keys_in_path(rest, &mut |span| spans.push(start + span.start..start + span.end));
    }
}

fn secret(url: &str) -> Option<Span> {
    // A bracket opens an IPv6 address or a pattern, never a user's name.
    let authority = url.split('/').next().filter(|_| !url.starts_with('['))?;
    let end = authority.rfind('@').or_else(|| {
        // What follows the colon is no port, so the `/` is part of a password.
        let (_, port) = authority.split_once(':')?;
        let is_port = port.bytes().all(|byte| byte.is_ascii_digit()) || value::is_placeholder(port);
        url.find('@').filter(|_| !is_port)
    })?;
    let (user, password) = url[..end].split_once(':').unwrap_or((&url[..end], ""));
    let is_short_token = password.is_empty() && value::is_short_token(user);
    if is_short_token || (user.len() >= MIN_TOKEN && value::is_generated(user)) {
        return Some(0..end);
    }
    (!value::is_placeholder(password)).then(|| end - password.len()..end)
}

fn keys_in_path(url: &str, report: &mut impl FnMut(Span)) {
    let mut parts = url.split(['?', '#']).next().unwrap_or_default().split('/');
    let Some(host) = parts.next().filter(|host| !host.is_empty()) else { return };
    let mut is_keyed = KEYED_HOSTS.iter().any(|known| host.contains(known));
    let (mut at, mut before) = (host.len() + 1, "");
    for part in parts {
        let key =
            &part[..count_while(part.as_bytes(), |byte| is_word(byte) || b":@".contains(&byte))];
        let key = key.trim_end_matches(':');
        let is_named = BEFORE_A_KEY.iter().any(|name| before.to_ascii_lowercase().ends_with(name));
        is_keyed |= is_named && before.contains("hook");
        // After an API's version comes the name of a resource, which is a word, or else a key.
        let is_version =
            before.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
        let is_key = if is_keyed || is_named {
            may_be_a_key(key)
        } else {
            is_version && is_surely_a_key(key)
        };
        if is_key && !value::is_file(part.trim_end_matches([')', ',', '.'])) {
            report(at..at + key.len());
        }
        (at, before) = (at + part.len() + 1, part);
    }
}

/// It is no word, number or slug.
fn may_be_a_key(part: &str) -> bool {
    let capitals = part.bytes().filter(u8::is_ascii_uppercase).count();
    let is_mixed =
        part.contains(|c: char| c.is_ascii_digit()) && part.contains(char::is_alphabetic);
    part.len() >= 8
        && shaped::longest_solid(part.as_bytes()) >= 6
        && (value::is_generated(part) || (is_mixed && capitals > 0) || capitals * 4 > part.len())
}

fn is_surely_a_key(part: &str) -> bool {
    let solid = shaped::longest_solid(part.as_bytes());
    value::is_generated(part) && (solid >= 20 || (solid >= 10 && part.contains(char::is_uppercase)))
}
