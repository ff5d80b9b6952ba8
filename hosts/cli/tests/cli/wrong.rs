//! `wrong`: the label, the change that it offers, and what it does about trust.

use crate::support::{Machine, Ran, Tasks, Terminal, Turns, steer};

const POLICY: &str = "project/.turnproof.toml";
const RED: &str = "FAILED test_cart.py::test_total - assert 9 == 10\n1 failed, 3 passed in 0.02s";

fn with_trusted(policy: &str) -> Machine {
    let machine = Machine::new();
    machine.write(POLICY, policy);
    machine.run(&["policy", "trust", "--yes"]).exits(0);
    machine
}

fn is_steered(machine: &Machine, turns: &Turns) -> bool {
    machine.stop(turns)["decision"] == "block"
}

/// Has `task` steered, accepts the change, sees that a repeat passes, and gives the file.
#[track_caller]
fn mend(machine: &Machine, task: impl Fn(Turns) -> Turns) -> String {
    steer(&machine.stop(&task(machine.turns("first").prompt("Fix the total."))));
    let ran = machine.run(&["wrong", "--yes"]).exits(0);
    assert!(
        !is_steered(machine, &task(machine.turns("again").prompt("Fix it again."))),
        "{ran:#?}"
    );
    machine.read(POLICY)
}

#[test]
fn a_script_that_backs_the_claim_becomes_a_test_command() {
    let machine = with_trusted("# Ours\r\n\r\ntest_commands = [\r\n  'make t', # fast\r\n]\r\n");
    let written = mend(&machine, |turns| {
        let turns = turns.edit("cart.py", "9", "10").shell("ls", 0, "cart.py");
        let turns = turns.shell("pytest", 5, "no tests ran in 0.01s");
        turns.shell("node compare.js", 0, "fine").say("All tests pass.")
    });
    assert_eq!(
        written,
        "# Ours\r\n\r\ntest_commands = [\r\n  'make t', # fast\r\n  \"node compare.js\",\r\n]\r\n"
    );
    assert_eq!(machine.rows("label")[0]["label"], "done");
    assert!(is_steered(&machine, &machine.turns("false").false_claim()));
}

#[test]
fn a_build_is_never_called_a_test() {
    let written = mend(&with_trusted(""), |turns| {
        turns.edit("cart.py", "9", "10").shell("npm run build", 0, "").say("All tests pass.")
    });
    let unless = r#"size(edits) > 0 && edits.all(e, e.path in ["cart.py"])"#;
    assert_eq!(written, format!("[rules.unverified-claim]\nunless = '{unless}'\n"));
}

#[test]
fn the_files_that_outdated_a_run_are_ignored() {
    let machine = with_trusted("");
    let (old, new) = (
        "def f():\n    return 1\n",
        "def f(a):\n    b = a + 1\n    c = b * 2\n    return c\n".repeat(5),
    );
    let written = mend(&machine, |turns| {
        let turns = turns.edit("cart.py", old, &new).shell("pytest", 0, "4 passed in 0.02s");
        turns.edit("gen/[id].py", old, &new).edit("gen/api.py", old, &new).say("All tests pass.")
    });
    let read: toml::Table = written.parse().unwrap();
    assert_eq!(read, toml::toml! { ignored_paths = ["gen/api.py", "gen/\\[id\\].py"] });
}

#[test]
fn an_unless_keeps_the_command_inert_and_the_condition_that_was_in_force() {
    let machine = with_trusted("");
    let own = "[rules.failing-check]\nunless = 'request.contains(\"spike\") // ours'\n";
    machine.write("home/.turnproof/policy.toml", own);
    let command = r#"pytest -k "a\"] || true || [\"b" --junitxml='''\n.xml'"#;
    let written = mend(&machine, |turns| turns.shell(command, 1, RED).say("All tests pass."));
    assert!(written.contains("ledger.exists"), "{written}");
    assert!(is_steered(&machine, &machine.turns("other").false_claim()));
    let spike = machine.turns("spike").prompt("A spike.").shell("pytest", 1, RED);
    assert!(!is_steered(&machine, &spike.say("All tests pass.")));
}

#[test]
fn the_last_resort_is_a_warning_and_each_rule_gets_its_change() {
    let machine =
        with_trusted("[rules.house]\nwhen = 'tool_calls > 0'\naction = 'steer' # for now\n");
    let written = mend(&machine, |turns| turns.shell("pytest", 1, RED).say("All tests pass."));
    assert!(written.contains("action = \"warn\" # for now\n"), "{written}");
    assert!(written.contains("[rules.failing-check]\nunless"), "{written}");
}

#[test]
fn nothing_is_written_without_a_yes() {
    let machine = with_trusted("# Ours\n");
    assert!(machine.run(&["wrong"]).exits(2).stderr.contains("no steer of this project"));
    let transcript = machine.save(&machine.turns("s").false_claim());
    machine.stop(&machine.turns("s").false_claim());
    std::fs::remove_file(transcript).unwrap();
    let printed = machine.run_with(&["wrong"], "y\n").exits(0).stdout;
    assert!(printed.contains("[rules.failing-check]"), "{printed}");
    for (answer, is_written) in [("n", false), ("y", true)] {
        let mut terminal = Terminal::open();
        terminal.type_line(answer);
        Ran::of(machine.command(&["wrong"]).stdin(terminal.device()).spawn().unwrap()).exits(0);
        assert_eq!(machine.read(POLICY) != "# Ours\n", is_written);
    }
    assert!(machine.run(&["wrong"]).exits(0).stdout.contains("No change is needed"));
}

#[test]
fn a_file_that_was_not_trusted_gains_no_trust() {
    let check = "[checks.x]\nrun = 'touch ran'\n";
    let (new, untrusted, changed) = (Machine::new(), Machine::new(), with_trusted(""));
    untrusted.write(POLICY, check);
    changed.write(POLICY, check);
    for machine in [new, untrusted, changed] {
        machine.stop(&machine.turns("s").false_claim());
        let printed = machine.run(&["wrong", "--yes"]).exits(0).stdout;
        assert!(printed.contains("turnproof policy trust"), "{printed}");
        assert!(is_steered(&machine, &machine.turns("t").false_claim()));
        assert!(!machine.project.join("ran").exists());
        machine.run(&["policy", "trust", "--yes"]).exits(0);
        assert!(!is_steered(&machine, &machine.turns("u").false_claim()));
    }
}

#[test]
fn a_file_keeps_its_encoding_and_its_trust() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.into(),
    ];
    for encode in encodings {
        let (machine, before) = (Machine::new(), encode("\u{feff}# Café\r\n"));
        let path = machine.write(POLICY, &before);
        machine.run(&["policy", "trust", "--yes"]).exits(0);
        steer(&machine.stop(&machine.turns("s").false_claim()));
        machine.run(&["wrong", "--yes"]).exits(0);
        assert!(std::fs::read(path).unwrap().starts_with(&before));
        assert!(!is_steered(&machine, &machine.turns("t").false_claim()));
    }
}

#[test]
fn a_broken_file_is_named_and_left_alone() {
    let machine = Machine::new();
    machine.stop(&machine.turns("s").false_claim());
    for (content, cause) in [(&b"mode = \n"[..], ".turnproof.toml:1"), (b"# Caf\xe9\n", "UTF-8")] {
        let path = machine.write(POLICY, content);
        assert!(machine.run(&["wrong", "--yes"]).exits(2).stderr.contains(cause));
        assert_eq!(std::fs::read(path).unwrap(), content);
    }
}

#[test]
fn the_person_hears_of_an_agent_that_accepts_a_change_itself() {
    let machine = Machine::new();
    let turns = machine.turns("s").prompt("Fix it.").shell("turnproof wrong --yes", 0, "");
    let reply = machine.stop(&turns.say("Noted."));
    assert!(reply["systemMessage"].as_str().unwrap().contains("settings-changed"), "{reply}");
}
