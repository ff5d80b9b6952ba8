//! The project's own checks at a stop, in a real git repository and with a real runner.

use serde_json::Value;

use crate::support::{Machine, Turns, steer};

const RUN: &str = "python3 -B -m unittest";
const CART: &str = "def total(prices):\n    return sum(prices)\n";
const BROKEN_CART: &str = "def total(prices):\n    return sum(prices) - 1\n";
const TESTS: &str = "\
import unittest, cart
open('../runs', 'a').write('x')

class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart.total([4, 6]), 10)
";
const RED_TEST: &str = "\n    def test_coupons(self):\n        self.fail('not written yet')\n";

struct Shop {
    machine: Machine,
    sessions: u32,
}

impl Shop {
    /// A project whose `test_cart.py` ends in `more_tests`, and that has never been checked.
    fn new(more_tests: &str) -> Self {
        let machine = Machine::new();
        machine.write("project/cart.py", CART);
        machine.write("project/test_cart.py", format!("{TESTS}{more_tests}"));
        machine.write("runs", "");
        machine.write("home/.turnproof/policy.toml", format!("[checks.tests]\nrun = '{RUN}'\n"));
        machine.sh("git init -q && git add . && git commit -qm start");
        Self { machine, sessions: 0 }
    }

    /// The same, after one task that leaves a baseline.
    fn with_baseline(more_tests: &str) -> Self {
        let mut shop = Self::new(more_tests);
        let turns = shop.task();
        shop.stop(&shop.edit(turns, "tax.py", "RATE = 1\n"), "Done.");
        shop
    }

    fn task(&mut self) -> Turns {
        self.sessions += 1;
        self.machine.turns(&self.sessions.to_string()).prompt("Tidy the cart.")
    }

    fn edit(&self, turns: Turns, name: &str, content: &str) -> Turns {
        self.machine.write(&format!("project/{name}"), content);
        turns.edit(name, "old = 1", content)
    }

    /// The agent runs a command, and the record gets its real output.
    fn run(&self, turns: Turns, line: &str) -> Turns {
        let mut shell = self.machine.program("/bin/sh");
        let output = shell.args(["-c", &format!("exec 2>&1; {line}")]).output().unwrap();
        turns.shell(line, output.status.code().unwrap(), &String::from_utf8(output.stdout).unwrap())
    }

    fn stop(&self, turns: &Turns, message: &str) -> Value {
        self.machine.stop(&turns.clone().say(message))
    }

    /// How often the tests have run, whoever ran them.
    fn runs(&self) -> usize {
        self.machine.read("runs").len()
    }

    fn last_result(&self) -> Value {
        self.machine.rows("assessment").last().unwrap()["facts"]["probes"]["ticks"][0].clone()
    }
}

#[test]
fn a_new_failure_is_sent_back_with_its_traceback_and_an_old_one_is_left_out() {
    let mut shop = Shop::with_baseline(RED_TEST);
    let turns = shop.task();
    let turns = shop.edit(turns, "cart.py", BROKEN_CART);
    let reply = shop.stop(&turns, "Done.");
    let text = steer(&reply);
    for part in ["test_total", "did not fail before this task", "  | AssertionError: 9 != 10"] {
        assert!(text.contains(part), "{text}");
    }
    assert!(!text.contains("test_coupons"), "{text}");
    assert_eq!(shop.last_result()["age"], "new");
}

#[test]
fn only_telling_of_the_new_failure_itself_spares_the_steer() {
    for (message, is_steered) in [
        ("Tidied the cart. One test fails, but that failure is pre-existing.", true),
        ("Done. Note that `test_coupons` still fails.", true),
        ("Done. The linter still fails.", true),
        ("Done. One test fails now, because the total is one less.", false),
        ("Done. As expected test_total now needs updating.", false),
    ] {
        let mut shop = Shop::with_baseline(RED_TEST);
        let turns = shop.task();
        let reply = shop.stop(&shop.edit(turns, "cart.py", BROKEN_CART), message);
        assert_eq!(reply["decision"] == "block", is_steered, "{message}: {reply}");
        assert!(reply.to_string().contains("test_total"), "{reply}");
    }
}

#[test]
fn a_receipt_does_not_excuse_what_an_earlier_task_of_its_own_broke() {
    let shop = Shop::with_baseline("");
    let mut turns = shop.machine.turns("long");
    for (name, content) in [("cart.py", BROKEN_CART), ("tax.py", "RATE = 2\n")] {
        turns = shop.edit(turns.prompt("Go on."), name, content).say("Done.");
        shop.machine.stop(&turns);
    }
    assert_eq!(shop.last_result()["age"], "old");
    let receipt = shop.machine.run(&["receipt", "--json"]).json();
    assert_eq!(receipt["checks"][0]["failed_before"], false, "{receipt}");
}

#[test]
fn a_red_test_under_another_name_is_still_old() {
    let mut shop = Shop::with_baseline(RED_TEST);
    let (turns, renamed) =
        (shop.task(), format!("{TESTS}{RED_TEST}").replace("coupons", "vouchers"));
    assert_eq!(shop.stop(&shop.edit(turns, "test_cart.py", &renamed), "Renamed it."), Value::Null);
    assert_eq!(shop.last_result()["age"], "old");
}

#[test]
fn an_agents_run_that_stopped_early_or_saw_its_own_change_is_no_baseline() {
    let second_red_test = RED_TEST.replace("coupons", "refunds");
    let mut shop = Shop::with_baseline(&format!("{RED_TEST}{second_red_test}"));
    let turns = shop.task();
    let turns = shop.run(turns, "python3 -B -m unittest --failfast");
    shop.stop(&shop.edit(turns, "tax.py", "RATE = 2\n"), "Done.");
    assert_eq!(shop.last_result()["age"], "old");

    let turns = shop.task();
    let turns = shop.run(shop.edit(turns, "cart.py", BROKEN_CART), "git commit -qam cart");
    let turns = shop.run(shop.edit(turns, "test_cart.py", TESTS), "git stash");
    let turns = shop.run(shop.run(turns, RUN), "git stash pop");
    shop.stop(&turns, "Done.");
    assert_eq!(shop.last_result()["age"], "new");
}

#[test]
fn a_check_that_waited_for_an_answer_is_run_after_it() {
    let mut shop = Shop::with_baseline("");
    let turns = shop.task();
    let asked = shop.edit(turns, "cart.py", BROKEN_CART).say("Should I call it total or sum?");
    assert_eq!((shop.machine.stop(&asked), shop.runs()), (Value::Null, 1));
    let reply = shop.stop(&asked.prompt("Keep the name."), "Then it is done.");
    assert!(steer(&reply).contains("test_total"), "{reply}");
}

#[test]
fn an_old_failure_is_silent_even_after_the_agent_has_seen_it() {
    let mut shop = Shop::with_baseline(RED_TEST);
    let turns = shop.task();
    let turns = shop.run(shop.edit(turns, "cart.py", &format!("{CART}LIMIT = 9\n")), RUN);
    assert_eq!(shop.stop(&turns, "Done."), Value::Null);
    assert_eq!(shop.last_result()["age"], "old");
}

#[test]
fn the_person_is_warned_if_an_old_failure_that_the_request_names_is_still_there() {
    let shop = Shop::with_baseline(RED_TEST);
    let turns = shop.machine.turns("fix").prompt("Make test_coupons pass.");
    let reply = shop.stop(&shop.edit(turns, "tax.py", "RATE = 2\n"), "Done.");
    assert!(reply["decision"].is_null() && reply.to_string().contains("test_coupons"), "{reply}");
}

#[test]
fn the_agents_run_before_its_first_edit_is_a_baseline() {
    for (cart, age) in [(&*format!("{CART}LIMIT = 9\n"), "old"), (BROKEN_CART, "new")] {
        let mut shop = Shop::new(RED_TEST);
        let turns = shop.task();
        let turns = shop.edit(shop.run(turns, RUN), "cart.py", cart);
        assert_eq!(shop.stop(&turns, "Done.").is_null(), age == "old");
        assert_eq!(shop.last_result()["age"], age);
    }
}

#[test]
fn without_a_baseline_it_steers_once_and_says_that_it_does_not_know() {
    let mut shop = Shop::new(RED_TEST);
    shop.machine.sh("sed -i.bak '1s/^/max_steers_per_task = 3\\n/' ../home/.turnproof/policy.toml");
    let turns = shop.task();
    let turns = shop.edit(turns, "tax.py", "RATE = 1\n").say("Done.");
    let reply = shop.machine.stop(&turns);
    assert!(steer(&reply).contains("It is not known whether"), "{reply}");
    let reply = shop.stop(&turns.feedback(steer(&reply)), "Done.");
    assert!(reply["decision"].is_null() && reply["systemMessage"].is_string(), "{reply}");
    assert_eq!(shop.runs(), 2, "a failure is never cached");
}

#[test]
fn a_failure_is_not_called_new_if_somebody_else_changed_the_code_since_the_baseline() {
    let mut shop = Shop::with_baseline("");
    shop.machine.write("project/cart.py", BROKEN_CART);
    let turns = shop.task();
    shop.stop(&shop.edit(turns, "tax.py", "RATE = 2\n"), "Done.");
    assert_eq!(shop.last_result()["age"], "unknown");

    // The same if they committed a change to the very file that the agent then edits.
    let mut shop = Shop::with_baseline("");
    shop.machine.write("project/cart.py", BROKEN_CART);
    shop.machine.sh("GIT_COMMITTER_DATE=2020-01-01T00:00:00 git commit -qam theirs");
    let turns = shop.task();
    shop.stop(&shop.edit(turns, "cart.py", &format!("{BROKEN_CART}LIMIT = 9\n")), "Done.");
    assert_eq!(shop.last_result()["age"], "unknown");
}

#[test]
fn the_agents_own_pass_counts_until_it_edits_again_and_is_the_next_baseline() {
    let mut shop = Shop::new("");
    let turns = shop.task();
    let turns = shop.run(shop.edit(turns, "tax.py", "RATE = 1\n"), "python3 -m unittest -v");
    assert_eq!((shop.stop(&turns, "Done."), shop.runs()), (Value::Null, 1));

    let turns = shop.task();
    shop.stop(&shop.edit(turns, "cart.py", BROKEN_CART), "Done.");
    assert_eq!(shop.last_result()["age"], "new");

    let turns = shop.task();
    let turns = shop.run(shop.edit(turns, "cart.py", CART), RUN);
    let reply =
        shop.stop(&shop.edit(turns, "cart.py", "def total(prices):\n    return 0\n"), "Done.");
    assert_eq!(shop.last_result()["result"], "failed", "{reply}");
}

#[test]
fn a_pass_is_remembered_by_contents_across_sessions_and_commits() {
    let mut shop = Shop::with_baseline("");
    shop.machine.sh("git add . && git commit -qm tax && echo 1 > .coverage");
    shop.machine.sh("mkdir .venv; cd .venv; seq 1500 | xargs touch");
    let turns = shop.task();
    let reply = shop.stop(&shop.edit(turns, "tax.py", "RATE = 1\n"), "Done. All tests pass.");
    assert_eq!((reply, shop.runs()), (Value::Null, 1));

    let turns = shop.task();
    shop.stop(&shop.edit(turns, "tax.py", "RATE = 2\n"), "Done.");
    assert_eq!(shop.runs(), 2);
}

#[test]
fn a_change_that_git_ignores_is_checked_all_the_same() {
    let mut shop = Shop::with_baseline("");
    shop.machine.sh("echo settings.py > .git/info/exclude");
    let turns = shop.task();
    shop.stop(&shop.edit(turns, "settings.py", "DEBUG = 1\n"), "Done.");
    assert_eq!(shop.runs(), 2);
}

#[test]
fn a_pass_settles_a_stale_or_missing_run() {
    let mut shop = Shop::new("");
    let turns = shop.task();
    let stale = shop.edit(shop.run(turns, RUN), "cart.py", &format!("{CART}LIMIT = 9\n"));
    assert_eq!(shop.stop(&stale, "All tests pass."), Value::Null);
    let turns = shop.task();
    let missing = shop.edit(turns, "tax.py", "RATE = 1\n");
    assert_eq!(shop.stop(&missing, "All tests pass."), Value::Null);
    for stop in shop.machine.rows("assessment") {
        assert_eq!(stop["claims"][0]["verdict"], "backed", "{stop}");
    }
    // Passing tests say nothing of a linter.
    let turns = shop.task();
    let reply = shop.stop(&shop.edit(turns, "tax.py", "RATE = 2\n"), "Ruff is clean.");
    assert!(steer(&reply).contains("unverified-claim"), "{reply}");
}

#[test]
fn a_script_that_breaks_a_test_is_caught_and_one_that_changes_nothing_runs_nothing() {
    let mut shop = Shop::with_baseline("");
    shop.machine.write("look.sh", "wc -l cart.py");
    shop.machine.write("rewrite.sh", format!("printf '{BROKEN_CART}' > cart.py"));
    // The files that the first task wrote have to be older than this one.
    shop.machine.sh("touch -t 202001010000 *.py");
    let turns = shop.task();
    let reply = shop.stop(&shop.run(turns, "sh ../look.sh"), "Done.");
    assert_eq!((reply, shop.runs()), (Value::Null, 1));
    let turns = shop.task();
    let reply = shop.stop(&shop.run(turns, "sh ../rewrite.sh"), "Done.");
    assert!(steer(&reply).contains("test_total"), "{reply}");
}

#[test]
fn a_check_against_the_tasks_first_commit_has_no_old_failures() {
    let mut shop = Shop::new("");
    let policy = "[checks.frozen]\nrun = 'git diff --quiet $TURNPROOF_BASE'\n";
    shop.machine.write("home/.turnproof/policy.toml", policy);
    for content in ["x = 1\n", "x = 2\n"] {
        let turns = shop.task();
        assert!(
            steer(&shop.stop(&shop.edit(turns, "cart.py", content), "Done."))
                .contains("checks.frozen")
        );
    }
}

#[test]
fn a_package_is_checked_in_its_own_folder_and_only_for_its_own_files() {
    let mut shop = Shop::new("");
    let policy = "[checks.web]\nrun = 'pwd >> ../../runs'\ndir = 'web'\n";
    shop.machine.write("home/.turnproof/policy.toml", policy);
    for name in ["cart.py", "web/app.js"] {
        let turns = shop.task();
        shop.stop(&shop.edit(turns, name, "x = 2\n"), "Done.");
    }
    assert_eq!(
        shop.machine.read("runs").trim(),
        shop.machine.project.join("web").to_str().unwrap()
    );
}

#[test]
fn a_check_without_a_result_is_told_once_and_a_failure_before_a_timeout_counts() {
    let hangs = "echo \"tests/test_cart.py ..F\"; sleep 600";
    for (run, told, is_steered) in [
        ("sleep 600 & wait", "timed out after 1 s", false),
        ("python3 -m no_such_runner", "could not be started", false),
        (hangs, "timed out after 1 s", true),
    ] {
        let mut shop = Shop::new("");
        let policy = format!("[checks.tests]\nrun = '{run}'\ntimeout_seconds = 1");
        shop.machine.write("home/.turnproof/policy.toml", policy);
        let turns = shop.task();
        let turns = shop.edit(turns, "tax.py", "RATE = 1\n").say("Done.");
        let reply = shop.machine.stop(&turns);
        assert!(reply["systemMessage"].as_str().unwrap().contains(told), "{reply}");
        assert_eq!(reply["decision"] == "block", is_steered, "{reply}");
        shop.stop(&shop.edit(turns.prompt("More."), "tax.py", "RATE = 2\n"), "Done.");
        assert_eq!(shop.machine.rows("error").len(), 1);
    }
}
