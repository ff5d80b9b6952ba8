//! An index of the English and Chinese phrases, which the compiler builds, so that a hook starts at once.

use super::{SOURCES, Table, Tags, chinese, common, english};

/// The most words, or Chinese characters, in a phrase.
pub const LONGEST_PHRASE: usize = 6;

const SLOTS: usize = 8192;
const MARK_WORDS: usize = 2048;

/// The hash of a phrase, which can be extended a word at a time.
#[derive(Clone, Copy)]
pub struct Key(u64);

impl Key {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    const fn byte(self, byte: u8) -> Self {
        match byte {
            b' ' | b'-' => self,
            _ => Self((self.0 ^ byte.to_ascii_lowercase() as u64).wrapping_mul(0x100_0000_01b3)),
        }
    }

    pub fn then(self, text: &str) -> Self {
        text.chars().fold(self, |key, c| match c {
            '’' => key.byte(b'\''),
            _ if c.is_ascii() => key.byte(c as u8),
            _ => simplified(c).encode_utf8(&mut [0; 4]).bytes().fold(key, Self::byte),
        })
    }

    /// The phrase's tags, if a table has it.
    pub fn tags(self) -> Option<Tags> {
        let slot = INDEX.slot(self);
        (INDEX.keys[slot] != 0).then(|| INDEX.tags[slot])
    }

    /// True of every phrase and each of its beginnings, and of little else.
    pub fn may_begin_a_phrase(self) -> bool {
        let (word, bit) = self.mark();
        INDEX.beginnings[word] & bit != 0
    }

    const fn mark(self) -> (usize, u64) {
        let place = (self.0 ^ (self.0 >> 32)) as usize;
        (place / 64 % MARK_WORDS, 1 << (place % 64))
    }
}

/// The tags of one word or phrase.
pub fn lookup(phrase: &str) -> Tags {
    Key::EMPTY.then(phrase).tags().unwrap_or_default()
}

/// What its ending says of a word that no table has.
pub fn guess(word: &str) -> Tags {
    let fits = |ending: &str| word.len() > ending.len() + 2 && word.ends_with(ending);
    let row = english::ENDINGS.iter().find(|(_, ending)| fits(ending) && !word.contains('-'));
    row.map_or(Tags::NONE, |(tags, _)| *tags)
}

/// An open-addressed hash table. Phrases are told apart by their 64-bit hashes alone.
struct Index {
    keys: [u64; SLOTS],
    tags: [Tags; SLOTS],
    /// A Bloom filter of every beginning of every phrase.
    beginnings: [u64; MARK_WORDS],
}

static INDEX: Index = Index::new();

impl Index {
    const fn new() -> Self {
        let mut index =
            Self { keys: [0; SLOTS], tags: [Tags::NONE; SLOTS], beginnings: [0; MARK_WORDS] };
        index.add_table(common::TABLE);
        let (mut packs, _) = SOURCES.split_at(super::SHARING);
        while let [pack, others @ ..] = packs {
            index.add_table(pack.table);
            packs = others;
        }
        index
    }

    const fn add_table(&mut self, mut rows: Table) {
        while let [(tags, phrases), rest @ ..] = rows {
            self.add(*tags, phrases.as_bytes());
            rows = rest;
        }
    }

    const fn add(&mut self, tags: Tags, mut phrases: &[u8]) {
        let mut key = Key::EMPTY;
        loop {
            let (word, bit) = key.mark();
            self.beginnings[word] |= bit;
            if let [] | [b'|', ..] = phrases {
                let slot = self.slot(key);
                self.keys[slot] = key.0;
                self.tags[slot] = self.tags[slot].union(tags);
            }
            let [byte, rest @ ..] = phrases else { return };
            key = if *byte == b'|' { Key::EMPTY } else { key.byte(*byte) };
            phrases = rest;
        }
    }

    const fn slot(&self, key: Key) -> usize {
        let mut slot = (key.0 ^ (key.0 >> 32)) as usize % SLOTS;
        while self.keys[slot] != 0 && self.keys[slot] != key.0 {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }
}

pub fn simplified(c: char) -> char {
    variant(c).unwrap_or(c)
}

/// The simplified form of a Chinese character that has two.
pub fn variant(c: char) -> Option<char> {
    Some(VARIANTS[variant_slot(&VARIANTS, c)].1).filter(|&simple| simple != '\0')
}

type Variants = [(char, char); 2048];

/// Maps both forms of a character to the simplified one.
static VARIANTS: Variants = {
    const fn decode(a: u8, b: u8, c: u8) -> char {
        let code = (a as u32 & 0x0f) << 12 | (b as u32 & 0x3f) << 6 | c as u32 & 0x3f;
        char::from_u32(code).expect("a Chinese character")
    }
    let mut variants = [('\0', '\0'); 2048];
    let mut pairs = chinese::VARIANTS.as_bytes();
    while let [a, b, c, d, e, f, rest @ ..] = pairs {
        let (traditional, simple) = (decode(*a, *b, *c), decode(*d, *e, *f));
        variants[variant_slot(&variants, traditional)] = (traditional, simple);
        variants[variant_slot(&variants, simple)] = (simple, simple);
        pairs = rest;
    }
    variants
};

const fn variant_slot(variants: &Variants, c: char) -> usize {
    let mut slot = c as usize % variants.len();
    while variants[slot].0 != '\0' && variants[slot].0 != c {
        slot = (slot + 1) % variants.len();
    }
    slot
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::token::tokens;

    #[test]
    fn every_phrase_is_read_as_one_token() {
        let rows = SOURCES[..super::super::SHARING]
            .iter()
            .flat_map(|pack| pack.table)
            .chain(common::TABLE);
        let phrases = rows.flat_map(|(_, phrases)| phrases.split('|'));
        let unreachable: Vec<_> = phrases
            .filter(|phrase| {
                tokens(phrase, 0..phrase.len(), Default::default()).len() != 1
                    || Key::EMPTY.then(phrase).tags().is_none()
            })
            .collect();
        assert_eq!(unreachable, [""; 0]);
    }

    #[test]
    fn the_index_has_room() {
        assert!(INDEX.keys.iter().filter(|key| **key != 0).count() < SLOTS * 2 / 3);
    }
}
