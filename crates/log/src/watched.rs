//! What the loop watch's rows add up to. They stand apart from stops, since a turn that spins
//! may never reach one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use turnproof_verdict::Action;

use crate::origin::Origin;
use crate::stop::LoggedStop;
use crate::watch_rows::{Alarm, Referral, StepAnswers};

/// One of the watch's rows, in brief.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watched {
    /// Its time, place, action and findings, in the form that a filter reads.
    pub as_stop: LoggedStop,
    pub(super) asked: Asked,
}

/// How often the watch spoke up, and what it asked.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct WatchReport {
    /// How often each condition came to hold.
    pub held: BTreeMap<String, usize>,
    pub notes: usize,
    pub warnings: usize,
    #[serde(flatten)]
    pub asked: Asked,
}

/// Steps that Jev answered about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    pub steps: usize,
    /// Unsure answers that the judge settled.
    pub judged: usize,
    /// Unsure answers that were left for a person.
    pub for_review: usize,
    /// Of the calls whose cost is known.
    pub cost_usd: f64,
}

impl Watched {
    pub(super) fn alarm(alarm: &Alarm, id: &str, time: i64) -> Self {
        let rules = alarm.findings.iter().map(|it| (it.rule.as_str().into(), it.action)).collect();
        let (action, wanted) = (alarm.action, alarm.wanted);
        let as_stop = LoggedStop { action, wanted, rules, ..placed(&alarm.origin, id, time) };
        Self { as_stop, asked: Asked::default() }
    }

    pub(super) fn step(answers: &StepAnswers, id: &str, time: i64) -> Self {
        let judged = answers.readings.iter().filter(|it| it.referred == Some(Referral::Judge));
        let costs = [answers.cost_usd, answers.judge.as_ref().and_then(|usage| usage.cost_usd)];
        let asked = Asked {
            steps: 1,
            judged: judged.count(),
            for_review: answers.for_review().count(),
            cost_usd: costs.into_iter().flatten().sum(),
        };
        Self { as_stop: placed(&answers.origin, id, time), asked }
    }
}

fn placed(origin: &Origin, id: &str, time: i64) -> LoggedStop {
    let [model, project] = [&origin.model, &origin.project].map(|it| it.as_deref().map(Into::into));
    LoggedStop {
        id: id.into(),
        time,
        harness: origin.harness,
        model,
        project,
        ..LoggedStop::default()
    }
}

impl WatchReport {
    /// `None` when there are no rows.
    pub fn new<'a>(rows: impl Iterator<Item = &'a Watched>) -> Option<Self> {
        let mut report = Self::default();
        for Watched { as_stop, asked } in rows {
            for (rule, _) in &as_stop.rules {
                *report.held.entry(rule.to_string()).or_default() += 1;
            }
            report.notes += usize::from(as_stop.action == Action::Steer);
            report.warnings += usize::from(as_stop.action == Action::Warn);
            report.asked.steps += asked.steps;
            report.asked.judged += asked.judged;
            report.asked.for_review += asked.for_review;
            report.asked.cost_usd += asked.cost_usd;
        }
        (report != Self::default()).then_some(report)
    }
}
