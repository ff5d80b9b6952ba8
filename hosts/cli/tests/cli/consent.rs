//! What is kept, and what leaves the machine.

use serde_json::json;

use crate::support::server::Server;
use crate::support::{Machine, Tasks, eventually, mode, set_mode, start};

#[test]
fn output_that_is_evidence_of_nothing_is_not_kept() {
    let machine = Machine::new();
    let turns = machine.turns("s").prompt("Set it up.");
    let turns = turns.shell("cat .env", 0, "COLOUR=marmalade").shell("env", 0, "TASTE=marmalade");
    let turns = turns.shell("cat > notes <<EOF\nmarmalade\nEOF", 0, "").shell("ls", 0, "quince");
    machine.stop(&turns.say("There."));
    let log = machine.log_text();
    assert!(log.contains("quince") && !log.contains("marmalade"), "{log}");
}

#[test]
fn a_no_follows_the_session_out_of_its_project() {
    let machine = Machine::new();
    machine.write("project/.turnproof.toml", "[jev]\nenabled = false");
    let mut payload = machine.payload(&machine.turns("s").true_claim());
    payload["cwd"] = json!(machine.root.join("tmp"));
    machine.run_with(&["hook", "claude-code"], payload.to_string()).reply();
    assert_eq!(machine.rows("assessment")[0]["refused"]["jev"], true);
}

#[test]
fn the_row_remembers_a_no() {
    let models = Server::start(|asked| asked.jev(0.9));
    let machine = models.machine_with_jev("");
    let refused = machine.payload(&machine.turns("a").false_claim());
    machine.run_with(&["hook", "claude-code", "--no-jev"], refused.to_string()).reply();
    machine.stop(&machine.turns("b").true_claim());
    models.request(0);
    machine.ids("").iter().for_each(|id| machine.label(id, "done"));
    let ran = machine.exits(0, "eval run --labelled --only jev");
    assert!(ran.stderr.contains("left out 1 stop"), "{ran:?}");
    assert!(models.requests().iter().all(|asked| asked.mentions("Fix the tax")));
}

#[test]
#[cfg(target_os = "linux")]
fn the_review_pages_token_is_on_no_command_line() {
    let mut machine = Machine::new();
    let opener = machine.write("bin/xdg-open", "#!/bin/sh\necho \"$@\" > ../opened\n");
    set_mode(&opener, 0o755);
    machine.env("PATH", opener.parent().unwrap().to_str().unwrap());
    let mut review = start(&mut machine.command(&["review", "--open", "--port", "0"]), "");
    let given = || std::fs::read_to_string(machine.root.join("opened")).ok();
    let given = eventually("the browser", || given().filter(|line| line.ends_with('\n')));
    review.kill().unwrap();
    review.wait().unwrap();
    let page = std::path::Path::new(given.trim());
    assert_eq!(mode(page), 0o600);
    assert!(std::fs::read_to_string(page).unwrap().contains("url=http://127.0.0.1:"));
}
