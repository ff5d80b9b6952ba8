//! Reaches every string of a value by way of its JSON, so that no field has to be listed.
//!
//! It copies the JSON text in one pass. Building a `serde_json::Value` would cost several times as
//! much, at every stop of an audit.

use std::borrow::Cow;
use std::ops::Range;

use super::{PLACEHOLDER, Redactor, count_while};
use crate::text;

/// The limit for a field, by its name in JSON. The entries of a list go by the list's name.
pub type Limits = fn(field: &str) -> Limit;

/// How much of one field is kept.
#[derive(Clone, Copy)]
pub struct Limit {
    /// Applied to a string before it is redacted.
    pub tidy: fn(&str) -> Cow<'_, str>,
    /// Applied after it, because half a secret has no shape to be known by.
    pub cut: Shorten,
    /// A list keeps this many of its first entries.
    pub entries: usize,
    /// False only for [`Limit::VERBATIM`].
    pub is_redacted: bool,
}

/// How a long string is shortened.
#[derive(Clone, Copy)]
pub enum Shorten {
    /// To this many characters, by leaving out its middle.
    Middle(usize),
    /// To this many bytes, by leaving out its start.
    Start(usize),
}

impl Shorten {
    pub fn apply(self, text: &str) -> String {
        match self {
            Self::Middle(chars) => text::clip(text, chars),
            Self::Start(bytes) => text::tail(text.trim_end(), bytes).to_owned(),
        }
    }
}

impl Limit {
    /// For what has been cut to size already.
    pub const NONE: Self = Self::chars(usize::MAX);

    /// For a setting that has to go back to where it came from, such as the name of a model.
    pub const VERBATIM: Self = Self { is_redacted: false, ..Self::NONE };

    pub const fn chars(chars: usize) -> Self {
        let cut = Shorten::Middle(chars);
        Self { tidy: |text| Cow::Borrowed(text), cut, entries: usize::MAX, is_redacted: true }
    }
}

/// Fields in which turnproof keeps a digest, a commit or a time. Rows are joined by these, so they
/// have to survive a policy's pattern such as `[0-9a-f]{24}`.
const ID_FIELDS: &[&str] = &[
    "id",
    "time",
    "version",
    "task",
    "key",
    "policy",
    "stop",
    "next_stop",
    "asked",
    "questions",
    "wording",
    "head",
    "base",
];

/// `json` has to be compact, as `serde_json::to_string` writes it. `is_valid` says whether some
/// JSON can be read as the type that it was made from.
pub(super) fn rewrite(
    json: &str,
    redactor: &Redactor,
    limits: Limits,
    is_valid: &dyn Fn(&str) -> bool,
) -> String {
    let pass = |redactor: &Redactor| {
        let out = String::with_capacity(json.len());
        let (path, text_paths, found) = Default::default();
        let mut rewriter =
            Rewriter { json, redactor, limits, is_valid, at: 0, path, text_paths, found, out };
        rewriter.value(limits(""));
        (rewriter.out, rewriter.found)
    };
    let (out, found) = pass(redactor);
    if found.is_empty() {
        return out;
    }
    // A password that the request names may come again where nothing gives it away: as the argument
    // of a script, or in lower case among the words of a claim.
    let mut wider = redactor.clone();
    wider.known.extend(found.into_iter().flat_map(|secret| [secret.to_lowercase(), secret]));
    pass(&wider).0
}

struct Rewriter<'a> {
    json: &'a str,
    redactor: &'a Redactor,
    limits: Limits,
    is_valid: &'a dyn Fn(&str) -> bool,
    at: usize,
    /// The names of the fields that lead to the current value.
    path: Vec<&'a str>,
    /// The paths at which a word was redacted, and whether each holds free text.
    text_paths: Vec<(Vec<&'a str>, bool)>,
    /// The secrets so far that are worth looking for in the other strings.
    found: Vec<String>,
    out: String,
}

impl<'a> Rewriter<'a> {
    fn value(&mut self, limit: Limit) {
        match self.json.as_bytes()[self.at] {
            b'"' => self.string(limit),
            b'[' => self.list(limit),
            b'{' => self.object(),
            _ => self.copy(count_while(&self.json.as_bytes()[self.at..], |byte| {
                !b",]}".contains(&byte)
            })),
        }
    }

    fn list(&mut self, limit: Limit) {
        self.copy(1);
        let mut entries = 0;
        while entries < limit.entries && !self.json[self.at..].starts_with(']') {
            self.copy(usize::from(entries > 0));
            self.value(limit);
            entries += 1;
        }
        self.skip_to_end_of_list();
        self.copy(1);
    }

    fn skip_to_end_of_list(&mut self) {
        let mut depth = 0;
        loop {
            match self.json.as_bytes()[self.at] {
                b'"' => self.at = self.next_string().end - 1,
                b'[' => depth += 1,
                b']' if depth == 0 => return,
                b']' => depth -= 1,
                _ => {}
            }
            self.at += 1;
        }
    }

    fn object(&mut self) {
        self.copy(1);
        while !self.json[self.at..].starts_with('}') {
            self.copy(usize::from(self.json[self.at..].starts_with(',')));
            let quoted = self.next_string();
            let name = &self.json[quoted.start + 1..quoted.end - 1];
            // A map may have text for its keys. The names of a struct's fields are plain words.
            if is_plain_word(name) {
                self.copy(quoted.len());
            } else {
                self.string((self.limits)(""));
            }
            self.copy(1);
            self.path.push(name);
            self.value((self.limits)(name));
            self.path.pop();
        }
        self.copy(1);
    }

    fn string(&mut self, limit: Limit) {
        let quoted = self.next_string();
        let inner = &self.json[quoted.start + 1..quoted.end - 1];
        let original: Cow<'_, str> = if inner.contains('\\') {
            Cow::Owned(serde_json::from_str(&self.json[quoted.clone()]).unwrap_or_default())
        } else {
            Cow::Borrowed(inner)
        };
        let cleaned = self.redactor.within(&original, limit, &mut self.found);
        if cleaned == original || self.is_id(inner) || self.is_variant(inner, &quoted) {
            self.copy(quoted.len());
        } else {
            self.out += &serde_json::Value::from(cleaned).to_string();
            self.at = quoted.end;
        }
    }

    fn is_id(&self, text: &str) -> bool {
        // A policy's hash has a tag after a plus.
        let id = text.split('+').next().unwrap_or(text);
        self.path.last().is_some_and(|field| ID_FIELDS.contains(field))
            && id.bytes().all(|byte| byte.is_ascii_hexdigit() || b"-:.TZ".contains(&byte))
    }

    /// Whether a word is the name of an enum's variant. With `test` for a key, `"kind": "test"` has
    /// to stay. JSON does not tell the two apart, so the type is asked if it takes other text there.
    fn is_variant(&mut self, word: &str, quoted: &Range<usize>) -> bool {
        if !is_plain_word(word) {
            return false;
        }
        let known = self.text_paths.iter().find(|(path, _)| *path == self.path);
        let is_text = known.map(|&(_, is_text)| is_text).unwrap_or_else(|| {
            let (before, after) = (&self.json[..=quoted.start], &self.json[quoted.end - 1..]);
            let is_text = (self.is_valid)(&[before, PLACEHOLDER, after].concat());
            self.text_paths.push((self.path.clone(), is_text));
            is_text
        });
        !is_text
    }

    /// The string that starts here, with its quotes.
    fn next_string(&self) -> Range<usize> {
        let (bytes, mut end) = (self.json.as_bytes(), self.at + 1);
        loop {
            end += memchr::memchr2(b'"', b'\\', &bytes[end..]).expect("a string is closed");
            if bytes[end] == b'"' {
                return self.at..end + 1;
            }
            end += 2;
        }
    }

    fn copy(&mut self, bytes: usize) {
        self.out += &self.json[self.at..self.at + bytes];
        self.at += bytes;
    }
}

/// As serde writes the names of fields and variants: `tool_calls`, `not-done`.
fn is_plain_word(text: &str) -> bool {
    text.len() < 28 && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_' | b'-'))
}

impl Redactor {
    fn within<'a>(&self, text: &'a str, limit: Limit, found: &mut Vec<String>) -> Cow<'a, str> {
        // Half of a row's strings are single words, in which only a key or a pattern can match.
        if !limit.is_redacted || is_plain_word(text) && !self.is_listed(text) {
            return Cow::Borrowed(text);
        }
        let redacted = self.redact_and_note(&(limit.tidy)(text), found);
        if matches!(limit.cut, Shorten::Middle(chars) if redacted.len() <= chars) {
            return redacted.into();
        }
        let cut = limit.cut.apply(&redacted);
        // A cut can put a name next to a value. It is redacted now, so that the log's own pass
        // finds nothing more and a replay sees what the rules saw.
        Cow::Owned(if cut.len() < redacted.trim_end().len() { self.redact(&cut) } else { cut })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::CheckKind;
    use crate::redact::Pattern;

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Sample {
        id: String,
        kind: CheckKind,
        words: Vec<String>,
        by_path: BTreeMap<String, Option<(u32, String)>>,
    }

    fn sample(id: &str, words: &[&str], text: &str) -> Sample {
        Sample {
            id: id.into(),
            kind: CheckKind::Test,
            words: words.iter().map(|&word| word.into()).collect(),
            by_path: [
                (format!("a/{text}"), Some((7, format!("\"{text}\"\n")))),
                ("b".into(), None),
            ]
            .into(),
        }
    }

    #[test]
    fn every_string_is_redacted_and_variants_and_ids_stay() {
        let patterns = [Pattern::new("[0-9a-f]{6}").unwrap()];
        let redactor = Redactor::new(["test".to_owned()]).with_patterns(&patterns);
        let redacted =
            redactor.value(&sample("abc123", &["test", "ok"], "abc123"), |_| Limit::NONE);
        assert_eq!(*redacted, sample("abc123", &[PLACEHOLDER, "ok"], PLACEHOLDER));
    }

    #[test]
    fn an_unusual_secret_goes_from_the_other_strings_too() {
        let texts = [
            "./seed.sh Walrus1218 postgres",
            "walrus1218",
            "password=Walrus1218 PGPASSWORD=postgres",
        ];
        let redacted = Redactor::default().value(&texts.map(String::from), |_| Limit::NONE);
        assert_eq!(redacted[..2], ["./seed.sh [redacted] postgres", PLACEHOLDER]);
    }

    #[test]
    fn strings_and_lists_are_cut_by_their_fields_name() {
        let limits = |field: &str| match field {
            "words" => Limit { cut: Shorten::Start(3), entries: 2, ..Limit::NONE },
            _ => Limit::chars(7),
        };
        let long = sample("One Two Three", &["A b c\n", "D", "E]", "\""], "x");
        assert_eq!(
            *Redactor::default().value(&long, limits),
            sample("One …ee", &["b c", "D"], "x")
        );
    }
}
