//! Reads PowerShell into the same skeleton as a POSIX shell.
//!
//! Pipelines and chains are spelled alike. Blocks and parentheses become substitutions, so the
//! commands in them are seen, and nothing is concluded from the statements around them.

use super::{Level, Piece, Splitter, ends_word, is_plain};

/// Statements that run nothing but their blocks.
const STATEMENTS: [&str; 9] =
    ["if", "elseif", "else", "foreach", "for", "while", "do", "try", "switch"];

impl Splitter<'_> {
    pub(super) fn powershell_token(&mut self, next: char, level: &mut Level) -> Option<()> {
        let command_start = level.at_command_start() && !level.out.ends_with(">&");
        match next {
            '`' if self.eat("`\n") || self.eat("`\r\n") => level.out.push(' '),
            '`' => {
                self.take(1);
                self.literal(level)?;
            }
            '&' if self.eat("&&") => level.out.push_str("&&"),
            '&' if command_start && self.eat("&") => level.out.push_str("command "),
            '*' if self.eat("*>&1") => level.out.push_str("2>&1"),
            '*' if self.eat("*>") => level.out.push_str("&>"),
            '$' if command_start => self.expression(level),
            '$' if self.eat_word("$null") => level.out.push_str("/dev/null"),
            '@' if self.eat("@'") => self.here_string("\n'@", level)?,
            '@' if self.eat("@\"") => self.here_string("\n\"@", level)?,
            '(' | '{' => {
                self.take(1);
                let skeleton = self.commands(Some(if next == '(' { ')' } else { '}' }))?;
                level.out.push_str(if command_start { ": " } else { "" });
                self.add_piece(Piece::Process(skeleton), &mut level.out)?;
            }
            '\'' | '"' if command_start => level.out.push_str("echo "),
            _ if command_start && is_plain(next) => {
                let word = self.take_while(is_plain);
                let is_statement = STATEMENTS.iter().any(|name| name.eq_ignore_ascii_case(word))
                    && self.rest.starts_with(|c| ends_word(c) || c == '{');
                level.out.push_str(if is_statement { ": " } else { word });
            }
            _ => self.common_token(next, level)?,
        }
        Some(())
    }

    /// `$x = pytest` runs what follows the `=`. Any other statement that starts so is a value.
    fn expression(&mut self, level: &mut Level) {
        self.take(1);
        self.take_while(|c| c.is_alphanumeric() || matches!(c, '_' | ':'));
        self.take_while(|c| c == ' ');
        let assigns = self.eat("=");
        self.take_while(|c| c == ' ');
        if !(assigns && self.rest.starts_with(|c: char| c.is_alphabetic() || "&.".contains(c))) {
            level.out.push_str(": ");
        }
    }

    fn here_string(&mut self, closer: &str, level: &mut Level) -> Option<()> {
        let (text, rest) = self.rest.split_once(closer)?;
        self.rest = rest;
        level.out.push_str(if level.at_command_start() { "echo " } else { "" });
        self.add_piece(Piece::Text(text.into()), &mut level.out)
    }
}
