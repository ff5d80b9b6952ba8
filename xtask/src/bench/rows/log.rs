//! `log`, `report` and `review` on 500,000 stops, and on a tenth of them.

use super::audit::Archive;
use crate::Workspace;
use crate::bench::Reading;
use crate::bench::inputs::log::Sample;
use crate::bench::measure::{self, Cost, interleave, median, since, time};
use crate::bench::sandbox::Sandbox;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::cell::Cell;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

const STOPS: usize = 500_000;
const TARGET: &str = "at most 12 times the time of 50,000, under 500 MB";

pub fn half_a_million(_: &Workspace, sandbox: &Sandbox) -> Result<Vec<Reading>> {
    Archive::new(sandbox, 10, 200_000)?.audit(&["--record"])?;
    let mut sample = Sample::new(&sandbox.log(".turnproof")?)?;
    let (small, large) =
        (Log::new(sandbox, &mut sample, STOPS / 10)?, Log::new(sandbox, &mut sample, STOPS)?);
    let compare = |name: &str, run: &dyn Fn(&Log<'_>) -> Result<Cost>| -> Result<Reading> {
        let [tenth, whole] = interleave(3, [&|| run(&small), &|| run(&large)])?;
        let growth = whole.wall_ms / tenth.wall_ms;
        Ok(Reading {
            work: format!("`{name}`, 500,000 stops in {:.1} GB", large.bytes as f64 / 1e9),
            measured: format!("{whole}; {growth:.1} times the time of 50,000"),
            target: TARGET,
            holds: growth <= 12.0 && whole.peak_mb < 500.0,
        })
    };
    let mut readings = vec![
        compare("log", &|log| log.list())?,
        compare("report", &|log| log.report())?,
        compare("review", &|log| log.review())?,
    ];
    let [queue, stop, report] = large.answers_ms.get();
    readings.push(Reading {
        work: "The review page's requests, 500,000 stops".into(),
        measured: format!(
            "the queue {}, a stop {}, the report {}",
            time(queue),
            time(stop),
            time(report)
        ),
        target: "the queue and a stop within 100 ms, the report within 1 s",
        holds: queue.max(stop) <= 100.0 && report <= 1000.0,
    });
    let fifth = Log::new(sandbox, &mut sample, STOPS / 5)?;
    let [replay] = interleave(3, [&|| fifth.replay()])?;
    readings.push(Reading {
        work: "`policy replay`, 100,000 stops".into(),
        measured: replay.to_string(),
        target: "under 8 s",
        holds: replay.wall_ms < 8000.0,
    });
    Ok(readings)
}

struct Log<'a> {
    sandbox: &'a Sandbox,
    path: PathBuf,
    stops: usize,
    bytes: u64,
    /// How long the latest `review` took to serve the queue, a stop and the report.
    answers_ms: Cell<[f64; 3]>,
}

impl<'a> Log<'a> {
    fn new(sandbox: &'a Sandbox, sample: &mut Sample, at_least: usize) -> Result<Self> {
        let path = sandbox.path(&format!("{at_least}-stops.jsonl"));
        let stops = at_least.next_multiple_of(sample.stops);
        let bytes = sample.multiply(&path, stops)?;
        Ok(Self { sandbox, path, stops, bytes, answers_ms: Cell::default() })
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.turnproof(args);
        command.arg("--log").arg(&self.path);
        command
    }

    fn list(&self) -> Result<Cost> {
        let (cost, output) = measure::run(&mut self.command(&["log", "--json", "-n", "30"]), "")?;
        ensure!(output.lines().count() == 30, "`log` did not list 30 stops");
        Ok(cost)
    }

    fn report(&self) -> Result<Cost> {
        let (cost, output) = measure::run(&mut self.command(&["report", "--json"]), "")?;
        let report: Value = serde_json::from_str(&output)?;
        let (stops, skipped) = (&report["stops"], &report["skipped"]);
        let none_skipped = skipped.as_object().is_some_and(|all| all.values().all(|n| *n == 0));
        ensure!(
            *stops == self.stops && none_skipped,
            "`report` read {stops} and skipped {skipped}"
        );
        Ok(cost)
    }

    fn replay(&self) -> Result<Cost> {
        let rule = "[rules.untested]\nwhen = 'edits.size() > 0 && runs.size() == 0'";
        std::fs::write(self.sandbox.project.join("draft.toml"), rule)?;
        let mut replay = self.command(&["policy", "replay", "draft.toml", "--json"]);
        let (cost, output) = measure::run(&mut replay, "")?;
        let report: Value = serde_json::from_str(&output)?;
        ensure!(
            report["replayed"] == self.stops,
            "`policy replay` replayed {}",
            report["replayed"]
        );
        Ok(cost)
    }

    /// The time is that until the page is served.
    fn review(&self) -> Result<Cost> {
        let started = Instant::now();
        let mut server = self.command(&["review"]).stdout(Stdio::piped()).spawn()?;
        let ready_ms = self.browse(&mut server, started);
        server.kill()?;
        let (cost, _) = Cost::of(server, started)?;
        Ok(Cost { wall_ms: ready_ms?, ..cost })
    }

    fn browse(&self, server: &mut Child, started: Instant) -> Result<f64> {
        let mut greeting = String::new();
        BufReader::new(server.stdout.as_mut().expect("it is piped")).read_line(&mut greeting)?;
        let ready_ms = since(started);
        let (_, url) = greeting.trim().split_once("http://").context("`review` gave no address")?;
        let (queue_ms, queue) = get(url, "stops?queue=true")?;
        ensure!(queue["total"] == self.stops, "`review` holds {} stops", queue["total"]);
        let first = queue["stops"][0]["id"].as_str().context("the queue is empty")?;
        let (stop_ms, _) = get(url, &format!("stop?id={first}"))?;
        self.answers_ms.set([queue_ms, stop_ms, get(url, "report")?.0]);
        Ok(ready_ms)
    }
}

/// The median time of an answer from the page's API, and the answer.
fn get(url: &str, route: &str) -> Result<(f64, Value)> {
    let (host, base) = url.split_once('/').context("the address has no path")?;
    let request =
        format!("GET /{base}api/{route} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
    let (mut times, mut reply) = (Vec::new(), String::new());
    for _ in 0..5 {
        reply.clear();
        let started = Instant::now();
        let mut stream = TcpStream::connect(host)?;
        stream.write_all(request.as_bytes())?;
        stream.read_to_string(&mut reply)?;
        times.push(since(started));
    }
    let (head, body) = reply.split_once("\r\n\r\n").context("the reply has no body")?;
    ensure!(head.starts_with("HTTP/1.1 200"), "`review` refused {route}: {body}");
    Ok((median(times), serde_json::from_str(body)?))
}
