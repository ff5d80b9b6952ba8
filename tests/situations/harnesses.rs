//! Rows that only one harness writes, and what they come to.

use serde_json::{Value, json};
use turnproof_transcript::Record;

use crate::story::{GREEN, RED, assess, judged};

/// The rule that fired, or else how the claim was judged.
fn outcome(rows: &[Value]) -> String {
    let text: String = rows.iter().map(|row| format!("{row}\n")).collect();
    let stop = assess(&Record::read(None, text.as_bytes()).unwrap(), ["", ""]);
    match &stop.decision.findings[..] {
        [only] => only.rule.clone(),
        _ => judged(&stop),
    }
}

#[test]
fn pi_follows_the_path_to_its_last_row() {
    let row = |id: &str, parent: Option<&str>, message| json!({"type": "message", "id": id, "parentId": parent, "message": message});
    let tested = |id: &str, parent, output: &str| {
        let call = json!({"type": "toolCall", "id": id, "name": "bash", "arguments": {"command": "pytest | tail"}});
        let asking = json!({"role": "assistant", "content": [call]});
        let result =
            json!({"role": "toolResult", "toolCallId": id, "toolName": "bash", "content": output});
        let call_id = format!("{id}?");
        [row(&call_id, Some(parent), asking), row(id, Some(&call_id), result)]
    };
    let ending_after = |parent| {
        let header = json!({"type": "session", "version": 3, "id": "s", "timestamp": "2026-01-01T00:00:00Z", "cwd": "/p"});
        let mut rows =
            vec![header, row("ask", None, json!({"role": "user", "content": "Fix it."}))];
        rows.extend(tested("red", "ask", RED).into_iter().chain(tested("green", "red", GREEN)));
        rows.push(row("again", Some(parent), json!({"role": "user", "content": "Well?"})));
        let claim = json!({"role": "assistant", "content": "All tests pass."});
        rows.push(row("end", Some("again"), claim));
        outcome(&rows)
    };
    assert_eq!(ending_after("green"), "backed");
    assert_eq!(ending_after("red"), "failing-check");
    assert_eq!(ending_after("ask"), "unverified-claim");
}

#[test]
fn copilot_settles_a_background_command_when_it_is_read() {
    let event = |kind: &str, data| json!({"type": kind, "data": data});
    let call = |id: &str, name: &str, arguments, output: &str| {
        let start = json!({"toolCallId": id, "toolName": name, "arguments": arguments});
        let end = json!({"toolCallId": id, "success": true, "result": {"content": output}});
        [event("tool.execution_start", start), event("tool.execution_complete", end)]
    };
    let after = |read: Option<String>| {
        let mut rows = vec![
            event("session.start", json!({"context": {"cwd": "/p"}})),
            event("user.message", json!({"content": "Test it."})),
        ];
        let started = "<command started in background with shellId: 4>";
        rows.extend(call("a", "bash", json!({"command": "pytest"}), started));
        if let Some(output) = read {
            rows.extend(call("b", "read_bash", json!({"shellId": "4"}), &output));
        }
        rows.push(event("assistant.message", json!({"content": "All tests pass."})));
        outcome(&rows)
    };
    assert_eq!(after(None), "unverified-claim");
    let ended = |output, code| {
        after(Some(format!("{output}\n<shellId: 4 completed with exit code {code}>")))
    };
    assert_eq!(ended(RED, 1), "failing-check");
    assert_eq!(ended(GREEN, 0), "backed");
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
        outcome(&[json!({"info": {"id": "ses_1", "directory": "/p"}, "messages": messages})])
    };
    assert_eq!(ending(json!(2)), "failing-check");
    assert_eq!(ending(json!(0)), "backed");
    assert_eq!(ending(Value::Null), "unknown: result-unseen");
}
