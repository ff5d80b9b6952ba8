//! turnproof from its packages, outside the checkout and with no Rust at hand.
//! `cargo xtask dist` builds them, and `cargo xtask test packages:: -- --ignored` runs these.

use std::env;
use std::path::PathBuf;

use host_tests::harness::ClaudeCode;
use host_tests::{Agent, built, isolated};
use turnproof_core::MARKER;

use crate::{CLAIM_THEN_FIX, PROMPT};

fn without_rust() -> Agent {
    let mut agent = Agent::new(&ClaudeCode, &CLAIM_THEN_FIX);
    let path = env::var_os("PATH").unwrap();
    let has_no_rust = |folder: &PathBuf| !folder.join("cargo").exists();
    let own = agent.sandbox.home.join("bin");
    agent.sandbox.set(
        "PATH",
        env::join_paths([own].into_iter().chain(env::split_paths(&path).filter(has_no_rust)))
            .unwrap(),
    );
    agent.sandbox.set("DIST", built::product("dist"));
    agent.sandbox.set("npm_config_offline", "true");
    agent.sandbox.sh("mkdir ~/packages; cp $DIST/turnproof-* ~/packages");
    agent
}

fn hook(agent: &Agent) -> String {
    agent.sandbox.sh("cat ~/.claude/settings.json")
}

/// `turnproof` is how to run it. `meanwhile` comes between the install and the session.
fn works(agent: &Agent, turnproof: &str, meanwhile: &str) {
    assert!(agent.sandbox.sh(&format!("{turnproof} demo")).contains("failing-check"));
    agent.sandbox.sh(&format!("{turnproof} install claude-code"));
    let installed = hook(agent);
    let settings: serde_json::Value = serde_json::from_str(&installed).unwrap();
    let program =
        settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap().split(' ').next();
    assert!(std::fs::read(program.unwrap()).unwrap().starts_with(b"\x7fELF"), "{installed}");

    agent.sandbox.sh(meanwhile);
    agent.prompt(PROMPT);
    assert_eq!((agent.actions().len(), agent.model.first_told(MARKER)), (2, Some(3)));
    assert!(
        agent.sandbox.sh(&format!("{turnproof} audit")).contains("1 would have been sent back")
    );
    // Codex trusts an entry by its text, so installing again must leave that as it is.
    agent.sandbox.sh(&format!("{turnproof} install claude-code"));
    assert_eq!(hook(agent), installed);
    agent.sandbox.sh(&format!("{turnproof} uninstall"));
    assert!(!hook(agent).contains("turnproof"));
}

#[test]
#[ignore = "the release workflow runs this after `cargo xtask dist`"]
fn the_wheel_outlives_its_virtual_environment() {
    isolated(|| {
        let agent = without_rust();
        let python = built::tool("readers/bin/python");
        let make = format!(
            "{} -m venv ~/env; ~/env/bin/pip install --quiet --no-index ~/packages/*.whl",
            python.display()
        );
        agent.sandbox.sh(&make);
        agent.sandbox.sh("mv ~/env ~/kept; ln -s kept ~/env");
        works(
            &agent,
            "$(ls -d ~/env 2>/dev/null || echo ~/moved)/bin/turnproof",
            "rm ~/env; mv ~/kept ~/moved",
        );
    });
}

#[test]
#[ignore = "the release workflow runs this after `cargo xtask dist`"]
fn the_npm_package_outlives_the_cache_of_npx() {
    isolated(|| {
        let npx = "npx --yes $(printf -- '--package %s ' ~/packages/*.tgz) turnproof";
        works(&without_rust(), npx, "rm -r ~/.npm/_npx");
    });
}

#[test]
#[ignore = "the release workflow runs this after `cargo xtask dist`"]
fn a_global_npm_install_is_upgraded_in_place() {
    isolated(|| {
        let agent = without_rust();
        let install = "npm install --global --prefix ~ ~/packages/*.tgz";
        agent.sandbox.sh(install);
        works(&agent, "turnproof", install);
        agent.sandbox.sh("! test -e ~/.turnproof/bin");
    });
}

#[test]
#[ignore = "the release workflow runs this after `cargo xtask dist`"]
fn the_archive_matches_its_checksum_and_is_static() {
    isolated(|| {
        let agent = without_rust();
        agent.sandbox.sh("cd ~/packages; sha256sum --check *.sha256; mkdir ~/bin; tar -xzf *.tar.gz -C ~/bin --strip-components 1");
        agent.sandbox.sh("! ldd ~/bin/turnproof | grep libc");
        works(&agent, "turnproof", "");
    });
}
