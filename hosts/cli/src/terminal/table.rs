//! Columns of text for a terminal.

use std::io::{self, Write};

use anstyle::Style;
use textwrap::core::display_width;

use super::{DIM, paint};

/// Text that is already safe to print, and its style.
pub type Cell = (Style, String);

pub fn plain(text: impl ToString) -> Cell {
    (Style::new(), text.to_string())
}

/// Prints `rows` under `headings`, leaving out each column in which all of them are empty.
pub fn print<'a>(
    out: &mut impl Write,
    margin: &str,
    headings: impl AsRef<[&'a str]>,
    rows: &[impl AsRef<[Cell]>],
) -> io::Result<()> {
    let headings = headings.as_ref();
    let rows = || rows.iter().map(AsRef::as_ref);
    let width = |column: usize| {
        let widest = rows().map(|row| display_width(&row[column].1)).max().unwrap_or(0);
        (widest > 0).then(|| (column, widest.max(display_width(headings[column]))))
    };
    let columns: Vec<_> = (0..headings.len()).filter_map(width).collect();
    let headings: Vec<Cell> = headings.iter().map(|&heading| (DIM, heading.to_owned())).collect();
    for row in [&headings[..]].into_iter().chain(rows()) {
        let mut line = margin.to_owned();
        for &(column, width) in &columns {
            let (style, text) = &row[column];
            line += &(paint(*style, text) + &" ".repeat(width + 2 - display_width(text)));
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
