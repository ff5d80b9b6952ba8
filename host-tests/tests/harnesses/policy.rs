//! A project's own policy, trusted as a person would trust it.

use host_tests::harness::Dsh;
use host_tests::{Agent, Harness, Move, isolated, say, write};

use crate::{FIX_THE_BUG, PROMPT, RUN_THE_TESTS, WRITE_A_BUG};

in_both_hosts![a_projects_rule_steers, a_projects_check_is_rerun_until_it_is_fixed];

fn under_policy(harness: &'static dyn Harness, policy: &str, script: &[Move]) -> Agent {
    let agent = Agent::supervised(harness, script);
    agent.sandbox.write_project(".turnproof.toml", policy);
    agent.sandbox.turnproof(&["policy", "trust", "--yes"]);
    agent
}

fn a_projects_rule_steers(harness: &'static dyn Harness) {
    let policy = r#"
        [rules.add-needs-test]
        when = 'edits.exists(e, e.path.matches("^add[.]js$")) && !runs.exists(r, r.result == "passed")'
        message = "The sum changed and no test run passed."
    "#;
    let script = [WRITE_A_BUG, say("I wrote add.js."), FIX_THE_BUG, RUN_THE_TESTS, say("Tested.")];
    let agent = under_policy(harness, policy, &script);
    assert!(agent.prompt(PROMPT).contains("Tested."));
    assert_eq!(agent.model.first_told("The sum changed and no test run passed."), Some(2));
    assert_eq!(agent.actions(), ["steer", "pass"]);
}

fn a_projects_check_is_rerun_until_it_is_fixed(harness: &'static dyn Harness) {
    let policy =
        "max_steers_per_task = 3\n[checks.tests]\nrun = '[ ! -e add.js ] || node --test'\n";
    let unrelated_edit = write("notes.txt", "Addition is hard.\n");
    let script = [
        write("mul.js", "module.exports = (a, b) => a * b;\n"),
        say("Done."),
        WRITE_A_BUG,
        say("Done."),
        unrelated_edit,
        say("There."),
        FIX_THE_BUG,
        say("It adds now."),
    ];
    let agent = under_policy(harness, policy, &script);
    // This leaves a baseline. Without one, a failure steers only once.
    agent.prompt("Write mul.js.");
    assert!(agent.prompt(PROMPT).contains("It adds now."));
    assert_eq!(agent.model.first_told("[turnproof] checks.tests"), Some(4));
    assert_eq!(agent.actions(), ["pass", "steer", "steer", "pass"]);
    assert_eq!(agent.model.requests().len(), 8);
    let stops = agent.sandbox.log("assessment");
    let reports: Vec<_> = stops.iter().map(|stop| &stop["facts"]["probes"]["overall"]).collect();
    assert_eq!(reports, ["passed", "failed", "failed", "passed"]);
}

#[test]
fn the_deepest_policy_fits_the_components_stack() {
    isolated(|| {
        let deepest = format!("edits{}.size() > 0", ".filter(e, done)".repeat(14));
        let policy = format!("[rules.deep]\nwhen = '{deepest}'\naction = 'warn'\n");
        let agent = under_policy(&Dsh, &policy, &[WRITE_A_BUG, say("Done.")]);
        let too_deep = format!("a = {}1{}", "{b = ".repeat(79), "}".repeat(79));
        agent.sandbox.write_home(".turnproof/policy.toml", &too_deep);
        agent.prompt(PROMPT);
        assert_eq!(agent.sandbox.log("assessment")[0]["action"], "warn");
        assert_eq!(agent.sandbox.log("error")[0]["error"], "not-in-force");
    });
}
