use turnproof_transcript::Event;

use crate::story::*;

/// The story, then much other work, then a new task.
fn much_later(story: Turns) -> Turns {
    let busy = (0..60)
        .fold(story.prompt("Look around."), |story, n| story.shell(&format!("ls {n}"), 0, "a"));
    busy.prompt("Now finish it.")
}

#[test]
fn a_count_may_come_from_a_run_long_before_the_last() {
    let story =
        much_later(task().shell("pytest", 0, "90 passed in 1.2s")).shell("pytest", 0, GREEN);
    story.allows("All 90 tests pass.", "backed").warns("All 95 tests pass.", "count-mismatch");
}

#[test]
fn a_claim_about_some_tests_may_rest_on_a_run_long_before() {
    let story = much_later(task().shell("npx jest", 0, "Tests: 7 passed, 7 total"));
    let story = story.shell("pytest", 1, RED);
    story.allows("The jest tests pass.", "backed").steers("All tests pass.", "failing-check");
}

#[test]
fn a_claim_is_about_this_tasks_runs_if_it_has_any() {
    let story = much_later(task().shell("pytest", 1, RED));
    story.steers("All tests pass.", "failing-check");
    story.shell("pytest tests/test_tax.py", 0, GREEN).allows("All tests pass.", "backed");
}

#[test]
fn a_run_of_one_kind_does_not_answer_for_all_checks() {
    let unused = "app/cart.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.";
    let red = task().shell("ruff check .", 1, unused);
    let story = red.clone().shell("pytest", 0, GREEN);
    story.allows("All tests pass.", "backed").steers("All checks pass.", "failing-check");
    // In a later task, "all checks" are the ones that it ran.
    much_later(red)
        .shell("pytest", 0, GREEN)
        .allows("All checks pass.", "backed")
        .warns("Ruff is clean.", "failing-check");
}

#[test]
fn a_file_may_be_rewritten_as_it_was_long_before() {
    let tested = much_later(task().write("app/tax.py", "RATE = 2", true)).shell("pytest", 0, GREEN);
    let rewritten = |content| tested.clone().write("app/tax.py", content, false);
    rewritten("# Per cent.\nRATE = 2").allows("All tests pass.", "backed");
    rewritten("RATE = 3").steers("All tests pass.", "stale-check");
}

#[test]
fn a_figure_may_come_from_the_forgotten_start_of_a_long_task() {
    let fails =
        |story: Turns| story.shell("du -b db/dump.sql", 1, "du: cannot access 'db/dump.sql'");
    let short = asked("How large is the dump?");
    fails(short.clone()).steers("The dump is 348 MB.", "unsupported-number");
    fails((0..5000).fold(short, |story, _| story.event(Event::Wake)))
        .allows("The dump is 348 MB.", "unknown: gap");
}
