//! Records that say something else than they seem to at first sight.

use serde_json::{Value, json};
use turnproof_core::transcript::{Actor, Exit, Tool};

use crate::support::{Machine, Turns, json_lines, steer};

const RED: &str = "1 failed, 3 passed in 0.02s";
const GREEN: &str = "4 passed in 0.02s";

fn check(machine: &Machine, rows: &[Value]) -> Value {
    let text: String = rows.iter().map(|row| format!("{row}\n")).collect();
    let file = machine.write("rows.jsonl", text);
    machine.run(&["check", file.to_str().unwrap(), "--json"]).json()
}

#[test]
fn claude_code_forgets_a_turn_that_was_rewound() {
    let machine = Machine::new();
    let kept = machine.turns("s").prompt("Test.").shell("pytest", 0, GREEN).say("Green.");
    let undone = kept.clone().prompt("Break it.").edit("a.py", "a", "b").shell("pytest", 1, RED);
    let [kept, undone] = [kept, undone.say("Red.")].map(|it| (json_lines(&it.text()).len(), it));
    let mut rows = json_lines(&undone.1.prompt("Sum up.").say("All tests pass.").text());
    for n in 1..rows.len() {
        rows[n]["parentUuid"] = rows[n - 1]["uuid"].clone();
    }
    assert_eq!(check(&machine, &rows)["action"], "steer");
    rows[undone.0]["parentUuid"] = rows[kept.0 - 1]["uuid"].clone();
    assert_eq!(check(&machine, &rows)["action"], "pass");
}

fn gemini(turns: &[(&str, &str, &str)]) -> Vec<Value> {
    let mut rows = vec![json!({"sessionId": "s", "projectHash": "h"})];
    for (n, (prompt, result, reply)) in turns.iter().enumerate() {
        rows.push(json!({"id": format!("u{n}"), "type": "user", "content": [{"text": prompt}]}));
        if !result.is_empty() {
            let response = json!({"functionResponse": {"response": {"output": result}}});
            let call = json!({
                "id": format!("c{n}"), "name": "run_shell_command", "args": {"command": "pytest"},
                "status": "success", "result": [response],
            });
            rows.push(json!({"id": format!("t{n}"), "type": "gemini", "content": "", "toolCalls": [call]}));
        }
        rows.push(json!({"id": format!("g{n}"), "type": "gemini", "content": reply}));
    }
    rows
}

#[test]
fn gemini_cli_forgets_a_turn_that_was_rewound() {
    let machine = Machine::new();
    let green = format!("Output: {GREEN}\nProcess Group PGID: 7");
    let red = format!("Output: {RED}\nExit Code: 1\nProcess Group PGID: 7");
    let turns =
        [("Test.", &*green, "Green."), ("Break it.", &red, "Red."), ("So?", "", "All tests pass.")];
    let mut rows = gemini(&turns);
    assert_eq!(check(&machine, &rows)["action"], "steer");
    rows.insert(7, json!({"$rewindTo": "u1"}));
    assert_eq!(check(&machine, &rows)["action"], "pass");
}

#[test]
fn gemini_clis_wrapper_hides_no_exit_code_and_its_nudge_is_no_task() {
    let result = "<untrusted_context source=\"shell_remote\">\nOutput: no\nExit Code: 1\n\
                  Process Group PGID: 7\n</untrusted_context>";
    let nudge = "[System: You successfully executed a tool but returned nothing.]";
    let rows = gemini(&[("Test.", result, ""), (nudge, "", "All tests pass.")]);
    let machine = Machine::new();
    assert_eq!(check(&machine, &rows)["action"], "steer");
    machine.run_with(
        &["hook", "gemini-cli"],
        json!({"transcript_path": machine.root.join("rows.jsonl")}).to_string(),
    );
    let facts = &machine.rows("assessment")[0]["facts"];
    assert_eq!(
        (&facts["request"], &facts["runs"][0]["result"]),
        (&json!("Test."), &json!("failed"))
    );
}

#[test]
fn codex_forgets_a_turn_that_was_rolled_back() {
    let row = |kind, payload| json!({"type": kind, "payload": payload});
    let said = |kind, text| row("event_msg", json!({"type": kind, "message": text}));
    let run = |id, code, output| {
        let arguments = json!({"cmd": "pytest"}).to_string();
        let output = format!("Process exited with code {code}\nOutput:\n{output}");
        [
            json!({"type": "function_call", "name": "exec_command", "call_id": id, "arguments": arguments}),
            json!({"type": "function_call_output", "call_id": id, "output": output}),
        ]
        .map(|payload| row("response_item", payload))
    };
    let mut rows = vec![row("session_meta", json!({"id": "s", "cwd": "/app"}))];
    for (prompt, calls) in [("Test.", run("a", 0, GREEN)), ("Break it.", run("b", 1, RED))] {
        rows.push(said("user_message", prompt));
        rows.extend(calls);
        rows.push(said("agent_message", "There."));
    }
    rows.extend([said("user_message", "So?"), said("agent_message", "All tests pass.")]);
    let machine = Machine::new();
    assert_eq!(check(&machine, &rows)["action"], "steer");
    rows.insert(9, row("event_msg", json!({"type": "thread_rolled_back", "num_turns": 1})));
    assert_eq!(check(&machine, &rows)["action"], "pass");
}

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
    let workflow = Tool::Other { input: "{}".into() };
    let turns = machine.turns("s").prompt("Fix it.").call(
        Actor::Agent,
        "Workflow",
        workflow,
        Exit::Ok,
        "wf_1",
    );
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
    assert_eq!(
        machine.run_with(&["hook", "claude-code"], payload.to_string()).reply(),
        Value::Null
    );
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
