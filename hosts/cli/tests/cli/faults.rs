//! A machine that misbehaves costs neither the verdict nor an earlier row.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{BINARY, Machine, Ran, Tasks, eventually, json_lines, start, steer};

/// A machine whose log has one row, and that log's file.
fn used_machine() -> (Machine, PathBuf) {
    let machine = Machine::new();
    machine.stop(&machine.turns("earlier").true_claim());
    let mut files = fs::read_dir(machine.home.join(".turnproof/log")).unwrap();
    (machine, files.next().unwrap().unwrap().path())
}

#[test]
fn thirty_two_hooks_at_once_lose_and_tear_no_row() {
    let machine = Machine::new();
    // Each row spans several pages, so that a write is not over in one step.
    let message = format!("All tests pass.\n\n{}", "The cart now rounds. ".repeat(600));
    let payloads: Vec<_> = (0..32)
        .map(|n| machine.payload(&machine.turns(&format!("s{n}")).false_claim().say(&message)))
        .collect();
    let mut hooks: Vec<_> = payloads
        .iter()
        .map(|_| machine.command(&["hook", "claude-code"]).spawn().unwrap())
        .collect();
    for (hook, payload) in hooks.iter_mut().zip(&payloads) {
        hook.stdin.as_mut().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    }
    hooks.iter_mut().for_each(|hook| drop(hook.stdin.take()));
    for hook in hooks {
        steer(&Ran::of(hook).reply());
    }
    let rows = json_lines(&machine.log_text());
    let distinct = |field| rows.iter().map(|row| &row[field]).collect::<HashSet<_>>().len();
    assert_eq!((rows.len(), distinct("id"), distinct("session")), (32, 32, 32));
}

#[test]
fn a_torn_line_swallows_neither_neighbour() {
    let (machine, log) = used_machine();
    let earlier = machine.log_text();
    let torn = &earlier[..40];
    fs::write(log, format!("{earlier}{torn}")).unwrap();
    steer(&machine.stop(&machine.turns("s").false_claim()));
    let text = machine.log_text();
    let added = text.strip_prefix(&format!("{earlier}{torn}\n")).unwrap();
    assert_eq!(json_lines(added)[0]["session"], "s");
}

#[test]
fn a_writer_that_keeps_the_lock_does_not_wedge_the_hook() {
    let (machine, log) = used_machine();
    let held = File::open(log).unwrap();
    held.lock().unwrap();
    steer(&machine.stop(&machine.turns("s").false_claim()));
    assert_eq!(machine.rows("assessment").len(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn with_a_full_disk_the_steer_goes_to_the_person() {
    let (machine, log) = used_machine();
    fs::remove_file(&log).unwrap();
    std::os::unix::fs::symlink("/dev/full", &log).unwrap();
    assert_told_instead(&machine.stop(&machine.turns("s").false_claim()));
}

/// No steer goes out without its row.
#[track_caller]
fn assert_told_instead(reply: &Value) {
    let notice = reply["systemMessage"].as_str().unwrap();
    assert!(reply["decision"].is_null() && notice.contains("failing-check"), "{reply}");
}

#[test]
fn with_a_read_only_home_the_steer_goes_to_the_person() {
    let (machine, _) = used_machine();
    let earlier = machine.log_text();
    let binary = machine.root.join("turnproof");
    machine.sh(&format!("cp '{BINARY}' ..; chmod -R a+rX ..; chmod -R a-w ../home/.turnproof"));
    let stop = |turns| {
        let payload = machine.payload(turns).to_string();
        machine.sh("chmod -R a+rX ../home/.claude; chmod a+w ../tmp");
        let mut hook = machine.program(&binary);
        // No mode stops root.
        if rustix::process::geteuid().is_root() {
            hook.uid(65534).gid(65534);
        }
        Ran::of(start(hook.args(["hook", "claude-code"]), payload)).reply()
    };
    assert_told_instead(&stop(&machine.turns("s").false_claim()));
    assert_eq!(machine.log_text(), earlier);
    machine.sh("chmod -R u+w ../home");
}

#[test]
fn a_home_that_cannot_exist_still_gives_the_verdict_and_doctor_says_why() {
    let machine = Machine::new();
    machine.write("home/.turnproof", "a file");
    assert_told_instead(&machine.stop(&machine.turns("s").false_claim()));
    assert!(machine.run(&["doctor"]).exits(1).stdout.contains("stops are not logged"));
}

#[test]
fn background_work_ends_at_its_deadline_whatever_it_waits_for() {
    let machine = Machine::new();
    let mut child = machine.command(&["follow-up", "--deadline-ms", "10"]).spawn().unwrap();
    let _job_that_never_comes = child.stdin.take();
    eventually("the deadline", || child.try_wait().unwrap());
    assert_eq!(machine.rows("error")[0]["error"], "deadline");
}
