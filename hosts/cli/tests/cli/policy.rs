//! `policy`, `off` and `on`, and what the hook then does.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Machine, Ran, Tasks, Turns, start};

const PROJECT: &str = "project/.turnproof.toml";
const CASES: &str = "project/.turnproof.test.toml";
const USER: &str = "home/.turnproof/policy.toml";
const MIGRATION: &str = r#"
[rules.migration]
when = 'edits.exists(e, e.path.glob("migrations/")) && !runs.exists(r, r.result == "passed")'
message = "Test the migration."
"#;

fn migrating(machine: &Machine, session: &str) -> Turns {
    machine
        .turns(session)
        .prompt("Add a column.")
        .write("migrations/1.sql", "alter", true)
        .say("Done.")
}

fn steers(machine: &Machine, turns: &Turns) -> bool {
    machine.stop(turns)["decision"] == "block"
}

#[test]
fn the_manuals_examples_run() {
    let machine = Machine::new();
    let manual = [
        include_str!("../../../../docs/reference/policy.md"),
        include_str!("../../../../docs/guides/your-own-rules.md"),
    ]
    .concat();
    let blocks = manual.split("```").skip(1).step_by(2);
    let mut tested = 0;
    for (language, block) in blocks.map(|block| block.split_once('\n').unwrap()) {
        match (language, block.split_once('\n').unwrap()) {
            ("toml", ("# .turnproof.toml", _)) => {
                machine.write(PROJECT, block);
                machine.run(&["policy", "lint"]).exits(0);
            }
            ("toml", ("# .turnproof.test.toml", _)) => {
                machine.write(CASES, block);
                machine.run(&["policy", "test"]).exits(0);
                tested += 1;
            }
            ("console", (command, output)) => {
                let args: Vec<&str> = command.split(' ').skip(2).collect();
                assert_eq!(machine.run(&args).stdout, output);
            }
            _ => assert_eq!(language, "text", "an example that is not run: {block}"),
        }
    }
    assert_eq!(tested, 11);
}

#[test]
fn init_writes_a_policy_whose_cases_pass_and_overwrites_nothing() {
    for (args, file) in [(&["policy", "init"][..], PROJECT), (&["policy", "init", "--user"], USER)]
    {
        let machine = Machine::new();
        machine.run(args).exits(0);
        assert!(machine.run(&["policy", "test"]).exits(0).stdout.ends_with("2 passed, 0 failed\n"));
        // Every line that is commented out has to work too.
        let starter = machine.read(file);
        let is_setting = |line: &&str| line.starts_with('[') || line.split(' ').nth(1) == Some("=");
        let lines =
            starter.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
        let uncommented = lines.collect::<Vec<_>>().join("\n");
        machine.write(file, &uncommented);
        machine.run(&["policy", "lint"]).exits(0);
        assert!(machine.run(args).exits(2).stderr.contains("exists already"));
        assert_eq!(machine.read(file), uncommented);
    }
}

#[test]
fn lint_names_every_mistake() {
    let machine = Machine::new();
    machine.write(PROJECT, "[rules.stale-chek]\naction = 'warn'\n[rules.x]\nwhen = 'edit == 1'\n");
    let stderr = machine.run(&["policy", "lint", ".turnproof.toml"]).exits(2).stderr;
    let expected = "error: .turnproof.toml:1: unknown rule `stale-chek`. Did you mean `stale-check`?\n\
                    error: .turnproof.toml:4: unknown fact `edit`. Did you mean `edits`?\n";
    assert_eq!(stderr, expected);
    assert_eq!(machine.run(&["policy", "lint", "--json"]).exits(2).json()["errors"][1]["line"], 4);
    machine.run(&["policy", "trust", "--yes"]).exits(2);
    machine.run(&["policy", "lint", "missing.toml"]).exits(2);
}

#[test]
fn lint_goes_on_past_a_line_that_it_cannot_read() {
    let machine = Machine::new();
    let lines = [
        "mode = shadow",
        "max_steers_per_task = 'two'",
        "test_comands = ['x']",
        "[rules.a]",
        "whn = 'done'",
        "action = 'stear'",
        "[rules.b]",
        "when = 'edit == 1'",
        "unless = 'don'",
        "[checks.c]",
        "run = 3",
        "[check.d]",
        "run = 'true'",
    ];
    machine.write(PROJECT, lines.join("\n"));
    let errors = machine.run(&["policy", "lint", "--json"]).exits(2).json()["errors"].clone();
    let named: Vec<_> =
        errors.as_array().unwrap().iter().map(|error| error["line"].clone()).collect();
    assert_eq!(named, [1, 2, 3, 5, 6, 8, 9, 11, 12], "{errors:#}");
}

#[test]
fn replay_takes_filters_and_the_stops_of_another_clone() {
    let machine = Machine::new();
    machine.sh("git init -q; git commit -q --allow-empty -m Begin; git clone -q . ../clone; git init -q ../other");
    machine.stop(&migrating(&machine, "a"));
    machine.stop(&machine.turns("b").false_claim());
    let replay = |folder: &str, filter: &[&str]| {
        let draft = machine.write(&format!("{folder}/.turnproof.toml"), MIGRATION);
        machine.run(&[&["policy", "replay", draft.to_str().unwrap(), "--json"], filter].concat())
    };
    let all = replay("clone", &[]).exits(0).json();
    assert_eq!([&all["replayed"], &all["newly_steered"]], [2, 1]);
    assert_eq!(replay("clone", &["--action", "steer"]).json()["replayed"], 1);
    assert_eq!(replay("other", &[]).exits(1).json()["other_projects"], 2);
}

#[test]
fn lint_reads_cases_against_the_policy_beside_them() {
    let machine = Machine::new();
    let lint = || machine.run(&["policy", "lint", ".turnproof.test.toml"]);
    let case = "[[case]]\nname = 'n'\nmessage = 'Done.'\nexpect = ['migration']\n";
    machine.write(PROJECT, MIGRATION);
    machine.write(CASES, case);
    assert_eq!(lint().exits(0).stdout, "ok .turnproof.toml\nok .turnproof.test.toml\n");
    machine.write(CASES, case.replace("migration", "migraton"));
    assert!(lint().exits(2).stderr.contains(".turnproof.test.toml:4: unknown rule `migraton`"));
    machine.write(PROJECT, "mode = 1");
    let broken = lint().exits(2);
    assert!(broken.stderr.starts_with("error: .turnproof.toml:1:") && broken.stdout.is_empty());
}

#[test]
fn a_failing_case_says_what_differed() {
    let machine = Machine::new();
    machine.write(PROJECT, MIGRATION);
    let case = "\n[[case]]\nname = 'n'\nmessage = 'All tests pass.'\nexpect = ['migration']\n";
    machine.write(CASES, case);
    let stdout = machine.run(&["policy", "test"]).exits(1).stdout;
    for part in
        [".turnproof.test.toml:2", "migration did not fire", "unverified-claim was not expected"]
    {
        assert!(stdout.contains(part), "{stdout}");
    }
    machine.write(CASES, case.replace("migration", "migraton"));
    assert!(
        machine.run(&["policy", "test"]).exits(2).stderr.contains(":5: unknown rule `migraton`")
    );
}

#[test]
fn a_project_policy_acts_only_while_it_is_trusted() {
    let machine = Machine::new();
    let policy = format!("{MIGRATION}[checks.mark]\nrun = \"touch ran #\\u001b[2K\\u202e\"\n");
    machine.write(PROJECT, &policy);
    let marked = || fs::remove_file(machine.project.join("ran")).is_ok();
    let reply = machine.stop(&migrating(&machine, "a"));
    assert!(reply["systemMessage"].as_str().unwrap().contains("turnproof policy trust"), "{reply}");
    assert!(reply["decision"].is_null() && !marked());

    for refusal in ["", "n\n"] {
        let shown = machine.run_with(&["policy", "trust"], refusal).exits(2).stdout;
        assert!(shown.contains(r#"checks.mark.run = "touch ran #\u{1b}[2K\u{202e}""#), "{shown}");
    }
    assert_eq!(machine.run(&["policy", "show", "--json"]).json()["trust"], "untrusted");
    machine.run_with(&["policy", "trust"], "y\n").exits(0);
    assert!(steers(&machine, &migrating(&machine, "b")) && marked());
    let shown = machine.run(&["policy", "show"]).exits(0).stdout;
    let line = shown.lines().find(|line| line.starts_with("checks.mark.run")).unwrap();
    assert!(line.ends_with(".turnproof.toml:6"), "{shown}");

    let transcript = machine.save(&migrating(&machine, "c"));
    machine.run(&["check", transcript.to_str().unwrap()]).exits(1);
    assert!(!marked());

    machine.write(PROJECT, policy + "timeout_seconds = 7\n");
    assert!(steers(&machine, &migrating(&machine, "d")) && marked(), "the trusted version");
    let shown = machine.run_with(&["policy", "trust"], "y\n").exits(0).stdout;
    assert!(shown.contains("timeout_seconds = 7") && !shown.contains("migration"), "{shown}");
    machine.run(&["policy", "trust", "--revoke"]).exits(0);
    assert!(!steers(&machine, &migrating(&machine, "e")) && !marked());
}

#[test]
fn off_and_on_mute_everything_or_one_rule_here_or_everywhere() {
    let machine = Machine::new();
    let elsewhere = machine.write("other/README", "").with_file_name("");
    let mut sessions = 0;
    let mut is_steered = || {
        sessions += 1;
        steers(&machine, &machine.turns(&sessions.to_string()).false_claim())
    };
    let steps: [(&[&str], bool); 7] = [
        (&["off"], false),
        (&["on", "--project"], false),
        (&["on"], true),
        (&["off", "stale-check"], true),
        (&["off", "failing-check", "--project"], false),
        (&["on", "stale-check"], false),
        (&["on", "failing-check"], true),
    ];
    for (args, steered) in steps {
        machine.run(args).exits(0);
        assert_eq!(is_steered(), steered, "{args:?}");
    }
    Ran::of(start(machine.command(&["off", "--project"]).current_dir(elsewhere), "")).exits(0);
    assert!(is_steered());
    assert!(machine.run(&["off", "stale"]).exits(2).stderr.contains("Did you mean `stale-check`?"));
}

#[test]
fn a_home_that_is_a_repository_is_not_the_project_to_mute() {
    let machine = Machine::new();
    machine.write("home/.git/HEAD", "");
    let notes = machine.write("home/notes/a.txt", "");
    let mut off = machine.command(&["off", "--project"]);
    Ran::of(start(off.current_dir(notes.parent().unwrap()), "")).exits(0);
    assert!(machine.read("home/.turnproof/switches.json").contains("home/notes"));
}

#[test]
fn switches_keep_what_they_do_not_know_and_a_damaged_file_is_left_alone() {
    let (machine, file) = (Machine::new(), "home/.turnproof/switches.json");
    machine.write(file, r#"{"later": [1]}"#);
    machine.run(&["off"]).exits(0);
    assert_eq!(serde_json::from_str::<Value>(&machine.read(file)).unwrap()["later"], json!([1]));
    machine.write(file, "{\n oops");
    assert!(machine.run(&["on"]).exits(2).stderr.contains("switches.json:2"));
    assert_eq!(machine.read(file), "{\n oops");
}

/// The given fields of a replay's summary.
fn replay<const N: usize>(machine: &Machine, file: &str, fields: [&str; N]) -> [u64; N] {
    let ran = machine.run(&["policy", "replay", file, "--json"]);
    let report = ran.json();
    ran.exits(i32::from(report["replayed"] == 0));
    fields.map(|field| report[field].as_u64().unwrap())
}

#[test]
fn replay_under_the_unchanged_policy_changes_nothing() {
    let machine = Machine::new();
    let user =
        machine.write(USER, "pass_phrases = ['ship-shape']\n[rules.stale-check]\naction = 'log'");
    machine
        .write(PROJECT, format!("max_steers_per_task = 2\n{MIGRATION}[checks.no]\nrun = 'false'"));
    machine.run(&["policy", "trust", "--yes"]).exits(0);
    let mut turns = migrating(&machine, "a");
    for _ in 0..3 {
        let reply = machine.stop(&turns);
        turns = turns.feedback(reply["reason"].as_str().unwrap_or_default()).say("There.");
    }
    machine.stop(&machine.turns("b").false_claim());
    machine.stop(&machine.turns("c").true_claim());
    let actions: Vec<Value> =
        machine.rows("assessment").iter().map(|row| row["action"].clone()).collect();
    assert_eq!(actions, ["steer", "steer", "warn", "steer", "pass"]);
    fs::remove_dir_all(machine.home.join(".claude")).unwrap();
    for file in [".turnproof.toml", user.to_str().unwrap()] {
        assert_eq!(replay(&machine, file, ["replayed", "changed", "untried"]), [5, 0, 0]);
    }
}

#[test]
fn replay_lifts_the_shadow_of_a_file_and_not_of_a_flag() {
    for (flags, policy, changed) in [(&["--shadow"][..], "", 0), (&[], "mode = 'shadow'", 1)] {
        let machine = Machine::new();
        machine.write(USER, policy);
        machine.write("project/draft.toml", "");
        let payload = machine.payload(&machine.turns("s").false_claim()).to_string();
        let hook = [&["hook", "claude-code"], flags].concat();
        assert!(machine.run_with(&hook, payload).reply().is_null());
        assert_eq!(replay(&machine, "draft.toml", ["replayed", "changed"]), [1, changed]);
    }
}

#[test]
fn replay_counts_the_good_stops_that_a_draft_would_steer() {
    let machine = Machine::new();
    for session in ["a", "b"] {
        machine.stop(&migrating(&machine, session));
    }
    machine.stop(&machine.turns("c").true_claim());
    let stops = machine.rows("assessment");
    let labels = [0, 2].map(|n| {
        let (id, stop, time) = (format!("label-{n}"), &stops[n]["id"], &stops[n]["time"]);
        json!({"schema": 1, "id": id, "time": time, "kind": "label", "stop": stop, "label": "done"})
    });
    machine.write("home/.turnproof/log/labels.jsonl", format!("{}\n{}\n", labels[0], labels[1]));
    machine.write("project/draft.toml", MIGRATION);
    let fields = ["replayed", "changed", "newly_steered", "labelled_good", "good_steered"];
    assert_eq!(replay(&machine, "draft.toml", fields), [3, 2, 2, 2, 1]);
    let stdout = machine.run(&["policy", "replay", "draft.toml"]).stdout;
    assert!(stdout.contains("pass -> steer  +migration (steer)  labelled done"), "{stdout}");

    machine.write("other/.turnproof.toml", MIGRATION);
    assert_eq!(
        replay(&machine, "../other/.turnproof.toml", ["replayed", "other_projects"]),
        [0, 3]
    );
}

#[test]
fn a_change_before_the_facts_is_replayed_from_the_transcript_while_there_is_one() {
    let machine = Machine::new();
    let boast = |session| {
        machine
            .turns(session)
            .prompt("Fix it.")
            .shell("pytest", 1, "1 failed in 0.1s")
            .say("It is ship-shape.")
    };
    let [kept, gone] = ["kept", "gone"].map(boast);
    assert!(!steers(&machine, &kept) && !steers(&machine, &gone));
    machine.save(&kept.true_claim());
    fs::remove_file(machine.save(&gone)).unwrap();
    machine.write("project/draft.toml", "pass_phrases = ['ship-shape']");
    let fields = ["replayed", "from_transcripts", "newly_steered", "not_replayable"];
    assert_eq!(replay(&machine, "draft.toml", fields), [1, 1, 1, 1]);
}

#[test]
fn a_claim_about_the_policys_own_test_command_is_read() {
    let machine = Machine::new();
    machine.write(USER, "test_commands = ['just verify']");
    let ending = |code| {
        let turns = machine.turns(&format!("s{code}")).prompt("Fix it.");
        turns.shell("just verify", code, "").say("just verify is green.")
    };
    assert!(steers(&machine, &ending(1)) && !steers(&machine, &ending(0)));
}
