//! Type checkers, linters and bundlers for JavaScript and TypeScript.

use super::*;

pub const TSC: Format = Format::new("tsc", Typecheck, NODE, &[
    failure("{file}.{t|j|m|c|v|s|a}{*}({#},{#}): error TS{#}: {*}"),
    failure("{file}.{t|j|m|c|v|s|a}{*}:{#}:{#} - error TS{#}: {*}"),
    failure("error TS{#}: {*}"),
    end("Found {failed} error{s|} in {figure} files."),
    end("Found {failed} errors in the same file, starting at: {*}"),
    end("Found 1 error in {name}:{#}").failed(),
    end("{*}Found {failed} error{s|}. Watching for file changes."),
    end("Found {failed} error{s|}.").weak(),
]);

pub const ESLINT: Format = Format::new("eslint", Lint, NODE, &[
    failure("{#}:{#} error {*}"),
    end("✖ {figure} problem{s|} ({failed} error{s|}, {figure} warning{s|})"),
    end("✔ No ESLint warnings or errors"),
    after("ESLint found too many warnings{*}").failed(),
]).amended(may_deny_warnings);

/// A linter that is set to fail on warnings says so below its summary.
fn may_deny_warnings(run: &mut PendingReport<'_>) {
    run.is_partial = !run.figures.is_empty();
}

pub const BIOME: Format = Format::new("biome", Lint, NODE, &[
    suspect("{file}.{t|j|m|c|v|s|a}{*} {*}━").weak(),
    suspect("{path} format {*}━").weak(),
    end("Checked {figure} file{s|} in {time}. {No fixes|Fixed} {*}"),
    after("Found {failed} error{s|}.").weak(),
    after("Found {figure} {warning|info}{s|}.").weak(),
    after("{×|✖} Some {errors|warnings} were emitted while {*}").failed(),
]).amended(biome);

/// The errors are counted below the line that closes a clean run.
fn biome(run: &mut PendingReport<'_>) {
    run.is_partial = !run.failure_lines.is_empty();
}

pub const OXLINT: Format = Format::new("oxlint", Lint, NODE, &[
    end("Found {figure} warning{s|} and {failed} error{s|}."),
    after("Exceeded maximum number of warnings{*}").failed(),
]).amended(may_deny_warnings);

pub const PRETTIER: Format = Format::new("prettier", Lint, NODE, &[
    start("Checking formatting..."),
    end("[warn] Code style issues found in {*}").failed(),
    suspect("[warn] {path}").weak(),
    end("All matched files use Prettier code style!"),
]);

pub const VITE: Format = Format::new("vite", Build, NODE, &[
    start("vite v{time} building {*}"),
    sign("✓ {figure} modules transformed."),
    end("✓ built in {time}"),
    end("{✗|x} Build failed in {time}").failed(),
    after("error during build:").failed(),
]);

pub const WEBPACK: Format = Format::new("webpack", Build, NODE, &[
    end("webpack {*}compiled with {failed} error{*}"),
    end("webpack {*}compiled {successfully|with}{*}"),
]);

/// Next compiles, then checks types, then renders pages. The table of routes comes last.
pub const NEXT: Format = Format::new("next", Build, NODE, &[
    start("Creating an optimized production build{*}"),
    part("✓ Compiled successfully{*}").passed(),
    end("Route ({app|pages}){*}").weak(),
    end("Failed to compile.").failed(),
    end("> Build {failed because of|error occurred}{*}").failed(),
]);

pub const ASTRO: Format =
    Format::new("astro", Build, NODE, &[end("{figure} page(s) built in {time}")]);
