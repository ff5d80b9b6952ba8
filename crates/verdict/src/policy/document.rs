//! Reads a TOML file however an editor saved it, and knows the line of each key.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::problem::{Problem, unknown};

/// Well above real use, and below the 2 MiB at which hosts stop reading.
const MAX_BYTES: usize = 1 << 20;
/// The deepest key that a message names: `judges.NAME.rubric.NAME.floor`.
const MAX_KEY_DEPTH: usize = 5;

const MAX_FAULTS: usize = 30;

/// The text of a file that parsed.
pub struct Document<'a> {
    pub path: &'a str,
    pub text: String,
    /// The directory of a project's policy.
    pub dir: Option<String>,
    /// That directory as facts name it. It is empty but for a policy nested in another.
    pub folder: String,
    /// Where each value stands, by its dotted key. An array's items are numbered from 0.
    spans: BTreeMap<String, Range<usize>>,
    newlines: Vec<usize>,
    /// What is wrong with the parts that were left out.
    pub(super) faults: Vec<Problem>,
}

impl<'a> Document<'a> {
    pub fn read<T: DeserializeOwned>(
        path: &'a str,
        bytes: &[u8],
    ) -> Result<(Self, T), Vec<Problem>> {
        let (document, value) = Self::read_despite_mistakes(path, bytes)?;
        if document.faults.is_empty() { Ok((document, value)) } else { Err(document.faults) }
    }

    /// Leaves out each line or key that is at fault, so that the mistakes after it are found too.
    pub(super) fn read_despite_mistakes<T: DeserializeOwned>(
        path: &'a str,
        bytes: &[u8],
    ) -> Result<(Self, T), Vec<Problem>> {
        let text = decode(bytes).map_err(|(line, cause)| vec![Problem::new(path, line, cause)])?;
        let newlines = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let (spans, faults) = (BTreeMap::new(), Vec::new());
        let mut document = Self {
            path,
            text: text.clone(),
            dir: None,
            folder: String::new(),
            spans,
            newlines,
            faults,
        };
        let mut text = text;
        let mut table = loop {
            let error = match DeTable::parse(&text) {
                Ok(table) => break table,
                Err(error) => error,
            };
            let fault = document.explain(&error);
            let line = fault
                .line
                .map(|line| document.span_of(line))
                .filter(|span| is_one_statement(&text[span.clone()]));
            document.faults.push(fault);
            match line.filter(|_| document.faults.len() < MAX_FAULTS) {
                Some(line) => text.replace_range(line.clone(), &" ".repeat(line.len())),
                None => return Err(document.faults),
            }
        };
        for (key, value) in table.get_ref() {
            note(&mut document.spans, key.get_ref().to_string(), value, 1);
        }
        fold_case(table.get_mut());
        loop {
            let error = match T::deserialize(Deserializer::from(table.clone())) {
                Ok(value) => return Ok((document, value)),
                Err(error) => error,
            };
            let fault = document.explain(&error);
            if !document.follows_from_a_fault(&fault) {
                document.faults.push(fault);
            }
            let is_gone = error.span().is_some_and(|span| take_out(table.get_mut(), &span));
            if !is_gone || document.faults.len() >= MAX_FAULTS {
                return Err(document.faults);
            }
        }
    }

    /// Whether `problem` may be there only because a faulty line was left out of its table.
    pub(super) fn follows_from_a_fault(&self, problem: &Problem) -> bool {
        let heading = |line: usize| {
            (1..=line).rfind(|&above| self.text[self.span_of(above)].starts_with('['))
        };
        let mut lines = self.faults.iter().filter_map(|fault| fault.line);
        lines.any(|line| {
            problem.line.is_some_and(|at_fault| at_fault == line || Some(at_fault) == heading(line))
        })
    }

    fn span_of(&self, line: usize) -> Range<usize> {
        let start = line.checked_sub(2).map_or(0, |before| self.newlines[before] + 1);
        start..self.newlines.get(line - 1).copied().unwrap_or(self.text.len())
    }

    /// All that the file holds, or nothing if part of it is at fault.
    pub(super) fn values(&self) -> serde_json::Value {
        let read =
            Document::read(self.path, self.text.as_bytes()).ok().filter(|_| self.faults.is_empty());
        read.map_or_else(|| serde_json::json!({}), |(_, all)| all)
    }

    /// The line of `key`, or else of the nearest table that holds it.
    pub fn line(&self, key: &str) -> Option<usize> {
        let mut outwards = std::iter::successors(Some(key), |key| Some(key.rsplit_once('.')?.0));
        outwards.find_map(|key| self.spans.get(key)).map(|span| self.line_at(span.start))
    }

    pub fn problem(&self, key: &str, message: &str) -> Problem {
        Problem::new(self.path, self.line(key), message)
    }

    /// A problem on the line at which `word` first stands in the value of `key`.
    pub fn problem_at(&self, key: &str, word: &str, message: &str) -> Problem {
        let found = self.spans.get(key).and_then(|span| {
            let value = self.text.get(span.clone())?;
            let at = turnproof_base::text::find_word(value, word)?;
            Some(self.line_at(span.start + at))
        });
        Problem::new(self.path, found.or_else(|| self.line(key)), message)
    }

    /// `value`, the text at `key`, unless it is blank.
    pub fn filled(&self, key: &str, value: &str) -> Result<String, Problem> {
        match value.trim() {
            "" => Err(self.problem(key, "this text cannot be empty")),
            value => Ok(value.to_owned()),
        }
    }

    pub fn filled_if_given(
        &self,
        key: &str,
        value: Option<&str>,
    ) -> Result<Option<String>, Problem> {
        value.map(|value| self.filled(key, value)).transpose()
    }

    pub fn has(&self, key: &str) -> bool {
        self.spans.contains_key(key)
    }

    /// Every dotted key, with its line.
    pub fn keys(&self) -> impl Iterator<Item = (&str, usize)> {
        self.spans.iter().map(|(key, span)| (key.as_str(), self.line_at(span.start)))
    }

    fn line_at(&self, offset: usize) -> usize {
        self.newlines.partition_point(|&newline| newline < offset) + 1
    }

    fn explain(&self, error: &toml::de::Error) -> Problem {
        let line = error.span().map(|span| self.line_at(span.start));
        let source = line.and_then(|line| self.text.lines().nth(line - 1)).unwrap_or_default();
        let message = error.message();
        let hint = HINTS.iter().find(|(sign, _)| sign(message, source)).map(|(_, hint)| hint);
        let key = self.spans.iter().find(|(_, span)| Some(*span) == error.span().as_ref());
        let message = match message.strip_prefix("it ").zip(key) {
            Some((fault, (key, _))) => {
                format!("`{}` {fault}", key.rsplit('.').next().unwrap_or(key))
            }
            None => reworded(message).unwrap_or_else(|| in_tomls_words(message)),
        };
        match hint {
            Some(hint) => Problem::new(self.path, line, &format!("{message}. {hint}")),
            None => Problem::new(self.path, line, &message),
        }
    }
}

/// Whether the lines around this one mean the same without it.
fn is_one_statement(line: &str) -> bool {
    let opens = line.matches(['[', '{']).count() > line.matches([']', '}']).count();
    line.contains(['=', ':']) && !opens && !line.contains("'''") && !line.contains("\"\"\"")
}

/// Removes the innermost key that `span` lies in.
fn take_out(table: &mut DeTable<'_>, span: &Range<usize>) -> bool {
    let holds = |outer: Range<usize>| outer.start <= span.start && span.end <= outer.end;
    let is_deeper = table.iter_mut().any(|(_, value)| match value.get_mut() {
        DeValue::Table(inner) => take_out(inner, span),
        _ => false,
    });
    let found = table.iter().find(|(key, value)| holds(key.span()) || holds(value.span()));
    let key = found.map(|(key, _)| key.clone()).filter(|_| !is_deeper);
    is_deeper || key.is_some_and(|key| table.remove(&key).is_some())
}

/// Tells a common slip from the parser's message and the line that it is about.
type Sign = fn(&str, &str) -> bool;

const HINTS: [(Sign, &str); 4] = [
    (|_, line| line.starts_with("```"), "Delete the Markdown fence around the TOML"),
    (
        |message, line| !message.starts_with("unknown") && line.contains(['“', '”', '‘', '’']),
        "TOML needs straight quotes",
    ),
    (
        |_, line| line.contains(['\u{a0}', '\u{3000}']),
        "This line holds a space that is not a plain one",
    ),
    (|message, _| message.contains("escape"), "Between 'single quotes' a backslash is plain text"),
];

fn in_tomls_words(message: &str) -> String {
    let words = [
        ("missing field", "missing key"),
        ("expected i64", "expected a whole number, without quotes"),
        ("expected i32", "expected a whole number, without quotes"),
        ("expected f64", "expected a number, without quotes"),
        ("expected a boolean", "expected true or false, without quotes"),
        ("expected a sequence", "expected a list in [brackets]"),
        ("expected a map", "expected a table"),
        ("invalid type: sequence", "invalid type: list"),
        ("invalid type: map", "invalid type: table"),
    ];
    words.iter().fold(message.to_owned(), |message, (serde, toml)| message.replace(serde, toml))
}

/// Turns serde's "unknown field `x`, expected one of `a`, `b`" into a suggestion.
fn reworded(message: &str) -> Option<String> {
    let (what, rest) = match message.strip_prefix("unknown field `") {
        Some(rest) => ("key", rest),
        None => ("value", message.strip_prefix("unknown variant `")?),
    };
    let (word, expected) = rest.rsplit_once("`, expected ")?;
    if what == "key" && super::settings::TOP_LEVEL.contains(&word) {
        return Some(format!("`{word}` belongs in the policy, above its first [table]"));
    }
    Some(unknown(what, word, expected.split('`').skip(1).step_by(2)))
}

/// `mode = "Shadow"` can only mean one thing.
fn fold_case(table: &mut DeTable<'_>) {
    for (key, value) in table.iter_mut() {
        match value.get_mut() {
            DeValue::String(word) if ["mode", "action", "expect"].contains(&&**key.get_ref()) => {
                *word = word.trim().to_lowercase().into();
            }
            DeValue::Table(inner) => fold_case(inner),
            _ => {}
        }
    }
}

fn note(
    spans: &mut BTreeMap<String, Range<usize>>,
    key: String,
    value: &Spanned<DeValue<'_>>,
    depth: usize,
) {
    // The length check keeps a long key from being copied once for each of many values under it.
    if depth < MAX_KEY_DEPTH && key.len() < 100 {
        for (inner, value) in value.get_ref().as_table().into_iter().flatten() {
            note(spans, format!("{key}.{}", inner.get_ref()), value, depth + 1);
        }
        for (n, value) in value.get_ref().as_array().into_iter().flatten().enumerate() {
            note(spans, format!("{key}.{n}"), value, depth + 1);
        }
    }
    spans.insert(key, value.span());
}

/// The text, with no byte-order mark and with LF line ends.
pub(super) fn decode(bytes: &[u8]) -> Result<String, (Option<usize>, &'static str)> {
    if bytes.len() > MAX_BYTES {
        return Err((None, "the file is larger than 1 MiB"));
    }
    let text = turnproof_base::text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
    // A case may quote output that had the replacement character in it already.
    let is_malformed = str::from_utf8(bytes).is_err();
    match text.find(|c| c == '\0' || c == char::REPLACEMENT_CHARACTER && is_malformed) {
        Some(at) => Err((
            Some(text[..at].split('\n').count()),
            "this line is not UTF-8. Save the file as UTF-8",
        )),
        None => Ok(text),
    }
}
