//! Finds what a message offers in its own support: the ids of commits, and the plea that a failure
//! is an old one.

use crate::languages::tags;
use crate::sentence::Sentence;
use crate::token::Token;

/// The commits that a sentence about committing, pushing or a branch names by their ids.
pub fn commits(sentence: &Sentence) -> Vec<String> {
    let is_id = |text: &&str| {
        (7..=40).contains(&text.len())
            && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
            && text.contains(char::is_alphabetic)
            && text.contains(char::is_numeric)
    };
    let is_about_git =
        |t: &Token| t.is(tags!(Commit | Push | Merge)) || ["branch", "HEAD"].contains(&t.content());
    let asserted = || sentence.clauses.iter().flat_map(|clause| &clause.tokens[..clause.asserted]);
    let ids = asserted().filter(|_| !sentence.has(tags!(Sample))).map(Token::content).filter(is_id);
    if asserted().any(is_about_git) { ids.map(str::to_owned).collect() } else { Vec::new() }
}

/// The sentence, if it says that something failed before the agent began. `before` precedes it.
pub fn calls_it_old<'a>(
    message: &'a str,
    sentence: &Sentence,
    before: Option<&Sentence>,
) -> Option<&'a str> {
    let says_old = sentence.clauses.iter().any(|clause| {
        let at = clause.tokens.iter().position(|token| token.is(tags!(Old)));
        at.is_some_and(|at| {
            // In "not a pre-existing failure", the negation has gone into the noun.
            at < clause.asserted
                && !clause.tokens.get(at + 1).is_some_and(|t| t.is(tags!(No)))
                && !clause.tokens[at.saturating_sub(2)..at].iter().any(|t| t.is(tags!(Not)))
        })
    });
    let is_trouble = |it: &Sentence| it.has(tags!(Fail | Problem));
    let (first, last) = (sentence.clauses.first()?, sentence.clauses.last()?);
    (says_old && (is_trouble(sentence) || before.is_some_and(is_trouble)))
        .then(|| &message[first.start()..last.end()])
}
