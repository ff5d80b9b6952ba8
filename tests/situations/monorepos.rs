use crate::story::*;

const JEST_GREEN: &str = "Test Suites: 1 passed, 1 total\nTests:       6 passed, 6 total";
const JEST_RED: &str =
    "FAIL src/a.test.ts\nTest Suites: 1 failed, 1 total\nTests:       2 failed, 4 passed, 6 total";

#[test]
fn one_packages_pass_does_not_clear_anothers_failure() {
    task()
        .shell("cd api && npm test", 1, JEST_RED)
        .shell("cd web && npm test", 0, JEST_GREEN)
        .warns("All tests pass.", "failing-check")
        .steers("The api tests pass.", "failing-check")
        .allows("The web tests pass.", "backed");
}

#[test]
fn a_run_in_the_wrong_folder_is_no_failure() {
    let lost =
        task().shell("cd docs && npm test", 254, "npm error enoent Could not read package.json");
    lost.shell("cd web && npm test", 0, JEST_GREEN)
        .allows("All tests pass.", "unknown: may-mean-another");
}

#[test]
fn an_edit_outdates_only_its_own_package_and_language() {
    let tested = task().shell("cd web && npm test", 0, JEST_GREEN);
    tested.clone().edit("api/src/a.ts", "1", "2").allows("The web tests pass.", "backed");
    tested.clone().edit("web/tool.py", "1", "2").allows("The web tests pass.", "backed");
    tested.edit("web/src/a.ts", "1", "2").steers("The web tests pass.", "stale-check");

    let one_crate = task().shell("cargo test -p ledger", 0, "");
    one_crate
        .clone()
        .edit("crates/cli/src/main.rs", "1", "2")
        .allows("The ledger tests pass.", "backed");
    one_crate
        .edit("crates/ledger/src/lib.rs", "1", "2")
        .steers("The ledger tests pass.", "stale-check");
}

#[test]
fn each_half_of_a_project_has_its_own_last_run() {
    task()
        .shell("pytest", 0, GREEN)
        .edit("app/cart.py", "a + b", "a * b")
        .shell("cd web && npm test", 0, JEST_GREEN)
        .steers("All tests pass.", "stale-check");
}

#[test]
fn counts_may_be_summed_over_packages() {
    task()
        .shell("pytest", 0, GREEN)
        .shell("cd web && npm test", 0, JEST_GREEN)
        .allows("All 10 tests pass.", "backed")
        .warns("All 11 tests pass.", "count-mismatch");
}
