//! `export --otlp`, against a receiver that a script plays on the loopback interface.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::server::{Reply, Server, header, reply};
use crate::support::{Machine, Ran, Tasks, assert_has, to_lines};

/// With `--log`, an export has only stops, and no row about this machine.
const EXPORT: &str = "export --log copies.jsonl --otlp";

/// Gives the first request this answer, and accepts the rest.
fn failing_once(first: impl Fn() -> Reply + Send + Sync + 'static) -> Server {
    Server::start(move |request| if request.number == 0 { first() } else { accept() })
}

fn accept() -> Reply {
    reply(200, "{}")
}

#[track_caller]
fn export(code: i32, machine: &Machine, receiver: &Server, more: &str) -> Ran {
    machine.exits(code, &format!("{EXPORT} {} {more}", receiver.url))
}

/// The records of each request.
fn batches(receiver: &Server) -> Vec<Vec<Value>> {
    let bodies = receiver.requests().into_iter().map(|request| request.body);
    bodies
        .map(|body| {
            body["resourceLogs"][0]["scopeLogs"][0]["logRecords"].as_array().unwrap().clone()
        })
        .collect()
}

fn sizes(receiver: &Server) -> Vec<usize> {
    batches(receiver).iter().map(Vec::len).collect()
}

fn uids(records: &[Value]) -> Vec<String> {
    records.iter().map(|record| record["attributes"].to_string()).collect()
}

/// A machine with a log of so many stops, whose ids are `stop-000` and on.
fn machine_with(stops: usize) -> Machine {
    let machine = Machine::new();
    machine.stop(&machine.turns("s").true_claim());
    let mut row = machine.rows("assessment").remove(0);
    let copy = |number| {
        row["id"] = json!(format!("stop-{number:03}"));
        row.clone()
    };
    machine.write("project/copies.jsonl", to_lines((0..stops).map(copy)));
    machine
}

#[test]
fn a_receiver_gets_each_stop_once_however_often_the_export_is_tried() {
    let receiver = Server::start(|request| match request.number {
        0 => reply(503, ""),
        2 => reply(500, ""),
        _ => accept(),
    });
    let machine = machine_with(601);
    let export = |code| export(code, &machine, &receiver, "");
    assert_has(&export(2).stderr, ["sent 500 records"]);
    assert_has(&export(0).stdout, ["Sent 101 records"]);
    machine.label("stop-007", "done --log copies.jsonl");
    assert_has(&export(0).stdout, ["Sent 1 record."]);
    assert_eq!(export(0).stdout, "Sent 0 records. The receiver has all the rest.\n");

    assert_eq!(sizes(&receiver), [500, 500, 101, 101, 1]);
    let sent = batches(&receiver);
    assert_eq!(sent[4][0]["eventName"], "turnproof.stop.update");
    assert_eq!(HashSet::<String>::from_iter([uids(&sent[1]), uids(&sent[3])].concat()).len(), 601);
}

#[test]
fn a_machines_row_is_sent_again_only_when_it_has_changed() {
    let (receiver, machine) = (Server::start(|_| accept()), Machine::new());
    let export = format!("export --otlp {}", receiver.url);
    for line in [&export, &export, "off", &export] {
        machine.ok(line);
    }
    let events = batches(&receiver).concat().into_iter().map(|record| record["eventName"].clone());
    assert_eq!(Vec::from_iter(events), ["turnproof.machine", "turnproof.machine.update"]);
}

#[test]
fn only_an_acknowledgement_counts_as_delivery() {
    let machine = machine_with(2);
    for (status, kind, body, is_delivered) in [
        (200, "application/json", r#"{"partialSuccess":{}}"#, true),
        (200, "application/json", r#"{"partialSuccess":null,"newField":1}"#, true),
        (202, "application/json", "{}", true),
        (204, "text/plain", "", true),
        (200, "text/html", "<!doctype html><title>Sign in</title>", false),
        (200, "text/html", "", false),
        (200, "text/plain", "Please sign in.", false),
        (200, "application/json", r#"{"error":"no session"}"#, false),
        (200, "application/json", "[]", false),
        (200, "application/json", r#"{"partialSuccess":{"rejectedLogRecords":"some"}}"#, false),
        (302, "text/html", "", false),
    ] {
        let receiver =
            failing_once(move || reply(status, body).with_header(header("content-type", kind)));
        export(if is_delivered { 0 } else { 2 }, &machine, &receiver, "");
        export(0, &machine, &receiver, "");
        assert_eq!(sizes(&receiver).len(), if is_delivered { 1 } else { 2 }, "{status} {body}");
    }
}

#[test]
fn a_batch_that_is_rejected_whole_holds_up_no_other_and_waits_for_the_next_run() {
    for (status, body) in [
        (200, r#"{"partialSuccess":{"rejectedLogRecords":"2","errorMessage":"too old"}}"#),
        (200, r#"{"partial_success":{"rejected_log_records":2,"error_message":"too old"}}"#),
        (400, r#"{"code":3,"message":"too old"}"#),
    ] {
        let (receiver, mut machine) = (failing_once(move || reply(status, body)), machine_with(3));
        machine.env("OTEL_BLRP_MAX_EXPORT_BATCH_SIZE", "2");
        let said = export(2, &machine, &receiver, "").stderr;
        assert_has(&said, ["sent 1 record, and the receiver rejected 2: ", "too old"]);
        assert_has(&export(0, &machine, &receiver, "").stdout, ["Sent 2 records"]);
        assert_eq!(sizes(&receiver), [2, 1, 2]);
    }
}

#[test]
fn a_batch_that_is_rejected_in_part_is_reported_until_it_is_resent() {
    let receiver = failing_once(|| reply(200, r#"{"partialSuccess":{"rejectedLogRecords":1}}"#));
    let mut machine = machine_with(4);
    machine.env("OTEL_BLRP_MAX_EXPORT_BATCH_SIZE", "3");
    assert_has(&export(2, &machine, &receiver, "").stderr, ["sent 3 records"]);
    let again = export(0, &machine, &receiver, "");
    assert_eq!(again.stdout, "Sent 0 records.\n");
    assert_has(&again.stderr, ["may lack some of 3 records"]);

    let Ran { stdout, stderr, .. } = export(0, &machine, &receiver, "--resend=rejected");
    assert_eq!([stdout, stderr], ["Sent 3 records. The receiver has all the rest.\n", ""]);
    assert_eq!(sizes(&receiver), [3, 1, 3]);
    assert_eq!(batches(&receiver)[0], batches(&receiver)[2]);
}

#[test]
fn resending_all_repeats_each_stop_and_its_latest_update() {
    let (receiver, machine) = (Server::start(|_| accept()), machine_with(2));
    export(0, &machine, &receiver, "");
    machine.label("stop-001", "done --log copies.jsonl");
    export(0, &machine, &receiver, "");
    export(0, &machine, &receiver, "--resend=all");
    let sent = batches(&receiver);
    assert_eq!(uids(&sent[2]), uids(&sent[..2].concat()));
}

#[test]
fn a_warning_is_passed_on() {
    let body = r#"{"partialSuccess":{"errorMessage":"quota \u001b[31mnearly used"}}"#;
    let ran = export(0, &machine_with(1), &failing_once(move || reply(200, body)), "");
    assert_eq!(ran.stderr, "warning: the receiver says: quota nearly used\n");
}

#[test]
fn a_batch_that_is_too_large_is_halved() {
    let machine = machine_with(8);
    let receiver =
        Server::start(|request| if request.number < 2 { reply(413, "") } else { accept() });
    assert_has(&export(0, &machine, &receiver, "").stdout, ["Sent 8 records"]);
    assert_eq!(sizes(&receiver), [8, 4, 2, 2, 2, 2]);
    let said = export(2, &machine, &Server::start(|_| reply(413, "")), "").stderr;
    assert_has(&said, ["sent 0 records, and the receiver rejected 8"]);
}

#[test]
fn a_long_pause_ends_the_run_without_another_try() {
    let machine = machine_with(1);
    for pause in ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        let receiver =
            failing_once(move || reply(429, "").with_header(header("retry-after", pause)));
        assert_has(&export(2, &machine, &receiver, "").stderr, ["asks for a pause"]);
        assert_eq!(sizes(&receiver), [1]);
    }
}

#[test]
fn credentials_are_never_printed() {
    let mut machine = machine_with(1);
    machine.env("OTEL_EXPORTER_OTLP_HEADERS", "x-key=Team%20plain/words");
    for (status, body) in [
        (401, "unknown plain/wo..."),
        (500, "choked on plain/words at /?tenant=plain-tenant"),
        (400, r#"{"message":"who is plain\/words?"}"#),
        (200, r#"{"partialSuccess":{"errorMessage":"plain/words expires soon"}}"#),
    ] {
        let receiver = failing_once(move || reply(status, body));
        let url = format!("{}/v1/logs?tenant=plain-tenant", receiver.url);
        let said = machine.run(&["export", "--otlp", &url]).stderr;
        assert!(said.contains("the receiver") && !said.contains("plain"), "{said}");
    }
    let receiver = Server::start(|_| accept());
    for headers in ["a=1,X-Key: plain/words", "a=1,X-Key: plain/words=="] {
        let said =
            export(2, machine.env("OTEL_EXPORTER_OTLP_HEADERS", headers), &receiver, "").stderr;
        assert!(said.contains("HEADERS: entry 2 is not") && !said.contains("plain"), "{said}");
    }
    assert!(receiver.requests().is_empty());
}

#[test]
fn an_address_is_a_base_unless_it_is_the_one_for_logs() {
    let (receiver, mut machine) = (Server::start(|_| accept()), machine_with(1));
    let at = |path: &str| format!("{}{path}", receiver.url);
    machine.env("OTEL_EXPORTER_OTLP_ENDPOINT", &at("/base/")).ok(EXPORT);
    machine.env("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", &at("/exact")).ok(EXPORT);
    for path in ["", "/otlp", "/v2/logs"] {
        machine.ok(&format!("{EXPORT} {}", at(path)));
    }
    // The variables alone send nothing.
    machine.ok("export");
    let paths = Vec::from_iter(receiver.requests().into_iter().map(|request| request.path));
    assert_eq!(paths, ["/base/v1/logs", "/exact", "/v1/logs", "/otlp/v1/logs", "/v2/logs"]);
}

#[test]
fn the_standard_variables_shape_the_request() {
    let (receiver, mut machine) = (Server::start(|_| accept()), machine_with(1));
    machine
        .env("OTEL_EXPORTER_OTLP_HEADERS", "x-key=other")
        .env("OTEL_EXPORTER_OTLP_LOGS_HEADERS", "x-team=1, x-key = a%20b+c==,")
        .env("OTEL_EXPORTER_OTLP_COMPRESSION", "GZIP")
        .env("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
        .env("OTEL_EXPORTER_OTLP_TIMEOUT", "10s")
        .env("OTEL_RESOURCE_ATTRIBUTES", "service.name=other,team=a%2Cb")
        .env("OTEL_SERVICE_NAME", "shop");
    let said = export(0, &machine, &receiver, "").stderr;
    assert_has(&said, ["OTEL_EXPORTER_OTLP_TIMEOUT=10s is ignored"]);
    let request = receiver.request(0);
    assert_eq!([request.header("x-key"), request.header("content-encoding")], ["a b+c==", "gzip"]);
    let attributes = request.body["resourceLogs"][0]["resource"]["attributes"].as_array().unwrap();
    for (key, value) in [("service.name", "shop"), ("team", "a,b")] {
        assert!(
            attributes.contains(&json!({"key": key, "value": {"stringValue": value}})),
            "{key}"
        );
    }
}

#[test]
fn a_variable_that_forbids_or_cannot_work_sends_nothing() {
    let receiver = Server::start(|_| accept());
    for (name, value, code, words) in [
        ("OTEL_SDK_DISABLED", "True", 0, "Sent nothing"),
        ("OTEL_LOGS_EXPORTER", "none", 0, "Sent nothing"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "", 2, "give --otlp an address"),
        ("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", "/v1/logs", 2, "give an address such as"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", 2, "sends over HTTP"),
        ("OTEL_EXPORTER_OTLP_CERTIFICATE", "gone.pem", 2, "cannot read gone.pem"),
        ("OTEL_EXPORTER_OTLP_CLIENT_KEY", "key.pem", 2, "set both"),
        ("OTEL_RESOURCE_ATTRIBUTES", "team", 2, "entry 1 is not"),
    ] {
        let mut machine = machine_with(1);
        machine.env("OTEL_EXPORTER_OTLP_ENDPOINT", &receiver.url).env(name, value);
        let Ran { stdout, stderr, .. } = machine.exits(code, EXPORT);
        assert_has(&(stdout + &stderr), [words]);
    }
    assert!(receiver.requests().is_empty());
}
