//! A log and a policy that a release stored must open, whole, in every later one. Each folder of
//! `fixtures/compatibility/` holds one release's, and is never changed.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use turnproof_core::log::Row;
use turnproof_core::policy::{Policy, Role, SettingsFile};

fn stored(name: &str) -> Vec<PathBuf> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/compatibility");
    let files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().path().join(name)).collect();
    assert!(!files.is_empty());
    files
}

/// Whether `read` has all that `written` had. It may have more.
fn keeps(read: &Value, written: &Value) -> bool {
    match (read, written) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(key, value)| keeps(&read[key], value))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| keeps(a, b))
        }
        _ => read == written,
    }
}

#[test]
fn every_stored_row_is_read_whole() {
    for log in stored("log.jsonl") {
        for line in fs::read_to_string(log).unwrap().lines() {
            let row: Row = serde_json::from_str(line).unwrap();
            let read = serde_json::to_value(row).unwrap();
            assert!(keeps(&read, &serde_json::from_str(line).unwrap()), "{line}");
        }
    }
}

#[test]
fn every_stored_policy_is_in_force() {
    for path in stored("policy.toml") {
        let content = Ok(fs::read(&path).unwrap());
        let file = SettingsFile { role: Role::User, path: path.display().to_string(), content };
        let policy = Policy::load(&[file], "/home/user/project");
        assert_eq!(policy.problems, Vec::<String>::new());
        assert_eq!(policy.settings.max_steers_per_task.0, 2);
    }
}
