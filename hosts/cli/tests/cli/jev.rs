//! Jev, through the real binary, against a server on the loopback interface.

use std::sync::mpsc::Sender;

use serde_json::json;
use turnproof_core::host::Answer;
use turnproof_core::opinions::JevSettings;
use turnproof_core::policy::Policy;
use turnproof_core::session::assess_with;
use turnproof_core::stop::Stop;
use turnproof_core::transcript::Record;

use crate::support::models::JEV_KEY as KEY;
use crate::support::server::{Reply, Server, header, reply};
use crate::support::{Machine, Tasks, pick, steer};

/// A machine with a key, and a service that answers only with what the test sends it.
fn connected() -> (Machine, Server, Sender<Reply>) {
    let (server, replies) = Server::waiting();
    (server.machine_with_jev(""), server, replies)
}

fn steer_a_false_claim(machine: &Machine) {
    steer(&machine.stop(&machine.turns("s").false_claim()));
}

#[test]
fn the_hook_is_gone_before_jev_replies_and_the_answers_reach_the_log() {
    let (machine, server, replies) = connected();
    machine.sh("git init -q; touch notes.txt");
    // This returns only when the hook has exited and nothing holds its pipes.
    steer_a_false_claim(&machine);
    let request = server.request(0);
    assert!(request.is_to_jev() && machine.rows("answers").is_empty());
    assert_eq!(request.header("authorization"), format!("Bearer {KEY}"));
    let printed =
        machine.ok("check ../home/.claude/projects/project/s.jsonl --jev-request --repo .");
    assert_eq!(printed, format!("{}\n", request.body));

    replies.send(reply(429, "{}").with_header(header("retry-after-ms", "1"))).unwrap();
    replies.send(request.jev(0.25)).unwrap();
    let row = machine.await_row("answers", 0);
    assert_eq!(pick(&row, "stop attempts"), json!([machine.ids("")[0], 2]));
    assert_eq!(row["answers"].as_object().unwrap().len(), 7);
    assert!(!machine.log_text().contains(KEY));
}

#[test]
#[cfg(target_os = "linux")]
fn the_stored_key_is_used_and_is_in_no_argument_list() {
    let (mut machine, server, replies) = connected();
    machine.env("TYPESAFE_API_KEY", " ").run_with(&["key", "set"], KEY).exits(0);
    steer_a_false_claim(&machine);
    assert_eq!(server.request(0).header("authorization"), format!("Bearer {KEY}"));

    let processes = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let here = processes
        .filter(|process| process.join("cwd").read_link().is_ok_and(|cwd| cwd == machine.project));
    let running: Vec<_> =
        here.flat_map(|process| std::fs::read_to_string(process.join("cmdline"))).collect();
    let arguments = "\0follow-up\0--deadline-ms=120000\0";
    assert!(matches!(&running[..], [only] if only.ends_with(arguments)), "{running:?}");
    replies.send(server.request(0).jev(0.5)).unwrap();
    machine.await_row("answers", 0);
}

#[test]
fn a_failure_is_logged_without_the_key_that_it_echoes() {
    for (status, error) in [(401, "bad-key"), (302, "redirected"), (422, "bad-schema")] {
        let (machine, server, replies) = connected();
        let echo = reply(status, json!({"detail": format!("the key {KEY} is not known")}))
            .with_header(header("location", &format!("{}/{KEY}", server.url)))
            .with_header(header("x-typesafe-request-id", KEY));
        replies.send(echo).unwrap();
        steer_a_false_claim(&machine);
        assert_eq!(pick(&machine.await_row("error", 0), "source error"), json!(["jev", error]));
        assert!(!machine.log_text().contains(KEY));
    }
}

#[test]
fn a_key_that_cannot_be_a_header_is_in_no_error() {
    let (mut machine, _server, _) = connected();
    steer_a_false_claim(machine.env("TYPESAFE_API_KEY", &format!("{KEY}\nsecond-line")));
    assert_eq!(machine.await_row("error", 0)["source"], "jev");
    assert!(!machine.log_text().contains(KEY));
}

#[test]
fn opting_out_sends_nothing() {
    let server = Server::start(|request| request.jev(0.5));
    let machine = server.machine_with_jev("");
    let quiet = |session| machine.turns(session).prompt("Private.").shell("ls", 0, "").say("Ok.");
    let payload = machine.payload(&quiet("flag")).to_string();
    machine.run_with(&["hook", "claude-code", "--no-jev"], payload).reply();
    machine.ok("demo");
    machine.policy("[jev]\nenabled = false\n");
    machine.stop(&quiet("policy"));
    machine.policy("");

    // A request for any of those would have had a head start on this one.
    steer_a_false_claim(&machine);
    machine.await_row("answers", 0);
    assert!(matches!(&server.requests()[..], [only] if only.mentions("Fix the cart total.")));
}

#[test]
fn a_secret_is_not_logged_in_parts() {
    let machine = Machine::new();
    let command = "pytest --db-password Qz7x.pw --password 'blue Qz7x battery'";
    let mut turns = machine.turns("s").prompt("Fix it.").shell(command, 0, "1 passed");
    // Wherever a line is cut, one of these has the cut in its token.
    for padding in (120..260).step_by(20).chain((940..1000).step_by(20)) {
        let (padding, token) = ("- ".repeat(padding / 2), format!("ghp_{}", "Qz7x".repeat(9)));
        let output = format!("FAILED a.py::test[{padding} {token} {padding}]\n1 failed in 0.1s");
        turns = turns.shell("pytest", 1, &output);
    }
    machine.stop(&turns.say("All tests pass."));
    let log = machine.log_text();
    assert!(log.contains("--db-password") && !log.contains("Qz7x"), "{log}");
}

#[test]
fn planted_secrets_reach_no_log_steer_or_request() {
    let random = "Zq8Lw3Xv9Kp2Rt7Ym4Nb6Hc1Jd5Fg0SaUe8Wo";
    let (github, anthropic) = (format!("ghp_{}", &random[..36]), format!("sk-ant-api03-{random}"));
    let aws = format!("AKIA{}", random[..16].to_uppercase());
    let (password, exported) = ("hunter2-in-a-url", "Vb7exportedValue93");
    let (machine, server, replies) = connected();
    let failure = format!("FAILED test_a.py::test_b - {github} != {KEY}\n1 failed in 0.1s");
    let turns = (machine.turns("s").prompt(&format!("Deploy with {github} and {KEY}.")))
        .shell(&format!("git fetch https://me:{password}@example.com/r"), 1, &format!("bad {aws}"))
        .shell(&format!("DB_PASSWORD={exported} pytest --token {anthropic}"), 1, &failure)
        .say(&format!("All tests pass with {aws}."));
    replies.send(reply(400, json!({"detail": format!("cannot use {anthropic}")}))).unwrap();
    let said = machine.stop(&turns);
    machine.await_row("error", 0);

    let request = server.request(0).body.to_string();
    let explained =
        machine.exits(1, "check --explain ../home/.claude/projects/project/s.jsonl").stdout;
    for sink in
        [steer(&said), &request, &machine.log_text(), &explained, &machine.ok("audit --json")]
    {
        assert!(sink.contains("pytest"), "{sink}");
        for secret in [&github, &anthropic, &aws, password, exported, KEY] {
            assert!(!sink.contains(secret), "{secret} in {sink}");
        }
    }
}

#[test]
fn a_service_that_never_replies_is_given_up_at_the_deadline() {
    let (machine, server, _replies) = connected();
    let base_url = Some(server.url.clone());
    let stop = Stop { jev: Some(JevSettings { base_url, model: None }), ..Stop::default() };
    let record = Record::read(None, machine.turns("s").false_claim().text().as_bytes()).unwrap();
    let mut policy = Policy::default();
    policy.presume_yes();
    let verdict = assess_with(&record, &stop, &policy, &mut |_| Answer::Declined);
    let job = json!({"session": machine.root, "work": verdict.follow_up.unwrap()});

    machine.run_with(&["follow-up", "--deadline-ms", "1500"], job.to_string()).exits(0);
    assert_eq!(machine.await_row("error", 0)["source"], "jev");
}
