//! Titled sections of labelled lines. All text passes through here, and loses its escape codes.

use anstyle::Style;
use turnproof_core::text::{one_line, printable};

use crate::terminal::{BOLD, DIM, paint, wrap};

pub const LABEL_WIDTH: usize = 20;
const TEXT_CHARS: usize = 600;

/// One thing in a section: a short label, its text, and fainter lines beneath.
pub struct Line {
    style: Style,
    label: String,
    text: String,
    notes: Vec<String>,
}

impl Line {
    pub fn new(style: Style, label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { style, label: label.into(), text: text.into(), notes: Vec::new() }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.extend(Some(note.into()).filter(|note| !note.is_empty()));
        self
    }

    fn render(&self) -> String {
        let indent = 2 + LABEL_WIDTH + 1;
        let fit = |text: &str| wrap(&one_line(text, TEXT_CHARS), indent);
        let label = paint(self.style, format!("{:LABEL_WIDTH$}", one_line(&self.label, 60)));
        let first = format!("  {label} {}\n", fit(&self.text).trim_start());
        self.notes.iter().fold(first, |lines, note| lines + &paint(DIM, fit(note)) + "\n")
    }
}

pub fn section(title: &str, lines: impl IntoIterator<Item = Line>) -> String {
    let body: String = lines.into_iter().map(|line| line.render()).collect();
    if body.is_empty() { body } else { format!("\n{}\n{body}", paint(BOLD, title)) }
}

/// A section that is one passage, with its own line breaks.
pub fn prose(title: &str, text: &str) -> String {
    only(!text.is_empty(), format!("\n{}\n{}\n", paint(BOLD, title), wrap(&printable(text), 2)))
}

pub fn quoted(words: Option<&str>) -> String {
    words.map(|words| format!("“{}”", one_line(words, 160))).unwrap_or_default()
}

/// The parts that have anything to say, as a list.
pub fn listed(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

pub fn only(condition: bool, text: impl Into<String>) -> String {
    if condition { text.into() } else { String::new() }
}
