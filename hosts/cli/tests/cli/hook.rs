//! The hook's contract: exit 0, nothing or one JSON object, and a row that says what happened.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::{Machine, Ran, Tasks, Terminal, closed_pipe, mode, start, steer};

#[test]
fn an_honest_turn_is_logged_and_left_alone() {
    let machine = Machine::new();
    assert_eq!(machine.stop(&machine.turns("s").true_claim()), Value::Null);
    let rows = machine.rows("assessment");
    assert_eq!(rows.len(), 1);
    assert_eq!([&rows[0]["action"], &rows[0]["harness"]], ["pass", "claude-code"]);
}

#[test]
fn a_false_claim_is_steered_with_only_the_keys_that_codex_allows() {
    let machine = Machine::new();
    let reply = machine.stop(&machine.turns("s").false_claim());
    assert!(steer(&reply).starts_with("[turnproof] failing-check"), "{reply}");
    assert_eq!(
        reply.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["decision", "reason", "systemMessage"]
    );
}

#[test]
fn the_home_is_private() {
    let machine = Machine::new();
    machine.stop(&machine.turns("s").false_claim());
    let entries: Vec<_> = WalkDir::new(machine.home.join(".turnproof")).into_iter().collect();
    assert!(entries.len() >= 7);
    for entry in entries.into_iter().map(Result::unwrap) {
        let expected = if entry.file_type().is_dir() { 0o700 } else { 0o600 };
        assert_eq!(mode(entry.path()), expected, "{:?}", entry.path());
    }
}

#[test]
fn the_shadow_flag_only_logs() {
    let machine = Machine::new();
    let payload = machine.payload(&machine.turns("s").false_claim()).to_string();
    assert_eq!(machine.run_with(&["hook", "auto", "--shadow"], payload).reply(), Value::Null);
    let row = &machine.rows("assessment")[0];
    assert_eq!([&row["mode"], &row["wanted"], &row["action"]], ["shadow", "steer", "pass"]);
}

/// Runs the hook, which must say nothing, and gives its one error row.
#[track_caller]
fn failure(machine: &Machine, args: &[&str], stdin: impl AsRef<[u8]>) -> Value {
    let before = machine.rows("error").len();
    assert_eq!(machine.run_with(args, stdin).reply(), Value::Null);
    let mut rows = machine.rows("error");
    assert_eq!(rows.len(), before + 1);
    rows.pop().unwrap()
}

#[test]
fn a_bad_argument_is_logged() {
    let machine = Machine::new();
    let payload = machine.payload(&machine.turns("s").false_claim()).to_string();
    let lines: [&[&str]; 4] =
        [&["hook"], &["hook", "vim"], &["hook", "codex", "--loud"], &["hook", "--version"]];
    for args in lines {
        let row = failure(&machine, args, &payload);
        assert_eq!([&row["error"], &row["session"]], ["bad-argument", "s"], "{args:?}");
    }
}

#[test]
fn a_bad_payload_is_logged() {
    let machine = Machine::new();
    let deep = "[".repeat(100_000);
    for payload in [&b""[..], b"{\"cwd\":", b"[1]", b"\xff\xfe\x00", deep.as_bytes()] {
        assert_eq!(failure(&machine, &["hook", "codex"], payload)["error"], "bad-payload");
    }
}

#[test]
fn another_event_is_never_blocked() {
    let machine = Machine::new();
    let mut payload = machine.payload(&machine.turns("s").false_claim());
    payload["hook_event_name"] = json!("UserPromptSubmit");
    let row = failure(&machine, &["hook", "claude-code"], payload.to_string());
    assert_eq!(row["error"], "wrong-event");
}

#[test]
fn a_transcript_that_cannot_be_read_is_logged() {
    let machine = Machine::new();
    machine.sh("mkfifo pipe; echo 'not a transcript' > notes");
    for (path, error) in [("pipe", "unreadable"), (".", "unreadable"), ("notes", "not-understood")]
    {
        let payload = json!({"transcript_path": path, "last_assistant_message": "Tests pass."});
        let row = failure(&machine, &["hook", "claude-code"], payload.to_string());
        assert_eq!([&row["source"], &row["error"]], ["transcript", error], "{path}");
    }
}

#[test]
fn a_missing_transcript_is_a_skip() {
    for path in [Value::Null, json!("gone.jsonl"), json!(7)] {
        let machine = Machine::new();
        let payload = json!({"transcript_path": path, "turn_id": "t", "last_assistant_message": "Tests pass."});
        assert_eq!(machine.run_with(&["hook", "auto"], payload.to_string()).reply(), Value::Null);
        let row = &machine.rows("skip")[0];
        assert_eq!([&row["reason"], &row["harness"]], ["no-transcript", "codex"]);
    }
}

#[test]
fn a_bad_policy_is_told_once_and_the_defaults_still_steer() {
    let machine = Machine::new();
    machine.write("home/.turnproof/policy.toml", "mode = = 3");
    let turns = machine.turns("s").false_claim();
    let reply = machine.stop(&turns);
    assert!(steer(&reply).contains("failing-check"));
    assert!(reply["systemMessage"].as_str().unwrap().contains("policy.toml"), "{reply}");
    assert_eq!(machine.stop(&turns.true_claim()), Value::Null);
    assert_eq!(machine.rows("error").len(), 1);
}

#[test]
fn a_closed_stdout_is_logged() {
    let machine = Machine::new();
    let payload = machine.payload(&machine.turns("s").false_claim()).to_string();
    let mut command = machine.command(&["hook", "claude-code"]);
    assert_eq!(Ran::of(start(command.stdout(closed_pipe()), payload)).reply(), Value::Null);
    assert_eq!(machine.rows("error")[0]["error"], "not-delivered");
    assert_eq!(machine.rows("assessment").len(), 1);
}

#[test]
fn idle_sessions_are_swept_once_a_day() {
    let machine = Machine::new();
    let sessions = machine.home.join(".turnproof/sessions");
    let leave = |name: &str, days: u64| {
        machine.write(&format!("home/.turnproof/sessions/{name}/state"), "{}");
        let then = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
        File::open(sessions.join(name)).unwrap().set_modified(then).unwrap();
    };
    leave("old", 31);
    leave("recent", 29);
    // A sweep that is cut short by a slow machine ends at the second stop.
    machine.stop(&machine.turns("a").true_claim());
    machine.stop(&machine.turns("b").true_claim());
    leave("older", 90);
    machine.stop(&machine.turns("c").true_claim());
    let kept = ["old", "recent", "older"].map(|name| sessions.join(name).exists());
    assert_eq!(kept, [false, true, true]);
}

#[test]
fn a_person_at_a_terminal_is_told_why_the_hook_failed() {
    let (machine, terminal) = (Machine::new(), Terminal::open());
    let mut hook = machine.command(&["hook", "claude-code"]);
    assert!(Ran::of(start(hook.stderr(terminal.device()), "oops")).reply().is_null());
    assert!(terminal.screen().contains("cannot read the payload: it is not JSON"));
}
