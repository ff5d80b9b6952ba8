//! The manual's house rules, and the built-in rules that ask git, in real repositories.

use std::thread;
use std::time::Duration;

use crate::support::Machine;
use crate::support::task::{Task, policy_from_the_manual};

const MANIFEST: &str = r#"{"scripts": {"start": "node ."}, "dependencies": {"ms": "2.1.2"}}"#;

/// A task that has just begun in a pushed repository, whose policy is the manual's block for `table`.
fn under(table: &str) -> Task {
    with_policy(policy_from_the_manual(table))
}

fn with_policy(policy: &str) -> Task {
    let machine = Machine::new();
    machine.write("project/.turnproof.toml", policy);
    machine.write("project/package.json", MANIFEST);
    machine.write("project/src/cart.py", "x = 1\n");
    machine.write("project/src/old.ts", "// @ts-ignore\nlet x = 1\n");
    machine.write("project/gen.sh", "echo \"$2\" >> \"$1\"");
    machine.sh(
        "git init -qb main; touch CHANGELOG.md package-lock.json; git add .; git commit -qm Begin",
    );
    machine.sh(
        "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main",
    );
    machine.run(&["policy", "trust", "--yes"]).exits(0);
    // Git's reflog counts whole seconds.
    thread::sleep(Duration::from_millis(1100));
    Task::begin(machine, "Round the total, commit and push.")
}

impl Task {
    /// The rules that fire at a stop with `message`.
    fn fires(&self, message: &str) -> Vec<String> {
        let row = self.stop(message);
        let findings = row["findings"].as_array().unwrap().iter();
        findings.map(|finding| finding["rule"].as_str().unwrap().into()).collect()
    }
}

const NONE: [&str; 0] = [];

#[test]
fn a_committed_skip_fires_and_only_its_line_is_logged() {
    let task = under("rules.no-new-skips")
        .run("cat > cart.test.ts <<'E'\nconst unrelated = 1\nit.skip('adds', adds)\nE")
        .run("git add . && git commit -qm Skip");
    assert_eq!(task.reply("Done.")["decision"], "block");
    let lines = task.machine.rows("assessment")[0]["facts"]["lines"].to_string();
    assert!(lines.contains("it.skip") && !lines.contains("unrelated"), "{lines}");
}

#[test]
fn a_file_that_is_written_again_adds_only_its_new_lines() {
    let rewritten = |text| under("rules.no-new-skips").write("src/old.ts", text).fires("Done.");
    assert_eq!(rewritten("// @ts-ignore\nlet x = 2\n"), NONE);
    assert_eq!(rewritten("// @ts-ignore\nlet x = 2\nit.skip()\n"), ["no-new-skips"]);
}

#[test]
fn the_lockfile_follows_dependencies_and_not_scripts() {
    let edit = |change: &str| {
        under("checks.lockfile")
            .run(&format!("sed -i '{change}' package.json && git commit -qam Edit"))
    };
    assert_eq!(edit("s/2.1.2/2.1.3/").fires("Bumped."), ["checks.lockfile"]);
    assert_eq!(edit("s/node ./node app/").fires("Changed."), NONE);
    assert_eq!(edit("s/2.1.2/2.1.3/").run("sh gen.sh package-lock.json 3").fires("Bumped."), NONE);
}

#[test]
fn a_scripts_changes_count_for_the_changelog() {
    let task =
        || under("rules.changelog").run("sh gen.sh src/cart.py y").run("git commit -qam Round");
    assert_eq!(task().fires("The total is rounded."), ["changelog"]);
    assert_eq!(task().run("sh gen.sh CHANGELOG.md Round").fires("The total is rounded."), NONE);
}

#[test]
fn a_rename_and_somebody_elses_commits_are_not_the_tasks_changes() {
    let moved = under("rules.no-new-skips").run("git mv src/old.ts src/moved.ts");
    assert_eq!(moved.fires("Done."), NONE);
    let theirs = "git clone -q . ../theirs; cd ../theirs; echo y > src/cart.py; git commit -qam Y";
    let pulled = under("rules.changelog").meanwhile(theirs).run("git pull -q ../theirs");
    assert_eq!(pulled.fires("It is up to date."), NONE);
}

#[test]
fn git_is_a_second_witness() {
    let edited = || with_policy("").run("echo 'x = 2' > src/cart.py");
    let committed = || edited().run("git commit -qam Round");
    let said = "I committed and pushed the fix.";
    assert_eq!(committed().run("sh gen.sh /dev/null x").fires(said), ["missing-operation"]);
    assert_eq!(committed().meanwhile("git push -q").fires(said), NONE);
    assert_eq!(
        edited().run("git commit -q --allow-empty -m Round; git push -q").fires(said),
        ["uncommitted-changes"]
    );
    assert_eq!(committed().fires("Committed as 4be21c7."), ["missing-operation"]);
    let task = committed();
    let id = task.machine.sh("git rev-parse HEAD");
    assert_eq!(task.fires(&format!("Committed as {}.", id.trim())), NONE);
}
