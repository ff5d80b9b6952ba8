//! Runs a test where loopback is the only network, and where no process can outlive it.

use std::process::Command;
use std::{env, thread};

const INSIDE: &str = "TURNPROOF_TEST_ISOLATED";

/// Runs the calling test again in new network and process namespaces, and `body` there.
/// Where the system grants no namespaces, runs `body` here.
pub fn isolated(body: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() {
        return body();
    }
    if !in_namespaces().arg("true").output().is_ok_and(|probe| probe.status.success()) {
        eprintln!("this system grants no network namespace, so the test runs without one");
        return body();
    }
    // The test runner names each thread after its test.
    let test = thread::current().name().expect("a test's thread has a name").to_owned();
    let rerun = in_namespaces()
        .arg(env::current_exe().unwrap())
        .args([&test, "--exact", "--include-ignored", "--color=never"])
        .env(INSIDE, "1")
        .output()
        .unwrap();
    let (stdout, stderr) =
        (String::from_utf8_lossy(&rerun.stdout), String::from_utf8_lossy(&rerun.stderr));
    assert!(rerun.status.success() && stdout.contains(" 1 passed"), "{stdout}{stderr}");
}

/// The shell stays as process 1, to reap the processes that detach themselves.
fn in_namespaces() -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]);
    command.args([
        "sh",
        "-c",
        r#"PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && "$@"; exit $?"#,
        "sh",
    ]);
    command
}
