//! A titled part of a report, laid out once for both the terminal and the review page.
//!
//! Its text may come straight from a log: it is made safe when it is printed.

use std::io::{self, Write};

use anstyle::Style;
use serde::Serialize;
use turnproof_core::log::stats::{Estimate, Rate};
use turnproof_core::text::one_line;

use super::{BOLD, DIM, paint, table, wrap};

const MAX_CHARS: usize = 500;

#[derive(Serialize)]
pub struct Section {
    title: String,
    /// A faint remark beside the title.
    gloss: String,
    blocks: Vec<Block>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Block {
    Line(String),
    Table { headings: Vec<&'static str>, rows: Vec<Vec<Field>> },
}

/// One cell of a table.
#[derive(Serialize)]
pub struct Field {
    text: String,
    faint: bool,
    /// The page draws a share's interval.
    estimate: Option<Estimate>,
}

/// A row of a table, from strings, numbers, shares and [`Field`]s.
macro_rules! row {
    ($($value:expr),* $(,)?) => {
        vec![$($crate::terminal::section::Field::from($value)),*]
    };
}
pub(crate) use row;

impl Section {
    pub fn new(title: impl Into<String>, gloss: impl Into<String>) -> Self {
        Self { title: title.into(), gloss: gloss.into(), blocks: Vec::new() }
    }

    pub fn lines(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.blocks.extend(lines.into_iter().map(Block::Line));
        self
    }

    /// A table with no rows is left out.
    pub fn table(
        mut self,
        headings: &[&'static str],
        rows: impl IntoIterator<Item = Vec<Field>>,
    ) -> Self {
        let rows = Vec::from_iter(rows);
        if !rows.is_empty() {
            self.blocks.push(Block::Table { headings: headings.to_vec(), rows });
        }
        self
    }

    /// Prints nothing if it has no line and no table.
    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        if !self.blocks.is_empty() {
            let gloss =
                (!self.gloss.is_empty()).then(|| format!("  {}", paint(DIM, safe(&self.gloss))));
            writeln!(out, "\n{}{}", paint(BOLD, safe(&self.title)), gloss.unwrap_or_default())?;
        }
        let cell =
            |field: &Field| (if field.faint { DIM } else { Style::new() }, safe(&field.text));
        self.blocks.iter().try_for_each(|block| match block {
            Block::Line(line) => writeln!(out, "{}", wrap(&safe(line), 2)),
            Block::Table { headings, rows } => {
                let headings: Vec<_> = headings.iter().map(|word| word.to_uppercase()).collect();
                let rows: Vec<Vec<_>> =
                    rows.iter().map(|row| row.iter().map(cell).collect()).collect();
                table::print(out, "  ", Vec::from_iter(headings.iter().map(String::as_str)), &rows)
            }
        })
    }
}

/// One printable line, which keeps an indent of two spaces.
fn safe(text: &str) -> String {
    let indent = if text.starts_with("  ") { "  " } else { "" };
    format!("{indent}{}", one_line(text, MAX_CHARS))
}

pub fn faint(text: impl ToString) -> Field {
    Field { faint: true, ..text.into() }
}

/// A share as `90.0% [59.6, 98.2] 9/10`, or what it lacks to have a figure.
pub fn share(rate: Rate) -> Field {
    let Rate { count, of, estimate, needs, .. } = rate;
    match estimate {
        Some(Estimate { value, low, high }) => {
            let [value, low, high] = [value, low, high].map(|share| share * 100.0);
            Field { estimate, ..format!("{value:.1}% [{low:.1}, {high:.1}] {count}/{of}").into() }
        }
        None if rate.lacks_stops() => faint(format!("{count}/{of}, too few stops")),
        None => faint(format!("{count}/{of}, needs {} more", needs.unwrap_or_default())),
    }
}

impl<T: ToString> From<T> for Field {
    fn from(text: T) -> Self {
        Self { text: text.to_string(), faint: false, estimate: None }
    }
}
