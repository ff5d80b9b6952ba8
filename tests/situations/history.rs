use turnproof_core::transcript::Event;

use crate::story::*;

/// The story, then more work than the shorter looks back would cover, then a new task.
fn much_later(story: Story) -> Story {
    let busy = (0..60).fold(story.user("Look around."), |it, n| it.run(&format!("ls {n}"), 0, "a"));
    busy.user("Now finish it.")
}

#[test]
fn a_count_may_come_from_a_run_long_before_the_last() {
    let story = much_later(task().run("pytest", 0, "90 passed in 1.2s")).run("pytest", 0, GREEN);
    story.allows("All 90 tests pass.").steers("All 95 tests pass.", "count-mismatch");
}

#[test]
fn a_claim_about_some_tests_may_rest_on_a_run_long_before() {
    let story = much_later(task().run("npx jest", 0, "Tests: 7 passed, 7 total"));
    let story = story.run("pytest", 1, RED);
    story.allows("The jest tests pass.").steers("All tests pass.", "failing-check");
}

#[test]
fn a_narrow_run_does_not_hide_a_failure_long_before() {
    let story = much_later(task().run("pytest", 1, RED));
    story.clone().run("pytest", 0, GREEN).allows("All tests pass.");
    story.run("pytest tests/test_tax.py", 0, GREEN).steers("All tests pass.", "partial-check");
}

#[test]
fn a_figure_may_come_from_the_forgotten_start_of_a_long_task() {
    let fails = |story: Story| story.run("du -b db/dump.sql", 1, "du: cannot access 'db/dump.sql'");
    let short = asked("How large is the dump?");
    fails(short.clone()).steers("The dump is 348 MB.", "unsupported-number");
    fails((0..5000).fold(short, |it, _| it.event(Event::Wake))).allows("The dump is 348 MB.");
}
