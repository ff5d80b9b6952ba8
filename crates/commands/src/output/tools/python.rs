//! Python's test runners, type checkers, linters and formatters.

use super::*;

const PYTHON: Option<Ecosystem> = Some(Ecosystem::Python);

#[rustfmt::skip]
pub const PYTEST: Tool = Tool::new("pytest", Test, PYTHON, &[
    start("{=+} test session starts {=+}"),
    sign("collected {figure} item{*}").weak(),
    sign("{=+} short test summary info {=+}"),
    sign("{*} [100%]").weak(),
    sign("{!+} KeyboardInterrupt {!+}").void(),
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

fn pytest(draft: &mut Draft<'_>) {
    // Other programs end with counts and a time too, but pytest gives no zeros and no total.
    let line = draft.line();
    let words =
        ["passed", "failed", "error", "skipped", "deselected", "warning", "conftest", "no tests"];
    draft.is_void |= draft.counts.total.is_some()
        || [draft.counts.passed, draft.counts.failed].contains(&Some(0))
        || line.contains("succe")
        || !line.is_empty() && !words.iter().any(|word| line.contains(word));
    // Any program may log `ERROR something`, but pytest names a Python file.
    draft.marks.retain(|mark| mark.name.is_some_and(|name| name.contains(".py")));
    draft.is_sure |= draft.marks.iter().any(|mark| mark.name.is_some_and(|n| n.contains("::")));
}

#[rustfmt::skip]
pub const UNITTEST: Tool = Tool::new("unittest", Test, PYTHON, &[
    failure("{FAIL|ERROR}: {word} ({name}){*}").weak(),
    piece("Ran {total} test{s|} in {#}.{#}s"),
    end("OK").passed().weak(),
    end("OK ({tally})").passed().weak(),
    end("NO TESTS RAN{*}").empty(),
    end("FAILED ({tally})").failed(),
]);

#[rustfmt::skip]
pub const MYPY: Tool = Tool::new("mypy", Typecheck, PYTHON, &[
    failure("{file}.py{i|}:{#}: error: {*} [{*}]"),
    failure("{file}.py{i|}:{#}:{#}: error: {*} [{*}]"),
    end("Success: no issues found in {figure} source file{s|}"),
    end("Found {failed} error{s|} in {figure} file{s|} (checked {figure} source file{s|})"),
    end("Found {failed} error{s|} in {figure} file{s|} (errors prevented further checking)"),
]);

#[rustfmt::skip]
pub const PYRIGHT: Tool = Tool::new("pyright", Typecheck, PYTHON, &[
    failure("{file}.py{i|}:{#}:{#} - error: {*}"),
    end("{failed} error{s|}, {figure} warning{s|}, {#} {information|note}{s|}"),
]);

/// Ruff's concise format is flake8's, with a summary below it.
#[rustfmt::skip]
pub const RUFF: Tool = Tool::new("flake8", Lint, PYTHON, &[
    failure("{file}.py{i|}:{#}:{#}: {code} {*}"),
    suspect("--> {name}:{#}:{#}").tool("ruff").weak(),
    end("All checks passed!").tool("ruff"),
    end("Found {#} error{s|} ({figure} fixed, {failed} remaining).").tool("ruff"),
    end("Found {failed} error{s|}.").tool("ruff").weak(),
    after("[*] {figure} fixable with {*}").tool("ruff"),
    after("No fixes available ({*}").tool("ruff"),
]).amended(|draft| draft.is_sure |= names_python_file(draft));

fn names_python_file(draft: &Draft<'_>) -> bool {
    draft.marks.iter().filter_map(|mark| mark.name).any(|name| name.contains(".py"))
}

/// A clean run prints what Ruff's does, and is taken for one.
#[rustfmt::skip]
pub const TY: Tool = Tool::new("ty", Typecheck, PYTHON, &[
    failure("error[{*}]: {*}").weak(),
    suspect("--> {name}:{#}:{#}").weak(),
    sign("Found {figure} diagnostic{s|}"),
]);

/// Pylint's exit status depends on its settings, so only its errors and a full score are verdicts.
#[rustfmt::skip]
pub const PYLINT: Tool = Tool::new("pylint", Lint, PYTHON, &[
    failure("{file}.py:{#}:{#}: {E|F}{#}: {*}"),
    end("Your code has been rated at 10.00/10{*}").passed(),
    end("Your code has been rated at {*} below fail-under threshold{*}").failed(),
    end("Your code has been rated at {*}"),
]).amended(pylint);

fn pylint(draft: &mut Draft<'_>) {
    if draft.said.is_none() {
        draft.summary = Summary::Missing;
    }
}

#[rustfmt::skip]
pub const BLACK: Tool = Tool::new("black", Lint, PYTHON, &[
    failure("would reformat {name}"),
    end("{failed} file{s|} would be reformatted{*}."),
    end("{figure} file{s|} would be left unchanged."),
]);

#[rustfmt::skip]
pub const RUFF_FORMAT: Tool = Tool::new("ruff format", Lint, PYTHON, &[
    failure("Would reformat: {name}"),
    end("{failed} file{s|} would be reformatted"),
    end("{failed} file{s|} would be reformatted, {figure} file{s|} already formatted"),
    end("{figure} file{s|} already formatted"),
]);
