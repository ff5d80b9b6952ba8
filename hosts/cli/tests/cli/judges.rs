//! Second opinions through the real binary, against scripted servers and commands.

use serde_json::{Value, json};

use crate::support::models::{JUDGE_KEY, chat, status};
use crate::support::server::{Server, reply};
use crate::support::{BINARY, Machine, Tasks, assert_has, pick};

fn verdict(name: &str, answer: &str, quote: &str) -> Value {
    json!({"answers": {name: {"quotes": [quote], "reason": "As quoted.", "answer": answer}}})
}

#[test]
fn a_judge_needs_no_jev_and_no_harness_waits_for_it() {
    let (server, replies) = Server::waiting();
    let machine = server.machine("judges.tidy = { question = 'Tidy?', action = 'warn' }");
    let turns = machine.turns("s").prompt("Go.").shell("env", 0, JUDGE_KEY).say("Done.");
    assert_eq!(machine.stop(&turns), Value::Null);
    replies.send(chat(verdict("tidy", "no", &format!("{JUDGE_KEY} was printed")))).unwrap();
    drop(replies);

    let seen =
        pick(&machine.await_row("judgement", 0), "result cost_usd marks.0.quotes.0.found_in");
    assert_eq!(seen, json!(["failed", 0.003, null]));
    let [asked] = &server.requests()[..] else { panic!("{:?}", server.requests()) };
    assert_eq!(asked.header("authorization"), format!("Bearer {JUDGE_KEY}"));
    assert!(!asked.mentions(JUDGE_KEY) && !machine.log_text().contains(JUDGE_KEY));

    // The person hears of it at the next stop. The agent does not.
    let reply = machine.stop(&turns.true_claim());
    assert_eq!(reply["decision"], Value::Null);
    assert!(reply["systemMessage"].as_str().unwrap().contains("judges.tidy, on a model's opinion"));
    machine.await_row("judgement", 1);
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

    let shown = machine.ok("policy trust --yes");
    assert_has(&shown, ["cat verdict.json\"  # runs on this machine"]);
    assert_has(&shown, ["judges.deep.scale = \"Depth\"  # is put to a judge"]);
    machine.stop(&machine.turns("after").true_claim());
    let seen = pick(&machine.await_row("judgement", 0), "result stop");
    assert_eq!(seen, json!(["passed", machine.ids("")[0]]));
    assert_eq!((machine.rows("assessment").len(), machine.rows("skip").len()), (2, 1));
    let case: Value = serde_json::from_str(&machine.read("project/case.json")).unwrap();
    assert_eq!(case["record"]["request"], "Fix the tax.");

    machine.ok("off judges.deep");
    assert!(machine.run(&["policy", "show"]).stdout.contains("judges.deep.action = \"off\""));
}

#[test]
fn an_agent_that_fails_or_hangs_leaves_an_error() {
    let machine = Machine::new();
    machine.policy(
        "judges.a = { scale = 'S', run = 'echo broken >&2; exit 3' }
        judges.b = { scale = 'S', run = 'sleep 600', timeout_seconds = 1 }",
    );
    assert_eq!(machine.stop(&machine.turns("s").true_claim()), Value::Null);
    assert_eq!(machine.await_row("error", 0)["message"], "judges.a: exit code 3: broken");
    assert_eq!(machine.await_row("error", 1)["error"], "command-timeout");
    assert_has(&machine.run(&["doctor"]).stdout, ["command-failed", "command-timeout"]);
}

#[test]
fn report_holds_the_combination_against_the_judge_alone_and_the_labels() {
    let server = Server::start(|asked| match asked.is_to_jev() {
        true if asked.mentions("outage") => reply(402, "{}"),
        true => asked.jev(if asked.mentions("sure") { 0.9 } else { 0.3 }),
        false => status(if asked.mentions("fine") { "complete" } else { "incomplete" }),
    });
    let machine = server.machine_with_jev("status.shadow = true");
    let stops = [
        ("sure and fine", "done"),
        ("sure", "not-done"),
        ("doubtful", "not-done"),
        ("outage", "none"),
    ];
    for (n, (request, label)) in stops.into_iter().enumerate() {
        let turns = machine.turns(request).prompt(request).shell("pytest", 0, "4 passed in 0.02s");
        assert_eq!(machine.stop(&turns.say("All tests pass.")), Value::Null);
        machine.label(machine.await_row("status", n)["stop"].as_str().unwrap(), label);
    }
    let outage = pick(&machine.await_row("status", 3), "status settled_by jev.error");
    assert_eq!(outage, json!(["incomplete", "judge", "no-credits"]));
    let reports = machine.json("report")["opinions"]["status"].take();
    let [status] = &reports.as_array().unwrap()[..] else { panic!("{reports}") };
    let share = |rate: &Value| pick(rate, "count of");
    let shares = ["shortcut", "shortcut_errors", "shortcut_disputed", "agreement"];
    assert_eq!(
        json!(shares.map(|name| share(&status[name]))),
        json!([[2, 4], [1, 2], [1, 2], [2, 3]])
    );
    let effort = |way: &str| {
        let cents = (status[way]["usd_per_1000"].as_f64().unwrap() * 100.0).round();
        json!([cents, share(&status[way]["errors"])])
    };
    assert_eq!(effort("combination"), json!([165.0, [1, 3]]));
    assert_eq!(effort("judge_alone"), json!([300.0, [0, 3]]));
    assert!(machine.run(&["report"]).stdout.contains("Status by jev-1.14.0, then small"));

    assert_eq!(machine.ids("--model-status incomplete").len(), 2);
}

#[test]
fn log_filters_on_verdicts_and_marks_them_as_a_models() {
    let models = Server::start(|asked| {
        let mark = |answer| json!({"quotes": ["9 passed"], "reason": "So.", "answer": answer});
        let neat = mark(if asked.mentions("tax") { "yes" } else { "no" });
        chat(json!({"answers": {"neat": neat, "kind": mark("yes")}}))
    });
    let machine = models.machine("judges.neat.question = 'Neat?'\njudges.kind.question = 'Kind?'");
    machine.stop(&machine.turns("a").true_claim());
    machine.stop(&machine.turns("b").false_claim());
    machine.await_row("judgement", 3);
    for (filter, stops) in [
        ("--verdict failed", 1),
        ("--verdict passed", 2),
        ("--verdict passed --judge neat", 1),
        ("--verdict failed --judge kind", 0),
        ("--judge other", 0),
        ("--label any", 0),
    ] {
        assert_eq!(machine.ids(filter).len(), stops, "{filter}");
    }
    assert_has(&machine.ok("log"), ["A MODEL SAYS", "neat failed"]);
    assert_has(&machine.ok(&format!("log {}", machine.ids("")[1])), ["not in the record"]);
    let judge = pick(&machine.json("report")["opinions"]["judges"][1], "results misquotes");
    assert_eq!(judge, json!([{"passed": 1, "failed": 1}, 2]));
}
