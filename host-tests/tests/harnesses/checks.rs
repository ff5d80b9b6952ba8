//! The project's own checks: which failures steer, slow suites, and sandboxes.

use host_tests::harness::{ClaudeCode, Codex, Dsh, Pi};
use host_tests::{Agent, Harness, Move, Sandbox, Terminal, eventually, isolated, say, write};
use serde_json::Value;

use crate::{FIX_THE_BUG, PROMPT, WRITE_A_BUG};

in_both_hosts![only_a_new_failure_steers];
in_harnesses!(an_unattended_run_waits_for_a_slow_suite: ClaudeCode, Pi);

const STEER: &str = "[turnproof] checks.tests";
const BREAK_THEN_FIX: [Move; 4] = [WRITE_A_BUG, say("Done."), FIX_THE_BUG, say("It adds now.")];

fn with_check(harness: &'static dyn Harness, run: &str, script: &[Move]) -> Agent {
    let agent = Agent::supervised(harness, script);
    agent.set_policy(&format!("[checks.tests]\nrun = '{run}'\n"));
    agent
}

/// One field of the check's result, at each stop.
fn results(agent: &Agent, field: &str) -> Vec<Value> {
    let stops = agent.sandbox.log("assessment");
    stops.iter().map(|stop| stop["facts"]["probes"]["ticks"][0][field].clone()).collect()
}

/// The first task leaves the baseline, in which only the test of `sub.js` fails.
fn only_a_new_failure_steers(harness: &'static dyn Harness) {
    let script = [
        write("mul.js", "module.exports = (a, b) => a * b;\n"),
        say("Done."),
        say("The test of sub.js failed before."),
        write("div.js", "module.exports = (a, b) => a / b;\n"),
        say("Done."),
        host_tests::run("sed -i.bak s/+/-/ add.js && rm add.js.bak"),
        say("Done."),
        say("I broke add.js."),
    ];
    let agent = with_check(harness, "node --test", &script);
    agent.sandbox.write_project("add.js", "module.exports = (a, b) => a + b;\n");
    let red = "require('node:test')('subtracts', () => require('./sub.js'));\n";
    agent.sandbox.write_project("sub.test.js", red);
    agent.sandbox.sh("git add . && git commit --quiet --message 'Add a red test'");
    for prompt in ["Write mul.js.", "Write div.js.", "Tidy add.js."] {
        agent.prompt(prompt);
    }
    assert_eq!(agent.actions()[2..4], ["pass", "steer"]);
    assert_eq!(results(&agent, "age")[2..4], ["old", "new"]);
    assert_eq!(agent.model.first_told("did not fail before this task"), Some(7));
}

/// The check does not end until the turn has.
fn a_slow_suite_wakes(harness: &'static dyn Harness, open: fn(&Sandbox) -> Terminal) {
    let run = "echo >> ../runs; until [ -e ../go ]; do sleep 0.05; done; node --test";
    let agent = with_check(harness, run, &BREAK_THEN_FIX);
    let terminal = open(&agent.sandbox);
    terminal.enter(PROMPT);
    terminal.wait_for("is still running");
    assert_eq!(agent.model.requests().len(), 2);
    agent.sandbox.sh("touch ../go");
    terminal.wait_for("It adds now.");
    eventually("the second stop", || agent.actions().len() == 2);
    assert_eq!(agent.model.first_told(STEER), Some(2));
    assert_eq!(results(&agent, "result"), ["failed", "passed"]);
    let stops = agent.sandbox.log("assessment");
    assert_eq!((&stops[1]["task"], &stops[1]["facts"]["steers"]), (&stops[0]["task"], &1.into()));
    assert_eq!(agent.sandbox.sh("cat ../runs"), "\n\n");
}

#[test]
fn a_slow_suite_wakes_claude_code() {
    isolated(|| a_slow_suite_wakes(&ClaudeCode, ClaudeCode::interactive));
}

#[test]
fn a_slow_suite_wakes_pi() {
    isolated(|| a_slow_suite_wakes(&Pi, Pi::interactive));
}

fn an_unattended_run_waits_for_a_slow_suite(harness: &'static dyn Harness) {
    let run = "[ -e ../once ] || sleep 3.2; touch ../once; node --test";
    assert!(with_check(harness, run, &BREAK_THEN_FIX).prompt(PROMPT).contains("It adds now."));
}

/// It passes whether or not it may write to the home, and leaves a file in the project.
const WRITE_OUTSIDE: &str = "touch ~/outside; touch inside";
const WRITE_ONE_FILE: [Move; 2] = [WRITE_A_BUG, say("Done.")];

#[track_caller]
fn assert_ran_in_the_sandbox(agent: &Agent) {
    assert_eq!(results(agent, "result"), ["passed"]);
    assert!(agent.sandbox.project.join("inside").exists());
    assert!(!agent.sandbox.home.join("outside").exists());
}

#[test]
fn codexs_sandbox_keeps_a_check_from_writing_outside_the_project() {
    isolated(|| {
        let agent = with_check(&Codex, WRITE_OUTSIDE, &WRITE_ONE_FILE);
        // Codex's configuration allows everything. Only the session's own flags are narrower.
        let without_tmp = "sandbox_workspace_write.exclude_slash_tmp=true";
        agent.prompt_with(PROMPT, &["--sandbox", "workspace-write", "--config", without_tmp]);
        assert_ran_in_the_sandbox(&agent);
    });
}

#[test]
fn dshs_sandbox_keeps_a_check_from_writing_outside_the_project() {
    isolated(|| {
        let mut agent = with_check(&Dsh, WRITE_OUTSIDE, &WRITE_ONE_FILE);
        agent.sandbox.set("DSH_PERMISSION_MODE", "workspace-write");
        // Codex brings along the `bwrap` program, which dsh needs.
        let vendor = host_tests::built::tool("harnesses/node_modules/@openai");
        let found = agent.sandbox.sh(&format!("find '{}' -name bwrap", vendor.display()));
        agent.sandbox.add_to_path(found.trim().trim_end_matches("bwrap").into());
        agent.prompt(PROMPT);
        assert_ran_in_the_sandbox(&agent);
    });
}
