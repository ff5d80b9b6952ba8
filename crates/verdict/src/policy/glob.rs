//! Path patterns, as a policy writes them.

use turnproof_base::paths::{self, RecordedPath};

use super::Problem;
use super::document::Document;
use super::settings::Settings;

const MAX_BYTES: usize = 200;
/// How a path on somebody's machine begins. Any other leading slash stands for the project's folder.
const MACHINE_FOLDERS: [&str; 10] =
    ["/home/", "/Users/", "/root/", "/tmp/", "/var/", "/opt/", "/mnt/", "/srv/", "/private/", "~"];

/// The patterns of the list at `key`, checked and in their normal form.
pub fn read(file: &Document, key: &str, patterns: &[String]) -> Result<Vec<String>, Problem> {
    let mut read = Vec::new();
    for (n, pattern) in patterns.iter().enumerate() {
        validate(pattern).map_err(|cause| file.problem(&format!("{key}.{n}"), &cause))?;
        read.extend(
            parts(pattern).map(|part| normal(&in_project(part, file).unwrap_or(part.into()))),
        );
    }
    Ok(read)
}

/// The patterns that match no file in the project, or do so only on one machine.
pub fn remarks(layer: &Settings, file: &Document) -> Vec<Problem> {
    let checks =
        layer.checks.iter().map(|(name, check)| (format!("checks.{name}.paths"), &check.paths));
    let items =
        layer.checklist.iter().map(|(name, item)| (format!("checklist.{name}.paths"), &item.paths));
    let is_astray = |part: &str| {
        MACHINE_FOLDERS.iter().any(|folder| part.starts_with(folder))
            || part.get(1..2) == Some(":")
            || part.starts_with("..")
            || in_project(part, file).is_some()
    };
    let lists = checks.chain(items).chain([("ignored_paths".to_owned(), &layer.ignored_paths)]);
    let remark = |(key, patterns): (String, &Vec<String>)| {
        let n = patterns.iter().position(|pattern| parts(pattern).any(is_astray))?;
        let fix =
            "a path pattern starts at the project's folder and stays inside it, as \"src/\" does";
        Some(file.problem(&format!("{key}.{n}"), fix))
    };
    lists.filter_map(remark).collect()
}

/// The rest of an absolute pattern that leads into the project.
fn in_project(pattern: &str, file: &Document) -> Option<String> {
    let dir = RecordedPath::new(
        file.dir.as_deref().filter(|dir| paths::is_anchored(dir) && dir.len() > 1)?,
    );
    RecordedPath::new(pattern).below(&dir).map(str::to_owned)
}

/// `"src/, lib/"` is two patterns. A comma inside braces parts alternatives instead.
fn parts(pattern: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = pattern.split(move |c| {
        depth += i32::from(matches!(c, '{' | '[')) - i32::from(matches!(c, '}' | ']'));
        c == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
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
    } else if let Err(error) = fast_glob::validate(normal(pattern)) {
        error.to_string()
    } else {
        return Ok(());
    };
    Err(format!("bad path pattern: {cause}"))
}

/// The pattern in the one form that the matcher knows: from the project's directory, and with
/// `docs/` meaning all that is in it.
fn normal(pattern: &str) -> String {
    // A backslash before a letter or a star escapes nothing worth escaping, so it is Windows' slash.
    let is_windows = !pattern.contains('/') && !pattern.contains("\\[") && !pattern.contains("\\{");
    let pattern = if is_windows { pattern.replace('\\', "/") } else { pattern.to_owned() };
    match pattern.trim_start_matches("./").trim_start_matches('/') {
        "" | "." => "**".to_owned(),
        folder if folder.ends_with('/') => format!("{folder}**"),
        pattern => pattern.to_owned(),
    }
}

/// A folder's name alone matches all that is in it.
pub fn matches(pattern: &str, path: &str) -> bool {
    parts(pattern)
        .map(normal)
        .any(|glob| fast_glob::glob_match(&glob, path) || paths::below(&glob, path).is_some())
}
