//! Looks text up in tables of words and phrases.

/// A set of words, written with spaces between them: `Words("rm unlink del")`.
#[derive(Clone, Copy)]
pub struct Words(pub &'static str);

impl Words {
    pub const NONE: Self = Self("");

    pub fn has(self, word: &str) -> bool {
        // Each command is looked up in dozens of sets, so the set is searched rather than split. The
        // search is for the word's last byte, because every flag in a set begins with a dash.
        let (all, word) = (self.0.as_bytes(), word.as_bytes());
        let Some(&last) = word.last().filter(|_| word.len() <= all.len()) else { return false };
        let ends_at = |at: usize| {
            all.get(at + 1).is_none_or(u8::is_ascii_whitespace)
                && all[..=at]
                    .strip_suffix(word)
                    .is_some_and(|before| before.last().is_none_or(u8::is_ascii_whitespace))
        };
        memchr::memchr_iter(last, all).any(ends_at) && !word.iter().any(u8::is_ascii_whitespace)
    }

    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }
}

pub trait AnyOf: AsRef<str> {
    fn contains_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.as_ref().contains(phrase))
    }

    fn starts_with_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.as_ref().starts_with(phrase))
    }

    fn ends_with_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.as_ref().ends_with(phrase))
    }
}

impl AnyOf for str {}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn a_set_has_its_whole_words_and_nothing_else(word in "[ab \n-]{0,4}") {
        let set = Words("ab -a\n   b bab --");
        proptest::prop_assert_eq!(set.has(&word), set.iter().any(|own| own == word));
    }
}
