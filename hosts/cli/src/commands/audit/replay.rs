//! Plays one transcript back, stop by stop.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use turnproof_core::log::{Assessment, Body, Row};
use turnproof_core::policy::{Policy, Refusals, SettingsFile};
use turnproof_core::session::{assess_with, last_outcomes};
use turnproof_core::stop::Stop;
use turnproof_core::transcript::Record;
use turnproof_core::verdict::Action;

use super::discover::Found;
use super::import::{Ids, Importer};
use super::summary::Summary;
use crate::fetch::Fetcher;
use crate::home::{self, Home, real_path};
use crate::{clock, transcript};

/// What is the same for every transcript.
pub struct Auditor<'a> {
    pub home: &'a Home,
    /// Takes the place of each project's own settings.
    pub policy: Option<&'a SettingsFile>,
    pub since: Option<i64>,
    pub project: Option<PathBuf>,
    pub secrets: Vec<String>,
    pub importer: Option<&'a Importer<'a>>,
}

/// One transcript on its way through.
struct Replay<'a> {
    auditor: &'a Auditor<'a>,
    file: &'a Found,
    /// Chosen at the first stop, when the project is known. `Some(None)` leaves the session out.
    policy: Option<Option<Policy>>,
    /// Carried from stop to stop as a host would, which is what yields outcomes.
    state: String,
    ids: Ids,
    /// The stops that called for a steer and have not been corrected, by their place in the summary.
    standing: Vec<(usize, Assessment)>,
    summary: Summary,
    /// The log could not be written, which ends the whole audit.
    fatal: Option<anyhow::Error>,
}

impl Auditor<'_> {
    /// A transcript that cannot be read is noted in the summary, with the stops before the fault.
    pub fn audit(&self, file: &Found) -> Result<Summary> {
        let mut replay = Replay {
            auditor: self,
            file,
            policy: None,
            state: String::new(),
            ids: Ids::default(),
            standing: Vec::new(),
            summary: Summary::default(),
            fatal: None,
        };
        let read = panic::catch_unwind(AssertUnwindSafe(|| replay.run()))
            .unwrap_or_else(|_| Err(anyhow!("it sets off a bug in turnproof: please report it")));
        if let Err(error) = read {
            replay.summary.fail(&file.path, format!("{error:#}"));
        }
        replay.summary.sessions = usize::from(replay.summary.has_stops());
        replay.fatal.map_or(Ok(replay.summary), Err)
    }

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
    fn run(&mut self) -> Result<()> {
        let mut session =
            transcript::replay(&self.file.path, None, &mut |record| self.stop(record))?;
        let record = session.record()?;
        ensure!(record.harness.is_some() || self.file.bytes == 0, transcript::NO_ROW);
        self.stop(record);
        if let (Some(Some(policy)), Some(importer)) = (&self.policy, self.auditor.importer) {
            let asked = record.items().back().and_then(|item| item.time);
            let stop = self.moment(asked.unwrap_or(self.file.modified));
            self.fatal = self
                .fatal
                .take()
                .or(importer.import(last_outcomes(record, &stop, policy), &mut self.ids).err());
        }
        Ok(())
    }

    fn moment(&self, now: i64) -> Stop {
        Stop {
            is_past: true,
            now,
            seed: clock::seed(),
            transcript: Some(real_path(&self.file.path).to_string_lossy().into_owned()),
            state: self.state.clone(),
            secrets: self.auditor.secrets.clone(),
            ..Stop::default()
        }
    }

    fn stop(&mut self, record: &Record) {
        let Some((message, _)) = record.final_message().filter(|_| self.fatal.is_none()) else {
            return;
        };
        let Self { auditor, file, .. } = *self;
        let now = message.time.unwrap_or(file.modified);
        if Some(now) < auditor.since {
            return;
        }
        let stop = self.moment(now);
        let policy = self.policy.get_or_insert_with(|| {
            let policy = auditor.policy_for(record.root.as_deref())?;
            self.summary.policy_problems.extend(policy.problems.iter().cloned());
            Some(policy)
        });
        let Some(policy) = policy else { return };

        let fetcher = Fetcher::reading(record, &file.path);
        let mut verdict = assess_with(record, &stop, policy, &mut |need| fetcher.fetch(need));
        // A project that is not on this machine cannot be asked what it refuses.
        if !record.root.as_deref().and_then(home::local).is_some_and(|root| root.is_dir())
            && let Some(Row { body: Body::Assessment(assessment), .. }) = verdict.rows.first_mut()
        {
            assessment.refused.take_if(|refused| *refused == Refusals::default());
        }
        self.summary.add(&file.path, &verdict);
        if let Some(stop) = verdict.assessment() {
            let corrected = self.standing.extract_if(.., |(_, earlier)| stop.corrects(earlier));
            corrected.for_each(|(n, _)| self.summary.mark_corrected(n));
            if stop.decision.wanted == Action::Steer {
                self.standing.push((self.summary.latest(), stop.clone()));
            }
        }
        self.state = verdict.state;
        match auditor.importer.map(|importer| importer.import(verdict.rows, &mut self.ids)) {
            Some(Ok(added)) => self.summary.recorded += usize::from(added),
            Some(Err(error)) => self.fatal = Some(error),
            None => {}
        }
    }
}
