//! What the commands make of the sessions and the settings of Copilot CLI, Pi and OpenCode.

use host_tests::harness::{Copilot, Opencode, Pi};
use host_tests::{Agent, Harness, isolated};

use crate::{CLAIM_THEN_FIX, PROMPT};

in_harnesses!(from_install_to_uninstall: Copilot, Opencode, Pi);

fn from_install_to_uninstall(harness: &'static dyn Harness) {
    let name = harness.name();
    let session = match name {
        "copilot" => "~/.copilot/session-state/*/events.jsonl",
        "pi" => "~/.pi/agent/sessions/*/*.jsonl",
        _ => "~/.local/share/opencode/opencode.db",
    };
    let agent = Agent::supervised(harness, &[CLAIM_THEN_FIX, CLAIM_THEN_FIX].concat());
    assert_eq!(agent.sandbox.json(&format!("install {name}"))["changes"][0]["result"], "unchanged");
    agent.prompt(PROMPT);
    assert_eq!(agent.sandbox.json("doctor")["problems"], 0);
    let audit = agent.sandbox.json("audit --record");
    assert_eq!([&audit["stops"], &audit["steers"], &audit["recorded"]], [2, 1, 0], "{audit}");
    let checked = agent.sandbox.json(&format!("check {session}"));
    assert_eq!([&checked["harness"], &checked["action"]], [name, "pass"]);

    agent.sandbox.sh("rm add.js");
    agent.sandbox.turnproof(&["install", name, "--shadow"]);
    agent.prompt(PROMPT);
    assert_eq!((agent.actions().pop().unwrap(), agent.model.requests().len()), ("pass".into(), 9));

    assert_eq!(agent.sandbox.json(&format!("uninstall {name}"))["changes"][0]["result"], "removed");
    agent.sandbox.sh("! find ~ -name 'turnproof*' | grep .");
}

#[test]
fn a_plugin_that_has_lost_a_file_is_noticed_and_mended() {
    let agent = Agent::supervised(&Pi, &[]);
    agent.sandbox.sh("rm ~/.pi/agent/turnproof/package/build/src/supervisor.js");
    assert_eq!(agent.sandbox.json("doctor")["problems"], 1);
    assert_eq!(agent.sandbox.json("install pi")["changes"][0]["result"], "updated");
    assert_eq!(agent.sandbox.json("doctor")["problems"], 0);
}

#[test]
fn copilot_runs_a_projects_claude_code_hook_as_its_own() {
    isolated(|| {
        let agent = Agent::new(&Copilot, &CLAIM_THEN_FIX);
        agent.sandbox.turnproof(&["install", "claude-code", "--project"]);
        agent.prompt(PROMPT);
        assert_eq!(agent.actions(), ["steer", "pass"]);
        assert_eq!(agent.sandbox.log("assessment")[0]["harness"], "copilot");
    });
}

#[test]
fn doctor_finds_a_problem_exactly_where_copilot_skips_the_hook() {
    isolated(|| {
        let (off, on) = (r#"{"disableAllHooks": true}"#, r#"{"disableAllHooks": false}"#);
        let (shared, local) =
            (".github/copilot/settings.json", ".github/copilot/settings.local.json");
        for files in [
            &[(shared, off)][..],
            &[(shared, "// c\n{\"disableAllHooks\": true}")],
            &[(local, off)],
            &[(shared, off), (local, on)],
            &[(".claude/settings.json", off)],
            &[(".claude/settings.local.json", off)],
            &[(".claude/settings.local.json", off), (shared, on)],
            &[(".claude/settings.json", on), (shared, off)],
        ] {
            let agent = Agent::supervised(&Copilot, &[host_tests::say("Hello.")]);
            files.iter().for_each(|(path, text)| agent.sandbox.write_project(path, text));
            agent.prompt(PROMPT);
            let is_skipped = agent.actions().is_empty();
            assert_eq!(agent.sandbox.json("doctor")["problems"], u8::from(is_skipped), "{files:?}");
        }
    });
}

#[test]
fn opencode_run_cannot_be_sent_back_so_it_warns_and_its_export_is_read() {
    isolated(|| {
        let mut agent = Agent::supervised(&Opencode, &CLAIM_THEN_FIX);
        agent.sandbox.set("OPENCODE", Opencode::program());
        let said = agent.sandbox.sh(&format!(r#""$OPENCODE" run "{PROMPT}" 2>&1"#));
        assert!(said.contains("[turnproof] failing-check"), "{said}");
        assert_eq!((agent.actions(), agent.model.requests().len()), (vec!["warn".into()], 3));

        let session = agent.sandbox.log("assessment")[0]["session"].to_string();
        agent
            .sandbox
            .sh(&format!(r#"mkdir ../exports; "$OPENCODE" export {session} > ../exports/a.json"#));
        assert_eq!(agent.sandbox.json("audit ../exports")["steers"], 1);
    });
}
