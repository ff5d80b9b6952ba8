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
fn trust_does_not_pass_to_another_project_at_the_same_path() {
    const CHECK: &str = "[checks.mine]\nrun = 'touch ../ran'";
    for (first, then, policy, runs) in [
        ("git init -q", "true", "[rules.other]\nwhen = 'false'", true),
        ("git init -q", "rm -rf .git; git init -q", "[rules.other]\nwhen = 'false'", false),
        ("git init -q", "rm -rf .git; git init -q", CHECK, false),
        ("git init -q", "cd ..; cp -R project copy; rm -rf project; mv copy project", CHECK, true),
        ("true", "git init -q", CHECK, true),
        ("true", "git init -q", "[rules.other]\nwhen = 'false'", false),
    ] {
        let machine = Machine::new();
        machine.write("project/.turnproof.toml", CHECK);
        machine.sh(first);
        machine.run(&["policy", "trust", "--yes"]).exits(0);
        machine.sh(then);
        machine.write("project/.turnproof.toml", policy);
        machine.stop(&done(machine.turns("s")));
        assert_eq!(machine.root.join("ran").exists(), runs, "{first}, then {then}, with {policy}");
    }
}

#[test]
fn trusting_a_new_repository_does_not_revive_the_old_ones_policy() {
    let machine = Machine::new();
    let policies = ["[checks.mine]\nrun = 'touch ../ran'", "[rules.mine]\nwhen = 'false'"];
    for policy in policies {
        machine.sh("rm -rf .git; git init -q");
        machine.write("project/.turnproof.toml", policy);
        let ran = machine.run(&["policy", "trust", "--yes"]).exits(0);
        assert!(ran.stdout.contains("sets:"), "{ran:?}");
    }
    machine.write("project/.turnproof.toml", policies[0]);
    machine.stop(&done(machine.turns("s")));
    assert!(!machine.root.join("ran").exists());
}

#[test]
fn a_no_in_the_main_working_tree_holds_in_the_others() {
    let is_refused = |say_no: fn(&Machine)| {
        let machine = Machine::new();
        machine.sh("git init -q; mkdir web; touch web/a; git add .; git commit -qm a; git worktree add -q ../tree");
        say_no(&machine);
        machine.stop(&done(Turns::new("s", machine.root.join("tree/web").to_str().unwrap())));
        machine.rows("assessment")[0]["refused"]["jev"] == true
    };
    assert!(!is_refused(|_| ()));
    assert!(is_refused(|machine| drop(
        machine.write("project/.turnproof.toml", "[models]\nenabled = false")
    )));
    assert!(is_refused(|machine| drop(
        machine.write("project/web/.turnproof.toml", "jev.enabled = false")
    )));
    assert!(is_refused(|machine| drop(
        machine.run(&["install", "claude-code", "--project", "--no-jev"]).exits(0)
    )));
}

#[test]
fn two_hooks_run_a_check_once() {
    let machine = Machine::new();
    machine.write("home/.turnproof/policy.toml", "[checks.mine]\nrun = 'echo x >> ../runs; false'");
    let payload = machine.payload(&done(machine.turns("s"))).to_string();
    let hooks = [(); 2].map(|()| start(&mut machine.command(&["hook", "claude-code"]), &payload));
    let replies = hooks.map(|hook| Ran::of(hook).reply());
    assert!(steer(replies.iter().find(|reply| !reply.is_null()).unwrap()).contains("checks.mine"));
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
