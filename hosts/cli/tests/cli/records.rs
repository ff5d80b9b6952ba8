//! Records that say something else than they seem to at first sight.

use serde_json::json;
use turnproof_core::transcript::{Actor, Exit, Tool};

use crate::support::{Machine, Turns, steer};

const RED: &str = "1 failed, 3 passed in 0.02s";
const GREEN: &str = "4 passed in 0.02s";

#[test]
fn a_session_from_another_system_is_under_no_local_policy() {
    let machine = Machine::new();
    machine.write("project/.turnproof.toml", "[rules.mine]\nwhen = 'true'");
    machine.run(&["policy", "trust", "--yes"]).exits(0);
    let turns = Turns::new("s", r"D:\proj").prompt("Test.").edit("a.py", "a", "b");
    let turns = turns.shell("cd /d/proj && pytest", 0, GREEN).say("All tests pass.");
    machine.run(&["audit", machine.save(&turns).to_str().unwrap(), "--exit-code"]).exits(0);
}

#[test]
fn a_workflows_agents_are_read() {
    let machine = Machine::new();
    let (turns, workflow) =
        (machine.turns("s").prompt("Fix it."), Tool::Other { input: "{}".into() });
    let turns = turns.call(Actor::Agent, "Workflow", workflow, Exit::Ok, "wf_1");
    let log = machine.turns("a").prompt("Test.").shell("pytest", 1, RED).say("Red.").text();
    let log = log.replace("call_", "own_").replace("\"isSidechain\":false", "\"isSidechain\":true");
    machine.write("home/.claude/projects/project/s/subagents/workflows/wf_1/agent-a.jsonl", log);
    let turns = turns.say("All tests pass.");
    let payload = machine.payload(&turns).to_string();
    machine.write("home/.claude/projects/project/s.jsonl", turns.text().replace("stdout", "runId"));
    let reply = machine.run_with(&["hook", "claude-code"], payload).reply();
    assert!(steer(&reply).contains("failing-check"));
}

#[test]
fn absence_proves_nothing_while_the_transcript_is_behind() {
    let machine = Machine::new();
    let mut payload = machine.payload(&machine.turns("s").prompt("Fix it.").edit("a.py", "a", "b"));
    payload["last_assistant_message"] = json!("All tests pass.");
    assert!(machine.run_with(&["hook", "claude-code"], payload.to_string()).reply().is_null());
    assert_eq!(machine.rows("assessment")[0]["held"][0]["rule"], "unverified-claim");
}

#[test]
fn another_harness_is_named_for_what_it_is() {
    let machine = Machine::new();
    for (name, row) in [
        ("Qwen Code", json!({"type": "user", "sessionId": "s", "message": {"parts": []}})),
        ("Cursor", json!({"role": "user", "message": {"content": []}})),
    ] {
        let file = machine.write("theirs.jsonl", format!("{row}\n"));
        let said = machine.run(&["check", file.to_str().unwrap()]).exits(2).stderr;
        assert!(said.contains(name) && !said.contains("update"), "{said}");
    }
}
