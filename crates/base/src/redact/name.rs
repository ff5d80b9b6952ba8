//! What a name says about the value that it names.

use super::vocabulary::{ABOUT, KEYS, NAMES, QUALIFIERS, SecretKind};

/// No longer name is read, which bounds the work for each word.
const MAX_NAME: usize = 96;

/// The bit that makes an ASCII letter lower case.
const LOWER_CASE: u8 = 0x20;

/// `None` unless the name says that its value is a secret.
pub fn kind(name: &str) -> Option<SecretKind> {
    if name.len() > MAX_NAME || !may_name_a_secret(name) || name.starts_with("--no-") {
        return None;
    }
    let words = words(name);
    let (at, kind) = (0..words.len()).rev().find_map(|at| Some((at, kind_at(&words, at)?)))?;
    let suffix = &words[at + 1..];
    let is_qualifier = |word: &String| {
        word.starts_with(|first: char| first.is_ascii_digit()) || QUALIFIERS.contains(&&**word)
    };
    if suffix.iter().any(|word| ABOUT.contains(&&**word)) {
        None
    } else if suffix.iter().all(is_qualifier) || !name.contains(char::is_lowercase) {
        Some(kind)
    } else if kind == SecretKind::Password {
        Some(SecretKind::MaybePassword)
    } else {
        Some(SecretKind::Maybe)
    }
}

/// A quick test that nearly every word of a text fails. Each word that [`kind_at`] knows holds `pw`
/// or one of these runs of three letters: "cre" is in "secret", and "oki" in "cookie".
fn may_name_a_secret(name: &str) -> bool {
    let is_part = |&[a, b, c]: &[u8; 3]| match &[a | LOWER_CASE, b | LOWER_CASE, c | LOWER_CASE] {
        b"pas" | b"psk" | b"pin" | b"key" | b"cre" | b"aut" | b"tok" | b"oki" | b"jwt" | b"pat" => {
            true
        }
        letters => matches!(letters, [b'p', b'w', _] | [_, b'p', b'w']),
    };
    name.as_bytes().array_windows().any(is_part) || name.eq_ignore_ascii_case("pw")
}

fn kind_at(words: &[String], at: usize) -> Option<SecretKind> {
    let word = words[at].as_str();
    let before = at.checked_sub(1).map(|at| words[at].as_str());
    if let Some(owner) = word.strip_suffix("key") {
        let owner = before.filter(|_| owner.is_empty()).unwrap_or(owner);
        let is_secret = KEYS.iter().any(|known| owner.ends_with(known));
        let is_open = ["public", "pub", "cache", "primary", "idempotency"].contains(&owner);
        let may_be = word == "key" && !is_open;
        return if is_secret {
            Some(SecretKind::Token)
        } else {
            may_be.then_some(SecretKind::Maybe)
        };
    }
    match word {
        // Alone, `pass` is a test's result.
        "pass" if before.is_none() => Some(SecretKind::MaybePassword),
        "pass" | "dbpass" | "pw" | "pin" => Some(SecretKind::Password),
        "pat" | "jwt" | "creds" | "auth" => Some(SecretKind::Maybe),
        "psk" => Some(SecretKind::Token),
        _ => NAMES.iter().find(|(ending, _)| word.ends_with(ending)).map(|&(_, kind)| kind),
    }
}

/// `dbPassword2` and `DB_PASSWORD_2` both give `db`, `password`, `2`.
fn words(name: &str) -> Vec<String> {
    let joined = |a: &u8, b: &u8| {
        a.is_ascii_digit() == b.is_ascii_digit()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let parts = name.split(['_', '-']).flat_map(|part| part.as_bytes().chunk_by(joined));
    parts.map(|word| String::from_utf8_lossy(word).to_ascii_lowercase()).collect()
}
