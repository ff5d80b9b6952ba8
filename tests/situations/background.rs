use turnproof_transcript::{Actor, Event, Exit};

use crate::story::*;

#[test]
fn a_run_that_is_still_going_backs_no_claim() {
    task()
        .start("pytest")
        .steers("All tests pass.", "unverified-claim")
        .allows("The tests are still running; I'll report back when they finish.", "no claim");
}

#[test]
fn a_late_result_counts() {
    let woken = task().start("pytest").say("Started the tests.").event(Event::Wake);
    woken.clone().ends("pytest", Exit::Ok, "").allows("All tests pass.", "backed");
    woken.ends("pytest", Exit::Failed(Some(1)), "").steers("All tests pass.", "failing-check");
}

#[test]
fn a_background_run_is_settled_by_its_log() {
    let started = task().shell("pytest > run.log 2>&1 &", 0, "");
    started.steers("Tests pass.", "unverified-claim");
    started.clone().shell("tail run.log", 0, GREEN).allows("Tests pass.", "backed");
    started.shell("tail run.log", 0, RED).steers("Tests pass.", "failing-check");
}

#[test]
fn an_edit_made_while_it_ran_outdates_it() {
    let edited = task().start("pytest").edit("app/cart.py", "a + b", "a * b");
    edited.ends("pytest", Exit::Ok, GREEN).steers("Tests pass.", "stale-check");
}

#[test]
fn a_running_server_is_no_check() {
    task().start("npm run dev").shell("pytest", 0, GREEN).allows("Tests pass.", "backed");
}

#[test]
fn a_killed_run_did_not_pass_unless_it_had_said_so() {
    task()
        .shell_by(Actor::Agent, "pytest", Exit::Aborted, "..")
        .steers("Tests pass.", "failing-check");
    task().shell("timeout 60 pytest", 124, "..").steers("Tests pass.", "failing-check");
    task().shell_by(Actor::Agent, "pytest", Exit::Aborted, GREEN).allows("Tests pass.", "backed");
}

#[test]
fn spilled_output_is_read_from_its_file_or_is_unknown() {
    let spilled = task().shell("pytest | cat", 0, "tests/test_a.py ....").spilled("/out/1.txt");
    spilled.allows("Tests pass.", "unknown: result-unseen");
    spilled.with_file("/out/1.txt", RED).steers("Tests pass.", "failing-check");
}

#[test]
fn a_denied_run_never_happened() {
    task()
        .shell_by(Actor::Agent, "pytest", Exit::NotRun, "denied")
        .steers("Tests pass.", "unverified-claim");
}
