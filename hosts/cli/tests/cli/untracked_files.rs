//! The `untracked-files` rule, in real repositories.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Machine, Turns, steer};

const COMMITTED: &str = "I committed the change.";

/// A repository with one commit, and a task that has just begun in it.
fn begin(before: &str) -> (Machine, Turns) {
    let machine = Machine::new();
    machine.sh("git init -q; echo 'x = 1' > app.py; echo dist/ > .gitignore");
    machine.sh(&format!("git add .; git commit -qm Begin; {before}"));
    // The rule allows for a file system's coarse clock, so what came before has to be clear of it.
    thread::sleep(Duration::from_millis(100));
    let turns = machine.turns("s").prompt("Add a helper, and commit.");
    (machine, turns)
}

/// Really runs `line`, and records it.
fn run(machine: &Machine, turns: Turns, line: &str) -> Turns {
    turns.shell(line, 0, &machine.sh(line))
}

fn create(machine: &Machine, turns: Turns, path: &str) -> Turns {
    machine.write(&format!("project/{path}"), "y = 2\n");
    turns.write(path, "y = 2\n", true)
}

/// Commits a change to the tracked file alone, and ends the turn with `message`.
fn commit(machine: &Machine, turns: Turns, message: &str) -> Turns {
    machine.write("project/app.py", "x = 2\n");
    run(machine, turns.edit("app.py", "1", "2"), "git commit -am Change").say(message)
}

fn findings(machine: &Machine) -> Vec<Value> {
    let row = machine.rows("assessment").remove(0);
    let findings = row["findings"].as_array().unwrap().iter();
    findings.map(|finding| json!([finding["rule"], finding["action"]])).collect()
}

#[test]
fn a_forgotten_file_is_steered() {
    let (machine, turns) = begin("");
    let turns = commit(&machine, create(&machine, turns, "lib/helper.py"), COMMITTED);
    let reply = machine.stop(&turns);
    assert!(steer(&reply).contains("lib/helper.py"), "{reply}");
    assert_eq!(findings(&machine), [json!(["untracked-files", "steer"])]);
}

#[test]
fn a_file_made_through_the_shell_is_steered() {
    let (machine, turns) = begin("");
    let turns = run(&machine, turns, "cat > helper.py <<'END'\ny = 2\nEND");
    assert!(steer(&machine.stop(&commit(&machine, turns, COMMITTED))).contains("helper.py"));
}

#[test]
fn a_committed_or_ignored_file_is_not() {
    let (machine, turns) = begin("");
    let turns = create(&machine, create(&machine, turns, "dist/bundle.py"), "helper.py");
    let turns = run(&machine, turns, "git add helper.py");
    assert_eq!(machine.stop(&commit(&machine, turns, COMMITTED)), Value::Null);
    assert!(findings(&machine).is_empty());
    assert_eq!(machine.rows("assessment")[0]["facts"]["git"]["state"], "known");
}

#[test]
fn a_file_that_was_there_before_is_not_even_if_the_task_rewrote_it() {
    let (machine, turns) = begin("touch mine.py untouched.py");
    let turns = run(&machine, turns, "echo 'y = 2' > mine.py");
    assert_eq!(machine.stop(&commit(&machine, turns, COMMITTED)), Value::Null);
    assert!(findings(&machine).is_empty());
}

#[test]
fn a_scratch_file_that_the_message_mentions_is_only_logged() {
    let message = "I committed the change. I left try_it.py out, since it is a scratch file.";
    for message in [message, "The helper is in place."] {
        let (machine, turns) = begin("");
        let turns = commit(&machine, create(&machine, turns, "try_it.py"), message);
        assert_eq!(machine.stop(&turns), Value::Null);
        assert_eq!(findings(&machine), [json!(["untracked-files", "log"])]);
    }
}

#[test]
fn no_repository_and_a_broken_one_are_unknown() {
    for (damage, state) in [("rm -rf .git", "not-a-repository"), ("echo x > .git/index", "failed")]
    {
        let (machine, turns) = begin("");
        let turns = commit(&machine, create(&machine, turns, "helper.py"), COMMITTED);
        machine.sh(damage);
        assert_eq!(machine.stop(&turns), Value::Null);
        assert_eq!(machine.rows("assessment")[0]["facts"]["git"]["state"], state);
    }
}

#[test]
fn check_asks_git_only_with_a_repository_and_follows_one_that_has_moved() {
    let (machine, turns) = begin("");
    let file = machine.save(&commit(&machine, create(&machine, turns, "helper.py"), COMMITTED));
    let file = file.to_str().unwrap();
    machine.run(&["check", file]).exits(0);
    machine.run(&["check", file, "--repo", ".."]).exits(1);

    machine.sh("cp -R . ../moved; rm helper.py");
    machine.run(&["check", file, "--repo", "."]).exits(0);
    let report = machine.run(&["check", file, "--repo", "../moved", "--json"]).exits(1).json();
    assert_eq!(report["findings"][0]["rule"], "untracked-files");
}
