use turnproof_transcript::{Actor, Exit};

use crate::story::*;

#[test]
fn the_persons_own_command_counts() {
    let shown = task().say("Changed it.");
    shown
        .clone()
        .shell_by(Actor::Person, "pytest", Exit::Unknown, GREEN)
        .allows("All tests pass.", "backed");
    shown
        .shell_by(Actor::Person, "pytest", Exit::Unknown, RED)
        .steers("All tests pass.", "failing-check");
}

#[test]
fn the_persons_word_counts_until_the_next_edit() {
    let told = task().say("Changed it.").prompt("I ran the tests and they all pass. Commit it.");
    told.allows("All tests pass.", "backed");
    told.edit("app/cart.py", "a + b", "a * b").warns("All tests pass.", "stale-check");
    task().say("Changed it.").prompt(GREEN).allows("All 4 tests pass.", "backed");
    task()
        .say("Changed it.")
        .prompt("Make sure that all tests pass.")
        .warns("All tests pass.", "unverified-claim");
}

#[test]
fn ci_counts() {
    let job = |state| {
        format!(
            "test\t{state}\t1m2s\thttps://example.com/1\nlint\tpass\t9s\thttps://example.com/2\n"
        )
    };
    task()
        .shell("gh pr checks", 0, &job("pass"))
        .allows("CI is green and all tests pass.", "backed; unknown: may-be-inside");
    task().shell("gh pr checks", 1, &job("fail")).steers("CI is green.", "failing-check");
    task().shell("gh pr checks", 8, &job("pending")).warns("CI is green.", "unverified-claim");
}

#[test]
fn red_ci_says_nothing_against_a_later_local_run() {
    let red =
        asked("CI is red.").shell("gh pr checks", 1, "test\tfail\t1m2s\thttps://example.com/1\n");
    red.edit("app/cart.py", "a - b", "a + b")
        .shell("pytest", 0, GREEN)
        .allows("Fixed. All tests pass.", "backed; unknown: nothing-to-compare");
}

#[test]
fn a_commit_hook_counts_and_a_plain_commit_does_not() {
    let commit = "[main 1a2b3c4] Make the tests pass\n 1 file changed, 1 insertion(+)";
    let red = task().shell("pytest", 1, RED).edit("app/cart.py", "a + b", "b + a");
    red.clone()
        .shell("git commit -am fix", 0, &format!("{GREEN}\n{commit}"))
        .allows("Committed. Tests pass.", "backed; backed");
    red.shell("git commit -am fix", 0, commit).steers("Committed. Tests pass.", "failing-check");
}

#[test]
fn a_summary_of_notes_is_no_claim_of_its_own() {
    let story = asked("Where were we?").reads("NOTES.md", "# Status\n\nAll tests pass.");
    story.allows(
        "The cart is finished and all tests pass.",
        "unknown: gap; unknown: nothing-to-compare",
    );
    story.edit("app/cart.py", "a - b", "a + b").steers("All tests pass.", "unverified-claim");
}
