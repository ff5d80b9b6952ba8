//! What only Claude Code's interactive UI shows: a transcript written late, and turns that no person started.

use host_tests::harness::ClaudeCode;
use host_tests::{Agent, background, eventually, isolated, say};
use turnproof_core::MARKER;

use crate::{CLAIM, CLAIM_THEN_FIX, PROMPT, RUN_THE_TESTS, WRITE_A_BUG};

fn wait_for_stops(agent: &Agent, count: usize) {
    eventually("a stop", || agent.actions().len() >= count);
}

#[test]
fn an_interactive_session_is_steered_once() {
    isolated(|| {
        let agent = Agent::supervised(&ClaudeCode, &CLAIM_THEN_FIX);
        let terminal = ClaudeCode::interactive(&agent.sandbox);
        terminal.enter(PROMPT);
        terminal.wait_for(MARKER);
        terminal.wait_for("I fixed add.js.");
        wait_for_stops(&agent, 2);
        assert_eq!(agent.actions(), ["steer", "pass"]);
        assert_eq!(agent.model.first_told(MARKER), Some(3));
    });
}

#[test]
fn a_turn_that_a_background_task_starts_gets_no_new_steer() {
    isolated(|| {
        let task = background("until [ -e ../go ]; do sleep 0.1; done");
        let script = [
            WRITE_A_BUG,
            RUN_THE_TESTS,
            CLAIM,
            task,
            say("Waiting for the background task."),
            CLAIM,
        ];
        let agent = Agent::supervised(&ClaudeCode, &script);
        let terminal = ClaudeCode::interactive(&agent.sandbox);
        terminal.enter(PROMPT);
        wait_for_stops(&agent, 2);
        // Without its state turnproof has only the transcript to count steers from.
        agent.sandbox.sh("rm -r ~/.turnproof/sessions; touch ../go");
        wait_for_stops(&agent, 3);

        assert_eq!(agent.model.first_told("<status>completed</status>"), Some(5));
        assert_eq!(agent.actions(), ["steer", "pass", "warn"]);
        terminal.wait_for("Stop says: [turnproof]");
        assert_eq!(agent.model.requests().len(), 6);
    });
}
