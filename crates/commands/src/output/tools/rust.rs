//! Cargo and the tools that it runs.

use super::*;

const RUST: Option<Ecosystem> = Some(Ecosystem::Rust);

#[rustfmt::skip]
pub const CARGO_TEST: Tool = Tool::new("cargo test", Test, RUST, &[
    start("Finished `test` profile {*}").weak(),
    start("Finished test [{*}").weak(),
    // Nextest shows each attempt's output, in this format.
    sign("Starting {#} test{s|} across {*}").void(),
    end("Summary [{*}s] {*} run: {*}").void(),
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
fn cargo_test(draft: &mut Draft<'_>) {
    if draft.subject.is_some() && draft.latest == Some(Role::Part) {
        draft.summary = Summary::Closed;
        draft.is_partial = !draft.has_start;
    } else if draft.has_start && draft.latest == Some(Role::Part) && draft.counts.passed == Some(0)
    {
        // One target chosen with `--lib` or `--test`, seen from its build to its result.
        draft.summary = Summary::Closed;
    }
}

#[rustfmt::skip]
pub const NEXTEST: Tool = Tool::new("nextest", Test, RUST, &[
    start("Starting {total} test{s|} across {figure} binar{*}"),
    failure("{FAIL|TIMEOUT|SIGSEGV|SIGABRT} [{*}s] ({*}) {word} {name}"),
    failure("{FAIL|TIMEOUT|SIGSEGV|SIGABRT} [{*}s] {word} {name}"),
    suspect("TRY {#} FAIL [{*}s] {*} {path}"),
    end("Summary [{*}s] {figure} test{s|} run: {tally}"),
    end("Summary [{*}s] {figure}/{figure} test{s|} run: {tally}"),
    after("error: test run failed").failed(),
]);

#[rustfmt::skip]
pub const CARGO: Tool = Tool::new("cargo", Build, RUST, &[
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

#[rustfmt::skip]
pub const RUSTFMT: Tool = Tool::new("rustfmt", Lint, RUST, &[
    failure("Diff in {name}:{#}:"),
    failure("Diff in {name} at line {#}:"),
]);
