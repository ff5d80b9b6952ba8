//! One pack a language: its vocabulary, its cues, the words of a steer, and examples.

mod chinese;
mod common;
mod cue;
mod english;
mod french;
mod german;
mod index;
mod japanese;
mod korean;
mod lexicon;
mod portuguese;
mod russian;
mod spanish;
mod tag;

use serde::{Deserialize, Serialize};

pub use cue::Cue;
pub use index::{Key, LONGEST_PHRASE, guess, lookup, simplified, variant};
pub(crate) use tag::{Tag, Tags, tags};

/// The first is the default.
const SOURCES: &[Pack] = &[
    english::PACK,
    chinese::SIMPLIFIED,
    chinese::TRADITIONAL,
    japanese::PACK,
    korean::PACK,
    spanish::PACK,
    portuguese::PACK,
    german::PACK,
    french::PACK,
    russian::PACK,
];
/// What a run needs of them. The shared tables are in the index by then, and the component is
/// spared the examples.
static PACKS: [Pack; SOURCES.len()] = {
    let (mut packs, mut n) = (*SOURCES.first_chunk::<{ SOURCES.len() }>().unwrap(), 0);
    while n < packs.len() {
        if n < SHARING {
            packs[n].table = &[];
        }
        if cfg!(target_family = "wasm") {
            (packs[n].claims, packs[n].look_alikes) = (&[], &[]);
        }
        n += 1;
    }
    packs
};

/// So many of the first packs share one index. Each of the others is looked up before that index.
const SHARING: usize = 3;
/// One of a pack's markers outweighs this many other words in Latin letters.
const MARKER_WEIGHT: u32 = 5;

/// Every noun or name that stands for a check.
pub const CHECK: Tags = tags!(Test | Build | Lint | Types | Checks | Ci);

/// Each row gives some tags and the phrases that have them, separated by `|`. Case, spaces and
/// hyphens do not matter, the longest phrase wins, and a phrase in several rows has the tags of all.
/// A row without tags shields a phrase from the shorter ones in it.
/// Outside English and Chinese, `stem*` stands for any word that begins so, and `*ending` is split
/// off the word that it ends.
type Table = &'static [(Tags, &'static str)];
/// Phrases in lower case and without apostrophes, separated by `|`.
type Cues = &'static [(Cue, &'static str)];
/// The translation of each [`Phrase`], by its id.
type Words = &'static [(&'static str, &'static str)];

#[derive(Clone, Copy)]
struct Pack {
    /// Its name in the log.
    code: &'static str,
    /// Common words that English lacks, with a space around each.
    markers: &'static str,
    /// How much one word speaks for a text being in this language.
    weigh: fn(&str) -> u32,
    table: Table,
    cues: Cues,
    words: Words,
    /// Messages that say that a check passed, and ones that only seem to.
    claims: &'static [&'static str],
    look_alikes: &'static [&'static str],
}

/// A language that turnproof reads and steers in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "&str")]
pub struct Language(usize);

/// A sentence of turnproof's own: its id in the packs, and its English. Each `{}` is the next blank,
/// and a translation may reorder them as `{1}` and `{0}`.
#[derive(Clone, Copy)]
pub struct Phrase(pub &'static str, pub &'static str);

impl Language {
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..PACKS.len()).map(Self)
    }

    pub(crate) fn of(words: &[&str]) -> Self {
        // Among so few words, a lone letter is more likely a name than an article.
        let telling = words.iter().filter(|it| it.len() > 1 || words.len() > 4);
        let padded: Vec<String> =
            telling.map(|word| format!(" {} ", word.to_lowercase())).collect();
        // A checklist has few common words. Its others count where English does not know most of them.
        let strange: Vec<&str> = words
            .iter()
            .copied()
            .filter(|it| it.len() > 3 && lookup(it) == Tags::NONE && guess(it) == Tags::NONE)
            .collect();
        let is_terse = words.len() < 30 && 2 * strange.len() >= words.len();
        let weight = |it: &Self| {
            let Pack { markers, weigh, .. } = PACKS[it.0];
            let is_own = |word: &&&str| {
                it.lexicon().and_then(|own| own.phrase([**word].into_iter())).is_some()
            };
            let own = if is_terse && !markers.is_empty() {
                strange.iter().filter(is_own).count()
            } else {
                0
            };
            let marked = padded.iter().filter(|word| markers.contains(*word)).count()
                + if own > 1 { own } else { 0 };
            MARKER_WEIGHT * marked as u32 + words.iter().copied().map(weigh).sum::<u32>()
        };
        Self::all().rev().max_by_key(weight).unwrap_or_default()
    }

    pub(crate) fn code(self) -> &'static str {
        PACKS[self.0].code
    }

    /// Whether a steer's English, quoted from a tool, can be expected in a message in this language.
    pub fn is_english(self) -> bool {
        self.0 == 0
    }

    /// Messages that say that a check passed, and ones that only seem to.
    pub fn examples(self) -> [&'static [&'static str]; 2] {
        [PACKS[self.0].claims, PACKS[self.0].look_alikes]
    }
}

impl From<String> for Language {
    fn from(code: String) -> Self {
        Self(PACKS.iter().position(|pack| pack.code == code).unwrap_or(0))
    }
}

impl From<Language> for &str {
    fn from(language: Language) -> Self {
        language.code()
    }
}

impl Phrase {
    pub fn fill(&self, language: Language, blanks: &[String]) -> String {
        let translated = PACKS[language.0].words.iter().find(|(id, _)| *id == self.0);
        let mut parts = translated.map_or(self.1, |(_, words)| words).split('{');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for (n, (place, after)) in parts.filter_map(|part| part.split_once('}')).enumerate() {
            text.extend([blanks.get(place.parse().unwrap_or(n)).map_or("", String::as_str), after]);
        }
        text
    }
}

impl Cue {
    /// Its phrases, in every language.
    pub(crate) fn phrases(self) -> impl Iterator<Item = &'static str> {
        let rows = PACKS.iter().flat_map(|pack| pack.cues).filter(move |(cue, _)| *cue == self);
        rows.flat_map(|(_, phrases)| phrases.split('|'))
    }

    /// Whether `word`, in lower case, is one of them.
    pub fn names(self, word: &str) -> bool {
        self.phrases().any(|phrase| phrase.chars().eq(word.chars().map(simplified)))
    }
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}

pub fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | 'ー' | '々')
}

pub fn is_hangul(c: char) -> bool {
    matches!(c, '\u{ac00}'..='\u{d7a3}')
}
