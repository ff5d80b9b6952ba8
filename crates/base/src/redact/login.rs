//! A user's name and a password, written as a pair: "log in with admin / x".

use super::vocabulary::SecretKind;
use super::{Span, count_while, line, skip_spaces, value};

/// How many words after "login" the pair may come.
const MAX_WORDS: usize = 8;

/// The password of a pair that comes soon after a word for logging in, which ends at `end`.
pub fn after_word(text: &str, end: usize) -> Option<Span> {
    let line = line(text, end);
    // A path or a name in code goes on: `login/Form2Page`, `account.id`.
    if line.starts_with(['/', '.', '(', '-', '=', '\\']) {
        return None;
    }
    let (mut at, mut starts) = (end, Vec::new());
    for word in line.split_inclusive(|c: char| c == ' ' || !c.is_ascii()) {
        let start = at + count_while(word.as_bytes(), |byte| b"`'\"*(:".contains(&byte));
        at += word.len();
        if word.starts_with(|c: char| c.is_ascii_graphic()) {
            starts.push(start);
        }
    }
    starts.into_iter().take(MAX_WORDS).find_map(|start| {
        let user = count_while(&text.as_bytes()[start..end + line.len()], |byte| {
            byte.is_ascii_alphanumeric() || byte == b'_'
        });
        (user >= 2).then(|| after_user(text, start + user))?
    })
}

/// The password after a user's name or address, which ends at `end`.
pub fn after_user(text: &str, end: usize) -> Option<Span> {
    let closed = end + count_while(&text.as_bytes()[end..], |byte| b"`'\"*".contains(&byte)).min(2);
    let separator = skip_spaces(text, closed);
    let is_spaced = separator > end;
    let rest = &text[separator..];
    let rest = rest.strip_prefix(['/', '／']).or(rest.strip_prefix(':').filter(|_| !is_spaced))?;
    let start = text.len() - rest.len();
    let start = if is_spaced { skip_spaces(text, start) } else { start };
    let span = value::likely(text, start, SecretKind::Password)?;
    let password = &text[span.clone()];
    // With no space around the separator, it may as well be a branch, a path or an image's tag.
    let has_symbols = password.contains(['!', '#', '$', '%', '&', '*']);
    let is_capitalised =
        password.contains(char::is_uppercase) && !password.contains(['-', '_', '.']);
    let is_no_name = (has_symbols || is_capitalised) && !password.contains('/');
    (is_spaced || is_no_name).then_some(span)
}
