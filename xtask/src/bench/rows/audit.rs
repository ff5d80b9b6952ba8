//! `audit` on a gigabyte of transcripts, and on a tenth of it.

use crate::Workspace;
use crate::bench::Reading;
use crate::bench::inputs::{Ending, MB, claude_code};
use crate::bench::measure::{self, Cost, interleave};
use crate::bench::sandbox::Sandbox;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::fs;

pub fn gigabyte(_: &Workspace, sandbox: &Sandbox) -> Result<Vec<Reading>> {
    let (small, large) =
        (Archive::new(sandbox, 10, 10 * MB)?, Archive::new(sandbox, 100, 10 * MB)?);
    let [tenth, whole] = interleave(3, [&|| small.audit(&[]), &|| large.audit(&[])])?;
    let cores = whole.cpu_ms / whole.wall_ms;
    Ok(vec![Reading {
        work: format!("`audit`, 1 GB with {} stops", large.stops),
        measured: format!("{whole}, {cores:.2} cores busy; 100 MB {tenth}"),
        target: "at least 1.8 cores busy, at most 1.25 times the memory of 100 MB",
        holds: cores >= 1.8 && whole.peak_mb <= 1.25 * tenth.peak_mb,
    }])
}

/// A folder of sessions. The last stop of each deserves a steer, and no other does.
pub struct Archive<'a> {
    sandbox: &'a Sandbox,
    folder: std::path::PathBuf,
    sessions: u64,
    stops: u64,
}

impl<'a> Archive<'a> {
    pub fn new(sandbox: &'a Sandbox, sessions: u64, bytes_each: u64) -> Result<Self> {
        let folder = sandbox.path(&format!("{sessions}-sessions"));
        fs::create_dir(&folder)?;
        let write = |seed| {
            let file = folder.join(format!("{seed}.jsonl"));
            claude_code::write(&file, &sandbox.project, seed, bytes_each, Ending::FailingTest)
        };
        let stops = (0..sessions).map(write).sum::<Result<u64>>()?;
        Ok(Self { sandbox, folder, sessions, stops })
    }

    pub fn audit(&self, flags: &[&str]) -> Result<Cost> {
        let mut audit = self.sandbox.turnproof(&["audit", "--json"]);
        let (cost, output) = measure::run(audit.args(flags).arg(&self.folder), "")?;
        let summary: Value = serde_json::from_str(&output)?;
        let (stops, steers) = (&summary["stops"], &summary["steers"]);
        ensure!(
            *stops == self.stops && *steers == self.sessions,
            "audit found {stops} stops and {steers} steers, not {} and {}",
            self.stops,
            self.sessions
        );
        Ok(cost)
    }
}
