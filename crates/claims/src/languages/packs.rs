//! The list of languages, how a text's language is told, and turnproof's own sentences in each.

use serde::{Deserialize, Serialize};

use super::tag::Tags;
use super::vocabulary::{Table, guess, is_han, lookup, variant};

struct Pack {
    /// Its name in the log, and its folder.
    code: &'static str,
    /// `None` for English and Chinese, which are in [`Table::SHARED`].
    vocabulary: Option<Table>,
    /// Common words that English lacks, such as "und" and "nicht".
    markers: Option<Table>,
    /// The text of its `steer.txt`.
    steer: &'static str,
    /// How much the letters of one word suggest this language.
    weigh: fn(&str) -> u32,
}

macro_rules! pack {
    ($code:literal, $weigh:expr) => {
        Pack {
            code: $code,
            vocabulary: Table::named($code),
            markers: Table::named(concat!($code, ".markers")),
            steer: include_str!(concat!("../../languages/", $code, "/steer.txt")),
            weigh: $weigh,
        }
    };
}

/// The first is the default.
#[rustfmt::skip]
static PACKS: &[Pack] = &[
    // Any word in Latin letters counts for English.
    pack!("en", |word| u32::from(word.starts_with(|c: char| c < '\u{250}'))),
    // Chinese borrows English terms freely, so a character outweighs a word.
    pack!("zh-Hans", |word| {
        2 * letters(word, |c| is_han(c) && variant(c).is_none_or(|simple| simple == c))
    }),
    pack!("zh-Hant", |word| 2 * letters(word, |c| is_han(c) && variant(c) != Some(c))),
    pack!("ja", |word| 4 * letters(word, is_kana) + letters(word, is_han)),
    pack!("ko", |word| 3 * letters(word, is_hangul)),
    pack!("es", |word| 5 * has_any(word, &["ñ", "¿", "ción"])),
    pack!("pt", |word| 5 * has_any(word, &["ã", "õ"])),
    pack!("de", |word| 5 * has_any(word, &["ä", "ß", "ungen"])),
    pack!("fr", |word| {
        3 * u32::from(word.contains(['è', 'ù']) || word.ends_with("ée") || word.ends_with("és"))
    }),
    // Ukrainian and Belarusian, which have no pack, have letters that Russian lacks.
    pack!("ru", |word| {
        let is_cyrillic = word.starts_with(|c| matches!(c, 'А'..='я'));
        2 * u32::from(is_cyrillic && !word.contains(['і', 'ї', 'є', 'ў']))
    }),
];

/// The groups of claims on which the reader is measured apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Claims {
    /// "I pushed it", "I updated `a.py`".
    Operations,
    /// "The tests pass", "Done", and every other kind.
    Results,
}

/// Where the reader has been measured on enough real sentences for a claim to be sure. Any other
/// claim only warns. `docs/reference/reading.md` has the figures.
const MEASURED: [(Claims, &[&str]); 2] =
    [(Claims::Results, &["en", "ja", "zh-Hans", "zh-Hant"]), (Claims::Operations, &["en", "ja"])];

/// One of a pack's markers outweighs this many other words in Latin letters.
const MARKER_WEIGHT: u32 = 5;

/// A language that turnproof reads and steers in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "&str")]
pub struct Language(usize);

impl Language {
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..PACKS.len()).map(Self)
    }

    /// The language that most of the words are in. Of equals, the first in the list wins.
    pub(crate) fn of(words: &[&str]) -> Self {
        // Most messages are in English, and its commonest words show that quickly.
        const COMMONEST: [&str; 7] = ["the", "and", "is", "with", "to", "of", "that"];
        let common = words.iter().filter(|word| COMMONEST.contains(word)).count();
        if 16 * common > words.len().max(16) && words.iter().all(|word| word.is_ascii()) {
            return Self::default();
        }
        let is_foreign =
            |word: &&str| word.len() > 3 && lookup(word) == Tags::NONE && guess(word) == Tags::NONE;
        // A short checklist has hardly any markers. If half of it is no English, the words that a
        // pack knows count as its markers.
        let checklist = if words.len() < 30 { words } else { &[] };
        let mut foreign: Vec<&str> = checklist.iter().copied().filter(is_foreign).collect();
        if 2 * foreign.len() < words.len() {
            foreign.clear();
        }
        let weight = |language: &Self| {
            let pack = &PACKS[language.0];
            let by_letters: u32 = words.iter().copied().map(pack.weigh).sum();
            by_letters + MARKER_WEIGHT * pack.count_markers(words, &foreign) as u32
        };
        Self::all().rev().max_by_key(weight).unwrap_or_default()
    }

    pub fn is_english(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn own_vocabulary(self) -> Option<Table> {
        PACKS[self.0].vocabulary
    }

    pub(crate) fn is_measured_on(self, claims: Claims) -> bool {
        MEASURED.iter().any(|(group, codes)| *group == claims && codes.contains(&self.into()))
    }
}

impl Pack {
    fn count_markers(&self, words: &[&str], foreign: &[&str]) -> usize {
        let (Some(markers), Some(vocabulary)) = (self.markers, self.vocabulary) else { return 0 };
        // Among very few words, a lone letter is more likely a name than an article.
        let telling = words.iter().filter(|word| word.len() > 1 || words.len() > 4);
        let is_known = |word: &&&str| vocabulary.longest_or_stem([**word].into_iter()).is_some();
        let known = foreign.iter().filter(is_known).count();
        // One known word may be chance.
        telling.filter_map(|word| markers.get(word)).count() + if known > 1 { known } else { 0 }
    }
}

impl From<String> for Language {
    fn from(code: String) -> Self {
        Self(PACKS.iter().position(|pack| pack.code == code).unwrap_or(0))
    }
}

impl From<Language> for &str {
    fn from(language: Language) -> Self {
        PACKS[language.0].code
    }
}

/// A sentence of turnproof's own: its id in each `steer.txt`, and its English. Each `{}` is the next
/// blank, and a translation may reorder them as `{1}` and `{0}`.
#[derive(Clone, Copy)]
pub struct Phrase(pub &'static str, pub &'static str);

impl Phrase {
    pub fn fill(&self, language: Language, blanks: &[String]) -> String {
        let Self(id, english) = *self;
        let translation =
            |row: &'static str| row.strip_prefix(id)?.strip_prefix(": \"")?.strip_suffix('"');
        let template = PACKS[language.0].steer.lines().find_map(translation).unwrap_or(english);
        let mut parts = template.split('{');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for (next, (number, after)) in parts.filter_map(|part| part.split_once('}')).enumerate() {
            let blank = blanks.get(number.parse().unwrap_or(next));
            text.extend([blank.map_or("", String::as_str), after]);
        }
        text
    }
}

pub fn is_kana(letter: char) -> bool {
    matches!(letter, '\u{3041}'..='\u{30fa}' | 'ー' | '々')
}

pub fn is_hangul(letter: char) -> bool {
    matches!(letter, '\u{ac00}'..='\u{d7a3}')
}

fn letters(word: &str, fits: fn(char) -> bool) -> u32 {
    word.chars().filter(|letter| fits(*letter)).count() as u32
}

fn has_any(word: &str, parts: &[&str]) -> u32 {
    u32::from(parts.iter().any(|part| word.contains(part)))
}
