//! Jev, through the real binary, against a server on the loopback interface.

use serde_json::{Map, Value, json};
use tiny_http::{Header, Request, Response, Server};
use turnproof_core::host::Answer;
use turnproof_core::opinions::jev::JevSettings;
use turnproof_core::policy::Policy;
use turnproof_core::session::assess_with;
use turnproof_core::stop::Stop;
use turnproof_core::transcript::Record;

use crate::support::{Machine, PATIENCE, Tasks, Turns, eventually, steer};

const KEY: &str = "plain-words-of-no-known-shape";

/// A machine with a key, and a service that answers only when a test tells it to.
struct Rig {
    machine: Machine,
    server: Server,
    url: String,
}

/// A request that has arrived and not been answered.
struct Call {
    request: Request,
    body: String,
}

impl Rig {
    fn new() -> Self {
        let server = Server::http("127.0.0.1:0").unwrap();
        let url = format!("http://{}", server.server_addr());
        let mut machine = Machine::new();
        machine.env("TYPESAFE_BASE_URL", &url).env("TYPESAFE_API_KEY", KEY);
        machine.write("home/.turnproof/key", "an-older-key");
        Self { machine, server, url }
    }

    fn turns(&self) -> Turns {
        self.machine.turns("s").false_claim()
    }

    fn call(&self) -> Call {
        let mut request = self.server.recv_timeout(PATIENCE).unwrap().expect("no request came");
        let body = std::io::read_to_string(request.as_reader()).unwrap();
        Call { request, body }
    }

    /// The first row of this kind, once the background work has written it.
    fn row(&self, kind: &str) -> Value {
        eventually(kind, || {
            let log = self.machine.log_text();
            let mut rows = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            rows.find(|row| row["kind"] == kind)
        })
    }
}

impl Call {
    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    fn authorization(&self) -> String {
        let header = self.request.headers().iter().find(|it| it.field.equiv("authorization"));
        header.unwrap().value.to_string()
    }

    fn answer(self, noul: f64) {
        let asked = self.json();
        let names = asked["questions"].as_object().unwrap().keys();
        let answers: Map<_, _> =
            names.map(|name| (name.clone(), json!({"type": "noul", "noul": noul}))).collect();
        self.reply(200, &json!({"model": asked["model"], "answers": answers}).to_string(), &[]);
    }

    fn reply(self, status: u16, body: &str, headers: &[&str]) {
        let mut response = Response::from_string(body).with_status_code(status);
        headers.iter().for_each(|header| response.add_header(header.parse::<Header>().unwrap()));
        self.request.respond(response).unwrap();
    }
}

#[test]
fn the_hook_is_gone_before_jev_replies_and_the_answers_reach_the_log() {
    let rig = Rig::new();
    // This returns only when the hook has exited and nothing holds its pipes.
    steer(&rig.machine.stop(&rig.turns()));
    let call = rig.call();
    assert_eq!(call.request.url(), "/v1/systemone");
    assert_eq!(call.authorization(), format!("Bearer {KEY}"));
    assert_eq!(call.json()["questions"].as_object().unwrap().len(), 7);
    assert!(rig.machine.rows("answers").is_empty());

    call.answer(0.25);
    let row = rig.row("answers");
    assert_eq!(row["stop"], rig.row("assessment")["id"]);
    assert_eq!((row["answers"].as_object().unwrap().len(), &row["attempts"]), (7, &json!(1)));
    assert!(!rig.machine.log_text().contains(KEY));
}

#[test]
#[cfg(target_os = "linux")]
fn the_stored_key_is_used_and_is_in_no_argument_list() {
    let mut rig = Rig::new();
    rig.machine.env("TYPESAFE_API_KEY", " ");
    rig.machine.run_with(&["key", "set"], KEY).exits(0);
    rig.machine.stop(&rig.turns());
    let call = rig.call();
    assert_eq!(call.authorization(), format!("Bearer {KEY}"));

    let processes = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let in_project = |it: &std::path::PathBuf| {
        it.join("cwd").read_link().is_ok_and(|cwd| cwd == rig.machine.project)
    };
    let arguments = |process: std::path::PathBuf| std::fs::read_to_string(process.join("cmdline"));
    let running: Vec<_> = processes.filter(in_project).flat_map(arguments).collect();
    assert!(
        matches!(&running[..], [only] if only.ends_with("\0follow-up\0--deadline-ms=120000\0")),
        "{running:?}"
    );
    call.answer(0.5);
    rig.row("answers");
}

#[test]
fn a_busy_service_is_tried_again() {
    let rig = Rig::new();
    rig.machine.stop(&rig.turns());
    rig.call().reply(429, "{}", &["retry-after-ms: 1"]);
    rig.call().answer(0.5);
    assert_eq!(rig.row("answers")["attempts"], 2);
}

#[test]
fn a_failure_is_logged_without_the_key_that_it_echoes() {
    let echo = format!("{{\"detail\": \"the key {KEY} is not known\"}}");
    let cases = [(401, "bad-key"), (302, "redirected"), (422, "bad-schema")];
    for (status, error) in cases {
        let rig = Rig::new();
        steer(&rig.machine.stop(&rig.turns()));
        let headers =
            [format!("location: {}/{KEY}", rig.url), format!("x-typesafe-request-id: {KEY}")];
        rig.call().reply(status, &echo, &[&headers[0], &headers[1]]);
        let row = rig.row("error");
        assert_eq!([&row["source"], &row["error"]], ["jev", error]);
        assert!(!rig.machine.log_text().contains(KEY), "{row}");
    }
}

#[test]
fn a_key_that_cannot_be_a_header_is_in_no_error() {
    let mut rig = Rig::new();
    rig.machine.env("TYPESAFE_API_KEY", &format!("{KEY}\nsecond-line"));
    steer(&rig.machine.stop(&rig.turns()));
    assert_eq!(rig.row("error")["source"], "jev");
    assert!(!rig.machine.log_text().contains(KEY));
}

#[test]
fn opting_out_sends_nothing() {
    let rig = Rig::new();
    let quiet =
        |session| rig.machine.turns(session).prompt("Private.").shell("ls", 0, "").say("Ok.");
    let payload = rig.machine.payload(&quiet("flag")).to_string();
    rig.machine.run_with(&["hook", "claude-code", "--no-jev"], payload).reply();
    rig.machine.run(&["demo"]).exits(0);
    let policy = rig.machine.write("home/.turnproof/policy.toml", "[jev]\nenabled = false\n");
    rig.machine.stop(&quiet("policy"));
    std::fs::remove_file(policy).unwrap();

    // A request for any of those would have had a head start on this one.
    rig.machine.stop(&rig.turns());
    let call = rig.call();
    assert!(call.body.contains("Fix the cart total."), "{}", call.body);
    call.answer(0.5);
    rig.row("answers");
    assert!(rig.server.try_recv().unwrap().is_none());
}

#[test]
fn check_prints_the_very_request_that_the_hook_sends() {
    let rig = Rig::new();
    rig.machine.sh("git init -q; touch notes.txt");
    let turns = rig.turns();
    rig.machine.stop(&turns);
    let call = rig.call();
    let file = rig.machine.save(&turns);
    let printed =
        rig.machine.run(&["check", file.to_str().unwrap(), "--jev-request", "--repo", "."]);
    assert_eq!(printed.exits(0).stdout, format!("{}\n", call.body));
    call.answer(0.5);
    rig.row("answers");
}

#[test]
fn a_secret_is_not_logged_in_parts() {
    let machine = crate::support::Machine::new();
    let mut turns = machine.turns("s").prompt("Fix it.");
    turns =
        turns.shell("pytest --db-password Qz7x.pw --password 'blue Qz7x battery'", 0, "1 passed");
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
    let secrets = [
        format!("ghp_{}", &random[..36]),
        format!("sk-ant-api03-{random}"),
        format!("AKIA{}", random[..16].to_uppercase()),
        "hunter2-in-a-url".to_owned(),
        "Vb7exportedValue93".to_owned(),
        KEY.to_owned(),
    ];
    let [github, anthropic, aws, password, exported, key] = &secrets;
    let rig = Rig::new();
    let turns = (rig.machine.turns("s").prompt(&format!("Deploy with {github} and {key}.")))
        .shell(&format!("git fetch https://me:{password}@example.com/r"), 1, &format!("bad {aws}"))
        .shell(
            &format!("DB_PASSWORD={exported} pytest --token {anthropic}"),
            1,
            &format!("FAILED test_a.py::test_b - {github} != {key}\n1 failed in 0.1s"),
        )
        .say(&format!("All tests pass with {aws}."));
    let reply = rig.machine.stop(&turns);
    let call = rig.call();
    let request = call.body.clone();
    call.reply(400, &json!({"detail": format!("cannot use {anthropic}")}).to_string(), &[]);
    rig.row("error");

    let file = rig.machine.save(&turns);
    let explained =
        rig.machine.run(&["check", "--explain", file.to_str().unwrap()]).exits(1).stdout;
    let audited = rig.machine.run(&["audit", "--json"]).exits(0).stdout;
    for sink in [steer(&reply), &request, &rig.machine.log_text(), &explained, &audited] {
        assert!(sink.contains("pytest"), "{sink}");
        for secret in &secrets {
            assert!(!sink.contains(secret), "{secret} in {sink}");
        }
    }
}

#[test]
fn a_service_that_never_replies_is_given_up_at_the_deadline() {
    let rig = Rig::new();
    let base_url = Some(rig.url.clone());
    let stop = Stop { jev: Some(JevSettings { base_url, model: None }), ..Stop::default() };
    let record = Record::read(None, rig.turns().text().as_bytes()).unwrap();
    let mut policy = Policy::default();
    policy.presume_yes();
    let verdict = assess_with(&record, &stop, &policy, &mut |_| Answer::Declined);
    let job = json!({"session": rig.machine.root, "work": verdict.follow_up.unwrap()});

    rig.machine.run_with(&["follow-up", "--deadline-ms", "1500"], job.to_string()).exits(0);
    assert_eq!(rig.row("error")["source"], "jev");
}
