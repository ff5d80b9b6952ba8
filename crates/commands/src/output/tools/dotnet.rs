//! The .NET command line.

use super::*;

const DOTNET: Option<Ecosystem> = Some(Ecosystem::Dotnet);

pub const TEST: Format = Format::new("dotnet test", Test, DOTNET, &[
    sign("Test run for {*}"),
    suspect("Failed {name} [{*}s]").weak(),
    part("{Passed|Failed|Skipped}! - {tally}, Duration: {*} - {name}"),
    part("{Passed|Failed|Skipped}! - {tally}, Duration: {*}"),
    part("No test {is available in|matches the given testcase filter} {*}").empty(),
    piece("Total tests: {total}").weak(),
    after("Passed: {passed}").weak(),
    after("Failed: {failed}").weak(),
    after("Skipped: {skipped}").weak(),
    part("Test Run Successful.").passed(),
    part("Test Run Failed.").failed(),
    end("Test summary: {tally}{*}"),
]);

pub const BUILD: Format = Format::new("dotnet build", Build, DOTNET, &[
    failure("{file}.{cs|fs|vb}({*}): error {*}"),
    // A failing test fails the build that ran it.
    sign("{Test summary:|Test Run Failed.}{*}").no_result(),
    end("Build succeeded."),
    end("Build succeeded {in|with} {*}s"),
    end("Build FAILED.").failed(),
    end("Build failed with {failed} error(s){*}"),
    after("{figure} Warning(s)").weak(),
    after("{failed} Error(s)"),
]);
