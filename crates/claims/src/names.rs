//! Picks out the words that name things: files, identifiers, test ids and code spans.

use turnproof_base::paths;

use crate::checks::suite;
use crate::clause::{Clause, Joint};
use crate::languages::tags;
use crate::reading::Suite;
use crate::token::{Form, Token};

/// The most names kept for one claim or admission.
pub const MOST_NAMES: usize = 12;
/// A longer code span is a snippet, and names nothing.
const LONGEST_NAME: usize = 200;

/// A path, an identifier, a code span, or an error code such as `ENOENT`.
pub fn is_code_like(token: &Token) -> bool {
    let is_capitals = || {
        token.is_unknown()
            && token.text.len() > 3
            && token.text.bytes().all(|byte| byte.is_ascii_uppercase())
    };
    (token.is_name() || is_capitals()) && (1..=LONGEST_NAME).contains(&token.content().len())
}

pub fn is_file(token: &Token) -> bool {
    let text = token.content();
    let is_extension = |extension: &str| {
        (1..=6).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    token.is_name()
        && !text.contains([' ', '(', '*', ':', '{', '@'])
        && paths::extension(text).is_some_and(is_extension)
}

/// The code-like words and suite words among the tokens, in lower case and each once. A suite is
/// `unit`, `integration` or `e2e` in every language.
pub fn lower_case<'t, 'a: 't>(tokens: impl Iterator<Item = &'t Token<'a>>) -> Vec<String> {
    let mut names = Vec::new();
    for token in tokens.filter(|token| is_code_like(token) || token.is(tags!(SUITE))) {
        let name = match suite(token.tags) {
            Some(Suite::Unit) => "unit".to_owned(),
            Some(Suite::Integration) => "integration".to_owned(),
            Some(Suite::EndToEnd) => "e2e".to_owned(),
            None => token.lower_case(),
        };
        if !names.contains(&name) && names.len() < MOST_NAMES {
            names.push(name);
        }
    }
    names
}

/// Whether the clause is just one more item of a list: "and `b.py`".
pub fn is_listed(clause: &Clause) -> bool {
    clause.tokens.iter().all(|token| token.is_name() || token.is(tags!(Preposition | Determiner)))
}

/// What a clause names, as written, with the label before it and the names listed after it.
/// `with_target` adds the plain word that ends "pushed to main".
pub fn around(clauses: &[Clause], index: usize, with_target: bool) -> Vec<String> {
    let clause = &clauses[index];
    let shares_subject = clause.joint == Joint::And && !clause.tokens.iter().any(Token::is_name);
    let label = clauses[..index].last().filter(|label| is_listed(label) || shares_subject);
    let listed = clauses[index + 1..].iter().take_while(|clause| is_listed(clause));
    let tokens = label.into_iter().chain([clause]).chain(listed).flat_map(|clause| &clause.tokens);
    let target = match &clause.tokens[..] {
        [.., to, target]
            if with_target && to.is(tags!(Preposition | Verb)) && target.form == Form::Word =>
        {
            Some(target).filter(|target| target.is_unknown() && !is_code_like(target))
        }
        _ => None,
    };
    let names = tokens.filter(|token| is_code_like(token)).chain(target).take(MOST_NAMES);
    names.map(|token| token.content().to_owned()).collect()
}
