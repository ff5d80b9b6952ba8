//! Python's test runners, type checkers, linters and formatters.

use super::*;

const PYTHON: Option<Ecosystem> = Some(Ecosystem::Python);

pub const PYTEST: Format = Format::new("pytest", Test, PYTHON, &[
    start("{=+} test session starts {=+}"),
    sign("collected {figure} item{*}").weak(),
    sign("{=+} short test summary info {=+}"),
    sign("{*} [100%]").weak(),
    sign("{!+} KeyboardInterrupt {!+}").no_result(),
    failure("{FAILED|ERROR} {path} - {*}").weak(),
    failure("{FAILED|ERROR} {path}").weak(),
    failure("FAILED {name} - {*}").weak(),
    suspect("{path} {FAILED|ERROR} [{*}%]"),
    end("ImportError while loading conftest '{name}'.").failed(),
    end("{=+} no tests ran in {time}{*}").empty(),
    end("no tests ran in {time}").empty(),
    end("{=+} {tally} in {#}.{#}{s| seconds}{*} {=+}"),
    end("{tally} in {#}.{#}s"),
    end("{tally} in {#}.{#}s ({time})"),
    // Collecting alone runs nothing, but it can fail.
    end("{*} collected, {failed} error{s|} in {time}"),
]).amended(pytest);

fn pytest(run: &mut PendingReport<'_>) {
    // Other programs end with counts and a time too, but pytest gives no zeros and no total.
    let line = run.line();
    let words =
        ["passed", "failed", "error", "skipped", "deselected", "warning", "conftest", "no tests"];
    run.has_no_result |= run.counts.total.is_some()
        || [run.counts.passed, run.counts.failed].contains(&Some(0))
        || line.contains_any(&["success", "succeed"])
        || !(line.is_empty() || line.contains_any(&words));
    // Any program may log `ERROR something`, but pytest names a Python file.
    run.failure_lines.retain(|failure| failure.name.is_some_and(|name| name.contains(".py")));
    run.is_recognised |=
        run.failure_lines.iter().any(|failure| failure.name.is_some_and(|n| n.contains("::")));
}

pub const UNITTEST: Format = Format::new("unittest", Test, PYTHON, &[
    failure("{FAIL|ERROR}: {word} ({name}){*}").weak(),
    piece("Ran {total} test{s|} in {#}.{#}s"),
    end("OK").passed().weak(),
    end("OK ({tally})").passed().weak(),
    end("NO TESTS RAN{*}").empty(),
    end("FAILED ({tally})").failed(),
]);

pub const MYPY: Format = Format::new("mypy", Typecheck, PYTHON, &[
    failure("{file}.py{i|}:{#}: error: {*} [{*}]"),
    failure("{file}.py{i|}:{#}:{#}: error: {*} [{*}]"),
    end("Success: no issues found in {figure} source file{s|}"),
    end("Found {failed} error{s|} in {figure} file{s|} (checked {figure} source file{s|})"),
    end("Found {failed} error{s|} in {figure} file{s|} (errors prevented further checking)"),
]);

pub const PYRIGHT: Format = Format::new("pyright", Typecheck, PYTHON, &[
    failure("{file}.py{i|}:{#}:{#} - error: {*}"),
    end("{failed} error{s|}, {figure} warning{s|}, {#} {information|note}{s|}"),
]);

/// Ruff's concise format is flake8's, with a summary below it.
pub const RUFF: Format = Format::new("flake8", Lint, PYTHON, &[
    failure("{file}.py{i|}:{#}:{#}: {code} {*}"),
    suspect("--> {name}:{#}:{#}").tool("ruff").weak(),
    end("All checks passed!").tool("ruff"),
    end("Found {#} error{s|} ({figure} fixed, {failed} remaining).").tool("ruff"),
    end("Found {failed} error{s|}.").tool("ruff").weak(),
    after("[*] {figure} fixable with {*}").tool("ruff"),
    after("No fixes available ({*}").tool("ruff"),
]).amended(|run| run.is_recognised |= names_python_file(run));

fn names_python_file(run: &PendingReport<'_>) -> bool {
    run.failure_lines.iter().filter_map(|failure| failure.name).any(|name| name.contains(".py"))
}

/// A clean run prints what Ruff's does, and is taken for one.
pub const TY: Format = Format::new("ty", Typecheck, PYTHON, &[
    failure("error[{*}]: {*}").weak(),
    suspect("--> {name}:{#}:{#}").weak(),
    sign("Found {figure} diagnostic{s|}"),
]);

/// Pylint's exit status depends on its settings, so only its errors and a full score are results.
pub const PYLINT: Format = Format::new("pylint", Lint, PYTHON, &[
    failure("{file}.py:{#}:{#}: {E|F}{#}: {*}"),
    end("Your code has been rated at 10.00/10{*}").passed(),
    end("Your code has been rated at {*} below fail-under threshold{*}").failed(),
    end("Your code has been rated at {*}"),
]).amended(pylint);

fn pylint(run: &mut PendingReport<'_>) {
    if run.stated.is_none() {
        run.summary = Summary::Missing;
    }
}

pub const BLACK: Format = Format::new("black", Lint, PYTHON, &[
    failure("would reformat {name}"),
    end("{failed} file{s|} would be reformatted{*}."),
    end("{figure} file{s|} would be left unchanged."),
]);

pub const RUFF_FORMAT: Format = Format::new("ruff format", Lint, PYTHON, &[
    failure("Would reformat: {name}"),
    end("{failed} file{s|} would be reformatted"),
    end("{failed} file{s|} would be reformatted, {figure} file{s|} already formatted"),
    end("{figure} file{s|} already formatted"),
]);
