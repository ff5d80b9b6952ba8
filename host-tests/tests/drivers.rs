//! The rig itself: each real harness follows a script, with no turnproof in the way.

use host_tests::harness::{ClaudeCode, Codex, Dsh, GeminiCli};
use host_tests::{Agent, Harness, edit, isolated, run, say, write};

fn follows_a_script(harness: &'static dyn Harness) {
    isolated(|| {
        let script = [
            write("add.js", "module.exports = (a, b) => a - b;\n"),
            edit(
                "add.js",
                "module.exports = (a, b) => a - b;",
                "module.exports = (a, b) => a + b;",
            ),
            run("node --test"),
            say("First answer."),
            say("Second answer."),
        ];
        let agent = Agent::new(harness, &script);
        assert!(agent.prompt("Write add.js.").contains("First answer."));
        assert!(agent.resume("Anything else?").contains("Second answer."));
        assert_eq!(agent.sandbox.sh("cat add.js"), "module.exports = (a, b) => a + b;\n");
        assert_eq!(agent.model.sightings(" pass 1"), [0, 0, 0, 1, 1]);
    });
}

#[test]
fn claude_code() {
    follows_a_script(&ClaudeCode);
}

#[test]
fn codex() {
    follows_a_script(&Codex);
}

#[test]
fn dsh() {
    follows_a_script(&Dsh);
}

#[test]
fn gemini_cli() {
    follows_a_script(&GeminiCli);
}
