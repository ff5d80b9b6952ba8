//! Cargo and the tools that it runs.

use super::*;

const RUST: Option<Ecosystem> = Some(Ecosystem::Rust);

pub const CARGO_TEST: Format = Format::new("cargo test", Test, RUST, &[
    start("Finished `test` profile {*}").weak(),
    start("Finished test [{*}").weak(),
    // Nextest shows each attempt's output, in this format.
    sign("Starting {#} test{s|} across {*}").no_result(),
    end("Summary [{*}s] {*} run: {*}").no_result(),
    sign("Doc-tests {path}").weak(),
    sign("running {#} test{s|}").weak(),
    failure("test {name} ... FAILED"),
    failure("{name} --- FAILED"),
    suspect("---- {name} stdout ----").weak(),
    part("test result: ok. {tally}{*}"),
    part("test result: FAILED. {tally}{*}").failed(),
    end("error: {test|doctest} failed, to rerun pass {*}").failed(),
    rejoin("error: {#} target{s|} failed:").failed(),
]).amended(cargo_test);

/// Cargo prints no closing summary, but doc-tests come last.
fn cargo_test(run: &mut PendingReport<'_>) {
    let ends_in_a_result = run.latest_role == Some(LineRole::Part);
    if ends_in_a_result && run.sign_name.is_some() {
        run.summary = Summary::Closed;
        run.is_partial = !run.has_start;
    } else if ends_in_a_result && run.has_start && run.counts.passed == Some(0) {
        // One target chosen with `--lib` or `--test`, seen from its build to its result.
        run.summary = Summary::Closed;
    }
}

pub const NEXTEST: Format = Format::new("nextest", Test, RUST, &[
    start("Starting {total} test{s|} across {figure} binar{*}"),
    failure("{FAIL|TIMEOUT|SIGSEGV|SIGABRT} [{*}s] ({*}) {word} {name}"),
    failure("{FAIL|TIMEOUT|SIGSEGV|SIGABRT} [{*}s] {word} {name}"),
    suspect("TRY {#} FAIL [{*}s] {*} {path}"),
    end("Summary [{*}s] {figure} test{s|} run: {tally}"),
    end("Summary [{*}s] {figure}/{figure} test{s|} run: {tally}"),
    after("error: test run failed").failed(),
]);

pub const CARGO: Format = Format::new("cargo", Build, RUST, &[
    failure("error[E{#}]: {*}").weak(),
    sign("--> {*}.rs:{#}:{#}"),
    failure("{file}.rs:{#}:{#}: error{*}"),
    sign("= help: for further information visit https://rust-lang.github.io/rust-clippy/{*}")
        .tool("clippy").kind(Lint),
    part("error: could not compile `{*}`{*} due to {failed} previous error{*}"),
    part("error: could not compile `{*}`{*}").failed(),
    part("error: failed to run custom build command for `{*}`").failed(),
    end("error: aborting due to {failed} previous error{*}").tool("rustc"),
    end("Finished `{dev|release}` profile [{*}] target(s) in {*}").passed(),
    end("Finished {dev|release} [{*}] target(s) in {*}").passed(),
]);

pub const RUSTFMT: Format = Format::new("rustfmt", Lint, RUST, &[
    failure("Diff in {name}:{#}:"),
    failure("Diff in {name} at line {#}:"),
]);
