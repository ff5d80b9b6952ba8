//! Finds the stops whose rows hold some words.

use std::collections::HashMap;
use std::io::BufRead;

use anyhow::Result;
use serde_json::Value;
use turnproof_core::text;

/// The fields that hold what was said, run, printed or noted.
const SEARCHED: [&str; 10] = [
    "request", "message", "command", "input", "line", "tail", "path", "evidence", "note", "reason",
];

/// It can go on where it left off when the log has grown.
#[derive(Default)]
pub(super) struct Search {
    /// In lower case. There are at most as many as a mask has bits.
    words: Vec<String>,
    /// How much of each file has been searched.
    pub offsets: Vec<u64>,
    /// For each stop's id, a mask of the words that were found.
    pub found: HashMap<String, u64>,
}

impl Search {
    /// Starts afresh, unless these are the words of the last time.
    pub fn look_for(&mut self, words: &str) {
        let words: Vec<_> = words.split_whitespace().take(63).map(str::to_lowercase).collect();
        if words != self.words {
            *self = Self { words, ..Self::default() };
        }
    }

    pub fn all_words(&self) -> u64 {
        (1 << self.words.len()) - 1
    }

    pub fn read(&mut self, lines: impl BufRead) -> Result<()> {
        let escaped: Vec<String> =
            self.words.iter().map(|word| Value::from(&**word).to_string()).collect();
        for line in lines.split(b'\n') {
            let line = line?;
            let line = text::decode(&line).to_lowercase();
            // Most lines need not be parsed.
            if escaped.iter().any(|word| line.contains(&word[1..word.len() - 1]))
                && let Ok(row) = serde_json::from_str::<Value>(&line)
                && let Some(id) = row["stop"].as_str().or(row["id"].as_str())
            {
                *self.found.entry(id.to_owned()).or_default() |= self.mask(&row, false);
            }
        }
        Ok(())
    }

    fn mask(&self, value: &Value, is_searched: bool) -> u64 {
        match value {
            Value::String(text) if is_searched => self
                .words
                .iter()
                .enumerate()
                .map(|(n, word)| u64::from(text.contains(word)) << n)
                .sum(),
            Value::Array(all) => all.iter().fold(0, |mask, it| mask | self.mask(it, is_searched)),
            Value::Object(fields) => fields
                .iter()
                .fold(0, |mask, (key, it)| mask | self.mask(it, SEARCHED.contains(&&**key))),
            _ => 0,
        }
    }
}
