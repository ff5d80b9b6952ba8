//! What a look at CI shows when CI has neither passed nor failed.

use super::hints::{has_word, names_a_check};
use crate::entries::RunResult;
use crate::shell::Step;
use crate::words::AnyOf;

/// How CI lists a job that has not finished.
const PENDING: &[&str] = &["pending", "queued", "progress"];
/// These hold such a word, and say that no job is pending.
const NONE_PENDING: &[&str] = &["pending\":[]", "pending\":0", " 0 pending", "pending=0"];
const NO_JOBS: &[&str] =
    &["no checks reported", "no runs found", "no required checks reported", "no pipeline"];
const NO_JOBS_IN_JSON: &[&str] =
    &["\"statusCheckRollup\":[]", "\"total_count\":0", "\"check_runs\":[]"];

/// `Empty` or `Running`, and the line that says so.
pub(super) fn unfinished<'a>(step: &Step, output: &'a str) -> Option<(RunResult, &'a str)> {
    // A job's log may hold the word "progress" for any reason. Only a list of jobs gives their states.
    if step.words.iter().any(|word| word.starts_with("--log") || word == "trace") {
        return None;
    }
    let lines = || output.lines().map(str::trim);
    let says_no_jobs = |line: &&str| {
        let words = line.trim_start_matches(|c: char| !c.is_alphabetic()).to_ascii_lowercase();
        words.starts_with_any(NO_JOBS) || line.contains_any(NO_JOBS_IN_JSON)
    };
    if let Some(line) = lines().find(says_no_jobs) {
        return Some((RunResult::Empty, line));
    }
    let without_zeros =
        |line: &str| NONE_PENDING.iter().fold(line.to_owned(), |rest, zero| rest.replace(zero, ""));
    let pending: Vec<&str> = lines()
        .filter(|line| has_word(line, PENDING) && has_word(&without_zeros(line), PENDING))
        .collect();
    // Once some jobs have passed, a review bot that has yet to answer is not what "CI" means.
    let check = pending.iter().find(|line| names_a_check(job_name(line)));
    let job = check.or_else(|| pending.first().filter(|_| passed(output).is_empty()))?;
    (!has_word(output, &["success", "completed"])).then_some((RunResult::Running, job))
}

/// The jobs that have passed so far.
pub(super) fn passed(output: &str) -> Vec<String> {
    let lines = output.lines().filter(|line| has_word(line, &["pass"]) || line.contains('✓'));
    lines.map(|line| job_name(line).to_owned()).collect()
}

fn job_name(line: &str) -> &str {
    line.split('\t').next().unwrap_or(line)
}
