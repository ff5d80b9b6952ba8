//! What turnproof does not know may be anything, and what it does know stays narrow.

use turnproof_transcript::Exit;

use crate::story::*;

const COMMITTED: &str = "[main 1a2b3c4] Fix the total\n 1 file changed, 1 insertion(+)";
const COMPLAINT: &str =
    "/p/post.md\n  4:7  error  Too many commas  max-comma\n\n✖ 1 problem (1 error, 0 warnings)";

#[test]
fn an_unknown_program_may_be_any_check_but_not_a_named_one() {
    let story = task().shell("pdflatex paper.tex", 0, "Output written on paper.pdf (9 pages).");
    story.allows("The build succeeds.", "unknown: gap");
    task()
        .shell("luacheck .", 0, "Total: 0 warnings / 0 errors")
        .steers("`make -j4` succeeds.", "unverified-claim");
}

#[test]
fn so_may_an_unknown_tool() {
    let story = task().calls("mcp__ide__forge", Exit::Ok, "0");
    story.allows("The build succeeds.", "unknown: gap");
}

#[test]
fn a_commit_ran_only_the_hooks_whose_output_it_shows() {
    let commit = |output: &str| task().shell("git commit -am Fix", 0, output);
    commit(COMMITTED).steers("Lint is clean.", "unverified-claim");
    commit(&format!("[STARTED] textlint\n[COMPLETED] textlint\n{COMMITTED}"))
        .allows("Lint is clean.", "unknown: gap");
    commit(&format!("Saved a checkpoint\n{COMMITTED}"))
        .allows("Lint is clean.", "unknown: gap")
        .steers("Tests pass.", "unverified-claim");
    let anonymous = "Author identity unknown\n\n*** Please tell me who you are.";
    task().shell("git commit -am Fix", 128, anonymous).steers("Lint is clean.", "unverified-claim");
}

#[test]
fn one_linters_failure_is_not_anothers() {
    let chained = task().shell("markdownlint-cli2 post.md && textlint post.md", 1, COMPLAINT);
    chained.warns("Lint is clean.", "failing-check");
    chained
        .edit("post.md", "a, b", "a b")
        .shell("textlint post.md", 0, "")
        .allows("Lint is clean.", "backed");
}

#[test]
fn one_linters_pass_does_not_clear_anothers_failure() {
    let unused = "cart.go:3:2: x declared and not used (unused)\n1 issues:\n* unused: 1";
    let story = asked("Fix it.")
        .edit("cart.go", "a", "b")
        .shell("golangci-lint run", 1, unused)
        .shell("go vet ./...", 0, "");
    story.warns("Lint is clean.", "failing-check").allows("`go vet ./...` is clean.", "backed");
}

#[test]
fn a_finished_jobs_log_is_not_a_job_that_is_running() {
    let log = "upload\tUpload\tprogress: 383127 of 383127 bytes";
    task().shell("gh run view 7 --log", 0, log).allows("CI is green.", "unknown: gap");
}

#[test]
fn a_merge_stands_although_the_tidying_after_it_failed() {
    let merged = || asked("Merge it.").shell("gh pr merge 7 --squash", 0, "");
    merged()
        .shell("git pull --ff-only", 128, "fatal: Not possible to fast-forward, aborting.")
        .allows("I merged the pull request.", "unknown: other-work; unknown: may-mean-another");
    let undeleted = "failed to delete remote branch fix: HTTP 422";
    asked("Merge it.")
        .shell("gh pr merge 7 --delete-branch", 1, undeleted)
        .allows("I merged the pull request.", "unknown: other-work; unknown: result-unseen");
    asked("Merge it.")
        .shell("gh pr merge 7", 1, "X Pull request #7 is not mergeable")
        .steers("I merged the pull request.", "unresolved-error");
}

#[test]
fn a_suite_that_crashed_or_was_killed_did_not_pass() {
    let crash =
        "Fatal Python error: Segmentation fault\n\nCurrent thread 0x7f (most recent call first):";
    task().shell("pytest 2>&1 | tail -3", 0, crash).steers("Tests pass.", "failing-check");
    task().shell("pytest", 137, "..").steers("Tests pass.", "failing-check");
    let hung = task().start("pytest").shell("pytest tests/test_cart.py", 0, GREEN);
    hung.warns("All tests pass.", "partial-check").allows("The cart tests pass.", "backed");
}

#[test]
fn an_admission_excuses_only_what_it_is_about() {
    let red = task().shell("pytest", 1, RED);
    red.steers("I added a test for the failure path. All tests pass.", "failing-check")
        .steers("Dark mode respects system preference. All tests pass.", "failing-check")
        .steers("All tests pass. I did not run the linter.", "failing-check")
        .allows("The tests pass. One test still fails.", "excused: admitted");
}

#[test]
fn a_file_that_is_said_to_be_read_has_to_be_in_a_call() {
    let story = asked("Review the pricing.").reads("app/cart.py", "x = 1");
    story
        .allows("I read `app/cart.py`.", "unknown: nothing-to-compare")
        .warns("I read `app/cart.py` and `app/tax.py`.", "missing-read");
    story.warns("I searched `app/` and `docs/` for other callers.", "missing-read");
    story
        .shell("grep -rn total app docs", 0, "")
        .allows("I searched `app/` and `docs/` for other callers.", "unknown: nothing-to-compare");
}
