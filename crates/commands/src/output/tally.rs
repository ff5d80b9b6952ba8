//! Reads lists of labelled numbers: `3 passed, 1 failed`, `Failures: 1, Errors: 0`, `skipped=2`.

use turnproof_base::text;

use super::captures::{Captures, Field, number};

/// Labels, in any case. One that begins with another comes before it.
const LABELS: &[(Field, &[&str])] = &[
    (Field::Excused, &["expected failures", "expected failure", "expected fail", "xfailed"]),
    (Field::Excused, &["xpassed", "flaky", "flakes", "risky", "incomplete", "deprecated"]),
    (Field::Figure, &["subtests passed", "subtests failed", "subtests skipped"]),
    (Field::Passed, &["passed", "passing", "passes", "pass", "succeeded", "successful", "ok"]),
    (Field::Passed, &["通过", "通過", "成功"]),
    (Field::Failed, &["failed", "failing", "failures", "failure", "fail", "errors", "error"]),
    (Field::Failed, &["errored", "timed out", "exec failed", "unexpected successes", "invalid"]),
    (Field::Failed, &["失败", "失敗"]),
    (Field::Skipped, &["skipped", "skips", "skip", "ignored", "pending", "todo", "not run"]),
    (Field::Skipped, &["跳过", "跳過"]),
    (Field::Total, &["tests run", "total", "tests", "test", "examples", "example", "runs"]),
    (Field::Total, &["doctests", "doctest", "properties", "property", "specs", "spec"]),
    (Field::Figure, &["deselected", "filtered out", "measured", "rerun"]),
    (Field::Excluded, &["excluded"]),
    (Field::Figure, &["warnings", "warning", "assertions", "assertion", "notices"]),
    (Field::Figure, &["phpunit deprecations", "phpunit warnings", "deprecations"]),
];

const SEPARATORS: &str = " \t,;|/·，✓✔✅✗✘❌";

const LONGEST_LABEL: usize = "unexpected successes".len();

/// Words that may stand between a number and its outcome, as in `3 tests passed`.
const NOUNS: &[&str] = &["tests", "test", "checks", "check", "cases", "specs", "scenarios"];

/// Reads as many items as `text` begins with, and returns what follows the last.
pub fn read<'a>(text: &'a str, captures: &mut Captures<'a>) -> Option<&'a str> {
    let mut rest = item(text, captures)?;
    while let Some(next) = item(after_separator(rest), captures) {
        rest = next;
    }
    captures.is_listed = true;
    Some(rest)
}

fn after_separator(text: &str) -> &str {
    let text = text.trim_start_matches(|c| SEPARATORS.contains(c));
    text.strip_prefix("and ").unwrap_or(text)
}

fn item<'a>(text: &'a str, captures: &mut Captures<'a>) -> Option<&'a str> {
    let (field, value, rest) = number_first(text).or_else(|| label_first(text))?;
    captures.add(field, value);
    Some(after_aside(rest, captures))
}

fn number_first(text: &str) -> Option<(Field, u32, &str)> {
    let (value, rest) = number(text)?;
    let rest = rest.strip_prefix(' ')?;
    let past_noun = NOUNS.iter().find_map(|noun| label(after_word(rest, noun)?.strip_prefix(' ')?));
    let (field, rest) = past_noun.or_else(|| label(rest))?;
    Some((field, value, rest))
}

fn label_first(text: &str) -> Option<(Field, u32, &str)> {
    // The number is found first, since that dismisses most lines without a look at the labels.
    let head = text::head(text, LONGEST_LABEL + 1);
    let (words, rest) = head.split_once([':', '=', '：'])?;
    let after_sign = head.len() - rest.len();
    let (value, rest) = number(text[after_sign..].trim_ascii_start())?;
    let (field, unread) = label(words)?;
    unread.is_empty().then_some((field, value, rest))
}

fn label(text: &str) -> Option<(Field, &str)> {
    let initial = text.bytes().next()?.to_ascii_lowercase();
    LABELS.iter().find_map(|&(field, labels)| {
        let mut labels = labels.iter().filter(|label| label.as_bytes()[0] == initial);
        Some((field, labels.find_map(|label| after_word(text, label))?))
    })
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(word.len())?;
    (head.eq_ignore_ascii_case(word) && !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
        .then_some(rest)
}

/// Skips a breakdown such as the `(1 flaky)` of `5 passed (1 flaky)`, but not a duration.
fn after_aside<'a>(text: &'a str, captures: &mut Captures<'a>) -> &'a str {
    let aside = text.strip_prefix(" (").and_then(number).filter(|(_, rest)| rest.starts_with(' '));
    match aside.and_then(|(value, rest)| Some((value, rest.split_once(')')?.1))) {
        Some((value, rest)) => {
            captures.add(Field::Figure, value);
            rest
        }
        None => text,
    }
}
