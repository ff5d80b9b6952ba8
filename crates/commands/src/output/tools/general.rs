//! Summaries in the shapes that most runners use, for the runners that are not in the table.

use super::*;

pub const GENERAL: Format = Format {
    name: None,
    ..Format::new("", Test, None, &[
        after("{Failed|Failures}: {failed}").weak(),
        end("{tally}{.|!|}"),
        end("{tally} {in |(}{*}"),
        end("{=+} {tally} {*}"),
        end("{Tests|Test results|Results|Result|RESULTS|Summary|SUMMARY|Total|TOTAL|Done}: {tally}{*}"),
        end("{=+} {Test results|Results|RESULTS|Summary}: {tally}{*}"),
        end("{✓|✔|✅|✗|✘|❌} {tally}{.|!|}"),
        end("{✓|✔|✅|✗|✘|❌} {tally} {in |(}{*}"),
        end("{✓ |✔ |✅ |}All {passed} tests passed{.|!|}"),
        end("{✓ |✔ |✅ |}{passed}/{total} {tests |checks |}passed{.|!|}"),
    ]).amended(general)
};

/// A coverage that is too low fails a run in which every test passed.
pub const COVERAGE: Format = Format::new("coverage", Check, None, &[
    end("FAIL Required test coverage of {*}").failed(),
    end("Coverage failure: total of {*}").failed(),
    end("ERROR: Coverage for {*} does not meet {*}").failed(),
    end("Jest: {*} coverage threshold for {*} not met{*}").failed(),
    end("SimpleCov failed with exit {#} due to a coverage related error").failed(),
]);

/// What tells a count of tests from a batch job's `120 succeeded, 3 failed`.
const TEST_WORDS: &[&str] = &["pass", "test", "spec", "通过", "通過"];

/// One number alone, such as `3 failed`, is as likely to be a line of a log.
fn general(run: &mut PendingReport<'_>) {
    let Counts { passed, failed, total, .. } = run.counts;
    let line = run.line().to_lowercase();
    let is_subtotal = failed.is_none() && total.is_some() && total != passed;
    let has_both = passed.or(total).is_some() && failed.is_some();
    let is_on_two_lines = run.latest_role == Some(LineRole::After) && passed.is_some();
    let is_of_tests = is_on_two_lines || line.contains_any(TEST_WORDS);
    let counts_something = passed > Some(0) || (has_both && (total > Some(0) || run.has_failed()));
    run.is_recognised = is_of_tests && counts_something && !is_subtotal;
    run.is_partial = failed.is_none() && total.is_none();
}
