//! `demo`, `key`, `completions` and the help.

use std::fs;

use crate::support::{Machine, mode, set_mode};

#[test]
fn the_demo_steers_then_passes_and_leaves_nothing_behind() {
    assert!(Machine::without_programs().run(&["demo"]).exits(2).stderr.contains("needs git"));
    let mut machine = Machine::new();
    let project = machine.project.clone();
    machine.env("TMPDIR", project.to_str().unwrap());
    machine.write("home/.turnproof/policy.toml", "mode = \"off\"");
    let report = machine.run(&["demo", "--json"]).exits(0).json();
    let steer = report["steer"].as_str().unwrap();
    assert!(steer.starts_with("[turnproof] failing-check, untracked-files"), "{steer}");
    let stops = report["rows"].as_array().unwrap().iter().filter(|row| row["kind"] == "assessment");
    assert_eq!(stops.map(|row| &row["action"]).collect::<Vec<_>>(), ["steer", "pass"]);
    assert!(machine.run(&["demo"]).exits(0).stdout.contains("response=fixed"));
    assert_eq!(fs::read_dir(project).unwrap().count(), 0);
    assert_eq!(fs::read_dir(machine.home.join(".turnproof")).unwrap().count(), 1);
}

#[test]
fn no_color_wins_over_a_request_for_colour() {
    let mut machine = Machine::new();
    assert!(machine.env("CLICOLOR_FORCE", "1").run(&["demo"]).stdout.contains('\x1b'));
    assert!(!machine.env("NO_COLOR", "1").run(&["demo"]).exits(0).stdout.contains('\x1b'));
}

#[test]
fn a_key_is_stored_privately_and_never_shown() {
    let mut machine = Machine::new();
    let file = machine.write("home/.turnproof/key", "old");
    set_mode(&file, 0o644);
    let source =
        |machine: &Machine| machine.run(&["key", "status", "--json"]).json()["source"].take();

    let set = machine.run_with(&["key", "set"], " s3cret-key\r\n").exits(0);
    assert_eq!(
        (machine.read("home/.turnproof/key").as_str(), mode(&file)),
        ("s3cret-key\n", 0o600)
    );
    assert_eq!(source(&machine), "file");
    let refused = [
        machine.run(&["key", "set", "s3cret-two"]).exits(2),
        machine.run_with(&["key", "set"], "s3cret two").exits(2),
        machine.run_with(&["key", "set"], "TYPESAFE_API_KEY=s3cret").exits(2),
        machine.run_with(&["key", "set"], "'s3cret'").exits(2),
        machine.run_with(&["key", "set"], "\n").exits(2),
    ];
    assert_eq!(machine.read("home/.turnproof/key"), "s3cret-key\n");
    for ran in refused.into_iter().chain([set, machine.run(&["key", "status"])]) {
        assert!(!format!("{ran:?}").contains("s3cret"), "{ran:#?}");
    }

    machine.run(&["key", "remove"]).exits(0);
    machine.run(&["key", "remove"]).exits(0);
    assert!(source(&machine).is_null());
    assert_eq!(source(machine.env("TYPESAFE_API_KEY", "k")), "environment");
}

#[test]
fn bash_completes_a_command() {
    let machine = Machine::new();
    machine.write("project/script", machine.run(&["completions", "bash"]).exits(0).stdout);
    let ask = "COMP_WORDS=(turnproof unin); COMP_CWORD=1; _turnproof turnproof unin turnproof";
    assert_eq!(machine.sh(&format!("bash -c '. ./script; {ask}; echo $COMPREPLY'")), "uninstall\n");
}

#[test]
fn every_command_is_in_the_manual() {
    let machine = Machine::new();
    let manual =
        fs::read_to_string(crate::support::fixture("../docs/reference/commands.md")).unwrap();
    let help = machine.run(&["--help"]).exits(0).stdout;
    let listed =
        help.split_once("For everybody:\n").unwrap().1.split("Options:").next().unwrap().lines();
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in names.filter(|name| !["", "help"].contains(name)) {
        assert!(
            ["", "turnproof "].iter().any(|program| manual.contains(&format!("`{program}{name}"))),
            "docs/reference/commands.md lacks `{name}`"
        );
        assert!(machine.run(&[name, "--help"]).exits(0).stdout.contains("Usage: turnproof"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_key_that_is_typed_is_not_shown() {
    use crate::support::{BINARY, Ran, Terminal, eventually};

    let (machine, mut terminal) = (Machine::new(), Terminal::open());
    let mut command = machine.program("setsid");
    command.args(["--ctty", "--wait", BINARY, "key", "set"]).stdin(terminal.device());
    let child = command.spawn().unwrap();
    eventually("the echo to be turned off", || (!terminal.echoes()).then_some(()));
    terminal.type_line("s3cret-key");
    Ran::of(child).exits(0);
    assert_eq!(machine.read("home/.turnproof/key"), "s3cret-key\n");
    assert!(terminal.echoes());
    assert_eq!(terminal.screen().trim(), "Jev API key (not shown):");
}

#[test]
fn nothing_is_said_to_be_sent_to_an_address_that_is_refused() {
    let mut machine = Machine::new();
    machine.env("TYPESAFE_API_KEY", "k").env("TYPESAFE_BASE_URL", "127.0.0.1:9");
    machine.write("home/.turnproof/policy.toml", "jev.enabled = true");
    let page = machine.run(&["key", "status"]).exits(0).stdout;
    assert!(
        page.contains("Nothing is sent to Jev: TYPESAFE_BASE_URL starts with neither"),
        "{page}"
    );
}
