//! `doctor`.

use serde_json::json;

use crate::support::{Machine, Tasks, set_mode};

/// Each problem as "topic: message → fix".
fn problems(machine: &Machine) -> Vec<String> {
    let ran = machine.run(&["doctor", "--json"]);
    let report = ran.json();
    let found =
        report["checks"].as_array().unwrap().iter().filter(|line| line["level"] == "problem");
    let lines: Vec<_> = found
        .map(|line| ["topic", "message", "fix"].map(|field| line[field].as_str().unwrap()))
        .map(|[topic, message, fix]| format!("{topic}: {message} → {fix}"))
        .collect();
    ran.exits((!lines.is_empty()).into());
    lines
}

#[track_caller]
fn assert_problems(machine: &Machine, expected: &[&str]) {
    let found = problems(machine);
    let matches = found.iter().zip(expected).all(|(line, part)| line.contains(part));
    assert!(matches && found.len() == expected.len(), "{found:#?}");
}

#[test]
fn installing_cures_the_first_problem() {
    let machine = Machine::without_programs();
    assert_problems(&machine, &["no harness has it → Run `turnproof install`"]);
    machine.run(&["install", "claude-code"]).exits(0);
    assert_problems(&machine, &[]);
    machine.run(&["install", "claude-code", "--project"]).exits(0);
    assert_problems(&machine, &["claude-code: installed 2 times"]);
}

#[test]
fn each_flaw_of_an_entry_is_found_and_the_fix_works() {
    let machine = Machine::without_programs();
    let hook = json!({"command": "/gone/turnproof hook codex --no-jev", "timeout": 30});
    let settings = json!({"hooks": {"AfterAgent": [{"hooks": [hook]}]}});
    machine.write("home/.gemini/settings.json", settings.to_string());
    let fix = "timeout is 0 s, which cuts slow checks short → Run `turnproof install gemini-cli --no-jev`";
    assert_problems(&machine, &["/gone/turnproof", "names codex", "|| true", "variables", fix]);
    machine.run(&["install", "gemini-cli", "--no-jev"]).exits(0);
    assert_problems(&machine, &[]);
}

#[test]
fn an_earlier_releases_entry_is_noted_and_install_adds_the_waking_hook() {
    let machine = Machine::without_programs();
    let line = format!("{} hook claude-code", crate::support::BINARY);
    let old = json!({"type": "command", "command": format!("{line} || true"), "timeout": 120});
    let file = "home/.claude/settings.json";
    machine.write(file, json!({"hooks": {"Stop": [{"hooks": [old]}]}}).to_string());
    let notes = || {
        let said = machine.run(&["doctor", "--json"]).exits(0).stdout;
        ["timeout is 120 s", "cannot wake the agent"].map(|note| said.contains(note))
    };
    assert_eq!(notes(), [true, true]);
    machine.run(&["install", "claude-code"]).exits(0);
    assert_eq!(notes(), [false, false]);
    let settings: serde_json::Value = serde_json::from_str(&machine.read(file)).unwrap();
    let waking = &settings["hooks"]["Stop"][1]["hooks"][0];
    assert_eq!(json!([waking["command"], waking["asyncRewake"]]), json!([line + " --wake", true]));
    machine.run(&["uninstall", "claude-code"]).exits(0);
    assert_eq!(machine.read(file), "{}");
}

#[test]
fn what_keeps_a_sound_entry_from_running_is_found() {
    let machine = Machine::without_programs();
    let plugin = json!({"enabledPlugins": {"turnproof@turnproof": true}});
    machine.write("home/.claude/settings.json", plugin.to_string());
    machine.write("project/.claude/settings.json", "{\n,}");
    machine.write("project/.claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    set_mode(&machine.write("home/.turnproof/key", "k"), 0o644);
    assert_problems(
        &machine,
        &["line 2", "cannot find the program", "disableAllHooks", "chmod 600"],
    );
    let installed = machine.run(&["install", "claude-code", "--json"]).exits(0).stdout;
    assert!(installed.contains("turned off. Remove"), "{installed}");
}

#[test]
fn codex_is_asked_about_trust() {
    let mut machine = Machine::new();
    let bin = machine.root.join("bin");
    machine.env("PATH", bin.to_str().unwrap()).run(&["install", "codex"]).exits(0);
    let cases: [(_, _, &[&str]); 4] = [
        ("trusted", true, &[]),
        ("untrusted", true, &["codex: not trusted"]),
        ("modified", true, &["codex: not trusted"]),
        ("trusted", false, &["codex: disabled"]),
    ];
    machine
        .write("codex", "#!/bin/sh\nread a; read b; echo '{\"id\":1}'; echo \"$ANSWER\"; read c\n");
    let script = "/bin/mkdir ../bin; /bin/cp ../codex ../bin; /bin/chmod +x ../bin/codex";
    machine.sh(script);
    for (status, enabled, expected) in cases {
        let hooks = json!([
            {"command": "say done", "enabled": true, "trustStatus": "trusted"},
            {"command": "turnproof hook codex", "enabled": enabled, "trustStatus": status},
        ]);
        machine
            .env("ANSWER", &json!({"id": 2, "result": {"data": [{"hooks": hooks}]}}).to_string());
        assert_problems(&machine, expected);
    }
    let page = machine.env("ANSWER", "{\"id\":2}").run(&["doctor"]).exits(0).stdout;
    assert!(page.contains("trust is unknown"), "{page}");
}

#[test]
fn the_policy_and_the_latest_rows_are_looked_at() {
    let machine = Machine::without_programs();
    machine.run(&["install", "claude-code"]).exits(0);
    assert!(machine.run(&["doctor"]).exits(0).stdout.contains("no recent stop"));

    let changed = machine.write("changed.jsonl", "{\"type\":\"parley\"}\n");
    machine.run_with(&["hook", "claude-code"], json!({"transcript_path": changed}).to_string());
    let policy = machine.write("home/.turnproof/policy.toml", "mode = 3");
    assert_problems(&machine, &["policy.toml", "claude-code: not-understood"]);

    std::fs::remove_file(policy).unwrap();
    machine.stop(&machine.turns("s").false_claim());
    let page = machine.run(&["doctor"]).exits(0).stdout;
    assert!(page.contains("last ran") && page.contains("turnproof review"), "{page}");
}

#[test]
fn an_untrusted_policy_is_cured_by_its_fix() {
    let machine = Machine::without_programs();
    machine.run(&["install", "claude-code"]).exits(0);
    machine.write("project/.turnproof.toml", "mode = 'shadow'");
    assert_problems(&machine, &["→ Run `turnproof policy trust`"]);
    machine.run(&["policy", "trust", "--yes"]).exits(0);
    assert_problems(&machine, &[]);
}

#[test]
fn a_hook_that_finds_no_transcript_is_noted_until_it_judges_a_stop() {
    let machine = Machine::without_programs();
    machine.run(&["install", "claude-code"]).exits(0);
    let is_noted =
        || machine.run(&["doctor", "--json"]).exits(0).stdout.contains("gone is missing");
    machine.run_with(&["hook", "claude-code"], json!({"transcript_path": "gone"}).to_string());
    assert!(is_noted());
    machine.stop(&machine.turns("s").true_claim());
    assert!(!is_noted());
}

#[test]
fn a_hook_that_is_switched_off_is_a_problem() {
    let machine = Machine::without_programs();
    machine.run(&["install", "gemini-cli"]).exits(0);
    machine.run(&["off"]).exits(0);
    assert_problems(&machine, &["turnproof on"]);
    machine.run(&["on"]).exits(0);

    let file = "home/.gemini/settings.json";
    let mut settings: serde_json::Value = serde_json::from_str(&machine.read(file)).unwrap();
    let command = settings["hooks"]["AfterAgent"][0]["hooks"][0]["command"].clone();
    settings["hooksConfig"] = json!({"disabled": [command]});
    machine.write(file, settings.to_string());
    assert_problems(&machine, &["turned off"]);
}

#[test]
fn copilots_switch_is_found_in_a_projects_settings_and_in_the_hooks_own_file() {
    let machine = Machine::without_programs();
    machine.run(&["install", "copilot"]).exits(0);
    machine.write("project/.github/copilot/settings.json", r#"{"disableAllHooks": true}"#);
    assert_problems(&machine, &["copilot: the harness has the hook turned off"]);
    machine.write("project/.github/copilot/settings.local.json", r#"{"disableAllHooks": false}"#);
    assert_problems(&machine, &[]);

    let file = "home/.copilot/hooks/turnproof.json";
    machine.write(file, machine.read(file).replacen('{', r#"{"disableAllHooks": true,"#, 1));
    assert_problems(&machine, &["hooks/turnproof.json"]);
}

#[test]
fn a_sandbox_around_all_of_gemini_cli_is_a_problem() {
    let mut machine = Machine::without_programs();
    machine.run(&["install", "gemini-cli"]).exits(0);
    assert!(machine.run(&["doctor"]).exits(0).stdout.contains("`-s`"));
    for (sandbox, is_on) in [
        (json!(false), false),
        (json!({"enabled": false, "command": "docker"}), false),
        (json!(true), true),
        (json!({"enabled": true}), true),
        (json!("podman"), true),
    ] {
        let settings = json!({"tools": {"sandbox": sandbox}});
        machine.write("project/.gemini/settings.json", settings.to_string());
        assert_problems(&machine, if is_on { &["Remove \"tools.sandbox\""] } else { &[] });
    }
    assert_problems(machine.env("GEMINI_SANDBOX", "false"), &[]);
    assert_problems(machine.env("GEMINI_SANDBOX", "docker"), &["Unset GEMINI_SANDBOX"]);
}
