//! Splits a program's arguments into flags and operands.

use crate::words::Words;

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
        let has = |flag: &str| {
            flag.chars().skip(1).take_while(char::is_ascii_alphanumeric).any(|c| c == letter)
        };
        self.0.iter().any(|arg| matches!(arg, Arg::Flag(flag, _) if has(flag)))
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
