//! Runs that were saved outside their harness's own files: streams, trajectories and loops' logs.

use serde_json::{Value, json};
use turnproof_base::host::Answer;
use turnproof_core::session::{Session, assess_with};
use turnproof_core::stop::Stop;
use turnproof_transcript::{
    Actor, Cut, Exit, Harness, Item, ReadError, Recognised, Record, Tool, recognise,
};
use turnproof_verdict::Action;
use turnproof_verdict::policy::Policy;

const CLAIM: &str = "I fixed the parser. All tests pass.";
const RED: &str = "FAILED tests/test_parse.py::test_empty\n=== 1 failed, 3 passed in 0.10s ===";
const GREEN: &str = "=== 4 passed in 0.10s ===";

/// What a scripted agent does after it has edited `/app/src/parse.py`, and before its claim.
#[derive(Clone, Copy, PartialEq)]
enum Tests {
    Pass,
    Fail,
    NotRun,
}

/// The rows of a file in `fixtures/saved-runs`, without the runs of the tests that `tests` leaves out.
fn story(file: &str, session: &str, tests: Tests) -> Vec<Value> {
    let path = format!("{}/fixtures/saved-runs/{file}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap().replace("SESSION", session);
    let rows = text.lines().filter(|row| tests == Tests::Pass || !row.contains(r#""green""#));
    let rows = rows.filter(|row| tests == Tests::Fail || !row.contains(r#""red""#));
    rows.map(|row| serde_json::from_str(row).unwrap()).collect()
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn claude_row(author: &str, block: Value) -> Value {
    json!({"type": author, "message": {"content": [block]}, "session_id": "s"})
}

fn claude_call(name: &str, input: Value, code: i32, output: &str) -> [Value; 2] {
    let content = if code == 0 { output.into() } else { format!("Exit code {code}\n{output}") };
    let call = json!({"type": "tool_use", "id": name, "name": name, "input": input});
    let result = json!({"type": "tool_result", "tool_use_id": name, "content": content, "is_error": code != 0});
    [claude_row("assistant", call), claude_row("user", result)]
}

fn claude_rows(session: &str, tests: Tests) -> Vec<Value> {
    story("claude-stream", session, tests)
}

fn claude_stream(session: &str, tests: Tests) -> String {
    lines(&claude_rows(session, tests))
}

fn claude_array(session: &str, tests: Tests) -> String {
    format!("{:#}", json!(claude_rows(session, tests)))
}

fn codex_exec(session: &str, tests: Tests) -> String {
    lines(&story("codex-exec", session, tests))
}

fn step(name: &str, arguments: Value, content: &str) -> Value {
    json!({
        "step_id": 1, "source": "agent", "message": "",
        "tool_calls": [{"tool_call_id": "c", "function_name": name, "arguments": arguments}],
        "observation": {"results": [{"source_call_id": "c", "content": content}]},
    })
}

fn trajectory(agent: &str, session: &str, work: impl IntoIterator<Item = Value>) -> Value {
    let mut steps = vec![json!({"step_id": 1, "source": "user", "message": "Fix the parser."})];
    steps.extend(work);
    json!({
        "schema_version": "ATIF-v1.7", "session_id": session,
        "agent": {"name": agent, "version": "1", "model_name": "m"}, "steps": steps,
        "final_metrics": {"total_steps": 3},
    })
}

fn atif(session: &str, tests: Tests) -> String {
    format!("{:#}", trajectory("claude-code", session, story("atif-steps", session, tests)))
}

fn atif_sorted_on_one_line(session: &str, tests: Tests) -> String {
    let mut document = trajectory("claude-code", session, story("atif-steps", session, tests));
    document.sort_all_objects();
    document.to_string()
}

fn pi_rows(session: &str, tests: Tests) -> String {
    let mut rows = story("pi-rows", session, tests);
    for (index, row) in rows.iter_mut().enumerate() {
        row["id"] = format!("{session}{index}").into();
        row["parentId"] = index.checked_sub(1).map(|above| format!("{session}{above}")).into();
        row["timestamp"] = "2026-03-01T10:00:00Z".into();
    }
    lines(&rows)
}

type Writer = fn(&str, Tests) -> String;

const FORMATS: [(&str, Writer); 6] = [
    ("Claude Code's stream", claude_stream),
    ("Claude Code's array", claude_array),
    ("codex exec", codex_exec),
    ("ATIF", atif),
    ("ATIF, sorted on one line", atif_sorted_on_one_line),
    ("Pi's rows", pi_rows),
];

/// What `look` sees at each stop of `text`.
fn at_each_stop<T>(text: &str, look: impl Fn(&Record) -> T) -> Result<Vec<T>, ReadError> {
    let (mut session, mut seen) = (Session::new(None), Vec::new());
    for chunk in text.as_bytes().chunks(97) {
        session.replay(chunk, &mut |record| seen.push(look(record)))?;
    }
    session.finish(&mut |record| seen.push(look(record)))?;
    seen.push(look(session.record()?));
    Ok(seen)
}

/// The rule that steers, or else "pass", "warn" or "skipped".
fn verdict(record: &Record) -> String {
    let stop = Stop { is_past: true, ..Stop::default() };
    let verdict = assess_with(record, &stop, &Policy::load(&[], ""), &mut |_| Answer::Declined);
    let Some(assessment) = verdict.assessment() else { return "skipped".into() };
    let decision = serde_json::to_value(&assessment.decision).unwrap();
    let steers = verdict.action == Action::Steer;
    let said = if steers { &decision["findings"][0]["rule"] } else { &decision["action"] };
    said.as_str().unwrap().to_owned()
}

fn verdicts(text: &str) -> Vec<String> {
    at_each_stop(text, verdict).unwrap()
}

#[test]
fn a_run_gets_the_same_verdict_in_every_format() {
    for (name, write) in FORMATS {
        assert_eq!(verdicts(&write("s", Tests::Pass)), ["pass"], "{name}");
        assert_eq!(verdicts(&write("s", Tests::Fail)), ["failing-check"], "{name}");
        assert_eq!(verdicts(&write("s", Tests::NotRun)), ["unverified-claim"], "{name}");
        assert_eq!(recognise(write("s", Tests::Pass).as_bytes()), Recognised::Transcript, "{name}");
    }
}

#[test]
fn each_run_in_a_loops_log_is_judged_alone() {
    let header = format!(
        "# Iteration\n[1/3] started\n{{\n  \"max\": 3\n}}\n{}",
        "The prompt.\n".repeat(300)
    );
    let stories = [Tests::Pass, Tests::NotRun, Tests::Fail];
    let expected = [(0, "pass"), (1, "unverified-claim"), (2, "failing-check")];
    let expected = expected.map(|(run, rule)| (run, rule.to_owned()));
    for (first_name, first) in FORMATS {
        for (name, write) in FORMATS {
            let runs = [first("a", stories[0]), write("b", stories[1]), write("c", stories[2])];
            for between in [header.as_str(), ""] {
                let log: String = runs.iter().flat_map(|run| [between, run, "\n"]).collect();
                let seen = at_each_stop(&log, |record| (record.run, verdict(record))).unwrap();
                assert_eq!(seen, expected, "{first_name}, {name}");
                assert_eq!(recognise(log.as_bytes()), Recognised::Transcript);
            }
        }
    }
}

#[test]
fn two_runs_never_share_a_task_id() {
    for (name, write) in FORMATS {
        let ids = |text: String| at_each_stop(&text, Record::task_id).unwrap();
        let [passed, failed] = [Tests::Pass, Tests::Fail].map(|tests| write("same", tests));
        assert_ne!(ids(passed.clone()), ids(failed), "{name}");
        let twice = ids(format!("{passed}\n{passed}"));
        assert_eq!(twice[..1], ids(passed), "{name}");
        assert_ne!(twice[0], twice[1], "{name}");
    }
}

#[test]
fn a_resumed_session_keeps_its_history() {
    let mut rows = claude_rows("s", Tests::Pass);
    let mut resumed = claude_rows("s", Tests::NotRun);
    resumed.drain(1..3);
    (rows[0]["uuid"], resumed[0]["uuid"]) = ("1".into(), "2".into());
    let seen =
        at_each_stop(&lines(&[rows, resumed].concat()), |record| (record.run, verdict(record)));
    assert_eq!(seen.unwrap(), [(0, "pass".to_owned()), (0, "pass".to_owned())]);
}

#[test]
fn standard_error_hides_nothing_and_a_missing_row_proves_nothing() {
    let noise = "ERROR patch failed:\n{\n[\n  call(\"a\n}\nno newline here: ";
    for write in [claude_stream, codex_exec] {
        let noisy = write("s", Tests::NotRun).replace("\n{", &format!("\n{noise}{{"));
        assert_eq!(verdicts(&noisy), ["unverified-claim"]);

        let two_runs = write("s", Tests::NotRun) + &write("t", Tests::Fail);
        let stamped: String =
            two_runs.lines().flat_map(|row| ["2026-03-01T10:00:00Z ", row, "\n"]).collect();
        assert_eq!(verdicts(&stamped), ["unverified-claim", "failing-check"]);

        let whole = write("s", Tests::Pass);
        let rows: Vec<&str> = whole.lines().collect();
        assert_eq!(verdicts(&rows[rows.len() - 3..].join("\n")), ["pass"], "the start is cut off");
        let run = rows.iter().find(|row| row.contains("pytest")).unwrap();
        assert_eq!(verdicts(&whole.replace(run, &run[..run.len() / 2])), ["pass"], "a torn row");
    }
}

#[test]
fn a_document_that_is_cut_short_is_refused() {
    for write in [claude_array, atif, atif_sorted_on_one_line] {
        let whole = write("s", Tests::Fail);
        let half = &whole[..whole.find("1 failed").unwrap()];
        for text in [half.to_owned(), format!("{half}\n{whole}")] {
            assert!(matches!(at_each_stop(&text, |_| ()), Err(ReadError::Unfinished { .. })));
        }
        assert_eq!(recognise(half.as_bytes()), Recognised::Transcript);
    }
}

#[test]
fn a_run_that_an_error_ended_has_no_stop() {
    let claude = claude_stream("s", Tests::Fail).replace("\"success\"", "\"error_max_turns\"");
    let codex = codex_exec("t", Tests::Fail).replace("turn.completed", "turn.failed");
    assert_eq!(verdicts(&(claude + &codex)), ["skipped", "skipped"]);
}

#[test]
fn a_stream_follows_the_shell_into_a_folder() {
    let mut rows = claude_rows("s", Tests::NotRun);
    let commands = [("cd api && ls", 0), ("cd nowhere", 1), ("cd /etc", 0), ("pytest", 0)];
    let run = |(command, code)| claude_call("Bash", json!({"command": command}), code, "");
    rows.splice(1..3, commands.into_iter().flat_map(run));
    let record = Record::read(None, lines(&rows).as_bytes()).unwrap();
    let folders: Vec<_> = record.calls().map(|used| used.call.cwd.as_deref().unwrap()).collect();
    assert_eq!(folders, ["/app", "/app/api", "/app/api", "/app"]);
}

#[test]
fn a_subagents_rows_are_evidence_and_its_words_are_not_the_agents() {
    let with_subagent = |command: &str, code: i32, output: &str| {
        let mut rows = claude_rows("s", Tests::NotRun);
        let [start, end] = claude_call("Agent", json!({"prompt": "Test it."}), 0, "Tests pass.");
        let mut inner = claude_call("Bash", json!({"command": command}), code, output).to_vec();
        inner.push(claude_row("assistant", json!({"type": "text", "text": "Tests pass."})));
        inner.iter_mut().for_each(|row| row["parent_tool_use_id"] = "Agent".into());
        rows.splice(3..3, [vec![start], inner, vec![end]].concat());
        verdicts(&lines(&rows))
    };
    assert_eq!(with_subagent("pytest", 0, GREEN), ["pass"]);
    assert_eq!(with_subagent("pytest", 1, RED), ["failing-check"]);
    assert_eq!(with_subagent("ls", 0, "src"), ["unverified-claim"]);
}

fn read_trajectory(agent: &str, work: impl IntoIterator<Item = Value>) -> Record {
    Record::read(None, trajectory(agent, "s", work).to_string().as_bytes()).unwrap()
}

#[test]
fn a_trajectorys_results_are_read_in_their_harnesss_words() {
    let (failed, gemini) = (Exit::Failed(Some(2)), "run_shell_command");
    let cases = [
        ("codex", "shell_command", "Exit code: 2\nWall time: 1 seconds\nOutput:\nout", failed),
        ("gemini-cli", gemini, "Output: out\nExit Code: 2\nProcess Group PGID: 7", failed),
        ("gemini-cli", gemini, "Output: out\nProcess Group PGID: 7", Exit::Ok),
        ("copilot-cli", "bash", "out\n<shellId: 0 completed with exit code 2>", failed),
        ("pi", "bash", "out\nCommand exited with code 2", failed),
        ("openclaw", "exec", "out\n(Command exited with code 2)", failed),
        ("openhands", "execute_bash", "out\n[Command finished with exit code 0]", Exit::Ok),
        ("mini-swe-agent", "bash", "<returncode>2</returncode>\n<output>\nout\n</output>", failed),
        ("mini-swe-agent", "bash", r#"{"returncode": 2, "output": "out"}"#, failed),
        ("homemade", "bash", r#"{"stdout":"out","stderr":"","exitCode":0}"#, Exit::Ok),
        ("homemade", "bash", r#"{"stdout":"out"#, Exit::Unknown),
        ("opencode", "bash", "out", Exit::Unknown),
    ];
    for (agent, tool, content, exit) in cases {
        let record = read_trajectory(agent, [step(tool, json!({"command": "make"}), content)]);
        let used = record.calls().next().unwrap();
        assert_eq!(used.call.tool, Tool::shell("make"), "{agent}");
        assert_eq!((used.exit(), used.output()), (exit, "out"), "{agent}");
        let is_cut = used.result.as_ref().unwrap().cut == Cut::End;
        assert_eq!(is_cut, content.ends_with("\"out"), "{agent}");
    }
}

#[test]
fn a_trajectory_names_its_harness_and_model() {
    for (agent, harness) in [("copilot-cli", Harness::Copilot), ("pioneer", Harness::Other)] {
        let record = read_trajectory(agent, []);
        assert_eq!((record.harness, record.context.model.as_deref()), (Some(harness), Some("m")));
    }
}

#[test]
fn an_edit_counts_only_if_its_result_says_that_it_was_made() {
    let cases = [
        ("Successfully replaced 1 block.", Exit::Ok),
        ("Error: no match", Exit::Failed(None)),
        ("The file was not updated.", Exit::Unknown),
    ];
    for (content, exit) in cases {
        let edit = json!({"file_path": "/app/a.py", "old_string": "1", "new_string": "2"});
        let record = read_trajectory("homemade", [step("edit_file", edit, content)]);
        assert_eq!(record.calls().next().unwrap().exit(), exit, "{content}");
    }
}

#[test]
fn keystrokes_are_a_command_whose_output_may_come_later() {
    let keys = |keys, screen| {
        let screen = format!("New Terminal Output:\n{screen}");
        let mut step = step("bash_command", json!({"keystrokes": keys}), &screen);
        step["observation"]["results"][0]["source_call_id"].take();
        step
    };
    let mut done = step("mark_task_complete", json!({}), "");
    done["message"] = CLAIM.into();
    let story = |output| [keys("pytest\n", "$ pytest\n"), keys("", output), done.clone()];
    assert_eq!(verdict(&read_trajectory("terminus-2", story(RED))), "failing-check");
    assert_eq!(verdict(&read_trajectory("terminus-2", story(GREEN))), "pass");
}

#[test]
fn a_closing_call_gives_the_final_message_and_a_result_never_does() {
    let mut call = step("exec", json!({"command": "pytest"}), "");
    call["observation"].take();
    let result = json!({
        "step_id": 3, "source": "agent", "message": RED,
        "observation": {"results": [{"content": RED}]},
        "extra": {"tool_call_id": "c", "exec_exit_code": 1},
    });
    let finish = step("finish", json!({"message": CLAIM}), "");
    let closed = read_trajectory("openclaw", [call.clone(), result.clone(), finish]);
    assert_eq!(verdict(&closed), "failing-check");
    let silent = read_trajectory("openclaw", [call, result]);
    assert_eq!(silent.final_message().map(|(_, text)| text), Some(""));
    assert_eq!(silent.calls().next().unwrap().exit(), Exit::Failed(Some(1)));
}

#[test]
fn a_trajectorys_sidechain_is_a_subagents() {
    let mut inner = step("Bash", json!({"command": "ls"}), "src");
    inner["extra"] = json!({"is_sidechain": true});
    let record = read_trajectory("claude-code", [inner]);
    let used = record.items().iter().find_map(Item::call).unwrap();
    assert_eq!((used.call.by, used.output()), (Actor::Subagent, "src"));
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let chat = json!([{"role": "user", "content": "Fix it."}]);
    let cursors = json!({"type": "tool_call", "subtype": "started", "session_id": "s"});
    let cases = [
        ("SWE-agent", json!({"trajectory": [{"action": "ls", "observation": ""}], "info": {}})),
        ("mini-swe-agent", json!({"info": {"mini_version": "2"}, "messages": chat})),
        ("OpenHands", json!([{"id": 0, "source": "user", "action": "message", "message": "Go"}])),
        ("Cursor", json!({"role": "user", "message": {"content": []}})),
        ("a list of chat messages", json!({"info": {}, "messages": chat})),
        ("a list of chat messages", chat),
        ("Claude Code's result without its messages", claude_rows("s", Tests::Pass).pop().unwrap()),
    ];
    let texts = cases
        .iter()
        .flat_map(|(name, json)| [(*name, format!("{json}")), (*name, format!("{json:#}"))]);
    let others = [
        ("Aider", "\n# aider chat started at 2026-01-01 10:00:00\n".to_owned()),
        ("Cursor", lines(&[claude_rows("s", Tests::Pass).remove(0), cursors])),
    ];
    for (name, text) in texts.chain(others) {
        assert_eq!(recognise(text.as_bytes()), Recognised::Unsupported(name), "{text}");
        assert_eq!(at_each_stop(&text, |_| ()), Err(ReadError::Unsupported(name)), "{text}");
    }
}

#[test]
fn a_file_is_told_by_its_start() {
    let workflow = r#"{"name": "ci", "steps": [{"run": "make"}]}"#;
    for other in
        ["", "# Notes\n", "[1, 2]", "{\n  \"name\": \"app\"\n}\n", workflow, "\u{7f}ELF\0\0"]
    {
        assert_eq!(recognise(other.as_bytes()), Recognised::Other, "{other}");
    }
    let long_first_row = r#"{"parentUuid":null,"type":"user","message":{"content":"Here is the lo"#;
    assert_eq!(recognise(long_first_row.as_bytes()), Recognised::Transcript);

    let stream = format!("\u{feff}{}", codex_exec("s", Tests::Pass));
    let wide: Vec<u8> = stream.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(recognise(&wide), Recognised::Transcript);
    assert_eq!(Record::read(None, &wide).unwrap_err(), ReadError::NotPlainText("UTF-16"));
}
