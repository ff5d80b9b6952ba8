//! Looks phrases up. `build.rs` compiles every pack into one trie, with a [`Table`] for each
//! vocabulary, each list of markers and each cue.

use super::tag::{Tags, tags};

// A node of the trie is an index into `LAST_BYTE` (the byte that leads to it), `FIRST_CHILD` (its
// children end where those of the next node start) and `MEANING` (an index into `TAG_SETS`, or
// past its end if no phrase ends here).
include!(concat!(env!("OUT_DIR"), "/vocabulary.rs"));

#[derive(Clone, Copy)]
struct Node(usize);

impl Node {
    /// A binary search, written out so that the compiler can run it for [`Table::named`].
    const fn child(self, byte: u8) -> Option<Self> {
        let mut child = FIRST_CHILD[self.0] as usize;
        let mut count = FIRST_CHILD[self.0 + 1] as usize - child;
        while count > 1 {
            let half = count / 2;
            child += if LAST_BYTE[child + half] <= byte { half } else { 0 };
            count -= half;
        }
        if count == 1 && LAST_BYTE[child] == byte { Some(Self(child)) } else { None }
    }

    fn after_letter(self, letter: char) -> Option<Self> {
        fold_letter(Some(self), letter, |node, byte| node?.child(byte))
    }

    /// Reads traditional Chinese as simplified. Most words are plain, and take the shorter way.
    fn after_word(self, word: &str) -> Option<Self> {
        if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return word.bytes().try_fold(self, Self::child);
        }
        word.chars().map(simplified).try_fold(self, Self::after_letter)
    }

    fn tags(self) -> Option<Tags> {
        TAG_SETS.get(usize::from(MEANING[self.0])).copied()
    }
}

/// One set of phrases in the trie.
#[derive(Clone, Copy)]
pub struct Table(Node);

/// A phrase that some words start with.
#[derive(Clone, Copy)]
pub struct Match {
    /// How many words it takes.
    pub words: usize,
    pub tags: Tags,
    /// How many bytes of the last word come after a stem: 3 for "failing" and the stem `fail*`.
    pub after_stem: usize,
}

impl Table {
    /// English, Chinese, and what is written alike in every language.
    pub const SHARED: Self = Self::named("shared").unwrap();

    pub const fn named(name: &str) -> Option<Self> {
        let (mut node, mut bytes) = (Node(0), name.as_bytes());
        while let [byte, rest @ ..] = bytes {
            let Some(child) = node.child(*byte) else { return None };
            (node, bytes) = (child, rest);
        }
        let Some(start) = node.child(b':') else { return None };
        Some(Self(start))
    }

    /// The tags of exactly this phrase.
    pub fn get(self, phrase: &str) -> Option<Tags> {
        self.0.after_word(phrase)?.tags()
    }

    /// The longest phrase that `words` start with.
    pub fn longest<'a>(self, words: impl Iterator<Item = &'a str>) -> Option<Match> {
        let (mut node, mut longest) = (self.0, None);
        // A hyphen inside a word is ignored, but one that stands alone ends the phrase.
        for (word, words) in words.take_while(|word| *word != "-").zip(1..) {
            let Some(next) = node.after_word(word) else { break };
            node = next;
            longest = node.tags().map(|tags| Match { words, tags, after_stem: 0 }).or(longest);
        }
        longest
    }

    /// Like [`Table::longest`], where a phrase may end in a stem such as `fail*`. Characters are
    /// taken as they are, because Japanese does not use the simplified ones.
    pub fn longest_or_stem<'a>(self, words: impl Iterator<Item = &'a str>) -> Option<Match> {
        let (mut node, mut longest) = (self.0, None);
        for (word, words) in words.zip(1..) {
            let mut stem = None;
            for (at, letter) in word.char_indices() {
                let Some(next) = node.after_letter(letter) else { return longest };
                node = next;
                stem = node.child(b'*').and_then(Node::tags);
                let after_stem = word.len() - at - letter.len_utf8();
                longest = stem.map(|tags| Match { words, tags, after_stem }).or(longest);
            }
            if word == "-" {
                break;
            }
            // A word that is also a stem has the tags of both.
            let tags = node.tags().map(|tags| tags.union(stem.unwrap_or_default()));
            longest = tags.map(|tags| Match { words, tags, after_stem: 0 }).or(longest);
        }
        longest
    }

    /// The length and tags of the longest ending, such as `*ません`, that `word` has.
    pub fn ending(self, word: &str) -> Option<(usize, Tags)> {
        let start = self.0.child(b'*')?;
        word.char_indices().map(|(at, _)| &word[at..]).find_map(|ending| {
            Some((ending.len(), ending.chars().try_fold(start, Node::after_letter)?.tags()?))
        })
    }
}

/// The tags of one English or Chinese phrase.
pub fn lookup(phrase: &str) -> Tags {
    Table::SHARED.get(phrase).unwrap_or_default()
}

/// The tags of an English word that no table has, going by its ending.
pub fn guess(word: &str) -> Tags {
    match word {
        _ if word.len() <= 4 || word.contains('-') => Tags::NONE,
        _ if word.ends_with("ly") => tags!(Filler),
        _ if word.ends_with("ed") => tags!(Verb),
        _ => Tags::NONE,
    }
}

/// Gives `step` each byte of `letter` as a table spells it. Case, spaces and hyphens do not count,
/// so "Type-check", "type check" and "typecheck" are one phrase.
#[inline]
pub fn fold_letter<T>(state: T, letter: char, step: impl Fn(T, u8) -> T) -> T {
    let folded = match letter {
        ' ' | '-' | '\r' | '\n' => return state,
        '\0'..='\x7f' => return step(state, letter.to_ascii_lowercase() as u8),
        '’' => '\'',
        'ё' | 'Ё' => 'е',
        // The alphabets that have capitals.
        ..'\u{2000}' => letter.to_lowercase().next().unwrap_or(letter),
        _ => letter,
    };
    folded.encode_utf8(&mut [0; 4]).bytes().fold(state, step)
}

#[inline]
pub fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}')
}

#[inline]
pub fn simplified(letter: char) -> char {
    if is_han(letter) { variant(letter).unwrap_or(letter) } else { letter }
}

/// The simplified form of a Chinese character that has two forms.
pub fn variant(letter: char) -> Option<char> {
    VARIANTS.binary_search_by_key(&letter, |(form, _)| *form).ok().map(|at| VARIANTS[at].1)
}
