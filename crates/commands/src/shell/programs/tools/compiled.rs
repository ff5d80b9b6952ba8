//! Rust, Go, the JVM, .NET, C, Swift, Elixir, Dart and others that compile before they test.

use turnproof_base::CheckKind::{self, Build, Lint, Test, Typecheck};
use turnproof_base::Ecosystem::{C, Dart, Dotnet, Elixir, Go, Jvm, Rust, Swift};

use super::{COMPILES, CheckTool, Operands, formatter, general, tool};

const fn cargo(name: &'static str, kind: CheckKind, implies: &'static [CheckKind]) -> CheckTool {
    tool(name, kind, Rust)
        .implies(implies)
        .operands(Operands::Other)
        .valued("-F --features -j -Z --profile -P --target-dir --color --message-format --test-threads --status-level --final-status-level")
        .dirs("--manifest-path -C")
        .targets("-p --package --test --bin --example --bench")
        .excludes("--exclude --skip")
}

const CARGO_TEST: CheckTool = cargo("cargo test", Test, COMPILES)
    .operands(Operands::Filters)
    .filters("-E --filterset --filter-expr")
    .parts("--lib --doc --bins --ignored")
    .only_builds("--no-run")
    .dry_run("--list");

const fn go(name: &'static str, kind: CheckKind, implies: &'static [CheckKind]) -> CheckTool {
    tool(name, kind, Go)
        .implies(implies)
        .valued(
            "-o -p -tags -count -timeout -parallel -cpu -bench -benchtime -fuzz -fuzztime -ldflags \
             -gcflags -mod -coverprofile -covermode -coverpkg -cpuprofile -memprofile -shuffle -exec -vet",
        )
        .dirs("-C")
        .dry_run("-n -list")
}

const GO_TEST: CheckTool = go("go test", Test, COMPILES)
    .filters("-run --run")
    .excludes("-skip")
    .parts("-short")
    .only_builds("-c");
const GOFMT: CheckTool = formatter("gofmt", Go, "-l -d").valued("-local").fixes("-w");

const fn dotnet(name: &'static str, kind: CheckKind, implies: &'static [CheckKind]) -> CheckTool {
    tool(name, kind, Dotnet)
        .implies(implies)
        .valued("-c --configuration -f --framework -r --runtime -v --verbosity -l --logger -o --collect -s --settings --results-directory")
}

const DART_TEST: CheckTool = tool("dart test", Test, Dart)
    .valued("-r -j -p")
    .filters("-n --name -N --plain-name -t --tags")
    .excludes("-x --exclude-tags");
const COMPILER: CheckTool = tool("cc", Build, C).implies(&[Typecheck]).operands(Operands::Other);

pub const TOOLS: &[CheckTool] = &[
    CARGO_TEST.aliases("t"),
    CARGO_TEST.named("cargo nextest run").aliases("r"),
    CARGO_TEST.named("cargo insta test"),
    CARGO_TEST.named("cargo miri test"),
    CARGO_TEST.named("cargo llvm-cov").verbs("nextest test").dry_run("report clean"),
    CARGO_TEST.named("cargo tarpaulin"),
    cargo("cargo build", Build, &[Typecheck]).aliases("b"),
    cargo("cargo check", Typecheck, &[Build]).aliases("c"),
    cargo("cargo clippy", Lint, COMPILES),
    cargo("cargo doc", Build, &[]),
    cargo("cargo deny", Lint, &[]),
    formatter("cargo fmt", Rust, "--check").targets("-p --package").dirs("--manifest-path"),
    formatter("rustfmt", Rust, "--check"),
    tool("rustc", Build, Rust)
        .implies(&[Typecheck])
        .operands(Operands::Other)
        .dry_run("--print --explain -vV"),
    tool("wasm-pack build", Build, Rust),
    tool("anchor build", Build, Rust),
    tool("anchor test", Test, Rust).implies(COMPILES),
    GO_TEST,
    GO_TEST.named("gotestsum"),
    tool("ginkgo", Test, Go).implies(COMPILES).verbs("run").filters("--focus").excludes("--skip"),
    go("go build", Build, &[Typecheck]),
    go("go install", Build, &[Typecheck]),
    go("go vet", Lint, COMPILES),
    tool("golangci-lint run", Lint, Go)
        .implies(COMPILES)
        .valued("-c -E -D --enable --disable --enable-only --default --build-tags --new-from-rev"),
    formatter("golangci-lint fmt", Go, "-d --diff"),
    tool("staticcheck", Lint, Go).implies(COMPILES),
    tool("revive", Lint, Go).valued("-config"),
    tool("gosec", Lint, Go),
    formatter("go fmt", Go, ""),
    GOFMT,
    GOFMT.named("gofumpt"),
    GOFMT.named("goimports"),
    CheckTool { ecosystem: Some(Jvm), ..COMPILER.named("javac") },
    CheckTool { ecosystem: Some(Jvm), ..COMPILER.named("kotlinc") },
    CheckTool { ecosystem: Some(Jvm), ..COMPILER.named("scalac") },
    tool("ktlint", Lint, Jvm).fixes("-F"),
    tool("detekt", Lint, Jvm),
    formatter("scalafmt", Jvm, "--check --test"),
    dotnet("dotnet test", Test, COMPILES)
        .targets("--project")
        .filters("--filter")
        .dry_run("-t --list-tests"),
    dotnet("dotnet build", Build, &[Typecheck]).aliases("publish pack msbuild"),
    dotnet("msbuild", Build, &[Typecheck]).operands(Operands::Other),
    formatter("dotnet format", Dotnet, "--verify-no-changes"),
    tool("ctest", Test, C)
        .operands(Operands::Other)
        .valued("-C -j --test-dir --preset")
        .filters("-R --tests-regex -L --label-regex")
        .excludes("-E --exclude-regex -LE --label-exclude")
        .only_failed("--rerun-failed")
        .dry_run("-N --show-only"),
    COMPILER.dry_run("-E -dumpversion -dumpmachine"),
    COMPILER.named("cmake --build"),
    COMPILER.named("meson compile"),
    tool("meson test", Test, C)
        .implies(COMPILES)
        .operands(Operands::Filters)
        .valued("-C")
        .dry_run("--list"),
    tool("clang-tidy", Lint, C).valued("-p"),
    tool("cppcheck", Lint, C).valued("-I"),
    formatter("clang-format", C, "--dry-run -n").fixes("-i"),
    tool("swift test", Test, Swift)
        .implies(COMPILES)
        .valued("-c -Xswiftc")
        .dirs("--package-path")
        .filters("--filter")
        .excludes("--skip")
        .dry_run("list -l --list-tests"),
    tool("swift build", Build, Swift)
        .implies(&[Typecheck])
        .operands(Operands::Other)
        .dirs("--package-path"),
    CheckTool { ecosystem: Some(Swift), ..COMPILER.named("swiftc") },
    tool("swiftlint", Lint, Swift).verbs("lint"),
    formatter("swiftformat", Swift, "--lint --dryrun"),
    tool("mix test", Test, Elixir)
        .implies(&[Build])
        .filters("--only")
        .excludes("--exclude")
        .parts("--stale")
        .only_failed("--failed"),
    tool("mix compile", Build, Elixir),
    tool("mix credo", Lint, Elixir),
    tool("mix dialyzer", Typecheck, Elixir),
    formatter("mix format", Elixir, "--check-formatted"),
    DART_TEST,
    DART_TEST.named("flutter test"),
    tool("dart analyze", Lint, Dart).implies(&[Typecheck]),
    tool("flutter analyze", Lint, Dart).implies(&[Typecheck]),
    tool("flutter build", Build, Dart).implies(&[Typecheck]).operands(Operands::Other),
    formatter("dart format", Dart, "--set-exit-if-changed"),
    general("bazel test", Test)
        .aliases("coverage")
        .implies(COMPILES)
        .valued("-c")
        .filters("--test_filter --test_tag_filters"),
    general("bazel build", Build).implies(&[Typecheck]).valued("-c"),
    general("zig build test", Test).implies(COMPILES),
    general("zig test", Test).implies(COMPILES).filters("--test-filter"),
    general("zig build", Build).implies(&[Typecheck]).operands(Operands::Other),
    general("forge test", Test)
        .implies(COMPILES)
        .filters("--mt --match-test --mc --match-contract")
        .targets("--match-path"),
    general("forge build", Build),
    general("cabal test", Test).implies(COMPILES),
    general("cabal build", Build).implies(&[Typecheck]),
    general("stack test", Test).implies(COMPILES),
    general("stack build", Build).implies(&[Typecheck]),
    general("dune test", Test).aliases("runtest").implies(COMPILES),
    general("dune build", Build).implies(&[Typecheck]),
    general("gleam test", Test).implies(COMPILES),
    general("rebar3 eunit", Test).aliases("ct").implies(&[Build]),
];
