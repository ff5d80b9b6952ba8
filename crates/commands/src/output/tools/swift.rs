//! Swift's test libraries, its compiler and xcodebuild.

use super::*;

const SWIFT: Option<Ecosystem> = Some(Ecosystem::Swift);

/// `swift test` runs XCTest and then Swift Testing, and either may have no test.
pub const TEST: Format = Format::new("swift test", Test, SWIFT, &[
    start("Test Suite '{All|Selected} tests' started at {*}"),
    failure("Test {C|c}ase '{name}' failed {*}"),
    piece("Executed {total} test{s|}, with {failed} failure{*}"),
    piece("Executed {total} test{s|}, with {skipped} test{s|} skipped and {failed} failure{*}"),
    part("{word} Test run with {total} test{*} passed after {*}."),
    part("{word} Test run with {figure} test{*} failed after {*}.").failed(),
    suspect("{word} Test {name} failed after {*}."),
    end("** TEST {EXECUTE |}SUCCEEDED **{*}").passed().tool("xcodebuild"),
    end("** TEST {EXECUTE |}FAILED **{*}").failed().tool("xcodebuild"),
]).amended(swift_test);

fn swift_test(run: &mut PendingReport<'_>) {
    if run.summary == Summary::Pieces {
        run.summary = Summary::Parts;
    }
    let is_uncounted = match run.stated {
        Some(Reported::Passed) => run.counts.total == Some(0),
        Some(Reported::Failed) => run.counts.failed == Some(0),
        _ => false,
    };
    if is_uncounted {
        // XCTest's counts say nothing of the tests that Swift Testing ran.
        run.counts = Counts::default();
    }
}

pub const BUILD: Format = Format::new("swift build", Build, SWIFT, &[
    start("Building for {debugging|production}..."),
    failure("{file}.swift:{#}:{#}: error: {*}"),
    end("{Build|Compiling} complete! ({time})"),
    end("** {TEST |}BUILD SUCCEEDED **{*}").tool("xcodebuild"),
    end("** {TEST |}BUILD FAILED **{*}").failed().tool("xcodebuild"),
]);
