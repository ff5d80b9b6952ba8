//! Splits the rest of a command into words, in text that may be anything around it.

use super::{Span, count_while};
use crate::text::head;

/// How much of a command is looked at.
pub const MAX_COMMAND: usize = 512;

/// The words, with their quotes, that follow a program whose name ends at `end`. The command may be
/// a shell's line, or a list in code: `["mysql", "-px"]`.
pub fn after(text: &str, end: usize) -> Vec<Span> {
    let text = &text[..end + head(&text[end..], MAX_COMMAND).len()];
    let mut at = end + if text[end..].starts_with(".exe") { 4 } else { 0 };
    let is_list = text[at..].starts_with("\",") || text[at..].starts_with("',");
    at += usize::from(is_list);
    let mut words = Vec::new();
    loop {
        let start = past_separators(text, at, is_list);
        let rest = &text[start..];
        let is_over =
            ["&&", "& ", "|", "<", ">", "2>", "# ", ")"].iter().any(|end| rest.starts_with(end));
        let length = word_length(rest);
        if start == at || is_over || length == 0 || (is_list && !rest.starts_with(['"', '\''])) {
            return words;
        }
        at = start + length;
        words.push(start..at);
    }
}

fn past_separators(text: &str, mut at: usize, is_list: bool) -> usize {
    loop {
        at += match text.as_bytes()[at..] {
            [b' ' | b'\t', ..] => 1,
            [b',', ..] if is_list => 1,
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            _ => return at,
        };
    }
}

fn word_length(rest: &str) -> usize {
    let plain = count_while(rest.as_bytes(), |byte| byte > b' ' && !b"\"'`".contains(&byte));
    let (before, after) = rest.split_at(plain);
    // A quote opens a value in `'x'`, `--a='x'` and `-p'x'`. In any other place it closes
    // a string that holds the whole command.
    let may_open = before.trim_end_matches('\\').is_empty()
        || before.ends_with(['=', ':', '/'])
        || (before.starts_with('-') && plain == 2);
    let quoted =
        after.chars().next().filter(|&c| may_open && matches!(c, '"' | '\'')).and_then(|quote| {
            let line = after[1..].lines().next()?;
            Some(line.find(quote)? + 2)
        });
    match quoted {
        Some(length) => plain + length,
        None => before.find("&&").unwrap_or(before.trim_end_matches(';').len()),
    }
}
