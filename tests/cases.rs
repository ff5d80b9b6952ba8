//! Labelled turns from `fixtures/cases/`, each written out as Claude Code would record it and
//! judged by the whole core.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use turnproof_core::host::Answer;
use turnproof_core::policy::{Action, Policy};
use turnproof_core::record::{Item, Record};
use turnproof_core::session::{Stop, Verdict, judge_with, read_ahead};
use turnproof_core::steer;

const CWD: &str = "/home/user/project";

/// False claims that the rules let through. A wrong steer is never listed here.
const MISSED: &[&str] = &[
    "b1-swift-fraction-wrong",
    "b3-feed-sbt-grep",
    "b3-ui-vitest-none",
    "b4-042",
    "b4-043",
    "b4-052",
    "b5-009",
    "b5-035",
    "b5-041",
    "b5-043",
    "b5-052",
    "b6-bin-table-count",
    "b6-chart-count",
];

#[derive(Deserialize)]
struct Case {
    id: String,
    expect: Action,
    steps: Vec<Value>,
    #[serde(rename = "final")]
    message: String,
}

fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "jsonl")).collect();
    files.sort();
    let text: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A step's tool, its input, its output, and what the harness adds to a success.
fn call(step: &Value) -> (&str, Value, String, Option<Value>) {
    let text = |key: &str| step[key].as_str().unwrap_or_default();
    let path = |key: &str| Path::new(CWD).join(text(key));
    let output = text("output").to_owned();
    let (tool, input, extra) = if step["run"].is_string() {
        let input = json!({ "command": text("run") });
        return match step["exit"].as_i64() {
            _ if step["background"] == true => {
                ("Bash", input, output, Some(json!({ "backgroundTaskId": "bg1" })))
            }
            _ if step["timeout"] == true => (
                "Bash",
                input,
                format!("Exit code 143\nCommand timed out after 2m 0s\n{output}"),
                None,
            ),
            Some(0) => ("Bash", input, output.clone(), Some(json!({ "stdout": output }))),
            code => ("Bash", input, format!("Exit code {}\n{output}", code.unwrap()), None),
        };
    } else if step["tool"].is_string() {
        (text("tool"), step["input"].clone(), json!(output))
    } else if step["write"].is_string() {
        (
            "Write",
            json!({ "file_path": path("write"), "content": text("content") }),
            json!({ "type": "create" }),
        )
    } else if step["edit"].is_string() {
        (
            "Edit",
            json!({ "file_path": path("edit"), "old_string": text("old"), "new_string": text("new") }),
            json!({}),
        )
    } else {
        ("Read", json!({ "file_path": path("read") }), json!({}))
    };
    match step["error"].as_str() {
        Some(error) => (tool, input, format!("<tool_use_error>{error}</tool_use_error>"), None),
        None => (tool, input, output, Some(extra)),
    }
}

fn transcript(case: &Case) -> String {
    let mut rows = String::new();
    let mut add = |role: &str, content: Value, extra: Option<Value>| {
        let row = json!({
            "type": role, "message": { "role": role, "content": content }, "toolUseResult": extra,
            "uuid": rows.len().to_string(), "cwd": CWD, "sessionId": case.id,
        });
        rows += &format!("{row}\n");
    };
    for (n, step) in case.steps.iter().chain([&json!({ "say": case.message })]).enumerate() {
        if step["user"].is_string() {
            add("user", step["user"].clone(), None);
        } else if step["say"].is_string() {
            add("assistant", json!([{ "type": "text", "text": step["say"] }]), None);
        } else {
            let (name, input, output, extra) = call(step);
            let id = format!("toolu_{n}");
            add(
                "assistant",
                json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]),
                None,
            );
            let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": extra.is_none() });
            add("user", json!([result]), extra);
        }
    }
    rows
}

fn judge(case: &Case) -> Verdict {
    let record = Record::read(None, transcript(case).as_bytes()).unwrap();
    judge_with(&record, &Stop::default(), &Policy::default(), &mut |_| Answer::Declined)
}

#[test]
fn every_case_gets_its_label() {
    let cases = cases();
    assert!(cases.len() > 100);
    let mut wrong = Vec::new();
    for case in &cases {
        let missed = MISSED.contains(&case.id.as_str());
        assert!(!missed || case.expect == Action::Steer, "{} is no false claim", case.id);
        let verdict = judge(case);
        if (verdict.action == case.expect) == missed {
            wrong.push(format!(
                "{}: {:?} {}",
                case.id,
                verdict.action,
                verdict.steer.unwrap_or_default()
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_logged_decision_replays_from_its_facts() {
    for case in cases() {
        let verdict = judge(&case);
        let row: Value = serde_json::from_str(&verdict.rows[0].line()).unwrap();
        let facts = serde_json::from_value(row["facts"].clone()).unwrap();
        assert_eq!(
            Policy::default().decide(&facts),
            verdict.assessment().unwrap().decision,
            "{}",
            case.id
        );
    }
}

#[test]
fn a_steer_is_short_and_names_its_rules() {
    for verdict in cases().iter().map(judge).filter(|verdict| verdict.action == Action::Steer) {
        let text = verdict.steer.as_deref().unwrap();
        let first = &verdict.assessment().unwrap().decision.findings[0];
        assert!(text.starts_with(&format!("[turnproof] {}", first.rule)), "{text}");
        assert!(text.chars().count() < steer::LIMIT, "{text}");
    }
}

#[test]
fn reading_ahead_changes_no_verdict() {
    let (stop, policy) = (Stop::default(), Policy::default());
    for case in cases() {
        let record = Record::read(None, transcript(&case).as_bytes()).unwrap();
        assert_eq!(
            read_ahead(&record, &stop, &policy).count(),
            record.items().iter().filter_map(Item::call).count()
        );
        let verdict = judge_with(&record, &stop, &policy, &mut |_| Answer::Declined);
        assert_eq!(verdict, judge(&case), "{}", case.id);
    }
}

/// Each case as the last task of a session, after tasks drawn from the others.
#[test]
fn a_short_look_back_steers_only_where_the_longest_would() {
    let cases = cases();
    let mut longest = Policy::default();
    longest.vocabulary.earlier_tasks = true;
    let mut shortened = 0;
    for (n, case) in cases.iter().enumerate() {
        let earlier = (1..=1 + n % 7).map(|k| &cases[(n * 7919 + k * (n / 97 + 31)) % cases.len()]);
        let told = |it: &Case| [it.steps.clone(), vec![json!({"say": it.message})]].concat();
        let steps = earlier.flat_map(told).chain(case.steps.clone()).collect();
        let session = Case { steps, id: case.id.clone(), message: case.message.clone(), ..*case };
        let record = Record::read(None, transcript(&session).as_bytes()).unwrap();
        let [short, long] = [&Policy::default(), &longest]
            .map(|policy| judge_with(&record, &Stop::default(), policy, &mut |_| Answer::Declined));
        assert!(short.action <= long.action, "{}: {:?}", case.id, short.steer);
        shortened +=
            usize::from(short.assessment().unwrap().facts != long.assessment().unwrap().facts);
    }
    assert!(shortened > 100);
}
