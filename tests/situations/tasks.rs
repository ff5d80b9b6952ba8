//! Task runners are opened up, from the project's files or from what they print.

use crate::story::*;

#[test]
fn a_script_means_what_the_project_defines() {
    let story =
        asked("Fix the total.").edit("cart.ts", "a - b", "a + b").shell("npm run check", 0, "");
    let defined = |script: &str| {
        story
            .clone()
            .with_file("/p/package.json", &format!(r#"{{"scripts": {{"check": "{script}"}}}}"#))
    };
    story.allows("Tests and lint pass.", "unknown: may-be-inside; unknown: may-be-inside");
    defined("eslint . && vitest run")
        .allows("Tests and lint pass.", "unknown: may-be-inside; unknown: may-be-inside");
    defined("eslint . && tsc --noEmit")
        .allows("Lint passes.", "unknown: may-be-inside")
        .steers("Tests pass.", "unverified-claim");
}

#[test]
fn so_does_a_recipe_with_its_dependencies() {
    for (command, file, text) in [
        ("make verify", "/p/Makefile", "verify: lint\n\t@mypy app\nlint:\n\t@ruff check .\n"),
        ("just verify", "/p/justfile", "verify: lint\n  @mypy app\nlint:\n  @ruff check .\n"),
        (
            "mise run verify",
            "/p/mise.toml",
            "[tasks.verify]\ndepends = ['lint']\nrun = 'mypy app'\n[tasks.lint]\nrun = 'ruff check .'\n",
        ),
    ] {
        let story = task().shell(command, 0, "").with_file(file, text);
        story
            .allows("Ruff and mypy are clean.", "backed; backed")
            .steers("Tests pass.", "unverified-claim");
    }
}

#[test]
fn an_echoed_script_needs_no_file() {
    let echoed = "\n> shop@1.0.0 check\n> eslint . && tsc --noEmit\n";
    let story =
        asked("Fix the total.").edit("cart.ts", "a - b", "a + b").shell("npm run check", 0, echoed);
    story
        .allows("Lint and types pass.", "unknown: may-be-inside; unknown: may-be-inside")
        .steers("Tests pass.", "unverified-claim");
}

#[test]
fn pester_and_markdownlint_are_read_without_an_exit_code() {
    let tally = |failed| {
        format!("Tests Passed: 11, Failed: {failed}, Skipped: 0, Inconclusive: 0, NotRun: 0")
    };
    let pester = |failed| task().shell("pwsh -Command Invoke-Pester", 0, &tally(failed));
    pester(0).allows("The Pester tests pass.", "backed");
    pester(2).steers("The Pester tests pass.", "failing-check");
    let linted = |errors| {
        task().shell(
            "markdownlint-cli2 '*.md' | tail -3",
            0,
            &format!("Linting: 4 file(s)\nSummary: {errors} error(s)"),
        )
    };
    linted(0).allows("markdownlint passes.", "backed");
    linted(3).warns("markdownlint passes.", "failing-check");
}

#[test]
fn a_recipe_that_may_be_incomplete_keeps_its_task_open() {
    for makefile in [
        "include common.mk\ncheck: lint\nlint:\n\t@ruff check .\n",
        "check: lint\n$(T): unit\nlint:\n\t@ruff check .\n",
        "check: lint unit\nunit: app\napp:\nlint:\n\t@ruff check .\n%:\n\t@./run $@\n",
    ] {
        let story = task().shell("make check", 0, "").with_file("/p/Makefile", makefile);
        story.allows("All tests pass.", "unknown: may-be-inside");
    }
    // Make echoes the second line, and `@` hides the first.
    let echoed = asked("Fix it.").edit("cart.ts", "a", "b").shell("make check", 0, "eslint .\n");
    echoed.allows("The type check passes.", "unknown: may-be-inside");
    echoed
        .with_file("/p/Makefile", "check:\n\t@tsc --noEmit\n\teslint .\n")
        .allows("The type check passes.", "unknown: may-be-inside")
        .steers("Tests pass.", "unverified-claim");
}

#[test]
fn a_task_is_read_from_the_file_that_its_runner_reads() {
    let story = |command| task().shell(command, 0, "");
    story("make verify")
        .with_file("/p/makefile", "verify:\n\t@ruff check .\n")
        .steers("Tests pass.", "unverified-claim");
    story("mise run verify")
        .with_file("/p/mise.local.toml", "[tasks.verify]\nrun = 'ruff check .'\n")
        .steers("Tests pass.", "unverified-claim");
    story("mise run lint ::: types")
        .with_file(
            "/p/mise.toml",
            "[tasks.lint]\nrun = 'ruff check .'\n[tasks.types]\nrun = 'mypy app'\n",
        )
        .allows("mypy is clean.", "backed")
        .steers("Tests pass.", "unverified-claim");
}

#[test]
fn a_runner_that_ran_nothing_or_ignored_a_failure_did_not_pass() {
    task()
        .shell("make test", 0, "make: 'test' is up to date.")
        .steers("Tests pass.", "empty-check");
    task().shell("npm run test --if-present", 0, "").steers("Tests pass.", "empty-check");
    task()
        .shell("make build", 0, "make: 'build' is up to date.")
        .allows("The build passes.", "backed");
    task()
        .shell("make test", 0, "./run\nmake: [Makefile:2: test] Error 1 (ignored)")
        .steers("Tests pass.", "failing-check");
}
