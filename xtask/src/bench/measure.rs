//! What a whole process costs.

use std::fmt;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub ms: f64,
    /// Linux starts a child's peak at its parent's, so the bench itself has to hold little.
    pub peak_mb: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = usize::from(self.ms < 100.0);
        write!(out, "{:.decimals$} ms, {:.0} MB", self.ms, self.peak_mb)
    }
}

/// Runs a command as a harness runs a hook: until it has ended and its output is closed.
pub fn run(command: &mut Command, input: &str) -> Result<(Cost, String)> {
    let started = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().expect("it is piped").write_all(input.as_bytes())?;
    let mut output = String::new();
    child.stdout.take().expect("it is piped").read_to_string(&mut output)?;
    let ended = child.wait4()?;
    let ms = started.elapsed().as_secs_f64() * 1e3;
    ensure!(ended.status.success(), "{command:?} failed: {output}");
    Ok((Cost { ms, peak_mb: ended.rusage.maxrss as f64 / 1e6 }, output))
}

/// Runs two contenders in turn, so that a busy moment slows them alike, after one round that warms
/// the caches. Gives each one's median time and highest peak.
pub fn compare(rounds: usize, [ours, theirs]: [&dyn Fn() -> Result<Cost>; 2]) -> Result<[Cost; 2]> {
    let costs = (0..=rounds).map(|_| Ok([ours()?, theirs()?])).collect::<Result<Vec<_>>>()?;
    Ok([0, 1].map(|contender| Cost {
        ms: median(costs[1..].iter().map(|round| round[contender].ms).collect()),
        peak_mb: costs[1..].iter().map(|round| round[contender].peak_mb).fold(0.0, f64::max),
    }))
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
