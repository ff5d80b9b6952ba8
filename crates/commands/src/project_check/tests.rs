use super::*;

fn output(fixture: &str) -> String {
    let path = format!("{}/../../fixtures/runners/{fixture}.txt", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

fn compare(before: &str, now: &str) -> Comparison {
    Failures::read(now, false).since(Some(&Failures::read(before, false)))
}

/// A fixture, the name of something that fails in it, and a part of the line that says why.
const FAILED: &[(&str, &str, &str)] = &[
    ("pytest/failed", "test_sum", "assert (1 + 1) == 3"),
    ("unittest/failed", "test_a", "Error"),
    ("jest/failed", "rounds", "got 1"),
    ("vitest/failed", "rounds", "Error: got 1"),
    ("mocha/failed", "rounds", "Error: got 1"),
    ("node-test/failed", "rounds", "error: 'got 1'"),
    ("cargo-test/failed-no-fail-fast", "gets", "LATE"),
    ("go-test/failed", "TestRound", "got 1, want 2"),
    ("go-test/failed-verbose", "TestRound", "got 1, want 2"),
    ("tsc/failed", "bad.ts", "TS2322"),
];

#[test]
fn the_same_failures_are_no_worse_and_another_in_their_place_is_noticed() {
    for (fixture, name, _) in FAILED {
        let before = output(fixture);
        assert_eq!(compare(&before, &before), Comparison::NoWorse, "{fixture}");
        let other = format!("Testother{}", if name.ends_with(".ts") { ".ts" } else { "" });
        let (Comparison::Worse(added) | Comparison::NotSeenBefore(added)) =
            compare(&before, &before.replace(name, &other))
        else {
            panic!("{fixture} hides a new failure");
        };
        assert!(added.iter().all(|name| name.contains("Testother")), "{fixture}: {added:?}");
    }
}

#[test]
fn the_traceback_says_why_in_twenty_lines() {
    for (fixture, _, why) in FAILED {
        let noise = "a line of some log\n".repeat(50);
        let output = format!("{noise}{}{noise}", output(fixture));
        let failures = Failures::read(&output, false);
        let lines = traceback(&output, failures.listed(), failures.listed());
        assert!(
            lines.len() <= 20 && lines.iter().any(|line| line.contains(why)),
            "{fixture}: {lines:#?}"
        );
    }
}

#[test]
fn the_traceback_of_pytest_has_its_error_however_long_the_test_is() {
    let rows = "            (1, 1),\n".repeat(100);
    let output = format!(
        "____ test_sum ____\nexpected = 2\n{rows}>   assert total() == expected\nE   assert 1 == 2\n\
         ==== short test summary info ====\nFAILED a.py::test_sum - ...\nFAILED a.py::test_old - KeyError\n"
    );
    let failing = ["a.py::test_sum".to_owned(), "a.py::test_old".to_owned()];
    let lines = traceback(&output, &failing[..1], &failing);
    assert!(lines.contains(&"E   assert 1 == 2"), "{lines:#?}");
}

#[test]
fn the_failures_of_ava_are_told_apart() {
    let before = "  ✘ [fail]: rounds\n  ─\n\n  1 test failed\n";
    let now = "  ✘ [fail]: cart › rounds\n  ✘ [fail]: tax › adds\n  ─\n\n  2 tests failed\n";
    assert_eq!(compare(before, before), Comparison::NoWorse);
    assert_eq!(compare(before, now), Comparison::Worse(vec!["adds".to_owned()]));
}

#[test]
fn a_test_that_moved_to_another_line_is_the_same_test() {
    let before =
        output("rspec/failed") + &output("cargo-test/failed").replace("env", "a.rs - f (line 1)");
    let now = before.replace("_spec.rb:2", "_spec.rb:14").replace("(line 1)", "(line 30)");
    assert_eq!(compare(&before, &now), Comparison::NoWorse);
}

#[test]
fn a_projects_own_runner_is_compared_by_the_names_after_its_marks() {
    let before = "ok cart\nFAIL: login (12 ms)\n";
    assert_eq!(compare(before, "ok cart\nFAIL: login (31 ms)\n"), Comparison::NoWorse);
    let now = "FAIL: cart (2 ms)\nFAIL: login (12 ms)\n";
    assert_eq!(compare(before, now), Comparison::Worse(vec!["cart".to_owned()]));
}

#[test]
fn one_more_error_in_a_file_that_had_some_is_worse() {
    let before = output("tsc/failed");
    let now = format!("{before}bad.ts(9,1): error TS2304: Cannot find name 'x'.\n");
    assert_eq!(compare(&before, &now), Comparison::Worse(Vec::new()));
    assert_eq!(compare(&now, &before), Comparison::NoWorse);
}

#[test]
fn tests_that_no_longer_compile_are_worse_and_those_that_do_again_may_have_been_failing() {
    let (red, broken) = (output("cargo-test/failed"), output("cargo/failed-compiling-tests"));
    assert_eq!(compare(&red, &broken), Comparison::Worse(Vec::new()));
    assert_eq!(compare(&broken, &red), Comparison::NotSeenBefore(vec!["env".to_owned()]));
}

#[test]
fn a_failure_behind_the_one_that_stopped_the_run_is_not_known_to_be_new() {
    let later = compare(&output("cargo-test/failed"), &output("cargo-test/failed-late"));
    assert_eq!(later, Comparison::NotSeenBefore(vec!["gets".to_owned()]));
}

#[test]
fn a_run_that_was_cut_short_shows_its_failures_so_far() {
    for (fixture, last_line) in [
        ("pytest/failed", "42%]"),
        ("cargo-test/failed", "... FAILED"),
        ("go-test/failed", "want 2"),
        ("node-test/failed", "not ok 1 - rounds"),
        ("jest/failed", "got 1"),
    ] {
        let whole = output(fixture);
        let so_far =
            Failures::read(&whole[..whole.find(last_line).unwrap() + last_line.len()], true);
        assert!(!so_far.is_empty(), "{fixture}");
        assert_eq!(
            so_far.since(Some(&Failures::read(&whole, false))),
            Comparison::NoWorse,
            "{fixture}"
        );
    }
    assert!(Failures::read("tests/test_ok.py ..sx.\nF is for fast\n", true).is_empty());
}

#[test]
fn the_agents_pass_counts_only_if_it_was_as_wide_and_as_strict() {
    for (check, ran, counts) in [
        ("uv run pytest -q", "python -m pytest -x", true),
        ("cargo test --no-fail-fast", "cargo test", true),
        ("ruff check . && pytest", "ruff check . && pytest -v", true),
        ("npm test", "npm run test", true),
        ("ruff check . && pytest", "pytest", false),
        ("pytest", "pytest tests/test_cart.py", false),
        ("pytest", "pytest -k total", false),
        ("pytest", "pytest --lf", false),
        ("pytest", "cd api && pytest", false),
        ("npm test", "npm run test:unit", false),
        ("cargo test --workspace", "cargo test", false),
        ("cargo clippy -- -D warnings", "cargo clippy", false),
    ] {
        let command = |line| CheckCommand { line, dir: "/p", root: "/p", test_commands: &[] };
        let mut runs = command(ran).runs(Exit::Ok, "");
        runs.iter_mut().for_each(|run| run.by = Actor::Agent);
        let passed = command(check).passed_by_agent(Entries { runs: &runs, ..Entries::default() });
        assert_eq!(passed.is_some(), counts, "{check} after {ran}");
    }
}
