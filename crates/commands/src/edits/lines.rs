//! The lines that an edit added and removed.

use std::collections::BTreeMap;

/// Without their indentation. A line that only moved is in neither list.
#[derive(Default)]
pub(super) struct Lines<'a> {
    pub added: Vec<&'a str>,
    pub removed: Vec<&'a str>,
}

impl<'a> Lines<'a> {
    pub fn between(old: &'a str, new: &'a str) -> Self {
        Self { added: only_in(new, old), removed: only_in(old, new) }
    }
}

/// The lines of `text` that are left when each line of `other` has cancelled one.
fn only_in<'a>(text: &'a str, other: &'a str) -> Vec<&'a str> {
    if text.is_empty() {
        return Vec::new();
    }
    let mut matches: BTreeMap<&str, usize> = BTreeMap::new();
    other.lines().for_each(|line| *matches.entry(line.trim()).or_default() += 1);
    let is_unmatched = |line: &&'a str| match matches.get_mut(line) {
        Some(left @ 1..) => {
            *left -= 1;
            false
        }
        _ => !line.is_empty(),
    };
    text.lines().map(str::trim).filter(is_unmatched).collect()
}
