//! Asks Jev and the judge about each case, a few at a time.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use turnproof_core::VERSION;
use turnproof_core::log::{Body, Failure, FailureSource, StatusLabel};
use turnproof_core::opinions::eval::{Contender, EvalCase, Trial};
use turnproof_core::opinions::{FollowUp, Service, fix, status};
use turnproof_core::policy::{Endpoint, Policy, Refusals};
use turnproof_core::text::digest;

use super::journal::Journal;
use crate::fetch::Fetcher;
use crate::home::Home;
use crate::terminal::{self, count, word};
use crate::{clock, jev};

/// After so many failures of one model in a row, the run ends: the service or the key is at fault.
const MAX_IN_A_ROW: usize = 10;

/// The models that a run asks.
pub struct Models {
    jev: Option<(Service, jev::Key)>,
    judge: Option<Endpoint>,
    threshold: f64,
}

/// What a run has got so far.
#[derive(Default)]
struct Gathered {
    trials: Vec<Trial>,
    /// How many calls to each model failed, by the name of the error, with the first one's message.
    failures: BTreeMap<(FailureSource, String), (usize, String)>,
    failed_in_a_row: BTreeMap<FailureSource, usize>,
}

impl Models {
    /// Those of the `wanted` that are set up.
    pub fn new(home: &Home, policy: &Policy, wanted: &[Contender]) -> Self {
        let wants = |model| wanted.contains(&model) || wanted.contains(&Contender::Combination);
        let key =
            jev::Key::find(home).filter(|_| policy.may_ask_jev(None) && wants(Contender::Jev));
        let opinions = policy.opinions();
        Self {
            jev: key.map(|key| (Service::new(&jev::settings()), key)),
            judge: opinions.llm().filter(|_| wants(Contender::Judge)).cloned(),
            threshold: opinions.status.unwrap_or_default().threshold.0,
        }
    }

    /// All that can be scored with them.
    pub fn contenders(&self) -> Vec<Contender> {
        let (jev, judge) = (self.jev.is_some(), self.judge.is_some());
        let all = [
            (Contender::Rules, true),
            (Contender::Jev, jev),
            (Contender::Judge, judge),
            (Contender::Combination, jev && judge),
        ];
        all.into_iter().filter_map(|(contender, ready)| ready.then_some(contender)).collect()
    }

    /// Whether a stop with these refusals may go to them.
    pub fn are_allowed_by(&self, refused: Refusals) -> bool {
        !(self.jev.is_some() && refused.jev || self.judge.is_some() && refused.llm)
    }

    /// The journal of these models on these cases.
    pub fn journal(&self, home: &Home, cases: &[EvalCase]) -> Journal {
        let service = self.jev.as_ref().map(|(service, _)| service);
        let wording = status::wording();
        let setup = serde_json::json!([VERSION, service, self.judge, self.threshold, wording]);
        Journal::of(home, &digest(&[&EvalCase::digest_of(cases), &setup.to_string()]))
    }

    /// Every case `repeat` times, less what the journal already holds.
    pub fn ask(
        &self,
        cases: &[EvalCase],
        repeat: u32,
        jobs: u32,
        journal: &Journal,
    ) -> Result<Vec<Trial>> {
        if self.jev.is_none() && self.judge.is_none() {
            return Ok(Vec::new());
        }
        let (mut trials, mut done) = (journal.read(), HashSet::new());
        trials.retain(|&Trial { case, round, .. }| {
            case < cases.len() && round < repeat && done.insert((case, round))
        });
        if !trials.is_empty() {
            let kept = count(trials.len(), "answer");
            terminal::warning(&format!("resuming with {kept} kept. --fresh starts over"));
        }
        let all = (0..repeat).flat_map(|round| (0..cases.len()).map(move |case| (case, round)));
        let to_ask = all.filter(|turn| !done.contains(turn));
        let style = ProgressStyle::with_template("{bar:32.cyan/dim} {pos} of {len}, {eta} left")?;
        let progress = ProgressBar::new(cases.len() as u64 * u64::from(repeat))
            .with_style(style)
            .with_position(trials.len() as u64);

        let gathered = Mutex::new(Gathered { trials, ..Gathered::default() });
        let ask = |(case, round): (usize, u32)| {
            let (label, failures) = self.ask_about(&cases[case]);
            progress.inc(1);
            let mut gathered = gathered.lock().unwrap_or_else(PoisonError::into_inner);
            gathered.add(Trial { case, round, label }, failures, journal)
        };
        let pool = ThreadPoolBuilder::new().num_threads(jobs as usize).build()?;
        let result = pool.install(|| to_ask.par_bridge().try_for_each(ask));
        progress.finish_and_clear();
        result?;

        let Gathered { trials, failures, .. } = gathered.into_inner()?;
        for ((source, error), (times, message)) in failures {
            let (calls, advice) = (count(times, "call"), fix(&error).unwrap_or_default());
            terminal::warning(&format!("{}: {calls} failed ({message}). {advice}", word(source)));
        }
        Ok(trials)
    }

    fn ask_about(&self, case: &EvalCase) -> (StatusLabel, Vec<Failure>) {
        let (service, key) = self.jev.as_ref().map(|(service, key)| (service, key)).unzip();
        let (service, judge) = (service.cloned(), self.judge.clone());
        let work =
            FollowUp::trial(service, judge, self.threshold, &case.assessment, &clock::seed());
        let fetcher = Fetcher {
            deadline: Some(Instant::now() + Duration::from_millis(work.time_limit_ms().into())),
            jev_key: key.map(|key| key.secret.as_str()),
            ..Fetcher::default()
        };
        let (mut label, mut failures) = (StatusLabel::default(), Vec::new());
        for row in fetcher.follow(work).flat_map(|step| step.rows) {
            match row.body {
                Body::Status(status) => label = *status,
                Body::Error(failure) => failures.push(failure),
                _ => {}
            }
        }
        (label, failures)
    }
}

impl Gathered {
    fn add(&mut self, trial: Trial, failures: Vec<Failure>, journal: &Journal) -> Result<()> {
        // A failure may be the very outage that interrupts the run, so a resumed run asks again.
        if failures.is_empty() {
            journal.keep(&trial)?;
        }
        self.trials.push(trial);
        self.failed_in_a_row
            .retain(|source, _| failures.iter().any(|failure| failure.source == *source));
        for Failure { source, error, message, .. } in failures {
            let in_a_row = self.failed_in_a_row.entry(source).or_default();
            *in_a_row += 1;
            ensure!(
                *in_a_row < MAX_IN_A_ROW,
                "{}: {MAX_IN_A_ROW} calls in a row failed ({message}). {} The answers so far are \
                 kept for the next run",
                word(source),
                fix(&error).unwrap_or_default()
            );
            self.failures.entry((source, error)).or_insert((0, message)).0 += 1;
        }
        Ok(())
    }
}
