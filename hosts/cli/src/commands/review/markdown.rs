//! Turns a message into a tree for the page, with its claims marked.
//!
//! A reviewer has to see what the agent wrote. So all text is copied from the source, and only
//! markup that cannot be a program's text is hidden: `2**8 + 3**2` and `handlers[0](event)` are
//! emphasis and a link to Markdown, and stay as they are here.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

const MAX_DEPTH: usize = 24;

/// Text, or an element by its tag and classes, such as `mark.backed`.
#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Node {
    Text(String),
    Element(String, Vec<Node>),
}

/// Some words of a message, and the class of their mark. Of two that overlap, the later shows.
pub type Highlight<'a> = (&'a str, String);

/// `limit` is the length to which the log cuts such a text.
pub fn render(text: &str, limit: usize, marks: &[Highlight<'_>]) -> Vec<Node> {
    let Some((start, end)) = turnproof_core::text::around_cut(text, limit) else {
        return whole(text, marks);
    };
    let notice = Node::Text("The log does not keep the middle of so long a text.".into());
    let mut nodes = whole(start, marks);
    nodes.push(Node::Element("p.cut".into(), vec![notice]));
    nodes.extend(whole(end, marks));
    nodes
}

fn whole(source: &str, marks: &[Highlight<'_>]) -> Vec<Node> {
    let places = marks.iter().filter_map(|(quote, class)| {
        let start = source.find(quote.trim())?;
        Some((start..start + quote.trim().len(), class.as_str()))
    });
    let new = || Builder {
        source,
        marks: places.clone().collect(),
        open: vec![Default::default()],
        copied_to: None,
    };
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    // Markdown drops a table's surplus cells and a link's definition. Such a text is shown plain.
    new().parse().filter(|nodes| letters(&text_of(nodes)) == letters(source)).unwrap_or_else(|| {
        let mut plain = new();
        let mut start = 0;
        for block in source.split("\n\n") {
            plain.element(if is_drawing(block) { "pre" } else { "p" }, start..start + block.len());
            start += block.len() + 2;
        }
        plain.open.remove(0).1
    })
}

/// A diagram or a table that no fence protects. Its lines must keep their spaces, and not wrap.
fn is_drawing(block: &str) -> bool {
    let is_drawn = |line: &&str| {
        line.contains(|c| ('─'..='▟').contains(&c))
            || line.trim_start().starts_with('|')
            || ["+--", "--+", "+==", "|--"].iter().any(|stroke| line.contains(stroke))
    };
    block.lines().filter(is_drawn).count() > 1
}

fn text_of(nodes: &[Node]) -> String {
    let text = |node: &Node| match node {
        Node::Text(text) => text.clone(),
        Node::Element(_, children) => text_of(children),
    };
    nodes.iter().map(text).collect()
}

struct Builder<'a> {
    source: &'a str,
    marks: Vec<(Range<usize>, &'a str)>,
    /// The elements that have begun, outermost first. One without a tag is markup that is shown.
    open: Vec<(&'static str, Vec<Node>)>,
    /// How far the current line's text has been taken.
    copied_to: Option<usize>,
}

impl Builder<'_> {
    fn parse(mut self) -> Option<Vec<Node>> {
        let mut events = Parser::new_ext(self.source, Options::ENABLE_TABLES).into_offset_iter();
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(_) if self.open.len() > MAX_DEPTH => return None,
                Event::Start(Tag::Paragraph) if is_drawing(&self.source[range.clone()]) => {
                    let indented = self.source[..range.start].trim_end_matches(' ').len();
                    self.element("pre", indented..range.end);
                    events.find(|(event, _)| *event == Event::End(TagEnd::Paragraph));
                }
                Event::Start(tag) => self.begin(&tag, range),
                Event::End(_) => self.end(range)?,
                Event::Code(_) => {
                    self.copy_to(range.start, range.start);
                    let ticks =
                        self.source[range.clone()].bytes().take_while(|byte| *byte == b'`').count();
                    self.element("code", range.start + ticks..range.end - ticks);
                    self.copied_to = Some(range.end);
                }
                Event::SoftBreak | Event::HardBreak => {
                    self.copy_to(range.start, range.end);
                    self.copied_to = None;
                }
                Event::Rule => self.push(Node::Element("hr".into(), Vec::new())),
                _ => self.copy_to(range.start, range.end),
            }
        }
        Some(self.open.pop()?.1)
    }

    fn begin(&mut self, tag: &Tag<'_>, range: Range<usize>) {
        let name = match tag {
            Tag::Paragraph | Tag::HtmlBlock => "p",
            Tag::Heading { .. } => "h4",
            Tag::BlockQuote(_) => "blockquote",
            Tag::CodeBlock(_) => "pre",
            Tag::List(_) => "ul",
            Tag::Item => "li",
            Tag::Table(_) => "table",
            Tag::TableHead => "tr.head",
            Tag::TableRow => "tr",
            Tag::TableCell => "td",
            Tag::Strong if self.is_plainly_bold(&range) => "b",
            _ => "",
        };
        if matches!(name, "" | "b") {
            self.copy_to(range.start, range.start);
        }
        self.copied_to = match name {
            "" => self.copied_to,
            "b" => Some(range.start + 2),
            _ => None,
        };
        self.open.push((name, Vec::new()));
        let opening = self.source[range].trim_start();
        let label = match tag {
            Tag::Item => opening.split_whitespace().next(),
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) if !language.is_empty() => {
                Some(&**language)
            }
            _ => None,
        };
        if let Some(label) = label {
            self.push(Node::Element("span.label".into(), vec![Node::Text(label.to_owned())]));
        }
    }

    fn end(&mut self, range: Range<usize>) -> Option<()> {
        match self.open.last()?.0 {
            "" => self.copy_to(range.end, range.end),
            "b" => {
                self.copy_to(range.end - 2, range.end - 2);
                self.copied_to = Some(range.end);
            }
            _ => self.copied_to = None,
        }
        match self.open.pop()? {
            ("", children) => self.open.last_mut()?.1.extend(children),
            (name, children) => self.push(Node::Element(name.into(), children)),
        }
        Some(())
    }

    /// Not a power, a glob, a pointer or a name such as `__init__`.
    fn is_plainly_bold(&self, range: &Range<usize>) -> bool {
        let is_code = |c: char| c.is_ascii_alphanumeric() || "/*_".contains(c);
        let (before, after) = (&self.source[..range.start], &self.source[range.end..]);
        self.source[range.clone()]
            .strip_prefix("**")
            .is_some_and(|inner| !inner.starts_with(['/', '*', '.']))
            && !before.ends_with(|c| is_code(c) || c == ')')
            && !after.starts_with(is_code)
    }

    /// Takes the source up to `end`. On a new line that is from `start`, with the backslash that
    /// Markdown would drop before it.
    fn copy_to(&mut self, start: usize, end: usize) {
        let from =
            self.copied_to.unwrap_or(start - usize::from(self.source[..start].ends_with('\\')));
        self.text(from..end.max(from));
        self.copied_to =
            Some(end.max(from)).filter(|&to| !self.source[..to].ends_with('\n') || from == to);
    }

    fn element(&mut self, name: &'static str, range: Range<usize>) {
        self.open.push((name, Vec::new()));
        self.text(range);
        let children = self.open.pop().unwrap_or_default().1;
        self.push(Node::Element(name.into(), children));
    }

    fn text(&mut self, Range { mut start, end }: Range<usize>) {
        while start < end {
            let edges = self.marks.iter().flat_map(|(mark, _)| [mark.start, mark.end]);
            let next = edges.filter(|&edge| edge > start).fold(end, usize::min);
            let text = Node::Text(self.source[start..next].to_owned());
            self.push(match self.marks.iter().rfind(|(mark, _)| mark.contains(&start)) {
                Some((_, class)) => Node::Element(format!("mark.{class}"), vec![text]),
                None => text,
            });
            start = next;
        }
    }

    fn push(&mut self, node: Node) {
        if let Some((_, children)) = self.open.last_mut() {
            children.push(node);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(nodes: &[Node]) -> String {
        let one = |node: &Node| match node {
            Node::Text(text) => text.clone(),
            Node::Element(name, children) => format!("{name}‹{}›", outline(children)),
        };
        nodes.iter().map(one).collect()
    }

    #[test]
    fn a_programs_text_reads_as_it_was_written() {
        for text in [
            "2**8 + 3**2",
            "handlers[0](event)",
            "see [the docs](https://example.com/a_b) and ![a](b.png)",
            "__init__.py, a*b*c and _private_",
            "src/**/*.ts and lib/**/*.js",
            r"\_x, C:\Users\_me\.config and a\*",
            "&amp; <b>bold</b>\nand a second line",
            "f(*args, **kwargs) + g(**options)",
            "[note]: dropped by Markdown",
        ] {
            assert_eq!(outline(&render(text, 100, &[])), format!("p‹{text}›"));
        }
        let deep = "> ".repeat(3000) + "a";
        assert_eq!(text_of(&render(&deep, 9000, &[])), deep);
    }

    #[test]
    fn a_drawing_without_a_fence_keeps_its_lines() {
        for drawing in [
            "  ┌─────┐\n  │ *a* │\n  └─────┘",
            "+---+     +---+\n| a | --> | b |\n+---+     +---+",
            "| rows | that |\n| lost | their head |",
            "| a |\n|---|\n| b | surplus |",
        ] {
            let nodes = render(&format!("So:\n\n{drawing}"), 200, &[]);
            assert_eq!(outline(&nodes), format!("p‹So:›pre‹{drawing}›"));
        }
    }

    #[test]
    fn structure_is_shown_and_marks_reach_into_it() {
        let text = "# Done\n3. **All** `tests` pass\n\n| a | b |\n|-|-|\n| 1 | ok |\n\n```sh\nx **y**\n```";
        assert_eq!(
            outline(&render(
                text,
                100,
                &[("`tests` pass", "claim".into()), ("pass", "bad".into())]
            )),
            "h4‹Done›ul‹li‹span.label‹3.›b‹All› code‹mark.claim‹tests››mark.claim‹ ›mark.bad‹pass›››\
             table‹tr.head‹td‹a›td‹b››tr‹td‹1›td‹ok›››pre‹span.label‹sh›x **y**\n›"
        );
    }

    #[test]
    fn a_middle_that_the_log_left_out_is_marked() {
        let cut = turnproof_core::text::clip(&"abc ".repeat(50), 10);
        assert!(outline(&render(&cut, 10, &[])).contains("p.cut‹"));
        assert_eq!(outline(&render("wait… done", 10, &[])), "p‹wait… done›");
    }
}
