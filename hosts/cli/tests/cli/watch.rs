//! `install --watch`, and the hook after a tool call.

use serde_json::{Value, json};

use crate::support::{Machine, Ran, start};

const CLAUDE: &str = "home/.claude/settings.json";
const HOOK: [&str; 3] = ["hook", "claude-code", "--watch"];

fn hooks(machine: &Machine) -> Value {
    serde_json::from_str::<Value>(&machine.read(CLAUDE)).unwrap()["hooks"].take()
}

/// The payload after a task's first call, under a budget of one step.
fn over_budget(machine: &Machine, call: &str) -> Value {
    machine.policy("max_steers_per_task = 3\nwatch.budget.steps = 1");
    let prompt = json!({"type": "user", "uuid": "u", "message": {"content": "Fix it."}});
    json!({
        "hook_event_name": "PostToolUseFailure",
        "session_id": "s",
        "transcript_path": machine.write("steps.jsonl", format!("{prompt}\n")),
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
        "tool_use_id": call,
        "error": "Exit code 2\nno rule",
    })
}

#[test]
fn the_watch_comes_and_goes_and_leaves_the_stops_entry_alone() {
    let machine = Machine::without_programs();
    let original = "{\n  \"model\": \"x\"\n}\n";
    machine.write(CLAUDE, original);
    machine.ok("install claude-code");
    let plain = hooks(&machine);

    machine.ok("install claude-code --watch");
    let watched = hooks(&machine);
    assert_eq!(watched["Stop"], plain["Stop"]);
    assert_eq!(watched["PostToolUse"], watched["PostToolUseFailure"]);
    let command = watched["PostToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(command.contains(" hook claude-code --watch"), "{command}");
    assert!(machine.run(&["doctor"]).stdout.contains("--watch"));

    machine.ok("install claude-code --no-watch");
    assert_eq!(hooks(&machine), plain);
    machine.ok("install claude-code --watch");
    machine.ok("uninstall claude-code");
    assert_eq!(machine.read(CLAUDE), original);
}

#[test]
fn doctor_sees_half_a_watch() {
    let machine = Machine::without_programs();
    machine.ok("install claude-code --watch");
    let mut hooks = hooks(&machine);
    hooks.as_object_mut().unwrap().remove("PostToolUseFailure");
    machine.write(CLAUDE, json!({"hooks": hooks}).to_string());
    assert!(machine.exits(1, "doctor").stdout.contains("is incomplete"));
}

#[test]
fn the_hooks_of_parallel_calls_send_one_note() {
    let machine = Machine::new();
    let payloads: Vec<_> = (0..8).map(|n| over_budget(&machine, &format!("call-{n}"))).collect();
    let hooks: Vec<_> = payloads
        .iter()
        .map(|payload| start(&mut machine.command(&HOOK), payload.to_string()))
        .collect();
    let said: String = hooks.into_iter().map(|hook| Ran::of(hook).exits(0).stdout).collect();

    let context = &serde_json::from_str::<Value>(&said).unwrap()["hookSpecificOutput"];
    assert_eq!(context["hookEventName"], "PostToolUseFailure");
    assert!(context["additionalContext"].as_str().unwrap().starts_with("[turnproof] watch.budget"));
    assert_eq!(machine.rows("watch").len(), 1);
    assert!(machine.ok("report").contains("1 note to the agent"));
}

#[test]
fn a_subagents_call_and_a_muted_condition_leave_no_trace() {
    let machine = Machine::new();
    let payload = over_budget(&machine, "call");
    let mut subagents = payload.clone();
    subagents["agent_id"] = json!("a1");
    assert_eq!(machine.run_with(&HOOK, subagents.to_string()).exits(0).stdout, "");
    machine.ok("off watch.budget");
    assert_eq!(machine.run_with(&HOOK, payload.to_string()).exits(0).stdout, "");
    assert_eq!(machine.log_text(), "");
    assert!(!machine.home.join(".turnproof/sessions").exists());
}
