//! The report's figures are the ones that scikit-learn and SciPy give for the same stops.
//! `fixtures/statistics/make.py` wrote both files.

use serde_json::{Value, json};
use turnproof_log::report::Report;
use turnproof_log::stats::Costs;
use turnproof_log::{Line, Location, Log};

const STOPS: &str = include_str!("../fixtures/statistics/stops.csv");
const EXPECTED: &str = include_str!("../fixtures/statistics/expected.json");

/// The report on the first `stops`. `wording` gives the hash of the questions for a stop's number.
fn report(stops: usize, wording: fn(usize) -> usize) -> Value {
    let mut log = Log::default();
    for (number, line) in STOPS.lines().skip(1).take(stops).enumerate() {
        let fields: [&str; 7] = Vec::from_iter(line.split(',')).try_into().unwrap();
        let [task, model, steer, label, latency, blocking, ready] = fields;
        let [latency, blocking, ready] =
            [latency, blocking, ready].map(|field| field.parse::<Value>().unwrap());
        let (action, findings) = match steer {
            "True" => ("steer", json!([{"rule": "failing-check", "action": "steer"}])),
            _ => ("pass", json!([])),
        };
        let rows = [
            json!({"kind": "assessment", "task": task, "action": action, "findings": findings}),
            json!({"kind": "label", "label": (!label.is_empty()).then_some(label)}),
            json!({
                "kind": "answers", "model": model, "questions": wording(number).to_string(),
                "latency_ms": latency,
                "answers": {"blocking_issue_remaining": blocking, "ready_to_finish": ready},
            }),
        ];
        for (n, mut row) in rows.into_iter().enumerate() {
            (row["schema"], row["time"]) = (json!(1), json!("2026-12-01T00:00:00Z"));
            (row["id"], row["stop"]) =
                (json!(format!("{number}.{n}")), json!(format!("{number}.0")));
            log.add(Line::read(row.to_string().as_bytes()), Location::default());
        }
    }
    let stops: Vec<_> = log.stops().collect();
    json!(Report::new(&stops, &Default::default(), Costs { wrong_stop: 2.0, wrong_continue: 3.0 }))
}

/// Holds `found` to every value in `expected`, and says how many those were.
fn compare(expected: &Value, found: &Value, path: &str) -> usize {
    match expected {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| compare(value, &found[key], &format!("{path}.{key}")))
            .sum(),
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{path}");
            let items = items.iter().enumerate();
            items.map(|(n, item)| compare(item, &found[n], &format!("{path}[{n}]"))).sum()
        }
        _ => {
            let gap = expected.as_f64().zip(found.as_f64()).map(|(a, b)| (a - b).abs());
            assert!(
                gap.map_or(expected == found, |gap| gap < 1e-12),
                "{path}: {found}, not {expected}"
            );
            1
        }
    }
}

#[test]
fn the_figures_match_scikit_learn() {
    let compared = compare(&EXPECTED.parse().unwrap(), &report(usize::MAX, |_| 0), "");
    assert!(compared > 180, "only {compared} figures were compared");
}

#[test]
fn too_few_labels_give_no_figure() {
    let few = report(20, |_| 0);
    assert_eq!(few["rules"][0]["precision"]["estimate"], Value::Null);
    assert_ne!(few["rules"][0]["precision"]["of"], 0);
    let question = &few["jev"]["groups"][0]["questions"][0];
    assert_ne!(question["labelled"], 0);
    assert_eq!([&question["figures"], &question["threshold"]], [&Value::Null; 2]);

    let question = &report(90, |_| 0)["jev"]["groups"][0]["questions"][0];
    assert!(question["figures"].is_object() && question["threshold"].is_null(), "{question}");
}

#[test]
fn wordings_are_never_pooled() {
    let report = report(usize::MAX, |number| number % 2);
    assert_eq!(report["jev"]["groups"].as_array().unwrap().len(), 4);
}
