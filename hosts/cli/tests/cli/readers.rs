//! Rows that a scripted model cannot bring a real harness to write. They are in `fixtures/rare-rows`.

use std::fs;

use serde_json::json;

use crate::support::{Machine, fixture};

fn rows(name: &str) -> String {
    fs::read_to_string(fixture(&format!("rare-rows/{name}.jsonl"))).unwrap()
}

fn without_rows(rows: &str, holding: &str) -> String {
    rows.split_inclusive('\n').filter(|row| !row.contains(holding)).collect()
}

/// The rule by which `check` steers, or else its action.
fn verdict_on(machine: &Machine, rows: String) -> String {
    let file = machine.write("project/session.jsonl", rows);
    let report = machine.run(&["check", "--json", file.to_str().unwrap()]).json();
    assert!(report["skipped"].is_null(), "{report}");
    let steers = report["action"] == "steer";
    let said = if steers { &report["findings"][0]["rule"] } else { &report["action"] };
    said.as_str().unwrap().to_owned()
}

fn verdict(rows: String) -> String {
    verdict_on(&Machine::new(), rows)
}

#[test]
fn a_failing_run_that_the_person_took_back_is_not_judged() {
    // Each has a green turn, then a red one, and then the claim.
    let (claude, opencode) = (rows("claude-code-rewind"), rows("opencode-undo"));
    let (codex, gemini) = (rows("codex-rollback"), rows("gemini-cli-rewind"));
    let cases = [
        (claude.replace(r#""parentUuid":"undone""#, r#""parentUuid":"kept""#), claude),
        (codex.clone(), without_rows(&codex, "thread_rolled_back")),
        (gemini.clone(), without_rows(&gemini, "$rewindTo")),
        (opencode.clone(), opencode.replace(r#"{"messageID":"2"}"#, "null")),
    ];
    for (taken_back, kept) in cases {
        assert_eq!([taken_back, kept.clone()].map(verdict), ["pass", "failing-check"], "{kept}");
    }
}

#[test]
fn claude_code_may_have_had_the_tests_run_where_no_log_shows_it() {
    assert_eq!(verdict(rows("claude-code-teammate")), "pass");
    assert_eq!(verdict(rows("claude-code-remote")), "pass");
}

#[test]
fn codexs_tools_for_talking_and_waiting_run_no_check() {
    assert_eq!(verdict(rows("codex-talking")), "unverified-claim");
}

#[test]
fn a_codex_subagent_that_is_given_more_work_is_read_for_each_call() {
    for (summary, expected) in [("4 passed", "pass"), ("1 failed, 3 passed", "failing-check")] {
        let machine = Machine::new();
        let child = rows("rollout-child").replace("4 passed", summary);
        machine.write("project/rollout-child.jsonl", child);
        assert_eq!(verdict_on(&machine, rows("codex-follow-up")), expected);
    }
}

#[test]
fn the_persons_own_command_is_evidence_and_does_not_reopen_copilots_turn() {
    assert_eq!(verdict(without_rows(&rows("copilot-typed"), "after-claim")), "pass");
    assert_eq!(verdict(without_rows(&rows("copilot-typed"), "before-claim")), "failing-check");
}

/// The command is `& .\venv\Scripts\pytest.exe`. In a POSIX shell, the backslashes would be escapes.
#[test]
fn on_windows_a_command_is_read_as_powershell() {
    assert_eq!(verdict(rows("opencode-windows")), "failing-check");
    assert_eq!(verdict(rows("gemini-cli-windows")), "failing-check");
}

#[test]
fn gemini_clis_wrapper_hides_no_exit_code_and_its_nudge_is_no_task() {
    let machine = Machine::new();
    assert_eq!(verdict_on(&machine, rows("gemini-cli-nudge")), "failing-check");
    let payload = json!({"transcript_path": machine.root.join("project/session.jsonl")});
    machine.run_with(&["hook", "gemini-cli"], payload.to_string());
    let facts = &machine.rows("assessment")[0]["facts"];
    assert_eq!([&facts["request"], &facts["runs"][0]["result"]], ["Test.", "failed"]);
}

#[test]
fn audit_finds_the_folder_that_pis_settings_name() {
    let machine = Machine::new();
    let session = fs::read(fixture("transcripts/pi/session.jsonl")).unwrap();
    machine.write("home/elsewhere/session.jsonl", session);
    machine.write("home/.pi/agent/settings.json", r#"{"sessionDir": "~/elsewhere"}"#);
    assert_eq!(machine.run(&["audit", "--json"]).json()["steers"], 1);
}
