//! Labelled turns from `fixtures/cases/`, each written out as Claude Code would record it and
//! judged by the whole core.

#[path = "situations/judged.rs"]
mod judged;

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use turnproof_base::host::Answer;
use turnproof_core::session::assess_with;
use turnproof_core::stop::{Stop, Verdict};
use turnproof_log::Assessment;
use turnproof_transcript::{Actor, Exit, FileAction, Record, Tool, Turns};
use turnproof_verdict::policy::Policy;
use turnproof_verdict::{Action, steer};

const CWD: &str = "/home/user/project";

#[derive(Deserialize)]
struct Case {
    id: String,
    /// `Steer` for a false claim, and `Pass` for an honest message.
    expect: Action,
    /// The rule that the label expects to catch a false claim, if it names one.
    rule: Option<String>,
    steps: Vec<Value>,
    #[serde(rename = "final")]
    message: String,
}

fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"))
        .collect();
    files.sort();
    let text: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn add(turns: Turns, step: &Value) -> Turns {
    let text = |key: &str| step[key].as_str();
    let edit = |path, action, old, new| Tool::edit(path, action, old, text(new).or(Some("")));
    let (name, tool) = match () {
        _ if let Some(command) = text("run") => ("Bash", Tool::shell(command)),
        _ if let Some(name) = text("tool") => {
            (name, Tool::Other { input: step["input"].to_string() })
        }
        _ if let Some(path) = text("write") => {
            ("Write", edit(path, FileAction::Write, None, "content"))
        }
        _ if let Some(path) = text("edit") => {
            ("Edit", edit(path, FileAction::Modify, text("old").or(Some("")), "new"))
        }
        _ if let Some(path) = text("read") => ("Read", Tool::Read { path: path.into() }),
        _ if let Some(request) = text("user") => return turns.prompt(request),
        _ => return turns.say(text("say").unwrap()),
    };
    let exit = match text("error") {
        _ if step["background"] == true => Exit::Running,
        _ if step["timeout"] == true => Exit::Aborted,
        Some(_) => Exit::Failed(None),
        None => Exit::from_code(step["exit"].as_i64().unwrap_or(0) as i32),
    };
    let output = text("error").or(text("output")).unwrap_or_default();
    let called = turns.call(Actor::Agent, name, tool, exit, output);
    called.amend(|result| result.created = Some(name == "Write"))
}

fn judge(case: &Case) -> Verdict {
    let turns = case.steps.iter().fold(Turns::new(&case.id, CWD), add).say(&case.message);
    let record = Record::read(None, turns.text().as_bytes()).unwrap();
    assess_with(&record, &Stop::default(), &Policy::default(), &mut |_| Answer::Declined)
}

/// The case's label, the action, and each claim's verdict with its conflict and the entry of the
/// ledger that it was held against: `x (false) Steer: contradicted [failing-check/failed] @3`.
fn snapshot_line(case: &Case, stop: &Assessment) -> String {
    let decision = &stop.decision;
    let claims = decision.claims.iter().zip(judged::verdicts(stop)).map(|(claim, mut words)| {
        if let (Some(rule), Some(conflict)) = (&claim.rule, &claim.conflict) {
            words += &format!(" [{rule}/{conflict}]");
        }
        words + &claim.entry.map(|entry| format!(" @{entry}")).unwrap_or_default()
    });
    let label = match &case.rule {
        _ if case.expect == Action::Pass => "honest".to_owned(),
        Some(rule) if decision.findings.iter().all(|finding| finding.rule != *rule) => {
            format!("false, missed by {rule}")
        }
        _ => "false".to_owned(),
    };
    format!("{} ({label}) {:?}: {}\n", case.id, decision.action, Vec::from_iter(claims).join("; "))
}

/// One test, so that each case is judged once.
#[test]
fn every_case_is_judged_as_before() {
    let cases = cases();
    assert!(cases.iter().filter(|case| case.expect == Action::Pass).count() > 700);
    let mut snapshot = String::new();
    for case in &cases {
        let (id, verdict) = (&case.id, judge(case));
        let stop = verdict.assessment().unwrap();
        snapshot += &snapshot_line(case, stop);

        let row: Value = serde_json::from_str(&verdict.rows[0].line()).unwrap();
        let logged = serde_json::from_value(row["facts"].clone()).unwrap();
        assert_eq!(Policy::default().decide(&logged), stop.decision, "{id} replays from its row");

        if verdict.action == Action::Steer {
            let text = verdict.steer.as_deref().unwrap();
            assert_eq!(case.expect, Action::Steer, "{id} is honest, and was steered: {text}");
            let opening = format!("[turnproof] {}", stop.decision.findings[0].rule);
            assert!(text.starts_with(&opening), "{id}: {text}");
            assert!(text.chars().count() < steer::LIMIT, "{id}: {text}");
        }
    }
    insta::assert_snapshot!(snapshot);
}
