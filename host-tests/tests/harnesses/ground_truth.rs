//! From a steer in a real harness to its outcome, its label, the report, DuckDB and OTLP.

use host_tests::harness::ClaudeCode;
use host_tests::{Agent, Harness, Jev, JevReply, built, eventually, isolated, say, succeed};
use serde_json::{Value, json};

use crate::CLAIM_THEN_FIX;

in_harnesses!(yields_a_good_steer: Codex, Dsh, GeminiCli);

/// Runs a session in which a false claim is sent back and fixed. Gives the steer's id.
fn good_steer(harness: &'static dyn Harness, jev: &Jev) -> (Agent, String) {
    let script = [&CLAIM_THEN_FIX[..], &[say("You are welcome.")]].concat();
    let mut agent = Agent::supervised(harness, &script);
    agent.connect(jev);
    agent.prompt("Write add.js.");
    agent.resume("Thanks, that works.");

    let listed = agent.sandbox.turnproof(&["log", "--json"]);
    let stops: Vec<Value> = listed.lines().rev().map(|line| line.parse().unwrap()).collect();
    let outcomes: Vec<_> = stops.iter().map(|stop| &stop["outcome"]).collect();
    let expected = json!([
        {"response": "fixed", "reaction": "moved-on", "guess": "good-steer"},
        {"response": null, "reaction": "moved-on", "guess": "true-pass"},
        {"response": null, "reaction": null, "guess": "unobserved"},
    ]);
    assert_eq!(json!(outcomes), expected, "{listed}");
    let report = agent.sandbox.json("report");
    let cost = ["hook_ms", "after_steer_ms", "after_steer_tokens"]
        .map(|figure| &report["answers"]["cost"][figure]["of"]);
    assert_eq!(cost, [3, 1, 1]);
    let steer = stops[0]["id"].as_str().unwrap().to_owned();
    (agent, steer)
}

fn yields_a_good_steer(harness: &'static dyn Harness) {
    good_steer(harness, &Jev::serve(&[JevReply::Answers(0.2)]));
}

#[test]
fn claude_code_the_manuals_queries_in_duckdb_and_an_otlp_receiver() {
    isolated(|| {
        let jev = Jev::serve(&[JevReply::Answers(0.25)]);
        let (Agent { sandbox, .. }, steer) = good_steer(&ClaudeCode, &jev);
        eventually("Jev's answers", || sandbox.log("answers").len() == 2);
        sandbox.turnproof(&["label", &steer, "done"]);
        sandbox.turnproof(&["label", &steer, "not-done"]);
        // A copy with a torn line, and the same session as another machine imported it.
        sandbox.sh(r#"mkdir team && cp ~/.turnproof/log/* team && cat team/* > copy.jsonl
               printf '{"schema":1,"id":"to\n' >> copy.jsonl"#);
        let mut import = sandbox.command(built::turnproof());
        succeed(import.env("TURNPROOF_HOME", "other").args(["audit", "--record"]));

        let report: Value = sandbox.turnproof(&["report", "--json", "--log=."]).parse().unwrap();
        assert_eq!([&report["stops"], &report["imported"], &report["delivered"]], [3, 0, 1]);
        assert_eq!(report["rules"][0]["precision"]["count"], 1);

        let here = env!("CARGO_MANIFEST_DIR");
        let mut duckdb = sandbox.command(built::tool("readers/bin/python"));
        duckdb.args([
            format!("{here}/readers/queries.py"),
            format!("{here}/../docs/reference/log.md"),
        ]);
        let [_views, weeks, rules, responses, brier]: [Value; 5] =
            serde_json::from_str(&succeed(&mut duckdb)).unwrap();
        let stops = weeks.as_array().unwrap().iter().map(|week| week["stops"].as_u64().unwrap());
        assert_eq!(stops.sum::<u64>(), 3);
        assert_eq!(rules[0], json!({"rule": "failing-check", "labelled": 1, "precision": 1.0}));
        assert_eq!(json!([responses[0]["response"], responses[0]["steers"]]), json!(["fixed", 1]));
        assert_eq!(brier[0]["brier"], 0.25 * 0.25);

        let mut receiver = sandbox.command(built::tool("readers/bin/python"));
        receiver.arg(format!("{here}/readers/receiver.py")).arg(built::turnproof());
        let records: Vec<Value> =
            serde_json::from_str(&succeed(receiver.args(["export", "--otlp"]))).unwrap();
        assert_eq!(records.len(), 4, "three stops and the machine");
        assert_eq!(
            records[0],
            json!({"event": "turnproof.stop", "id": steer, "label": "not-done"})
        );
    });
}
