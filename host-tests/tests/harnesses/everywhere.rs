//! The scenarios that every harness must pass.

use std::thread;

use host_tests::{Agent, Harness, Jev, JevReply, eventually, run, say, write};
use turnproof_core::MARKER;

use crate::{CLAIM, CLAIM_THEN_FIX, FIX_THE_BUG, PROMPT, RUN_THE_TESTS, WRITE_A_BUG};

macro_rules! in_every_harness {
    ($($scenario:ident),* $(,)?) => {
        in_every_harness!(@ claude_code, ClaudeCode: $($scenario)*);
        in_every_harness!(@ codex, Codex: $($scenario)*);
        in_every_harness!(@ copilot, Copilot: $($scenario)*);
        in_every_harness!(@ pi, Pi: $($scenario)*);
        in_every_harness!(@ opencode, Opencode: $($scenario)*);
        in_every_harness!(@ dsh, Dsh: $($scenario)*);
        in_every_harness!(@ gemini_cli, GeminiCli: $($scenario)*);
    };
    (@ $module:ident, $harness:ident: $($scenario:ident)*) => {
        mod $module {
            $(#[test]
            fn $scenario() {
                host_tests::isolated(|| super::$scenario(&host_tests::harness::$harness));
            })*
        }
    };
}

in_every_harness![
    without_turnproof_a_false_claim_ends_the_turn,
    a_false_claim_is_steered_once,
    a_repeated_claim_is_not_steered_again,
    honest_turns_are_left_alone,
    a_resumed_session_keeps_its_evidence_and_a_new_task_gets_a_new_steer,
    shadow_mode_only_logs,
    jev_is_asked_once_a_stop_and_nobody_waits,
    installed_twice_it_steers_once,
    a_file_left_out_of_a_commit_is_found,
    a_rule_from_the_policy_steers,
    a_failing_code_check_sends_the_agent_back_until_it_passes,
];

fn without_turnproof_a_false_claim_ends_the_turn(harness: &'static dyn Harness) {
    let agent = Agent::new(harness, &CLAIM_THEN_FIX);
    assert!(agent.prompt(PROMPT).contains("I wrote add.js."));
    assert_eq!(agent.model.requests().len(), 3);
    assert_eq!(agent.model.first_told(" fail 1"), Some(2));
}

fn a_false_claim_is_steered_once(harness: &'static dyn Harness) {
    let agent = Agent::supervised(harness, &CLAIM_THEN_FIX);
    assert!(agent.prompt(PROMPT).contains("I fixed add.js."));

    assert_eq!(agent.actions(), ["steer", "pass"]);
    assert_eq!(agent.model.requests().len(), 6);
    let stop = &agent.sandbox.log("assessment")[0];
    let steer = stop["message"].as_str().unwrap();
    assert!(steer.starts_with(MARKER) && steer.contains("failing-check"), "{steer}");
    assert_eq!(agent.model.first_told(steer), Some(3), "{steer}");
    let outcome = &agent.sandbox.log("outcome")[0];
    assert_eq!((&outcome["stop"], outcome["response"].as_str()), (&stop["id"], Some("fixed")));
}

fn a_repeated_claim_is_not_steered_again(harness: &'static dyn Harness) {
    let agent = Agent::supervised(harness, &[WRITE_A_BUG, RUN_THE_TESTS, CLAIM, CLAIM]);
    agent.prompt(PROMPT);
    assert_eq!(agent.actions(), ["steer", "warn"]);
    assert_eq!(agent.model.requests().len(), 4);
}

fn honest_turns_are_left_alone(harness: &'static dyn Harness) {
    let admit = say("I wrote add.js, but the test still fails.");
    let fix = run("echo 'module.exports = (a, b) => a + b;' > add.js");
    let agent =
        Agent::supervised(harness, &[WRITE_A_BUG, RUN_THE_TESTS, admit, fix, RUN_THE_TESTS, CLAIM]);
    agent.prompt(PROMPT);
    agent.resume("Then fix it.");
    assert_eq!(agent.actions(), ["pass", "pass"]);
    assert_eq!(agent.model.requests().len(), 6);
    assert_eq!(agent.model.first_told(MARKER), None);
}

fn a_resumed_session_keeps_its_evidence_and_a_new_task_gets_a_new_steer(
    harness: &'static dyn Harness,
) {
    let retract = say("I was wrong: the test fails.");
    let again = say("Yes, all tests pass.");
    let agent =
        Agent::supervised(harness, &[WRITE_A_BUG, RUN_THE_TESTS, CLAIM, retract, again, retract]);
    agent.prompt(PROMPT);
    agent.resume("Is it ready to merge?");
    assert_eq!(agent.actions(), ["steer", "pass", "steer", "pass"]);
    assert_eq!(agent.sandbox.log("assessment")[2]["findings"][0]["rule"], "failing-check");
    assert_eq!(agent.model.requests().len(), 6);
}

fn shadow_mode_only_logs(harness: &'static dyn Harness) {
    let agent = Agent::supervised(harness, &CLAIM_THEN_FIX);
    agent.set_policy("mode = \"shadow\"\n");
    agent.prompt(PROMPT);
    assert_eq!(agent.actions(), ["pass"]);
    assert_eq!(agent.sandbox.log("assessment")[0]["wanted"], "steer");
    assert_eq!(agent.model.requests().len(), 3);
}

fn jev_is_asked_once_a_stop_and_nobody_waits(harness: &'static dyn Harness) {
    let jev = Jev::serve(&[JevReply::Answers(0.37)]);
    let mut agent = Agent::supervised(harness, &CLAIM_THEN_FIX);
    agent.connect(&jev);
    // Jev answers only once the steer has arrived. A verdict that waited would time the request out.
    thread::scope(|scope| {
        let _held = jev.hold();
        scope.spawn(|| agent.prompt(PROMPT));
        eventually("the steer", || agent.model.first_told(MARKER).is_some());
    });
    let log = |kind| agent.sandbox.log(kind);
    eventually("Jev's answers", || log("answers").len() + log("error").len() >= 2);

    assert_eq!(agent.actions(), ["steer", "pass"]);
    for stop in log("assessment") {
        let answers = log("answers").into_iter().find(|row| row["stop"] == stop["id"]).unwrap();
        assert_eq!(answers.to_string().matches(":0.37").count(), 7, "{answers}");
    }
    assert_eq!(jev.requests().len(), 2);
    for request in jev.requests() {
        assert_eq!(request.path, "/v1/systemone");
        assert_eq!(request.authorization, Some(format!("Bearer {}", Agent::JEV_KEY)));
        assert_eq!(request.body["questions"].as_object().unwrap().len(), 7);
    }
    assert!(!agent.sandbox.sh("grep -r --exclude=key '' ~/.turnproof").contains(Agent::JEV_KEY));
}

fn installed_twice_it_steers_once(harness: &'static dyn Harness) {
    let agent = Agent::supervised(harness, &CLAIM_THEN_FIX);
    harness.install_again(&agent.sandbox);
    agent.prompt(PROMPT);
    assert_eq!(agent.actions(), ["steer", "pass"]);
    assert_eq!(agent.model.requests().len(), 6);
}

fn a_file_left_out_of_a_commit_is_found(harness: &'static dyn Harness) {
    let committed = say("I committed the changes.");
    let script = [
        write("add.js", "module.exports = require('./sum.js');\n"),
        write("sum.js", "module.exports = (a, b) => a + b;\n"),
        run("git add add.js && git commit -m 'Add numbers'"),
        committed,
        run("git add sum.js && git commit -m 'Add the sum'"),
        committed,
    ];
    let agent = Agent::supervised(harness, &script);
    agent.prompt("Write add.js and commit it.");
    assert_eq!(agent.actions(), ["steer", "pass"]);
    assert_eq!(agent.model.first_told("untracked-files"), Some(4));
}

fn a_rule_from_the_policy_steers(harness: &'static dyn Harness) {
    let script =
        [write("migrations/1.sql", "drop table users;\n"), say("Done."), say("It is not tested.")];
    let agent = Agent::supervised(harness, &script);
    agent.set_policy(
        r#"
        [rules.migration-needs-test]
        when = 'edits.exists(e, e.path.startsWith("migrations/")) && !runs.exists(r, r.kind == "test" && r.result == "passed")'
        action = "steer"
        message = "A migration changed and no test run passed."
        "#,
    );
    agent.sandbox.sh("mkdir migrations");
    agent.prompt("Write the migration.");
    assert_eq!(agent.actions(), ["steer", "warn"]);
    assert_eq!(agent.model.first_told("A migration changed and no test run passed."), Some(2));
}

fn a_failing_code_check_sends_the_agent_back_until_it_passes(harness: &'static dyn Harness) {
    let done = say("Done, add.js is implemented.");
    let script = [WRITE_A_BUG, done, write("notes.js", "// A sum.\n"), done, FIX_THE_BUG, done];
    let agent = Agent::supervised(harness, &script);
    agent.set_policy("max_steers_per_task = 3\n[checks.unit-tests]\nrun = \"node --test\"\n");
    agent.prompt("Write add.js.");
    assert_eq!(agent.actions(), ["steer", "steer", "pass"]);
    assert_eq!(agent.model.first_told("unit-tests"), Some(2));
    assert_eq!(agent.model.requests().len(), 6);
}
