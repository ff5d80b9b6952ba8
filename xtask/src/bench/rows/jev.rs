//! The hook with a key, while a stand-in for Jev hangs or is down.

use super::hook::failing_test;
use crate::Workspace;
use crate::bench::Reading;
use crate::bench::measure::{Cost, interleave, time};
use crate::bench::sandbox::{FalseClaim, Sandbox};
use anyhow::{Result, ensure};
use std::cell::RefCell;
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

const HOME: &str = "with-a-key";
const ROUNDS: usize = 41;
/// Starting the background process is all that a key may cost.
const ALLOWANCE_MS: f64 = 2.0;
const PATIENCE: Duration = Duration::from_secs(130);

pub fn out_of_order(_: &Workspace, sandbox: &Sandbox) -> Result<Vec<Reading>> {
    let claim = failing_test(sandbox, 0)?;
    let (hanging, down) = (Service::new(Fault::Hangs), Service::new(Fault::HangsUp));
    let [keyless, hung, cut_off] = interleave(
        ROUNDS,
        [&|| sandbox.hook(&claim, &[]), &|| hanging.hook(sandbox, &claim), &|| {
            down.hook(sandbox, &claim)
        }],
    )?;
    // Each background process ends by logging its failure.
    wait_for("every request to be logged as failed", || {
        hanging.hang_up();
        down.hang_up();
        Ok(sandbox.log(HOME)?.matches(r#""source":"jev""#).count() == 2 * (ROUNDS + 1))
    })?;
    let [keyless, hung, cut_off] = [keyless, hung, cut_off].map(|cost| cost.wall_ms);
    Ok(vec![Reading {
        work: "Hook, Jev hanging or down".into(),
        measured: format!(
            "{} hanging, {} down; {} with no key",
            time(hung),
            time(cut_off),
            time(keyless)
        ),
        target: "no added wait: within 2 ms of no key",
        holds: hung.max(cut_off) <= keyless + ALLOWANCE_MS,
    }])
}

#[derive(PartialEq)]
enum Fault {
    Hangs,
    HangsUp,
}

struct Service {
    fault: Fault,
    /// One for each run, so that an earlier run's retry is not taken for this one's request.
    ports: RefCell<Vec<TcpListener>>,
    held: RefCell<Vec<TcpStream>>,
}

impl Service {
    fn new(fault: Fault) -> Self {
        Self { fault, ports: RefCell::default(), held: RefCell::default() }
    }

    fn hook(&self, sandbox: &Sandbox, claim: &FalseClaim) -> Result<Cost> {
        let port = TcpListener::bind("127.0.0.1:0")?;
        port.set_nonblocking(true)?;
        let url = format!("http://{}", port.local_addr()?);
        let home = sandbox.path(HOME);
        std::fs::create_dir_all(&home)?;
        std::fs::write(home.join("key"), "bench-key")?;
        let variables = [("TURNPROOF_HOME", &*home.to_string_lossy()), ("TYPESAFE_BASE_URL", &url)];
        let cost = sandbox.hook(claim, &variables)?;
        // This also keeps the background process from competing with the next run.
        wait_for("a request to Jev", || {
            let Ok((stream, _)) = port.accept() else { return Ok(false) };
            self.held.borrow_mut().extend((self.fault == Fault::Hangs).then_some(stream));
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

fn wait_for(what: &str, mut happened: impl FnMut() -> Result<bool>) -> Result<()> {
    let started = Instant::now();
    while !happened()? {
        ensure!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(2));
    }
    Ok(())
}
