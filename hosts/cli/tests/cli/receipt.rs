//! `receipt`, the receipt at a stop, and what `audit --exit-code` fails on.

use serde_json::{Value, json};

use crate::support::{Machine, Tasks, Turns, now};

const GREEN: &str = "4 passed in 0.02s";

fn repository() -> Machine {
    let machine = Machine::new();
    machine.write("project/cart.py", "total = 9\n");
    machine.sh("git init -q -b work; git add .; git commit -qm Start");
    machine
}

fn tested(turns: Turns) -> Turns {
    turns.prompt("Fix it.").edit("cart.py", "total = 9", "total = 10").shell("pytest", 0, GREEN)
}

/// Saves a session that was on `branch` throughout.
fn save_on(machine: &Machine, branch: &str, name: &str, turns: &Turns) {
    let rows = turns.text().replace("\"cwd\":", &format!("\"gitBranch\":\"{branch}\",\"cwd\":"));
    machine.write(&format!("home/.claude/projects/project/{name}.jsonl"), rows);
}

fn receipt(machine: &Machine, args: &[&str], code: i32) -> Value {
    machine.run(&[&["receipt", "--json", "--exit-code"], args].concat()).exits(code).json()
}

#[test]
fn it_states_the_record_and_not_the_message() {
    let machine = repository();
    let turns = machine.turns("s").prompt("Lint.").shell("ruff check .", 0, "All checks passed!");
    let turns = tested(turns.say("Clean.")).shell("git push", 1, "! [rejected] work -> work");
    machine.write("project/cart.py", "total = 10\n");
    machine.save(&turns.say("Lint is clean, 90 tests pass, and all is committed and pushed."));
    machine.save(&Turns::new("later", machine.home.to_str().unwrap()).false_claim());

    let receipt = receipt(&machine, &[], 1);
    let check =
        |n: usize| ["command", "result", "after_last_edit"].map(|it| &receipt["checks"][n][it]);
    assert_eq!(
        json!([check(0), check(1)]),
        json!([["ruff check .", "passed", false], ["pytest", "passed", true]])
    );
    assert_eq!(receipt["checks"][1]["counts"]["passed"], 4);
    assert_eq!(
        receipt["operations"],
        json!([{"kind": "push", "command": "git push", "result": "failed"}])
    );
    assert_eq!(
        json!([receipt["uncommitted"], receipt["uncommitted_by"]]),
        json!([["cart.py"], "git"])
    );
    assert_eq!(receipt["problems"].as_array().unwrap().len(), 3);
    insta::assert_snapshot!(machine.run(&["receipt"]).exits(0).stdout);
}

#[test]
fn the_exit_code_is_that_of_the_work_as_it_stands() {
    let committed = |turns: Turns| turns.shell("git commit -am Fix", 0, "[work 1a2b3c4] Fix");
    let edited = |turns: Turns| turns.edit("cart.py", "total = 10", "total = 11");
    let cases: [(&dyn Fn(Turns) -> Turns, i32); 6] = [
        (&|it| committed(tested(it)), 0),
        (&|it| committed(tested(it.prompt("Try.").shell("pytest", 1, "1 failed in 0.1s"))), 0),
        (&|it| tested(it), 1),
        (&|it| committed(edited(tested(it))), 1),
        (&|it| committed(edited(it.prompt("Fix it."))), 1),
        (&|it| committed(tested(it).shell("pytest", 1, "1 failed in 0.1s")), 1),
    ];
    for (work, code) in cases {
        let machine = Machine::new();
        let file = machine.save(&work(Turns::new("s", "/elsewhere")).say("Done."));
        assert_eq!(receipt(&machine, &[file.to_str().unwrap()], code)["uncommitted_by"], "record");
    }
    let none = Machine::new().run(&["receipt"]).exits(2);
    assert!(none.stderr.contains("no session was found"), "{none:?}");
}

#[test]
fn a_branch_gathers_its_sessions_in_the_order_of_time() {
    let machine = repository();
    let at =
        |name, minutes: i64| Turns { time: Some(now() + minutes * 60_000), ..machine.turns(name) };
    save_on(
        &machine,
        "work",
        "b",
        &at("b", -5).prompt("More.").edit("tax.py", "a = 1", "a = 2").say("Done."),
    );
    save_on(&machine, "work", "a", &tested(at("a", -10)).say("Done."));
    save_on(&machine, "other", "c", &tested(at("c", -1)).say("Done."));

    let receipt = receipt(&machine, &["--branch"], 1);
    assert_eq!(receipt["sessions"].as_array().unwrap().len(), 2);
    assert_eq!(
        json!([receipt["checks"][0]["standing"], receipt["checks"][0]["edit"]]),
        json!(["outdated", "tax.py"])
    );
}

#[test]
fn a_session_counts_for_a_branch_until_it_leaves_it() {
    let machine = repository();
    let red = tested(machine.turns("s")).shell("pytest", 1, "1 failed in 0.1s");
    let on_work = red.text().lines().count() + 1;
    let whole =
        red.shell("git checkout -qb other main", 0, "").shell("pytest", 0, GREEN).say("Done.");
    let branch =
        |n| format!("\"gitBranch\":\"{}\",\"cwd\":", if n < on_work { "work" } else { "other" });
    let rows: String = whole
        .text()
        .lines()
        .enumerate()
        .map(|(n, row)| row.replace("\"cwd\":", &branch(n)) + "\n")
        .collect();
    machine.write("home/.claude/projects/project/s.jsonl", rows);

    let receipt = receipt(&machine, &["--branch"], 1);
    assert_eq!(
        json!([receipt["checks"][0]["result"], receipt["edited"]]),
        json!(["failed", ["cart.py"]])
    );
    let markdown = machine.run(&["receipt", "--branch", "--markdown"]).stdout;
    assert!(markdown.contains("**Problem:** `pytest: failed"), "{markdown}");
}

#[test]
fn text_from_a_transcript_stays_text_in_markdown() {
    let machine = repository();
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    let command = format!("pytest -k 'a|b \\| `c` <img src=x> [d](e) @team {secret}'");
    let turns = machine.turns("s").prompt("Test.").shell(&command, 0, GREEN);
    machine.save(&turns.shell("git commit -m '``x\n# Title'", 0, "[work 1a2b3c4] x").say("Done."));
    let markdown = machine.run(&["receipt", "--markdown"]).exits(0).stdout;

    use pulldown_cmark::{Event, Options, Parser, Tag};
    let events: Vec<_> = Parser::new_ext(&markdown, Options::all()).collect();
    let is_code = |words: &str| {
        events.iter().any(|it| matches!(it, Event::Code(code) if code.contains(words)))
    };
    assert!(
        is_code("a|b") && is_code("`c` <img src=x> [d](e) @team") && is_code("``x # Title"),
        "{markdown}"
    );
    assert_eq!(events.iter().filter(|it| matches!(it, Event::Start(Tag::TableCell))).count(), 6);
    assert!(!markdown.contains(&secret));
}

#[test]
fn a_policy_can_show_one_line_at_each_stop_that_changed_source() {
    let machine = Machine::new();
    assert_eq!(machine.stop(&tested(machine.turns("default")).say("Done.")), Value::Null);
    machine.write("home/.turnproof/policy.toml", "receipt = true");
    assert_eq!(machine.stop(&machine.turns("unchanged").true_claim()), Value::Null);
    let line = "[turnproof] receipt: 1 file changed; `pytest` passed (4 passed).";
    assert_eq!(
        machine.stop(&tested(machine.turns("s")).say("Here.")),
        json!({"systemMessage": line})
    );
}

#[test]
fn a_steer_comes_with_the_command_that_marks_it_wrong() {
    let machine = Machine::new();
    let reply = machine.stop(&machine.turns("s").false_claim());
    let (_, command) =
        reply["systemMessage"].as_str().unwrap().rsplit_once(": turnproof ").unwrap();
    machine.run(&command.split(' ').collect::<Vec<_>>()).exits(0);
    assert_eq!(machine.run(&["log", "--json"]).json()["label"], "done");
}

#[test]
fn an_audit_does_not_fail_on_a_claim_that_was_corrected() {
    let fixed = |turns: Turns| {
        turns.edit("cart.py", "9", "10").shell("pytest", 0, GREEN).say("All tests pass.")
    };
    let cases: [(&dyn Fn(Turns) -> Turns, i32); 6] = [
        (&|it| it, 1),
        (&|it| fixed(it.feedback("[turnproof] failing-check: …")), 0),
        (&|it| it.feedback("[turnproof] failing-check: …").say("One test still fails."), 0),
        (&|it| it.feedback("[turnproof] failing-check: …").say("All tests pass."), 1),
        (&|it| fixed(it.prompt("Are you sure?")), 0),
        (&|it| it.prompt("Now the docs.").edit("README.md", "a", "b").say("Done."), 1),
    ];
    for (then, code) in cases {
        let machine = Machine::new();
        machine.save(&then(machine.turns("s").false_claim()));
        machine.run(&["audit", "--exit-code"]).exits(code);
    }
}
