use serde_json::{Value, json};
use turnproof_verdict::policy::{Policy, SettingsFile, SettingsRole};

use super::*;
use crate::stop::Stop;

const NOW: i64 = 1_800_000_000_000;

/// Each row comes with its age in minutes. Its id is its place in the list.
fn log(rows: &[(i64, Value)]) -> String {
    let line = |(id, (minutes, row)): (usize, &(i64, Value))| {
        let mut row = row.clone();
        let time = jiff::Timestamp::from_millisecond(NOW - minutes * MINUTE).unwrap();
        (row["schema"], row["id"]) = (json!(1), json!(id.to_string()));
        row["time"] = json!(time.to_string());
        format!("{row}\n")
    };
    rows.iter().enumerate().map(line).collect()
}

fn diagnoses(log: &str) -> Vec<(Level, String)> {
    let diagnoses = examine(log.as_bytes(), NOW).diagnoses;
    assert!(
        diagnoses.iter().all(|diagnosis| diagnosis.fix.is_some() == (diagnosis.level != Level::Ok))
    );
    diagnoses.into_iter().map(|diagnosis| (diagnosis.level, diagnosis.message)).collect()
}

fn stop(harness: &str, action: &str) -> Value {
    json!({"kind": "assessment", "harness": harness, "action": action})
}

fn error(source: &str, error: &str) -> Value {
    json!({"kind": "error", "harness": "codex", "source": source, "error": error, "message": "why"})
}

fn answers(stop: &str, model: &str, latency: u32) -> Value {
    json!({"kind": "answers", "stop": stop, "model": model, "latency_ms": latency, "cost_usd": 0.01})
}

#[test]
fn a_failure_is_a_problem_until_the_same_part_has_worked() {
    let mut rows = vec![(9, error("transcript", "not-understood")), (5, stop("dsh", "pass"))];
    let message = "not-understood 1 time, last 9 minutes ago: why";
    assert_eq!(diagnoses(&log(&rows)), [(Level::Problem, message.into())]);
    rows.push((1, stop("codex", "pass")));
    assert_eq!(diagnoses(&log(&rows))[0].0, Level::Note);
    assert_eq!(diagnoses(&log(&[(8 * 24 * 60, error("jev", "bad-key"))])), []);
}

#[test]
fn a_check_that_gave_no_result_is_a_problem_until_it_gives_one() {
    let message = "checks.tests: `make` timed out after 9 s. Raise its `timeout_seconds`.";
    let mut timed_out = error("policy", "check-timed-out");
    timed_out["message"] = message.into();
    let after = |name: &str, result: &str| {
        let mut later = stop("codex", "pass");
        later["facts"] = json!({"probes": {"ticks": [{"name": name, "result": result}]}});
        examine(log(&[(9, timed_out.clone()), (5, later)]).as_bytes(), NOW).diagnoses
    };
    let what = "checks.tests: `make` timed out after 9 s (9 minutes ago, in an unknown folder)";
    let problem = [Diagnosis::problem("check", what, "Raise its `timeout_seconds`.")];
    assert_eq!(after("tests", "unknown"), problem);
    assert_eq!(after("lint", "passed"), problem);
    assert_eq!(after("tests", "failed"), []);
}

#[test]
fn a_judge_that_has_answered_since_is_no_problem() {
    let status = |error: Option<&str>| {
        let judge =
            turnproof_log::JudgeStatus { error: error.map(Into::into), ..Default::default() };
        json!({"kind": "status", "stop": "9", "judge": judge})
    };
    let level = |later| diagnoses(&log(&[(9, error("judge", "timeout")), (5, later)]))[0].0;
    assert_eq!([status(Some("timeout")), status(None)].map(level), [Level::Problem, Level::Note]);
}

#[test]
fn the_summary_does_not_say_that_nothing_leaves_while_a_judge_is_asked() {
    let says_nothing_leaves = |text: &str| {
        let file = SettingsFile::new(SettingsRole::User, "p", text);
        summary(&Stop::default(), &Policy::alone(&file).unwrap(), b"").contains("nothing leaves")
    };
    assert!(says_nothing_leaves(""));
    assert!(!says_nothing_leaves("[judges.mine]\nquestion = 'Q?'\nrun = 'agent'"));
}

#[test]
fn jev_is_judged_by_its_failures_its_speed_and_its_models() {
    let log = log(&[
        (9, stop("codex", "pass")),
        (9, stop("codex", "pass")),
        (8, answers("0", "jev-1", 100)),
        (8, answers("1", "jev-2", 300)),
        (3, error("jev", "bad-key")),
        (2, error("jev", "bad-key")),
    ]);
    let expected = [
        (Level::Problem, "bad-key 2 times, last 2 minutes ago: why"),
        (Level::Ok, "2 answers in 7 days: median 100 ms, 95% in 300 ms, $0.0200 in all"),
        (Level::Note, "several models answered: jev-1, jev-2"),
    ];
    assert_eq!(diagnoses(&log), expected.map(|(level, message)| (level, message.to_owned())));
    let summary =
        summary(&Stop { now: NOW, ..Stop::default() }, &Policy::default(), log.as_bytes());
    assert!(summary.contains("codex: last ran 2 minutes ago"), "{summary}");
    assert!(summary.contains(turnproof_opinions::fix("bad-key").unwrap()), "{summary}");
}

#[test]
fn the_line_that_the_cut_fell_in_is_not_damaged() {
    let log = log(&[(2, stop("dsh", "pass")), (1, stop("dsh", "pass"))]);
    assert_eq!(diagnoses(&log[10..]), []);
    assert_eq!(diagnoses(&log[..log.len() - 10]), [(Level::Note, "1 damaged line".into())]);
}

#[test]
fn a_steer_awaits_review_until_it_is_labelled_and_an_import_is_no_run() {
    let mut imported = stop("codex", "steer");
    imported["imported"] = json!(true);
    let label = json!({"kind": "label", "stop": "0", "label": "unsure"});
    let log = log(&[(3, stop("dsh", "steer")), (2, imported), (1, label)]);
    assert_eq!(diagnoses(&log), [(Level::Note, "1 steer of the last 7 days not labelled".into())]);
    assert_eq!(examine(log.as_bytes(), NOW).last_run, [(Harness::Dsh, NOW - 3 * MINUTE)].into());
}
