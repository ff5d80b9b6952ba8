//! Runs a test where loopback is the only network, and where no process can outlive it.

use std::io::{self, Write};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, thread};

use crate::built;

const INSIDE: &str = "TURNPROOF_TEST_ISOLATED";

/// Does what `ip link set lo up` does (0x8914 is `SIOCSIFFLAGS`), and runs its arguments. It stays
/// as process 1, to reap the processes that detach themselves.
const INIT: &str = "
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1))
test = os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:])
while (ended := os.wait())[0] != test: pass
sys.exit(ended[1] != 0)
";

static HAS_NAMESPACES: LazyLock<bool> = LazyLock::new(|| {
    let works = in_namespaces().arg("true").output().is_ok_and(|ended| ended.status.success());
    if !works {
        // The test runner would hide what `eprintln!` prints in a test that passes.
        let warning = "warning: `unshare` failed, so the harnesses can reach the network\n";
        io::stderr().write_all(warning.as_bytes()).unwrap();
    }
    works
});

/// Runs the calling test again in new network and process namespaces, and `body` there.
/// Where the system grants no namespaces, says so and runs `body` here.
pub fn isolated(body: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() || !*HAS_NAMESPACES {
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

fn in_namespaces() -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]);
    command.arg(built::tool("readers/bin/python")).args(["-S", "-c", INIT]);
    command
}
