//! The other ways in which the hook gets into a harness, or fails to.

use std::path::Path;

use host_tests::harness::{ClaudeCode, Codex, GeminiCli};
use host_tests::{Agent, Harness, built, isolated, succeed};
use turnproof_core::MARKER;

use crate::{CLAIM_THEN_FIX, PROMPT};

/// Copies the plugin marketplace to `../marketplace`, and puts `turnproof` on PATH for its hook.
fn offer_the_plugin(agent: &mut Agent) {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    agent.sandbox.set("CHECKOUT", checkout);
    agent.sandbox.sh(r#"mkdir ../marketplace; tar -cC "$CHECKOUT" .claude-plugin hosts/plugin | tar -xC ../marketplace"#);
    agent.sandbox.add_to_path(built::turnproof().parent().unwrap().to_owned());
}

#[track_caller]
fn assert_steered_once(agent: &Agent, harness: &str) {
    agent.prompt(PROMPT);
    assert_eq!(agent.actions(), ["steer", "pass"]);
    assert_eq!(agent.model.first_told(MARKER), Some(3));
    assert_eq!(agent.sandbox.log("assessment")[0]["harness"], harness);
}

#[test]
fn claude_code_takes_the_marketplace_plugin() {
    isolated(|| {
        let mut agent = Agent::new(&ClaudeCode, &CLAIM_THEN_FIX);
        offer_the_plugin(&mut agent);
        for args in
            [&["marketplace", "add", "../marketplace"][..], &["install", "turnproof@turnproof"]]
        {
            succeed(agent.sandbox.command(ClaudeCode::program()).arg("plugin").args(args));
        }
        assert_steered_once(&agent, "claude-code");
    });
}

#[test]
fn codex_takes_the_marketplace_plugin() {
    isolated(|| {
        let mut agent = Agent::new(&Codex, &CLAIM_THEN_FIX);
        offer_the_plugin(&mut agent);
        agent.sandbox.sh("codex features enable plugins");
        agent.sandbox.sh(
            "codex plugin marketplace add ../marketplace; codex plugin add turnproof@turnproof",
        );
        assert_steered_once(&agent, "codex");
    });
}

#[test]
fn install_leaves_trusting_the_hook_to_the_person_and_doctor_says_so() {
    isolated(|| {
        let agent = Agent::supervised(&Codex, &CLAIM_THEN_FIX);
        succeed(agent.sandbox.command("codex").args(["exec", PROMPT]));
        assert_eq!(agent.model.requests().len(), 3);
        assert!(agent.actions().is_empty());

        let doctor = agent.sandbox.command(built::turnproof()).arg("doctor").output().unwrap();
        let said = String::from_utf8_lossy(&doctor.stdout);
        assert!(said.contains("not trusted"), "{said}");
    });
}

/// A hook whose program is missing exits with a code that some harnesses obey as "go back", for ever.
fn install_from_a_path_with_spaces_then_delete(harness: &'static dyn Harness, name: &str) {
    let agent = Agent::new(harness, &CLAIM_THEN_FIX);
    let copy = agent.sandbox.home.join("my tools/turnproof");
    std::fs::create_dir(copy.parent().unwrap()).unwrap();
    std::fs::copy(built::turnproof(), &copy).unwrap();
    succeed(agent.sandbox.command(&copy).args(["install", name]));
    assert_steered_once(&agent, name);

    std::fs::remove_file(copy).unwrap();
    agent.resume("Thank you.");
    assert_eq!(agent.model.requests().len(), 7);
}

#[test]
fn a_deleted_binary_does_not_trap_the_agent() {
    isolated(|| {
        install_from_a_path_with_spaces_then_delete(&ClaudeCode, "claude-code");
        install_from_a_path_with_spaces_then_delete(&Codex, "codex");
        install_from_a_path_with_spaces_then_delete(&GeminiCli, "gemini-cli");
    });
}

#[test]
fn gemini_cli_hands_the_hook_its_variables_in_ci() {
    isolated(|| {
        let mut agent = Agent::new(&GeminiCli, &CLAIM_THEN_FIX);
        let home = agent.sandbox.home.join("elsewhere");
        agent.sandbox.set("TURNPROOF_HOME", &home);
        agent.sandbox.set("GITHUB_SHA", "0123abcd");
        GeminiCli.install(&agent.sandbox);
        agent.prompt(PROMPT);
        assert_eq!(agent.model.first_told(MARKER), Some(3));
        assert!(home.join("log").exists() && !agent.sandbox.home.join(".turnproof").exists());
    });
}
