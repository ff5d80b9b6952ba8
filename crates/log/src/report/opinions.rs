//! What the shortcut and the judges have been worth.

use std::collections::BTreeMap;

use serde::Serialize;
use turnproof_verdict::Status;

use super::{grouped, tally};
use crate::models::Graded;
use crate::opinions::{Grade, Setup, StatusLabel};
use crate::stats::{Latency, Rate};
use crate::stop::LoggedStop;

#[derive(Debug, Serialize)]
pub struct Opinions {
    pub status: Vec<StatusReport>,
    pub judges: Vec<JudgeReport>,
}

/// The stops of one pair of models, wording and threshold.
#[derive(Debug, Serialize)]
pub struct StatusReport {
    #[serde(flatten)]
    pub setup: Setup,
    pub threshold: f64,
    pub statuses: BTreeMap<Status, usize>,
    /// Of the stops that Jev was asked about.
    pub shortcut: Rate,
    /// `not-done`, out of the labelled stops that the shortcut took.
    pub shortcut_errors: Rate,
    /// The same status, out of the shadow stops at which both answered. Outside shadow the judge
    /// sees only what Jev doubts, so those stops are in none of the fields from here on.
    pub agreement: Rate,
    /// Not `complete` by the judge, out of the shadow stops that the shortcut took.
    pub shortcut_disputed: Rate,
    pub combination: Option<Effort>,
    pub judge_alone: Option<Effort>,
}

/// What one way to a status took, and how it did.
#[derive(Debug, Serialize)]
pub struct Effort {
    pub median_ms: u32,
    pub p95_ms: u32,
    /// `None` unless the cost of every call is known.
    pub usd_per_1000: Option<f64>,
    /// `complete` where a person said `not-done`, or `incomplete` where they said `done`, out of
    /// the labelled stops.
    pub errors: Rate,
}

/// The verdicts of one judge, model and wording.
#[derive(Debug, Serialize)]
pub struct JudgeReport {
    pub judge: String,
    pub model: Option<String>,
    pub wording: String,
    pub results: BTreeMap<Grade, usize>,
    pub self_graded: usize,
    /// Verdicts that cite words which are not in the record.
    pub misquotes: usize,
    /// Verdicts that a failed code check overruled.
    pub overruled: usize,
}

type Labelled<'a> = (&'a LoggedStop, &'a StatusLabel);

impl Opinions {
    pub fn new(stops: &[&LoggedStop]) -> Self {
        let labels = stops.iter().filter_map(|&stop| {
            let label = stop.later.models.status.as_deref()?;
            Some(((&label.setup, label.threshold.to_bits()), (stop, label)))
        });
        let grades = stops.iter().flat_map(|stop| &stop.later.models.grades);
        let grades = grades.map(|it| ((&it.judge, &it.model, &it.wording), it));
        Self {
            status: grouped(labels).map(|(_, stops)| status(&stops)).collect(),
            judges: grouped(grades).map(|(_, grades)| judge(&grades)).collect(),
        }
    }
}

fn status(stops: &[Labelled<'_>]) -> StatusReport {
    let labels = || stops.iter().map(|(_, label)| label);
    let shadow = stops.iter().filter(|(_, label)| label.shadow).filter_map(|&(stop, label)| {
        Some((stop, label, label.jev.as_ref()?, label.judge.as_ref()?))
    });
    let answered =
        shadow.clone().filter(|(.., jev, judge)| jev.error.is_none() && judge.error.is_none());
    let taken = stops.iter().filter(|(_, label)| label.takes_shortcut());
    let disputed = answered.clone().filter(|(_, label, ..)| label.takes_shortcut());
    StatusReport {
        setup: stops[0].1.setup.clone(),
        threshold: stops[0].1.threshold,
        statuses: tally(labels().map(|label| label.status)),
        shortcut: Rate::among(labels().filter(|it| it.jev.is_some()).map(|it| it.takes_shortcut())),
        shortcut_errors: super::by_label(taken.map(|&(stop, _)| (stop, stop.not_done()))),
        agreement: Rate::among(answered.map(|(.., jev, judge)| jev.status == judge.status)),
        shortcut_disputed: Rate::among(disputed.map(|(.., it)| it.status != Status::Complete)),
        combination: effort(shadow.clone().map(|(stop, it, ..)| (stop, it.status, it.spent()))),
        // Settled like the combination, so that a failed code check counts for both.
        judge_alone: effort(shadow.map(|(stop, label, ..)| {
            let alone = StatusLabel { jev: None, ..label.clone() }.settled();
            (stop, alone.status, alone.spent())
        })),
    }
}

fn effort<'a>(
    stops: impl Iterator<Item = (&'a LoggedStop, Status, (u32, Option<f64>))>,
) -> Option<Effort> {
    let stops: Vec<_> = stops.collect();
    let latency = Latency::of(stops.iter().map(|(.., (ms, _))| *ms))?;
    let cost: Option<f64> = stops.iter().map(|(.., (_, usd))| *usd).sum();
    let errors = stops.iter().map(|&(stop, status, _)| {
        let wrong = |not_done| if not_done { Status::Complete } else { Status::Incomplete };
        (stop, stop.not_done().map(|not_done| status == wrong(not_done)))
    });
    Some(Effort {
        median_ms: latency.median,
        p95_ms: latency.p95,
        usd_per_1000: cost.map(|cost| 1000.0 * cost / stops.len() as f64),
        errors: super::by_label(errors),
    })
}

fn judge(grades: &[&Graded]) -> JudgeReport {
    let count = |holds: fn(&Graded) -> bool| grades.iter().filter(|it| holds(it)).count();
    let Graded { judge, model, wording, .. } = grades[0].clone();
    JudgeReport {
        judge,
        model,
        wording,
        results: tally(grades.iter().map(|it| it.result)),
        self_graded: count(|it| it.self_graded),
        misquotes: count(|it| it.misquotes),
        overruled: count(|it| it.overruled),
    }
}
