//! The cells of a Markdown or SQL table that stand under a secret's name.

use super::link::Link;
use super::vocabulary::SecretKind;
use super::{Span, name, prose, skip_spaces, value};
use crate::text::head;

pub fn find(text: &str, spans: &mut Vec<Span>) {
    // What the heading of each column names. Empty outside a table.
    let mut kinds: Vec<Option<SecretKind>> = Vec::new();
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        let mut start = at;
        at += line.len();
        if !line.contains('|') {
            // A table ends here, unless this is the line under a SQL table's headings.
            kinds.retain(|_| line.contains("-+-"));
        } else if kinds.is_empty() {
            let kind_of = |cell: &str| {
                let heading = cell.trim_matches([' ', '*', '`', '\n', '\r']);
                name::kind(&heading.replace(' ', "_")).or_else(|| prose::kind(head(heading, 32)))
            };
            kinds = line.split('|').map(kind_of).collect();
        } else {
            for (cell, kind) in line.split('|').zip(&kinds) {
                let span = value::read(text, skip_spaces(text, start), Link::Loose).0;
                start += cell.len() + 1;
                let span = span.start.min(start - 1)..span.end.min(start - 1);
                let is_secret =
                    kind.is_some_and(|kind| value::looks_secret(&text[span.clone()], kind));
                spans.extend(is_secret.then_some(span));
            }
        }
    }
}
