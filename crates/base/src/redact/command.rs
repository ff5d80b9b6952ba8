//! Secrets that are known by the program that they are given to.

use super::value::{self, Link};
use super::vocabulary::{FLAGS, Holds, Kind, READS_A_SECRET};
use super::{Span, name, skip_spaces};
use crate::text::{head, tail};

/// How much of a command is looked at.
const MAX_COMMAND: usize = 512;

pub fn find(text: &str, spans: &mut Vec<Span>) {
    for &(program, flags, holds) in if text.contains(" -") { FLAGS } else { &[] } {
        for at in memchr::memmem::find_iter(text.as_bytes(), program) {
            spans.extend(in_flags(text, at, flags, holds));
        }
    }
    for at in memchr::memchr_iter(b'|', text.as_bytes()) {
        spans.extend(piped(text, at));
    }
    for at in memchr::memmem::find_iter(text.as_bytes(), "<<<") {
        let command = tail(&text[..at], MAX_COMMAND).rsplit('\n').next().unwrap_or_default();
        let start = skip_spaces(text, at + 3);
        spans.extend(reads_a_secret(command).then(|| after_user(text, start, true)).flatten());
    }
}

/// The command that starts at `at`, with the lines that continue it.
fn command(text: &str, at: usize) -> &str {
    let rest = head(&text[at..], MAX_COMMAND);
    let line_end = rest.match_indices('\n').find(|&(at, _)| !rest[..at].ends_with('\\'));
    let ends = [" && ", " | ", "; "].into_iter().filter_map(|separator| rest.find(separator));
    &rest[..ends.chain(line_end.map(|(at, _)| at)).min().unwrap_or(rest.len())]
}

fn in_flags(text: &str, at: usize, flags: &[&str], holds: Holds) -> Option<Span> {
    let command = command(text, at);
    command.match_indices(" -").find_map(|(space, _)| {
        let word = command[space + 1..].split([' ', '=']).next()?;
        // The last of a bundle of short flags takes the value: `-fsSu`.
        let is_bundle = holds == Holds::AfterUser
            && word.len() <= 8
            && word[1..].bytes().all(|byte| byte.is_ascii_alphabetic());
        let length = flags.iter().find_map(|flag| match flag.len() {
            2 if is_bundle && word.ends_with(&flag[1..]) => Some(word.len()),
            2 => word.starts_with(flag).then_some(2),
            length => (word == *flag).then_some(length),
        })?;
        let end = at + space + 1 + length;
        let start = skip_spaces(text, end + usize::from(text[end..].starts_with('=')));
        match holds {
            _ if text[start..].starts_with('-') => None,
            Holds::Attached if start > end => None,
            Holds::AfterUser => after_user(text, start, false),
            _ => value::secret(text, start, Kind::Password, Link::Assigned),
        }
    })
}

/// The password in `name:password`. With no colon it is a token, or if `is_secret` a password.
fn after_user(text: &str, at: usize, is_secret: bool) -> Option<Span> {
    let (span, _) = value::read(text, at, Link::Assigned);
    match text[span.clone()].split_once(':') {
        Some((user, "")) => value::is_generated(user).then(|| span.start..span.end - 1),
        Some((_, password)) if !is_secret => {
            (!value::is_stand_in(password)).then(|| span.end - password.len()..span.end)
        }
        _ if is_secret => value::secret(text, at, Kind::Password, Link::Assigned),
        _ => value::secret(text, at, Kind::Token, Link::Loose),
    }
}

/// `echo x | docker login --password-stdin`, where `at` is the pipe.
fn piped(text: &str, at: usize) -> Option<Span> {
    let before = tail(&text[..at], MAX_COMMAND);
    let before = &before[before.rfind(['\n', '|']).map_or(0, |end| end + 1)..];
    let printer =
        ["echo ", "printf "].iter().filter_map(|it| Some(before.rfind(it)? + it.len())).max()?;
    if !reads_a_secret(command(text, at + 1)) {
        return None;
    }
    let options = ["-n ", "-e ", "%s ", "'%s' ", "\"%s\" ", "'%s\\n' ", "\"%s\\n\" "];
    let printed = options.iter().fold(&before[printer..], |rest, it| rest.trim_start_matches(it));
    after_user(text, at - printed.len(), true)
        .map(|span| span.start..span.end.min(at))
        .filter(|it| !it.is_empty())
}

fn reads_a_secret(command: &str) -> bool {
    let names_one = |word: &str| {
        let word = word.trim_end_matches("-stdin");
        name::kind(word).is_some_and(|kind| matches!(kind, Kind::Password | Kind::Token))
    };
    let is_filter = ["grep", "rg", "jq", "sed", "awk"]
        .contains(&command.split_whitespace().next().unwrap_or_default());
    READS_A_SECRET.iter().any(|known| command.contains(known))
        || !is_filter && command.split_whitespace().any(names_one)
}
