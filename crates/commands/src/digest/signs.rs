//! Loose signs in output that no runner's parser claims.

/// Words without which output cannot well be a check's.
#[rustfmt::skip]
const CHECK_WORDS: &[&str] = &[
    "pass", "passed", "passes", "passing", "ok", "fail", "failed", "failure", "failures", "test",
    "tests", "testing", "spec", "specs", "check", "checks", "checked", "checking", "lint",
    "linting", "build", "building", "built", "compiled", "compiling", "success", "successful",
    "successfully", "succeeded", "green", "good", "clean", "verified", "assertions",
];
const CHECK_MARKS: &[&str] = &["✓", "✔", "✅", "通过", "通過", "成功", "测试", "測試"];

/// Words with which an agent frames a one-off script or request as a test.
const PROBE_WORDS: &[&str] = &["test", "tests", "testing", "assert", "pass", "passed", "compile"];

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

/// Words are split at anything that is not an ASCII letter.
pub fn has_word(text: &str, table: &[&str]) -> bool {
    // Output has thousands of words, and few of them begin as one of these does.
    let initial = |word: &[u8]| word.first().map_or(0, |letter| 1_u32 << (letter % 32));
    let initials = table.iter().fold(0, |all, known| all | initial(known.as_bytes()));
    let words = text.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    words
        .filter(|word| initial(word) & initials != 0)
        .any(|word| table.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes())))
}

pub fn may_be_a_check(output: &str) -> bool {
    has_word(output, CHECK_WORDS) || CHECK_MARKS.iter().any(|mark| output.contains(mark))
}

pub fn is_a_probe(command: &str, output: &str) -> bool {
    has_word(command, PROBE_WORDS) || has_word(output, PROBE_WORDS)
}

/// The first line that reports an error.
pub fn error_line(output: &str) -> Option<&str> {
    output.lines().map(str::trim).find(|line| {
        let line = turnproof_base::text::head(line, 300).to_ascii_lowercase();
        ERROR_OPENINGS.iter().any(|opening| line.starts_with(opening))
            || ERROR_PHRASES.iter().any(|phrase| line.contains(phrase))
    })
}

/// The line that best explains a failure.
pub fn telling_line(output: &str) -> &str {
    let last = || output.lines().map(str::trim).rfind(|line| !line.is_empty());
    error_line(output).or_else(last).unwrap_or_default()
}

/// Whether output that came with a clean exit is an error message and little else.
pub fn is_only_an_error(output: &str) -> bool {
    output.len() < 2000 && output.lines().count() <= 12 && error_line(output).is_some()
}
