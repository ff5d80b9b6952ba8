//! Compilers and test runners for C and C++.

use super::*;

const C: Option<Ecosystem> = Some(Ecosystem::C);

pub const CTEST: Format = Format::new("ctest", Test, C, &[
    start("Test project {path}"),
    suspect("{#}/{#} Test #{#}: {path} {*}***{Failed|Exception|Timeout}{*}"),
    end("{#}% tests passed, {failed} test{s|} failed out of {total}"),
    end("100% tests passed out of {total}"),
    end("No tests were found!!!").empty(),
    after("Errors while running CTest").failed(),
]);

pub const GTEST: Format = Format::new("gtest", Test, C, &[
    start("[==========] Running {total} test{*}"),
    failure("[ FAILED ] {name} ({#} ms)"),
    piece("[==========] {total} test{s|} from {figure} test {*} ran.{*}"),
    end("[ PASSED ] {passed} test{s|}."),
    after("[ SKIPPED ] {skipped} test{s|}, listed below:"),
    after("[ SKIPPED ] {word}").weak(),
    after("[ FAILED ] {failed} test{s|}, listed below:"),
    after("{figure} FAILED TEST{S|}").failed(),
]).amended(|run| run.is_partial = !run.failure_lines.is_empty());

pub const COMPILER: Format = Format::new("cc", Build, C, &[
    failure("{file}.{cpp|cxx|cc|c|hpp|hh|h|mm|m}:{#}:{#}: {fatal |}error: {*}"),
    end("collect2: error: ld returned {#} exit status").failed(),
    end("clang{++|}: error: linker command failed{*}").failed(),
    end("{failed} error{s|} generated."),
]);

pub const NINJA: Format = Format::new("ninja", Build, C, &[
    end("ninja: build stopped: {subcommand failed|cannot make progress}{*}").failed(),
    end("ninja: no work to do."),
]).wrapper();
