//! Writing for people and for pipes.
//!
//! Styles are dropped when the output is no terminal or `NO_COLOR` is set. Text from a transcript
//! goes through `text::one_line` or `text::printable` before it is written here.

pub mod markdown;
pub mod section;
pub mod table;

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use turnproof_core::text;
use turnproof_core::transcript::ReadError;
use turnproof_core::verdict::Action;

pub use turnproof_core::text::count;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

/// Longer lines of prose are hard to read.
const MAX_WIDTH: usize = 100;

/// Standard output. Once its reader has gone, writes succeed and do nothing, so a command ends
/// quietly and with its usual exit code.
pub struct Terminal {
    stream: anstream::Stdout,
    closed: bool,
}

impl Terminal {
    pub fn stdout() -> Self {
        Self { stream: anstream::stdout(), closed: false }
    }

    /// Writes `value` as one line of JSON.
    pub fn json(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        Ok(self.verbatim(&json_line(value)?)?)
    }

    /// Writes data for a program, which the filter that drops styles must not touch.
    pub fn verbatim(&mut self, data: &str) -> io::Result<()> {
        self.unless_closed(|_| io::stdout().write_all(data.as_bytes()))
    }

    fn unless_closed(
        &mut self,
        write: impl FnOnce(&mut anstream::Stdout) -> io::Result<()>,
    ) -> io::Result<()> {
        if !self.closed {
            match write(&mut self.stream) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => self.closed = true,
                result => result?,
            }
        }
        Ok(())
    }
}

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_closed(|stream| stream.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(Write::flush)
    }
}

/// `value` as one line of JSON that is safe to show in a terminal. JSON itself escapes only the
/// characters below U+0020, but U+009B also starts an escape sequence and U+202E reverses text.
pub fn json_line(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)? + "\n";
    let is_unsafe = |c: char| {
        matches!(c, '\u{7f}'..='\u{9f}' | '\u{61c}' | '\u{200e}' | '\u{200f}')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let (mut line, mut copied) = (String::with_capacity(json.len()), 0);
    for (at, found) in json.char_indices().filter(|&(_, c)| is_unsafe(c)) {
        line += &json[copied..at];
        line += &format!("\\u{:04x}", u32::from(found));
        copied = at + found.len_utf8();
    }
    Ok(line + &json[copied..])
}

/// Prints a failure, with its causes, on standard error.
pub fn error(error: &anyhow::Error) {
    complain(BAD, "error", &explained(error));
}

/// A failure with its causes. A message of turnproof's own ends in the next step, but one from the
/// system ("Permission denied") or from a transcript's reader does not, so the step is added here.
pub fn explained(error: &anyhow::Error) -> String {
    let of_system = error.downcast_ref::<io::Error>().and_then(|cause| match cause.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => {
            Some("Check the path")
        }
        ErrorKind::PermissionDenied => Some("Check its owner and permissions"),
        ErrorKind::ReadOnlyFilesystem => Some("Use a folder that can be written"),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Some("Free some space, and try again"),
        _ => None,
    });
    let of_reader = error.downcast_ref::<ReadError>().and_then(|cause| match cause {
        ReadError::UnknownFormat | ReadError::Unsupported(_) => {
            Some("Name a harness's transcript, or convert the run to ATIF")
        }
        ReadError::Unfinished { .. } => Some("Let the run finish, and save all of its output"),
        ReadError::NotPlainText(_) => Some("Unpack or convert it first"),
        ReadError::LineTooLong { .. } | ReadError::TooLarge => Some("Judge a copy with less in it"),
        ReadError::NotUnderstood { .. } | ReadError::UnsupportedVersion { .. } => None,
    });
    match of_system.or(of_reader) {
        Some(next_step) => format!("{error:#}. {next_step}"),
        None => format!("{error:#}"),
    }
}

/// Prints a problem that does not end the command, on standard error.
pub fn warning(message: &str) {
    complain(WARN, "warning", message);
}

fn complain(style: Style, label: &str, message: &str) {
    let label = paint(style.bold(), label);
    let _ = writeln!(anstream::stderr(), "{label}: {}", text::printable(message));
}

/// `text` in `style`. Pad before painting: a width would count the escape codes.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn action_style(action: Action) -> Style {
    match action {
        Action::Pass => GOOD,
        Action::Warn => WARN,
        Action::Steer => BAD,
    }
}

/// The word that the log has for a plain enum value, such as `not-done`.
pub fn word(value: impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(word)) => word,
        _ => String::new(),
    }
}

/// A path on one line, with the person's home as `~`.
pub fn path(path: &Path) -> String {
    let below_home = std::env::home_dir().and_then(|home| path.strip_prefix(home).ok());
    let short = below_home.map_or(path.to_owned(), |rest| Path::new("~").join(rest));
    text::printable(&short.to_string_lossy()).replace('\n', " ")
}

/// Breaks prose into lines that fit the terminal, each after `indent` spaces. Output for a pipe
/// is only indented, so that it can be searched.
pub fn wrap(prose: &str, indent: usize) -> String {
    let margin = " ".repeat(indent);
    let columns = terminal_size::terminal_size_of(io::stdout());
    let width = columns.map_or(usize::MAX, |(width, _)| usize::from(width.0).min(MAX_WIDTH));
    let options = textwrap::Options::new(width).initial_indent(&margin).subsequent_indent(&margin);
    textwrap::fill(prose, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// Milliseconds since the Unix epoch, as a date and time here.
pub fn local_time(time: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(time).unwrap_or_default();
    jiff::tz::TimeZone::system().to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
}

/// Asks on standard error. Anything but a yes is a no.
pub fn confirm(question: &str) -> io::Result<bool> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        eprintln!();
    }
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

#[cfg(test)]
mod tests {
    use super::json_line;

    #[test]
    fn json_escapes_what_could_drive_a_terminal_and_reads_back_the_same() {
        let text = "a\u{9b}2J \u{202e}é\x1b\x7f通";
        let line = json_line(&text).unwrap();
        assert_eq!(line, "\"a\\u009b2J \\u202eé\\u001b\\u007f通\"\n");
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), text);
    }
}
