//! Finds where each value of a JSON text starts and ends, without decoding any.
//!
//! A transcript is mostly long strings that nobody reads. `serde_json` stops at every escape in
//! them, which was half of a hook's time, and it refuses the lone surrogates that JavaScript
//! leaves when it cuts a string. This one leaps from quote to quote, and checks just enough to
//! tell a torn row from a whole one.

use std::borrow::Cow;

/// What lies deeper is passed over, so that no depth of nesting can overflow the stack. Readers look
/// about ten levels down.
const MAX_DEPTH: usize = 16;

/// A node takes far more memory than its text, so a row with more values counts as damaged.
const MAX_NODES: usize = 1 << 20;

/// Enough for a UUID and its closing quote.
const PLAIN_BYTES: usize = 40;

/// One value. The nodes of what it holds follow it directly.
pub struct Node<'a> {
    /// Its name, if it is a field of an object.
    pub key: &'a str,
    /// As it was written, with `null` as nothing at all.
    pub raw: &'a str,
    /// How many nodes it takes up, this one included.
    pub size: usize,
}

/// The nodes of `text`, if it is one whole value.
pub fn scan(text: &str) -> Option<Vec<Node<'_>>> {
    let (mut scanner, mut nodes) = (Scanner { text, at: 0 }, Vec::with_capacity(96));
    scanner.value("", 0, &mut nodes)?;
    scanner.peek().is_none().then_some(nodes)
}

pub fn is_valid(text: &str) -> bool {
    let mut scanner = Scanner { text, at: 0 };
    scanner.skip_value().is_some() && scanner.peek().is_none()
}

/// The text of what stood between a string's quotes. A bad escape reads as U+FFFD.
pub fn unescape(mut rest: &str) -> Cow<'_, str> {
    let Some(mut at) = find(b'\\', b'\\', rest.as_bytes()) else { return rest.into() };
    let mut text = String::with_capacity(rest.len());
    loop {
        text.push_str(&rest[..at]);
        let (character, length) = escape(&rest[at..]);
        text.push(character);
        rest = &rest[at + length..];
        match find(b'\\', b'\\', rest.as_bytes()) {
            Some(next) => at = next,
            None => return (text + rest).into(),
        }
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> (char, usize) {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let character = match text.as_bytes().get(1) {
        Some(b'n') => '\n',
        Some(b't') => '\t',
        Some(b'r') => '\r',
        Some(b'b') => '\x08',
        Some(b'f') => '\x0c',
        Some(&same @ (b'"' | b'\\' | b'/')) => same.into(),
        _ => {
            return match char::decode_utf16([0, 6].into_iter().map_while(unit)).next() {
                Some(Ok(character)) => (character, 6 * character.len_utf16()),
                Some(Err(_)) => (char::REPLACEMENT_CHARACTER, 6),
                None => (char::REPLACEMENT_CHARACTER, 1),
            };
        }
    };
    (character, 2)
}

/// The first `a` or `b`. Most are near, where looking at a word at a time beats a call to `memchr`.
#[inline(always)]
fn find(a: u8, b: u8, bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    for word in bytes.as_chunks().0.iter().take(6).map(|word| u64::from_le_bytes(*word)) {
        let hits = marks(word, a) | marks(word, b);
        if hits != 0 {
            return Some(at + hits.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    memchr::memchr2(a, b, &bytes[at..]).map(|found| at + found)
}

/// Tests eight bytes at once. Zero unless `word` holds `byte`, and otherwise its lowest set bit lies
/// in the first such byte.
#[inline(always)]
fn marks(word: u64, byte: u8) -> u64 {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let word = word ^ (ONES * u64::from(byte));
    word.wrapping_sub(ONES) & !word & (ONES << 7)
}

/// How many bytes after the first are surely still inside a string: they hold no zero, and each
/// quote among them has a single backslash before it. Source code has many such quotes, and the
/// compiler turns this into vector instructions that do not stop at them.
fn plainly_inside(bytes: &[u8]) -> usize {
    const STEP: usize = 32;
    let may_end = |[a, b, c]: [u8; 3]| (c == 0) | ((c == b'"') & ((b != b'\\') | (a == b'\\')));
    if matches!(bytes.get(1), None | Some(b'"' | 0)) {
        return 0;
    }
    let mut at = 0;
    while let Some(window) = bytes[at..].first_chunk::<{ STEP + 2 }>()
        && !(0..STEP).fold(false, |any, n| any | may_end([window[n], window[n + 1], window[n + 2]]))
    {
        at += STEP;
    }
    at + 1
}

/// Its methods give `None` where the text is malformed.
struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            if !byte.is_ascii_whitespace() {
                return Some(byte);
            }
            self.at += 1;
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, byte: u8) -> Option<()> {
        self.eat(byte).then_some(())
    }

    /// Passes a short string with no escape in it, as nearly every key and most values are.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a str> {
        let [b'"', inside @ ..] = self.text.as_bytes().get(self.at..self.at + 1 + PLAIN_BYTES)?
        else {
            return None;
        };
        for (index, word) in inside.as_chunks().0.iter().enumerate() {
            let word = u64::from_le_bytes(*word);
            let hits = marks(word, b'"') | marks(word, b'\\') | marks(word, 0);
            if hits != 0 {
                let length = index * 8 + hits.trailing_zeros() as usize / 8;
                if inside[length] != b'"' {
                    return None;
                }
                let start = self.at + 1;
                self.at = start + length + 1;
                return self.text.get(start..start + length);
            }
        }
        None
    }

    /// Passes a string, and gives what stands between its quotes.
    #[inline(always)]
    fn string(&mut self) -> Option<&'a str> {
        self.plain_string().or_else(|| self.any_string())
    }

    fn any_string(&mut self) -> Option<&'a str> {
        self.expect(b'"')?;
        let (bytes, start) = (self.text.as_bytes(), self.at);
        loop {
            self.at += plainly_inside(&bytes[self.at - 1..]);
            // A run of zeros is what a crash leaves in place of data.
            let end = self.at + find(b'"', 0, &bytes[self.at..])?;
            self.at = end + 1;
            if bytes[end] == 0 {
                return None;
            }
            if bytes[..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
                return Some(&self.text[start..end]);
            }
        }
    }

    /// Passes a value, and adds its nodes.
    fn value(&mut self, key: &'a str, depth: usize, nodes: &mut Vec<Node<'a>>) -> Option<()> {
        let (first, start, index) = (self.peek()?, self.at, nodes.len());
        nodes.push(Node { key, raw: "", size: 1 });
        match first {
            b'"' => _ = self.string()?,
            b'{' if depth < MAX_DEPTH => self.members(b'}', depth, nodes)?,
            b'[' if depth < MAX_DEPTH => self.members(b']', depth, nodes)?,
            _ => self.skip_value()?,
        }
        let raw = if first == b'n' { "" } else { &self.text[start..self.at] };
        nodes[index] = Node { key, raw, size: nodes.len() - index };
        (nodes.len() <= MAX_NODES).then_some(())
    }

    /// Passes the object or the array that ends with `close`.
    fn members(&mut self, close: u8, depth: usize, nodes: &mut Vec<Node<'a>>) -> Option<()> {
        self.at += 1;
        if self.eat(close) {
            return Some(());
        }
        loop {
            let mut key = "";
            if close == b'}' {
                key = self.string()?;
                self.expect(b':')?;
            }
            self.value(key, depth + 1, nodes)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }

    /// Passes a value of any depth. Inside it, only strings and the balance of brackets are checked.
    fn skip_value(&mut self) -> Option<()> {
        let mut depth = 0_usize;
        loop {
            match self.peek()? {
                b'"' => _ = self.string()?,
                b',' | b':' if depth > 0 => self.at += 1,
                b'{' | b'[' => (self.at, depth) = (self.at + 1, depth + 1),
                b'}' | b']' => (self.at, depth) = (self.at + 1, depth.checked_sub(1)?),
                _ => self.scalar()?,
            }
            if depth == 0 {
                return Some(());
            }
        }
    }

    fn scalar(&mut self) -> Option<()> {
        let rest = &self.text.as_bytes()[self.at..];
        let in_number = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        self.at += match rest {
            [b'-' | b'0'..=b'9', ..] => rest.iter().take_while(in_number).count(),
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            _ => return None,
        };
        Some(())
    }
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;
    use serde_json::json;

    use super::super::parse;
    use super::*;

    #[test]
    fn only_lone_surrogates_and_bad_escapes_are_replaced() {
        let text = unescape(r"\ud83d\ude00 \ud83d\u00e9 \\ud83d \ude00 \测\");
        assert_eq!(text, "😀 \u{fffd}é \\ud83d \u{fffd} \u{fffd}测\u{fffd}");
    }

    #[test]
    fn a_row_with_too_many_values_is_refused() {
        let list = |length: usize| format!("[{}0]", "0,".repeat(length - 1));
        assert!(parse(&list(MAX_NODES - 1)).is_some() && parse(&list(MAX_NODES)).is_none());
    }

    proptest! {
        #[test]
        fn a_long_string_ends_at_its_first_bare_quote(text in r#"(a{0,40}[\\"]{1,4}){0,12}"#) {
            let row = json!([text, "a".repeat(80)]).to_string();
            let parsed = parse(&row).unwrap();
            prop_assert_eq!(parsed.root().items().next().unwrap().string(), Some(text));
            for (at, _) in row.match_indices('a') {
                prop_assert!(!is_valid(&[&row[..at], "\0", &row[at..]].concat()), "{}", at);
            }
        }

        #[test]
        fn it_reads_what_serde_json_writes_and_no_torn_copy(text in r#"([\\"{}\[\],:\x00-\x1f]|.){0,20}"#) {
            let nested = json!([{ &text: [-1.5e30, null, true, &text] }]);
            let row = json!({ "nested": nested, "text": text }).to_string();
            let parsed = parse(&row).unwrap();
            prop_assert_eq!(parsed.root().get("text").string(), Some(text));
            prop_assert_eq!(parsed.root().get("nested").raw(), nested.to_string());
            for (end, _) in row.char_indices().skip(1) {
                let (torn, glued) = (&row[..end], [&row[..end], &row].concat());
                prop_assert!(!is_valid(torn) && !is_valid(&glued), "{}", torn);
                prop_assert!(parse(torn).is_none() && parse(&glued).is_none(), "{}", torn);
            }
        }
    }
}
