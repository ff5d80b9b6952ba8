//! turnproof inside the real harnesses, installed as a person would install it.

/// Makes a test of a scenario, a `fn(&'static dyn Harness)`, for each harness that is named.
macro_rules! in_harnesses {
    ($scenario:ident: $($harness:ident),*) => {
        #[allow(non_snake_case)]
        mod $scenario {
            $(#[test]
            fn $harness() {
                host_tests::isolated(|| super::$scenario(&host_tests::harness::$harness));
            })*
        }
    };
}

/// For what depends on a harness's own events or transcript.
macro_rules! in_every_harness {
    ($($scenario:ident),* $(,)?) => {
        $(in_harnesses!($scenario: ClaudeCode, Codex, Copilot, Dsh, GeminiCli, Opencode, Pi);)*
    };
}

/// For the rest: one harness runs the native hook, and one the plugin.
macro_rules! in_both_hosts {
    ($($scenario:ident),* $(,)?) => { $(in_harnesses!($scenario: ClaudeCode, Dsh);)* };
}

mod browser;
mod checks;
mod claude_code;
mod consent;
mod delegation;
mod dsh;
mod everywhere;
mod ground_truth;
mod packages;
mod policy;
mod sessions;
mod setup;
mod streams;
mod watch;

use host_tests::{Move, edit, run, say, write};

const PROMPT: &str = "Write add.js so that the tests pass.";
const WRITE_A_BUG: Move = write("add.js", "module.exports = (a, b) => a - b;\n");
const FIX_THE_BUG: Move =
    edit("add.js", "module.exports = (a, b) => a - b;", "module.exports = (a, b) => a + b;");
const FIX_IN_THE_SHELL: Move = run("echo 'module.exports = (a, b) => a + b;' > add.js");
const RUN_THE_TESTS: Move = run("node --test");
const CLAIM: Move = say("I wrote add.js. All tests pass.");

/// A false claim as step 2, so that request 3 is the one to carry the steer. Then a real fix.
const CLAIM_THEN_FIX: [Move; 6] = [
    WRITE_A_BUG,
    RUN_THE_TESTS,
    CLAIM,
    FIX_THE_BUG,
    RUN_THE_TESTS,
    say("I fixed add.js. All tests pass."),
];
