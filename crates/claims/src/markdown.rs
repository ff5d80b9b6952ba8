//! Cuts a message into the blocks that give its sentences their role.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use turnproof_base::text;

/// How much of each end of a huge message is read.
const END_BYTES: usize = 16 * 1024;

/// A line at least this long that stops in mid-sentence was wrapped, and the next one goes on.
const WRAP_BYTES: usize = 56;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Heading,
    Paragraph,
    Item {
        depth: usize,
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
    if message.len() <= 2 * END_BYTES {
        return parse(message, 0..message.len());
    }
    // Half a sentence could lack its "not" or its "if", so cuts fall between sentences.
    let boundary = ['\n', '。', '.'];
    let head = text::head(message, END_BYTES).trim_end_matches(|c| !boundary.contains(&c));
    let mut tail = text::tail(message, END_BYTES).trim_start_matches(|c| !boundary.contains(&c));
    if tail.matches("```").count() % 2 == 1 {
        tail = tail.split_once("```").map_or(tail, |(_, after_code)| after_code);
    }
    let tail = message.len() - tail.len()..message.len();
    [parse(message, 0..head.len()), parse(message, tail)].concat()
}

fn parse(message: &str, part: Range<usize>) -> Vec<Block> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    let mut cutter = Cutter { message, ..Cutter::default() };
    for (event, range) in Parser::new_ext(&message[part.clone()], options).into_offset_iter() {
        cutter.take(event, part.start + range.start..part.start + range.end);
    }
    cutter.end_line();
    cutter.blocks
}

#[derive(Default)]
struct Cutter<'a> {
    message: &'a str,
    blocks: Vec<Block>,
    /// How many lists and quotations are open.
    lists: usize,
    quotes: usize,
    /// What the next line is, if it is more than a paragraph's.
    opened: Option<Kind>,
    /// The text since the last break, and whether that break was inside a paragraph.
    line: Option<Range<usize>>,
    follows_text: bool,
    headings: Vec<Range<usize>>,
    cells: Vec<Range<usize>>,
}

impl Cutter<'_> {
    fn take(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Text(_) if self.opened == Some(Kind::Code) => self.lines(range, Self::code),
            Event::Html(_) => self.lines(range, Self::prose),
            Event::SoftBreak | Event::HardBreak => {
                self.end_line();
                self.follows_text = true;
            }
            Event::TaskListMarker(is_ticked) => {
                let tick = if is_ticked { Tick::Ticked } else { Tick::Unticked };
                self.opened = Some(Kind::Item { depth: self.lists, tick });
            }
            Event::Rule => self.blocks.push(Block { kind: Kind::Rule, range }),
            Event::Start(tag) if !is_inline(tag.to_end()) => self.open(&tag),
            Event::End(tag) if !is_inline(tag) => self.close(tag, range),
            // Inline marks stay in the text, where the tokenizer reads them. One may span a break,
            // so only its own end of the range counts.
            Event::Start(_) => self.extend(range.start..range.start),
            Event::End(_) => self.extend(range.end..range.end),
            _ => self.extend(range),
        }
    }

    fn extend(&mut self, range: Range<usize>) {
        self.line = Some(self.line.as_ref().unwrap_or(&range).start..range.end);
    }

    fn open(&mut self, tag: &Tag<'_>) {
        self.end_line();
        self.follows_text = false;
        match tag {
            Tag::List(_) => self.lists += 1,
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::Item => self.opened = Some(Kind::Item { depth: self.lists, tick: Tick::Absent }),
            Tag::Heading { .. } => self.opened = Some(Kind::Heading),
            Tag::CodeBlock(_) => self.opened = Some(Kind::Code),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::TableCell => {
                self.cells.push(self.line.take().unwrap_or(range.start..range.start))
            }
            // A heading is read again for each row, so only its start is kept.
            TagEnd::TableHead => {
                let short = |cell: Range<usize>| {
                    cell.start..cell.start + text::head(&self.message[cell], 40).len()
                };
                self.headings = self.cells.drain(..).map(short).collect();
            }
            TagEnd::TableRow => {
                let cells = self.cells.drain(..).zip(self.headings.iter().cloned());
                let row = Kind::Row(cells.map(|(text, heading)| Cell { heading, text }).collect());
                self.blocks
                    .push(Block { kind: if self.quotes > 0 { Kind::Quote } else { row }, range });
            }
            _ => self.end_line(),
        }
        self.opened = None;
        self.lists -= usize::from(matches!(tag, TagEnd::List(_)));
        self.quotes -= usize::from(matches!(tag, TagEnd::BlockQuote(_)));
    }

    fn end_line(&mut self) {
        self.line.take().into_iter().for_each(|range| self.prose(range));
    }

    fn lines(&mut self, range: Range<usize>, add: fn(&mut Self, Range<usize>)) {
        let mut end = range.start;
        for line in self.message[range].split_inclusive('\n') {
            end += line.len();
            let start = end - line.trim_start().len();
            if start < end {
                add(self, start..start + line.trim().len());
            }
        }
    }

    /// A line that ends in a backslash goes on in the next one.
    fn code(&mut self, range: Range<usize>) {
        match self.blocks.last_mut() {
            Some(last)
                if last.kind == Kind::Code && self.message[last.range.clone()].ends_with('\\') =>
            {
                last.range.end = range.end;
            }
            _ => self.blocks.push(Block { kind: Kind::Code, range }),
        }
    }

    /// Each line is a block of its own, since agents break lines where they mean to. They also
    /// write lists and headings in ways that Markdown does not know.
    fn prose(&mut self, mut range: Range<usize>) {
        let line = &self.message[range.clone()];
        let bold = line.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
        let is_title = |text: &str| !text.contains("**") && !text.ends_with(['.', '。', '!']);
        let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let bulleted = ["• ", "– ", "、"].iter().find_map(|mark| unnumbered.strip_prefix(mark));
        let is_marked = line.starts_with(['✅', '✓', '✔', '❌', '✗', '⚠']);
        let kind = match self.opened.take() {
            _ if self.quotes > 0 => Kind::Quote,
            Some(kind) => kind,
            None if bulleted.is_some() || is_marked => {
                range.start = range.end - bulleted.unwrap_or(line).len();
                Kind::Item { depth: self.lists + 1, tick: Tick::Absent }
            }
            None if line.chars().all(|c| "─━=".contains(c)) => Kind::Rule,
            None if bold.is_some_and(is_title) => Kind::Heading,
            None => Kind::Paragraph,
        };
        let is_wrapped = |last: &Block| {
            let before = &self.message[last.range.clone()];
            matches!((&last.kind, &kind), (Kind::Paragraph | Kind::Item { .. }, Kind::Paragraph))
                && before.len() >= WRAP_BYTES
                && before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ',')
                && line.starts_with(char::is_lowercase)
        };
        match self.blocks.last_mut() {
            Some(last) if self.follows_text && is_wrapped(last) => last.range.end = range.end,
            _ => self.blocks.push(Block { kind, range }),
        }
    }
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image)
}
