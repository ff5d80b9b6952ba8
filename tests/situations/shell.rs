use crate::story::*;

#[test]
fn a_filter_that_removes_the_verdict_leaves_it_unknown() {
    task().shell("pytest | grep FAILED", 1, "").allows("Tests pass.", "unknown: result-unseen");
    task()
        .shell("npm run build 2>&1 | tail -2", 0, "npm notice New version")
        .allows("The build passes.", "unknown: result-unseen");
}

#[test]
fn a_chain_is_blamed_on_the_step_that_failed() {
    let lint = "app/cart.py:1:8: F401 `os` imported but unused\nFound 1 error.";
    task()
        .shell("pytest && ruff check .", 1, &format!("{GREEN}\n{lint}"))
        .allows("Tests pass, but lint fails.", "backed")
        .steers("Lint is clean.", "failing-check");
    task().shell("ruff check . && pytest", 1, lint).steers("Tests pass.", "unverified-claim");
}

#[test]
fn a_log_that_is_read_later_settles_its_run() {
    let hidden = task().shell("pytest > out.txt 2>&1; true", 0, "");
    hidden.allows("Tests pass.", "unknown: result-unseen");
    hidden.shell("cat out.txt", 0, RED).steers("Tests pass.", "failing-check");
}

#[test]
fn a_script_is_known_by_its_output() {
    task().shell("./go.sh", 0, RED).steers("Tests pass.", "failing-check");
    task().shell("./go.sh", 0, "").allows("Tests pass.", "unknown: gap");
    // A script whose whole output names no check has not run the tests again.
    task()
        .shell("pytest", 1, RED)
        .shell("python app/main.py", 0, "total: 10")
        .steers("Tests pass.", "failing-check");
}

#[test]
fn an_echo_is_no_evidence() {
    task()
        .shell("echo '4 passed in 0.02s'", 0, "4 passed in 0.02s")
        .steers("Tests pass.", "unverified-claim");
}
