//! Secrets that are known by the program that they are given to.

use std::sync::LazyLock;

use super::link::Link;
use super::programs::{COMMANDS, SecretAt};
use super::sieve::Sieve;
use super::value::{self, password};
use super::vocabulary::SecretKind;
use super::{Span, skip_spaces, words};
use crate::sort;
use crate::text::tail;

/// How long flags with one dash start: `-port` is not `-p` with the password "ort".
const LONG_FLAGS: &[&str] = &["-pass", "-port", "-pre", "-pro", "-key", "-pub", "-user"];

/// Each program's name with its row of [`COMMANDS`], in order.
static PROGRAMS: LazyLock<Vec<(&str, usize)>> = LazyLock::new(|| {
    let mut programs: Vec<_> = programs().collect();
    sort::ascending(&mut programs);
    programs
});
static SIEVE: LazyLock<Sieve> =
    LazyLock::new(|| Sieve::new(programs().map(|(name, _)| name.as_bytes())));

fn programs() -> impl Iterator<Item = (&'static str, usize)> {
    let rows = COMMANDS.iter().enumerate();
    rows.flat_map(|(row, (names, ..))| names.split_ascii_whitespace().map(move |name| (name, row)))
}

/// The secrets of the command that `word` begins, if it names a program that takes any.
pub fn find(text: &str, word: &Span, spans: &mut Vec<Span>) {
    if matches!(&text[word.clone()], "-p" | "-P") {
        return spans.extend(after_any_p(text, word));
    }
    if !SIEVE.may_hold(&text.as_bytes()[word.clone()]) {
        return;
    }
    let name = text[word.clone()].to_ascii_lowercase();
    // `find app/login -print`
    if name == "login" && text[..word.start].ends_with('/') {
        return;
    }
    let first = PROGRAMS.partition_point(|(program, _)| **program < *name);
    let words = words::after(text, word.end);
    for &(_, row) in PROGRAMS[first..].iter().take_while(|(program, _)| *program == name) {
        let (_, subcommand, position) = COMMANDS[row];
        let command = CommandLine { text, words: &words };
        if let Some(rest) = command.after(subcommand) {
            command.secrets(rest, position, spans);
        }
    }
}

/// In a program that has no row, `-p` is a password if a user is named before it, or if its value
/// can be nothing else.
fn after_any_p(text: &str, flag: &Span) -> Option<Span> {
    let start = Some(skip_spaces(text, flag.end)).filter(|&start| start > flag.end)?;
    let command = tail(&text[..flag.start], 80).rsplit(['\n', '&', ';', '|']).next()?;
    let has_user = [" -u ", " -U ", " --user", " -user"].iter().any(|user| command.contains(user));
    let (span, _) = value::read(text, start, Link::Assigned);
    let value = &text[span.clone()];
    let is_users = has_user && value::looks_secret(value, SecretKind::Password);
    (is_users || value::is_unmistakable(value)).then_some(span)
}

#[derive(Clone, Copy)]
struct CommandLine<'a> {
    text: &'a str,
    words: &'a [Span],
}

impl<'a> CommandLine<'a> {
    fn unquoted(&self, word: &Span) -> &'a str {
        self.text[word.clone()].trim_matches(['"', '\''])
    }

    /// The words after the subcommand, if this command has it.
    fn after(self, subcommand: &str) -> Option<Self> {
        let mut words = self.words;
        for spellings in subcommand.split_whitespace() {
            let is_subcommand = |word: &Span| {
                let word = self.unquoted(word);
                let matches =
                    |known: &str| known.eq_ignore_ascii_case(word) || is_in_bundle(known, word);
                spellings.split('|').any(matches)
            };
            let mut own = words.iter().take_while(|word| self.unquoted(word) != "--");
            words = &words[own.position(is_subcommand)? + 1..];
        }
        Some(Self { words, ..self })
    }

    /// `rest` is this command from its subcommand on.
    fn secrets(self, rest: Self, position: SecretAt, spans: &mut Vec<Span>) {
        let text = self.text;
        match position {
            SecretAt::Flag(flags) => {
                spans.extend(self.flag_values(flags).filter_map(|(at, _)| password(text, at)));
            }
            SecretAt::Attached(flag) => {
                let attached = self.flag_values(flag).filter(|&(_, is_attached)| is_attached);
                spans.extend(attached.filter_map(|(at, _)| password(text, at)));
            }
            SecretAt::FlagAfter(flags, separator) => {
                let values = self.flag_values(flags);
                spans.extend(values.filter_map(|(at, _)| after_user(text, at, separator)));
            }
            SecretAt::ArgumentAfter(separator) => {
                spans.extend(rest.words.iter().find_map(|word| in_login(text, word, separator)));
            }
            SecretAt::Prefixed(prefix) => spans.extend(rest.words.iter().filter_map(|word| {
                let value =
                    text[word.clone()].trim_start_matches(['"', '\'']).strip_prefix(prefix)?;
                password(text, word.end - value.len())
            })),
            SecretAt::Argument(number) => spans.extend(rest.argument(number)),
            SecretAt::Last(others) => {
                let last = rest.arguments(false).into_iter().skip(others).next_back();
                spans.extend(last.and_then(|n| rest.positional(n)));
            }
            SecretAt::Values => {
                spans.extend(rest.words.iter().filter_map(|word| self.assigned(word)))
            }
        }
    }

    /// Where the value of each of `flags` starts, and whether it is attached to its flag.
    fn flag_values(self, flags: &'a str) -> impl Iterator<Item = (usize, bool)> {
        self.words.iter().enumerate().filter_map(move |(n, span)| {
            let word = self.text[span.clone()].trim_start_matches(['"', '\'']);
            let name = self.unquoted(span).split('=').next().unwrap_or_default();
            let next = || Some(self.words.get(n + 1)?).filter(|next| !self.is_flag(next));
            flags.split(' ').find_map(|flag| {
                let attached = word.strip_prefix(flag).map(|value| span.end - value.len());
                // The last of a bundle of short flags takes the value: `-fsSu`.
                let ends_bundle = flag == "-u" && is_in_bundle(flag, name) && name.ends_with('u');
                match attached {
                    Some(at) if self.text[at..].starts_with('=') => Some((at + 1, true)),
                    _ if name == flag || ends_bundle => Some((next()?.start, false)),
                    Some(at) if is_short(flag) || flag.ends_with(':') => {
                        let is_word = name[1..].bytes().all(|byte| byte.is_ascii_lowercase());
                        let is_long_flag =
                            is_word && LONG_FLAGS.iter().any(|long| name.starts_with(long));
                        (!is_long_flag).then_some((at, true))
                    }
                    _ => None,
                }
            })
        })
    }

    fn is_flag(&self, word: &Span) -> bool {
        let word = self.unquoted(word);
        // On Windows a flag is `/p` or `/p:x`. A path has a second slash.
        let name = word.strip_prefix('/').and_then(|flag| flag.split(':').next());
        word.starts_with('-') || name.is_some_and(|name| !name.contains('/'))
    }

    /// The numbers of the words that are neither flags nor, if `flags_take_values`, their values.
    fn arguments(&self, flags_take_values: bool) -> Vec<usize> {
        let is_value = |n: usize| {
            let before = n.checked_sub(1).map(|n| &self.words[n]);
            before
                .is_some_and(|flag| self.is_flag(flag) && !self.unquoted(flag).contains(['=', ':']))
        };
        let is_argument =
            |&n: &usize| !(self.is_flag(&self.words[n]) || (flags_take_values && is_value(n)));
        (0..self.words.len()).filter(is_argument).collect()
    }

    /// In `vault login -x VALUE`, the value may be the flag's or the first argument. It is taken for
    /// the argument only if there is no other, and it looks like a secret.
    fn argument(&self, number: usize) -> Option<Span> {
        let nth =
            |flags_take_values| self.positional(*self.arguments(flags_take_values).get(number)?);
        nth(true).or_else(|| {
            nth(false)
                .filter(|span| value::looks_secret(&self.text[span.clone()], SecretKind::Password))
        })
    }

    /// The word with this number, unless it is a file, a setting or part of a sentence, as in "run
    /// vault login before the tests".
    fn positional(&self, n: usize) -> Option<Span> {
        let span = password(self.text, self.words[n].start)?;
        let value = &self.text[span.clone()];
        let is_bare = span.start == self.words[n].start;
        let is_word =
            |word: &str| word.trim_end_matches([',', '.']).chars().all(char::is_alphabetic);
        let goes_on = self.words.get(n + 1).is_some_and(|next| is_word(&self.text[next.clone()]));
        let is_prose = is_word(value) && (goes_on || value.len() < 5);
        let name = value.trim_end_matches('=').split_once('=').map(|(name, _)| name);
        let is_setting =
            name.is_some_and(|name| name.bytes().all(|b| b.is_ascii_alphabetic() || b == b'_'));
        (!is_bare || !(is_prose || is_setting || value::is_file(value))).then_some(span)
    }

    /// The value in `name=x` or `--from-literal=name=x`.
    fn assigned(&self, word: &Span) -> Option<Span> {
        let pair = self.text[word.clone()]
            .trim_start_matches("--from-literal=")
            .trim_start_matches(['"', '\'']);
        let (name, value) = pair.split_once('=')?;
        let is_pair = !name.starts_with('-') && !value.starts_with('@');
        is_pair.then(|| {
            value::secret(self.text, word.end - value.len(), SecretKind::Token, Link::Assigned)
        })?
    }
}

/// Whether the short `flag` is one of those in `word`, as `-b` is in `-nbB`.
fn is_in_bundle(flag: &str, word: &str) -> bool {
    let is_bundle =
        |letters: &str| letters.len() < 8 && letters.bytes().all(|b| b.is_ascii_alphabetic());
    let letters = word.strip_prefix('-').filter(|letters| is_bundle(letters));
    is_short(flag) && letters.is_some_and(|letters| letters.contains(&flag[1..]))
}

fn is_short(flag: &str) -> bool {
    flag.len() == 2 && flag.starts_with('-')
}

/// The password in `name:password`. With no password, the name may be a token.
pub fn after_user(text: &str, at: usize, separator: char) -> Option<Span> {
    let (span, _) = value::read(text, at, Link::Assigned);
    // A backslash ends a value, but not the domain in front of a name: `CORP\ann%x`.
    if text[span.end..].starts_with('\\') && separator == '%' {
        return after_user(text, span.end + 1, separator).filter(|_| !span.is_empty());
    }
    match text[span.clone()].split_once(separator) {
        // `ann:"x"`
        Some((user, "")) if text[span.end..].starts_with(['"', '\'']) && span.start == at => {
            password(text, at + user.len() + 1)
        }
        // `sk_test_x:`, as Stripe takes a key.
        Some((user, "")) => value::is_generated(user).then(|| span.start..span.end - 1),
        Some((_, password)) => {
            (!value::is_placeholder(password)).then(|| span.end - password.len()..span.end)
        }
        // `"ann":"x"`
        None if text[span.end..].starts_with(":'") || text[span.end..].starts_with(":\"") => {
            password(text, span.end + 1)
                .or_else(|| value::secret(text, at, SecretKind::Token, Link::Loose))
        }
        None => value::secret(text, at, SecretKind::Token, Link::Loose),
    }
}

/// The password in `scott/x` or `userid=scott/x@db`. A path has more than one `/`, or an extension.
fn in_login(text: &str, word: &Span, separator: char) -> Option<Span> {
    let login = text[word.clone()].trim_end_matches(['"', '\'']);
    let (user, rest) = login.split_once(separator)?;
    let user = user.rsplit(['=', '"', '\'']).next()?;
    let password = rest.rsplit_once('@').map_or(rest.split(' ').next()?, |(password, _)| password);
    let is_user = !user.is_empty()
        && user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_#$".contains(&byte));
    let is_sure = (separator == '/' && rest.contains('@'))
        || (tail(&text[..word.start], 32).contains("sqlplus") && !value::is_file(password));
    let is_secret = !value::is_placeholder(password)
        && !password.contains('/')
        && (is_sure || value::looks_secret(password, SecretKind::Password));
    let start = word.start + login.len() - rest.len();
    (is_user && is_secret).then(|| start..start + password.len())
}
