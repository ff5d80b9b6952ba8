//! Input past every limit, given to a process that the system ends if it takes too much.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{BINARY, Machine, Ran, Tasks, start, steer};

/// With 400 MB of address space and 30 s of processor time.
fn capped(machine: &Machine, args: &[&str], stdin: &str) -> Ran {
    let mut shell = machine.program("/bin/sh");
    shell.args(["-ec", r#"ulimit -v 400000; ulimit -t 30; exec "$@""#, "sh", BINARY]).args(args);
    Ran::of(start(&mut shell, stdin))
}

fn hook(machine: &Machine, transcript: &Path) -> Value {
    let payload = json!({"transcript_path": transcript}).to_string();
    capped(machine, &["hook", "claude-code"], &payload).reply()
}

#[test]
fn a_transcript_past_a_limit_is_refused_with_the_reason() {
    let machine = Machine::new();
    let rows = machine.turns("s").false_claim().text();
    let padded = |name, bytes| {
        let path = machine.write(name, &rows);
        File::options().append(true).open(&path).unwrap().set_len(bytes).unwrap();
        path
    };
    let bomb = machine.write("bomb.jsonl.zstd", "");
    let mut frames = zstd::Encoder::new(File::create(&bomb).unwrap(), 1).unwrap();
    frames.write_all(rows.as_bytes()).unwrap();
    io::copy(&mut io::repeat(0).take(500 << 20), &mut frames).unwrap();
    frames.finish().unwrap();

    for (path, limit) in [
        (padded("huge.jsonl", 100 << 30), "2 GiB"),
        (padded("long-line.jsonl", 500 << 20), "64 MiB"),
        (bomb, "64 MiB"),
    ] {
        assert_eq!(hook(&machine, &path), Value::Null);
        let logged = machine.rows("error").pop().unwrap();
        assert_eq!(logged["error"], "too-large");
        assert!(logged["message"].as_str().unwrap().contains(limit), "{logged}");
        for command in ["check", "receipt"] {
            let refused = capped(&machine, &[command, path.to_str().unwrap()], "").exits(2);
            assert!(refused.stderr.contains(limit), "{}", refused.stderr);
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_of_100_mb_on_one_line_is_read_with_60_mb_of_memory() {
    let padding = "x".repeat(100_000);
    let rows = |row: Value| vec![row.to_string(); 1000].join(",");
    let array = format!(
        r#"[{{"type":"system","subtype":"init"}},{},{{"type":"result"}}]"#,
        rows(json!({"type": "assistant", "message": {"content": "Done."}, "unread": padding}))
    );
    let trajectory = format!(
        r#"{{"schema_version":"ATIF-v1.7","steps":[{}]}}"#,
        rows(json!({"source": "agent", "message": "Done.", "reasoning_content": padding}))
    );
    for document in [array, trajectory] {
        let machine = Machine::new();
        let mut shell = machine.program("/bin/sh");
        shell.args(["-ec", r#"ulimit -d 60000; exec "$@""#, "sh", BINARY, "check", "--json"]);
        let checked = Ran::of(start(shell.arg(machine.write("run.json", document)), ""));
        assert_eq!(checked.exits(0).json()["line"], 1);
    }
}

#[test]
fn a_command_past_a_limit_may_have_run_anything() {
    for command in ["true; ".repeat(1 << 20), "$(".repeat(100_000)] {
        let machine = Machine::new();
        let turns = machine.turns("s").prompt("Fix it.").shell(&command, 0, "");
        assert_eq!(hook(&machine, &machine.save(&turns.say("All tests pass."))), Value::Null);
        assert_eq!(machine.rows("assessment")[0]["held"][0]["rule"], "unverified-claim");
    }
}

#[test]
fn a_row_of_any_depth_is_passed_over() {
    let machine = Machine::new();
    let deep = format!(r#"{{"type":"new","a":{}{}}}"#, "[".repeat(1 << 20), "]".repeat(1 << 20));
    let text = machine.turns("s").false_claim().text().replacen('\n', &format!("\n{deep}\n"), 1);
    assert!(steer(&hook(&machine, &machine.write("deep.jsonl", text))).contains("failing-check"));
}

#[test]
fn a_policy_past_a_limit_is_left_out_and_the_person_is_told() {
    let deep = format!("rules.mine.when = '{}true{}'", "(".repeat(1000), ")".repeat(1000));
    for policy in ["# a\n".repeat(10 << 20), format!("a = {}", "[".repeat(500_000)), deep] {
        let machine = Machine::new();
        machine.write("home/.turnproof/policy.toml", policy);
        let reply = hook(&machine, &machine.save(&machine.turns("s").false_claim()));
        assert_eq!(machine.rows("assessment")[0]["wanted"], "steer");
        assert!(reply["systemMessage"].as_str().unwrap().contains("left out"), "{reply}");
    }
}
