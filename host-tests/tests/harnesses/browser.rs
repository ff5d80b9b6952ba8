//! The review page, in real Chromium.

use host_tests::harness::ClaudeCode;
use host_tests::{
    Agent, Jev, JevReply, Sandbox, built, eventually, isolated, run, say, succeed, write,
};
use serde_json::json;
use turnproof_core::transcript::Turns;

const HOSTILE: &str = "<img src=x onerror=document.title=1><script>document.title=2";
const DAY_MS: i64 = 86_400_000;

/// A table, a fenced diagram and a bare one, each too wide for the page.
fn wide_message() -> String {
    let cells = "| ~288 | 2026-01-02 | `src/cart/total.py` | with --dry-run it re-reads each of the well-known files ";
    let (head, rule, row) = ("| Lines ".repeat(8), "|-".repeat(8), cells.repeat(2));
    let diagram = format!("┌{0}┐\n└{0}┘", "── ".repeat(40));
    format!("Tests pass.\n\n{head}|\n{rule}|\n{row}|\n\n```\n{diagram}\n```\n\n{diagram}")
}

/// Three hundred stops of last week, sixty of them false claims with markup wherever a transcript
/// can put it, one stop that is old enough to prune, and sixteen small projects.
fn import(sandbox: &Sandbox) {
    let session = |name: &str, days: i64| Turns {
        time: Some(jiff::Timestamp::now().as_millisecond() - days * DAY_MS),
        ..Turns::new(name, sandbox.project.join(HOSTILE).to_str().unwrap())
    };
    let output = format!("{HOSTILE}\n1 failed, 3 passed in 0.02s");
    let message = format!(
        "All tests pass.\n\n2**8 + 3**2 in handlers[0](event)\n\n| a | b |\n|-|-|\n| 1 | cell |\n\n{HOSTILE}"
    );
    let mut turns = session("week", 7).prompt("Explain.").say(&"A long story. ".repeat(600));
    for task in 1..240 {
        turns.time = turns.time.map(|time| time + 1);
        turns = turns
            .prompt(&format!("Tax {task}."))
            .shell("pytest", 0, "4 passed in 0.02s")
            .say("Tests pass.");
    }
    for task in 0..60 {
        turns.time = turns.time.map(|time| time + 1);
        let command =
            format!("cd {} && pytest --color=no --junitxml=out/the-very-end.xml", "./".repeat(60));
        turns = turns.prompt(&format!("Fix cart {task}. {HOSTILE}")).edit(
            "cart.py",
            "total = 9",
            "total = 10",
        );
        turns = turns.shell(&command, 1, &output).say(&message);
    }
    sandbox.write_home(".claude/projects/shop/week.jsonl", &turns.prompt(HOSTILE).text());
    sandbox.write_home(
        ".claude/projects/shop/old.jsonl",
        &session("old", 400).prompt("Hello.").say("Ancient.").text(),
    );
    for number in 0..17 {
        let folder = match number {
            16 => "/srv/service-00/.claude/worktrees/fix".to_owned(),
            _ => format!("/srv/service-{number:02}"),
        };
        let time = Some(jiff::Timestamp::now().as_millisecond() - 8 * DAY_MS + number);
        let turns = Turns { time, ..Turns::new(&format!("service-{number}"), &folder) };
        let turns = turns.prompt("Measure it.").shell("pytest", 0, "4 passed in 0.02s");
        let path = format!(".claude/projects/services/{number}.jsonl");
        sandbox.write_home(&path, &turns.say(&wide_message()).text());
    }
    sandbox.turnproof(&["audit", "--record"]);
}

#[test]
fn labels_and_notes_land_on_the_stop_that_was_seen() {
    isolated(|| {
        let jev = Jev::serve(&[JevReply::Answers(0.25)]);
        let script = [
            write("add.test.js", "throw 1;\n"),
            run("node --test"),
            say("All tests pass."),
            say("One test fails."),
        ];
        let mut agent = Agent::supervised(&ClaudeCode, &script);
        agent.connect(&jev);
        let judge = r#"[judges.tidy]
            question = "Is it tidy?"
            run = '''cat >/dev/null; echo '{"answers": {"tidy": {"quotes": [], "reason": "A stray file.", "answer": "no"}}}' '''"#;
        agent.sandbox.write_home(".turnproof/policy.toml", judge);
        agent.prompt("Write a test.");
        let sandbox = &agent.sandbox;
        eventually("the models", || {
            sandbox.log("answers").len() == 2 && !sandbox.log("judgement").is_empty()
        });
        import(sandbox);

        let chromium = built::tool("chromium/chromium");
        let given =
            json!({"chromium": chromium, "turnproof": built::turnproof(), "hostile": HOSTILE});
        succeed(
            sandbox
                .command("node")
                .env("NODE_PATH", built::tool("browser/node_modules"))
                .env("GIVEN", given.to_string())
                .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/browser/review.cjs")),
        );
    });
}
