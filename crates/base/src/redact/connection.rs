//! The password in a connection string that is no URL.

use super::vocabulary::SecretKind;
use super::{Span, count_while, is_word, login, value};
use crate::text::{head, tail};

/// How far a connection string may reach to either side of its `@` or its port.
const REACH: usize = 160;

/// How Go's MySQL driver writes an address: `app:x@tcp(db:3306)/shop`.
const NETWORKS: &[&str] = &["tcp(", "tcp4(", "tcp6(", "unix(", "cloudsql", "(", "tcp/", "unix/"];

/// What stands before a colon and an `@` without being a user: `npm:react@18`, `mailto:ann@x.org`.
#[rustfmt::skip]
const NOT_USERS: &[&str] = &[
    "mailto", "sip", "xmpp", "acct", "npm", "jsr", "pkg", "github", "gitlab", "docker", "workspace",
    "file", "link", "patch", "serviceaccount", "group", "author", "email", "from", "to", "cc",
];

pub fn find(text: &str, spans: &mut Vec<Span>) {
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        spans.extend(before_address(text, at).or_else(|| after_email(text, at)));
    }
    for at in memchr::memchr_iter(b':', text.as_bytes()) {
        spans.extend(after_port(text, at));
    }
}

fn is_in_string(c: char) -> bool {
    c.is_ascii_graphic() && !matches!(c, '"' | '\'' | '`' | '\\')
}

/// `user:x@address`, or Oracle's `user/x@address`, where `at` is the `@`.
fn before_address(text: &str, at: usize) -> Option<Span> {
    let before = tail(&text[..at], REACH);
    // Oracle takes a password in quotes: `scott/"x"@db`.
    let quoted =
        before.strip_suffix('"').and_then(|inner| inner.rfind("/\"").or(inner.rfind("/\\\"")));
    let start = before[..quoted.unwrap_or(before.len())].trim_end_matches(is_in_string).len();
    let (login, address) = (&before[start..], head(&text[at + 1..], REACH));
    if login.contains("://") {
        return None;
    }
    let host = &address[..count_while(address.as_bytes(), |byte| is_word(byte) || byte == b'.')];
    // `node@sha256:12ab` and `react@18.2` are an image and a package.
    let has_port = address[host.len()..].strip_prefix(':').is_some_and(|port| {
        count_while(port.as_bytes(), |byte| byte.is_ascii_digit()) >= 2 && !host.starts_with("sha")
    });
    let is_version = host.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
        && host.parse::<std::net::Ipv4Addr>().is_err();
    let is_host = !host.is_empty() && !is_version && !host.starts_with("sha");

    // `scott/x@db:1521`, as opposed to a path that holds an `@`.
    let is_oracle_password =
        |password: &str| (has_port && !password.contains('/')) || value::is_unmistakable(password);
    let after_slash = login.split_once('/').filter(|_| is_host && !login.contains(':'));
    let is_oracle = login.to_ascii_lowercase().contains("oracle:")
        || address.starts_with("//")
        || address.starts_with("(DESC")
        || after_slash.is_some_and(|(_, password)| is_oracle_password(password));
    let (user, password) = login.split_once(if is_oracle { '/' } else { ':' })?;
    let user = &user[user.trim_end_matches(|c: char| c.is_ascii() && is_word(c as u8)).len()..];
    let is_format_slot = password.starts_with('%') && password.len() <= 3;
    if value::is_placeholder(password) || is_format_slot {
        return None;
    }
    let is_sure = is_oracle
        || NETWORKS.iter().any(|network| address.starts_with(network))
        || (address.starts_with('/') && !password.contains(':'));
    let may_be =
        is_host && !NOT_USERS.contains(&&*user.to_ascii_lowercase()) && !password.contains('/');
    let is_database = has_port || address[host.len()..].starts_with('/');
    let is_likely = || {
        (is_database && !password.contains(':'))
            || value::looks_secret(password, SecretKind::Password)
    };
    let is_secret = is_sure || (may_be && is_likely());
    (is_secret && !user.is_empty()).then(|| at - password.len()..at)
}

/// `ann@example.com / x`, where `at` is the `@`.
fn after_email(text: &str, at: usize) -> Option<Span> {
    let rest = head(&text[at + 1..], REACH);
    let domain = &rest[..count_while(rest.as_bytes(), |byte| is_word(byte) || byte == b'.')];
    let is_address = domain.contains('.')
        && domain.ends_with(|c: char| c.is_ascii_alphabetic())
        && text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
    // In a URL or a git remote, a path follows the host.
    let user = tail(&text[..at], REACH).rsplit(' ').next().unwrap_or_default();
    let is_remote =
        user.contains("://") || user.ends_with("git") || rest[domain.len()..].starts_with('/');
    (is_address && !is_remote).then(|| login::after_user(text, at + 1 + domain.len()))?
}

/// A line of `.pgpass`, `host:port:database:user:x`, or a proxy's `host:port:user:x`. `at` is the
/// colon before the port.
fn after_port(text: &str, at: usize) -> Option<Span> {
    let rest = &text[at + 1..];
    let port = &rest
        [..count_while(head(rest, 6).as_bytes(), |byte| byte.is_ascii_digit() || byte == b'*')];
    if !(port == "*" || matches!(port.len(), 4 | 5)) || !rest[port.len()..].starts_with(':') {
        return None;
    }
    let fields = head(&rest[port.len() + 1..], REACH);
    let fields = &fields[..fields.find(|c| !is_in_string(c)).unwrap_or(fields.len())];
    let is_name = |field: &str| {
        let is_plain = field.bytes().all(|byte| is_word(byte) || b".@".contains(&byte));
        field == "*" || (is_plain && field.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    let (_, rest) = fields.split_once(':').filter(|(first, _)| is_name(first))?;
    let (password, is_pgpass) = match rest.split_once(':') {
        // PostgreSQL listens on 5432 and the ports after it, and PgBouncer on 6432.
        Some((user, password)) if is_name(user) => {
            (password, port == "*" || port.starts_with("543") || port == "6432")
        }
        _ => (rest, false),
    };
    let end = at + port.len() + "::".len() + fields.len();
    let is_secret = (is_pgpass && !value::is_placeholder(password))
        || value::looks_secret(password, SecretKind::Password);
    is_secret.then(|| end - password.len()..end)
}
