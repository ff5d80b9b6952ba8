//! Compilers and test runners for C and C++.

use super::*;

const C: Option<Ecosystem> = Some(Ecosystem::C);

#[rustfmt::skip]
pub const CTEST: Tool = Tool::new("ctest", Test, C, &[
    start("Test project {path}"),
    suspect("{#}/{#} Test #{#}: {path} {*}***{Failed|Exception|Timeout}{*}"),
    end("{#}% tests passed, {failed} test{s|} failed out of {total}"),
    end("100% tests passed out of {total}"),
    end("No tests were found!!!").empty(),
    after("Errors while running CTest").failed(),
]);

#[rustfmt::skip]
pub const GTEST: Tool = Tool::new("gtest", Test, C, &[
    start("[==========] Running {total} test{*}"),
    failure("[ FAILED ] {name} ({#} ms)"),
    piece("[==========] {total} test{s|} from {figure} test {*} ran.{*}"),
    end("[ PASSED ] {passed} test{s|}."),
    after("[ SKIPPED ] {skipped} test{s|}, listed below:"),
    after("[ SKIPPED ] {word}").weak(),
    after("[ FAILED ] {failed} test{s|}, listed below:"),
    after("{figure} FAILED TEST{S|}").failed(),
]).amended(|draft| draft.is_partial = !draft.marks.is_empty());

#[rustfmt::skip]
pub const COMPILER: Tool = Tool::new("cc", Build, C, &[
    failure("{file}.{cpp|cxx|cc|c|hpp|hh|h|mm|m}:{#}:{#}: {fatal |}error: {*}"),
    end("collect2: error: ld returned {#} exit status").failed(),
    end("clang{++|}: error: linker command failed{*}").failed(),
    end("{failed} error{s|} generated."),
]);

#[rustfmt::skip]
pub const NINJA: Tool = Tool::new("ninja", Build, C, &[
    end("ninja: build stopped: {subcommand failed|cannot make progress}{*}").failed(),
    end("ninja: no work to do."),
]).echo();
