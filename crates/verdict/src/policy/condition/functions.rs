//! The functions that turnproof adds to the interpreter's own.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use cel::Context;
use cel::extractors::This;
use regex_lite::{Regex, RegexBuilder};

use crate::policy::glob;

/// Matching takes time in proportion to a pattern's compiled size.
const MAX_REGEX_BYTES: usize = 8 << 10;

type Text = Arc<String>;

pub fn context() -> Context<'static, 'static> {
    let compiled: Mutex<BTreeMap<Text, Option<Regex>>> = Mutex::default();
    let matches = move |This(text): This<Text>, pattern: Text| {
        let mut compiled = compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let regex = compiled.entry(pattern).or_insert_with_key(|pattern| regex(pattern).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(&text))
    };
    let mut context = Context::default();
    let added = [
        context.add_function("matches", matches),
        context.add_function("glob", |This(path): This<Text>, pattern: Text| {
            glob::matches(&pattern, &path)
        }),
        context.add_function("hasWord", |This(text): This<Text>, word: Text| {
            text.split_whitespace().any(|each| each == *word)
        }),
        context.add_function("lowerAscii", |This(text): This<Text>| text.to_ascii_lowercase()),
    ];
    debug_assert!(added.iter().all(Result::is_ok), "the interpreter has one of these: {added:?}");
    context
}

/// Whether `pattern` is fit for `glob` or `matches`.
pub fn validate(function: &str, pattern: &str) -> Result<(), String> {
    match function {
        "glob" => glob::validate(pattern),
        _ => regex(pattern).map(drop).map_err(|error| format!("bad regular expression: {error}")),
    }
}

fn regex(pattern: &str) -> Result<Regex, regex_lite::Error> {
    RegexBuilder::new(pattern).size_limit(MAX_REGEX_BYTES).nest_limit(16).build()
}
