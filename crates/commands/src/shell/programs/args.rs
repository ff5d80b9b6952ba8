//! Splits a program's arguments into flags and operands.

/// A set of words, written with spaces between them to keep the tables short.
#[derive(Clone, Copy)]
pub struct Words(pub &'static str);

impl Words {
    pub const NONE: Self = Self("");

    pub fn has(self, word: &str) -> bool {
        // Each command is looked up in dozens of sets, and nearly always in vain.
        let (all, bytes) = (self.0.as_bytes(), word.as_bytes());
        let ends_word = |at: usize| all.get(at).is_none_or(u8::is_ascii_whitespace);
        let stands_at = |at: usize| {
            (at == 0 || ends_word(at - 1))
                && ends_word(at + bytes.len())
                && all[at..].starts_with(bytes)
        };
        bytes.first().is_some_and(|&first| memchr::memchr_iter(first, all).any(stands_at))
            && !bytes.iter().any(u8::is_ascii_whitespace)
    }

    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arg<'a> {
    /// With its value, from `--flag=value`, `--flag value` or `-fvalue`.
    Flag(&'a str, Option<&'a str>),
    Operand(&'a str),
}

pub struct Args<'a>(pub Vec<Arg<'a>>);

impl<'a> Args<'a> {
    /// `valued` are the flags that take a value.
    pub fn new(words: &'a [String], valued: &[Words]) -> Self {
        let mut args = Vec::with_capacity(words.len());
        let mut rest = words;
        while let Some((arg, after)) = next(rest, valued) {
            args.push(arg);
            rest = after;
        }
        Self(args)
    }

    pub fn operands(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(|arg| match *arg {
            Arg::Operand(word) => Some(word),
            Arg::Flag(..) => None,
        })
    }

    /// Whether one of `flags` is there, and not as `--flag=false`.
    pub fn has(&self, flags: Words) -> bool {
        let is_on = |value: Option<&str>| !matches!(value, Some("false" | "none"));
        self.0
            .iter()
            .any(|arg| matches!(*arg, Arg::Flag(flag, value) if flags.has(flag) && is_on(value)))
    }

    /// Whether `letter` is in a group of short flags, as `i` is in `-pi.bak`.
    pub fn has_letter(&self, letter: char) -> bool {
        self.0.iter().any(|arg| match *arg {
            Arg::Flag(flag, _) => {
                flag.chars().skip(1).take_while(char::is_ascii_alphanumeric).any(|c| c == letter)
            }
            Arg::Operand(_) => false,
        })
    }

    pub fn values(&self, flags: Words) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(move |arg| match *arg {
            Arg::Flag(flag, value) if flags.has(flag) => value,
            _ => None,
        })
    }

    pub fn value(&self, flags: Words) -> Option<String> {
        self.values(flags).last().map(str::to_owned)
    }
}

/// The first argument of `words`, and the words after it.
pub fn next<'a>(words: &'a [String], valued: &[Words]) -> Option<(Arg<'a>, &'a [String])> {
    let (word, rest) = words.split_first()?;
    let is_valued = |flag: &str| valued.iter().any(|flags| flags.has(flag));
    if !word.starts_with('-') || word == "-" {
        return Some((Arg::Operand(word), rest));
    }
    if is_valued(word) {
        return Some(match rest.split_first() {
            Some((value, rest)) => (Arg::Flag(word, Some(value)), rest),
            None => (Arg::Flag(word, None), rest),
        });
    }
    let assigned = word.split_once('=');
    let glued = word.split_at_checked(2).filter(|(flag, _)| is_valued(flag));
    let arg = match assigned.filter(|(flag, _)| is_valued(flag)).or(glued).or(assigned) {
        Some((flag, value)) => Arg::Flag(flag, Some(value)),
        None => Arg::Flag(word, None),
    };
    Some((arg, rest))
}

#[cfg(test)]
mod tests {
    use super::Words;

    proptest::proptest! {
        #[test]
        fn a_set_has_its_whole_words_and_nothing_else(word in "[ab \n-]{0,4}") {
            let set = Words("ab -a\n   b bab --");
            proptest::prop_assert_eq!(set.has(&word), set.iter().any(|own| own == word));
        }
    }
}
