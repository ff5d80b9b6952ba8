//! A log, an export and a policy that a release stored must open, whole, in every later one.
//!
//! Each folder of `fixtures/compatibility/` holds what one release wrote about made-up sessions,
//! and is never changed.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use turnproof_log::{Exported, Line, Location, Log, Row, Skipped};
use turnproof_verdict::policy::{Policy, SettingsFile, SettingsRole};

/// The file of this name from each release that has one.
fn stored(name: &str) -> Vec<PathBuf> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/compatibility");
    let paths = fs::read_dir(folder).unwrap().map(|release| release.unwrap().path().join(name));
    let files: Vec<_> = paths.filter(|path| path.exists()).collect();
    assert!(!files.is_empty());
    files
}

/// Asserts that `read` has all that `written` had. It may have more. `place` names the value.
fn assert_keeps(read: &Value, written: &Value, place: &str) {
    match (read, written) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, value) in fields {
                assert_keeps(&read[key], value, &format!("{place}.{key}"));
            }
        }
        (Value::Array(read), Value::Array(written)) if read.len() == written.len() => {
            for (index, (read, written)) in read.iter().zip(written).enumerate() {
                assert_keeps(read, written, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(read, written, "at {place}"),
    }
}

/// Joins the rows of a log or an export, none of which may be left out.
fn join(text: &str) -> Log {
    let mut log = Log::default();
    text.lines().for_each(|line| log.add(Line::read(line.as_bytes()), Location::default()));
    assert_eq!(log.skipped, Skipped::default());
    log
}

#[test]
fn every_row_of_a_stored_log_or_export_is_read_whole() {
    let of_log: fn(&str) -> Value = |line| json!(serde_json::from_str::<Row>(line).expect(line));
    let of_export: fn(&str) -> Value = |line| json!(Exported::read(line).expect(line));
    for (name, read) in [("log.jsonl", of_log), ("export.jsonl", of_export)] {
        for path in stored(name) {
            for (index, line) in fs::read_to_string(&path).unwrap().lines().enumerate() {
                let place = format!("{}:{} ", path.display(), index + 1);
                assert_keeps(&read(line), &serde_json::from_str(line).unwrap(), &place);
            }
        }
    }
}

/// A stored export says what its release made of the log beside it: each stop's verdict, label,
/// outcome and models' answers.
#[test]
fn a_stored_log_and_its_export_still_give_the_same_stops() {
    for path in stored("export.jsonl") {
        let export = fs::read_to_string(&path).unwrap();
        let mut stops: Vec<Value> =
            export.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        stops.retain(|row| row["kind"] == "stop");

        for text in [&fs::read_to_string(path.with_file_name("log.jsonl")).unwrap(), &export] {
            let log = join(text);
            assert_eq!(log.stops().count(), stops.len());
            assert_eq!(log.watched.len(), export.lines().count() - stops.len());
            for written in &stops {
                let id = written["id"].as_str().unwrap();
                let mut read = json!(Exported::of_stop(log.get(id).expect(id), None, ""));
                // The host supplies these two.
                read["machine"] = written["machine"].clone();
                read["project"] = written["project"].clone();
                assert_keeps(&read, written, id);
            }
        }
    }
}

#[test]
fn every_stored_policy_is_in_force() {
    for path in stored("policy.toml") {
        let text = fs::read_to_string(&path).unwrap();
        let content = Ok(text.clone().into_bytes());
        let file =
            SettingsFile { role: SettingsRole::User, path: path.display().to_string(), content };
        let policy = Policy::load(&[file], "/home/user/project");
        assert_eq!(policy.problems, Vec::<String>::new());
        assert_eq!(policy.settings.max_steers_per_task.0, 2);

        // Such as `[rules.no-todo]` and `[checks.tests]`.
        let headings = text.lines().filter_map(|line| line.strip_prefix('[')?.strip_suffix(']'));
        for table in headings.filter(|heading| heading.contains('.')) {
            let name = table.trim_start_matches("rules.").to_owned();
            assert!(policy.rule_names().contains(&name), "{table} of {}", path.display());
        }
    }
}
