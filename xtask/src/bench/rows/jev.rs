//! The hook with a key, while a stand-in for Jev answers, hangs or is down.

use super::hook::failing_test;
use crate::Workspace;
use crate::bench::Reading;
use crate::bench::measure::{Cost, interleave, time};
use crate::bench::sandbox::{FalseClaim, Sandbox};
use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

const ROUNDS: usize = 41;
/// What medians of the same work differ by.
const NOISE_MS: f64 = 1.0;
const PATIENCE: Duration = Duration::from_secs(130);

pub fn out_of_order(_: &Workspace, sandbox: &Sandbox) -> Result<Vec<Reading>> {
    let claim = failing_test(sandbox, 0)?;
    let [working, hanging, down] = [Does::Answer, Does::Hang, Does::HangUp].map(Service::new);
    let costs = interleave(
        ROUNDS,
        [
            &|| sandbox.hook(&claim, &[]),
            &|| working.hook(sandbox, &claim),
            &|| hanging.hook(sandbox, &claim),
            &|| down.hook(sandbox, &claim),
        ],
    )?;
    // Each background process ends by logging its failure.
    wait_for("every request to be logged as failed", || {
        hanging.hang_up();
        down.hang_up();
        Ok(sandbox.log()?.matches(r#""source":"jev""#).count() == 2 * (ROUNDS + 1))
    })?;
    ensure!(
        sandbox.log()?.matches(r#""kind":"answers""#).count() == ROUNDS + 1,
        "Jev was not heard"
    );
    let [keyless, answered, hung, cut_off] = costs.map(|cost| cost.wall_ms);
    Ok(vec![Reading {
        work: "Hook, Jev hanging or down".into(),
        measured: format!(
            "{} hanging, {} down; {} when it answers, {} with no key",
            time(hung),
            time(cut_off),
            time(answered),
            time(keyless)
        ),
        target: "no added wait: within 1 ms of when it answers",
        holds: hung.max(cut_off) <= answered + NOISE_MS,
    }])
}

#[derive(Clone, Copy)]
enum Does {
    Answer,
    Hang,
    HangUp,
}

struct Service {
    does: Does,
    /// One for each run, so that an earlier run's retry is not taken for this one's request.
    ports: RefCell<Vec<TcpListener>>,
    held: RefCell<Vec<TcpStream>>,
}

impl Service {
    fn new(does: Does) -> Self {
        Self { does, ports: RefCell::default(), held: RefCell::default() }
    }

    fn hook(&self, sandbox: &Sandbox, claim: &FalseClaim) -> Result<Cost> {
        let port = TcpListener::bind("127.0.0.1:0")?;
        port.set_nonblocking(true)?;
        let url = format!("http://{}", port.local_addr()?);
        let cost = sandbox
            .hook(claim, &[("TYPESAFE_API_KEY", "bench-key"), ("TYPESAFE_BASE_URL", &url)])?;
        // This also keeps the background process from competing with the next run.
        wait_for("a request to Jev", || {
            let Ok((stream, _)) = port.accept() else { return Ok(false) };
            match self.does {
                Does::Answer => answer(stream)?,
                Does::Hang => self.held.borrow_mut().push(stream),
                Does::HangUp => {}
            }
            Ok(true)
        })?;
        self.ports.borrow_mut().push(port);
        Ok(cost)
    }

    /// Closes every connection, the retries that are waiting included.
    fn hang_up(&self) {
        self.held.take();
        for port in self.ports.borrow().iter() {
            drop(port.accept());
        }
    }
}

/// Gives every question even odds.
fn answer(mut stream: TcpStream) -> Result<()> {
    stream.set_nonblocking(false)?;
    let mut request = BufReader::new(&stream);
    (&mut request).lines().map_while(Result::ok).find(String::is_empty);
    let request = Value::deserialize(&mut serde_json::Deserializer::from_reader(request))?;
    let questions = request["questions"].as_object().into_iter().flatten();
    let answers: Value =
        questions.map(|(name, _)| (name, json!({"type": "noul", "noul": 0.5}))).collect();
    let body = json!({"model": "scripted", "answers": answers}).to_string();
    Ok(write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())?)
}

fn wait_for(what: &str, mut happened: impl FnMut() -> Result<bool>) -> Result<()> {
    let started = Instant::now();
    while !happened()? {
        ensure!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(2));
    }
    Ok(())
}
