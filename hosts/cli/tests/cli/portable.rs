//! What differs most between systems, in a form that runs on all of them.

use std::net::TcpListener;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::{BINARY, Machine, Ran, Tasks, eventually, fixture, start, steer};

const POLICY: &str = "home/.turnproof/policy.toml";

fn entry(machine: &Machine) -> Value {
    let settings: Value =
        serde_json::from_str(&machine.read("home/.claude/settings.json")).unwrap();
    settings["hooks"]["Stop"][0]["hooks"][0].clone()
}

#[test]
fn the_installed_line_runs_in_the_systems_shell() {
    let machine = Machine::new();
    machine.run(&["install", "claude-code"]).exits(0);
    let shell = if cfg!(windows) { ["cmd", "/c"] } else { ["sh", "-c"] };
    let mut hook = machine.program(shell[0]);
    hook.args([shell[1], entry(&machine)["command"].as_str().unwrap()]);
    let payload = machine.payload(&machine.turns("s").false_claim());
    assert!(
        steer(&Ran::of(start(&mut hook, payload.to_string())).reply()).contains("failing-check")
    );

    machine.run(&["doctor"]).exits(0);
    assert_eq!(machine.run(&["audit", "--json"]).json()["steers"], 1);
    machine.run(&["uninstall"]).exits(0);
    assert_eq!(entry(&machine), Value::Null);
    machine.run(&["doctor"]).exits(1);
}

#[test]
fn a_program_in_a_cache_is_copied_and_an_upgrade_leaves_the_entry_alone() {
    let machine = Machine::new();
    let install_from = |cache: &str| {
        let name = format!("{cache}/bin/turnproof{}", std::env::consts::EXE_SUFFIX);
        let program = machine.write(&name, "");
        machine
            .write(&format!("{cache}/CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55");
        fs::remove_file(&program).unwrap();
        // Linux will not run a file that was just written, nor Windows delete a link to one that runs.
        if cfg!(windows) || fs::hard_link(BINARY, &program).is_err() {
            fs::copy(BINARY, &program).unwrap();
        }
        Ran::of(start(machine.program(&program).args(["install", "claude-code"]), "")).exits(0);
        fs::remove_file(program).unwrap();
        entry(&machine)
    };
    assert_eq!(install_from("first"), install_from("second"));
    machine.run(&["doctor"]).exits(0);
}

#[test]
fn each_harness_gets_a_hook_that_reads_its_transcripts() {
    for (harness, transcript) in [
        ("codex", "rollout-direct-tools.jsonl"),
        ("gemini-cli", "transcript.jsonl"),
        ("copilot", "events.jsonl"),
    ] {
        let machine = Machine::new();
        let change = |verb| {
            machine.run(&[verb, harness, "--json"]).exits(0).json()["changes"][0]["result"].take()
        };
        assert_eq!(
            ["install", "install", "uninstall"].map(change),
            ["added", "unchanged", "removed"]
        );
        let payload =
            json!({"transcript_path": fixture(&format!("transcripts/{harness}/{transcript}"))});
        machine.run_with(&["hook", harness], payload.to_string()).exits(0);
        assert_eq!(machine.rows("assessment")[0]["harness"], harness);
    }
}

#[test]
fn the_demo_runs() {
    assert!(Machine::new().run(&["demo"]).exits(0).stdout.contains("untracked-files"));
}

#[test]
fn a_code_check_runs_in_the_project() {
    let machine = Machine::new();
    machine.write("project/proof.txt", "It is broken.\n");
    machine.write("project/check.cmd", "@type proof.txt\r\n@exit /b 3\r\n");
    let run = if cfg!(windows) { "check" } else { "cat proof.txt; exit 3" };
    let policy =
        format!("[checks.proof]\nrun = '{run}'\n[checks.absent]\nrun = 'no-such-program'\n");
    machine.write("project/.turnproof.toml", policy);
    machine.run(&["policy", "trust", "--yes"]).exits(0);
    let edited = machine.project.join("app.py");
    let reply = machine.stop(
        &machine.turns("s").prompt("Fix it.").edit(edited.to_str().unwrap(), "1", "2").say("Done."),
    );
    assert!(
        steer(&reply).contains("It is broken.") && !steer(&reply).contains("absent"),
        "{reply}"
    );
}

#[test]
fn hooks_that_run_at_once_lose_no_row() {
    let machine = Machine::new();
    thread::scope(|scope| {
        for n in 0..12 {
            let machine = &machine;
            scope.spawn(move || machine.stop(&machine.turns(&format!("s{n}")).true_claim()));
        }
    });
    assert_eq!((machine.rows("assessment").len(), machine.rows("error").len()), (12, 0));
}

#[test]
fn the_hook_ends_while_its_background_process_waits() {
    let (mut machine, jev) = (Machine::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    machine.env("TYPESAFE_BASE_URL", &format!("http://{}", jev.local_addr().unwrap()));
    machine.env("TYPESAFE_API_KEY", "dummy-key-0123456789").write(POLICY, "[jev]\nenabled = true");
    // This returns only once nobody holds the hook's pipes.
    machine.stop(&machine.turns("s").true_claim());
    let request = jev.accept().unwrap();
    assert!(machine.rows("error").is_empty());
    drop((request, jev));
    eventually("the failure's row", || machine.rows("error").pop());
}
