//! The Go toolchain, gotestsum and golangci-lint.

use super::*;

const GO: Option<Ecosystem> = Some(Ecosystem::Go);

#[rustfmt::skip]
pub const GO_TEST: Tool = Tool::new("go test", Test, GO, &[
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
    end("DONE {#} runs, {*}").void(),
    end("DONE {tally} in {time}").tool("gotestsum"),
]).amended(go_test);

fn go_test(draft: &mut Draft<'_>) {
    let is_test = |name: &&str| ["Test", "Example", "Fuzz"].iter().any(|p| name.starts_with(p));
    if draft.failures.iter().any(is_test) {
        draft.kind = Some(Test);
    }
    // Go prints no counts, so a reader counts lines: packages, tests, or tests with subtests.
    let (tests, packages): (Vec<&str>, _) = draft.passes.drain(..).partition(is_test);
    let is_all_skips = draft.skips > 0 && draft.subject.is_some() && tests.is_empty();
    if is_all_skips && packages.len() == 1 && draft.said == Some(Reported::Passed) {
        draft.said = Some(Reported::Empty);
    }
    let top_level = tests.iter().filter(|name| !name.contains('/')).count();
    let lines = [packages.len(), top_level, tests.len(), tests.len() - top_level];
    draft
        .figures
        .extend(lines.into_iter().filter_map(|n| u32::try_from(n).ok()).filter(|&n| n > 0));
    draft.passes = packages;
}

/// The compiler and vet share a format, and `go test` runs both.
#[rustfmt::skip]
pub const GO_BUILD: Tool = Tool::new("go build", Build, GO, &[
    sign("# [{path}").tool("go vet").kind(Lint),
    sign("# {path}").weak(),
    failure("vet: {name}:{#}:{#}: {*}").tool("go vet").kind(Lint),
    failure("{file}.go:{#}:{#}: {undefined:|cannot use|syntax error:|declared and not used}{*}"),
    failure("{file}.go:{#}:{#}: {possible misuse of|unreachable code|self-assignment of|struct field tag|the cancel function}{*}")
        .tool("go vet").kind(Lint),
    failure("{file}.go:{#}:{#}: {*} {format %|passes lock by value|copies lock value}{*}")
        .tool("go vet").kind(Lint),
    failure("{file}.go:{#}:{#}: {*}").weak(),
]).amended(|draft| draft.is_sure |= draft.subject.is_some()).echo();

#[rustfmt::skip]
pub const GOLANGCI_LINT: Tool = Tool::new("golangci-lint", Lint, GO, &[
    failure("{file}.go:{#}:{#}: {*} ({errcheck|govet|staticcheck|unused|ineffassign|revive|gosec|typecheck|gofmt})"),
    failure("{file}.go:{#}:{*})").weak(),
    end("0 issues.").passed(),
    end("{failed} issues:").weak(),
    after("* {*}: {#}").weak(),
]).amended(|draft| draft.is_sure |= draft.latest == Some(Role::After) && draft.has_failed());
