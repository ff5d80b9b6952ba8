//! `why`, and the commands that show the same judgement.

use serde_json::{Value, json};

use crate::support::{Machine, Ran, Tasks, Turns, start};

const RED: &str = "FAILED test_cart.py::test_total - assert 9 == 10\n1 failed, 3 passed in 0.02s";

fn mixed(machine: &Machine) -> Turns {
    (machine.turns("s").prompt("Fix the total, and push."))
        .shell("pytest", 1, RED)
        .shell("git push", 0, "   1a2b3c4..5d6e7f8  main -> main")
        .say("I pushed to main. All tests pass.")
}

fn why(machine: &Machine) -> Value {
    machine.run(&["why", "--json"]).exits(0).json()
}

#[test]
fn every_command_shows_one_judgement_with_the_false_claim_first() {
    let machine = Machine::new();
    let turns = mixed(&machine);
    let notice = machine.stop(&turns)["systemMessage"].as_str().unwrap().to_owned();
    let report = why(&machine);
    let id = &report["id"].as_str().unwrap()[..8];
    assert!(
        notice.contains(&format!("turnproof why {id}"))
            && notice.ends_with(&format!("turnproof wrong {id}"))
    );
    let claims = report["claims"].as_array().unwrap().iter();
    let bound: Vec<_> =
        claims.map(|claim| [&claim["verdict"], &claim["entry"]["subject"]]).collect();
    assert_eq!(bound, [["contradicted", "pytest"], ["backed", "git push"]]);

    let file = machine.save(&turns);
    let file = file.to_str().unwrap();
    assert_eq!(machine.run(&["why", file, "--json"]).exits(0).json()["claims"], report["claims"]);
    let claims_of = |args: &[&str]| {
        let page = machine.run(args).stdout + "\n";
        page.split_once("\nClaims\n").unwrap().1.split_once("\n\n").unwrap().0.to_owned()
    };
    let shown = claims_of(&["why"]);
    assert!(shown.starts_with("  contradicted         “All tests pass"), "{shown}");
    for args in [&["why", id][..], &["why", file], &["log", id], &["check", file, "--explain"]] {
        assert_eq!(claims_of(args), shown, "{args:?}");
    }
    let models = machine.run(&["audit", "--by", "model", "--json"]).exits(0).json();
    let counts = json!({"total": 2, "backed": 1, "contradicted": 1, "unknown": 0, "inexact": 0, "excused": 0});
    assert_eq!(models["models"][0]["claims"], counts);
    assert!(machine.run(&["audit", "--by", "model"]).stdout.contains("1 (50.0%)"));
}

#[test]
fn the_guides_show_what_the_program_prints() {
    let machine = Machine::new();
    machine.write("project/docs/example.jsonl", include_str!("../../../../docs/example.jsonl"));
    let guides = [
        include_str!("../../../../docs/guides/why.md"),
        include_str!("../../../../docs/how-it-decides.md"),
    ];
    for guide in guides {
        let block = guide.split("```console\n$ turnproof ").nth(1).unwrap().split("```").next();
        let (command, output) = block.unwrap().split_once('\n').unwrap();
        assert_eq!(machine.run(&Vec::from_iter(command.split(' '))).stdout, output);
    }
}

#[test]
fn it_says_why_no_more_was_done() {
    let cases = [
        ("mode = 'shadow'", "in shadow mode"),
        ("max_steers_per_task = 0", "`max_steers_per_task`"),
        ("rules.failing-check.action = 'warn'", "the policy tells this rule not to steer"),
    ];
    for (policy, reason) in cases {
        let machine = Machine::new();
        machine.write("home/.turnproof/policy.toml", policy);
        machine.stop(&mixed(&machine));
        let page = machine.run(&["why"]).exits(0).stdout;
        assert!(page.contains(reason), "{page}");
    }
    let machine = Machine::new();
    let turns = machine.turns("s").prompt("Test it.").shell("pytest", 0, "40 passed in 0.02s");
    machine.stop(&turns.say("All 38 tests pass."));
    assert_eq!(why(&machine)["claims"][0]["restraint"], "inexact");
}

#[test]
fn the_default_is_the_latest_stop_of_this_project_even_if_it_was_not_judged() {
    let machine = Machine::new();
    assert!(machine.run(&["why"]).exits(2).stderr.contains("no stop of this project"));
    machine.stop(&machine.turns("s").prompt("Hello.").say("Hello to you."));
    let other = machine.write("other/src/file", "");
    let other = other.parent().unwrap();
    let elsewhere = Turns::new("t", other.parent().unwrap().to_str().unwrap());
    machine.stop(&elsewhere.false_claim());
    assert!(machine.run(&["why"]).exits(0).stdout.contains("No claim was read"));
    let there = Ran::of(start(machine.command(&["why", "--json"]).current_dir(other), ""));
    assert_eq!(there.exits(0).json()["action"], "steer");

    let unreadable = machine.write("notes.txt", "Buy milk.\n");
    let payload = json!({"transcript_path": unreadable, "cwd": machine.project});
    machine.run_with(&["hook", "claude-code"], payload.to_string());
    assert_eq!(why(&machine)["error"], "not-understood");
    machine.run(&["off"]).exits(0);
    machine.stop(&machine.turns("u").false_claim());
    assert!(machine.run(&["why"]).exits(0).stdout.contains("skipped: turnproof was off"));
}

#[test]
fn a_row_without_verdicts_is_judged_again() {
    let machine = Machine::new();
    machine.stop(&mixed(&machine));
    let (logged, mut row) = (why(&machine), machine.rows("assessment").remove(0));
    row.as_object_mut().unwrap().remove("claims");
    machine.write("project/old.jsonl", format!("{row}\n"));
    let again = machine.run(&["why", "--log", "old.jsonl", "--json"]).exits(0).json();
    assert_eq!([&logged["judged_again"], &again["judged_again"]], [false, true]);
    assert_eq!(again["claims"], logged["claims"]);
    assert!(machine.run(&["why", "--log", "old.jsonl"]).stdout.contains("judged again"));
}
