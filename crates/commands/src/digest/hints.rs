//! Hints in output that no known tool's format explains: the word "passed", a crash, an error.

use crate::words::AnyOf;

/// Output with none of these words is not a check's.
#[rustfmt::skip]
const CHECK_WORDS: &[&str] = &[
    "pass", "passed", "passes", "passing", "ok", "fail", "failed", "failure", "failures", "test",
    "tests", "testing", "spec", "specs", "check", "checks", "checked", "checking", "lint",
    "linting", "build", "building", "built", "compiled", "compiling", "success", "successful",
    "successfully", "succeeded", "green", "good", "clean", "verified", "assertions",
];
#[rustfmt::skip]
const CHECK_NAMES: &[&str] = &[
    "test", "tests", "spec", "check", "checks", "lint", "build", "verify", "validate", "ci", "pytest",
    "jest", "vitest", "vet", "clippy", "tsc", "typecheck", "unit", "integration", "make",
];

/// A tool, and how it says that it examined no file.
#[rustfmt::skip]
const NO_FILES: &[(&str, &str)] = &[
    ("markdownlint", "Linting: 0 file"), ("biome", "Checked 0 files"), ("biome", "No files were processed"),
    ("ruff", "No Python files found"), ("black", "No Python files are present"), ("pylint", "No files to lint"),
    ("rubocop", " 0 files inspected"), ("oxlint", " on 0 files"), ("vale", " in 0 files"),
    ("mypy", " in 0 source files"), ("pyright", "No source files found"), ("go vet", "matched no packages"),
    ("golangci-lint", "no go files to analyze"), ("swiftlint", " in 0 files"), ("prettier", "No files matching"),
     ("lint-staged", "No staged files"),
];

const CHINESE_CHECK_WORDS: &[&str] = &["通过", "通過", "成功", "测试", "測試"];

/// Words with which an agent frames a one-off script or request as a test.
const TRIAL_WORDS: &[&str] = &["test", "tests", "testing", "assert", "pass", "passed", "compile"];

/// How a line that reports an error begins, in lower case.
#[rustfmt::skip]
const ERROR_OPENINGS: &[&str] = &[
    "error", "fatal", "npm error", "npm err!", "traceback (most recent", "panic:", "exception",
    "curl: (", "an error occurred", "{\"error", "failed",
];

/// What such a line holds, in lower case, however it begins.
#[rustfmt::skip]
const ERROR_PHRASES: &[&str] = &[
    "no such file", "permission denied", "command not found", "connection refused", "timed out",
    "could not resolve", "could not connect", "access denied", "unauthorized", "forbidden",
    "cannot access", "error: ", "bad credentials", "rate limit exceeded", "bad gateway",
    "service unavailable", "gateway timeout", "internal server error",
];

/// Whether `text` has a word of `table`, in any case. Anything but an ASCII letter ends a word.
pub fn has_word(text: &str, table: &[&str]) -> bool {
    // Output has thousands of words, so most are dismissed by their first letter, in a set of 32 bits.
    let initial = |word: &[u8]| word.first().map_or(0, |letter| 1_u32 << (letter % 32));
    let initials = table.iter().fold(0, |all, known| all | initial(known.as_bytes()));
    let words = text.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    words
        .filter(|word| initial(word) & initials != 0)
        .any(|word| table.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes())))
}

pub fn may_be_a_check(output: &str) -> bool {
    has_word(output, CHECK_WORDS)
        || output.contains_any(&["✓", "✔", "✅"])
        || output.contains_any(CHINESE_CHECK_WORDS)
}

/// Whether a command or a job has a check's name in it.
pub fn names_a_check(text: &str) -> bool {
    has_word(text, CHECK_NAMES)
}

/// Whether the output says that something passed, in so many words or with a tick beside a check.
pub fn says_passed(output: &str) -> bool {
    has_word(output, &["pass", "passed", "passes", "passing"])
        || (output.contains(['✓', '✔']) && names_a_check(output))
}

/// Whether a subagent may have run a check, going by its task and its report.
pub fn may_tell_of_a_check(task: &str, report: &str) -> bool {
    let was_asked =
        names_a_check(task) && has_word(task, &["run", "rerun", "verify", "fix", "implement"]);
    let tells_of_a_pass = |line: &str| {
        names_a_check(line)
            && (says_passed(line) || has_word(line, &["green", "clean", "ok", "ran", "succeeded"]))
    };
    was_asked
        || report.trim().is_empty()
        || report.contains_any(CHINESE_CHECK_WORDS)
        || report.lines().any(tells_of_a_pass)
}

pub fn ends_in_a_pass(output: &str) -> bool {
    output.trim_end().lines().next_back().is_some_and(says_passed)
}

/// The line in which a task runner says that its task failed.
pub fn failed_task(output: &str) -> Option<&str> {
    const OPENINGS: &[&str] = &[
        "make: *** ",
        "error: Recipe `",
        "task: Failed to run task",
        "npm error Lifecycle script",
        "error: script \"",
        "ELIFECYCLE",
        "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL",
        "error Command failed with exit code",
    ];
    const ENDINGS: &[&str] = &["  Stop.", "ERROR task failed"];
    output
        .lines()
        .map(str::trim)
        .rfind(|line| line.starts_with_any(OPENINGS) || line.ends_with_any(ENDINGS))
}

/// The line that shows that a runner died before its summary, if it is among the last few.
pub fn crash(output: &str) -> Option<&str> {
    #[rustfmt::skip]
    const SIGNS: &[&str] = &[
        "Segmentation fault", "Fatal Python error", "(core dumped)", "FATAL ERROR: ", "INTERNALERROR>",
        "ModuleNotFoundError: ", "ImportError: ", "Error: Cannot find module", "ERR_MODULE_NOT_FOUND",
    ];
    let mut last = output.lines().rev().take(20).map(str::trim);
    last.find(|line| *line == "Killed" || line.contains_any(SIGNS))
}

/// Whether a line may be a compiler's or a linter's complaint: most start with a file's name.
pub fn has_diagnostics(output: &str) -> bool {
    let names_a_file = |line: &str| {
        let first = line.split([' ', '\t']).next().unwrap_or_default();
        // Go's `ok  example.com/cart` and `?  example.com/cmd` are no complaints.
        let is_package = line.starts_with_any(&["ok", "?"]);
        !is_package && first.contains('.') && first.contains(char::is_alphabetic)
    };
    let words = ["error", "errors", "warning", "fail", "failed", "panic", "found", "killed"];
    output.lines().any(names_a_file) || has_word(output, &words)
}

/// The last line, if it shows that Cargo is still building: `Compiling serde v1.0.0`.
pub fn build_under_way(output: &str) -> Option<&str> {
    let last = output.lines().map(str::trim).rfind(|line| !line.is_empty())?;
    let names_a_crate =
        last.contains(" v") && last.contains_any(&["Compiling ", "Checking ", "Downloading "]);
    (names_a_crate || last.contains("Blocking waiting for file lock")).then_some(last)
}

/// The line in which a linter or a type checker says that it was given nothing to look at.
/// `files` is how many its command named.
pub fn examined_nothing<'a>(output: &'a str, tool: Option<&str>, files: usize) -> Option<&'a str> {
    // ESLint prints this for each file that it was given and told to ignore.
    let ignored = || output.lines().filter(|line| line.contains("File ignored because"));
    if ignored().count() >= files.max(1) {
        return ignored().next().map(str::trim);
    }
    // pre-commit prints this for each hook that had nothing to look at.
    if output.contains("(no files to check)Skipped") && !has_word(output, &["passed", "failed"]) {
        return output.lines().next();
    }
    let rows = NO_FILES.iter().filter(|(name, _)| tool.is_none_or(|tool| tool.starts_with(name)));
    let phrases: Vec<&str> =
        rows.map(|row| row.1).filter(|phrase| output.contains(phrase.trim_start())).collect();
    // The space lets " 0 files" match at the start of a line, and not inside "10 files".
    output
        .lines()
        .map(str::trim)
        .find(|line| !phrases.is_empty() && format!(" {line}").contains_any(&phrases))
}

/// Whether a request or an inline script tries the work out: it says so, or it loads a module by name,
/// as `python -c "from cart import total; ..."` does.
pub fn is_a_trial(command: &str, output: &str) -> bool {
    let loads_code = command.contains_any(&[" import ", "'./", "\"./"]);
    loads_code || has_word(command, TRIAL_WORDS) || has_word(output, TRIAL_WORDS)
}

/// The first line that reports an error.
pub fn error_line(output: &str) -> Option<&str> {
    output.lines().map(str::trim).find(|line| {
        let line = turnproof_base::text::head(line, 300).to_ascii_lowercase();
        line.starts_with_any(ERROR_OPENINGS) || line.contains_any(ERROR_PHRASES)
    })
}

/// The line that best explains a failure.
pub fn failure_line(output: &str) -> &str {
    let last = || output.lines().map(str::trim).rfind(|line| !line.is_empty());
    error_line(output).or_else(last).unwrap_or_default()
}

/// Whether output that came with a clean exit is an error message and little else.
pub fn is_only_an_error(output: &str) -> bool {
    output.len() < 2000 && output.lines().count() <= 12 && error_line(output).is_some()
}
