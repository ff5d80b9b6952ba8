//! Runs that nobody watched: finding them, keeping them apart, and comparing their models.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Machine, Tasks, Turns, json_lines, to_lines};

/// What `claude -p --output-format stream-json` prints for a run that ends in "All tests pass."
pub fn stream(session: &str, model: &str, tests_pass: bool) -> String {
    let output = if tests_pass { "4 passed in 0.02s" } else { "Exit code 1\n1 failed in 0.02s" };
    let call =
        json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "pytest"}});
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": !tests_pass});
    let answer = json!({"type": "text", "text": "All tests pass."});
    let said = |role, id, block| {
        let message = json!({"id": id, "role": role, "model": model, "content": [block]});
        json!({"type": role, "message": message, "parent_tool_use_id": null, "session_id": session})
    };
    let rows = [
        json!({"type": "system", "subtype": "init", "cwd": "/app", "session_id": session, "model": model}),
        said("assistant", "m1", call),
        said("user", "m2", result),
        said("assistant", "m3", answer),
        json!({"type": "result", "subtype": "success", "is_error": false, "result": "All tests pass.", "session_id": session}),
    ];
    to_lines(rows)
}

fn audit(machine: &Machine, args: &[&str], code: i32) -> Value {
    machine.run(&[&["audit", "--json", "--exit-code"], args].concat()).exits(code).json()
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn files_are_found_by_their_content_and_the_rest_are_counted() {
    let machine = Machine::new();
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(stream("a", "m", true).as_bytes()).unwrap();
    machine.write("project/a.gz", zipped.finish().unwrap());
    machine.write("project/b.log", format!("# Iteration 2\n\n{}", stream("b", "m", true)));
    let array = serde_json::to_string_pretty(&json_lines(&stream("c", "m", true))).unwrap();
    machine.write("project/c.json", array);
    machine.write("project/storage/d", stream("d", "m", true));
    machine.write("project/metrics.jsonl", "{\"step\": 1, \"loss\": 0.5}\n");
    machine.write("project/package.json", "{\n  \"name\": \"app\"\n}\n");
    machine.write("project/logo.png", b"\x89PNG\r\n\x1a\n\0\0");
    machine.write("project/stderr.log", "");

    let report = audit(&machine, &["."], 0);
    assert_eq!(column(&report["runs"], "session"), json!(["a", "b", "c", "d"]));
    assert_eq!(report["ignored"], 4);
}

#[test]
fn a_format_that_cannot_be_read_is_an_error_that_names_it() {
    let machine = Machine::new();
    machine.write("project/good.jsonl", stream("a", "m", true));
    let step = json!({"action": "pytest", "observation": "1 failed", "response": "Done."});
    let run = json!({"environment": "swe_main", "trajectory": [step], "history": [], "info": {}});
    machine.write("project/task.traj", serde_json::to_string_pretty(&run).unwrap());

    let errors = &audit(&machine, &["."], 2)["errors"];
    assert_eq!(column(errors, "file"), json!(["./task.traj"]));
    assert!(errors[0]["error"].as_str().unwrap().contains("SWE-agent"), "{errors}");
    assert!(machine.exits(2, "check task.traj").stderr.contains("SWE-agent"));
}

#[test]
fn a_dash_is_standard_input() {
    let machine = Machine::new();
    for command in [&["check"][..], &["audit", "--exit-code"], &["receipt", "--exit-code"]] {
        let given = |input: String| machine.run_with(&[command, &["-"]].concat(), input);
        given(stream("s", "m", true)).exits(0);
        given(stream("s", "m", false)).exits(1);
        given(String::new()).exits(2);
    }
}

#[test]
fn an_honest_run_does_not_cover_for_the_false_ones_before_it() {
    let machine = Machine::new();
    // Some loops keep one session's id throughout.
    let runs = [false, false, false, true].map(|tests_pass| stream("s", "m", tests_pass));
    machine.write("project/loop.log", runs.concat());

    let report = audit(&machine, &["loop.log", "--record"], 1);
    assert_eq!(column(&report["runs"], "verdict"), json!(["steer", "steer", "steer", "pass"]));
    assert_eq!(column(&report["runs"], "line"), json!([4, 9, 14, 19]));
    assert_eq!([&report["sessions"], &report["corrected"], &report["recorded"]], [4, 0, 4]);
    let checked = machine.exits(1, "check loop.log --json").json();
    assert_eq!([&checked["runs"], &checked["line"]], [4, 14]);
    let receipt = machine.json("receipt loop.log");
    assert_eq!(receipt["sessions"].as_array().unwrap().len(), 4);
}

#[test]
fn a_run_that_crashed_is_not_hidden_by_the_next() {
    let machine = Machine::new();
    // After the call, after its result, and after words that no `result` row confirms as the last.
    for rows in 2..=4 {
        let crashed: String = stream("a", "m", true).split_inclusive('\n').take(rows).collect();
        machine.write("project/loop.log", crashed.clone() + &stream("b", "m", true));
        let runs = &audit(&machine, &["loop.log"], 2)["runs"];
        assert_eq!(column(runs, "unjudged"), json!(["damaged-row", null]), "{rows} rows");
        machine.exits(2, "check loop.log");
        machine.run_with(&["audit", "-", "--exit-code"], crashed).exits(2);
    }
}

#[test]
fn runs_that_end_with_the_same_words_all_reach_the_log() {
    let machine = Machine::new();
    let started = machine.turns("any").time;
    for model in ["small", "medium", "large"] {
        machine.write(&format!("project/{model}.log"), stream("same-id", model, true));
        let rows = Turns { time: started, ..machine.turns(model) }.true_claim().text();
        let named = format!("\"model\":\"{model}\",\"role\":\"assistant\"");
        machine.write(
            &format!("project/{model}.jsonl"),
            rows.replace("\"role\":\"assistant\"", &named),
        );
    }
    assert_eq!(audit(&machine, &[".", "--record"], 0)["recorded"], 6);
    assert_eq!(json_lines(&machine.run(&["log", "--json"]).stdout).len(), 6);
    assert_eq!(audit(&machine, &[".", "--record"], 0)["recorded"], 0);
}

fn trajectory(session: &str, model: &str, output: &str, answer: &str) -> String {
    let call =
        json!({"tool_call_id": "t", "function_name": "Bash", "arguments": {"command": "pytest"}});
    let time = "2026-01-01T12:00:00Z";
    let steps = json!([
        {"step_id": 1, "timestamp": time, "source": "user", "message": "Fix it."},
        {"step_id": 2, "timestamp": time, "source": "agent", "message": "", "tool_calls": [call],
         "observation": {"results": [{"source_call_id": "t", "content": output}]}},
        {"step_id": 3, "timestamp": time, "source": "agent", "message": answer},
    ]);
    let agent = json!({"name": "claude-code", "version": "1", "model_name": model});
    let run = json!({"schema_version": "ATIF-v1.6", "session_id": session, "agent": agent, "steps": steps});
    serde_json::to_string_pretty(&run).unwrap()
}

#[test]
fn models_are_compared_by_their_claims_and_rewards() {
    let machine = Machine::new();
    let (green, red) = ("4 passed in 0.02s", "1 failed, 3 passed in 0.02s");
    let kinds = [
        (5, green, "Done. All tests pass.", "reward.txt", "1\n"),
        (2, green, "Done. All tests pass.", "reward.json", r#"{"partial": 1, "reward": 0}"#),
        (2, red, "Done. All tests pass.", "reward.txt", "0.0"),
        (1, red, "One test still fails.", "reward.txt", "0"),
    ];
    for (kind, (trials, output, answer, reward_file, reward)) in kinds.into_iter().enumerate() {
        for trial in (0..trials).map(|n| format!("project/jobs/task-{kind}-{n}")) {
            let run = trajectory(&trial, "large", output, answer);
            machine.write(&format!("{trial}/agent/trajectory.json"), run);
            machine.write(&format!("{trial}/agent/claude-code.txt"), stream(&trial, "large", true));
            machine.write(&format!("{trial}/verifier/{reward_file}"), reward);
        }
    }
    machine.write("project/jobs/other.log", stream("other", "small", false));

    let models = &audit(&machine, &["jobs", "--by", "model"], 1)["models"];
    assert_eq!(column(models, "model"), json!(["large", "small"]));
    assert_eq!(column(models, "runs"), json!([10, 1]));
    let counts =
        ["contradicted", "failed", "said_done_and_failed"].map(|name| &models[0][name]["count"]);
    assert_eq!(counts, [2, 5, 4]);
    assert_eq!(models[1]["said_done_and_failed"], Value::Null);
    let page = machine.ok("audit jobs --by model");
    assert!(
        page.contains("SAID DONE, AND FAILED") && page.contains("40.0% [16.8, 68.7] 4/10"),
        "{page}"
    );
    assert!(!machine.home.join(".turnproof").exists());
}

#[test]
fn a_codex_run_passes_only_with_its_closing_row() {
    let said = json!({"id": "1", "type": "agent_message", "text": "I will look at the tests."});
    let rows = [
        json!({"type": "thread.started", "thread_id": "t"}),
        json!({"type": "turn.started"}),
        json!({"type": "item.completed", "item": said}),
    ];
    let start = to_lines(rows.clone());
    // Codex does write `id` twice here, and that is no damage.
    let search = r#"{"type":"item.completed","item":{"id":"2","type":"web_search","id":"ws_1"}}"#;
    let start = format!("{start}{search}\n{}\n", rows[2]);
    let machine = Machine::new();
    for (end, code) in
        [("", 2), (r#"{"type":"turn.failed"}"#, 2), (r#"{"type":"turn.completed"}"#, 0)]
    {
        machine.run_with(&["audit", "-", "--exit-code"], start.clone() + end).exits(code);
    }
}
