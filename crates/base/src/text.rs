//! Cutting text to size, and keeping a transcript's text inert wherever it is shown.

use std::borrow::Cow;

/// Bytes as text: UTF-8, or whatever a byte order mark says. What is malformed becomes U+FFFD.
///
/// `encoding_rs` would add 235 kB of other encodings' tables to the component.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes).into(),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes).into(),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            str::from_utf8(rest).map_or_else(|_| String::from_utf8_lossy(rest), Cow::Borrowed)
        }
    }
}

/// The longest prefix of at most `bytes` bytes.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The longest suffix of at most `bytes` bytes.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// Like [`head`], less a token that the cut runs through: half a secret could not be redacted.
pub fn whole_head(text: &str, bytes: usize) -> &str {
    let kept = head(text, bytes);
    if text[kept.len()..].starts_with(is_in_token) {
        kept.trim_end_matches(is_in_token)
    } else {
        kept
    }
}

/// The same for [`tail`].
pub fn whole_tail(text: &str, bytes: usize) -> &str {
    let kept = tail(text, bytes);
    let dropped = &text[..text.len() - kept.len()];
    if dropped.ends_with(is_in_token) { kept.trim_start_matches(is_in_token) } else { kept }
}

fn is_in_token(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-+/=.~%".contains(c)
}

/// At most `chars` characters. A cut is taken from the middle and marked with `…`, because
/// messages and commands say the most at their two ends.
pub fn clip(text: &str, chars: usize) -> String {
    let count = text.chars().count();
    if count <= chars {
        return text.to_owned();
    }
    let kept = chars.saturating_sub(1);
    let (front, back) = (kept - kept / 3, kept / 3);
    let front = text.chars().take(front);
    let back = text.chars().skip(count - back);
    front.chain(['…']).chain(back).take(chars).collect()
}

/// What stands before and after the `…`, if `text` is one that [`clip`] has cut to `chars`.
pub fn around_cut(text: &str, chars: usize) -> Option<(&str, &str)> {
    let kept = chars.saturating_sub(1);
    let (at, _) =
        text.char_indices().nth(kept - kept / 3).filter(|_| text.chars().count() == chars)?;
    Some((&text[..at], text[at..].strip_prefix('…')?))
}

/// One line of at most `chars` characters that cannot drive a terminal or reorder its neighbours.
pub fn one_line(text: &str, chars: usize) -> String {
    let printable = printable(text);
    let words: Vec<&str> = printable.split_whitespace().collect();
    clip(&words.join(" "), chars)
}

/// Text from the record, made fit to stand between backticks or quotation marks: one line, with
/// nothing that could close the quote, open a tag, or pass for turnproof's own words.
pub fn inert(recorded: &str, chars: usize) -> String {
    let line = one_line(recorded, chars).replace(crate::MARKER, "(turnproof)");
    let mut out = String::with_capacity(line.len());
    let mut rest = line.chars().peekable();
    while let Some(c) = rest.next() {
        let opens_tag =
            rest.peek().is_some_and(|&next| next.is_alphabetic() || "/!|?".contains(next));
        out.push(match c {
            '`' | '"' | '“' | '”' | '「' | '」' => '\'',
            '<' if opens_tag => '‹',
            _ => c,
        });
    }
    out
}

/// "1 stop", "2 stops".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Drops escape sequences, and control and direction characters other than newline and tab.
pub fn printable(text: &str) -> String {
    // Nearly all text is this plain. With no early exit, the compiler checks many bytes at once.
    if text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return text.to_owned();
    }
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\x1b' => skip_escape(&mut chars),
            '\n' | '\t' => out.push(c),
            '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if c.is_control() => {}
            _ => out.push(c),
        }
    }
    out
}

/// Consumes what follows an escape character. No sequence runs past the end of its line.
fn skip_escape(chars: &mut std::str::Chars<'_>) {
    let is_last: fn(char) -> bool = match chars.clone().next() {
        Some('[') => |c| ('@'..='~').contains(&c),
        Some(']') => |c| matches!(c, '\x07' | '\\'),
        Some('(' | ')') => |_| true,
        _ => return,
    };
    chars.next();
    while let Some(c) = chars.clone().next().filter(|&c| c != '\n') {
        chars.next();
        if is_last(c) {
            break;
        }
    }
}

/// Where `word` first stands by itself: `test_sum` does in `FAIL test_sum`, and not in `test_summary`.
pub fn find_word(text: &str, word: &str) -> Option<usize> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut starts = text.match_indices(word).map(|(at, _)| at);
    starts.find(|at| {
        !text[..*at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word)
    })
}

/// Whether `name` occurs in `text`, ignoring case and punctuation.
pub fn mentions(text: &str, name: &str) -> bool {
    let plain = |text: &str| {
        if text.is_ascii() {
            let mut letters = text.to_ascii_lowercase();
            letters.retain(|c| c.is_ascii_alphanumeric());
            return letters;
        }
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    let name = plain(name);
    name.len() >= 2 && plain(text).contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(head("测试通过", 7), "测试");
        assert_eq!(tail("测试通过", 7), "通过");
        assert_eq!(clip("abcdefghij", 7), "abcd…ij");
        assert_eq!(clip("abc", 3), "abc");
        assert_eq!(clip("abc", 0), "");
    }

    #[test]
    fn a_token_is_kept_whole_or_not_at_all() {
        assert_eq!([5, 8, 9].map(|n| whole_head("用 sk-12 x", n)), ["用 ", "用 ", "用 sk-12"]);
        assert_eq!([4, 6, 7].map(|n| whole_tail("a sk-12 x", n)), [" x", " x", "sk-12 x"]);
    }

    #[test]
    fn escapes_and_direction_marks_are_dropped() {
        let hostile = "\x1b[31mred\x1b[0m \x1b]0;title\x07a\u{202e}b\r\n\x1b[12\nkept";
        assert_eq!(one_line(hostile, 80), "red ab kept");
    }
}
