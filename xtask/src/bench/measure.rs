//! What a whole process costs.

use anyhow::{Result, ensure};
use std::fmt;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall_ms: f64,
    pub cpu_ms: f64,
    /// Linux starts a child's peak at its parent's, so the bench itself holds little.
    pub peak_mb: f64,
}

impl Cost {
    /// Waits for `child` to end. Also tells whether it succeeded.
    pub fn of(child: Child, started: Instant) -> Result<(Self, bool)> {
        let ended = child.wait4()?;
        let cost = Self {
            wall_ms: since(started),
            cpu_ms: (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3,
            peak_mb: ended.rusage.maxrss as f64 / 1e6,
        };
        Ok((cost, ended.status.success()))
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {:.0} MB", time(self.wall_ms), self.peak_mb)
    }
}

pub fn time(ms: f64) -> String {
    match ms {
        ..100.0 => format!("{ms:.1} ms"),
        ..1000.0 => format!("{ms:.0} ms"),
        _ => format!("{:.2} s", ms / 1e3),
    }
}

pub fn since(started: Instant) -> f64 {
    started.elapsed().as_secs_f64() * 1e3
}

/// Runs a command as a harness runs a hook: until it has ended and its output is closed.
pub fn run(command: &mut Command, input: &str) -> Result<(Cost, String)> {
    let started = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().expect("it is piped").write_all(input.as_bytes())?;
    let mut output = String::new();
    child.stdout.take().expect("it is piped").read_to_string(&mut output)?;
    let (cost, succeeded) = Cost::of(child, started)?;
    ensure!(succeeded, "{command:?} failed");
    Ok((cost, output))
}

/// Runs the contenders in turn, so that a busy moment slows them alike, after one round that warms
/// the caches. Gives each one's median times and highest peak.
pub fn interleave<const N: usize>(
    rounds: usize,
    contenders: [&dyn Fn() -> Result<Cost>; N],
) -> Result<[Cost; N]> {
    let mut costs = [const { Vec::new() }; N];
    for _ in 0..=rounds {
        for (contender, costs) in contenders.iter().zip(&mut costs) {
            costs.push(contender()?);
        }
    }
    Ok(costs.map(|costs| Cost {
        wall_ms: median(costs[1..].iter().map(|cost| cost.wall_ms)),
        cpu_ms: median(costs[1..].iter().map(|cost| cost.cpu_ms)),
        peak_mb: costs[1..].iter().map(|cost| cost.peak_mb).fold(0.0, f64::max),
    }))
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
