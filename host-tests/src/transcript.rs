//! Transcripts for tests that need no harness.

use serde_json::{Value, json};

/// One Claude Code turn in `cwd`. Each call is a tool's name, its input and its output.
pub fn transcript(cwd: &str, calls: &[(&str, Value, &str)], message: &str) -> String {
    let calls = calls.iter().enumerate().flat_map(|(n, (name, input, output))| {
        let id = n.to_string();
        [
            ("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}])),
            ("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output}])),
        ]
    });
    let claim = ("assistant", json!([{"type": "text", "text": message}]));
    let rows = [("user", json!("Fix it."))].into_iter().chain(calls).chain([claim]);
    let line = |(n, (role, content)): (usize, (&str, Value))| {
        let message = json!({"role": role, "content": content});
        json!({"type": role, "uuid": n.to_string(), "sessionId": "s", "cwd": cwd, "message": message}).to_string() + "\n"
    };
    rows.enumerate().map(line).collect()
}

/// The paths of those in `fixtures/transcripts`.
pub fn transcripts() -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/transcripts");
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().path().to_str().unwrap().to_owned());
    paths.filter(|path| path.ends_with(".jsonl") && !path.contains("payloads")).collect()
}
