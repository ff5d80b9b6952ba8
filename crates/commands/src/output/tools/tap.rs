//! The Test Anything Protocol, and prove and bats, which speak it.

use super::*;

#[rustfmt::skip]
pub const PROVE: Tool = Tool::new("prove", Test, Some(Ecosystem::Perl), &[
    pass("{path} {.+} ok").weak(),
    suspect("{path} (Wstat: {*} Tests: {#} Failed: {#})"),
    piece("Files={figure}, Tests={total}, {*}"),
    end("Result: PASS").passed().weak(),
    end("Result: FAIL").failed().weak(),
    end("Result: NOTESTS").empty(),
]);

#[rustfmt::skip]
pub const TAP: Tool = Tool::new("tap", Test, None, &[
    start("TAP version {#}"),
    // Node and tape print totals, which say more.
    sign("{# Subtest:|# tests|# pass|duration_ms:} {*}").void(),
    sign("1..{figure}{*}"),
    part("{not |}ok {#}{*} # {SKIP|skip|TODO|todo}{*}").empty().weak(),
    part("not ok 1 {- |}{name}").failed().first(),
    part("not ok {#} {- |}{name}").failed().weak(),
    part("not ok {#}").failed().weak(),
    part("ok 1 {*}").passed().first(),
    part("ok {#} {*}").passed().weak(),
    part("ok {#}").passed().weak(),
]);

#[rustfmt::skip]
pub const BATS: Tool = Tool::new("bats", Test, Some(Ecosystem::Shell), &[
    suspect("✗ {name}").weak(),
    end("{total} test{s|}, {failed} failure{s|}").weak(),
    end("{total} test{s|}, {failed} failure{s|}, {skipped} skipped").weak(),
    sign("{*}.bats"),
]);
