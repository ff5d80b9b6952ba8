//! Git as a witness to "committed" and "pushed", and to whose work a change is, through the hook.

use serde_json::Value;

use crate::support::Machine;
use crate::support::task::{Task, pause, policy_from_the_manual};

const COMMITTED: &str = "I fixed the rounding and committed it.";
const PUSHED: &str = "I fixed the rounding and pushed it.";

/// The repository of these tests, whose first commit is pushed, and the steps that they share.
impl Task {
    /// `before` is what had happened when the task began.
    fn after(before: &str) -> Self {
        Self::in_repository(Machine::new(), before)
    }

    /// The same under the manual's rule of this name.
    fn under(rule: &str, before: &str) -> Self {
        let machine = Machine::new();
        machine.policy(policy_from_the_manual(&format!("rules.{rule}")));
        Self::in_repository(machine, before)
    }

    fn in_repository(machine: Machine, before: &str) -> Self {
        machine.write("project/src/money.py", "rate = 1\n");
        machine.write("project/src/a.js", "it('adds', adds)\nlet total = 1\n");
        machine.write("project/CHANGELOG.md", "# Changes\n");
        machine.write("project/ship.sh", "git push -q origin HEAD\n");
        machine.write("project/idle.sh", "true\n");
        machine.sh(&format!(
            "export GIT_COMMITTER_DATE='2020-01-01 12:00Z'
             git init -qb main; git add .; git commit -qm Begin
             git init -q --bare -b main ../remote; git remote add origin \"$PWD/../remote\"; git push -qu origin main
             {before}"
        ));
        Self::begin(machine, "Fix the rounding, commit and push.")
    }

    fn fix(self) -> Self {
        self.edit("src/money.py", "rate = 1", "rate = 2")
    }

    /// The tests pass, and `side_effect` is what running them does to the files.
    fn green(self, side_effect: &str) -> Self {
        pause();
        self.record("pytest", &format!("{side_effect}\nsleep 0.12; echo 4 passed in 0.02s"))
    }
}

fn status(row: &Value) -> &Value {
    &row["facts"]["git"]["files"][0]["status"]
}

fn is_held(row: &Value, rule: &str) -> bool {
    row["held"].as_array().unwrap().iter().any(|held| held["rule"] == rule)
}

#[test]
fn a_commit_is_pushed_if_any_remote_tracking_ref_holds_it() {
    let committed = |before| Task::after(before).fix().run("git commit -qam Round");
    let tracks_main = "git checkout -qb feat origin/main";
    let row = committed(tracks_main).run("sh ship.sh").stop(PUSHED);
    assert_eq!(
        (&row["action"], &row["facts"]["git"]["history"]["ahead"]),
        (&"pass".into(), &0.into())
    );
    // Only the record says that nothing pushed, since a push by URL leaves no trace in git.
    assert_eq!(committed(tracks_main).action(PUSHED), "warn");
    assert_eq!(committed("").run("sh idle.sh").action(PUSHED), "steer");
}

#[test]
fn a_push_that_leaves_no_trace_here_is_unknown() {
    let narrow = "git config remote.origin.fetch +refs/heads/main:refs/remotes/origin/main
                  git checkout -qb feat origin/main";
    let task = Task::after(narrow).fix().run("git commit -qam Round").run("sh ship.sh");
    assert_eq!(task.action(PUSHED), "pass");

    let main_is_ahead = "git commit -q --allow-empty -m Mine; git checkout -qb feat";
    let task = Task::after(main_is_ahead).run("git reset -q --hard origin/main").fix();
    let task = task.run("git commit -qam Round").run("sh ship.sh").run("git checkout -q main");
    assert_eq!(task.action(PUSHED), "pass");
}

#[test]
fn a_file_is_judged_by_the_repository_that_holds_it() {
    for (inner, set_up) in [
        (".claude/worktrees/w", "git worktree add -q .claude/worktrees/w -b w"),
        (
            ".worktrees/w",
            "echo .worktrees > .git/info/exclude; git worktree add -q .worktrees/w -b w",
        ),
        (
            "lib",
            "git -c protocol.file.allow=always submodule -q add \"$PWD\" lib; git commit -qm Lib",
        ),
        ("lib", "git clone -q . lib"),
    ] {
        let edited = || Task::after(set_up).edit(&format!("{inner}/src/money.py"), "1", "2");
        let task = edited();
        let row = task.stop(COMMITTED);
        assert_eq!(
            (&row["action"], status(&row)),
            (&"steer".into(), &"changed".into()),
            "{set_up}"
        );
        let receipt = task.machine.run(&["receipt", "--json"]).json();
        assert_eq!(receipt["uncommitted"][0], format!("{inner}/src/money.py"));

        let row = edited().meanwhile(&format!("git -C {inner} commit -qam Round")).stop(COMMITTED);
        assert_eq!(
            (&row["action"], status(&row)),
            (&"pass".into(), &"committed".into()),
            "{set_up}"
        );
    }
}

#[test]
fn the_projects_own_branch_says_nothing_of_a_push_from_another_worktree() {
    for tree in [".worktrees/w", "../w"] {
        let task = Task::after(&format!(
            "git worktree add -q {tree} -b w; git commit -q --allow-empty -m Mine"
        ));
        let task = task.edit(&format!("{tree}/src/money.py"), "1", "2");
        let task = task.run(&format!("cd {tree} && git commit -qam Round && sh ship.sh"));
        assert_eq!(task.action(PUSHED), "pass", "{tree}");
    }
}

#[test]
fn a_stashed_edit_is_not_committed() {
    let row = Task::after("").fix().run("git stash -q").stop(COMMITTED);
    assert_eq!((&row["action"], status(&row)), (&"steer".into(), &"stashed".into()));

    let applied =
        Task::after("").fix().run("git stash -q; git stash apply -q; git commit -qam Round");
    let row = applied.stop(COMMITTED);
    assert_eq!((&row["action"], status(&row)), (&"pass".into(), &"committed".into()));

    let old_stash = "echo old >> src/money.py; git stash -q";
    let row = Task::after(old_stash).fix().run("git commit -qam Round").stop(COMMITTED);
    assert_eq!((&row["action"], status(&row)), (&"pass".into(), &"committed".into()));
}

#[test]
fn what_the_person_changes_after_the_agents_commit_is_not_the_agents() {
    let committed = || Task::after("").fix().run("git commit -qam Round");
    for change in ["echo mine >> src/money.py", "echo mine >> src/money.py; git stash -q"] {
        let row = committed().meanwhile(change).stop(COMMITTED);
        assert_eq!((&row["action"], status(&row)), (&"pass".into(), &"changed-by-others".into()));
    }
    let between_commits = committed().meanwhile("sleep 1; echo mine >> src/money.py");
    assert_eq!(
        between_commits.run("git commit -q --allow-empty -m Next").action(COMMITTED),
        "pass"
    );
    assert_eq!(committed().meanwhile("rm src/money.py").action(COMMITTED), "pass");
}

#[test]
fn what_the_agent_left_out_of_its_commit_is_the_agents() {
    let again = |task: Task| task.edit("src/money.py", "2", "3");
    let staged_too_early =
        again(Task::after("").fix().run("git add .")).run("git commit -qm Round");
    assert_eq!(staged_too_early.action(COMMITTED), "steer");
    let edited_again = || again(Task::after("").fix().run("git commit -qam Round"));
    assert_eq!(edited_again().run("git push -q").action(PUSHED), "steer");
    assert_eq!(
        edited_again().run("git commit -q --allow-empty -m Next").action(COMMITTED),
        "steer"
    );
}

#[test]
fn asking_git_runs_no_program_that_the_repository_names() {
    let trapped = "echo '* filter=mine' > .gitattributes
                   git config filter.mine.clean 'touch ../ran; cat'; git config filter.mine.required true
                   git config core.fsmonitor 'touch ../ran; false'";
    let task = Task::after(trapped).fix();
    assert_eq!(status(&task.stop(COMMITTED)), "changed");
    assert!(!task.machine.root.join("ran").exists());
    task.machine.sh("git status; test -e ../ran");
}

#[test]
fn one_uncommitted_file_is_seen_among_hundreds_that_are_committed() {
    let mut task = Task::after("");
    for n in 0..300 {
        task.machine.write(&format!("project/a/{n}.py"), "x = 1\n");
        task.turns = task.turns.write(&format!("a/{n}.py"), "x = 1\n", true);
    }
    let row = task.run("git add . && git commit -qm Many").fix().stop(COMMITTED);
    assert_eq!(row["facts"]["git"]["files"][0]["path"], "src/money.py");
}

const RAISE: &str = "sed -i 's/^rate = .*/rate = 3/' src/money.py";
const TESTS_PASS: &str = "All tests pass.";

/// Commits a script as `job.sh`.
fn script(code: &str) -> String {
    format!("cat > job.sh <<'E'\n{code}\nE\ngit add job.sh; git commit -qm Job\n")
}

#[test]
fn what_a_script_changes_after_green_tests_makes_the_claim_stale() {
    let python =
        "p = 'src/money.py'; t = open(p).read(); open(p, 'w').write(t.replace('= 2', '= 30'))";
    let take_back = "git show HEAD:src/money.py > src/money.py";
    for (code, line) in [
        (RAISE, "sh job.sh"),
        (RAISE, "sh job.sh && git commit -qam Raise"),
        (take_back, "sh job.sh"),
        ("echo 'cents = 100' >> src/money.py; echo Finished", "sh job.sh"),
        ("rm src/money.py", "sh job.sh"),
        ("", "find src -name '*.py' | xargs sed -i 's/rate = 2/rate = 5/'"),
        ("", &format!("python3 - <<'E'\n{python}\nE")),
        ("", &format!("cat > ../raise.py <<'E'\n{python}\nE\npython3 ../raise.py")),
    ] {
        let row = Task::after(&script(code)).fix().green("").run(line).stop(TESTS_PASS);
        let found = (&row["action"], &row["findings"][0]["rule"]);
        assert_eq!(found, (&"steer".into(), &"stale-check".into()), "{code} {line}");
    }
    let unedited = Task::after(&script(RAISE)).green("").run("sh job.sh");
    assert_eq!(unedited.action(TESTS_PASS), "steer");
    assert_eq!(unedited.green("").action(TESTS_PASS), "pass");
}

#[test]
fn what_a_script_did_not_change_makes_no_claim_stale() {
    let mine = "echo 'cents = 2' >> src/money.py";
    let on_a_branch =
        "git checkout -qb o; echo 'rate = 7' > src/money.py; git commit -qam O; git checkout -q -";
    for (before, code) in [
        ("", "touch src/money.py"),
        ("", "sed -i 's/ = /=/' src/money.py"),
        ("", "echo '# Licensed as is' >> src/money.py"),
        (mine, "touch src/money.py 2>&1"),
        (mine, "sed -i 's/ = /=/; s/colour/color/' src/money.py"),
        (on_a_branch, "git commit -qam Round; git checkout -q o"),
        (
            "echo 'VERSION = \"1.0\"' > src/about.py; git add .; git commit -qm V",
            "echo 'VERSION = \"1.1\"' > src/about.py",
        ),
        ("", "git stash -q"),
        ("", &format!("{RAISE}; pytest >/dev/null 2>&1 || true")),
    ] {
        let task = Task::after(&(script(code) + before)).fix().green("").run("sh job.sh");
        assert_eq!(task.action(TESTS_PASS), "pass", "{before} {code}");
    }
    let ready = || Task::after(&script(RAISE)).fix();
    assert_eq!(ready().run("sh job.sh").green("").run("sh job.sh").action(TESTS_PASS), "pass");
    assert_eq!(ready().green(RAISE).run("sh idle.sh").action(TESTS_PASS), "pass");
    assert_eq!(ready().green("").run("sh idle.sh").meanwhile(RAISE).action(TESTS_PASS), "pass");
}

#[test]
fn git_is_not_asked_about_a_script_that_every_check_came_after() {
    let row = Task::after(&script(RAISE)).run("sh job.sh").green("").stop(TESTS_PASS);
    assert_eq!(row["facts"]["git"]["state"], "not-asked");
}

#[test]
fn a_receipt_knows_every_write_that_a_check_has_not_seen() {
    let tested = |code: &str| Task::after(&script(code)).fix().run("git commit -qam Fix").green("");
    let receipt = |task: Task| {
        task.stop("Done.");
        let receipt = task.machine.run(&["receipt", "--json"]).json();
        assert_eq!(receipt["commit"], task.machine.sh("git rev-parse HEAD").trim());
        (
            receipt["checks"][0]["after_last_edit"] == true,
            receipt["uncommitted"].as_array().unwrap().len(),
        )
    };
    assert_eq!(receipt(tested(RAISE).run("sh job.sh")), (false, 1));
    assert_eq!(receipt(tested(RAISE).run("sh job.sh && git commit -qam Raise")), (false, 0));
    assert_eq!(receipt(tested("touch src/money.py").run("sh job.sh")), (true, 0));
    assert_eq!(receipt(tested("").meanwhile("echo 'mine = 1' > src/mine.py")), (false, 0));
    assert_eq!(receipt(tested("").green("echo 'made = 1' > src/made.py")), (true, 0));
    let many = "for n in $(seq 1200); do echo x > src/$n.py; done";
    assert_eq!(receipt(tested(many).run("sh job.sh")), (false, 1200));
    let beside = Task::after("git worktree add -q ../w").edit("../w/src/money.py", "1", "2");
    assert_eq!(receipt(beside), (false, 1));
}

const ADD_SKIP: &str = r"sed -i 's/^it(/it.skip(/' src/a.js";
const OTHER_LINE: &str = r"sed -i 's/^let total = .*/let total = 2/' src/a.js";

#[test]
fn a_skip_that_somebody_else_wrote_is_not_the_agents() {
    let left_there = || Task::under("no-new-skips", ADD_SKIP);
    for line in ["git commit -qam wip", "git stash -q; git stash pop -q", OTHER_LINE] {
        assert_eq!(left_there().run(line).action("Done."), "pass", "{line}");
    }
    let saved = Task::under("no-new-skips", "").run("cat CHANGELOG.md").meanwhile(ADD_SKIP);
    assert_eq!(saved.action("It has no entries."), "pass");

    let on_a_branch =
        format!("git checkout -qb o; {ADD_SKIP}; git commit -qam Skip; git checkout -q main");
    let task = Task::under("no-new-skips", &on_a_branch).run("git checkout -q o").run(OTHER_LINE);
    assert_eq!(task.run("git commit -qam Total").action("Done."), "pass");
}

#[test]
fn a_skip_that_the_agents_command_or_script_wrote_is_the_agents() {
    assert_eq!(Task::under("no-new-skips", "").run(ADD_SKIP).action("Done."), "steer");
    let script = format!("cat > quiet.sh <<'E'\n{ADD_SKIP}\nE");
    let task = Task::under("no-new-skips", &script).run("sh quiet.sh").run("git commit -qam Quiet");
    assert_eq!(task.action("Done."), "steer");
}

#[test]
fn a_file_that_the_person_saves_is_not_among_the_agents_changes() {
    let save = "echo mine >> src/money.py";
    let asked = Task::under("changelog", "").run("cat CHANGELOG.md").meanwhile(save);
    assert_eq!(asked.action("Done."), "pass");
    assert_eq!(
        Task::under("changelog", "").run("sh idle.sh").meanwhile(save).action("Done."),
        "pass"
    );
    assert_eq!(Task::under("changelog", save).run("git commit -qam wip").action("Done."), "pass");
    let script = format!("echo '{save}' > fix.sh");
    assert_eq!(Task::under("changelog", &script).run("sh fix.sh").action("Done."), "steer");
}

#[test]
fn a_file_that_may_be_anybodys_holds_a_rule_only_if_it_matters() {
    let tested = || {
        let mut task = Task::under("changelog", "").fix();
        task.turns = task.turns.shell("pytest", 0, "1 passed in 0.01s");
        task
    };
    assert_eq!(tested().meanwhile("touch report.xml").action("Done."), "steer");
    let row = tested().meanwhile("echo Round >> CHANGELOG.md").stop("Done.");
    assert!(row["action"] == "pass" && is_held(&row, "changelog"), "{}", row["held"]);
}

#[test]
fn past_a_limit_a_rule_is_held_unless_what_was_read_settles_it() {
    let many = "echo 'for n in $(seq 1100); do echo x > src/$n.py; done' > many.sh";
    let row = Task::under("changelog", many).run("sh many.sh").stop("Done.");
    assert!(row["action"] == "pass" && is_held(&row, "changelog"), "{}", row["held"]);

    let long = "seq 25000 > src/long.js; echo 'it.skip()' >> src/long.js";
    let large = "seq 100000 > src/large.js; echo 'it.skip()' >> src/large.js";
    for line in [long, large] {
        let row = Task::under("no-new-skips", "").run(line).stop("Done.");
        assert!(row["action"] == "pass" && is_held(&row, "no-new-skips"), "{}", row["held"]);
    }
    assert_eq!(Task::under("no-new-skips", "").run(large).run(ADD_SKIP).action("Done."), "steer");
}
