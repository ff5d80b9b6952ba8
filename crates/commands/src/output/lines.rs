//! Splits output into clean lines, and sorts them by the task or service that printed them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use turnproof_base::text;

use super::prefix;

/// No result is longer, and the cap keeps matching linear in the size of the output.
const MAX_LINE: usize = 1000;

/// A line that is not blank, without its prefixes and indentation.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Its position in the whole output.
    pub at: usize,
    /// Its position in its own stream.
    pub nth: usize,
}

/// Drops colour codes. A carriage return becomes a line break, since a tool may redraw a line.
pub fn without_escapes(output: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'\x1b', b'\r', output.as_bytes()).is_none() {
        return Cow::Borrowed(output);
    }
    Cow::Owned(text::printable(&output.replace("\r\n", "\n").replace('\r', "\n")))
}

/// Text for a report. It is cut to size later, once it has been redacted.
pub fn tidy(line: &str) -> String {
    text::one_line(text::whole_head(line, MAX_LINE), usize::MAX)
}

/// The lines of each stream. Task runners interleave their tasks' output and label each line.
pub fn streams(text: &str) -> Vec<Vec<Line<'_>>> {
    let mut streams: BTreeMap<&str, Vec<Line<'_>>> = BTreeMap::new();
    let mut quoting = Quoting::Off;
    let mut is_document = None;
    let mut start = 0;
    for (at, end) in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).enumerate() {
        let (label, body) = prefix::split(text::whole_head(&text[start..end], MAX_LINE));
        start = end + 1;
        let text = body.trim_ascii();
        if text.is_empty() {
            continue;
        }
        let is_document = *is_document.get_or_insert_with(|| opens_document(body));
        quoting = quoting.after(body, is_document);
        if quoting == Quoting::Off {
            let stream = streams.entry(label).or_default();
            stream.push(Line { text, at, nth: stream.len() });
        }
    }
    streams.into_values().collect()
}

fn opens_document(first_line: &str) -> bool {
    first_line.starts_with("# ") || first_line == "---"
}

/// Text in which a result is only an example.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Off,
    /// A hunk of a diff.
    Hunk,
    /// A code block of a Markdown file. Elsewhere a fence is how people paste real output.
    Fence,
    /// A string of several lines in source code. Tracebacks show such strings without their ends,
    /// so it lapses after some lines.
    Literal {
        closer: &'static str,
        lines_left: u8,
    },
}

/// How a line that opens such a string ends, and what closes the string.
const LITERALS: &[(&str, &str)] = &[
    ("= \"\"\"", "\"\"\""),
    ("= \"\"\"\\", "\"\"\""),
    ("(\"\"\"", "\"\"\""),
    ("(\"\"\"\\", "\"\"\""),
    ("= '''", "'''"),
    ("r#\"", "\"#"),
    ("= \"\\", "\";"),
    ("= `", "`"),
    ("(`", "`"),
    ("<<'EOF'", "EOF"),
    ("<<EOF", "EOF"),
];

impl Quoting {
    fn after(self, line: &str, is_document: bool) -> Self {
        let is_fence = || line.trim_ascii_start().starts_with("```");
        match self {
            Self::Hunk if line.starts_with([' ', '+', '-', '\\']) => self,
            Self::Fence if is_fence() => Self::Off,
            Self::Fence => self,
            Self::Literal { closer, lines_left } => {
                // pytest follows the source that it shows with lines marked `E`.
                let is_over = line.contains(closer) || line.starts_with("E   ");
                match lines_left.checked_sub(1) {
                    Some(lines_left) if !is_over => Self::Literal { closer, lines_left },
                    _ => Self::Off,
                }
            }
            _ if line.starts_with("@@ -") => Self::Hunk,
            _ if is_document && is_fence() => Self::Fence,
            // These are the last characters of the openers, and dismiss most lines at once.
            _ if line.ends_with(['"', '\'', '`', '\\', 'F']) && !is_code_frame(line) => LITERALS
                .iter()
                .find(|(opener, _)| line.ends_with(opener))
                .map_or(Self::Off, |&(_, closer)| Self::Literal { closer, lines_left: 40 }),
            _ => Self::Off,
        }
    }
}

/// Whether a diagnostic is showing this line of source, as in `12 | let s = r#"`.
fn is_code_frame(line: &str) -> bool {
    line.trim_start_matches([' ', '>']).starts_with(|c: char| c.is_ascii_digit() || c == '|')
}
