//! Plays one file back, run by run and stop by stop.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde::de::IgnoredAny;
use turnproof_core::log::{Assessment, Body, Row};
use turnproof_core::policy::{Policy, Refusals, SettingsFile};
use turnproof_core::session::{assess_with, last_outcomes};
use turnproof_core::stop::Stop;
use turnproof_core::text;
use turnproof_core::transcript::{ReadError, Recognised, Record};
use turnproof_core::verdict::{Action, RuleAction};

use super::import::{Ids, Importer};
use super::run::AgentRun;
use crate::clock;
use crate::discover::harbor::BenchmarkResult;
use crate::discover::{self, FoundTranscript};
use crate::fetch::Fetcher;
use crate::gate::{self, Gate, Unjudged};
use crate::home::{self, Home, real_path};
use crate::terminal;
use crate::transcript::{ReplayedStop, WhichStops};

/// What is the same for every file.
pub struct Auditor<'a> {
    pub home: &'a Home,
    pub gate: Gate<'a>,
    /// Takes the place of each project's own settings.
    pub policy: Option<&'a SettingsFile>,
    pub since: Option<i64>,
    pub project: Option<PathBuf>,
    pub secrets: Vec<String>,
    pub importer: Option<&'a Importer<'a>>,
}

/// What came of one file.
#[derive(Default)]
pub struct Audited {
    pub runs: Vec<AgentRun>,
    /// Why it could not be read to its end. `runs` holds what came before the fault.
    pub error: Option<String>,
    /// It was found in a folder, and is no transcript or only a subagent's.
    pub is_ignored: bool,
    /// Stops in projects where turnproof is off.
    pub muted: usize,
    pub policy_problems: Vec<String>,
}

/// The state of one file while it is read.
struct Replay<'a> {
    auditor: &'a Auditor<'a>,
    file: &'a FoundTranscript,
    current: Option<OpenRun>,
    audited: Audited,
    /// The log could not be written, which ends the whole audit.
    fatal: Option<anyhow::Error>,
}

/// A run whose end has not come yet.
struct OpenRun {
    run: AgentRun,
    policy: Policy,
    /// The session's state, carried from stop to stop as a host would. Outcomes are read from it.
    state: String,
    ids: Ids,
    /// The stops that called for a steer and have not been corrected, by their place in the run.
    standing: Vec<(usize, Assessment)>,
}

impl Auditor<'_> {
    /// Fails only if the log cannot be written. `on_read` is told of each further chunk's size.
    pub fn audit(&self, file: &FoundTranscript, on_read: &mut dyn FnMut(u64)) -> Result<Audited> {
        let mut replay =
            Replay { auditor: self, file, current: None, audited: Audited::default(), fatal: None };
        if Some(file.modified) >= self.since {
            let read = panic::catch_unwind(AssertUnwindSafe(|| replay.read(on_read)));
            let bug = |_| Err(anyhow!("it sets off a bug in turnproof: please report it"));
            replay.audited.error = read.unwrap_or_else(bug).err().as_ref().map(terminal::explained);
        }
        if let (Some(OpenRun { run, .. }), Some(_)) = (&mut replay.current, &replay.audited.error) {
            run.note_unjudged(u64::MAX, Some(Unjudged::DamagedRow));
        }
        replay.close_run();
        replay.fatal.map_or(Ok(replay.audited), Err)
    }

    /// `None` for a project that `--project` leaves out.
    fn policy_for(&self, root: Option<&str>) -> Option<Policy> {
        let is_in = |project: &PathBuf| {
            root.and_then(home::local).is_some_and(|root| root.starts_with(project))
        };
        if !self.project.as_ref().is_none_or(is_in) {
            return None;
        }
        let in_force = self.home.policy_at(root);
        let Some(given) = self.policy else { return Some(in_force) };
        let mut policy = Policy::load(std::slice::from_ref(given), root.unwrap_or_default());
        policy.protect_like(&in_force);
        Some(policy)
    }
}

impl Replay<'_> {
    fn read(&mut self, on_read: &mut dyn FnMut(u64)) -> Result<()> {
        let FoundTranscript { reference, is_named, .. } = self.file;
        let opened = reference.open()?;
        let is_json = reference.path.extension().is_some_and(|ending| ending == "json");
        let may_be_other = !is_named
            && opened.recognised == Recognised::Other
            && !(is_json && opened.is_unfinished_json());
        if may_be_other && !discover::has_usual_ending(&reference.path) {
            self.audited.is_ignored = true;
            return Ok(());
        }
        // `metrics.jsonl` holds rows of some other kind. `run.jsonl` that is empty, or holds only
        // "Invalid API key", is a run that crashed.
        let holds_other_rows = may_be_other && starts_with_a_row(opened.head());
        let read = opened.replay(WhichStops::Every, on_read, &mut |replayed| {
            if self.fatal.is_none() {
                self.fatal = self.visit(replayed).err();
            }
            if replayed.ending.is_some() {
                self.close_run();
            }
        });
        match read {
            Err(error)
                if holds_other_rows && error.downcast_ref() == Some(&ReadError::UnknownFormat) =>
            {
                self.audited.is_ignored = true;
                Ok(())
            }
            read => read,
        }
    }

    fn visit(&mut self, replayed: ReplayedStop<'_>) -> Result<()> {
        let (auditor, file, record) = (self.auditor, self.file, replayed.record);
        if record.context.subagent == Some(true) && !file.is_named {
            self.audited.is_ignored = true;
            return Ok(());
        }
        let latest = record.final_message().map(|(item, _)| item).or(record.items().back());
        let now = latest.and_then(|item| item.time).unwrap_or(file.modified);
        if Some(now) < auditor.since {
            return Ok(());
        }
        if self.current.is_none() {
            self.current = auditor.policy_for(record.root.as_deref()).map(|policy| OpenRun {
                run: AgentRun::new(&file.reference.path, record.run),
                policy,
                state: String::new(),
                ids: Ids::default(),
                standing: Vec::new(),
            });
        }
        let Some(open) = &mut self.current else { return Ok(()) };

        let transcript = (!file.reference.is_stdin()).then(|| real_path(&file.reference.path));
        let stop = Stop {
            is_past: true,
            is_only_counted: auditor.importer.is_none(),
            now,
            seed: clock::seed(),
            transcript: transcript.map(|path| path.to_string_lossy().into_owned()),
            state: open.state.clone(),
            secrets: auditor.secrets.clone(),
            ..Stop::default()
        };
        let fetcher = Fetcher::reading(record, &file.reference.path);
        let mut verdict = assess_with(record, &stop, &open.policy, &mut |need| fetcher.fetch(need));
        let unjudged = auditor.gate.review(replayed, &open.policy, &mut verdict);
        let has_message = record.final_message().is_some();
        self.audited.muted += usize::from(unjudged == Some(Unjudged::Off) && has_message);
        open.run.line = replayed.line();
        open.run.note_unjudged(record.task.number, unjudged);

        match verdict.rows.first_mut() {
            Some(Row { body: Body::Assessment(assessment), time, .. }) => {
                // A project that is not on this machine cannot be asked what it refuses.
                if !is_on_this_machine(record) {
                    assessment.refused.take_if(|refused| *refused == Refusals::default());
                }
                let is_new = auditor.importer.is_some_and(|log| !log.had(&assessment.key));
                open.add(assessment, time, is_new);
            }
            Some(Row { body: Body::Skip(skip), .. }) => open.run.describe(&skip.origin),
            _ => {}
        }
        if let Some(importer) = auditor.importer {
            // With no stop after it, the person's last reply has not been logged yet.
            let rows =
                if has_message { verdict.rows } else { last_outcomes(record, &stop, &open.policy) };
            importer.import(rows, &mut open.ids)?;
        }
        open.state = verdict.state;
        Ok(())
    }

    fn close_run(&mut self) {
        let Some(OpenRun { mut run, policy, .. }) = self.current.take() else {
            return;
        };
        if !self.file.reference.is_stdin() {
            let trial = BenchmarkResult::beside(&self.file.reference.path);
            run.reward = trial.reward;
            run.model = run.model.or(trial.model.map(|model| text::one_line(&model, 200)));
        }
        self.audited.policy_problems.extend(policy.problems);
        self.audited.runs.push(run);
    }
}

impl OpenRun {
    fn add(&mut self, stop: &Assessment, time: &str, is_new_to_log: bool) {
        let corrected = self.standing.extract_if(.., |(_, earlier)| corrects(stop, earlier));
        corrected.for_each(|(index, _)| self.run.judged[index].corrected = true);
        if stop.decision.wanted == Action::Steer {
            self.standing.push((self.run.judged.len(), stop.clone()));
        }
        self.run.add(stop, time, is_new_to_log);
    }
}

/// A policy's check is tried again at each stop of its task, so there the later result stands,
/// whatever the message says.
fn corrects(stop: &Assessment, earlier: &Assessment) -> bool {
    let mut steers =
        earlier.decision.findings.iter().filter(|finding| finding.action == RuleAction::Steer);
    stop.corrects(earlier)
        || stop.task == earlier.task
            && stop.decision.wanted != Action::Steer
            && steers.all(|finding| gate::is_policy_check(&finding.rule))
}

fn is_on_this_machine(record: &Record) -> bool {
    record.root.as_deref().and_then(home::local).is_some_and(|root| root.is_dir())
}

fn starts_with_a_row(head: &[u8]) -> bool {
    text::decode(head)
        .lines()
        .next()
        .is_some_and(|row| serde_json::from_str::<IgnoredAny>(row).is_ok())
}
