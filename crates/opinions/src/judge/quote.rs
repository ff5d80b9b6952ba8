//! Holds a judge's quotations against the record.

use serde_json::Value;
use turnproof_base::text;
use turnproof_log::Quote;

use crate::fault::{Error, Fault, safe_line};

const MAX_QUOTES: usize = 5;

/// Each field of the record by its name, with the texts in it.
pub(super) struct Passages(Vec<(String, Vec<String>)>);

impl Passages {
    pub fn of(record: &Value) -> Self {
        let fields = record.as_object().into_iter().flatten();
        let mut fields: Vec<_> =
            fields.map(|(name, value)| (name.clone(), passages(name, value))).collect();
        // `claim` is searched last: if the agent repeats "4 passed", the source is still the tool.
        let claim: Vec<_> = fields.extract_if(.., |(name, _)| name == "claim").collect();
        fields.extend(claim);
        Self(fields)
    }

    /// The `quotes` of `answer`, each with where it was found.
    pub fn check(&self, answer: &Value, about: &str) -> Result<Vec<Quote>, Error> {
        let quotes = answer["quotes"].as_array();
        let quotes: Option<Vec<&str>> =
            quotes.and_then(|quotes| quotes.iter().map(Value::as_str).collect());
        let quotes = quotes.ok_or_else(|| {
            Fault::BadVerdict.because(format!("{about}: `quotes` is not a list of texts"))
        })?;
        let checked = quotes.into_iter().filter_map(|quote| {
            let words = spaced(quote);
            let words = words.trim_matches(['"', '“', '”', '`', ' ']);
            let holds = |passages: &[String]| passages.iter().any(|text| text.contains(words));
            let found_in =
                self.0.iter().find(|(_, texts)| holds(texts)).map(|(name, _)| name.clone());
            (!words.is_empty()).then(|| Quote { text: safe_line(quote, 300), found_in })
        });
        Ok(checked.take(MAX_QUOTES).collect())
    }
}

/// Each text in a field, and the field as JSON, which is how the judge saw it.
fn passages(name: &str, field: &Value) -> Vec<String> {
    let mut passages = vec![spaced(&format!("\"{name}\":{field}"))];
    let mut open = vec![field];
    while let Some(value) = open.pop() {
        match value {
            Value::String(text) => passages.push(spaced(text)),
            Value::Array(items) => open.extend(items),
            Value::Object(fields) => open.extend(fields.values()),
            _ => {}
        }
    }
    passages
}

/// Evens out what a model changes when it copies: line breaks, runs of spaces and JSON's layout.
fn spaced(words: &str) -> String {
    text::one_line(words, usize::MAX).replace("\": ", "\":").replace(", \"", ",\"")
}
