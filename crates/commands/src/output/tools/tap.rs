//! The Test Anything Protocol, and prove and bats, which speak it.

use super::*;

pub const PROVE: Format = Format::new("prove", Test, Some(Ecosystem::Perl), &[
    pass("{path} {.+} ok").weak(),
    suspect("{path} (Wstat: {*} Tests: {#} Failed: {#})"),
    piece("Files={figure}, Tests={total}, {*}"),
    end("Result: PASS").passed().weak(),
    end("Result: FAIL").failed().weak(),
    end("Result: NOTESTS").empty(),
]);

pub const TAP: Format = Format::new("tap", Test, None, &[
    start("TAP version {#}"),
    // Node and tape print totals, which say more.
    sign("{# Subtest:|# tests|# pass|duration_ms:} {*}").no_result(),
    sign("1..{figure}{*}"),
    part("{not |}ok {#}{*} # {SKIP|skip|TODO|todo}{*}").empty().weak(),
    part("not ok 1 {- |}{name}").failed().first(),
    part("not ok {#} {- |}{name}").failed().weak(),
    part("not ok {#}").failed().weak(),
    part("ok 1 {*}").passed().first(),
    part("ok {#} {*}").passed().weak(),
    part("ok {#}").passed().weak(),
]);

pub const BATS: Format = Format::new("bats", Test, Some(Ecosystem::Shell), &[
    suspect("✗ {name}").weak(),
    end("{total} test{s|}, {failed} failure{s|}").weak(),
    end("{total} test{s|}, {failed} failure{s|}, {skipped} skipped").weak(),
    sign("{*}.bats"),
]);
