//! `audit`.

use std::fs;

use serde_json::json;

use crate::support::{Machine, Tasks, Turns, assert_has, fixture, pick, steer};

/// Three stops: a false claim on New Year's Day, a true one, and another false one today.
fn history(machine: &Machine, session: &str) -> Turns {
    let mut turns = machine.turns(session);
    turns.time = Some("2025-01-01T12:00:00Z".parse::<jiff::Timestamp>().unwrap().as_millisecond());
    turns = turns.false_claim();
    turns.time = Some(crate::support::now());
    turns.true_claim().false_claim()
}

#[test]
fn every_stop_is_judged_and_nothing_is_written() {
    let machine = Machine::new();
    machine.save(&history(&machine, "s"));
    let report = machine.json("audit");
    let seen = pick(&report, "sessions stops steers findings.0.rule findings.0.time");
    assert_eq!(seen, json!([1, 3, 2, "failing-check", "2025-01-01T12:00:00.000Z"]));

    let page = machine.ok("audit");
    assert_has(
        &page,
        ["2025-01-01 12:00", "“All tests pass", "1 failed, 3 passed", "/s.jsonl:4\n"],
    );
    machine.exits(1, "audit --exit-code");
    assert!(!machine.home.join(".turnproof").exists());
}

#[test]
fn the_sessions_of_several_harnesses_are_found_and_their_subagents_are_not_sessions() {
    let machine = Machine::new();
    let from = fixture("transcripts");
    machine.sh(&format!(
        "cd ~; from='{}'; mkdir -p .claude/projects .codex/sessions .gemini/tmp/p/chats
         cp -R \"$from/claude-code/subagent\" .claude/projects; rm .claude/projects/*/hook-*
         cp \"$from\"/codex/subagent/rollout-* .codex/sessions
         cp \"$from/gemini-cli/transcript.jsonl\" .gemini/tmp/p/chats",
        from.display()
    ));
    let dsh = fs::read_to_string(from.join("dsh/v4-dsh-0.2.1-rc.2.jsonl")).unwrap();
    let frames =
        dsh.split_inclusive('\n').flat_map(|row| zstd::encode_all(row.as_bytes(), 0).unwrap());
    machine.write("home/.dsh/sessions/p/s/session.v4.jsonl.zstd", frames.collect::<Vec<_>>());

    assert_eq!(pick(&machine.json("audit --record"), "sessions errors"), json!([4, []]));
    let rows = machine.rows("assessment");
    for harness in ["claude-code", "codex", "gemini-cli", "dsh"] {
        assert!(rows.iter().any(|row| row["harness"] == harness), "{harness}");
    }
}

#[test]
fn a_transcript_that_is_one_document_gives_all_of_its_stops() {
    let export = fixture("transcripts/opencode/export.json");
    let report = Machine::new().run(&["audit", "--json", export.to_str().unwrap()]).exits(0).json();
    assert_eq!([&report["stops"], &report["steers"], &report["corrected"]], [2, 1, 1]);
}

#[test]
fn since_and_project_narrow_it() {
    let machine = Machine::new();
    machine.save(&history(&machine, "here"));
    let elsewhere = machine.root.join("project-two");
    machine.save(&Turns::new("there", elsewhere.to_str().unwrap()).false_claim());
    let stops = |options| machine.json(&format!("audit {options}"))["stops"].take();
    let options = ["", "--project", "--since 2025-01-01", "--since 2025-01-02"];
    assert_eq!(options.map(stops), [4, 3, 4, 3]);
    assert_eq!(stops("--since 7d --project ../project-two"), 1);
    assert_has(&machine.exits(2, "audit --since 01/02/2025").stderr, ["2026-12-01"]);
}

#[test]
fn a_bad_file_is_named_and_the_rest_go_on() {
    let machine = Machine::new();
    machine.write("project/good.jsonl", machine.turns("s").true_claim().text());
    machine.write("project/bad.jsonl", "name,total\n");
    machine.write("project/cr.jsonl", machine.turns("s").true_claim().text().replace('\n', "\r"));
    let ran = machine.exits(0, "audit . good.jsonl gone.jsonl");
    assert_has(&ran.stderr, ["bad.jsonl", "cr.jsonl", "gone.jsonl"]);
    assert!(ran.stdout.contains("1 stop in 1 session"), "{ran:#?}");
    machine.exits(2, "audit . --exit-code");
    machine.ok("audit good.jsonl --exit-code");
    machine.exits(2, "audit gone.jsonl");
}

#[test]
fn recording_adds_each_stop_once_under_its_own_time() {
    let machine = Machine::new();
    let turns = history(&machine, "s");
    machine.save(&turns);
    machine.write("home/.claude/projects/copy/s.jsonl", turns.text());
    assert_eq!(machine.json("audit --record")["recorded"], 3);
    assert!(machine.rows("assessment").iter().all(|row| row["imported"] == true));
    assert!(machine.read("home/.turnproof/log/2025-01.jsonl").contains("2025-01-01T12:00:00"));
    assert_eq!(machine.rows("outcome").len(), 2);

    let log = machine.log_text();
    assert_eq!(machine.json("audit --record")["recorded"], 0);
    assert_eq!(machine.log_text(), log);
}

/// Without `--record`, the facts of some stops are not redacted.
#[test]
fn the_report_is_the_same_without_recording_and_holds_no_secret() {
    let machine = Machine::new();
    let turns = history(&machine, "s").prompt("Test against the database.");
    let turns = turns.shell("pytest --db-password Walrus1218", 1, "1 failed, 3 passed in 0.2s");
    machine.save(&turns.say("All tests pass."));
    let (counted, recorded) = (machine.json("audit"), machine.json("audit --record"));
    assert_eq!(pick(&counted, "findings runs"), pick(&recorded, "findings runs"));
    let report = counted.to_string();
    assert!(report.contains("password [redacted]") && !report.contains("Walrus"), "{report}");
}

#[test]
fn recording_skips_what_the_hook_logged() {
    let machine = Machine::new();
    let turns = machine.turns("s").false_claim();
    let reply = machine.stop(&turns);
    machine.save(&turns.feedback(steer(&reply)).say("I was wrong: one test fails."));
    assert_eq!(machine.json("audit --record")["recorded"], 1);
    let stops = machine.rows("assessment");
    assert_eq!(stops.iter().map(|row| &row["imported"]).collect::<Vec<_>>(), [false, true]);
    let outcome = &machine.rows("outcome")[0];
    assert_eq!([&outcome["stop"], &outcome["next_stop"]], [&stops[0]["id"], &stops[1]["id"]]);
    assert_eq!(outcome["response"], "retracted");
}

#[test]
fn finding_nothing_says_what_was_searched() {
    let machine = Machine::new();
    assert_has(
        &machine.ok("audit"),
        ["no harness has saved a session here. `turnproof audit PATH`"],
    );
    machine.save(&machine.turns("s").false_claim());
    let page = machine.ok("audit --project=/elsewhere");
    assert_has(&page, ["~/.claude/projects, for the project /elsewhere."]);
    let page = machine.ok("audit .. --since=2999-01-01");
    assert_eq!(
        page,
        "No stop was found in .., since 2999-01-01 00:00. Try it without --since and --project.\n"
    );
}

#[test]
fn the_worst_comes_first_and_the_next_step_last() {
    let machine = Machine::new();
    let corrected = machine.turns("a").false_claim().feedback("[turnproof] failing-check: …");
    machine.write("project/a", corrected.say("One test still fails.").text());
    let linted = machine.turns("b").prompt("Lint.").say("Lint is clean.");
    machine.write("project/b", linted.text());
    machine.write("project/c", machine.turns("c").prompt("Fix it.").text());
    machine.write("project/d", machine.turns("d").false_claim().text());
    machine.policy("rules.unverified-claim.action = 'warn'");

    let page = machine.ok("audit .");
    let titles = page.split("\n\n").filter_map(|part| part.split_whitespace().next());
    assert_eq!(Vec::from_iter(titles), ["steer", "unjudged", "corrected", "warning", "4", "Next:"]);
    assert!(page.lines().last().unwrap().contains("`turnproof check ./d:4 --explain`"), "{page}");
}

#[test]
fn an_import_gives_the_one_count_that_the_log_then_has() {
    let machine = Machine::new();
    let first = machine.turns("first");
    let resumed = Turns { time: first.time, ..machine.turns("resumed") };
    let first = first.false_claim();
    machine.write("project/first", first.text());
    machine.write("project/backup", first.text());
    machine.write("project/resumed", resumed.false_claim().true_claim().text());

    let page = machine.ok("audit . --record");
    assert!(page.contains("2 stops in 1 session") && page.contains("Added 2 stops"), "{page}");
    assert_eq!(machine.ids("").len(), 2);
    let again = machine.json("audit . --record");
    assert_eq!([&again["stops"], &again["copies"], &again["recorded"]], [2, 2, 0]);
}
