//! The Go toolchain, gotestsum and golangci-lint.

use super::*;

const GO: Option<Ecosystem> = Some(Ecosystem::Go);

pub const GO_TEST: Format = Format::new("go test", Test, GO, &[
    sign("=== RUN {name}"),
    skip("--- SKIP: {*}"),
    pass("--- PASS: {name} ({time})"),
    failure("--- FAIL: {name} ({time})"),
    part("ok {path} {*}[no tests to run]").empty(),
    part("? {path} [no test files]").empty(),
    part("ok {path} {#}.{#}s").passed(),
    part("ok {path} {#}.{#}s coverage: {*}").passed(),
    part("ok {path} (cached){*}").passed(),
    part("FAIL {path} [build failed]").failed().kind(Build),
    part("FAIL {path} [setup failed]").failed(),
    part("FAIL {path} {#}.{#}s").failed(),
    failure("FAIL").weak(),
    failure(r#"{{}"Time":{*}"Action":"fail",{*}"Test":"{name}",{*}"#),
    pass(r#"{{}"Time":{*}"Action":"pass",{*}"Test":"{name}",{*}"#),
    part(r#"{{}"Time":{*}"Action":"fail","Package":"{name}",{*}"#).failed(),
    part(r#"{{}"Time":{*}"Action":"pass","Package":"{name}",{*}"#).passed(),
    suspect("=== FAIL: {word} {name} ({time})"),
    // With reruns, the failures that gotestsum counts may all have passed later.
    end("DONE {#} runs, {*}").no_result(),
    end("DONE {tally} in {time}").tool("gotestsum"),
]).amended(go_test);

fn go_test(run: &mut PendingReport<'_>) {
    let is_test = |name: &&str| name.starts_with_any(&["Test", "Example", "Fuzz"]);
    if run.failures.iter().any(is_test) {
        run.kind = Some(Test);
    }
    // Go prints no counts, so a reader counts lines: packages, tests, or tests with subtests.
    let (tests, packages): (Vec<&str>, _) = run.passes.drain(..).partition(is_test);
    let is_all_skips = run.skips > 0 && run.sign_name.is_some() && tests.is_empty();
    if is_all_skips && packages.len() == 1 && run.stated == Some(Reported::Passed) {
        run.stated = Some(Reported::Empty);
    }
    let top_level = tests.iter().filter(|name| !name.contains('/')).count();
    let lines = [packages.len(), top_level, tests.len(), tests.len() - top_level];
    let counts = lines.into_iter().filter_map(|count| u32::try_from(count).ok());
    run.figures.extend(counts.filter(|&count| count > 0));
    run.passes = packages;
}

/// The compiler and vet share a format, and `go test` runs both.
pub const GO_BUILD: Format = Format::new("go build", Build, GO, &[
    sign("# [{path}").tool("go vet").kind(Lint),
    sign("# {path}").weak(),
    failure("vet: {name}:{#}:{#}: {*}").tool("go vet").kind(Lint),
    failure("{file}.go:{#}:{#}: {undefined:|cannot use|syntax error:|declared and not used}{*}"),
    failure("{file}.go:{#}:{#}: {possible misuse of|unreachable code|self-assignment of|struct field tag|the cancel function}{*}")
        .tool("go vet").kind(Lint),
    failure("{file}.go:{#}:{#}: {*} {format %|passes lock by value|copies lock value}{*}")
        .tool("go vet").kind(Lint),
    failure("{file}.go:{#}:{#}: {*}").weak(),
]).amended(|run| run.is_recognised |= run.sign_name.is_some()).wrapper();

pub const GOLANGCI_LINT: Format = Format::new("golangci-lint", Lint, GO, &[
    failure("{file}.go:{#}:{#}: {*} ({errcheck|govet|staticcheck|unused|ineffassign|revive|gosec|typecheck|gofmt})"),
    failure("{file}.go:{#}:{*})").weak(),
    end("0 issues.").passed(),
    end("{failed} issues:").weak(),
    after("* {*}: {#}").weak(),
]).amended(|run| run.is_recognised |= run.latest_role == Some(LineRole::After) && run.has_failed());
