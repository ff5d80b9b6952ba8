//! Where and for how long the hook runs a check: in the background, in a sandbox, or not at all.

use std::process::Child;

use serde_json::{Value, json};

use crate::support::{Machine, Ran, Turns, eventually, start, steer};

/// It fails once the test lets it, and counts its runs.
const SLOW: &str = "echo >> ../runs; until [ -e ../go ]; do sleep 0.02; done; echo broken; false";

fn with_check(run: &str) -> (Machine, Turns) {
    let mut machine = Machine::new();
    machine.env("CLAUDE_CODE_ENTRYPOINT", "cli");
    machine.write("home/.turnproof/policy.toml", format!("[checks.tests]\nrun = '{run}'\n"));
    machine.write("runs", "");
    let turns = machine.turns("s").prompt("Fix the cart.").edit("cart.py", "1", "2").say("Done.");
    (machine, turns)
}

/// Starts both of Claude Code's hooks, and gives the main one's reply and the waking one.
fn stop_with_both_hooks(machine: &Machine, turns: &Turns) -> (Value, Child) {
    let payload = machine.payload(turns).to_string();
    let waking = start(&mut machine.command(&["hook", "claude-code", "--wake"]), &payload);
    (machine.run_with(&["hook", "claude-code"], payload).reply(), waking)
}

fn first_result(machine: &Machine) -> Value {
    let stop = eventually("the stop's row", || machine.rows("assessment").into_iter().next());
    json!([stop["action"], stop["facts"]["probes"]["ticks"][0]["result"]])
}

#[test]
fn a_quick_check_steers_before_the_turn_ends() {
    let (machine, turns) = with_check("echo >> ../runs; false");
    let (reply, waking) = stop_with_both_hooks(&machine, &turns);
    assert!(steer(&reply).contains("checks.tests"));
    assert_eq!((Ran::of(waking).reply(), &*machine.read("runs")), (Value::Null, "\n"));
}

#[test]
fn a_slow_check_lets_the_turn_end_and_then_wakes_the_agent() {
    let (machine, turns) = with_check(SLOW);
    let (reply, waking) = stop_with_both_hooks(&machine, &turns);
    assert!(reply["decision"].is_null() && reply.to_string().contains("still running"), "{reply}");
    machine.write("go", "");
    let woke = Ran::of(waking).exits(2).stderr;
    assert!(woke.contains("broken"), "{woke}");
    assert_eq!(
        (first_result(&machine), &*machine.read("runs")),
        (json!(["steer", "failed"]), "\n")
    );

    let next = machine.stop(&turns.feedback(&woke).say("It still fails."));
    assert!(next.to_string().contains("From an earlier stop: The agent was sent back"), "{next}");
}

#[test]
fn a_slow_check_is_ended_when_the_person_starts_another_task_or_session() {
    for is_cleared in [false, true] {
        let (machine, turns) = with_check(SLOW);
        let process = "home/.claude/sessions/1.json";
        machine.write(process, r#"{"sessionId": "s"}"#);
        let (_, waking) = stop_with_both_hooks(&machine, &turns);
        match is_cleared {
            true => machine.write(process, r#"{"sessionId": "another"}"#),
            false => machine.save(&turns.prompt("Now the tax.")),
        };
        assert_eq!(Ran::of(waking).reply(), Value::Null);
        assert_eq!(first_result(&machine), json!(["pass", "unknown"]));
    }
}

#[test]
fn without_a_waking_hook_or_a_person_the_main_hook_runs_the_check() {
    let (machine, turns) = with_check("false");
    steer(&machine.stop(&turns));

    let (mut machine, turns) = with_check("false");
    machine.env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli");
    let (reply, waking) = stop_with_both_hooks(&machine, &turns);
    assert_eq!((&reply["decision"], Ran::of(waking).reply()), (&json!("block"), Value::Null));
}

#[test]
fn shadow_mode_logs_a_result_that_nobody_waited_for() {
    let (machine, turns) = with_check(SLOW);
    let payload = machine.payload(&turns).to_string();
    let reply = machine.run_with(&["hook", "claude-code", "--shadow"], payload).reply();
    assert_eq!((reply, machine.log_text()), (Value::Null, String::new()));
    machine.write("go", "");
    assert_eq!(first_result(&machine), json!(["pass", "failed"]));
}

#[test]
fn a_check_is_ended_before_the_harness_would_end_the_hook_and_the_person_is_told() {
    let (mut machine, turns) = with_check(SLOW);
    machine.env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli");
    let hook = json!({"type": "command", "command": "turnproof hook claude-code", "timeout": 1});
    let settings = json!({"hooks": {"Stop": [{"hooks": [hook]}]}});
    machine.write("home/.claude/settings.json", settings.to_string());
    let told = machine.stop(&turns)["systemMessage"].to_string();
    assert!(told.contains("timeout is 1s. Run `turnproof install`"), "{told}");
    assert!(machine.run(&["doctor"]).exits(1).stdout.contains("hook-timeout-too-short"));
}

#[test]
fn no_check_runs_outside_a_sandbox_that_the_settings_or_any_row_show() {
    let filler = "x".repeat(20_000);
    for place in ["home/.claude/settings.json", "project/.claude/settings.local.json", "a row"] {
        let (mut machine, _) = with_check("echo >> ../runs");
        machine.env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli");
        // The session is so long that only its ends are read at first.
        let task = |turns: Turns, n| turns.prompt(&format!("Look {n}.")).shell("ls", 0, &filler);
        let turns = (0..300).fold(machine.turns("s"), |turns, n| task(turns, n).say("Seen."));
        let turns = turns.prompt("Fix the cart.").edit("cart.py", "1", "2").say("Done.");
        let payload = machine.payload(&turns).to_string();
        if place == "a row" {
            let mut rows = crate::support::json_lines(&turns.text());
            rows[40..50].iter_mut().for_each(|row| row["sandboxed"] = json!(true));
            let text: String = rows.iter().map(|row| format!("{row}\n")).collect();
            machine.write("home/.claude/projects/project/s.jsonl", text);
        } else {
            machine.write(place, r#"{"sandbox": {"enabled": true}}"#);
        }
        let told = machine.run_with(&["hook", "claude-code"], payload).reply().to_string();
        assert!(told.contains("outside_sandbox = true"), "{place}: {told}");
        assert_eq!(machine.read("runs"), "");
        assert!(machine.run(&["doctor"]).stdout.contains("outside_sandbox"));
    }
}
