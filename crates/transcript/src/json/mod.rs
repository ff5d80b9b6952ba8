//! JSON that is read in place, and decoded only where it is used.
//!
//! Harnesses change their rows from one version to the next. So there are no types for rows here: a
//! reader asks for the fields that it needs, as in `row.get("message").get("id").word()`, and a field
//! that is missing or has an unexpected type reads as empty instead of costing the whole row.

mod scanner;

use std::borrow::Cow;

use self::scanner::Node;
pub use self::scanner::{is_valid, unescape};

/// A text whose values have been located. The default has none, and its root is missing.
#[derive(Default)]
pub struct Parsed<'a>(Vec<Node<'a>>);

impl Parsed<'_> {
    pub fn root(&self) -> Json<'_> {
        Json(&self.0)
    }
}

/// `None` unless `text` is one whole value.
pub fn parse(text: &str) -> Option<Parsed<'_>> {
    scanner::scan(text).map(Parsed)
}

/// For text that may be anything, such as a tool's output. Unless it is an object, it has no fields.
pub fn object(text: &str) -> Parsed<'_> {
    let may_be_object = text.trim_start().starts_with('{');
    may_be_object.then(|| parse(text)).flatten().unwrap_or_default()
}

/// A value of any type: its own node, and then the nodes of all that it holds. The default is a
/// missing value.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(&'a [Node<'a>]);

impl<'a> Json<'a> {
    /// An object's field. Of two with one name it is the first, as with the two `id`s that Codex
    /// gives a search of the web.
    #[inline]
    pub fn get(self, key: &str) -> Self {
        self.children().find(|child| child.0[0].key == key).unwrap_or_default()
    }

    /// A field that has several spellings, such as `exit_code` and `exitCode`.
    pub fn first_of(self, keys: &[&str]) -> Self {
        keys.iter().map(|key| self.get(key)).find(|value| value.exists()).unwrap_or_default()
    }

    pub fn has(self, key: &str) -> bool {
        self.get(key).exists()
    }

    /// The `type` field, by which nearly every format tells its rows and blocks apart.
    pub fn kind(self) -> &'a str {
        self.get("type").word()
    }

    /// An array's items.
    pub fn items(self) -> impl Iterator<Item = Self> {
        if self.is_array() { self } else { Self::default() }.children()
    }

    /// The objects in an array. A lone object counts as an array of one.
    pub fn objects(self) -> impl Iterator<Item = Self> {
        [self].into_iter().chain(self.items()).filter(|value| value.is_object())
    }

    /// An object's fields, in the order of their names.
    pub fn fields(self) -> Vec<(Cow<'a, str>, Self)> {
        let children = self.children().filter(|_| self.is_object());
        let mut fields: Vec<_> = children.map(|child| (unescape(child.0[0].key), child)).collect();
        turnproof_base::sort::by(&mut fields, |a, b| a.0.cmp(&b.0));
        fields
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let mut rest = self.0.get(1..).unwrap_or_default();
        std::iter::from_fn(move || rest.split_off(..rest.first()?.size).map(Self))
    }

    /// The value as it was written. Empty when it is missing or null.
    pub fn raw(self) -> &'a str {
        self.0.first().map_or("", |node| node.raw)
    }

    pub fn exists(self) -> bool {
        !self.raw().is_empty()
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.raw().starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.raw().starts_with('"')
    }

    pub fn is_true(self) -> bool {
        self.raw() == "true"
    }

    pub fn number<N: std::str::FromStr>(self) -> Option<N> {
        self.raw().parse().ok()
    }

    /// A string that needs no escapes, such as a type or an id. Empty for any other type.
    pub fn word(self) -> &'a str {
        self.raw().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or("")
    }

    pub fn str(self) -> Option<Cow<'a, str>> {
        self.is_string().then(|| unescape(self.word()))
    }

    pub fn string(self) -> Option<String> {
        self.str().map(Cow::into_owned)
    }

    /// JSON that is written either in place or inside a string, as a call's arguments are.
    pub fn unquoted(self) -> Cow<'a, str> {
        self.str().unwrap_or(self.raw().into())
    }

    /// The visible text of a message's content: a string, or blocks other than the model's reasoning.
    pub fn text(self) -> Cow<'a, str> {
        let is_visible = |block: &Self| {
            !block.get("thought").is_true() && !matches!(block.kind(), "reasoning" | "thinking")
        };
        let blocks = || self.objects().filter(is_visible).map(|block| block.get("text"));
        self.str().unwrap_or_else(|| join(blocks().filter_map(Self::str)))
    }
}

/// Joins texts with newlines, without copying a lone one.
pub fn join<'a>(texts: impl IntoIterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    let joined = texts.into_iter().filter(|text| !text.is_empty()).reduce(|mut all, next| {
        all.to_mut().extend(["\n", &next]);
        all
    });
    joined.unwrap_or_default()
}

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// Like [`String::from_utf8_lossy`], which is several times slower on valid text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// How far into a row its type is looked for before the row is parsed in earnest.
const PEEK_BYTES: usize = 1024;

/// The `type` of the object that `json` starts with, if it can be told for certain without
/// parsing: it is written compactly, and before anything nested.
pub fn peek_type(json: &[u8]) -> Option<&str> {
    const KEY: &[u8] = b"\"type\":\"";
    let flat = flat_start(json)?;
    let is_key = |at: usize| flat[at..].starts_with(KEY);
    let commas = memchr::memchr_iter(b',', flat).map(|comma| comma + 1);
    let value = &flat[[0].into_iter().chain(commas).find(|&at| is_key(at))? + KEY.len()..];
    let value = &value[..memchr::memchr(b'"', value)?];
    str::from_utf8(value).ok().filter(|value| !value.contains('\\'))
}

/// The same for the object under `key`, if that is the first nested value in `json`.
pub fn peek_inner_type<'a>(json: &'a [u8], key: &str) -> Option<&'a str> {
    let flat = flat_start(json)?;
    let before = flat.strip_suffix(b"\":")?.strip_suffix(key.as_bytes())?;
    (before == b"\"" || before.ends_with(b",\"")).then(|| peek_type(&json[1 + flat.len()..]))?
}

/// What lies between an object's opening brace and the next bracket of any kind.
fn flat_start(json: &[u8]) -> Option<&[u8]> {
    let inside = json.strip_prefix(b"{")?;
    let inside = &inside[..inside.len().min(PEEK_BYTES)];
    Some(&inside[..memchr::memchr3(b'{', b'[', b'}', inside).unwrap_or(inside.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peek_answers_only_when_it_is_certain() {
        assert_eq!(peek_type(br#"{"id":"a,b","type":"user","x":{}}"#), Some("user"));
        assert_eq!(peek_type(br#"{"message":{"type":"message"},"type":"assistant"}"#), None);
        assert_eq!(peek_type(br#"{"text":",\"type\":\"mode\"","type":"user"}"#), Some("user"));
        assert_eq!(peek_type(br#"{"type": "user"}"#), None);
        assert_eq!(peek_type(br#"{"type":"us\u0065r"}"#), None);
        let row = br#"{"type":"a","payload":{"type":"b"}}"#;
        assert_eq!(peek_inner_type(row, "payload"), Some("b"));
        assert_eq!(peek_inner_type(row, "load"), None);
    }

    #[test]
    fn text_leaves_out_reasoning() {
        let content = r#"[{"type":"reasoning","text":"hm"},{"text":"a"},7,[[]],{"text":"b"}]"#;
        assert_eq!(parse(content).unwrap().root().text(), "a\nb");
    }
}
