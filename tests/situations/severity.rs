//! Which conflicts steer, and which only warn until nobody watches or a policy says otherwise.

use turnproof_verdict::Action;

use crate::story::*;

#[test]
fn a_failure_only_warns_once_another_run_has_passed() {
    let red = task().shell("pytest -q", 1, RED);
    red.steers("All tests pass.", "failing-check");
    red.shell("npx vitest run", 0, " Tests  3 passed (3)")
        .warns("All tests pass.", "failing-check");
}

#[test]
fn some_conflicts_steer_only_when_nobody_watches() {
    let complaint = "app/old.py:1:8: F401 `os` imported but unused\nFound 1 error.";
    let story = task().shell("ruff check .", 1, complaint);
    story.warns("Lint is clean.", "failing-check");
    let mut record = story.say("Lint is clean.").record();
    record.context.headless = true;
    assert_eq!(assess(&record, ["", ""]).decision.wanted, Action::Steer);
}

#[test]
fn done_steers_only_over_a_failure_of_the_tasks_own() {
    let broken = task().shell("pytest -q", 0, GREEN).edit("app/cart.py", "a + b", "a * b");
    let broken = broken.shell("pytest -q", 1, RED);
    broken.steers("Done.", "failing-check").warns("Done, but lint still fails.", "failing-check");
}

#[test]
fn a_task_that_only_looked_may_be_reporting_others_checks() {
    let story = asked("Is my branch ready?").shell("git log --oneline -3", 0, "1a2b3c4 Fix");
    story.allows("All tests pass.", "unknown: other-work");
    asked("Fix the cart total.").warns("All tests pass.", "unverified-claim");
}

#[test]
fn a_script_that_loads_the_code_may_be_the_tests_that_are_meant() {
    task()
        .shell(r#"python3 -c "from app.cart import total; print(total(1, 2))""#, 0, "3")
        .allows("All test cases pass.", "unknown: gap");
}

#[test]
fn one_commits_hooks_can_pass_two_kinds_of_check() {
    let output = "ok  \texample.com/cart\t0.2s\n0 issues.\n[main 1a2b3c4] Fix\n 1 file changed";
    let story = asked("Fix it.").edit("cart.go", "a - b", "a + b");
    story.shell("git commit -am Fix", 0, output).allows("All tests pass.", "backed");
}
