//! Seeded choices, and the templates that are filled in with them.

use std::collections::BTreeMap;

/// SplitMix64. A library's generator may change between versions, and a seed must keep its set.
pub(super) struct Dice(pub u64);

impl Dice {
    /// A number from 0 up to, and not including, `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % count as u64) as usize
    }

    pub fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
        items
    }

    /// Takes one alternative of each `<this|that>`, and puts each `$slot` in.
    pub fn fill(&mut self, template: &str, slots: &Slots) -> String {
        let mut parts = template.split('<');
        let mut chosen = parts.next().unwrap_or_default().to_owned();
        for (choice, rest) in parts.map(|part| part.split_once('>').unwrap_or((part, ""))) {
            let alternatives: Vec<&str> = choice.split('|').collect();
            chosen += alternatives[self.below(alternatives.len())];
            chosen += rest;
        }
        let mut parts = chosen.split('$');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let length = part.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(part.len());
            let (name, rest) = part.split_at(length);
            // A slot that does not exist is left as it is written, so that a test finds it.
            filled += &slots.get(name).cloned().unwrap_or_else(|| format!("${name}"));
            filled += rest;
        }
        filled
    }
}

pub(super) type Slots = BTreeMap<&'static str, String>;
