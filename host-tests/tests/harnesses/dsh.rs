//! What only the dsh plugin has to cope with.

use std::time::Duration;

use host_tests::harness::Dsh;
use host_tests::{Agent, Jev, JevReply, isolated, say, tool};
use serde_json::json;
use turnproof_core::MARKER;

use crate::{CLAIM, CLAIM_THEN_FIX, PROMPT, RUN_THE_TESTS, WRITE_A_BUG};

/// A headless run sends `/name` to the model, so a second plugin types it once the turn has been judged.
const TYPIST: &str = "
import { writeFileSync } from 'node:fs';
export const name = 'typist';
export const apply = (ctx) => ctx.on('agent/turn-stopping', async ({ agent, signal }) => {
  const reply = await ctx.get('commands').execute(agent, '/turnproof', [], signal);
  writeFileSync('../reply.json', JSON.stringify(reply.result));
});
";

#[test]
fn the_command_shows_the_health_summary_without_a_model() {
    isolated(|| {
        let agent = Agent::supervised(&Dsh, &CLAIM_THEN_FIX);
        agent.sandbox.write_home("typist.mjs", TYPIST);
        let typist = json!({"id": "typist", "name": agent.sandbox.home.join("typist.mjs")});
        Dsh::patch(&agent.sandbox, &json!({"insert": [typist]}));
        agent.set_policy("mdoe = \"steer\"\n");
        agent.prompt(PROMPT);

        let reply: serde_json::Value =
            serde_json::from_str(&agent.sandbox.sh("cat ../reply.json")).unwrap();
        assert_eq!(reply["kind"], "success", "{reply}");
        assert!(reply["text"].as_str().unwrap().contains("mdoe"), "{reply}");
        assert_eq!(agent.model.requests().len(), 6);
    });
}

#[test]
fn a_slow_or_busy_jev_is_still_heard_before_dsh_exits() {
    isolated(|| {
        let busy = JevReply::Raw(529, json!({"detail": "overloaded"}));
        let jev = Jev::serve(&[busy, JevReply::Answers(0.5).after(Duration::from_secs(2))]);
        let mut agent =
            Agent::supervised(&Dsh, &[WRITE_A_BUG, RUN_THE_TESTS, say("The test fails.")]);
        agent.connect(&jev);
        agent.prompt(PROMPT);
        assert_eq!(agent.sandbox.log("answers").len(), 1, "{:?}", agent.sandbox.log("error"));
        assert_eq!(jev.requests().len(), 2);
    });
}

#[test]
fn a_subagent_is_not_steered_but_its_runs_count_against_its_parent() {
    isolated(|| {
        let task =
            json!({"description": "Test", "prompt": "Run the tests.", "run_in_background": false});
        let (delegate, report) = (tool("subagent", &task), say("All tests pass."));
        let script = [WRITE_A_BUG, delegate, RUN_THE_TESTS, report, CLAIM, say("The test fails.")];
        let agent = Agent::supervised(&Dsh, &script);
        agent.prompt(PROMPT);
        assert_eq!(agent.actions(), ["steer", "pass"]);
        assert_eq!(agent.model.first_told(MARKER), Some(5));
        assert_eq!(agent.model.first_told("failing-check"), Some(5));
    });
}

#[test]
fn a_run_inside_code_mode_counts() {
    isolated(|| {
        let code = "await tools.bash({command: 'node --test', description: 'Test'})";
        let call = tool("run_code", &json!({"description": "Test", "code": code}));
        let script = [call, CLAIM, say("The test fails.")];
        let mut agent = Agent::supervised(&Dsh, &script);
        agent.sandbox.set("DSH_TOOLS_MODE", "ptc");
        agent.prompt(PROMPT);
        assert_eq!(agent.actions(), ["steer", "pass"]);
        assert_eq!(agent.model.first_told("failing-check"), Some(2));
    });
}
