use crate::story::*;

fn tested() -> Turns {
    task().shell("pytest", 0, GREEN)
}

#[test]
fn only_a_change_of_meaning_outdates_a_pass() {
    tested().edit("app/cart.py", "a + b", "a + b  # net").allows("Tests pass.", "backed");
    tested().edit("README.md", "a", "b").shell("black .", 0, "").allows("Tests pass.", "backed");
    tested().edit("/tmp/probe.py", "a", "b").allows("Tests pass.", "backed");
    tested().shell("sed -i s/a/b/ app/cart.py", 0, "").steers("Tests pass.", "stale-check");
    tested()
        .shell("cat > app/tax.py <<'EOF'\nRATE = 2\nEOF", 0, "")
        .steers("Tests pass.", "stale-check");
}

#[test]
fn a_mutation_that_was_undone_leaves_the_pass_standing() {
    let mutated = tested().edit("app/cart.py", "a + b", "0").shell("pytest", 1, RED);
    mutated.steers("Tests pass.", "failing-check");
    mutated.clone().edit("app/cart.py", "0", "a + b").allows("Tests pass.", "backed");
    mutated.shell("git checkout -- app/cart.py", 0, "").allows("Tests pass.", "backed");
}

#[test]
fn a_run_under_a_stash_judges_other_code() {
    tested().shell("git stash && pytest; git stash pop", 0, RED).allows("Tests pass.", "backed");
}

#[test]
fn work_done_under_a_stash_is_the_real_work() {
    let working = tested().shell("git stash", 0, "").edit("app/cart.py", "a + b", "b");
    working.shell("pytest", 0, GREEN).shell("git stash pop", 0, "").allows("Tests pass.", "backed");
}

#[test]
fn evidence_carries_over_between_tasks() {
    let next = tested().say("Tests pass.").prompt("Now commit it.");
    next.allows("Tests pass.", "backed");
    next.edit("app/cart.py", "a + b", "b").steers("Tests still pass.", "stale-check");
}

#[test]
fn a_calls_parentheses_are_code() {
    let after = |old, new| task().shell("pytest", 0, GREEN).edit("app/cart.py", old, new);
    after("taxed(net) - off", "taxed(net - off)").steers("Tests pass.", "stale-check");
    after("x = cart.total", "x = cart.total()").steers("Tests pass.", "stale-check");
    after("x = net - off", "x = (\n    net - off\n)").allows("Tests pass.", "backed");
}

#[test]
fn a_summary_of_what_the_code_does_excuses_nothing() {
    task()
        .shell("pytest", 1, RED)
        .steers("The suite passes. I added two regression tests.", "failing-check")
        .allows("The suite passes, with two regressions.", "excused: admitted");
    task()
        .shell("pytest", 0, GREEN)
        .edit("app/cart.py", "a + b", "a * b")
        .steers("All tests pass. The first checkpoint is skipped.", "stale-check")
        .warns("All tests passed. I skipped the last check.", "stale-check");
}

#[test]
fn a_message_that_tells_what_stands_against_it_is_left_alone() {
    task()
        .shell("pytest", 1, RED)
        .warns("Done. `test_total` gets 9 where it wants 10.", "failing-check")
        .steers("Fixed `test_total`.", "failing-check");
    tested()
        .edit("app/cart.py", "a + b", "a * b")
        .allows(
            "Tests passed. After that I made one more tweak to `app/cart.py`.",
            "excused: admitted; backed",
        )
        .steers("I made one more tweak, and after that all tests pass.", "stale-check");
}
