//! Quotes, escapes and everything that starts with `$`.

use turnproof_transcript::Dialect;

use super::{Piece, Splitter};

/// How far to look for the `))` that tells arithmetic from two subshells.
const MAX_ARITHMETIC: usize = 256;

impl Splitter<'_> {
    pub(super) fn escaped(&mut self, out: &mut String) -> Option<()> {
        // An unquoted `C:\tools` or `.\gradlew` was meant for a shell that keeps the backslash.
        let in_word = out.ends_with(|c| !super::ends_word(c));
        let in_path = in_word && self.rest[1..].starts_with(char::is_alphanumeric);
        if !in_path {
            self.take(1);
        }
        let text = self.take(1);
        self.add_piece(Piece::Text(text.into()), out)
    }

    pub(super) fn single_quoted(&mut self, out: &mut String) -> Option<()> {
        self.take(1);
        let text = self.take_through('\'')?;
        self.add_piece(Piece::Text(text.into()), out)
    }

    pub(super) fn double_quoted(&mut self, out: &mut String) -> Option<()> {
        let escape = if self.dialect == Dialect::Posix { '\\' } else { '`' };
        let mut text = String::new();
        self.take(1);
        loop {
            text.push_str(self.take_while(|c| !matches!(c, '"' | '$' | '`') && c != escape));
            let next = self.rest.chars().next()?;
            if next == escape {
                self.take(1);
                match self.take(1) {
                    "\n" => {}
                    "n" if escape == '`' => text.push('\n'),
                    kept @ ("\"" | "$" | "`" | "\\") => text.push_str(kept),
                    other => text.extend([escape].into_iter().chain(other.chars())),
                }
                continue;
            }
            self.add_piece(Piece::Text(std::mem::take(&mut text).into()), out)?;
            match next {
                '$' => self.dollar(true, out)?,
                '`' => self.backticks(out)?,
                _ => return self.eat("\"").then_some(()),
            }
        }
    }

    /// The rest of a `$'…'`.
    pub(super) fn ansi_c(&mut self, out: &mut String) -> Option<()> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| !matches!(c, '\'' | '\\')));
            if self.eat("'") {
                return self.add_piece(Piece::Text(text.into()), out);
            }
            self.eat("\\").then_some(())?;
            match self.take(1) {
                "n" => text.push('\n'),
                "t" => text.push('\t'),
                kept @ ("'" | "\"" | "\\") => text.push_str(kept),
                other => text.extend(["\\", other]),
            }
        }
    }

    pub(super) fn backticks(&mut self, out: &mut String) -> Option<()> {
        self.take(1);
        let skeleton = self.commands(Some('`'))?;
        self.add_piece(Piece::Substitution(skeleton), out)
    }

    pub(super) fn dollar(&mut self, quoted: bool, out: &mut String) -> Option<()> {
        self.take(1);
        let piece = if self.eat_arithmetic() {
            Piece::Computed
        } else if self.eat("(") {
            Piece::Substitution(self.commands(Some(')'))?)
        } else if self.rest.starts_with('{') {
            let braced = self.take(balanced(self.rest.bytes(), b'{', b'}')?);
            Piece::Variable { name: &braced[1..braced.len() - 1], quoted }
        } else if self.rest.starts_with(['?', '@', '*', '#', '!', '$']) {
            Piece::Variable { name: self.take(1), quoted }
        } else {
            if self.dialect == Dialect::PowerShell {
                self.eat("env:");
            }
            match self.take_while(|c| c.is_ascii_alphanumeric() || c == '_') {
                "" => Piece::Text("$".into()),
                name => Piece::Variable { name, quoted },
            }
        };
        self.add_piece(piece, out)
    }

    /// Consumes a `((…))` whose two parentheses close together.
    pub(super) fn eat_arithmetic(&mut self) -> bool {
        if !self.rest.starts_with("((") {
            return false;
        }
        balanced(self.rest.bytes().skip(1).take(MAX_ARITHMETIC), b'(', b')')
            .filter(|inner| self.rest[1 + inner..].starts_with(')'))
            .map(|inner| self.take(inner + 2))
            .is_some()
    }
}

/// The length of the bracketed text that `bytes` starts with.
fn balanced(mut bytes: impl Iterator<Item = u8>, open: u8, close: u8) -> Option<usize> {
    let mut depth = 0;
    let last = bytes.position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    });
    last.map(|last| last + 1)
}
