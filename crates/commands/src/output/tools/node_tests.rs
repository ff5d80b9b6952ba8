//! Test runners for JavaScript and TypeScript.

use super::*;

pub const JEST: Format = Format::new("jest", Test, NODE, &[
    pass("PASS {path}").weak(),
    pass("PASS {path} ({*})").weak(),
    failure("FAIL {path}").weak(),
    failure("FAIL {path} ({*})").weak(),
    failure("● Test suite failed to run"),
    suspect("● {*} › {name}"),
    piece("Test Suites: {figure} failed, {*}{figure} total").failed(),
    piece("Test Suites: {*}{figure} passed, {*}{figure} total"),
    piece("Test Suites: {*} total"),
    end("Tests: {tally}"),
    end("No tests found, exiting with code {#}").empty(),
]).amended(jest);

fn jest(run: &mut PendingReport<'_>) {
    // PHPUnit and Pest also begin a line with `Tests:`, but Jest always gives a total.
    run.is_recognised &= run.counts.total.is_some() || run.counts == Counts::default();
    needs_file_summary(run);
}

/// A file that fails to load fails no test, so the line that counts tests is not enough.
fn needs_file_summary(run: &mut PendingReport<'_>) {
    run.is_partial = run.latest_piece.is_none() && run.counts != Counts::default();
}

pub const VITEST: Format = Format::new("vitest", Test, NODE, &[
    start("{RUN|DEV} v{time} {*}"),
    pass("✓ {path} ({figure} test{*}"),
    failure("FAIL {name} > {*}").weak(),
    failure("FAIL {path} [ {*} ]"),
    failure("❯ {path} ({#} test{s|} | {#} failed{*}"),
    failure("Vitest caught {#} unhandled error{s|} during the test run."),
    piece("Test Files {figure} failed{*} ({figure})").failed(),
    piece("Test Files {figure} {*} ({figure})"),
    end("Tests {tally} ({total})"),
    end("Tests no tests").empty(),
    end("No test files found, exiting with code {#}").empty(),
    after("Errors {figure} error{s|}").failed().weak(),
]).amended(vitest);

fn vitest(run: &mut PendingReport<'_>) {
    needs_file_summary(run);
    // Unhandled errors are counted on the line after the tests.
    run.is_partial |= !run.failure_lines.is_empty();
}

pub const MOCHA: Format = Format::new("mocha", Test, NODE, &[
    suspect("{#}) {name}{:|}").weak(),
    suspect("{.+}!{*}").weak(),
    suspect("!{*}").weak(),
    end("{passed} passing ({time})"),
    after("{skipped} pending").weak(),
    after("{failed} failing").weak(),
]).amended(|run| run.is_partial = !run.failure_lines.is_empty());

pub const NODE_TEST: Format = Format::new("node --test", Test, NODE, &[
    suspect("✖ {name} ({time})").weak(),
    suspect("not ok {#} - {name}").weak(),
    piece("{#|ℹ} tests {total}"),
    piece("{#|ℹ} suites {figure}"),
    piece("{#|ℹ} pass {passed}"),
    piece("{#|ℹ} fail {failed}"),
    piece("{#|ℹ} cancelled {failed}"),
    piece("{#|ℹ} {skipped|skip} {skipped}"),
    piece("{#|ℹ} todo {excused}"),
    end("{#|ℹ} duration_ms {time}"),
]).amended(needs_both_counts);

/// Where passes and failures have a line each, one of them does not tell the whole.
fn needs_both_counts(run: &mut PendingReport<'_>) {
    if run.stated.is_none() && (run.counts.passed.is_none() || run.counts.failed.is_none()) {
        run.summary = Summary::Pieces;
    }
}

pub const BUN: Format = Format::new("bun test", Test, NODE, &[
    start("bun test v{time} ({*})"),
    failure("{(fail)|✗} {name} [{time}]"),
    failure("(fail) {name}"),
    failure("# Unhandled error between tests"),
    piece("{passed} pass"),
    piece("{skipped} skip").weak(),
    piece("{skipped} todo").weak(),
    piece("{failed} fail"),
    after("{figure} error{s|}").failed().weak(),
    piece("{figure} expect() calls"),
    end("Ran {total} test{s|} across {figure} file{s|}.{*}"),
    end("error: regex {*} matched 0 tests.{*}").empty(),
    end("The following filters did not match any test files{*}").empty(),
]).amended(needs_both_counts);

pub const DENO: Format = Format::new("deno test", Test, NODE, &[
    sign("running {#} test{s|} from {*}"),
    failure("{name} ... FAILED ({time})"),
    end("ok | {tally} ({time})"),
    end("FAILED | {tally} ({time})").failed(),
    end("error: No test modules found").empty(),
]);

pub const PLAYWRIGHT: Format = Format::new("playwright", Test, NODE, &[
    start("Running {total} test{s|} using {#} worker{*}"),
    suspect("{#}) {name} › {*}").weak(),
    piece("{failed} failed").weak(),
    after("{file}.{t|j|m|c}{*} › {*}").weak(),
    after("[{*}] › {*}").weak(),
    piece("{excused} flaky").weak(),
    piece("{skipped} skipped").weak(),
    piece("{skipped} did not run").weak(),
    end("{passed} passed ({time})"),
    end("Error: No tests found{.|}").empty(),
]).amended(playwright);

/// Failures are listed above the passes, and zeros are left out. Only the banner's total shows
/// that the summary is whole.
fn playwright(run: &mut PendingReport<'_>) {
    let Counts { passed, skipped, .. } = run.counts;
    let fine = [passed, skipped].into_iter().flatten().fold(run.excused, u32::saturating_add);
    if run.announced == Some(fine) {
        run.counts = Counts { passed: passed.or(Some(0)), skipped, ..Counts::default() };
        run.summary = Summary::Closed;
    } else {
        run.is_partial = run.stated.is_none();
        // A real count of failures is followed by their names, and a logged one is not.
        run.has_no_result =
            run.latest_role == Some(LineRole::Piece) && run.failure_lines.is_empty();
    }
}
