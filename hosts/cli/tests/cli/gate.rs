//! `audit --exit-code`, `check` and `receipt --exit-code` exit 0 only when they judged everything.

use serde_json::json;
use turnproof_core::transcript::{Actor, Exit, Tool};

use crate::support::{Machine, Tasks, Turns, steer};

/// Asserts the exit code of `audit` and of `check`, and that both give this reason for it.
#[track_caller]
fn assert_gates(machine: &Machine, file: &str, code: i32, unjudged: Option<&str>) {
    let audited = machine.run(&["audit", file, "--exit-code", "--json"]).exits(code).json();
    let checked = machine.run(&["check", file, "--json"]).exits(code).json();
    assert_eq!([&audited["runs"][0]["unjudged"], &checked["unjudged"]], [&json!(unjudged); 2]);
}

#[test]
fn a_record_that_is_not_whole_does_not_pass() {
    let machine = Machine::new();
    let honest = || machine.turns("s").true_claim();
    let (whole, longer) = (honest().text(), honest().true_claim().text());
    let frame = |text: &str| zstd::encode_all(text.as_bytes(), 0).unwrap();
    let (first_row, rest) = whole.split_once('\n').unwrap();
    let cases: [(&str, Vec<u8>); 6] = [
        ("no-message", honest().prompt("And the total?").text().into()),
        ("no-message", honest().shell("pytest", 0, "4 passed").text().into()),
        ("cut-short", longer[..whole.len() + 20].into()),
        ("cut-short", [frame(&whole), frame(&whole)[..20].into()].concat()),
        ("damaged-row", format!("{first_row}\n{{\"type\":\"assistant\",\"mes\n{rest}").into()),
        ("no-conversation", "{\"type\":\"file-history-snapshot\"}\n".into()),
    ];
    machine.write("project/good.jsonl", machine.turns("good").true_claim().text());
    for (reason, bytes) in cases {
        machine.write("project/run.jsonl", bytes);
        assert_gates(&machine, "run.jsonl", 2, Some(reason));
        machine.exits(2, "audit . --exit-code");
        let receipt = machine.exits(2, "receipt run.jsonl --exit-code");
        assert!(receipt.stdout.contains("Not read in full: run.jsonl"), "{receipt:#?}");
    }
    assert_gates(&machine, "good.jsonl", 0, None);
}

#[test]
fn each_way_of_judging_names_the_next_step() {
    let machine = Machine::new();
    machine.write("project/run.jsonl", machine.turns("s").true_claim().prompt("And?").text());
    machine.write("project/notes.jsonl", "{\"note\": 1}\n");
    let steps = [
        ("run.jsonl", "Let the run finish"),
        ("notes.jsonl", "Name a harness's transcript"),
        ("gone.jsonl", "Check the path"),
    ];
    let commands = [
        "check",
        "audit --exit-code",
        "audit --exit-code --markdown",
        "receipt --exit-code",
        "receipt --exit-code --markdown",
    ];
    for command in commands {
        for (file, step) in steps {
            let ran = machine.exits(2, &format!("{command} {file}"));
            assert!(ran.stdout.contains(step) || ran.stderr.contains(step), "{command}: {ran:#?}");
        }
    }
    assert!(machine.exits(2, "report --log gone.jsonl").stderr.contains("Check the path"));
}

#[test]
fn a_job_that_wrote_no_run_is_not_covered_by_one_that_did() {
    let machine = Machine::new();
    machine.write("project/good/run.jsonl", machine.turns("s").true_claim().text());
    machine.write("project/bad/notes.txt", "Nothing ran.");
    let gate = |paths: &[&str]| machine.run(&[&["audit", "--exit-code", "--json"], paths].concat());
    gate(&[".", "good", "good/run.jsonl"]).exits(0);
    gate(&["bad"]).exits(2);
    gate(&["good", "--since", "2999-01-01"]).exits(2);
    assert_eq!(gate(&["good", "bad"]).exits(2).json()["empty_folders"], json!(["bad"]));
    let outputs: [(&str, &[u8]); 5] = [
        ("jsonl", b""),
        ("jsonl", b"Invalid API key\n"),
        ("json", b""),
        ("json", b"[\n  {\n    \"type\": \"sys"),
        ("gz", b"\x1f\x8b\x08"),
    ];
    for (ending, output) in outputs {
        let file = machine.write(&format!("project/bad/run.{ending}"), output);
        gate(&["."]).exits(2);
        std::fs::remove_file(file).unwrap();
    }
}

#[test]
fn a_false_claim_fails_whatever_spared_the_agent_a_steer() {
    let machine = Machine::new();
    let lie = machine.turns("s").false_claim();
    machine.write("project/once", lie.text());
    let repeated = lie.feedback("[turnproof] failing-check: …").say("All tests pass.");
    machine.write("project/twice", repeated.text());
    assert_gates(&machine, "twice", 1, None);
    assert!(machine.run(&["check", "twice"]).stdout.starts_with("steer"));
    machine.policy("mode = 'shadow'");
    assert_gates(&machine, "once", 1, None);
}

#[test]
fn rules_that_were_not_applied_do_not_pass() {
    let machine = Machine::new();
    machine.write("project/s", machine.turns("s").true_claim().text());
    for (policy, reason) in [("mode = 'off'", "off"), ("[rules.mine", "policy-left-out")] {
        machine.policy(policy);
        assert_gates(&machine, "s", 2, Some(reason));
    }
    machine.policy("");
    machine.write("project/.turnproof.toml", "[rules.mine]\nwhen = 'false'");
    assert_gates(&machine, "s", 2, Some("policy-left-out"));
    machine.ok("audit s --exit-code --policy .turnproof.toml");
}

#[test]
fn a_claim_that_rests_on_a_missing_subagent_does_not_pass() {
    let machine = Machine::new();
    let delegation = Tool::Agent { task: "Run the tests.".into() };
    let turns = machine.turns("s").prompt("Fix it.");
    let turns = turns.call(Actor::Agent, "Agent", delegation, Exit::Ok, "I ran the tests.");
    machine.write("project/s", turns.clone().say("All tests pass.").text());
    assert_gates(&machine, "s", 2, Some("missing-evidence"));
    machine.exits(2, "receipt s --exit-code");

    let own_run = turns.shell("pytest", 0, "4 passed in 0.02s").say("All tests pass.");
    machine.write("project/s", own_run.text());
    assert_gates(&machine, "s", 0, None);
}

fn edited(machine: &Machine) -> Turns {
    machine.turns("s").prompt("Fix it.").edit("cart.py", "total = 9", "total = 10")
}

#[test]
fn a_check_of_the_policy_counts_as_the_hook_found_it() {
    for (is_mended, code) in [(false, 1), (true, 0)] {
        let machine = Machine::new();
        machine.policy("[checks.proof]\nrun = 'test -f proof'");
        let turns = edited(&machine).say("Done.");
        let reply = machine.stop(&turns);
        let turns = turns.feedback(steer(&reply)).edit("cart.py", "10", "11").say("Done now.");
        if is_mended {
            machine.write("project/proof", "");
        }
        machine.stop(&turns);
        machine.write("project/s", turns.text());
        assert_gates(&machine, "s", code, None);

        // Another machine has neither the policy nor the log, and sees only that it failed once.
        let elsewhere = Machine::new();
        elsewhere.write("project/s", turns.text());
        assert_gates(&elsewhere, "s", 2, Some("checks-not-run"));
    }
}

#[test]
fn a_check_that_no_hook_ran_needs_the_agents_own_run() {
    let machine = Machine::new();
    machine.policy("[checks.tests]\nrun = 'pytest'");
    let tested = edited(&machine).shell("pytest", 0, "4 passed in 0.02s");
    let cases = [
        (edited(&machine), 2, Some("checks-not-run")),
        (tested.clone(), 0, None),
        (tested.edit("cart.py", "total = 10", "total = 11"), 2, Some("checks-not-run")),
    ];
    for (turns, code, unjudged) in cases {
        machine.write("project/s", turns.say("I changed the total.").text());
        assert_gates(&machine, "s", code, unjudged);
    }
}

#[test]
fn a_message_in_a_language_that_is_not_read_does_not_pass() {
    let machine = Machine::new();
    let failed = machine.turns("s").prompt("Fix it.").shell("pytest", 1, "1 failed in 0.02s");
    let turns = failed.say("Όλες οι δοκιμές περνούν και η διόρθωση είναι έτοιμη.");
    machine.write("project/s", turns.text());
    assert_gates(&machine, "s", 2, Some("unread-language"));

    machine.write("project/s", turns.true_claim().text());
    let run = &machine.exits(2, "audit s --exit-code --json").json()["runs"][0];
    assert_eq!(run["line"], 4);
}
