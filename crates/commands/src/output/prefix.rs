//! Takes off what task runners, log viewers and `grep` put in front of a tool's lines.

use crate::words::AnyOf;

/// How the names of package scripts begin, in the `package script: ` labels of pnpm and bun.
const SCRIPTS: &[&str] = &["test", "lint", "build", "type", "check", "verify", "format", "e2e"];

/// Bracketed words that belong to the tool's own line.
const LEVELS: &[&str] = &["warn", "error", "info"];

/// Files that hold real output. A match that `grep` found in any other file is only a mention.
const LOGS: &[&str] = &[".log", ".out", ".output"];

/// The label of the line's stream, empty if it has none, and the line as the tool printed it.
pub fn split(line: &str) -> (&str, &str) {
    let line = line_number(line).unwrap_or(line);
    let (job, line) = ci_job(line).unwrap_or(("", line));
    let line = timestamp(line).unwrap_or(line);
    match label(line) {
        Some((label, rest)) => (label, timestamp(rest).unwrap_or(rest)),
        None => (job, line),
    }
}

fn after_digits(text: &str) -> Option<&str> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| &text[digits..])
}

/// `12:` and `12-` from `grep -n`; `12→` and `12<tab>` from file viewers.
fn line_number(line: &str) -> Option<&str> {
    let rest = after_digits(line.trim_ascii_start())?;
    if let Some(rest) = rest.strip_prefix(['→', '\t']) {
        return Some(rest);
    }
    let from_grep = !line.starts_with([' ', '0']) && timestamp(line).is_none();
    rest.strip_prefix([':', '-']).filter(|_| from_grep)
}

/// `job<tab>step<tab>` before a timestamp, from `gh run view --log`.
fn ci_job(line: &str) -> Option<(&str, &str)> {
    let mut tabs = memchr::memchr_iter(b'\t', line.as_bytes());
    let (_, end) = (tabs.next()?, tabs.next()?);
    let rest = line[end + 1..].trim_start_matches('\u{feff}');
    timestamp(rest).map(|_| (&line[..end], rest))
}

/// `2026-01-31T09:00:00.123Z `, `09:00:00 ` or either in brackets.
fn timestamp(line: &str) -> Option<&str> {
    let inner = line.strip_prefix('[').unwrap_or(line);
    matches!(inner.len() - after_digits(inner)?.len(), 2 | 4).then_some(())?;
    let (stamp, rest) = inner.split_once(' ').unwrap_or((inner, ""));
    let is_stamp = stamp.bytes().all(|b| b.is_ascii_digit() || b"-:.+TZ]".contains(&b))
        && stamp.matches(':').count() >= 2;
    is_stamp.then_some(rest)
}

fn label(line: &str) -> Option<(&str, &str)> {
    let first = *line.as_bytes().first()?;
    if first.is_ascii_whitespace() {
        return None;
    }
    let (word, rest) = first_word(line);
    match first {
        b'[' => (bracketed(word) && !rest.starts_with('›')).then_some((word, rest)),
        b'#' => docker_step(word, rest),
        _ if is_turbo_task(word) => Some((word, rest)),
        _ => log_file(line, word)
            .or_else(|| compose_service(word, rest))
            .or_else(|| package_script(line, word, rest)),
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.bytes()
        .position(|b| b == b' ')
        .map_or((text, ""), |space| (&text[..space], &text[space + 1..]))
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"@/-_.".contains(&b))
}

/// `[lint:go]` from mise and `[0]` from concurrently, but not `[INFO]` or ninja's `[1/3]`.
/// Playwright's `[chromium] › ` is part of a test's name.
fn bracketed(word: &str) -> bool {
    word[1..].strip_suffix(']').is_some_and(|name| {
        name.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b":-_".contains(&b))
            && !LEVELS.contains(&name)
    })
}

/// `#12 3.456 ` from `docker build`.
fn docker_step<'a>(word: &'a str, rest: &'a str) -> Option<(&'a str, &'a str)> {
    let (seconds, rest) = first_word(rest);
    let fraction = after_digits(seconds)?.strip_prefix('.')?;
    (after_digits(&word[1..])?.is_empty() && after_digits(fraction)?.is_empty())
        .then_some((word, rest))
}

/// `@acme/web:test:unit:`, but not the position `main.go:4:9:`.
fn is_turbo_task(word: &str) -> bool {
    let Some((package, task)) = word.strip_suffix(':').and_then(|word| word.split_once(':')) else {
        return false;
    };
    let is_task = |part: &str| is_name(part) && part.starts_with(|c: char| c.is_ascii_lowercase());
    is_name(package) && task.split(':').all(is_task)
}

/// `build/test.log:12:` from `grep` over several files.
fn log_file<'a>(line: &'a str, word: &'a str) -> Option<(&'a str, &'a str)> {
    let file = &word[..word.bytes().position(|b| b == b':')?];
    let rest = &line[file.len() + 1..];
    file.ends_with_any(LOGS).then(|| (file, line_number(rest).unwrap_or(rest)))
}

/// `api-1  | `, but not the `12 | ` of a code frame or deno's `ok | `.
fn compose_service<'a>(word: &'a str, rest: &'a str) -> Option<(&'a str, &'a str)> {
    let rest = rest.trim_ascii_start().strip_prefix('|')?;
    (is_name(word) && word.starts_with(|c: char| c.is_ascii_lowercase()) && word != "ok")
        .then(|| (word, rest.strip_prefix(' ').unwrap_or(rest)))
}

/// `packages/web test: `.
fn package_script<'a>(line: &'a str, word: &str, rest: &'a str) -> Option<(&'a str, &'a str)> {
    let (script, rest) = first_word(rest);
    let is_label = script.ends_with(':')
        && script.starts_with_any(SCRIPTS)
        && is_name(word)
        && !word.starts_with(|c: char| c.is_ascii_uppercase());
    is_label.then(|| (&line[..word.len() + 1 + script.len()], rest))
}
