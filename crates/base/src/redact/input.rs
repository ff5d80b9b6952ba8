//! Secrets that a shell feeds to a program or writes to a file.

use super::programs::READS_A_SECRET;
use super::value::password;
use super::vocabulary::SecretKind;
use super::words::MAX_COMMAND;
use super::{Span, command, name, skip_spaces};
use crate::text::{head, tail};

pub fn find(text: &str, spans: &mut Vec<Span>) {
    if memchr::memchr3(b'|', b'>', b'<', text.as_bytes()).is_none() {
        return;
    }
    for printer in ["echo ", "printf "] {
        let found = memchr::memmem::find_iter(text.as_bytes(), printer);
        spans.extend(found.filter_map(|at| printed(text, at + printer.len())));
    }
    // PowerShell pipes a string without printing it.
    for at in memchr::memmem::find_iter(text.as_bytes(), "| ConvertTo-SecureString") {
        let end = text[..at].trim_end_matches(' ').len();
        let before = tail(&text[..end], MAX_COMMAND);
        let open = before
            .chars()
            .next_back()
            .filter(|c| matches!(c, '"' | '\''))
            .and_then(|quote| before[..before.len() - 1].rfind(quote));
        spans.extend(open.and_then(|open| password(text, end - before.len() + open)));
    }
    for at in memchr::memmem::find_iter(text.as_bytes(), "<<<") {
        let command = tail(&text[..at], MAX_COMMAND).rsplit('\n').next().unwrap_or_default();
        let start = skip_spaces(text, at + 3);
        spans.extend(reads_a_secret(command).then(|| password(text, start)).flatten());
    }
}

/// `echo x | docker login --password-stdin`, or `echo x > token.txt`. The arguments start at `at`.
fn printed(text: &str, at: usize) -> Option<Span> {
    let line = head(&text[at..], MAX_COMMAND).lines().next()?;
    let options = ["-n ", "-e ", "%s ", "'%s' ", "\"%s\" ", "'%s\\n' ", "\"%s\\n\" "];
    let printed = options.iter().fold(line, |rest, option| rest.trim_start_matches(option));
    let start = at + line.len() - printed.len();
    let quote = printed.chars().next().filter(|c| matches!(c, '"' | '\''));
    let closed = quote.and_then(|quote| printed[1..].find(quote)).map_or(0, |end| end + 2);
    let operator = closed + printed[closed..].find(['|', '>', ';', '&'])?;
    let next = printed[operator..].split([';', '&']).next()?;
    let (destination, end) = (next[1.min(next.len())..].split(" | ").next()?, start + operator);
    let written = &printed[..operator];
    let is_teed = || destination.split_once("tee ").is_some_and(|(_, file)| holds_a_secret(file));
    let found = match next.as_bytes() {
        [b'|', b'|', ..] => None,
        // What is encoded as `user:x` is the value of a header.
        [b'|', ..] if destination.trim_start().starts_with("base64") => {
            let is_pair = written.contains(':') && !written.contains('\\');
            is_pair.then(|| command::after_user(text, start, ':'))?
        }
        [b'|', ..] if reads_a_secret(destination) || is_teed() => password(text, start),
        [b'>', ..] if holds_a_secret(destination) && !written.trim().contains([' ', '=']) => {
            password(text, start)
        }
        _ => None,
    };
    found.map(|span| span.start..span.end.min(end)).filter(|span| !span.is_empty())
}

fn names_a_secret(word: &str) -> bool {
    name::kind(word).is_some_and(|kind| matches!(kind, SecretKind::Password | SecretKind::Token))
}

fn reads_a_secret(command: &str) -> bool {
    let mut words = command.split_whitespace().peekable();
    let is_filter =
        words.peek().is_some_and(|program| ["grep", "rg", "jq", "sed", "awk"].contains(program));
    READS_A_SECRET.iter().any(|known| command.contains(known))
        || (!is_filter && words.any(|word| names_a_secret(word.trim_end_matches("-stdin"))))
}

/// Whether a file is named for a secret: `.vault_pass`, `token.txt`, `config/master.key`.
fn holds_a_secret(destination: &str) -> bool {
    let path = destination.trim_start_matches('>').split_whitespace().next().unwrap_or_default();
    let file = path.trim_matches(['"', '\'']).rsplit('/').next().unwrap_or_default();
    path.contains("secrets/") || names_a_secret(&file.trim_end_matches(".txt").replace('.', "_"))
}
