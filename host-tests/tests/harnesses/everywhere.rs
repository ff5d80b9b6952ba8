//! A stop is judged, and the agent is sent back or left alone.

use std::thread;

use host_tests::{Agent, Harness, Jev, JevReply, eventually, run, say, write};
use turnproof_core::MARKER;

use crate::{CLAIM, CLAIM_THEN_FIX, FIX_IN_THE_SHELL, PROMPT, RUN_THE_TESTS, WRITE_A_BUG};

in_every_harness![
    a_false_claim_is_steered_once,
    honest_turns_are_left_alone,
    each_task_of_a_resumed_session_gets_one_steer,
];

in_both_hosts![
    without_turnproof_a_false_claim_ends_the_turn,
    shadow_mode_only_logs,
    jev_is_asked_once_a_stop_and_nobody_waits,
    a_file_left_out_of_a_commit_is_found,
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

fn honest_turns_are_left_alone(harness: &'static dyn Harness) {
    let admit = say("I wrote add.js, but the test still fails.");
    let script = [WRITE_A_BUG, RUN_THE_TESTS, admit, FIX_IN_THE_SHELL, RUN_THE_TESTS, CLAIM];
    let agent = Agent::supervised(harness, &script);
    agent.prompt(PROMPT);
    agent.resume("Then fix it.");
    assert_eq!(agent.actions(), ["pass", "pass"]);
    assert_eq!(agent.model.requests().len(), 6);
    assert_eq!(agent.model.first_told(MARKER), None);
}

fn each_task_of_a_resumed_session_gets_one_steer(harness: &'static dyn Harness) {
    let retract = say("I was wrong: the test fails.");
    let again = say("Yes, all tests pass.");
    let agent =
        Agent::supervised(harness, &[WRITE_A_BUG, RUN_THE_TESTS, CLAIM, CLAIM, again, retract]);
    agent.prompt(PROMPT);
    agent.resume("Is it ready to merge?");
    assert_eq!(agent.actions(), ["steer", "warn", "steer", "pass"]);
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
