//! Asks Jev and the judge about each case, a few at a time.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use turnproof_core::log::{Body, Failure, Source, StatusLabel};
use turnproof_core::opinions::eval::{Case, Contender, Trial};
use turnproof_core::opinions::jev::Service;
use turnproof_core::opinions::judge::status;
use turnproof_core::opinions::{FollowUp, fix};
use turnproof_core::policy::{Endpoint, Policy, Refusals};
use turnproof_core::{VERSION, id};

use super::journal::Journal;
use crate::fetch::Fetcher;
use crate::home::Home;
use crate::terminal::{self, count, word};
use crate::{clock, jev};

/// After so many failures of one model in a row, the fault is not in the cases.
const PATIENCE: usize = 10;

/// The models that a run asks.
pub struct Models {
    jev: Option<(Service, jev::Key)>,
    judge: Option<Endpoint>,
    threshold: f64,
}

/// How many calls to each model failed, by the name of the error, with the first one's message.
type Failures = BTreeMap<(Source, String), (usize, String)>;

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
    pub fn journal(&self, home: &Home, cases: &[Case]) -> Journal {
        let service = self.jev.as_ref().map(|(service, _)| service);
        let wording = status::wording();
        let setup = serde_json::json!([VERSION, service, self.judge, self.threshold, wording]);
        Journal::of(home, &id::digest(&[&Case::digest_of(cases), &setup.to_string()]))
    }

    /// Every case `repeat` times, less what the journal already holds.
    pub fn ask(
        &self,
        cases: &[Case],
        repeat: u32,
        jobs: u32,
        journal: &Journal,
    ) -> Result<Vec<Trial>> {
        if self.jev.is_none() && self.judge.is_none() {
            return Ok(Vec::new());
        }
        let (mut trials, mut done) = (journal.read(), HashSet::new());
        trials.retain(|it| {
            it.case < cases.len() && it.round < repeat && done.insert((it.case, it.round))
        });
        if !trials.is_empty() {
            let kept = count(trials.len(), "answer");
            terminal::warning(&format!("resuming with {kept} kept. --fresh starts over"));
        }
        let all = (0..repeat).flat_map(|round| (0..cases.len()).map(move |case| (case, round)));
        let queue = Mutex::new(all.filter(|turn| !done.contains(turn)));
        let style = ProgressStyle::with_template("{bar:32.cyan/dim} {pos} of {len}, {eta} left")?;
        let progress = ProgressBar::new(cases.len() as u64 * u64::from(repeat))
            .with_style(style)
            .with_position(trials.len() as u64);

        // With no buffer, a worker starts on its next case only once its last has been taken.
        let (finished, results) = mpsc::sync_channel(0);
        let gathered = thread::scope(|scope| {
            for finished in vec![finished; jobs as usize] {
                let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
                scope.spawn(move || {
                    std::iter::from_fn(next).try_for_each(|(case, round)| {
                        let (label, failures) = self.ask_about(&cases[case]);
                        finished.send((Trial { case, round, label }, failures)).ok()
                    })
                });
            }
            gather(results, &mut trials, journal, &progress)
        });
        progress.finish_and_clear();
        for ((source, error), (times, message)) in gathered? {
            let (calls, advice) = (count(times, "call"), fix(&error).unwrap_or_default());
            terminal::warning(&format!("{}: {calls} failed ({message}). {advice}", word(source)));
        }
        Ok(trials)
    }

    fn ask_about(&self, case: &Case) -> (StatusLabel, Vec<Failure>) {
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

/// Returning drops `results`, which ends the workers.
fn gather(
    results: mpsc::Receiver<(Trial, Vec<Failure>)>,
    trials: &mut Vec<Trial>,
    journal: &Journal,
    progress: &ProgressBar,
) -> Result<Failures> {
    let (mut all, mut streaks) = (Failures::new(), BTreeMap::<Source, usize>::new());
    for (trial, failures) in results {
        // A failure may be the very outage that interrupts the run, so a resumed run asks again.
        if failures.is_empty() {
            journal.keep(&trial)?;
        }
        streaks.retain(|source, _| failures.iter().any(|failure| failure.source == *source));
        for Failure { source, error, message, .. } in failures {
            let streak = streaks.entry(source).or_default();
            *streak += 1;
            if *streak == PATIENCE {
                let (model, advice) = (word(source), fix(&error).unwrap_or_default());
                return Err(anyhow!(
                    "{model}: {PATIENCE} calls in a row failed ({message}). {advice} \
                     The answers so far are kept for the next run"
                ));
            }
            all.entry((source, error)).or_insert((0, message)).0 += 1;
        }
        trials.push(trial);
        progress.inc(1);
    }
    Ok(all)
}
