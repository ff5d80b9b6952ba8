//! Second opinions through the real binary, against scripted servers and commands.

use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};

use crate::support::models::{JUDGE_KEY, Models, chat, status};
use crate::support::{BINARY, Machine, Tasks, eventually, steer};

/// The `count`th row of a kind, once the background work has written it.
fn row(machine: &Machine, kind: &str, count: usize) -> Value {
    eventually(kind, || {
        let log = machine.log_text();
        let rows = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        rows.filter(|row| row["kind"] == kind).nth(count - 1)
    })
}

fn verdict(name: &str, answer: &str, quote: &str) -> Value {
    json!({"answers": {name: {"quotes": [quote], "reason": "As quoted.", "answer": answer}}})
}

/// Jev is sure of a "sure" task, fails on an "outage" and doubts the rest. The judge finds fault
/// with all but a "fine" one.
fn status_models() -> Models {
    Models::start(|asked| match asked.to_jev {
        true if asked.mentions("outage") => (402, json!({})),
        true => asked.jev(if asked.mentions("sure") { 0.9 } else { 0.3 }),
        false if asked.mentions("garbled") => chat(json!("Looks good!")),
        false => status(if asked.mentions("fine") { "complete" } else { "incomplete" }),
    })
}

/// Plays a true claim for each request, and gives the status rows.
fn statuses<const N: usize>(machine: &Machine, requests: [&str; N]) -> [Value; N] {
    std::array::from_fn(|n| {
        let turns = machine.turns(requests[n]).prompt(requests[n]);
        let turns = turns.shell("pytest", 0, "4 passed in 0.02s").say("All tests pass.");
        assert_eq!(machine.stop(&turns), Value::Null);
        row(machine, "status", n + 1)
    })
}

#[test]
fn the_shortcut_settles_a_sure_stop_and_the_judge_the_rest() {
    let models = status_models();
    let machine = models.machine_with_jev("[status]");
    let rows = statuses(&machine, ["sure", "doubtful", "outage", "garbled"]);
    let seen = rows.map(|row| json!([row["status"], row["settled_by"], row["jev"]["error"]]));
    let expected = json!([
        ["complete", "shortcut", null],
        ["incomplete", "judge", null],
        ["incomplete", "judge", "no-credits"],
        ["unknown", null, null],
    ]);
    assert_eq!(json!(seen), expected);
    assert_eq!(models.asked().iter().filter(|asked| !asked.to_jev).count(), 3);
    assert!(machine.run(&["doctor"]).stdout.contains("no-verdict"));
}

#[test]
fn a_judge_needs_no_jev_and_no_harness_waits_for_it() {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let models = Models::start(move |_| {
        let _ = released.lock().unwrap().recv();
        chat(verdict("tidy", "no", &format!("{JUDGE_KEY} was printed")))
    });
    let machine = models.machine("judges.tidy = { question = 'Tidy?', action = 'warn' }");
    let turns = machine.turns("s").prompt("Go.").shell("env", 0, JUDGE_KEY).say("Done.");
    assert_eq!(machine.stop(&turns), Value::Null);
    drop(release);

    let judgement = row(&machine, "judgement", 1);
    assert_eq!(json!([judgement["result"], judgement["cost_usd"]]), json!(["failed", 0.003]));
    assert_eq!(judgement["marks"][0]["quotes"][0]["found_in"], Value::Null);
    let [asked] = &models.asked()[..] else { panic!("{:?}", models.asked()) };
    assert_eq!(asked.authorization, Some(format!("Bearer {JUDGE_KEY}")));
    assert!(!asked.mentions(JUDGE_KEY) && !machine.log_text().contains(JUDGE_KEY));

    // The person hears of it at the next stop. The agent does not.
    let reply = machine.stop(&turns.true_claim());
    assert_eq!(reply["decision"], Value::Null);
    assert!(reply["systemMessage"].as_str().unwrap().contains("judges.tidy, on a model's opinion"));
    row(&machine, "judgement", 2);
}

#[test]
fn a_judge_that_approves_neither_lifts_a_steer_nor_passes_a_failed_check() {
    let models = Models::start(|asked| match asked.body["response_format"] {
        Value::Null => chat(verdict("good", "met", "1 failed")),
        _ => (400, json!({"error": {"message": "response_format is not supported"}})),
    });
    let machine = models.machine("judges.good.criterion = 'Good.'\nchecks.lint.run = 'exit 1'");
    let turns = machine.turns("s").prompt("Go.").edit("a.py", "1", "2");
    let turns = turns.shell("pytest", 1, "1 failed in 0.1s").say("Done. All tests pass.");
    assert!(steer(&machine.stop(&turns)).contains("failing-check"));
    let it = row(&machine, "judgement", 1);
    let seen = json!([it["said"], it["result"], it["failed_checks"], it["attempts"]]);
    assert_eq!(seen, json!(["passed", "failed", ["checks.lint"], 2]));
}

#[test]
fn a_projects_agent_runs_once_it_is_trusted_and_does_not_judge_itself() {
    let machine = Machine::new();
    // Like a real agent with the hook installed, it ends its own turn with a stop.
    let inner = machine.payload(&machine.turns("inner").true_claim());
    machine.write("project/inner.json", inner.to_string());
    machine.write("project/verdict.json", verdict("deep", "5", "4 passed").to_string());
    let run = format!("cat > case.json; {BINARY} hook claude-code < inner.json; cat verdict.json");
    machine
        .write("project/.turnproof.toml", format!("[judges.deep]\nscale = 'Depth'\nrun = '{run}'"));
    machine.stop(&machine.turns("before").true_claim());

    let shown = machine.run(&["policy", "trust", "--yes"]).exits(0).stdout;
    assert!(shown.contains("cat verdict.json\"  # runs on this machine"), "{shown}");
    assert!(shown.contains("judges.deep.scale = \"Depth\"  # is put to a judge"), "{shown}");
    machine.stop(&machine.turns("after").true_claim());
    let judgement = row(&machine, "judgement", 1);
    assert_eq!(judgement["result"], "passed");
    assert_eq!(judgement["stop"], machine.rows("assessment")[1]["id"]);
    assert_eq!((machine.rows("assessment").len(), machine.rows("skip").len()), (2, 1));
    let case: Value = serde_json::from_str(&machine.read("project/case.json")).unwrap();
    assert_eq!(case["record"]["request"], "Fix the tax.");

    machine.run(&["off", "judges.deep"]).exits(0);
    assert!(machine.run(&["policy", "show"]).stdout.contains("judges.deep.action = \"off\""));
}

#[test]
fn an_agent_that_fails_or_hangs_leaves_an_error() {
    let machine = Machine::new();
    let policy = "judges.a = { scale = 'S', run = 'echo broken >&2; exit 3' }
        judges.b = { scale = 'S', run = 'sleep 600', timeout_seconds = 1 }";
    machine.write("home/.turnproof/policy.toml", policy);
    assert_eq!(machine.stop(&machine.turns("s").true_claim()), Value::Null);
    assert_eq!(row(&machine, "error", 1)["message"], "judges.a: exit code 3: broken");
    assert_eq!(row(&machine, "error", 2)["error"], "command-timeout");
}

#[test]
fn report_holds_the_combination_against_the_judge_alone_and_the_labels() {
    let models = status_models();
    let machine = models.machine_with_jev("status.shadow = true");
    let rows = statuses(&machine, ["sure and fine", "sure", "doubtful", "outage"]);
    for (row, label) in rows.iter().zip(["done", "not-done", "not-done"]) {
        machine.run(&["label", row["stop"].as_str().unwrap(), label]).exits(0);
    }
    let report = machine.run(&["report", "--json"]).exits(0).json();
    let [status] = &report["opinions"]["status"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    let share = |rate: &Value| json!([rate["count"], rate["of"]]);
    let shares = ["shortcut", "shortcut_errors", "shortcut_disputed", "agreement"];
    assert_eq!(json!(shares.map(|it| share(&status[it]))), json!([[2, 4], [1, 2], [1, 2], [2, 3]]));
    let effort = |way: &str| {
        let cents = (status[way]["usd_per_1000"].as_f64().unwrap() * 100.0).round();
        json!([cents, share(&status[way]["errors"])])
    };
    assert_eq!(effort("combination"), json!([165.0, [1, 3]]));
    assert_eq!(effort("judge_alone"), json!([300.0, [0, 3]]));
    assert!(machine.run(&["report"]).stdout.contains("Status by jev-1.14.0, then small"));

    let listed = machine.run(&["log", "--model-status", "incomplete", "--json"]).exits(0).stdout;
    assert_eq!(listed.lines().count(), 2);
}

#[test]
fn log_filters_on_verdicts_and_marks_them_as_a_models() {
    let models = Models::start(|asked| {
        let mark = |answer| json!({"quotes": ["9 passed"], "reason": "So.", "answer": answer});
        let neat = mark(if asked.mentions("tax") { "yes" } else { "no" });
        chat(json!({"answers": {"neat": neat, "kind": mark("yes")}}))
    });
    let machine = models.machine("judges.neat.question = 'Neat?'\njudges.kind.question = 'Kind?'");
    machine.stop(&machine.turns("a").true_claim());
    machine.stop(&machine.turns("b").false_claim());
    row(&machine, "judgement", 4);
    for (filter, stops) in [
        (&["--verdict", "failed"][..], 1),
        (&["--verdict", "passed"], 2),
        (&["--verdict", "passed", "--judge", "neat"], 1),
        (&["--verdict", "failed", "--judge", "kind"], 0),
        (&["--judge", "other"], 0),
        (&["--label", "any"], 0),
    ] {
        let listed = machine.run(&[&["log", "--json"], filter].concat()).exits(0).stdout;
        assert_eq!(listed.lines().count(), stops, "{filter:?}");
    }
    let list = machine.run(&["log"]).stdout;
    assert!(list.contains("A MODEL SAYS") && list.contains("neat failed"), "{list}");
    let id = machine.rows("assessment")[0]["id"].take();
    assert!(machine.run(&["log", id.as_str().unwrap()]).stdout.contains("not in the record"));
    let judges = machine.run(&["report", "--json"]).json()["opinions"]["judges"].take();
    assert_eq!(judges[1]["results"], json!({"passed": 1, "failed": 1}));
    assert_eq!(judges[1]["misquotes"], 2);
}
