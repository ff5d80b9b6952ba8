//! Path patterns, as a policy writes them.

use super::Problem;
use super::document::Document;
use crate::evidence::paths;

const MAX_BYTES: usize = 200;

/// The patterns of the list at `key`, checked and in their normal form.
pub fn read(file: &Document, key: &str, patterns: &[String]) -> Result<Vec<String>, Problem> {
    let read = patterns.iter().enumerate().map(|(n, pattern)| {
        validate(pattern).map_err(|cause| file.problem(&format!("{key}.{n}"), &cause))?;
        Ok(normal(pattern))
    });
    read.collect()
}

pub fn validate(pattern: &str) -> Result<(), String> {
    let cause = if pattern.trim().is_empty() {
        "it is empty".to_owned()
    } else if pattern.len() > MAX_BYTES {
        format!("it is longer than {MAX_BYTES} bytes")
    } else if pattern.matches('{').count() > 2 {
        // Matching tries every combination of the groups.
        "it has more than two `{...}` groups".to_owned()
    } else if pattern.starts_with('!') {
        "a pattern cannot be negated".to_owned()
    } else if let Err(error) = fast_glob::validate(pattern) {
        error.to_string()
    } else {
        return Ok(());
    };
    Err(format!("bad path pattern: {cause}"))
}

/// The pattern in the one form that the matcher knows: from the project's directory, and with
/// `docs/` meaning all that is in it.
fn normal(pattern: &str) -> String {
    let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
    if pattern.ends_with('/') { format!("{pattern}**") } else { pattern.to_owned() }
}

/// A folder's name alone matches all that is in it.
pub fn matches(pattern: &str, path: &str) -> bool {
    let pattern = normal(pattern);
    fast_glob::glob_match(&pattern, path) || paths::below(&pattern, path).is_some()
}
