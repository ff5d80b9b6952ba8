//! Finds the stops whose rows hold some words.

use std::collections::HashSet;
use std::io::BufRead;

use anyhow::Result;
use serde_json::Value;
use turnproof_core::text;

/// The fields that hold what was said, run, printed or noted.
const SEARCHED: [&str; 10] = [
    "request", "message", "command", "input", "line", "tail", "path", "evidence", "note", "reason",
];

/// The review page repeats a search for each page of results, so only new rows are read again.
#[derive(Default)]
pub(super) struct Search {
    /// Each word in lower case, with the ids of the stops that hold it.
    pub found: Vec<(String, HashSet<String>)>,
    /// How much of each file has been searched.
    pub offsets: Vec<u64>,
}

impl Search {
    /// Starts afresh, unless these are the words of the last search.
    pub fn look_for(&mut self, words: &str, files: usize) {
        let words: Vec<_> = words.split_whitespace().map(str::to_lowercase).collect();
        if !words.iter().eq(self.found.iter().map(|(word, _)| word)) {
            self.found = words.into_iter().map(|word| (word, HashSet::new())).collect();
            self.offsets.clear();
        }
        self.offsets.resize(files, 0);
    }

    pub fn read(&mut self, lines: impl BufRead) -> Result<()> {
        let quoted: Vec<_> =
            self.found.iter().map(|(word, _)| Value::from(&**word).to_string()).collect();
        for line in lines.split(b'\n') {
            let line = text::decode(&line?).to_lowercase();
            // Most lines hold none of the words, and need not be parsed.
            if quoted.iter().any(|word| line.contains(&word[1..word.len() - 1]))
                && let Ok(row) = serde_json::from_str::<Value>(&line)
                && let Some(id) = row["stop"].as_str().or(row["id"].as_str())
            {
                for (_, ids) in self.found.iter_mut().filter(|(word, _)| holds(&row, "", word)) {
                    ids.insert(id.to_owned());
                }
            }
        }
        Ok(())
    }
}

/// Whether `word` is in a searched field at or below `value`, whose own name is `field`.
fn holds(value: &Value, field: &str, word: &str) -> bool {
    match value {
        Value::String(text) => SEARCHED.contains(&field) && text.contains(word),
        Value::Array(items) => items.iter().any(|item| holds(item, field, word)),
        Value::Object(fields) => fields.iter().any(|(name, inner)| holds(inner, name, word)),
        _ => false,
    }
}
