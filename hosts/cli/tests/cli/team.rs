//! A project's policy among worktrees, second copies of the hook and impatient people.

use std::fs::File;

use crate::support::{Machine, Ran, Turns, eventually, start, steer};

fn done(turns: Turns) -> Turns {
    turns.prompt("Add it.").edit("a.py", "a", "b").say("Done.")
}

#[test]
fn trust_holds_in_every_worktree_of_a_repository_and_nowhere_else() {
    let machine = Machine::new();
    machine.write("project/.turnproof.toml", "[rules.mine]\nwhen = 'done'");
    machine.sh("git init -q; git add .; git commit -qm a; git worktree add -q ../tree");
    machine
        .sh("git clone -q . ../clone; mkdir ../forged; cp .turnproof.toml ../tree/.git ../forged");
    machine.run(&["policy", "trust", "--yes"]).exits(0);
    let steered = ["tree", "clone", "forged"].map(|name| {
        machine.stop(&done(Turns::new(name, machine.root.join(name).to_str().unwrap())))["decision"]
            == "block"
    });
    assert_eq!(steered, [true, false, false]);
}

#[test]
fn two_hooks_run_a_check_once() {
    let machine = Machine::new();
    machine.write("home/.turnproof/policy.toml", "[checks.mine]\nrun = 'echo x >> ../runs; false'");
    let payload = machine.payload(&done(machine.turns("s"))).to_string();
    let hooks = [(); 2].map(|()| start(&mut machine.command(&["hook", "claude-code"]), &payload));
    let replies = hooks.map(|hook| Ran::of(hook).reply());
    assert!(steer(replies.iter().find(|it| !it.is_null()).unwrap()).contains("checks.mine"));
    assert_eq!((&*machine.read("runs"), machine.rows("assessment").len()), ("x\n", 1));
}

#[test]
#[cfg(target_os = "linux")]
fn a_check_ends_when_its_hook_is_killed() {
    let machine = Machine::new();
    let run = "flock ../lock sh -c \"touch ../started; sleep 600\"";
    machine.write("home/.turnproof/policy.toml", format!("[checks.slow]\nrun = '{run}'"));
    let payload = machine.payload(&done(machine.turns("s"))).to_string();
    let mut hook = start(&mut machine.command(&["hook", "claude-code"]), payload);
    eventually("the check to start", || machine.root.join("started").exists().then_some(()));
    hook.kill().unwrap();
    hook.wait().unwrap();
    let lock = File::open(machine.root.join("lock")).unwrap();
    eventually("the check to end", || lock.try_lock().ok());
}
