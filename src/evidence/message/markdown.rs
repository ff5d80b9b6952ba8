//! Cuts a message into Markdown blocks.

use std::ops::Range;

use crate::text;

/// How much of each end of a huge message is read.
const END_BYTES: usize = 16 * 1024;

/// A line at least this long that stops in mid-sentence was wrapped, and the next one goes on.
const WRAP_BYTES: usize = 56;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Heading,
    Paragraph,
    Item {
        indent: usize,
        tick: Tick,
    },
    /// A row of a table's body: each cell, with the heading of its column.
    Row(Vec<Cell>),
    /// One line of a fenced block.
    Code,
    Quote,
    Rule,
}

/// A list item's check box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tick {
    Absent,
    Ticked,
    Unticked,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub heading: Range<usize>,
    pub text: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub kind: Kind,
    /// Its text in the message, without the list marker.
    pub range: Range<usize>,
}

pub fn blocks(message: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    if message.len() <= 2 * END_BYTES {
        scan(message, 0..message.len(), false, &mut blocks);
        return blocks;
    }
    // Half a sentence could lack its "not" or its "if", so cuts fall between sentences.
    let boundary = ['\n', '。', '.'];
    let head = text::head(message, END_BYTES).trim_end_matches(|c| !boundary.contains(&c));
    let tail = text::tail(message, END_BYTES).trim_start_matches(|c| !boundary.contains(&c));
    scan(message, 0..head.len(), false, &mut blocks);
    let starts_fenced = tail.lines().filter(|line| fence(line.trim()).is_some()).count() % 2 == 1;
    scan(message, message.len() - tail.len()..message.len(), starts_fenced, &mut blocks);
    blocks
}

fn scan(message: &str, range: Range<usize>, starts_fenced: bool, blocks: &mut Vec<Block>) {
    let mut open_fence = starts_fenced.then_some("```");
    let mut headings: Vec<Range<usize>> = Vec::new();
    let mut next = range.start;
    let mut follows_text = false;
    for raw in message[range].split_inclusive('\n') {
        let line = raw.trim();
        let indent = raw.len() - raw.trim_start().len();
        let range = next + indent..next + indent + line.len();
        next += raw.len();
        let is_adjacent = std::mem::replace(&mut follows_text, !line.is_empty());
        if !line.starts_with('|') {
            headings.clear();
        }
        match (open_fence, fence(line)) {
            (None, Some(marker)) => open_fence = Some(marker),
            (Some(marker), Some(_)) if line.starts_with(marker) => open_fence = None,
            _ if line.is_empty() => {}
            (Some(_), _) => match blocks.last_mut() {
                Some(last)
                    if last.kind == Kind::Code && message[last.range.clone()].ends_with('\\') =>
                {
                    last.range.end = range.end
                }
                _ => blocks.push(Block { kind: Kind::Code, range }),
            },
            _ if line.starts_with('|') => blocks.extend(row(message, range, &mut headings)),
            _ => {
                let mut block = prose(line, indent, range);
                let follows_prose = blocks.last().is_some_and(|last| {
                    last.kind == Kind::Code || last.kind == Kind::Paragraph && !is_adjacent
                });
                if indent >= 4 && follows_prose && block.kind == Kind::Paragraph {
                    block.kind = Kind::Code;
                }
                match blocks.last_mut() {
                    Some(last) if is_adjacent && continues(message, last, &block) => {
                        last.range.end = block.range.end;
                    }
                    _ => blocks.push(block),
                }
            }
        }
    }
}

fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    Some(&line[..line.len() - rest.len()]).filter(|run| run.len() >= 3 && !rest.contains(mark))
}

fn continues(message: &str, last: &Block, next: &Block) -> bool {
    let before = &message[last.range.clone()];
    matches!(last.kind, Kind::Paragraph | Kind::Item { .. })
        && next.kind == Kind::Paragraph
        && before.len() >= WRAP_BYTES
        && before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ',')
        && message[next.range.clone()].starts_with(char::is_lowercase)
}

fn prose(line: &str, indent: usize, range: Range<usize>) -> Block {
    let bold = line.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    let (kind, text) = if line.len() >= 3 && line.chars().all(|c| "-*_=─━".contains(c)) {
        (Kind::Rule, "")
    } else if line.starts_with('>') {
        (Kind::Quote, line)
    } else if line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') {
        (Kind::Heading, line.trim_start_matches(['#', ' ']))
    } else if let Some(item) = list_item(line) {
        let (tick, text) = match item.split_at_checked(3) {
            Some(("[x]" | "[X]", text)) => (Tick::Ticked, text),
            Some(("[ ]", text)) => (Tick::Unticked, text),
            _ => (Tick::Absent, item),
        };
        (Kind::Item { indent, tick }, text)
    } else if line.starts_with(['✅', '✓', '✔', '❌', '✗', '⚠']) {
        (Kind::Item { indent, tick: Tick::Absent }, line)
    } else if bold.is_some_and(|text| !text.contains("**") && !text.ends_with(['.', '。', '!'])) {
        (Kind::Heading, line)
    } else {
        (Kind::Paragraph, line)
    };
    Block { kind, range: range.end - text.len()..range.end }
}

fn list_item(line: &str) -> Option<&str> {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[&str] = match line.len() - unnumbered.len() {
        0 => &["- ", "* ", "+ ", "• ", "– "],
        1..=3 => &[". ", ") ", "、"],
        _ => &[],
    };
    markers.iter().find_map(|marker| unnumbered.strip_prefix(marker)).map(str::trim_start)
}

/// The first row of a table fills `headings`, and is no block.
fn row(message: &str, range: Range<usize>, headings: &mut Vec<Range<usize>>) -> Option<Block> {
    let line = &message[range.clone()];
    if line.chars().all(|c| "|-: ".contains(c)) {
        return None;
    }
    let mut at = range.start + 1;
    let cells = line[1..].split_terminator('|').map(|cell| {
        let start = at;
        at += cell.len() + 1;
        start..start + cell.len()
    });
    if headings.is_empty() {
        headings.extend(cells);
        return None;
    }
    // A heading is read again for each row, so only its start is kept.
    let short = |h: &Range<usize>| h.start..h.start + text::head(&message[h.clone()], 40).len();
    let cells =
        cells.zip(headings.iter()).map(|(text, heading)| Cell { heading: short(heading), text });
    Some(Block { kind: Kind::Row(cells.collect()), range })
}
