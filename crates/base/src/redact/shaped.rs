//! Secrets that are known by their shape alone: a vendor's prefix, or sheer randomness.

use super::vocabulary::{DIGESTS, KeyBody, PREFIXES};
use super::{ByteSet, Span, count_while, is_word, next_word};

/// No key with a prefix is shorter.
const MIN_PREFIXED: usize = 16;
const MIN_RANDOM: usize = 32;
/// How much of a body is looked at to judge it.
const SAMPLE: usize = 96;

/// The letters that begin a prefix, a bit for each, so that most words never reach the table.
const INITIALS: u128 = {
    let (mut bits, mut n) = (0, 0);
    while n < PREFIXES.len() {
        bits |= 1 << PREFIXES[n].0.as_bytes()[0];
        n += 1;
    }
    bits
};

static TOKEN: ByteSet = ByteSet::alphanumeric().and(b"_-./+");

pub fn find(text: &str, spans: &mut Vec<Span>) {
    let mut at = 0;
    while let Some(span) = next_word(text, skip_short(text.as_bytes(), at), |byte| TOKEN.has(byte))
    {
        at = span.end;
        if span.len() >= MIN_PREFIXED {
            // Base64 ends in up to two `=`.
            let padding = count_while(&text.as_bytes()[at..], |byte| byte == b'=').min(2);
            let mut report = |found: Span| {
                let padding = if span.start + found.end == at { padding } else { 0 };
                spans.push(span.start + found.start..span.start + found.end + padding);
            };
            prefixed(&text.as_bytes()[span.clone()], &mut report);
            random(&text[span.clone()], &mut report);
        }
    }
}

/// Skips ahead while no run of a token's bytes is long enough for a key, as in most of any text.
fn skip_short(bytes: &[u8], mut at: usize) -> usize {
    // It must not land inside an escape such as `\n` or `%3D`, whose letters are no part of a key.
    let breaks =
        |&byte: &u8| !TOKEN.has(byte) && !matches!(byte, b'\\' | b'%' | b'[' | b';' | 0x1b);
    while let Some(window) = bytes.get(at..at + MIN_PREFIXED)
        && let Some(last) = window.iter().rposition(breaks)
    {
        at += last + 1;
    }
    at
}

fn is_dotted(byte: u8) -> bool {
    is_word(byte) || matches!(byte, b'.' | b'/')
}

fn prefixed(bytes: &[u8], report: &mut impl FnMut(Span)) {
    let mut at = 0;
    while at + MIN_PREFIXED <= bytes.len() {
        let rest = &bytes[at..];
        let key = (INITIALS >> rest[0] & 1 == 1).then(|| key_length(rest)).flatten();
        if let Some(length) = key {
            report(at..at + length);
        }
        at += key.unwrap_or_else(|| count_while(rest, |byte| byte.is_ascii_alphanumeric())) + 1;
    }
}

fn key_length(bytes: &[u8]) -> Option<usize> {
    let &(prefix, body) = PREFIXES.iter().find(|(prefix, _)| {
        prefix.as_bytes()[0] == bytes[0] && bytes.starts_with(prefix.as_bytes())
    })?;
    let rest = &bytes[prefix.len()..];
    let belongs = if matches!(body, KeyBody::Dotted) { is_dotted } else { is_word };
    let sample = &rest[..count_while(&rest[..rest.len().min(SAMPLE)], belongs)];
    let is_key = match body {
        KeyBody::Solid(least) => count_while(sample, |byte| byte.is_ascii_alphanumeric()) >= least,
        KeyBody::Dashed | KeyBody::Dotted => {
            let has = |class: fn(&u8) -> bool| sample.iter().any(class);
            let mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
            let digits = sample.iter().filter(|byte| byte.is_ascii_digit()).count();
            longest_solid(sample) >= 16
                || (sample.len() >= 16 && (digits >= 8 || (mixed && digits > 0)))
        }
    };
    if !is_key {
        return None;
    }
    let key = &bytes[..prefix.len() + count_while(rest, belongs)];
    Some(key.len() - usize::from(key.ends_with(b".")))
}

/// A `/` is a digit of base64 and also parts a path, so both readings are tried.
fn random(text: &str, report: &mut impl FnMut(Span)) {
    if text.len() < MIN_RANDOM || DIGESTS.iter().any(|digest| text.starts_with(digest)) {
        return;
    }
    for separators in [['.', '/', '/'], ['.', '-', '_']] {
        let mut at = 0;
        for part in text.split(separators) {
            if part.len() >= MIN_RANDOM && is_random(part.as_bytes()) {
                report(at..at + part.len());
            }
            at += part.len() + 1;
        }
    }
}

/// Both cases are well represented, which rules out hashes and UUIDs, and little of it could be
/// words, which rules out names and paths.
pub fn is_random(bytes: &[u8]) -> bool {
    let count = |class: fn(&u8) -> bool| bytes.iter().filter(|byte| class(byte)).count();
    let rarer_case = count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase));
    // A seventh is in the rarer case, and under 45% reads as words.
    rarer_case * 7 >= bytes.len()
        && longest_solid(bytes) >= 12
        && in_words(bytes) * 100 < bytes.len() * 45
}

/// How many bytes are in runs of one case that are long enough for a word and have a vowel.
fn in_words(bytes: &[u8]) -> usize {
    let case = |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase());
    let is_word = |letters: &&[u8]| {
        let least = if letters[0].is_ascii_lowercase() { 3 } else { 4 };
        letters.len() >= least && letters.iter().any(|letter| b"aeiouAEIOU".contains(letter))
    };
    bytes.chunk_by(|a, b| case(a) == case(b)).filter(is_word).map(<[u8]>::len).sum()
}

/// The most letters and digits in a row.
pub fn longest_solid(bytes: &[u8]) -> usize {
    bytes.split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len).max().unwrap_or(0)
}
