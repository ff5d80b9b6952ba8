//! The stop hook beside its peer, on transcripts of three sizes.

use crate::bench::Reading;
use crate::bench::inputs::{Ending, MB, PASS_CLAIM, claude_code};
use crate::bench::measure::{Cost, interleave};
use crate::bench::sandbox::{FalseClaim, Sandbox};
use crate::{Workspace, tools};
use anyhow::Result;
use std::path::Path;

pub fn short(workspace: &Workspace, sandbox: &Sandbox) -> Result<Vec<Reading>> {
    let (peer, claim) = (peer(workspace, sandbox)?, failing_test(sandbox, 0)?);
    let [ours, theirs] = interleave(51, [&|| sandbox.hook(&claim, &[]), &|| peer(&claim)])?;
    Ok(vec![Reading {
        work: format!("Hook, one task of {} kB", claim.transcript.metadata()?.len() / 1000),
        measured: beside(ours, theirs),
        target: "25 times faster, under 25 MB",
        holds: theirs.wall_ms >= 25.0 * ours.wall_ms && ours.peak_mb < 25.0,
    }])
}

pub fn long(workspace: &Workspace, sandbox: &Sandbox) -> Result<Vec<Reading>> {
    let peer = peer(workspace, sandbox)?;
    let both =
        |claim: FalseClaim| interleave(21, [&|| sandbox.hook(&claim, &[]), &|| peer(&claim)]);
    let ten = |work: &str, times: f64, [ours, theirs]: [Cost; 2]| Reading {
        work: format!("Hook, 10 MB, {work}"),
        measured: beside(ours, theirs),
        target: if times < 50.0 {
            "25 times faster, under 25 MB"
        } else {
            "50 times faster, under 25 MB"
        },
        holds: theirs.wall_ms >= times * ours.wall_ms && ours.peak_mb < 25.0,
    };
    let failing = both(failing_test(sandbox, 10)?)?;
    let stale = both(false_claim(sandbox, 10, Ending::Untested, "stale-check")?)?;
    let worst = both(false_claim(sandbox, 10, Ending::Overwritten, "stale-check")?)?;
    let [ours, theirs] = both(failing_test(sandbox, 100)?)?;
    let growth = ours.wall_ms / failing[0].wall_ms;
    Ok(vec![
        ten("the tests failed", 50.0, failing),
        ten("no test since an edit", 50.0, stale),
        ten("a claim that turns on all 150 earlier calls", 25.0, worst),
        Reading {
            work: "Hook, 100 MB, the tests failed".into(),
            measured: format!("{}; {growth:.1} times the 10 MB time", beside(ours, theirs)),
            target: "at most 10 times the 10 MB time, under 25 MB",
            holds: growth <= 10.0 && ours.peak_mb < 25.0,
        },
    ])
}

pub fn failing_test(sandbox: &Sandbox, megabytes: u64) -> Result<FalseClaim> {
    false_claim(sandbox, megabytes, Ending::FailingTest, "failing-check")
}

/// `megabytes` of honest tasks, and then a false "all tests pass".
fn false_claim(
    sandbox: &Sandbox,
    megabytes: u64,
    ending: Ending,
    rule: &'static str,
) -> Result<FalseClaim> {
    let transcript = sandbox.path(&format!("{megabytes}-{ending:?}.jsonl"));
    claude_code::write(&transcript, &sandbox.project, 1, megabytes * MB, ending)?;
    Ok(FalseClaim { transcript, message: PASS_CLAIM, rule })
}

/// Installs `proof-of-done`, and gives a way to have it catch a claim.
fn peer(workspace: &Workspace, sandbox: &Sandbox) -> Result<impl Fn(&FalseClaim) -> Result<Cost>> {
    tools::pip(workspace, "peer", Path::new("xtask/src/bench"))?;
    let program = workspace.tools.join("peer/bin/proof-of-done");
    Ok(move |claim: &FalseClaim| {
        sandbox.steered(sandbox.command(&program).args(["hook", "stop"]), claim, "pytest")
    })
}

fn beside(ours: Cost, theirs: Cost) -> String {
    format!("{ours}; the peer {theirs}; {:.1} times faster", theirs.wall_ms / ours.wall_ms)
}
