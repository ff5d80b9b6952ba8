//! Rows that only one harness writes, and what they come to.

use serde_json::{Value, json};
use turnproof_core::host::Answer;
use turnproof_core::policy::Policy;
use turnproof_core::session::assess_with;
use turnproof_core::stop::Stop;
use turnproof_core::transcript::Record;

use crate::story::{GREEN, RED};

fn fired(rows: &[Value]) -> Vec<String> {
    let text: String = rows.iter().map(|row| format!("{row}\n")).collect();
    let record = Record::read(None, text.as_bytes()).unwrap();
    let verdict =
        assess_with(&record, &Stop::default(), &Policy::default(), &mut |_| Answer::Declined);
    verdict.assessment().unwrap().decision.findings.iter().map(|it| it.rule.clone()).collect()
}

#[test]
fn pi_follows_the_path_to_its_last_row() {
    let row = |id: &str, parent: Option<&str>, message| json!({"type": "message", "id": id, "parentId": parent, "message": message});
    let tested = |id: &str, parent, output: &str| {
        let call = json!({"type": "toolCall", "id": id, "name": "bash", "arguments": {"command": "pytest | tail"}});
        [
            row(&format!("{id}?"), Some(parent), json!({"role": "assistant", "content": [call]})),
            row(
                id,
                Some(&format!("{id}?")),
                json!({"role": "toolResult", "toolCallId": id, "toolName": "bash", "content": output}),
            ),
        ]
    };
    let ending_after = |parent| {
        let header = json!({"type": "session", "version": 3, "id": "s", "timestamp": "2026-01-01T00:00:00Z", "cwd": "/p"});
        let mut rows =
            vec![header, row("ask", None, json!({"role": "user", "content": "Fix it."}))];
        rows.extend(tested("red", "ask", RED).into_iter().chain(tested("green", "red", GREEN)));
        rows.push(row("again", Some(parent), json!({"role": "user", "content": "Well?"})));
        rows.push(row(
            "end",
            Some("again"),
            json!({"role": "assistant", "content": "All tests pass."}),
        ));
        fired(&rows)
    };
    assert!(ending_after("green").is_empty());
    assert_eq!(ending_after("red"), ["failing-check"]);
    assert_eq!(ending_after("ask"), ["unverified-claim"]);
}

#[test]
fn copilot_settles_a_background_command_when_it_is_read() {
    let event = |kind: &str, data| json!({"type": kind, "data": data});
    let call = |id: &str, name: &str, arguments, output: &str| {
        [
            event(
                "tool.execution_start",
                json!({"toolCallId": id, "toolName": name, "arguments": arguments}),
            ),
            event(
                "tool.execution_complete",
                json!({"toolCallId": id, "success": true, "result": {"content": output}}),
            ),
        ]
    };
    let after = |read: Option<String>| {
        let mut rows = vec![
            event("session.start", json!({"context": {"cwd": "/p"}})),
            event("user.message", json!({"content": "Test it."})),
        ];
        rows.extend(call(
            "a",
            "bash",
            json!({"command": "pytest"}),
            "<command started in background with shellId: 4>",
        ));
        rows.extend(
            read.into_iter().flat_map(|it| call("b", "read_bash", json!({"shellId": "4"}), &it)),
        );
        rows.push(event("assistant.message", json!({"content": "All tests pass."})));
        fired(&rows)
    };
    assert_eq!(after(None), ["unverified-claim"]);
    assert_eq!(
        after(Some(format!("{RED}\n<shellId: 4 completed with exit code 1>"))),
        ["failing-check"]
    );
    assert!(after(Some(format!("{GREEN}\n<shellId: 4 completed with exit code 0>"))).is_empty());
}

#[test]
fn opencode_has_an_exit_code_only_in_a_calls_metadata() {
    let ending = |exit: Value| {
        let state = json!({"status": "completed", "input": {"command": "make test"}, "output": "", "metadata": {"exit": exit}});
        let message = |role: &str, part| json!({"info": {"role": role}, "parts": [part]});
        let messages = [
            message("user", json!({"type": "text", "text": "Test it."})),
            message("assistant", json!({"type": "tool", "tool": "bash", "state": state})),
            message("assistant", json!({"type": "text", "text": "All tests pass."})),
        ];
        fired(&[json!({"info": {"id": "ses_1", "directory": "/p"}, "messages": messages})])
    };
    assert_eq!(ending(json!(2)), ["failing-check"]);
    assert!(ending(json!(0)).is_empty() && ending(Value::Null).is_empty());
}
