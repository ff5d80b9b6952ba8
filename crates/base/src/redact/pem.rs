//! Private keys in PEM armour, whole or cut off at either end.

use memchr::memmem;

use super::Span;

const LABEL: &str = "PRIVATE KEY";
/// The shortest run of base64 that is taken for a line of a key.
const MIN_LINE: usize = 16;
/// The most that may stand between two such lines: line numbers, quotes, an encrypted key's headers.
const MAX_GAP: usize = 100;

/// From each marker the body is followed inwards, so the other marker need not be there. A marker
/// with no body, as in code that parses keys, is left alone.
pub fn find(text: &str, spans: &mut Vec<Span>) {
    let bytes = text.as_bytes();
    let mut done = 0;
    for at in memmem::find_iter(bytes, LABEL) {
        if at < done {
            continue;
        }
        let near = at.saturating_sub(32).max(done);
        let marker =
            |word: &str| memmem::rfind(&bytes[near..at], word.as_bytes()).map(|found| near + found);
        let end = at + LABEL.len();
        let end = end + if text[end..].starts_with(" BLOCK") { " BLOCK".len() } else { 0 };
        let end = end + super::count_while(&bytes[end..], |byte| byte == b'-').min(5);
        let (opens, closes) = (marker("-----BEGIN "), marker("-----END "));
        let span = match (opens, closes) {
            (Some(start), _) if opens > closes => {
                body(bytes[end..].iter()).map(|length| start..end + length)
            }
            (_, Some(start)) => match spans.last() {
                Some(opened) if done > 0 && start - done <= MAX_GAP => Some(opened.start..end),
                _ => body(bytes[done..start].iter().rev()).map(|length| start - length..end),
            },
            _ => None,
        };
        if let Some(span) = span {
            done = span.end;
            spans.push(span);
        }
    }
}

/// How far lines of base64 reach, in either direction, before the next marker. A short line
/// counts where the text was cut.
fn body<'a>(bytes: impl Iterator<Item = &'a u8>) -> Option<usize> {
    let (mut reach, mut line, mut capitals, mut dashes) = (0, 0, 0, 0);
    for (at, &byte) in bytes.chain(b"\0").enumerate() {
        dashes = if byte == b'-' { dashes + 1 } else { 0 };
        if byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=') {
            line += 1;
            capitals += usize::from(byte.is_ascii_uppercase());
            continue;
        }
        // Base64 has many capitals, which tells it from a long word or a hash.
        let is_cut = (byte == 0 || !byte.is_ascii()) && at - line <= reach + 2;
        if capitals > 0 && capitals * 8 >= line && (line >= MIN_LINE || is_cut) {
            reach = at;
        } else if at - reach > MAX_GAP || dashes == 5 {
            break;
        }
        (line, capitals) = (0, 0);
    }
    (reach > 0).then_some(reach)
}
