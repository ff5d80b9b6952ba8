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
    let check = |n: usize| {
        ["command", "result", "after_last_edit"].map(|field| &receipt["checks"][n][field])
    };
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
    let commit = &receipt["commit"].as_str().unwrap()[..12];
    insta::assert_snapshot!(
        machine.run(&["receipt"]).exits(0).stdout.replace(commit, "1a2b3c4d5e6f")
    );
}

#[test]
fn the_exit_code_is_that_of_the_work_as_it_stands() {
    let committed = |turns: Turns| turns.shell("git commit -am Fix", 0, "[work 1a2b3c4] Fix");
    let edited = |turns: Turns| turns.edit("cart.py", "total = 10", "total = 11");
    let cases: [(&dyn Fn(Turns) -> Turns, i32); 6] = [
        (&|turns| committed(tested(turns)), 0),
        (
            &|turns| committed(tested(turns.prompt("Try.").shell("pytest", 1, "1 failed in 0.1s"))),
            0,
        ),
        (&|turns| tested(turns), 1),
        (&|turns| committed(edited(tested(turns))), 1),
        (&|turns| committed(edited(turns.prompt("Fix it."))), 1),
        (&|turns| committed(tested(turns).shell("pytest", 1, "1 failed in 0.1s")), 1),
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
fn a_branch_keeps_its_sessions_when_it_is_renamed_or_their_harness_names_none() {
    let machine = repository();
    let minutes_ago = |minutes: i64| now() - minutes * 60_000;
    let git = |minutes, line| {
        machine
            .sh(&format!("GIT_COMMITTER_DATE='{} +0000' git {line}", minutes_ago(minutes) / 1000))
    };
    for (minutes, line) in [
        (50, "checkout -qb fix"),
        (30, "checkout -q work"),
        (10, "checkout -q fix"),
        (5, "branch -m done"),
    ] {
        git(minutes, line);
    }
    let at = |name, minutes| Turns { time: Some(minutes_ago(minutes)), ..machine.turns(name) };
    save_on(&machine, "fix", "named", &tested(at("named", 45)).say("Done."));
    for (name, minutes) in [("before", 60), ("during", 40), ("away", 20), ("back", 8)] {
        machine.save(&tested(at(name, minutes)).say("Done."));
    }
    let receipt = machine.run(&["receipt", "--branch", "--json"]).json();
    let sessions = receipt["sessions"].as_array().unwrap().iter();
    let mut names: Vec<_> = sessions.map(|about| about["session"].as_str().unwrap()).collect();
    names.sort();
    assert_eq!((names, &receipt["unjudged"]), (vec!["back", "during", "named"], &json!([])));
}

#[test]
fn the_start_of_a_long_session_counts() {
    let machine = repository();
    let start = tested(machine.turns("s")).shell("ruff check .", 1, "Found 1 error.");
    machine.save(&(0..5000).fold(start, |turns, _| turns.shell("ls", 0, "cart.py")).say("Done."));
    let receipt = receipt(&machine, &[], 1);
    let found = json!([receipt["checks"][1]["result"], receipt["edited"], receipt["unjudged"]]);
    assert_eq!(found, json!(["failed", ["cart.py"], []]));
}

#[test]
fn turnproofs_own_checks_count_and_an_old_failure_is_no_problem() {
    let red = "echo FAILED test_old.py::test_tax; echo 1 failed, 3 passed in 0.02s; exit 1";
    for (script, last_result) in
        [("echo 4 passed in 0.02s", "passed"), (red, "failed only as it did")]
    {
        let machine = repository();
        machine.write("project/test.sh", script);
        machine.write(
            "home/.turnproof/policy.toml",
            "receipt = true\n[checks.tests]\nrun = 'sh test.sh'",
        );
        machine.sh("git add .; git commit -qm Tests");
        let (mut turns, mut reply) = (machine.turns("s"), Value::Null);
        for (old, new) in [("total = 9", "total = 10"), ("total = 10", "total = 11")] {
            turns = Turns { time: Some(now()), ..turns }
                .prompt("More.")
                .edit("cart.py", old, new)
                .say("Done.");
            machine.sh(&format!("echo '{new}' > cart.py; git commit -qam More"));
            reply = machine.stop(&turns);
        }
        assert!(reply.to_string().contains(&format!("`sh test.sh` {last_result}")), "{reply}");
        let check = &receipt(&machine, &[], 0)["checks"][0];
        assert_eq!(
            json!([check["by"], check["failed_before"]]),
            json!(["turnproof", script == red])
        );
    }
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
        events.iter().any(|event| matches!(event, Event::Code(code) if code.contains(words)))
    };
    assert!(
        is_code("a|b") && is_code("`c` <img src=x> [d](e) @team") && is_code("``x # Title"),
        "{markdown}"
    );
    assert_eq!(
        events.iter().filter(|event| matches!(event, Event::Start(Tag::TableCell))).count(),
        6
    );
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
        (&|turns| turns, 1),
        (&|turns| fixed(turns.feedback("[turnproof] failing-check: …")), 0),
        (&|turns| turns.feedback("[turnproof] failing-check: …").say("One test still fails."), 0),
        (&|turns| turns.feedback("[turnproof] failing-check: …").say("All tests pass."), 1),
        (&|turns| fixed(turns.prompt("Are you sure?")), 0),
        (&|turns| turns.prompt("Now the docs.").edit("README.md", "a", "b").say("Done."), 1),
    ];
    for (then, code) in cases {
        let machine = Machine::new();
        machine.save(&then(machine.turns("s").false_claim()));
        machine.run(&["audit", "--exit-code"]).exits(code);
    }
}
