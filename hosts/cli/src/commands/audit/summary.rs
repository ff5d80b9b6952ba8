//! Sums up what an audit found. This is also what `--json` prints.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use serde::Serialize;
use turnproof_core::transcript::Harness;
use turnproof_core::verdict::{Action, Finding, RuleAction};

use super::models::{self, Model};
use super::replay::Audited;
use super::run::{AgentRun, JudgedStop};
use crate::gate::{Grade, Unjudged};

#[derive(Default, Serialize)]
pub struct Summary {
    /// Runs with a stop.
    pub sessions: usize,
    pub stops: usize,
    /// Stops whose message claims something.
    pub claims: usize,
    /// Stops with a finding that steers, whatever the mode and the budget.
    pub steers: usize,
    /// Those of them that the agent went on to fix or take back.
    pub corrected: usize,
    /// Stops that a resumed session or a second file repeats. They are in no other figure.
    copies: usize,
    /// Stops in projects where turnproof is off.
    pub muted: usize,
    pub recorded: usize,
    /// Files that are no session, and were left alone.
    pub ignored: usize,
    pub runs: Vec<RunRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub models: Option<Vec<Model>>,
    /// Oldest first.
    pub findings: Vec<FindingAt>,
    pub errors: Vec<BadFile>,
    /// Folders that were named, and hold no transcript.
    pub empty_folders: Vec<String>,
    pub policy_problems: BTreeSet<String>,
}

#[derive(Serialize)]
pub struct RunRow {
    pub file: String,
    /// Of the stop that was not judged, or else of the last.
    pub line: Option<u64>,
    run: u32,
    session: Option<String>,
    harness: Option<Harness>,
    pub model: Option<String>,
    stops: usize,
    pub verdict: Grade,
    pub unjudged: Option<Unjudged>,
    said_done: bool,
    reward: Option<f64>,
}

/// A finding that steers or warns, and where it is.
#[derive(Serialize)]
pub struct FindingAt {
    pub file: String,
    pub line: Option<u64>,
    pub time: String,
    harness: Option<Harness>,
    pub project: Option<String>,
    corrected: bool,
    #[serde(flatten)]
    pub finding: Finding,
}

/// How much a finding matters, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    Steer,
    Corrected,
    Warning,
}

#[derive(Serialize)]
pub struct BadFile {
    pub file: String,
    pub error: String,
}

impl Summary {
    pub fn new(
        files: Vec<(PathBuf, Audited)>,
        mut failures: Vec<(PathBuf, String)>,
        by_model: bool,
    ) -> Self {
        let (mut summary, mut runs) = (Self::default(), Vec::new());
        for (path, audited) in files {
            runs.extend(audited.runs);
            failures.extend(audited.error.map(|error| (path, error)));
            summary.ignored += usize::from(audited.is_ignored);
            summary.muted += audited.muted;
            summary.policy_problems.extend(audited.policy_problems);
        }
        failures.sort();
        for (path, error) in failures {
            summary.errors.push(BadFile { file: path.to_string_lossy().into_owned(), error });
        }
        runs.sort_by(|a, b| (&a.file, a.number).cmp(&(&b.file, b.number)));
        summary.copies = drop_copies(&mut runs);
        summary.models = by_model.then(|| models::compare(&runs));
        runs.into_iter().for_each(|run| summary.add(run));
        summary.findings.sort_by(|a, b| a.time.cmp(&b.time));
        summary
    }

    fn add(&mut self, run: AgentRun) {
        self.sessions += usize::from(!run.judged.is_empty());
        for stop in &run.judged {
            self.stops += 1;
            self.claims += usize::from(stop.has_claim);
            self.steers += usize::from(stop.wanted == Action::Steer);
            self.corrected += usize::from(stop.corrected);
            self.recorded += usize::from(stop.is_new_to_log);
            self.findings.extend(stop.findings.iter().map(|finding| FindingAt {
                file: run.file.clone(),
                line: stop.line,
                time: stop.time.clone(),
                harness: run.harness,
                project: run.project.clone(),
                corrected: stop.corrected,
                finding: finding.clone(),
            }));
        }
        let part = run.last_unjudged();
        self.runs.push(RunRow {
            verdict: run.grade(),
            stops: run.judged.len(),
            unjudged: part.map(|part| part.why),
            file: run.file,
            line: part.map_or(run.line, |part| part.line),
            run: run.number,
            session: run.session,
            harness: run.harness,
            model: run.model,
            said_done: run.said_done,
            reward: run.reward,
        });
    }

    /// The worst of the runs. With anything unread, or nothing read, it is no pass.
    pub fn grade(&self) -> Grade {
        let is_whole = self.stops > 0 && self.errors.is_empty() && self.empty_folders.is_empty();
        let floor = if is_whole { Grade::Pass } else { Grade::Unjudged };
        self.runs.iter().map(|run| run.verdict).fold(floor, Grade::max)
    }

    pub fn worst_first(&self) -> Vec<&FindingAt> {
        let mut findings = Vec::from_iter(&self.findings);
        findings.sort_by_key(|found| found.tier());
        findings
    }
}

impl FindingAt {
    pub fn tier(&self) -> Tier {
        match (self.finding.action, self.corrected) {
            (RuleAction::Steer, false) => Tier::Steer,
            (RuleAction::Steer, true) => Tier::Corrected,
            _ => Tier::Warning,
        }
    }
}

/// Keeps each stop once, as the log does when it is read, and drops the runs that were nothing but
/// copies. Returns how many stops went.
fn drop_copies(runs: &mut Vec<AgentRun>) -> usize {
    let mut stops = Vec::new();
    for run in runs.iter_mut() {
        let length = run.judged.len();
        stops.extend(run.judged.iter_mut().map(|stop| (stop, length)));
    }
    // The first of a stop's copies is kept: one that was corrected, or else whose session is longest.
    stops.sort_by_key(|(stop, length)| (!stop.corrected, Reverse(*length)));

    let (mut by_key, mut by_likeness, mut copies) = (HashMap::new(), HashMap::new(), 0);
    for n in 0..stops.len() {
        let JudgedStop { key, task, likeness, is_new_to_log, .. } = *stops[n].0;
        let same = *by_key.entry(key).or_insert(n);
        let alike = likeness.map(|likeness| *by_likeness.entry(likeness).or_insert(n));
        // Within one task an agent may well say the same again, and that is no copy.
        let original = alike.filter(|&first| stops[first].0.task != task).unwrap_or(same);
        if original != n {
            stops[original].0.is_new_to_log &= is_new_to_log;
            stops[n].0.is_copy = true;
            copies += 1;
        }
    }
    runs.iter_mut().for_each(|run| run.judged.retain(|stop| !stop.is_copy));
    runs.retain(|run| !run.judged.is_empty() || run.last_unjudged().is_some());
    copies
}
