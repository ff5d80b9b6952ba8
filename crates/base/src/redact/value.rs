//! Where the value after a name ends, and whether it is a secret or just the next word.

use super::languages::{ENDINGS, ROLES};
use super::link::Link;
use super::vocabulary::{ORDINARY, SecretKind};
use super::{PLACEHOLDER, Span, count_while, shaped, skip_spaces};
use crate::text::head;

/// A longer value is a secret whatever it looks like, which bounds the look-ahead.
const MAX_JUDGED: usize = 256;
/// A longer value that starts with a bracket is a structure, and no password.
const MAX_BRACKETED: usize = 64;
const OPENING: [char; 4] = ['(', '[', '{', '<'];
const CLOSING: [char; 4] = [')', ']', '}', '>'];

/// What may open and close a value. Where one opening starts another, the longer comes first.
#[rustfmt::skip]
const QUOTES: &[(&str, &str)] = &[
    // Code, and JSON inside a string
    ("\"", "\""), ("'", "'"), ("\\\"", "\\\""),
    // Markdown
    ("```", "```"), ("`", "`"), ("**`", "`"), ("**", "**"),
    // Prose
    ("“", "”"), ("„", "“"), ("‘", "’"), ("« ", " »"), ("«\u{a0}", "\u{a0}»"), ("«", "»"),
    ("「", "」"), ("『", "』"), ("【", "】"),
];

/// The value that starts at `at`, without its quotes, and whether it had any.
pub fn read(text: &str, at: usize, link: Link) -> (Span, bool) {
    let rest = &text[at..];
    for (open, close) in QUOTES {
        let Some(inner) = rest.strip_prefix(open) else { continue };
        let start = at + open.len();
        return match closing(head(inner, MAX_JUDGED), close) {
            // A mask: `***`.
            _ if open.starts_with('*') && inner.starts_with('*') => (start..start, false),
            // The quote closed a string that held the name, as in `"password=" + input`.
            _ if inner.starts_with([' ', ')', ',']) || is_operand(inner) => (start..start, false),
            Some(length) => (start..start + length, true),
            None => (bare(text, start, link), false),
        };
    }
    (bare(text, at, link), false)
}

/// `+name)`, as opposed to base64 that begins with a plus.
fn is_operand(inner: &str) -> bool {
    let Some(name) = inner.strip_prefix('+') else { return false };
    name[count_while(name.as_bytes(), super::is_word)..].starts_with([')', ',', '.'])
}

fn closing(inner: &str, quote: &str) -> Option<usize> {
    let line = inner.split('\n').next()?;
    line.match_indices(quote).map(|(at, _)| at).find(|&at| !line[..at].ends_with('\\'))
}

/// A value without quotes. It is empty if it is a placeholder such as `<your key>`.
fn bare(text: &str, at: usize, link: Link) -> Span {
    let rest = &text[at..];
    let ends = |c: char| {
        !(c.is_ascii_graphic() || is_letter(c))
            || matches!(c, '"' | '\'' | '`' | '\\')
            || (c == '&' && link == Link::Query)
    };
    let start = if rest.starts_with(OPENING) {
        head(rest, MAX_BRACKETED).split(ends).next().unwrap_or_default()
    } else {
        head(rest, PLACEHOLDER.len())
    };
    if is_placeholder(start) {
        return at..at;
    }
    let mut length = rest.find(ends).unwrap_or(rest.len());
    // A password may hold `;` or `&`, but not in front of the next setting or command.
    let judged = head(&rest[..length], MAX_JUDGED);
    let starts_next = |after: &str| {
        let name = count_while(after.as_bytes(), |byte| byte.is_ascii_alphabetic() || byte == b'_');
        after.is_empty() || after.starts_with('&') || (name > 0 && after[name..].starts_with('='))
    };
    let separators = judged.match_indices([';', '&']).map(|(at, _)| at);
    let next = separators.filter(|&at| starts_next(&judged[at + 1..]));
    length = next.chain(judged.find("</")).min().unwrap_or(length);
    let value = &rest[..length];
    if length > MAX_JUDGED {
        return at..at + length;
    }
    let trimmed = value.trim_end_matches([',', '.', ':', ')', ']', '}', '&']);
    // A bracket that closes one of the value's own is part of it.
    let is_open =
        trimmed.matches(['(', '[', '{']).count() > trimmed.matches([')', ']', '}']).count();
    at..at + trimmed.len() + usize::from(is_open && value[trimmed.len()..].starts_with(CLOSING))
}

/// Whether it is a letter of a script that puts spaces between words. Other scripts, such as
/// Chinese, end a value.
pub fn is_letter(c: char) -> bool {
    c.is_alphabetic() && c < '\u{530}'
}

/// The value that starts at `at`, where the syntax leaves no doubt that a password stands.
pub fn password(text: &str, at: usize) -> Option<Span> {
    secret(text, at, SecretKind::Password, Link::Assigned)
}

/// The value that starts at `at`, where the syntax only hints at a secret, if it looks like one.
pub fn likely(text: &str, at: usize, kind: SecretKind) -> Option<Span> {
    Some(read(text, at, Link::Loose).0).filter(|span| looks_secret(&text[span.clone()], kind))
}

/// The value that starts at `at`, if it is a secret of this kind.
pub fn secret(text: &str, at: usize, kind: SecretKind, link: Link) -> Option<Span> {
    let (span, quoted) = read(text, at, link);
    if !quoted && span.len() <= MAX_JUDGED && is_code(&text[span.clone()]) {
        return None;
    }
    // Chinese and Japanese put a phrase in quotation marks more often than a value.
    if text[at..].starts_with(['「', '『', '【', '“'])
        && text[span.clone()].contains(|c| c >= '\u{3000}')
    {
        return None;
    }
    // Backticks in prose mostly hold the name of something, unless a label says otherwise.
    let is_literal = quoted && !text[at..].starts_with(['`', '*']);
    let is_labelled = quoted && link == Link::Colon && kind == SecretKind::Password;
    judged(text, span, kind, if is_literal || is_labelled { Link::Assigned } else { link })
}

/// `span`, if it holds a secret of this kind.
pub fn judged(text: &str, span: Span, kind: SecretKind, link: Link) -> Option<Span> {
    let value = &text[span.clone()];
    if value.len() > MAX_JUDGED {
        return Some(span);
    }
    let is_ordinary = ORDINARY.iter().any(|word| word.eq_ignore_ascii_case(value));
    if is_placeholder(value) || is_ordinary || is_path(value) {
        return None;
    }
    let is_secret = match (kind, link) {
        (SecretKind::Maybe, Link::Assigned | Link::Colon) if is_short_token(value) => true,
        (SecretKind::Maybe | SecretKind::MaybePassword, _) => looks_secret(value, kind),
        (SecretKind::Password, Link::Assigned | Link::Query | Link::Stated) => true,
        (SecretKind::Password, _) => {
            let ends_line = matches!(text.as_bytes().get(span.end), None | Some(b'\n' | b'\r'));
            let is_plain = value.chars().all(|c| c.is_alphabetic() || "._-/".contains(c));
            let is_given = match link {
                Link::Colon => ends_line && value.is_ascii(),
                Link::Told => is_told(value, &text[skip_spaces(text, span.end)..]),
                _ => false,
            };
            value.len() >= 4 && (!is_plain || is_generated(value) || is_given)
        }
        (_, Link::Assigned | Link::Query) => value.len() >= 6,
        _ => is_generated(value) || looks_secret(value, kind),
    };
    is_secret.then_some(span)
}

/// Whether a plain word is given as a password, going by what comes `after` it: "swordfish です" gives
/// one, and "Argon で" names a method.
fn is_told(word: &str, after: &str) -> bool {
    let follows = |words: &[&str]| words.iter().any(|word| after.starts_with(word));
    word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
        && word.contains(char::is_lowercase)
        && (follows(ENDINGS) || !follows(ROLES))
}

/// Whether it ends in an extension, as `token.txt` does.
pub fn is_file(value: &str) -> bool {
    value.rsplit_once('.').is_some_and(|(_, ending)| {
        (1..=4).contains(&ending.len()) && ending.starts_with(|c: char| c.is_ascii_lowercase())
    })
}

/// Whether a value is a secret by its looks, where the syntax only hints that it may be one.
pub fn looks_secret(value: &str, kind: SecretKind) -> bool {
    let has = |set: &str| value.contains(|c| set.contains(c));
    let is_setting = value.trim_end_matches('=').contains('=') && !has("#!@%^");
    let is_other = is_placeholder(value) || is_path(value) || is_code(value) || is_file(value);
    let is_glob_or_cut = value.contains("/*") || value.contains("...");
    if is_other || is_setting || is_glob_or_cut || has(" :") || !value.contains(is_letter) {
        return false;
    }
    // `c0met#Tail`. A `!` alone may just end a sentence.
    let has_symbols = value.len() >= 6 && (has("#$%^&*@;~") || (has("!") && has("0123456789_")));
    // `db_user2`, `OAUTH2`
    let is_name = has("_/") || !value.contains(char::is_lowercase);
    let is_machine_made =
        is_generated(value) && (!is_name || shaped::longest_solid(value.as_bytes()) >= 14);
    // `hunter2`, but not `sha256sum`.
    let is_word_with_digits =
        value.len() >= 7 && !is_name && has("0123456789") && !value.starts_with(char::is_numeric);
    let is_algorithm = |word: &&str| {
        word.contains(char::is_numeric) && value.to_ascii_lowercase().starts_with(word)
    };
    match kind {
        SecretKind::Maybe => is_machine_made && value.len() >= 16,
        _ if has_symbols => true,
        SecretKind::Password => {
            is_machine_made || (is_word_with_digits && !ORDINARY.iter().any(is_algorithm))
        }
        SecretKind::MaybePassword => is_machine_made && value.len() >= 10,
        _ => (is_machine_made && value.len() >= 12) || is_short_token(value),
    }
}

/// Whether it can hardly be anything but a password, where the syntax says next to nothing. It has
/// digits, and either a mark that names lack or letters that make no words.
pub fn is_unmistakable(value: &str) -> bool {
    let starts_capitals = |[a, b]: &&[u8; 2]| !a.is_ascii_uppercase() && b.is_ascii_uppercase();
    let case_changes = value.as_bytes().array_windows().filter(starts_capitals).count();
    let is_scrambled = is_short_token(value) && case_changes * 4 >= value.len();
    looks_secret(value, SecretKind::Password)
        && value.contains(|c: char| c.is_ascii_digit())
        // `src/a#1`, `stash@{0}`, `vite@8.1`
        && !value.contains(['/', '{'])
        && !(value.contains('@') && value.contains('.'))
        && (value.contains(['!', '#', '$', '%', '^', '&', '@']) || is_scrambled)
}

/// Whether a secret is unlike any word, name or path.
pub fn is_unusual(secret: &str) -> bool {
    looks_secret(secret, SecretKind::Password) && !secret.contains(['/', '\n'])
}

/// Too short to be known by its randomness, but unlike a word, a number or a hash.
pub fn is_short_token(value: &str) -> bool {
    let has = |is: fn(&u8) -> bool| value.as_bytes().iter().any(is);
    is_generated(value)
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
}

/// Whether it stands in for a value: nothing, `***`, `$TOKEN`, `<yours>`, `%s`, or the start of a list.
pub fn is_placeholder(value: &str) -> bool {
    // A variable has one case and no punctuation, unlike `$ecr3T!`.
    let is_variable = |name: &str| {
        let name = name.split(['/', '.', ':']).next().unwrap_or_default();
        let has_digit_and_lowercase =
            name.contains(char::is_numeric) && name.contains(char::is_lowercase);
        name.starts_with(['{', '('])
            || (name.bytes().all(super::is_word) && !has_digit_and_lowercase)
    };
    value.strip_prefix('$').is_some_and(is_variable)
        || (value.starts_with(OPENING) && !is_bracketed_password(value))
        || value.starts_with("%s")
        || value.bytes().all(|byte| b"*.-".contains(&byte))
}

/// `(Xy7)kq!` or `{hunter2}`, as opposed to `<api-key-2>`, `{{token}}` and `[1,2]`.
fn is_bracketed_password(value: &str) -> bool {
    let inner = value[1..].trim_end_matches([',', '.', ';']).trim_end_matches(CLOSING);
    let is_slot = inner.contains(['_', '-', '.', ':'])
        && inner.bytes().all(|byte| super::is_word(byte) || b".:".contains(&byte));
    (6..MAX_BRACKETED).contains(&value.len())
        && inner.contains(|c: char| c.is_ascii_digit())
        && inner.contains(char::is_lowercase)
        && !(is_slot || inner.contains([' ', ',', '"', '=']) || inner.starts_with(OPENING))
        && !value.contains(PLACEHOLDER)
}

/// Whether it looks made by a machine rather than written as a word, a number or a name.
pub fn is_generated(value: &str) -> bool {
    let bytes = value.as_bytes();
    let digits = bytes.iter().filter(|byte| byte.is_ascii_digit()).count();
    let mixed = digits >= 2 && bytes.iter().any(u8::is_ascii_alphabetic);
    let solid = shaped::longest_solid(bytes);
    !is_placeholder(value)
        && ((mixed && solid >= 6 && bytes.len() >= 8) || solid >= 28 || shaped::is_random(bytes))
}

fn is_path(value: &str) -> bool {
    let rooted = ["/", "./", "../", "~/"].iter().any(|root| value.starts_with(root));
    rooted && !shaped::is_random(value.as_bytes())
}

/// A call, an index, a type, or a field of something well known.
fn is_code(value: &str) -> bool {
    if ["self.", "this.", "process.env.", "import.meta.", "&"]
        .iter()
        .any(|start| value.starts_with(start))
    {
        return true;
    }
    let name =
        count_while(value.as_bytes(), |byte| byte.is_ascii_alphabetic() || b"_.:&".contains(&byte));
    let (name, rest) = value.split_at(name);
    if name.is_empty() || !rest.starts_with(['(', '[', '<']) {
        return false;
    }
    // `Tr(0ub)4dor` and `Summer[2024]` are passwords, and `argv[1]` and `token_hex(32)` are not.
    let (inner, after) = rest.split_once(CLOSING).unwrap_or((rest, ""));
    let goes_on = after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '!');
    let holds_number =
        inner.contains(|c: char| c.is_ascii_digit()) && !inner.contains(['_', '.', ',', ':']);
    let is_no_index = inner.len() > 4 || rest == inner;
    let is_password = !name.contains(['_', '.', ':']) && (goes_on || (holds_number && is_no_index));
    !is_password && !value.contains(['#', '@', '^', '%', '~'])
}
