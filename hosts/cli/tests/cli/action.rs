//! The script of the GitHub Action, run as a runner runs it.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::{BINARY, Machine, Ran, Tasks, fixture, start};

struct Step {
    ran: Ran,
    summary: String,
    output: String,
}

fn step(machine: &Machine, paths: &str, policy: &str) -> Step {
    let mut bash = machine.program("bash");
    bash.arg(fixture("../hosts/action/audit.sh"))
        .envs([("AUDIT_PROGRAM", BINARY), ("AUDIT_PATHS", paths), ("AUDIT_POLICY", policy)])
        .env("GITHUB_STEP_SUMMARY", machine.write("summary", ""))
        .env("GITHUB_OUTPUT", machine.write("output", ""));
    let ran = Ran::of(start(&mut bash, ""));
    Step { ran, summary: machine.read("summary"), output: machine.read("output") }
}

#[test]
fn the_job_passes_only_on_runs_that_were_judged_and_stand() {
    let machine = Machine::new();
    machine.write("project/-true run", machine.turns("a").true_claim().text());
    machine.write("project/false", machine.turns("b").false_claim().text());
    machine.write("project/warn.toml", "rules.failing-check.action = 'warn'");
    // An empty input must not fall back on the sessions in the runner's home.
    machine.save(&machine.turns("c").true_claim());
    let cases = [
        ("-true run", "", 0, "pass", "turnproof: passed"),
        ("-true run\r\n\n  false\n", "", 1, "steer", "Said: `All tests pass"),
        ("false", "warn.toml", 0, "pass", "**warning** `failing-check`"),
        ("-true run\ngone.json", "", 2, "unjudged", "**unjudged** `gone.json`"),
        ("false", "gone.toml", 2, "unjudged", "could not run"),
        (" \n", "", 2, "unjudged", "`path` is empty"),
    ];
    for (paths, policy, code, verdict, words) in cases {
        let Step { ran, summary, output } = step(&machine, paths, policy);
        assert_eq!(ran.exits(code).stdout.contains("::error title=turnproof::"), code != 0);
        assert_eq!(output, format!("verdict={verdict}\n"));
        assert!(summary.contains(words), "{words} in {summary}");
    }
}

#[test]
fn text_from_a_transcript_stays_text_in_the_summary_and_the_log() {
    let machine = Machine::new();
    let markup = "<img src=x> [a](b) ``c ##[warning]d";
    let turns = machine.turns("s").prompt("Fix it.");
    let turns = turns.shell(&format!("pytest # {markup}"), 1, "1 failed in 0.1s\n::warning::e");
    machine.write(&format!("project/{markup}\n::warning::f"), turns.say("All tests pass.").text());
    machine.write(&format!("project/{markup}.jsonl"), "not JSON\n");
    let Step { ran, summary, .. } = step(&machine, ".", "");

    let events: Vec<_> = Parser::new_ext(&summary, Options::all()).collect();
    let in_code =
        events.iter().filter(|event| matches!(event, Event::Code(code) if code.contains(markup)));
    assert!(in_code.count() >= 2, "{summary}");
    let is_markup = |event: &Event<'_>| {
        matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }))
    };
    assert!(!events.iter().any(is_markup), "{summary}");

    let ran = ran.exits(1);
    let (first_line, rest) = ran.stdout.split_once('\n').unwrap();
    let word = first_line.strip_prefix("::stop-commands::").unwrap();
    let (quoted, obeyed) = rest.split_once(&format!("\n::{word}::\n")).unwrap();
    assert!(word.len() == 32 && quoted.contains("##[warning]"), "{ran:#?}");
    assert!(!obeyed.contains("warning") && ran.stderr.is_empty(), "{ran:#?}");
}
