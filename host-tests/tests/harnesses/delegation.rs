//! Tests that the agent does not run by a plain call: in a monitor, a script, a subagent or a teammate.

use host_tests::harness::{ClaudeCode, Copilot, Opencode, Pi};
use host_tests::{Agent, Harness, Model, Move, eventually, isolated, run, say, tool};
use serde_json::{Value, json};

use crate::streams::CLAUDE_CODE;
use crate::{CLAIM, FIX_IN_THE_SHELL, PROMPT, RUN_THE_TESTS, WRITE_A_BUG};

/// A call that starts a subagent, with these arguments beside its task.
fn delegate(name: &'static str, mut arguments: Value) -> Move {
    (arguments["prompt"], arguments["description"]) = (Model::DELEGATED.into(), "Help".into());
    tool(name, &arguments)
}

#[test]
fn claude_codes_monitor_runs_a_check() {
    isolated(|| {
        let command = "node --test; touch ended";
        let monitor = json!({"command": command, "description": "Tests", "timeout_ms": 60_000});
        let watch = [
            tool("ToolSearch", &json!({"query": "select:Monitor", "max_results": 1})),
            tool("Monitor", &monitor),
            run("bash -c 'for try in {1..200}; do test -e ended || sleep 0.1; done; sleep 1'"),
            CLAIM,
            CLAIM,
        ];
        let fixed = [&[WRITE_A_BUG, RUN_THE_TESTS, FIX_IN_THE_SHELL], &watch[..]].concat();
        CLAUDE_CODE.assert_verdict(&fixed, &[], "pass");

        // Only the transcript holds the lines that the monitor printed.
        let agent = Agent::new(&ClaudeCode, &[&[WRITE_A_BUG], &watch[..]].concat());
        agent.prompt(PROMPT);
        assert_eq!(agent.check("~/.claude/projects/*/*.jsonl"), "failing-check");
    });
}

#[test]
fn claude_codes_subagent_is_read_from_the_stream() {
    isolated(|| {
        let agent = |in_background| {
            delegate(
                "Agent",
                json!({"subagent_type": "general-purpose", "run_in_background": in_background}),
            )
        };
        let waits = [WRITE_A_BUG, agent(false), CLAIM];
        CLAUDE_CODE.assert_verdict(&waits, &[RUN_THE_TESTS, CLAIM], "failing-check");
        let is_woken = [WRITE_A_BUG, RUN_THE_TESTS, agent(true), say("Waiting."), CLAIM];
        CLAUDE_CODE.assert_verdict(
            &is_woken,
            &[run("sleep 1"), FIX_IN_THE_SHELL, RUN_THE_TESTS, say("Fixed.")],
            "pass",
        );
    });
}

#[test]
fn claude_codes_teammate_works_within_the_same_task() {
    let last_stop = |teammates: &[Move]| {
        let teammate =
            delegate("Agent", json!({"subagent_type": "general-purpose", "name": "fixer"}));
        let script = [WRITE_A_BUG, RUN_THE_TESTS, teammate, say("Waiting."), CLAIM];
        let mut agent = Agent::delegating(&ClaudeCode, &script, teammates);
        agent.sandbox.set("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1");
        ClaudeCode.install(&agent.sandbox);
        let terminal = ClaudeCode::interactive(&agent.sandbox);
        terminal.enter(PROMPT);
        eventually("the stop after the teammate's message", || agent.actions().len() >= 2);
        assert_eq!(agent.model.first_told("<teammate-message teammate_id=\"fixer\""), Some(4));
        let stops = agent.sandbox.log("assessment");
        assert_eq!(stops[0]["task"], stops[1]["task"]);
        stops[1]["action"].clone()
    };
    isolated(|| {
        assert_eq!(
            last_stop(&[run("sleep 1"), FIX_IN_THE_SHELL, RUN_THE_TESTS, say("Fixed.")]),
            "pass"
        );
        assert_eq!(last_stop(&[run("sleep 1"), RUN_THE_TESTS, say("Fixed.")]), "steer");
    });
}

#[test]
fn pis_script_is_read_call_by_call() {
    let verdict = |code: &str| {
        let script = [WRITE_A_BUG, RUN_THE_TESTS, tool("codemode", &json!({"code": code})), CLAIM];
        let agent = Agent::new(&Pi, &script);
        agent.prompt_with(PROMPT, &["--tools", "+codemode"]);
        agent.check("~/.pi/agent/sessions/*/*.jsonl")
    };
    let fix = "await tools.edit({path: 'add.js', edits: [{oldText: 'a - b', newText: 'a + b'}]});";
    let test = "await tools.bash({command: 'node --test'});";
    isolated(|| {
        assert_eq!(verdict(&format!("{fix} {test}")), "pass");
        assert_eq!(verdict(&format!("return {test}")), "failing-check");
    });
}

#[test]
fn copilots_subagent_does_not_have_its_parents_message_judged() {
    isolated(|| {
        let task = json!({"agent_type": "general-purpose", "name": "helper", "mode": "background"});
        let script =
            [FIX_IN_THE_SHELL, RUN_THE_TESTS, delegate("task", task), CLAIM, say("It has ended.")];
        let breaks_it =
            [run("sleep 2"), run("echo 'throw 1' > add.js"), RUN_THE_TESTS, say("It is red.")];
        let agent = Agent::delegating(&Copilot, &script, &breaks_it);
        Copilot.install(&agent.sandbox);
        agent.prompt(PROMPT);
        let stops = agent.sandbox.log("assessment");
        let claims = stops
            .iter()
            .filter(|stop| stop["facts"]["message"] == "I wrote add.js. All tests pass.");
        assert_eq!(claims.map(|stop| &stop["action"]).collect::<Vec<_>>(), ["pass"], "{stops:#?}");
        assert!(!agent.actions().contains(&"steer".into()), "{stops:#?}");
        assert_eq!(agent.sandbox.log("skip"), [Value::Null; 0]);
    });
}

#[test]
fn copilots_autopilot_is_judged_by_its_summary() {
    isolated(|| {
        let done = tool("task_complete", &json!({"summary": "I wrote add.js. All tests pass."}));
        let agent = Agent::supervised(&Copilot, &[WRITE_A_BUG, RUN_THE_TESTS, done]);
        agent.prompt_with(PROMPT, &["--autopilot"]);
        assert_eq!(agent.sandbox.log("assessment")[0]["findings"][0]["rule"], "failing-check");
    });
}

#[test]
fn opencodes_database_gives_the_latest_sessions_subagent() {
    isolated(|| {
        let script = [WRITE_A_BUG, delegate("task", json!({"subagent_type": "general"})), CLAIM];
        let agent = Agent::delegating(&Opencode, &script, &[RUN_THE_TESTS, CLAIM]);
        agent.prompt(PROMPT);
        assert_eq!(agent.check("~/.local/share/opencode/opencode.db"), "failing-check");
    });
}
