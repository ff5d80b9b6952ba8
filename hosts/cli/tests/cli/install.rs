//! `install`, `uninstall` and the plugin.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{BINARY, Machine, Ran, Tasks, mode, set_mode, start, steer};

const CLAUDE: &str = "home/.claude/settings.json";
const CODEX: &str = "home/.codex/hooks.json";
const GEMINI: &str = "home/.gemini/settings.json";

fn settings(machine: &Machine, file: &str) -> Value {
    serde_json::from_str(&machine.read(file)).unwrap()
}

fn command(settings: &Value) -> &str {
    settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap()
}

/// Runs a hook's command line as a harness does, at a false claim.
fn fire(machine: &Machine, session: &str, line: &str) -> Ran {
    let payload = machine.payload(&machine.turns(session).false_claim());
    Ran::of(start(machine.program("/bin/sh").args(["-c", line]), payload.to_string()))
}

#[test]
fn every_harness_that_is_found_gets_its_own_event_and_unit() {
    let machine = Machine::without_programs();
    assert!(machine.run(&["install"]).exits(2).stderr.contains("no harness was found"));
    for folder in [".codex", ".gemini", ".dsh"] {
        fs::create_dir(machine.home.join(folder)).unwrap();
    }
    let said = machine.run(&["install", "--shadow", "--no-jev"]).exits(0).stdout;
    let entry = |harness: &str, timeout: u32| {
        let command = format!("{BINARY} hook {harness} --shadow --no-jev || true");
        json!([{"hooks": [{"type": "command", "command": command, "timeout": timeout}]}])
    };
    assert_eq!(settings(&machine, CODEX), json!({"hooks": {"Stop": entry("codex", 86_400)}}));
    let gemini = json!({"hooks": {"AfterAgent": entry("gemini-cli", 86_400_000)}});
    let mut written = settings(&machine, GEMINI);
    let hook = written["hooks"]["AfterAgent"][0]["hooks"][0].as_object_mut().unwrap();
    assert_eq!(hook.remove("env").unwrap()["TURNPROOF_HOME"], "${TURNPROOF_HOME:-}");
    assert_eq!(written, gemini);
    assert!(!machine.home.join(".claude").exists());
    assert!(
        said.contains("until you trust it") && said.contains("needs a step from you"),
        "{said}"
    );
    assert!(!machine.home.join(".codex/config.toml").exists());
}

#[test]
fn twice_is_once_and_uninstall_restores_every_byte() {
    let theirs = r#"[{"hooks": [{"type": "command", "command": "say done"}]}]"#;
    let files = [
        "{\n\t// Mine.\n\t\"z\": 1.50, /* kept */\n\t\"a\": \"\\u00e9\" // last\n}\n".to_owned(),
        "{\r\n    \"z\": 1,\r\n    \"hooks\": {\r\n        \"BeforeTool\": []\r\n    }\r\n}".into(),
        format!(
            "{{\n  \"hooks\": {{\n    \"AfterAgent\": [\n      {}\n    ]\n  }}\n}}\n",
            &theirs[1..theirs.len() - 1]
        ),
    ];
    for original in files {
        let machine = Machine::new();
        machine.write(GEMINI, &original);
        machine.run(&["install", "gemini-cli"]).exits(0);
        let once = machine.read(GEMINI);
        assert_eq!(once.matches("hook gemini-cli").count(), 1);
        assert!(machine.run(&["install", "gemini-cli"]).stdout.contains("already in"));
        assert_eq!(machine.read(GEMINI), once);
        machine.run(&["uninstall", "gemini-cli"]).exits(0);
        assert_eq!(machine.read(GEMINI), original);
    }
}

#[test]
fn an_old_entry_is_mended_in_its_place_and_its_copies_go() {
    let machine = Machine::new();
    let hook = |command| json!({"type": "command", "command": command});
    let old = hook("/old/turnproof hook codex --shadow");
    let groups = json!([{"hooks": [old, hook("say done")]}, {"hooks": [old]}]);
    machine.write(CODEX, json!({"hooks": {"Stop": groups}}).to_string());
    assert!(machine.run(&["install", "codex"]).exits(0).stdout.contains("updated in"));
    let command = format!("{BINARY} hook codex --shadow || true");
    let new = json!({"type": "command", "command": command, "timeout": 86_400});
    assert_eq!(
        settings(&machine, CODEX)["hooks"]["Stop"],
        json!([{"hooks": [new, hook("say done")]}])
    );
}

#[test]
fn a_command_that_a_person_wrote_is_never_edited() {
    let machine = Machine::new();
    let hook = json!({"type": "command", "command": "log-it; turnproof hook claude-code"});
    let original = json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string();
    machine.write(CLAUDE, &original);
    for verb in ["install", "uninstall"] {
        assert!(machine.run(&[verb, "claude-code"]).exits(0).stdout.contains("left alone"));
        assert_eq!(machine.read(CLAUDE), original);
    }
}

#[test]
fn the_watch_is_shown_in_a_dry_run_and_is_not_put_beside_a_persons_command() {
    let machine = Machine::new();
    let dry = machine.run(&["install", "claude-code", "--watch", "--dry-run"]).exits(0).stdout;
    assert!(dry.contains("hook claude-code --watch"), "{dry}");
    let hook =
        json!({"type": "command", "command": "TURNPROOF_HOME=/x turnproof hook claude-code"});
    let own = json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string();
    machine.write("home/.claude/settings.json", &own);
    machine.run(&["install", "claude-code", "--watch"]).exits(0);
    assert_eq!(machine.read("home/.claude/settings.json"), own);
}

#[test]
fn a_file_that_does_not_parse_is_left_alone_and_the_others_are_done() {
    let cases: [(&[u8], &str); 7] = [
        (b"{\n  \"a\": 1\n  \"b\": 2\n}", "line 2"),
        (b"{\n  \"a\": 1,\n}", "line 2"),
        (b"{\n\n  // Claude Code takes no comments.\n}", "line 3"),
        (b"{\n  \"a\": 1,\n  \"hooks\": {\n    \"Stop\": {}\n  }\n}", "line 4"),
        (b"\n[]", "line 2"),
        (b"{\n\"caf\xe9\": 1}", "line 2"),
        (b"\xff\xfe{\0}\0", "UTF-16"),
    ];
    for (original, cause) in cases {
        let machine = Machine::without_programs();
        let file = machine.write(CLAUDE, original);
        machine.write(CODEX, "");
        let said = machine.run(&["install"]).exits(2).stderr;
        assert!(said.contains("settings.json") && said.contains(cause), "{said}");
        assert_eq!(fs::read(file).unwrap(), original);
        assert!(command(&settings(&machine, CODEX)).contains("hook codex"));
    }
}

#[test]
fn a_byte_order_mark_is_kept_where_the_harness_reads_past_it() {
    let machine = Machine::without_programs();
    machine.write(CLAUDE, "\u{feff}{}");
    machine.write(CODEX, "\u{feff}{}");
    assert!(machine.run(&["install"]).exits(2).stderr.contains("hooks.json: line 1"));
    assert!(machine.read(CLAUDE).starts_with("\u{feff}{\n  \"hooks\""));
    assert_eq!(machine.read(CODEX), "\u{feff}{}");
}

#[test]
fn a_link_and_a_mode_are_kept() {
    let machine = Machine::new();
    let target = machine.write("dotfiles/claude.json", "{}\n");
    set_mode(&target, 0o664);
    fs::create_dir(machine.home.join(".claude")).unwrap();
    symlink("../../dotfiles/claude.json", machine.root.join(CLAUDE)).unwrap();
    machine.run(&["install", "claude-code"]).exits(0);
    assert!(machine.root.join(CLAUDE).is_symlink());
    assert!(machine.read("dotfiles/claude.json").contains("hook claude-code"));
    assert_eq!(mode(&target), 0o664);
    assert_eq!(fs::read_dir(target.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn each_home_variable_is_honoured() {
    let cases = [
        ("claude-code", "CLAUDE_CONFIG_DIR", "moved/settings.json"),
        ("codex", "CODEX_HOME", "moved/hooks.json"),
        ("gemini-cli", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
    ];
    for (harness, variable, file) in cases {
        let mut machine = Machine::new();
        let moved = machine.root.join("moved");
        machine.env(variable, moved.to_str().unwrap()).run(&["install", harness]).exits(0);
        assert!(machine.read(file).contains(&format!("hook {harness}")));
        assert_eq!(fs::read_dir(&machine.home).unwrap().count(), 0);
    }
}

#[test]
fn a_project_gets_the_hook_at_its_root_by_a_name_that_others_can_run() {
    let mut machine = Machine::new();
    machine.sh("git init -q; mkdir src");
    machine.env("PATH", Path::new(BINARY).parent().unwrap().to_str().unwrap());
    let mut install = machine.command(&["install", "claude-code", "--project"]);
    Ran::of(start(install.current_dir(machine.project.join("src")), "")).exits(0);
    let written = settings(&machine, "project/.claude/settings.json");
    assert!(command(&written).starts_with("turnproof hook claude-code || "));
    assert!(!machine.root.join(CLAUDE).exists());
    steer(&fire(&machine, "ours", command(&written)).reply());

    let mut doctor = machine.command(&["doctor"]);
    let said = Ran::of(start(doctor.current_dir(machine.project.join("src")), "")).exits(1).stdout;
    assert!(said.contains("subfolder"), "{said}");

    let teammates = fire(machine.env("PATH", "/nonexistent"), "theirs", command(&written));
    assert!(teammates.exits(0).json()["systemMessage"].as_str().unwrap().contains("not installed"));
}

#[test]
fn a_projects_link_to_a_file_outside_it_is_not_written_through() {
    let machine = Machine::new();
    machine.write("home/precious.json", "{}");
    machine.sh("git init -q; mkdir .claude; ln -s ../../home/precious.json .claude/settings.json");
    assert_ne!(machine.run(&["install", "claude-code", "--project"]).code, Some(0));
    assert_eq!(machine.read("home/precious.json"), "{}");
}

#[test]
fn a_flag_stays_until_its_opposite_is_given() {
    let machine = Machine::new();
    let after = |flags: &[&str]| {
        machine.run(&[&["install", "claude-code"], flags].concat()).exits(0);
        command(&settings(&machine, CLAUDE)).split_once("claude-code").unwrap().1.to_owned()
    };
    after(&["--shadow", "--no-jev"]);
    assert_eq!(after(&["--watch"]), " --shadow --no-jev || true");
    assert_eq!(after(&["--no-shadow"]), " --no-jev || true");
    assert_eq!(after(&["--jev"]), " || true");
}

#[test]
fn a_dry_run_changes_nothing() {
    let machine = Machine::new();
    let report = machine.run(&["install", "codex", "--dry-run", "--json"]).exits(0).json();
    assert_eq!(report["changes"][0]["result"], "added");
    assert_eq!(fs::read_dir(&machine.home).unwrap().count(), 0);
}

#[test]
fn the_entry_survives_odd_characters_an_upgrade_and_a_deleted_program() {
    let machine = Machine::new();
    let link = machine.root.join("Jo's $tools 目录/turnproof");
    fs::create_dir(link.parent().unwrap()).unwrap();
    machine.sh(&format!("mkdir ../v1; cp '{BINARY}' ../v1"));
    symlink("../v1/turnproof", &link).unwrap();
    Ran::of(start(machine.program(&link).args(["install", "claude-code"]), "")).exits(0);
    let written = settings(&machine, CLAUDE);

    fs::rename(machine.root.join("v1"), machine.root.join("v2")).unwrap();
    assert_eq!(fire(&machine, "gone", command(&written)).exits(0).stdout, "");
    fs::remove_file(&link).unwrap();
    symlink("../v2/turnproof", &link).unwrap();
    steer(&fire(&machine, "upgraded", command(&written)).reply());
}

#[test]
fn it_says_whether_anything_goes_to_jev() {
    let mut machine = Machine::new();
    let said = |machine: &Machine, flags: &[&str]| {
        machine.run(&[&["install", "claude-code"], flags].concat()).exits(0).stdout
    };
    let keyless = said(&machine, &[]);
    assert!(!keyless.contains("Jev"), "{keyless}");
    machine.env("TYPESAFE_API_KEY", "a-test-key");
    assert!(said(&machine, &[]).contains("To say yes, run `turnproof install --jev`"));
    let warned = said(&machine, &["--jev"]);
    assert!(warned.contains("will be sent to Jev") && !warned.contains("a-test-key"), "{warned}");
    assert!(said(&machine, &["--no-jev"]).contains("Nothing is sent to Jev"));

    let plugin = json!({"dependencies": {"dsh-turnproof": "file:bundle.tgz"}});
    machine.write("home/.dsh/profiles/web/package.json", plugin.to_string());
    machine.write("home/.turnproof/key", "a-test-key");
    assert!(said(&machine, &["--no-jev"]).contains("will be sent to Jev"));
}

#[test]
fn uninstall_tells_of_what_it_leaves() {
    let machine = Machine::new();
    machine.run(&["install", "codex"]).exits(0);
    machine.run(&["install", "codex", "--project"]).exits(0);
    let tells = |args: &[&str]| machine.run(args).exits(0).stdout.contains("installed elsewhere");
    assert!(tells(&["uninstall", "codex"]));
    assert!(!tells(&["uninstall", "codex", "--project"]));
}
