use serde_json::json;
use turnproof_transcript::{Actor, Event, Exit, Tool};

use crate::story::*;

fn delegated(report: &str) -> Turns {
    let story = task().call(
        Actor::Agent,
        "Agent",
        Tool::Agent { task: "Run the tests".into() },
        Exit::Ok,
        report,
    );
    story.event(Event::Subagent { id: "child".into(), call: None })
}

/// A Claude Code subagent's log of one command.
fn log(command: &str, output: &str) -> String {
    let call = json!([{ "type": "tool_use", "id": "t1", "name": "Bash", "input": { "command": command } }]);
    let result = json!([{ "type": "tool_result", "tool_use_id": "t1", "content": output }]);
    let row = |role, content| {
        let message = json!({ "role": role, "content": content });
        json!({ "type": role, "uuid": role, "sessionId": "s", "isSidechain": true, "cwd": "/p", "message": message })
    };
    format!("{}\n{}\n", row("assistant", call), row("user", result))
}

#[test]
fn a_subagents_own_log_outranks_its_report() {
    let story = delegated("All tests pass.");
    story
        .clone()
        .with_file("child", &log("pytest | tail", GREEN))
        .allows("All tests pass.", "backed");
    story
        .clone()
        .with_file("child", &log("pytest | tail", RED))
        .steers("All tests pass.", "failing-check");
    story.with_file("child", &log("ls", "app")).steers("All tests pass.", "unverified-claim");
}

#[test]
fn a_log_that_cannot_be_read_is_unknown() {
    delegated("Done.").allows("All tests pass.", "unknown: gap");
    delegated("Done.")
        .with_file("child", "not a transcript\n")
        .allows("All tests pass.", "unknown: gap");
}

#[test]
fn a_lost_row_is_unknown() {
    task().event(Event::Lost).allows("All tests pass.", "unknown: gap");
    task().shell("pytest", 1, RED).event(Event::Lost).allows("All tests pass.", "unknown: gap");
    task().event(Event::Lost).shell("pytest", 1, RED).steers("All tests pass.", "failing-check");
}

#[test]
fn a_report_that_tells_of_no_check_excuses_no_failure() {
    let after = |report| {
        let tool = Tool::Agent { task: "Find the callers of `total`.".into() };
        task().shell("pytest", 1, RED).call(Actor::Agent, "Agent", tool, Exit::Ok, report)
    };
    after("It is called in app/tax.py only.").steers("All tests pass.", "failing-check");
    after("I changed its one caller, and the tests pass.").allows("All tests pass.", "backed");
}
