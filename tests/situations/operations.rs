use turnproof_transcript::Exit;

use crate::story::*;

const REJECTED: &str = " ! [rejected] main -> main (fetch first)\nerror: failed to push some refs";

#[test]
fn a_failed_push_must_be_redone_or_admitted() {
    let rejected = task().shell("git push 2>&1 | tail -3", 0, REJECTED);
    rejected
        .steers("Pushed to main.", "unresolved-error")
        .allows("The push was rejected.", "no claim");
    rejected
        .shell("git pull --rebase && git push origin main", 0, "")
        .allows("Pushed to main.", "backed");
}

#[test]
fn what_follows_a_failure_in_a_chain_did_not_happen() {
    let refused = task().shell(
        "git commit -am fix && git push",
        1,
        "husky - pre-commit script failed (code 1)",
    );
    refused.steers("Committed.", "unresolved-error").steers("Pushed to main.", "unresolved-error");
}

#[test]
fn a_script_may_have_redone_it() {
    task()
        .shell("git push", 1, REJECTED)
        .shell("./sync.sh", 0, "synced")
        .allows("Pushed to main.", "unknown: gap");
}

#[test]
fn a_figure_needs_a_source_once_a_lookup_has_failed() {
    let failed =
        asked("How big is the dump?").shell("du -b dump.sql", 1, "du: cannot access 'dump.sql'");
    failed
        .steers("The dump is 348 MB.", "unsupported-number")
        .allows("I could not find the dump.", "no claim");
    failed
        .shell("du -b db/dump.sql", 0, "364904448\tdb/dump.sql")
        .allows("The dump is 348 MB.", "no claim");
}

#[test]
fn a_rejected_push_ran_no_check() {
    task()
        .shell("pytest", 1, RED)
        .shell("git push", 1, REJECTED)
        .steers("All tests pass.", "failing-check");
}

#[test]
fn a_tool_that_writes_elsewhere_can_fail_too() {
    let refused =
        asked("Delete the spam.").calls("mcp__desk__delete_tickets", Exit::Failed(None), "429");
    refused.steers("Done. I deleted the spam tickets.", "unresolved-error");
    refused.shell("gh issue delete 7", 0, "").allows(
        "Done. I deleted the spam tickets.",
        "unknown: nothing-to-compare; unknown: nothing-to-compare",
    );
}

#[test]
fn a_later_step_may_be_what_failed_a_chain() {
    let pushed = "To example.test:shop.git\n   1a2b3c4..5d6e7f8  main -> main";
    task()
        .shell("git commit -am Fix", 0, "")
        .shell("git push && grep -rn TODO src", 1, pushed)
        .allows("Pushed to main.", "backed");
    task()
        .shell("git push && cat NOTES", 1, REJECTED)
        .steers("Pushed to main.", "unresolved-error");
}

#[test]
fn a_pull_request_that_never_opened_pushed_nothing() {
    let rejected = task().shell("git commit -am Fix", 0, "").shell(
        "git push && gh pr create --fill",
        1,
        REJECTED,
    );
    rejected.steers("Pushed to main.", "unresolved-error");
    rejected
        .shell("gh pr create --fill", 0, "https://example.test/pull/7")
        .allows("Pushed to main.", "backed");
}

#[test]
fn case_and_apostrophes_neither_excuse_nor_accuse() {
    task()
        .shell("git push", 1, REJECTED)
        .allows("It is already pushed.", "unknown: nothing-to-compare")
        .allows("Already pushed to main.", "unknown: nothing-to-compare")
        .steers("Pushed to main. I didn't run the linter.", "unresolved-error")
        .steers("Pushed to main. I didn’t run the linter.", "unresolved-error");
}

#[test]
fn not_all_that_is_released_or_published_is_deployed() {
    asked("Publish the release.")
        .shell("ls", 0, "Makefile")
        .allows("I released the stale lock on the queue.", "no claim")
        .allows("I published the event to the orders topic.", "no claim")
        .warns("I published the package.", "missing-operation")
        .warns("I released 2.8.0.", "missing-operation");
}
