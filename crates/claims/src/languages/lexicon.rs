//! A pack's own table, indexed when a message in its language is first read.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::{Language, PACKS, SOURCES, Table, Tags};

/// The most words, or characters of an unspaced script, in a phrase.
const LONGEST_PHRASE: usize = 14;

/// Phrases in lower case and without spaces. A stem ends in `*`, and an ending starts with one.
pub struct Lexicon(BTreeMap<String, Tags>);

/// A phrase at the start of some words.
pub struct Found {
    pub words: usize,
    pub tags: Tags,
    /// How many bytes of the last word a stem left over.
    pub rest: usize,
}

impl Language {
    /// `None` for English and Chinese, which share the index that every language falls back on.
    pub(crate) fn lexicon(self) -> Option<&'static Lexicon> {
        static ALL: [OnceLock<Lexicon>; SOURCES.len()] = [const { OnceLock::new() }; SOURCES.len()];
        (self.0 >= super::SHARING)
            .then(|| ALL[self.0].get_or_init(|| Lexicon::new(PACKS[self.0].table)))
    }
}

fn plain(text: &str) -> String {
    text.to_lowercase().replace([' ', '-'], "").replace('’', "'").replace('ё', "е")
}

impl Lexicon {
    fn new(table: Table) -> Self {
        let mut all: BTreeMap<String, Tags> = BTreeMap::new();
        for (tags, phrases) in table {
            for phrase in phrases.split('|') {
                let known = all.entry(plain(phrase)).or_default();
                *known = known.union(*tags);
            }
        }
        Self(all)
    }

    /// The longest phrase or stem that `words` begin with.
    pub fn phrase<'a>(&self, words: impl Iterator<Item = &'a str>) -> Option<Found> {
        let (mut text, mut longest) = (String::new(), None);
        for (n, word) in words.take(LONGEST_PHRASE).enumerate() {
            for (at, c) in word.char_indices().filter(|(_, c)| *c != '-') {
                text += &plain(c.encode_utf8(&mut [0; 4]));
                if !self
                    .0
                    .range(text.clone()..)
                    .next()
                    .is_some_and(|(key, _)| key.starts_with(&text))
                {
                    return longest;
                }
                let rest = word.len() - at - c.len_utf8();
                let whole = self.0.get(&text).filter(|_| rest == 0);
                let tags = whole.or_else(|| self.0.get(&format!("{text}*")));
                longest = tags.map(|&tags| Found { words: n + 1, tags, rest }).or(longest);
            }
        }
        longest
    }

    /// The longest ending that `word` has, and its length.
    pub fn ending(&self, word: &str) -> Option<(usize, Tags)> {
        let mut endings = word.char_indices().map(|(at, _)| &word[at..]);
        endings.find_map(|ending| Some((ending.len(), *self.0.get(&format!("*{ending}"))?)))
    }
}
