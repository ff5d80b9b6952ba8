//! Takes quoted text, expansions and heredoc bodies out of a command line.
//!
//! What is left is a short ASCII skeleton of plain words, keywords and operators: `git commit -m 'a b'`
//! becomes `git commit -m %0%`, with `a b` as piece 0.
//! Only the skeleton is parsed. Its size and nesting can be bounded by counting,
//! whatever the quotes held, and a long commit message or heredoc costs next to nothing.

mod powershell;
mod quoting;

use std::borrow::Cow;
use std::fmt::Write as _;

use turnproof_transcript::Dialect;

const MAX_SKELETON: usize = 24 * 1024;
const MAX_PIECES: usize = 4096;
/// Substitutions inside substitutions.
const MAX_DEPTH: usize = 6;
/// The parser recurses once for each of these, at worst.
const MAX_OPENERS: usize = 40;
/// Each of these makes the parser's tree one level deeper.
const MAX_SEPARATORS: usize = 600;
const OPENERS: [&str; 12] = [
    "{", "!", "if", "elif", "for", "while", "until", "case", "select", "function", "coproc", "time",
];

/// A part of a word that the parser does not see.
#[derive(Debug)]
pub enum Piece<'a> {
    Text(Cow<'a, str>),
    /// `$name`, or all that is between the braces of `${name:-x}`.
    Variable {
        name: &'a str,
        quoted: bool,
    },
    /// The skeleton of a `$(…)`.
    Substitution(String),
    /// The skeleton of a `<(…)` or `>(…)`.
    Process(String),
    /// Arithmetic, whose value is not worked out.
    Computed,
}

/// The skeleton of `line` and its pieces, or `None` if it is malformed or beyond the bounds.
pub fn split(line: &str, dialect: Dialect) -> Option<(String, Vec<Piece<'_>>)> {
    let mut splitter = Splitter { rest: line, dialect, pieces: Vec::new(), depth: 0 };
    let skeleton = splitter.commands(None)?;
    Some((skeleton, splitter.pieces))
}

struct Splitter<'a> {
    rest: &'a str,
    dialect: Dialect,
    pieces: Vec<Piece<'a>>,
    depth: usize,
}

/// The state of one list of commands.
#[derive(Default)]
struct Level {
    out: String,
    parentheses: usize,
    /// Between `[[` and `]]`, where operators are only words.
    in_test: bool,
    /// Heredocs whose bodies start on the next line: the delimiter, and the piece to fill.
    heredocs: Vec<(String, usize)>,
}

impl Level {
    fn at_word_start(&self) -> bool {
        self.out.chars().next_back().is_none_or(ends_word)
    }

    fn at_command_start(&self) -> bool {
        let before = self.out.trim_end_matches(' ');
        before.is_empty() || before.ends_with([';', '\n', '|', '&', '('])
    }
}

impl<'a> Splitter<'a> {
    /// Reads commands up to and including `closer`, or to the end if there is none.
    fn commands(&mut self, closer: Option<char>) -> Option<String> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let mut level = Level::default();
        loop {
            let Some(next) = self.rest.chars().next() else {
                closer.is_none().then_some(())?;
                break;
            };
            if Some(next) == closer && level.parentheses == 0 {
                self.take(1);
                break;
            }
            match self.dialect {
                Dialect::Posix => self.posix_token(next, &mut level)?,
                Dialect::PowerShell => self.powershell_token(next, &mut level)?,
            }
            if level.out.len() > MAX_SKELETON || level.parentheses > MAX_OPENERS {
                return None;
            }
        }
        self.depth -= 1;
        is_shallow(&level.out).then_some(level.out)
    }

    fn posix_token(&mut self, next: char, level: &mut Level) -> Option<()> {
        let word_start = level.at_word_start();
        match next {
            '\\' if self.eat("\\\n") || self.eat("\\\r\n") => {}
            '\\' => self.escaped(&mut level.out)?,
            '`' => self.backticks(&mut level.out)?,
            '$' if self.eat("$'") => self.ansi_c(&mut level.out)?,
            '[' if word_start && self.eat_word("[[") => {
                level.in_test = true;
                level.out.push_str("test");
            }
            ']' if word_start && self.eat_word("]]") => level.in_test = false,
            '&' | '|' | '(' | ')' | '<' | '>' | '!' if level.in_test => self.literal(level)?,
            '<' | '>' if self.eat("<(") || self.eat(">(") => {
                let skeleton = self.commands(Some(')'))?;
                self.add_piece(Piece::Process(skeleton), &mut level.out)?;
            }
            '<' if self.eat("<<<") => level.out.push_str("<<<"),
            '<' if self.eat("<<-") || self.eat("<<") => self.heredoc(level)?,
            '(' if self.eat_arithmetic() => {
                let in_for = level.out.trim_end().ends_with("for");
                level.out.push_str(if in_for { " ((;;))" } else { "let" });
            }
            '(' | ')' => {
                let step = if next == '(' { 1 } else { -1 };
                level.parentheses = level.parentheses.saturating_add_signed(step);
                // Spaced, so that the parser never takes two of them for arithmetic.
                level.out.extend([next, ' ']);
                self.take(1);
            }
            '{' if word_start && self.eat_word("{") => level.out.push('{'),
            '}' if word_start && self.eat_word("}") => level.out.push('}'),
            '!' if word_start && self.eat_word("!") => level.out.push('!'),
            _ => self.common_token(next, level)?,
        }
        Some(())
    }

    /// What both dialects spell alike.
    fn common_token(&mut self, next: char, level: &mut Level) -> Option<()> {
        match next {
            '\'' => self.single_quoted(&mut level.out)?,
            '"' => self.double_quoted(&mut level.out)?,
            '$' => self.dollar(false, &mut level.out)?,
            '#' if level.at_word_start() => {
                self.take_while(|c| c != '\n');
            }
            ' ' | '\t' | '\r' => {
                self.take_while(|c| matches!(c, ' ' | '\t' | '\r'));
                level.out.push(' ');
            }
            '\n' => {
                level.out.push_str(self.take(1));
                for (delimiter, piece) in std::mem::take(&mut level.heredocs) {
                    self.pieces[piece] = Piece::Text(self.heredoc_body(&delimiter).into());
                }
            }
            ';' | '&' | '|' | '<' | '>' => level.out.push_str(self.take(1)),
            _ if is_plain(next) => level.out.push_str(self.take_while(is_plain)),
            _ => self.literal(level)?,
        }
        Some(())
    }

    /// Turns `<<EOF` into a here-string, whose text is filled in at the end of the line.
    fn heredoc(&mut self, level: &mut Level) -> Option<()> {
        self.take_while(|c| c == ' ');
        let delimiter = match self.rest.chars().next()? {
            quote @ ('\'' | '"') => {
                self.take(1);
                self.take_through(quote)?.to_owned()
            }
            _ => self.take_while(|c| !ends_word(c)).replace('\\', ""),
        };
        level.heredocs.push((delimiter, self.pieces.len()));
        level.out.push_str("<<< ");
        self.add_piece(Piece::Text("".into()), &mut level.out)
    }

    fn heredoc_body(&mut self, delimiter: &str) -> &'a str {
        let mut length = 0;
        for line in self.rest.split_inclusive('\n') {
            let after = line.trim_start_matches('\t').strip_prefix(delimiter);
            let closes = |after: &&str| {
                matches!(*after, "" | "\n" | "\r\n") || (self.depth > 1 && after.starts_with(')'))
            };
            if let Some(after) = after.filter(closes) {
                let body = self.take(length);
                self.take(line.len() - after.len());
                return body;
            }
            length += line.len();
        }
        self.take(length)
    }

    /// Makes a piece of the next character, and of any non-ASCII text after it.
    fn literal(&mut self, level: &mut Level) -> Option<()> {
        let first = self.rest.chars().next()?.len_utf8();
        let more = self.rest[first..].bytes().take_while(|byte| !byte.is_ascii()).count();
        let text = self.take(first + more);
        self.add_piece(Piece::Text(text.into()), &mut level.out)
    }

    /// Adds a piece, and writes its number into the skeleton.
    fn add_piece(&mut self, piece: Piece<'a>, out: &mut String) -> Option<()> {
        write!(out, "%{}%", self.pieces.len()).ok()?;
        self.pieces.push(piece);
        (self.pieces.len() <= MAX_PIECES).then_some(())
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.ceil_char_boundary(bytes));
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()))
    }

    /// The text before `closer`, which is consumed too.
    fn take_through(&mut self, closer: char) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(closer)?;
        self.rest = rest;
        Some(taken)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let is_whole = |rest: &str| rest.chars().next().is_none_or(ends_word);
        self.rest.strip_prefix(word).is_some_and(is_whole) && self.eat(word)
    }
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || matches!(c, '_' | '-' | '.' | '/' | ':' | '=' | ',' | '+' | '@' | '*' | '?' | '~')
}

fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

/// Counts all that could nest, whether or not it does, so that no spelling gets past the bound.
fn is_shallow(skeleton: &str) -> bool {
    let keywords = skeleton.split(ends_word).filter(|word| OPENERS.contains(word)).count();
    let count = |bytes: &[u8]| skeleton.bytes().filter(|byte| bytes.contains(byte)).count();
    keywords + count(b"(") <= MAX_OPENERS && count(b";&|\n") <= MAX_SEPARATORS
}
