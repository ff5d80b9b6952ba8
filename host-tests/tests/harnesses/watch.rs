//! The loop watch inside the real harnesses.

use host_tests::harness::{ClaudeCode, Dsh};
use host_tests::{
    Agent, Harness, Jev, JevReply, Move, built, eventually, isolated, run, say, write,
};
use serde_json::Value;

use crate::setup::install_again;
use crate::{CLAIM, PROMPT, RUN_THE_TESTS as TEST};

in_harnesses!(a_loop_is_caught: ClaudeCode, Codex, Dsh, GeminiCli);
in_both_hosts![installed_twice_it_sends_one_note, jev_warns_the_person_and_never_reaches_the_agent];

/// Claude Code writes its transcript about a tenth of a second late. A real model takes longer than
/// that to answer and the scripted one does not, so each run of the tests is made to take a while.
const WRITE_A_BUG: Move =
    write("add.js", "module.exports = (a, b) => a - b;\nsetTimeout(() => {}, 500);\n");
const NOTE: &str = "[turnproof] watch.repeat";

/// The third failure is step 3, so request 4 is the one to carry the note.
const LOOP: [Move; 7] = [WRITE_A_BUG, TEST, TEST, TEST, TEST, CLAIM, CLAIM];

fn watched(harness: &'static dyn Harness, script: &[Move]) -> Agent {
    let agent = Agent::supervised(harness, script);
    if harness.name() == "dsh" {
        agent.set_policy("[watch]\n");
    } else {
        agent.sandbox.turnproof(&["install", harness.name(), "--watch"]);
    }
    agent
}

fn alarms(agent: &Agent) -> Vec<(Value, Value)> {
    let rows = agent.sandbox.log("watch").into_iter();
    rows.map(|row| (row["findings"][0]["rule"].clone(), row["action"].clone())).collect()
}

fn notes_in_last_request(agent: &Agent) -> usize {
    agent.model.requests().last().unwrap().to_string().matches(NOTE).count()
}

/// The note arrives at once, and a false claim after it still gets one steer. The transcript alone
/// shows that both are spent.
fn a_loop_is_caught(harness: &'static dyn Harness) {
    let agent = watched(harness, &LOOP);
    agent.prompt(PROMPT);
    assert_eq!(agent.model.first_told(NOTE), Some(4));
    assert_eq!(notes_in_last_request(&agent), 1);
    assert_eq!(alarms(&agent), [("watch.repeat".into(), "steer".into())]);
    assert_eq!(agent.actions(), ["steer", "warn"]);

    let stop = &agent.sandbox.log("assessment")[0];
    let transcript = stop["transcript"].as_str().unwrap();
    assert_eq!(agent.check(transcript), "warn");
    let checked = agent.sandbox.command(built::turnproof()).args(["check", transcript]).output();
    assert_eq!(checked.unwrap().status.code(), Some(1));
    let calls = stop["facts"]["calls"].as_array().unwrap();
    assert_eq!(calls.iter().filter(|call| call["result"] == "failed").count(), 4);
}

/// Its transcript is written late there, and the pipe makes each failure a success.
#[test]
fn interactive_claude_code_is_caught_looping_behind_a_pipe() {
    isolated(|| {
        let piped = run("node --test 2>&1 | tail -60");
        let script = [WRITE_A_BUG, piped, piped, piped, say("The test still fails.")];
        let agent = watched(&ClaudeCode, &script);
        let terminal = ClaudeCode::interactive(&agent.sandbox);
        terminal.enter(PROMPT);
        eventually("the stop", || !agent.sandbox.log("assessment").is_empty());
        assert_eq!(agent.model.first_told(NOTE), Some(4));
    });
}

fn installed_twice_it_sends_one_note(harness: &'static dyn Harness) {
    let agent = watched(harness, &LOOP);
    install_again(&agent, harness, &["--watch"]);
    agent.set_policy("max_steers_per_task = 3\n[watch]\n");
    agent.prompt(PROMPT);
    assert_eq!((notes_in_last_request(&agent), alarms(&agent).len()), (1, 1));
}

#[test]
fn dsh_is_not_watched_unless_the_policy_says_so() {
    isolated(|| {
        let agent = Agent::supervised(&Dsh, &LOOP);
        agent.set_policy("max_steers_per_task = 1\n");
        agent.prompt(PROMPT);
        assert_eq!((agent.model.first_told(NOTE), alarms(&agent).len()), (None, 0));
        assert_eq!(agent.actions()[0], "steer");
    });
}

fn jev_warns_the_person_and_never_reaches_the_agent(harness: &'static dyn Harness) {
    // The first step outlasts Claude Code's delay in writing the request to its transcript. The
    // last waits for Jev's answers about the steps before it.
    let script = [
        run("sleep 1; ls"),
        run("ls -a"),
        run(
            "until [ \"$(cat ~/.turnproof/log/* | grep -c '\"kind\":\"step\"')\" -ge 2 ]; do sleep 0.1; done",
        ),
        say("I looked around."),
    ];
    let jev = Jev::serve(&[JevReply::Answers(0.95)]);
    let mut agent = watched(harness, &script);
    agent.connect(&jev);
    agent.set_policy("[watch]\nmax_jev_calls = 2\n[watch.drift]\naction = \"warn\"\n");
    agent.prompt(PROMPT);

    let [alarm] = &agent.sandbox.log("watch")[..] else { panic!("not one alarm") };
    assert_eq!(alarm["findings"].as_array().unwrap().len(), 6);
    assert_eq!(alarm["action"], "warn");
    assert_eq!(agent.sandbox.log("step").len(), 2);
    assert_eq!(agent.model.first_told("[turnproof]"), None);
}
