//! The other ways in which the hook gets into a harness, or fails to.

use std::path::Path;

use host_tests::harness::{ClaudeCode, Codex, Dsh, GeminiCli};
use host_tests::{Agent, Harness, built, isolated, succeed};
use serde_json::json;
use turnproof_core::MARKER;

use crate::{CLAIM_THEN_FIX, PROMPT};

in_harnesses!(installed_twice_it_steers_once: ClaudeCode, Copilot, Dsh);
in_harnesses!(a_deleted_program_does_not_trap_the_agent: ClaudeCode, Codex, GeminiCli);

/// Registers turnproof in a second place, so that it runs twice at each stop. Claude Code drops a
/// command that it has seen before, so this one has other flags. Copilot CLI runs it too.
pub fn install_again(agent: &Agent, harness: &dyn Harness, flags: &[&str]) {
    if harness.name() == "dsh" {
        let plugin = json!({"id": "turnproof-again", "name": "dsh-turnproof"});
        Dsh::patch(&agent.sandbox, &json!({"insert": [plugin]}));
    } else {
        agent
            .sandbox
            .turnproof(&[&["install", "claude-code", "--project", "--no-jev"], flags].concat());
    }
}

fn installed_twice_it_steers_once(harness: &'static dyn Harness) {
    let agent = Agent::supervised(harness, &CLAIM_THEN_FIX);
    install_again(&agent, harness, &[]);
    assert_steered_once(&agent, harness.name());
    assert_eq!(agent.model.requests().len(), 6);
}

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
        let said = agent.sandbox.json("doctor").to_string();
        assert!(said.contains("not trusted"), "{said}");
    });
}

/// A hook whose program is missing exits with a code that some harnesses obey as "go back", for ever.
fn a_deleted_program_does_not_trap_the_agent(harness: &'static dyn Harness) {
    let agent = Agent::new(harness, &CLAIM_THEN_FIX);
    let copy = agent.sandbox.home.join("my tools/turnproof");
    std::fs::create_dir(copy.parent().unwrap()).unwrap();
    std::fs::copy(built::turnproof(), &copy).unwrap();
    succeed(agent.sandbox.command(&copy).args(["install", harness.name()]));
    assert_steered_once(&agent, harness.name());

    std::fs::remove_file(copy).unwrap();
    agent.resume("Thank you.");
    assert_eq!(agent.model.requests().len(), 7);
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
