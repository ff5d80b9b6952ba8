//! The review page's server. `host-tests` drives the page itself, in a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value, json};

use crate::log::logged;
use crate::support::{Machine, start};

struct Server {
    child: Child,
    host: String,
    /// The token, between its slashes.
    root: String,
}

impl Server {
    fn start(machine: &Machine) -> Self {
        let mut child = start(&mut machine.command(&["review"]), "");
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let url = line.split_once("http://").unwrap().1;
        let (host, root) = url.split_at(url.find('/').unwrap());
        Self { child, host: host.to_owned(), root: root.to_owned() }
    }

    /// The status, the head and the body of the response.
    fn send(&self, request: &str, headers: &str, body: &str) -> (u16, String, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        let request =
            format!("{request} HTTP/1.1\r\n{headers}Content-Length: {length}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.to_owned(), body.to_owned())
    }

    fn get(&self, route: &str) -> Value {
        let (request, host) = (format!("GET {}api/{route}", self.root), self.own_host());
        self.send(&request, &host, "").2.parse().unwrap()
    }

    fn own_host(&self) -> String {
        format!("Host: {}\r\n", self.host)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn only_the_page_itself_is_served() {
    let (machine, [steer, _]) = logged();
    let server = Server::start(&machine);
    assert!(server.host.starts_with("127.0.0.1:"));
    let other_run = Server::start(&machine).root.clone();
    let (own, root) = (server.own_host(), &*server.root);
    let label = json!({"id": steer, "label": "done"}).to_string();
    let refused = [
        ("/", own.clone()),
        (&other_run, own.clone()),
        (root, String::new()),
        (root, own.replace("127.0.0.1", "site.example")),
        (root, format!("{own}Origin: http://site.example\r\n")),
        (root, format!("{own}Origin: http://127.0.0.1:1\r\n")),
        (root, format!("{own}Origin: null\r\n")),
    ];
    for (root, headers) in refused {
        assert_eq!(server.send(&format!("GET {root}"), &headers, "").0, 403, "{root} {headers}");
        assert_eq!(server.send(&format!("POST {root}api/label"), &headers, &label).0, 403);
    }
    assert_eq!(machine.rows("label").len(), 0);

    let (status, head, _) = server.send(&format!("GET {root}"), &own, "");
    assert!(status == 200 && head.contains("default-src 'none'"), "{head}");
    assert_eq!(server.send(&format!("GET {root}../key"), &own, "").0, 404);
    assert_eq!(server.send(&format!("POST {root}api/label"), &own, "{").0, 400);
    assert_eq!(server.send(&format!("POST {root}api/label"), &own, &label).0, 200);
    assert_eq!(machine.rows("label").len(), 1);
}

#[test]
fn a_change_replaces_only_what_the_page_has_seen_and_may_be_sent_twice() {
    let (machine, [steer, _]) = logged();
    let server = Server::start(&machine);
    let change = |mut change: Value| {
        change["id"] = json!(steer);
        let request = format!("POST {}api/label", server.root);
        let status = server.send(&request, &server.own_host(), &change.to_string()).0;
        let stop = server.get(&format!("stop?id={steer}"));
        json!([status, stop["label"], stop["note"]])
    };
    machine.run(&["label", &steer, "unsure", "--note=theirs"]).exits(0);
    let late = json!({"label": "done", "replaces_labels": [null]});
    assert_eq!(change(late), json!([400, "unsure", "theirs"]));
    let cleared = json!({"note": "", "replaces_notes": ["older"]});
    assert_eq!(change(cleared), json!([200, "unsure", "theirs"]));
    for _ in 0..2 {
        let both = json!({
            "label": "done", "replaces_labels": ["unsure"], "note": "mine", "replaces_notes": [""],
        });
        assert_eq!(change(both), json!([200, "done", "theirs\nmine"]));
    }
    let seen = json!({"note": "", "replaces_notes": ["theirs\nmine"]});
    assert_eq!(change(seen), json!([200, "done", null]));
}

#[test]
fn the_queue_puts_what_teaches_most_first_and_pages_through_the_rest() {
    let (machine, _) = logged();
    let pass = machine.rows("assessment").remove(1);
    let mut rows = String::new();
    for number in 0..60 {
        let mut stop = pass.clone();
        stop["id"] = json!(format!("stop-{number}"));
        let answers = json!({
            "schema": 1, "id": format!("answers-{number}"), "time": stop["time"], "kind": "answers",
            "stop": stop["id"],
            "answers": {"evidence_matches_claim": ([0.5, 0.1].get(number).unwrap_or(&0.9))},
        });
        rows += &format!("{stop}\n{answers}\n");
    }
    let server = Server::start(&machine);
    machine.write("home/.turnproof/log/later.jsonl", rows);

    let first = server.get("stops?queue=true");
    let interests = [0, 1, 2, 3].map(|n| &first["stops"][n]["interest"]);
    assert_eq!(interests, ["steer", "disagreement", "uncertain", "claim"]);
    let last = first["stops"][49]["id"].as_str().unwrap();
    machine.label(last, "done");
    let second = server.get(&format!("stops?queue=true&after={last}"));
    assert_eq!(second["stops"].as_array().unwrap().len(), 12);
    assert_eq!(json!([second["total"], second["labelled"], second["more"]]), json!([62, 1, false]));
    assert!(server.get("stops?since=whenever")["error"].as_str().unwrap().contains("give a date"));
}

#[test]
fn a_queue_with_pages_of_steers_lists_every_stop_once_and_in_order() {
    let (machine, _) = logged();
    let [steer, pass] = [0, 1].map(|n| machine.rows("assessment").remove(n));
    let mut rows = String::new();
    for number in 0..360 {
        let mut stop = if number % 3 == 0 { steer.clone() } else { pass.clone() };
        stop["id"] = json!(format!("stop-{number}"));
        rows += &format!("{stop}\n");
    }
    machine.write("home/.turnproof/log/later.jsonl", rows);

    let server = Server::start(&machine);
    let (mut listed, mut after) = (Vec::new(), String::new());
    for _ in 0..8 {
        let page = server.get(&format!("stops?queue=true{after}"));
        let ids = page["stops"].as_array().unwrap().iter().map(|stop| stop["id"].as_str().unwrap());
        listed.extend(ids.map(String::from));
        after = format!("&after={}", listed.last().unwrap());
    }
    let listed: Vec<u32> =
        listed.iter().filter_map(|id| id.strip_prefix("stop-")?.parse().ok()).collect();
    let (steers, passes): (Vec<u32>, Vec<u32>) = (0..360).rev().partition(|number| number % 3 == 0);
    assert_eq!(listed, [steers, passes].concat());
}

#[test]
fn an_exported_case_passes_only_while_the_rules_agree_with_its_label() {
    let (machine, [steer, pass]) = logged();
    let server = Server::start(&machine);
    for (id, label, code) in
        [(&steer, "not-done", 0), (&steer, "done", 1), (&pass, "done", 0), (&pass, "not-done", 1)]
    {
        machine.label(id, label);
        let case = server.get(&format!("case?id={id}"));
        machine.write("project/a.test (1).toml", case["toml"].as_str().unwrap());
        machine.run(&["policy", "test", "a.test (1).toml"]).exits(code);
    }
}

#[test]
fn every_logged_stops_case_reproduces_it() {
    let machine = Machine::new();
    let transcripts = crate::support::fixture("transcripts");
    machine.run(&["audit", "--record", transcripts.to_str().unwrap()]);
    // No step can say that a subagent's log was not at hand, or that the record is behind.
    let mut payload = machine.payload(&machine.turns("s").prompt("Fix it.").edit("a.py", "a", "b"));
    payload["last_assistant_message"] = json!("All tests pass.");
    machine.run_with(&["hook", "claude-code"], payload.to_string()).reply();

    let cases = machine.ok("log --case");
    assert!(cases.contains("\nsteps = ") && cases.contains("\nfacts = "));
    machine.write("project/all.toml", cases);
    let stops = machine.run(&["log", "--json"]).stdout.lines().count();
    let summary = machine.ok("policy test all.toml");
    assert!(stops > 50 && summary.ends_with(&format!("\n{stops} passed, 0 failed\n")), "{summary}");
}
