//! What leaves the machine, from both kinds of host.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use host_tests::{Agent, Harness, Jev, JevReply, eventually, say};

use crate::{CLAIM_THEN_FIX, PROMPT, RUN_THE_TESTS};

in_both_hosts![
    an_exported_key_sends_nothing_until_the_person_says_yes,
    https_trusts_the_certificates_in_ssl_cert_file,
];

/// Passes TLS connections on to a plain port, and prints its own.
const TLS_FRONT: &str = "
const { CERT: cert, KEY: key, BEHIND } = process.env;
const front = require('node:tls').createServer({ cert, key }, (socket) =>
  socket.on('error', () => {}).pipe(require('node:net').connect(BEHIND, '127.0.0.1')).pipe(socket));
front.listen(0, '127.0.0.1', () => console.log(front.address().port));
";

fn an_exported_key_sends_nothing_until_the_person_says_yes(harness: &'static dyn Harness) {
    let jev = Jev::serve(&[JevReply::Answers(0.5)]);
    let script = [RUN_THE_TESTS, say("It fails."), RUN_THE_TESTS, say("It still fails.")];
    let mut agent = Agent::supervised(harness, &script);
    agent.sandbox.set("TYPESAFE_BASE_URL", jev.url());
    agent.sandbox.set("TYPESAFE_API_KEY", Agent::JEV_KEY);
    agent.prompt(PROMPT);
    agent.set_policy("jev.enabled = true");
    agent.resume("Once more.");
    eventually("the answers", || !agent.sandbox.log("answers").is_empty());
    assert!(jev.requests().iter().all(|request| request.body.to_string().contains("Once more.")));
}

fn https_trusts_the_certificates_in_ssl_cert_file(harness: &'static dyn Harness) {
    let jev = Jev::serve(&[JevReply::Answers(0.5)]);
    let mut agent = Agent::supervised(harness, &CLAIM_THEN_FIX);
    let own = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let mut front = agent.sandbox.command("node");
    front.env("CERT", own.cert.pem()).env("KEY", own.signing_key.serialize_pem());
    front.env("BEHIND", jev.url().rsplit(':').next().unwrap()).args(["-e", TLS_FRONT]);
    let mut front = front.stdout(Stdio::piped()).spawn().unwrap();
    let port = BufReader::new(front.stdout.take().unwrap()).lines().next().unwrap().unwrap();

    agent.connect(&jev);
    agent.sandbox.write_home("ca.pem", &own.cert.pem());
    agent.sandbox.set("SSL_CERT_FILE", agent.sandbox.home.join("ca.pem"));
    agent.sandbox.set("TYPESAFE_BASE_URL", format!("https://127.0.0.1:{port}"));
    agent.prompt(PROMPT);
    eventually("the answers", || !agent.sandbox.log("answers").is_empty());
    front.kill().unwrap();
    front.wait().unwrap();
}
