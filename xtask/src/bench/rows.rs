//! The rows of the table. Every run's answer is checked, so that no program wins by skipping work.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use turnproof_transcript::{Event, Exit, Tool, Turns};

use super::Bench;
use super::measure::{self, Cost, compare, median};
use super::session::{Ending, NEW_FILE, Session};
use crate::plugin;

type Row = fn(&Bench<'_>) -> Result<()>;

/// `git` turns the project into a large repository, so it comes last.
pub const ALL: [(&str, Row); 4] =
    [("hook", hook), ("audit", audit), ("component", component), ("git", git)];

const MB: u64 = 1_000_000;

/// The stop hook beside the peer's, on transcripts of several sizes.
fn hook(bench: &Bench<'_>) -> Result<()> {
    for (work, megabytes, ending, rule, rounds) in [
        ("one task", 0, Ending::FailingTest, "failing-check", 51),
        // All the calls that a claim is held against are in 2 MB, and the peer has little else to read.
        ("2 MB, the tests failed", 2, Ending::FailingTest, "failing-check", 21),
        ("10 MB, the tests failed", 10, Ending::FailingTest, "failing-check", 21),
        ("10 MB, no test since an edit", 10, Ending::Untested, "stale-check", 21),
        ("100 MB, the tests failed", 100, Ending::FailingTest, "failing-check", 5),
    ] {
        let payload = false_claim(bench, megabytes, ending)?;
        let ours = || steer(bench, &bench.turnproof, "claude-code", &payload, rule);
        let theirs = || steer(bench, &bench.peer, "stop", &payload, "pytest");
        let [ours, theirs] = compare(rounds, [&ours, &theirs])?;
        let holds = theirs.ms >= 25.0 * ours.ms && ours.peak_mb < 25.0;
        let target = "25 times faster, under 25 MB";
        bench.report(&format!("Hook, {work}"), &beside_the_peer(ours, theirs), target, holds);
    }
    Ok(())
}

/// Writes `megabytes` of honest tasks and then a false claim. Returns the hook's payload.
fn false_claim(bench: &Bench<'_>, megabytes: u64, ending: Ending) -> Result<Value> {
    let path = bench.home.join(format!("{megabytes}-{ending:?}.jsonl"));
    let (_, last_task) = Session::new(1, &bench.project).write(&path, megabytes * MB, ending)?;
    Ok(last_task.payload(&path.to_string_lossy()))
}

/// Runs `program hook KIND`, which must send the agent back with a reason that holds `reason`.
fn steer(
    bench: &Bench<'_>,
    program: &Path,
    kind: &str,
    stop: &Value,
    reason: &str,
) -> Result<Cost> {
    // A hook steers a session only so often, so each run is a new one.
    bench.stops.update(|count| count + 1);
    let mut payload = stop.clone();
    payload["session_id"] = format!("session-{}", bench.stops.get()).into();
    let mut hook = bench.command(program);
    let (cost, output) = measure::run(hook.args(["hook", kind]), &payload.to_string())?;
    let reply: Value = serde_json::from_str(&output).unwrap_or_default();
    let steers = reply["decision"] == "block" && reply["reason"].to_string().contains(reason);
    ensure!(steers, "{program:?} should steer with `{reason}`, but printed `{output}`");
    Ok(cost)
}

fn beside_the_peer(ours: Cost, theirs: Cost) -> String {
    format!("{ours}; the peer {theirs}; {:.1} times faster", theirs.ms / ours.ms)
}

/// `audit` beside the peer's, on generated sessions and on any real ones.
fn audit(bench: &Bench<'_>) -> Result<()> {
    const SESSIONS: u64 = 50;
    let run = |program: &Path, flags: &[&str], folder: &Path| -> Result<(Cost, Value)> {
        let mut audit = bench.command(program);
        let (cost, output) = measure::run(audit.arg("audit").args(flags).arg(folder), "")?;
        Ok((cost, serde_json::from_str(&output)?))
    };
    let ours = |folder: &Path| run(&bench.turnproof, &["--json"], folder);
    let theirs = |folder: &Path| run(&bench.peer, &["--format", "json"], folder);
    let report = |work: String, ours: Cost, theirs: Cost| {
        let holds = theirs.ms >= 6.0 * ours.ms;
        bench.report(&work, &beside_the_peer(ours, theirs), "6 times faster", holds);
    };

    // The last stop of each session deserves a steer, and no other does.
    let (folder, mut stops) = (bench.workspace.sh.create_dir(bench.home.join("sessions"))?, 0);
    for seed in 0..SESSIONS {
        let mut session = Session::new(seed, &bench.project);
        session.is_wordy = true;
        stops +=
            session.write(&folder.join(format!("{seed}.jsonl")), 2 * MB, Ending::FailingTest)?.0;
    }
    let checked = |(cost, summary): (Cost, Value), field: &str, expected: u64| {
        ensure!(summary[field] == expected, "`{field}` should be {expected}: {summary}");
        Ok((cost, summary))
    };
    let our_run = || Ok(checked(checked(ours(&folder)?, "stops", stops)?, "steers", SESSIONS)?.0);
    let their_run = || Ok(checked(theirs(&folder)?, "stop_attempts", stops)?.0);
    let [our_cost, their_cost] = compare(3, [&our_run, &their_run])?;
    report(format!("`audit`, 50 wordy sessions of 2 MB with {stops} stops"), our_cost, their_cost);

    if let Some(folder) = &bench.real_sessions {
        // The peer is slow on a large folder, so each is timed once, on files that were just read.
        ours(folder)?;
        let ((our_cost, summary), (their_cost, their_summary)) = (ours(folder)?, theirs(folder)?);
        let work = format!(
            "`audit`, {} real sessions with {} stops ({} by the peer's count)",
            summary["sessions"], summary["stops"], their_summary["stop_attempts"]
        );
        report(work, our_cost, their_cost);
    }
    Ok(())
}

/// The dsh plugin and its component in Node, late in a long session and early in a short one.
fn component(bench: &Bench<'_>) -> Result<()> {
    plugin::bundle(bench.workspace)?;
    let [history, turns, times] = ["history", "turns", "times"].map(|name| bench.home.join(name));
    let (mut history_file, mut turns_file) = (File::create(&history)?, File::create(&turns)?);
    let mut session = Session::new(1, &bench.project);
    while history_file.metadata()?.len() < 10 * MB {
        history_file.write_all(script(&session.task(Ending::Honest)).as_bytes())?;
    }
    for _ in 0..101 {
        turns_file.write_all(script(&session.task(Ending::FailingTest)).as_bytes())?;
    }
    let player = bench.workspace.plugin.join("build/test/turn.bench.js");
    measure::run(bench.command("node").args([&player, &history, &turns, &times]), "")?;

    let times: BTreeMap<String, Vec<f64>> = serde_json::from_slice(&fs::read(times)?)?;
    let [short, long, resumed] = ["short", "long", "resumed"].map(|of| median(times[of].clone()));
    let size = bench.workspace.target.join("dist/turnproof.wasm").metadata()?.len();
    let measured = format!(
        "{long:.1} ms; {short:.1} ms in a short one. The first after a resume {resumed:.0} ms. \
         Component {size} bytes"
    );
    let work = "Component in Node, one more turn of a 10 MB session";
    bench.report(work, &measured, "within twice a short one's", long <= 2.0 * short);
    Ok(())
}

/// A task as one line of the steps that `hosts/node/test/turn.bench.ts` plays to the plugin.
fn script(task: &Turns) -> String {
    let next_events = task.entries.iter().skip(1).map(|entry| Some(&entry.event)).chain([None]);
    let steps = task.entries.iter().zip(next_events).filter_map(|(entry, next)| match (&entry.event, next) {
        (Event::Prompt { text, .. }, _) => Some(json!({"prompt": text})),
        (Event::Say { text, .. }, None) => Some(json!({"stop": text})),
        (Event::Call(call), Some(Event::Return(result))) => {
            let input = match &call.tool {
                Tool::Shell { command, .. } => json!({"command": command}),
                Tool::Read { path } => json!({"file_path": path}),
                Tool::Edit { changes } => {
                    let edit = &changes[0];
                    json!({"file_path": edit.path, "old_string": edit.old, "new_string": edit.new})
                }
                _ => json!({}),
            };
            let (tool, exit) = (call.name.to_lowercase(), u8::from(result.exit != Exit::Ok));
            Some(json!({"tool": tool, "input": input, "output": result.output, "exit": exit}))
        }
        _ => None,
    });
    format!("{}\n", steps.collect::<Value>())
}

/// A commit claim in a large repository, beside `git status`.
fn git(bench: &Bench<'_>) -> Result<()> {
    let (sh, project) = (&bench.workspace.sh, &bench.project);
    let git = |args: &str| measure::run(bench.command("git").args(args.split(' ')), "");
    for part in 0..2500 {
        let folder = sh.create_dir(project.join(format!("src/area_{}/part_{part}", part % 50)))?;
        for file in 0..40 {
            fs::write(folder.join(format!("unit_{part}_{file}.py")), format!("RANK = {file}\n"))?;
        }
    }
    git("init --quiet --initial-branch=main")?;
    git("add .")?;
    git("-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit --quiet -m Start")?;
    sh.write_file(project.join(NEW_FILE), "DUTY = 0\n")?;

    let payload = false_claim(bench, 0, Ending::ForgottenFile)?;
    let ours = || steer(bench, &bench.turnproof, "claude-code", &payload, "untracked-files");
    let status = || {
        let (cost, output) = git("status")?;
        ensure!(output.contains("src/depot/"), "git status missed the new file: {output}");
        Ok(cost)
    };
    let [ours, status] = compare(21, [&ours, &status])?;
    let (work, target) =
        ("Hook, a commit claim among 100,000 files", "no slower than `git status`");
    bench.report(work, &format!("{ours}; `git status` {status}"), target, ours.ms <= status.ms);
    Ok(())
}
