//! Swift's test libraries, its compiler and xcodebuild.

use super::*;

const SWIFT: Option<Ecosystem> = Some(Ecosystem::Swift);

/// `swift test` runs XCTest and then Swift Testing, and either may have no test.
#[rustfmt::skip]
pub const TEST: Tool = Tool::new("swift test", Test, SWIFT, &[
    start("Test Suite '{All|Selected} tests' started at {*}"),
    failure("Test {C|c}ase '{name}' failed {*}"),
    sign("Test Suite '{name}' {passed|failed} at {*}"),
    piece("Executed {total} test{s|}, with {failed} failure{*}"),
    piece("Executed {total} test{s|}, with {skipped} test{s|} skipped and {failed} failure{*}"),
    part("{word} Test run with {total} test{*} passed after {*}."),
    part("{word} Test run with {total} test{*} failed after {*}.").failed(),
    suspect("{word} Test {name} failed after {*}."),
    end("** TEST {EXECUTE |}SUCCEEDED **{*}").passed().tool("xcodebuild"),
    end("** TEST {EXECUTE |}FAILED **{*}").failed().tool("xcodebuild"),
]).amended(swift_test);

fn swift_test(draft: &mut Draft<'_>) {
    if draft.summary == Summary::Pieces {
        draft.summary = Summary::Parts;
    }
    if draft.said == Some(Verdict::Passed) && draft.counts.total == Some(0) {
        // xcodebuild does not always print Swift Testing's summary beside XCTest's.
        draft.counts = Counts::default();
    }
}

#[rustfmt::skip]
pub const BUILD: Tool = Tool::new("swift build", Build, SWIFT, &[
    failure("{file}.swift:{#}:{#}: error: {*}"),
    end("{Build|Compiling} complete! ({time})"),
    end("** {TEST |}BUILD SUCCEEDED **{*}").tool("xcodebuild"),
    end("** {TEST |}BUILD FAILED **{*}").failed().tool("xcodebuild"),
]);
