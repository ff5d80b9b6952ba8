//! Finds the names of `languages` in a text, and the secrets that go with them.

use std::sync::LazyLock;

use super::languages::{NAMES, NameKind};
use super::link::{self, Link};
use super::sieve::Sieve;

use super::vocabulary::SecretKind;
use super::{Span, apart, count_while, is_word, login, skip_spaces, value};
use crate::sort;

struct ProseName {
    text: &'static str,
    first: char,
    ends_compounds: bool,
    topic: NameKind,
}

/// Every name is at least this many bytes long.
const START: usize = 3;

/// The names in order, so that those that start alike are found together.
static SORTED: LazyLock<Vec<ProseName>> = LazyLock::new(|| {
    let name = |written: &'static str, topic| {
        let text = written.trim_start_matches('*');
        let first = text.chars().next().unwrap_or_default();
        ProseName { text, first, ends_compounds: written != text, topic }
    };
    let lists =
        NAMES.iter().map(|&(topic, list)| list.split(',').map(move |text| name(text, topic)));
    let mut names: Vec<_> = lists.flatten().collect();
    sort::by_key(&mut names, |name| name.text);
    names
});

/// The first bytes of each name. A sieve ignores only the case of ASCII, so other capitals are added.
static SIEVE: LazyLock<Sieve> = LazyLock::new(|| {
    let others = SORTED.iter().filter(|name| !name.text.is_ascii());
    let capitals: Vec<String> = others.map(|name| name.text.to_uppercase()).collect();
    let spellings = SORTED.iter().map(|name| name.text).chain(capitals.iter().map(String::as_str));
    Sieve::new(spellings.map(|name| &name.as_bytes()[..START]))
});

pub fn find(text: &str, spans: &mut Vec<Span>) {
    let mut done = 0;
    for (word, topic) in names(text) {
        if word.start >= done {
            let secret = match topic {
                NameKind::Secret(kind) => after_name(text, word, kind),
                NameKind::Login => login::after_word(text, word.end),
            };
            done = secret.as_ref().map_or(done, |secret| secret.end);
            spans.extend(secret);
        }
    }
}

/// What the heading of a table's column says of its cells.
pub fn kind(heading: &str) -> Option<SecretKind> {
    names(heading).find_map(|(_, topic)| match topic {
        NameKind::Secret(kind) => Some(kind),
        NameKind::Login => None,
    })
}

fn names(text: &str) -> impl Iterator<Item = (Span, NameKind)> {
    let (sieve, sorted) = (&*SIEVE, &*SORTED);
    let starts = text.as_bytes().array_windows::<START>().enumerate();
    let starts = starts.filter(|(_, bytes)| sieve.may_hold(*bytes));
    starts.filter(|&(at, _)| text.is_char_boundary(at)).filter_map(move |(at, _)| {
        let first = text[at..].chars().next()?.to_lowercase().next()?;
        let from = sorted.partition_point(|name| name.first < first);
        let mut alike = sorted[from..].iter().take_while(|name| name.first == first);
        alike.find_map(|name| Some((name.word_at(text, at)?, name.topic)))
    })
}

impl ProseName {
    /// The word that starts at `at`, with its ending, if it is this name.
    fn word_at(&self, text: &str, at: usize) -> Option<Span> {
        let mut end = at + self.text.len();
        let written = text.get(at..end)?;
        let is_same = written.eq_ignore_ascii_case(self.text)
            || (!written.is_ascii()
                && written.chars().flat_map(char::to_lowercase).eq(self.text.chars()));
        if !is_same {
            return None;
        }
        // Chinese, Japanese and Korean do not mark where a word ends.
        if !self.text.starts_with(value::is_letter) {
            return Some(at..end);
        }
        // `dbSenha` holds the name, and "desenha" does not.
        let is_inside = text[..at].ends_with(value::is_letter)
            && !(text[..at].ends_with(char::is_lowercase)
                && text[at..].starts_with(char::is_uppercase));
        // A plural's "s", or the ending of a Russian case.
        let letters = text[end..].chars().take(4).take_while(|&c| value::is_letter(c));
        let ending = &text[end..end + letters.map(char::len_utf8).sum::<usize>()];
        let is_ending =
            matches!(ending, "" | "s" | "S") || (!ending.is_ascii() && ending.len() <= 4);
        end += ending.len();
        // `SENHA_PROD`, `senha2`
        end += count_while(crate::text::head(&text[end..], 32).as_bytes(), |byte| {
            is_word(byte) && byte != b'-'
        });
        (is_ending && (self.ends_compounds || !is_inside)).then_some(at..end)
    }
}

fn after_name(text: &str, word: Span, kind: SecretKind) -> Option<Span> {
    if text[..word.start].ends_with("::") {
        return None;
    }
    let is_latin = text[word.clone()].contains(|c: char| c.is_ascii_alphabetic());
    let direct = match link::after(text, &word) {
        // After a name in another script, a word in Latin letters is not just more of the sentence.
        Some((at, Link::Colon | Link::Loose)) if !is_latin => {
            value::secret(text, at, kind, Link::Told)
        }
        Some((at, link)) => value::secret(text, at, kind, link),
        None if is_latin => None,
        None if let Some(rest) = text[word.end..].strip_prefix(" — ") => {
            value::secret(text, text.len() - rest.len(), kind, Link::Told)
        }
        None => value::secret(text, skip_spaces(text, word.end), kind, Link::Loose),
    };
    direct.or_else(|| apart::find(text, &word, kind))
}
