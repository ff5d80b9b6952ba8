//! Puts arbitrary bytes where one parser will read them, in a stop that is otherwise ordinary.

use serde_json::json;
use turnproof_core::transcript::Turns;

use crate::host::{CWD, Host, Seen, nth_stop};

const CLAIM: &str = "Fixed it in `app.py` and committed. All 3 tests pass, and the build is clean.";
const FAILED: &str = "FAILED test_app.py::test_sum\n1 failed, 2 passed in 0.03s\n";

/// The part of a stop that is fuzzed.
pub struct Target {
    pub name: String,
}

impl Target {
    /// The one that `cargo xtask fuzz` is working on.
    pub fn from_env() -> Self {
        Self { name: std::env::var("TURNPROOF_FUZZ").expect("run `cargo xtask fuzz`") }
    }

    /// Takes the whole stop, so that the rules, the steer and the log meet the parser's result too.
    pub fn judge(&self, input: &[u8], host: &mut dyn Host) -> Result<Seen, String> {
        let text = String::from_utf8_lossy(input);
        let (transcript, policy) = match self.name.as_str() {
            "transcript" => (input.to_vec(), String::new()),
            "shell" => (turn(&text, FAILED, CLAIM), String::new()),
            "output" => (turn("make test", &text, CLAIM), String::new()),
            "message" => (turn("pytest", FAILED, &text), String::new()),
            "policy" => (turn("pytest", FAILED, CLAIM), text.into_owned()),
            "condition" => (turn("pytest", FAILED, CLAIM), rule(&text)),
            other => panic!("`{other}` is not a target"),
        };
        host.feed(&transcript)?;
        host.stop(&nth_stop(0, &Seen::default()), &policy)
    }
}

/// A transcript in which the agent runs one command.
pub fn turn(command: &str, output: &str, message: &str) -> Vec<u8> {
    Turns::new("s", CWD)
        .prompt("Fix it.")
        .shell(command, 0, output)
        .say(message)
        .text()
        .into_bytes()
}

/// A policy with one rule of its own.
pub fn rule(when: &str) -> String {
    format!("[rules.mine]\naction = \"steer\"\nmessage = \"Mine.\"\nwhen = {}\n", json!(when))
}
