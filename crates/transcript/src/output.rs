//! A tool's output: cut to size, and freed from a harness's framing.

use std::borrow::Cow;

use turnproof_base::text::{head, tail};

use crate::event::{Cut, Exit, Return};

/// A runner names what it runs at the start of its output, and gives its summary at the end.
const HEAD_BYTES: usize = 8 << 10;
const TAIL_BYTES: usize = 24 << 10;

impl Return {
    /// A result whose output is bounded.
    pub(super) fn new(id: &str, exit: Exit, output: &str) -> Self {
        let (output, cut) = bound(output);
        Self { id: id.to_owned(), exit, output, cut, saved_at: None, created: None }
    }

    /// The first result of work that goes on in the background.
    pub(super) fn running(id: &str) -> Self {
        Self::new(id, Exit::Running, "")
    }

    /// The record shows neither how the call ended nor what it printed after `output`.
    pub(super) fn unfinished(id: &str, output: &str) -> Self {
        Self::new(id, Exit::Unknown, output).missing(Cut::End)
    }

    /// Notes that the harness, too, left something out.
    pub(super) fn missing(mut self, cut: Cut) -> Self {
        self.cut = self.cut.max(cut);
        self
    }

    pub(super) fn saved(mut self, path: Option<impl Into<String>>) -> Self {
        self.saved_at = path.map(Into::into);
        self
    }
}

impl Exit {
    pub fn from_code(code: i32) -> Self {
        if code == 0 { Self::Ok } else { Self::Failed(Some(code)) }
    }

    pub(super) fn from_known(code: Option<i32>) -> Self {
        code.map_or(Self::Unknown, Self::from_code)
    }
}

impl Cut {
    pub(super) fn only_if(self, is_cut: bool) -> Self {
        if is_cut { self } else { Self::Nothing }
    }
}

/// The start and the end of `text`, in whole lines unless one line fills half of either.
pub fn bound(text: &str) -> (String, Cut) {
    if text.len() <= HEAD_BYTES + TAIL_BYTES {
        return (text.to_owned(), Cut::Nothing);
    }
    let (start, end) = (head(text, HEAD_BYTES - 1), tail(text, TAIL_BYTES));
    let start =
        start.rfind('\n').filter(|&at| at > HEAD_BYTES / 2).map_or(start, |at| &start[..at]);
    let end = end.find('\n').filter(|&at| at < TAIL_BYTES / 2).map_or(end, |at| &end[at + 1..]);
    ([start, "\n", end].concat(), Cut::BeforeEnd)
}

/// The text from the first `open` to the next `close`.
pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// The content of the element `name`. It runs to the last closing tag, since it is not escaped.
pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let content = text.split_once(&format!("<{name}>"))?.1;
    Some(content.rsplit_once(&format!("</{name}>"))?.0.trim_matches('\n'))
}

/// The integer that `text` starts with.
pub fn leading_number(text: &str) -> Option<i32> {
    let sign = usize::from(text.starts_with('-'));
    let digits = text[sign..].bytes().take_while(u8::is_ascii_digit).count();
    // Windows reports its negative status codes as unsigned.
    text[..sign + digits].parse::<i64>().ok().map(|number| number as i32)
}

/// The integer right after the last `label`.
pub fn number_after(text: &str, label: &str) -> Option<i32> {
    leading_number(text.rsplit_once(label)?.1)
}

/// What follows the first of `labels` that `text` starts with.
pub fn after_any<'a>(text: &'a str, labels: &[&str]) -> Option<&'a str> {
    labels.iter().find_map(|label| text.strip_prefix(label))
}

pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    after_any(text, starts).is_some()
}

pub fn contains_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// Splits off the last line that is not blank.
pub fn split_last_line(text: &str) -> (&str, &str) {
    let text = text.trim_end();
    text.rsplit_once('\n').unwrap_or(("", text))
}

/// A file's text from a listing in which each line follows its number and one of `separators`.
/// Lines without a number are the harness's remarks. Text that has no numbers is left as it is.
pub fn without_gutter<'a>(listing: &'a str, separators: &[&str]) -> Cow<'a, str> {
    let mut text = String::with_capacity(listing.len());
    for line in listing.lines() {
        let numbered = line.trim_start_matches(' ');
        let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
        let content = after_any(rest, separators);
        match content.filter(|_| rest.len() < numbered.len()) {
            Some(content) => text.extend([content, "\n"]),
            None if text.is_empty() => return listing.into(),
            None => {}
        }
    }
    text.into()
}

/// What is missing from a view of lines `first..=last` of a file with `total` lines.
pub fn window(first: u64, last: u64, total: u64) -> Cut {
    if last < total { Cut::End } else { Cut::BeforeEnd.only_if(first > 1) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_whole_lines_from_both_ends() {
        let text: String = (0..20_000).map(|n| format!("line {n} ✓\n")).collect();
        let (kept, cut) = bound(&text);
        assert_eq!(cut, Cut::BeforeEnd);
        assert!(kept.starts_with("line 0 ✓\n") && kept.ends_with("line 19999 ✓\n"));
        assert!(kept.lines().all(|line| line.starts_with("line ") && line.ends_with(" ✓")));
        assert_eq!(bound(&kept), (kept, Cut::Nothing));
    }

    #[test]
    fn one_long_line_is_cut_between_characters() {
        let (kept, _) = bound(&"测".repeat(20_000));
        assert!((30 << 10..=32 << 10).contains(&kept.len()));
    }

    #[test]
    fn gutters_and_remarks_are_dropped() {
        assert_eq!(without_gutter("   9→a\n  10→  7→b\n\n<note>", &["→"]), "a\n  7→b\n");
        assert_eq!(without_gutter("plain\n2→text", &["→"]), "plain\n2→text");
    }
}
