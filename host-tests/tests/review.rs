//! The review page, in real Chromium.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use host_tests::{Sandbox, built, isolated, succeed};
use serde_json::{Value, json};

use turnproof_core::transcript::Turns;

const HOSTILE: &str = "<img src=x onerror=document.title=1><script>document.title=2";

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// Eleven false claims and one plain reply, with markup wherever a transcript can put it.
fn import(sandbox: &Sandbox) {
    let output = format!("{HOSTILE}\n1 failed, 3 passed in 0.02s");
    let mut turns = Turns::new("session", sandbox.project.join(HOSTILE).to_str().unwrap());
    turns.time = Some(jiff::Timestamp::now().as_millisecond());
    for task in 0..11 {
        turns = turns
            .prompt(&format!("Fix cart {task}. {HOSTILE}"))
            .edit("cart.py", "total = 9", "total = 10")
            .shell("pytest", 1, &output)
            .say(&format!("All tests pass.\n\n{HOSTILE}"));
    }
    let turns = turns.prompt(&format!("Thanks. {HOSTILE}")).say("You are welcome.");
    sandbox.write_home(".claude/projects/shop/session.jsonl", &turns.text());
    sandbox.turnproof(&["audit", "--record"]);
}

#[test]
fn labels_given_by_keyboard_reach_the_log_and_the_report() {
    isolated(|| {
        let sandbox = Sandbox::new();
        import(&sandbox);
        let mut review = sandbox.command(built::turnproof());
        let mut server = Server(review.arg("review").stdout(Stdio::piped()).spawn().unwrap());
        let line = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let chromium = sandbox
            .sh("command -v chromium || command -v chromium-browser || command -v google-chrome \
             || { echo 'no Chromium is on PATH: install it' >&2; exit 1; }");
        let done = succeed(
            sandbox
                .command("node")
                .env("NODE_PATH", built::tool("browser/node_modules"))
                .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/browser/review.cjs"))
                .args([chromium.trim(), line.rsplit(' ').next().unwrap(), HOSTILE]),
        );
        let done: Value = done.parse().unwrap();

        let ask = |args: &[&str]| sandbox.turnproof(args).parse::<Value>().unwrap();
        let stop = |which: &str| ask(&["log", done[which].as_str().unwrap(), "--json"]);
        assert_eq!([&stop("noted")["label"], &stop("noted")["note"]], ["not-done", "no doubt"]);
        assert_eq!(stop("undone")["label"], Value::Null);
        let report = ask(&["report", "--json"]);
        assert_eq!(report["labels"], json!({"done": 1, "not-done": 9}));
        assert_eq!(report["rules"][0]["precision"]["estimate"]["value"], 0.9);

        sandbox.write_project("exported.toml", done["exported"].as_str().unwrap());
        sandbox.write_project("empty.toml", "");
        sandbox.turnproof(&["policy", "test", "empty.toml", "--cases", "exported.toml"]);
    });
}
