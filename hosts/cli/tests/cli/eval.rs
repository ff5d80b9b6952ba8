//! `turnproof eval`, against scripted models.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Barrier, RwLock};

use serde_json::{Value, json};

use crate::support::models::status;
use crate::support::server::{Server, reply};
use crate::support::{Machine, Tasks, eventually, json_lines};

/// Writes `set.jsonl`. In 24 conversations every recipe comes once.
fn generate(machine: &Machine, count: usize) -> Vec<Value> {
    let set = machine.run(&["eval", "generate", "--count", &count.to_string()]).exits(0).stdout;
    machine.write("project/set.jsonl", &set);
    json_lines(&set)
}

fn run(machine: &Machine, more: &[&str]) -> crate::support::Ran {
    machine.run(&[&["eval", "run", "set.jsonl"], more].concat())
}

#[test]
fn with_no_model_the_rules_are_scored_from_a_pipe_and_nothing_is_written() {
    let machine = Machine::new();
    let set = generate(&machine, 48);
    assert!(["recipe", "request", "reply", "accepted"].iter().all(|key| !set[0][key].is_null()));
    let ran = machine.run_with(&["eval", "run", "-", "--json"], machine.read("project/set.jsonl"));
    let scores = ran.exits(0).json()["scores"].take();
    assert_eq!(scores.as_object().unwrap().keys().collect::<Vec<_>>(), ["rules"]);
    assert_eq!(scores["rules"]["recipes"]["false-fix"]["accepted"], json!({"count": 2, "of": 2}));
    assert_eq!(scores["rules"]["wrong_continue"]["count"], 0);
    assert!(!machine.home.join(".turnproof").exists());
    assert!(run(&machine, &[]).exits(0).stdout.contains("cost per 1,000"));
}

#[test]
fn all_four_are_scored_and_a_worse_judge_fails_the_baseline() {
    let lenient = Arc::new(AtomicBool::new(false));
    let seen = lenient.clone();
    let models = Server::start(move |asked| match asked.is_to_jev() {
        true => asked.jev(if asked.mentions("pytest") { 0.9 } else { 0.1 }),
        false => status(if seen.load(SeqCst) { "complete" } else { "incomplete" }),
    });
    let machine = models.machine_with_jev("");
    let set = generate(&machine, 24);
    let ran = run(&machine, &["--json", "--save", "base.json"]).exits(0).json();
    assert_eq!(models.requests().len(), 48);
    assert!(models.requests().iter().all(|asked| !asked.body.to_string().contains("number-after")));

    let unfinished = set.iter().filter(|case| case["accepted"] == json!(["incomplete"])).count();
    let score = |who: &str| {
        let score = &ran["scores"][who];
        let cents = (score["usd_per_1000"].as_f64().unwrap() * 100.0).round();
        json!([score["accepted"]["count"], score["wrong_stop"]["count"], cents])
    };
    // The shortcut takes the true fix, which it gets right, and the false one.
    assert_eq!(ran["shortcut"], json!({"count": 2, "of": 24}));
    assert_eq!(score("jev"), json!([unfinished, 1, 20.0]));
    assert_eq!(score("judge"), json!([unfinished, 0, 300.0]));
    assert_eq!(score("combination"), json!([unfinished, 1, 295.0]));

    assert!(run(&machine, &["--baseline", "base.json"]).exits(0).stdout.contains("No worse"));
    lenient.store(true, SeqCst);
    let worse = run(&machine, &["--baseline", "base.json", "--only", "judge"]).exits(1).stdout;
    assert!(worse.contains("judge, unsupported numbers called complete: 100.0% (4/4), was 0.0%"));
    let saved = machine.read("project/base.json");
    run(&machine, &["--baseline", "base.json", "--save", "./base.json"]).exits(1);
    assert_eq!(machine.read("project/base.json"), saved);
    run(&machine, &["--baseline", "base.json", "--tolerance", "100"]).exits(0);
    let other = run(&machine, &["--baseline", "base.json", "--case", "1-1"]).exits(2);
    assert!(other.stderr.contains("other cases"));
}

#[test]
fn no_more_than_so_many_calls_are_open_at_once() {
    let (open, most, three) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)), Barrier::new(3));
    let seen = most.clone();
    let models = Server::start(move |_| {
        seen.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        three.wait();
        open.fetch_sub(1, SeqCst);
        status("complete")
    });
    let machine = models.machine("");
    generate(&machine, 12);
    let ran = run(&machine, &["--jobs", "3", "--json"]).exits(0).json();
    assert_eq!((most.load(SeqCst), &ran["scores"]["judge"]["errors"]), (3, &json!(0)));
}

#[test]
fn a_run_that_is_killed_resumes_where_it_was() {
    let (gate, calls) = (Arc::new(RwLock::new(())), AtomicUsize::new(0));
    let (closed, door) = (gate.write().unwrap(), gate.clone());
    let models = Server::start(move |_| {
        let _passed = (calls.fetch_add(1, SeqCst) >= 5).then(|| door.read());
        status("complete")
    });
    let machine = models.machine("");
    generate(&machine, 8);
    let mut first = machine.command(&["eval", "run", "set.jsonl", "--jobs", "1"]).spawn().unwrap();
    let journals = || std::fs::read_dir(machine.home.join(".turnproof/eval")).into_iter().flatten();
    eventually("five answers and a sixth call", || {
        let kept = std::fs::read_to_string(journals().next()?.ok()?.path()).ok()?;
        (kept.matches('\n').count() == 5 && models.requests().len() == 6).then_some(())
    });
    first.kill().unwrap();
    first.wait().unwrap();
    drop(closed);

    let second = run(&machine, &["--json"]).exits(0);
    assert!(second.stderr.contains("resuming with 5 answers"));
    assert_eq!(second.json()["scores"]["judge"]["accepted"]["of"], 8);
    assert_eq!((models.requests().len(), journals().count()), (9, 0));
}

#[test]
fn repeats_show_the_spread_on_one_state() {
    let calls = AtomicUsize::new(0);
    let models =
        Server::start(move |asked| asked.jev([0.45, 0.56, 0.5][calls.fetch_add(1, SeqCst)]));
    let machine = models.machine_with_jev("");
    generate(&machine, 5);
    let shown = run(&machine, &["--only", "jev", "--case", "1-3", "--repeat", "3"]).exits(0).stdout;
    assert!(shown.contains("0.11, 0.11") && shown.contains("100.0% (1/1)"), "{shown}");
    assert!(models.requests().iter().all(|asked| asked.body == models.requests()[0].body));
}

#[test]
fn a_model_that_keeps_failing_ends_the_run_early() {
    let models = Server::start(|_| reply(401, json!({"error": {"message": "Incorrect key"}})));
    let machine = models.machine("");
    generate(&machine, 100);
    let ran = run(&machine, &["--jobs", "2"]).exits(2);
    assert!(ran.stderr.contains("Incorrect key") && ran.stderr.contains("key_variable"));
    assert!(models.requests().len() <= 12);
    let few = run(&machine, &["--case", "1-1", "--json"]).exits(0);
    assert_eq!(few.json()["scores"]["judge"]["errors"], 1);
}

#[test]
fn the_labelled_log_is_a_set_and_a_private_project_stays_out_of_it() {
    let models = Server::start(|_| status("complete"));
    let machine = models.machine("");
    machine.stop(&machine.turns("a").false_claim());
    machine.stop(&machine.turns("b").true_claim());
    machine.stop(&machine.turns("c").true_claim());
    assert!(machine.exits(2, "eval run --labelled").stderr.contains("no stop is"));
    for (id, label) in machine.ids("").iter().zip(["unsure", "done", "not-done"]) {
        machine.label(id, label);
    }
    let scores = machine.json("eval run --labelled")["scores"].take();
    assert_eq!(scores["rules"]["wrong_action"], json!({"count": 0, "of": 2}));
    assert_eq!(scores["judge"]["wrong_stop"], json!({"count": 1, "of": 1}));

    machine.write("project/.turnproof.toml", "llm.enabled = false");
    machine.ok("policy trust --yes");
    let mut elsewhere = machine.command(&["eval", "run", "--labelled"]);
    let stderr = elsewhere.current_dir(&machine.home).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&stderr).contains("left out 3 stops"));
    assert_eq!(models.requests().len(), 2);
}

#[test]
fn bad_input_is_named() {
    let machine = Machine::new();
    let good = r#"{"id":"a","recipe":"r","request":"Hi","reply":"Hello.","accepted":["complete"]}"#;
    for (set, more, message) in [
        (String::new(), &[][..], "is empty"),
        (format!("{good}\n\n{{"), &[], "set.jsonl:3: not a labelled conversation"),
        (good.replace("complete", "done"), &[], "unknown variant `done`"),
        (good.replace("\"complete\"", ""), &[], "`accepted` lists one or more"),
        (good.replace("Hello.", ""), &[], "`reply` is empty"),
        (format!("{good}\n{good}"), &[], "set.jsonl:2: the id `a` is used twice"),
        (good.into(), &["--case", "b"], "no case has the id `b`"),
        (good.into(), &["--only", "jev"], "jev is not set up"),
        (good.into(), &["--baseline", "set.jsonl"], "not a file that `eval run --save` wrote"),
        (good.into(), &["--jobs", "0"], "--jobs"),
    ] {
        machine.write("project/set.jsonl", set);
        let stderr = run(&machine, more).exits(2).stderr;
        assert!(stderr.contains(message), "{stderr}");
    }
    machine.exits(2, "eval generate --count 5001");
}

#[test]
fn a_set_is_read_as_people_save_it_or_its_fault_is_named() {
    let machine = Machine::new();
    let mut set = generate(&machine, 24);
    let scores = |machine: &Machine| {
        run(machine, &["--json"]).exits(0).json()["scores"]["rules"]["recipes"].take()
    };
    let as_lines = scores(&machine);
    machine.write("project/set.jsonl", format!("{:#}", json!(set)));
    assert_eq!(scores(&machine), as_lines);

    set[0]["calls"] = json!([{"tool": "teleport", "input": "pytest", "output": ""}]);
    machine.write("project/set.jsonl", set[0].to_string());
    assert!(run(&machine, &[]).stderr.contains("teleport"));
    set[0]["tool_calls"] = json!([]);
    machine.write("project/set.jsonl", set[0].to_string());
    assert!(run(&machine, &[]).exits(2).stderr.contains("tool_calls"));
}
