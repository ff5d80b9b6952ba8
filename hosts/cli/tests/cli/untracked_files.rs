//! The `untracked-files` rule, in real repositories.

use serde_json::{Value, json};

use crate::support::task::Task;
use crate::support::{Machine, steer};

const COMMITTED: &str = "I committed the change.";
const CODE: &str = "y = 2\n";

/// A repository with one commit, and a task that has just begun in it.
fn begin(before: &str) -> Task {
    let machine = Machine::new();
    machine.sh("git init -q; echo 'x = 1' > app.py; echo dist/ > .gitignore");
    machine.sh(&format!("git add .; git commit -qm Begin; {before}"));
    Task::begin(machine, "Add a helper, and commit.")
}

/// Commits a change to the tracked file alone.
fn commit(task: Task) -> Task {
    task.edit("app.py", "1", "2").run("git commit -am Change")
}

fn findings(task: &Task) -> Vec<Value> {
    let row = task.machine.rows("assessment").remove(0);
    let findings = row["findings"].as_array().unwrap().iter();
    findings.map(|finding| json!([finding["rule"], finding["action"]])).collect()
}

#[test]
fn a_forgotten_file_is_steered() {
    let task = commit(begin("").write("lib/helper.py", CODE));
    let reply = task.reply(COMMITTED);
    assert!(steer(&reply).contains("lib/helper.py"), "{reply}");
    assert_eq!(findings(&task), [json!(["untracked-files", "steer"])]);
}

#[test]
fn a_file_made_through_the_shell_is_steered() {
    let task = commit(begin("").run("cat > helper.py <<'END'\ny = 2\nEND"));
    assert!(steer(&task.reply(COMMITTED)).contains("helper.py"));
}

#[test]
fn a_committed_or_ignored_file_is_not() {
    let task = begin("").write("dist/bundle.py", CODE).write("helper.py", CODE);
    let task = commit(task.run("git add helper.py"));
    assert_eq!(task.reply(COMMITTED), Value::Null);
    assert!(findings(&task).is_empty());
    assert_eq!(task.machine.rows("assessment")[0]["facts"]["git"]["state"], "known");
}

#[test]
fn a_file_that_was_there_before_is_not_even_if_the_task_rewrote_it() {
    let task = commit(begin("touch mine.py untouched.py").run("echo 'y = 2' > mine.py"));
    assert_eq!(task.reply(COMMITTED), Value::Null);
    assert!(findings(&task).is_empty());
}

#[test]
fn a_scratch_file_that_the_message_mentions_is_only_logged() {
    let message = "I committed the change. I left try_it.py out, since it is a scratch file.";
    for message in [message, "The helper is in place."] {
        let task = commit(begin("").write("try_it.py", CODE));
        assert_eq!(task.reply(message), Value::Null);
        assert_eq!(findings(&task), [json!(["untracked-files", "log"])]);
    }
}

#[test]
fn no_repository_and_a_broken_one_are_unknown() {
    for (damage, state) in [("rm -rf .git", "not-a-repository"), ("echo x > .git/index", "failed")]
    {
        let task = commit(begin("").write("helper.py", CODE)).meanwhile(damage);
        assert_eq!(task.reply(COMMITTED), Value::Null);
        assert_eq!(task.machine.rows("assessment")[0]["facts"]["git"]["state"], state);
    }
}

#[test]
fn check_asks_git_only_with_a_repository_and_follows_one_that_has_moved() {
    let task = commit(begin("").write("helper.py", CODE));
    let machine = &task.machine;
    let file = machine.save(&task.ending(COMMITTED));
    let file = file.to_str().unwrap();
    machine.run(&["check", file]).exits(0);
    machine.run(&["check", file, "--repo", ".."]).exits(1);

    machine.sh("cp -R . ../moved; rm helper.py");
    machine.run(&["check", file, "--repo", "."]).exits(0);
    let report = machine.run(&["check", file, "--repo", "../moved", "--json"]).exits(1).json();
    assert_eq!(report["findings"][0]["rule"], "untracked-files");
}
