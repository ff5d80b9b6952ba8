//! What the shortcut and the judges have been worth.

use std::collections::BTreeMap;

use serde::Serialize;
use turnproof_verdict::Status;

use crate::opinions::{JudgeGrade, Setup, StatusLabel};
use crate::stats::{Measured, Rate, grouped, tally};
use crate::stop::{Graded, LoggedStop};

#[derive(Debug, Serialize)]
pub struct OpinionsReport {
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
    pub results: BTreeMap<JudgeGrade, usize>,
    pub self_graded: usize,
    /// Verdicts that cite words which are not in the record.
    pub misquotes: usize,
    /// Verdicts that a failed check overruled.
    pub overruled: usize,
}

type Labelled<'a> = (&'a LoggedStop, &'a StatusLabel);

impl OpinionsReport {
    pub fn new(stops: &[&LoggedStop]) -> Self {
        let labels = stops.iter().filter_map(|&stop| {
            let label = stop.later.model_status.as_deref()?;
            Some(((&label.setup, label.threshold.to_bits()), (stop, label)))
        });
        let grades = stops.iter().flat_map(|stop| &stop.later.model_verdicts);
        let grades = grades.map(|grade| ((&grade.judge, &grade.model, &grade.wording), grade));
        Self {
            status: grouped(labels).values().map(|stops| status(stops)).collect(),
            judges: grouped(grades).values().map(|grades| judge(grades)).collect(),
        }
    }
}

fn status(stops: &[Labelled<'_>]) -> StatusReport {
    let labels = || stops.iter().map(|(_, label)| label);
    let asked_jev = labels().filter(|label| label.jev.is_some());
    let shortcuts = stops.iter().filter(|(_, label)| label.takes_shortcut());

    let mut shadow = stops.to_vec();
    shadow.retain(|(_, label)| label.shadow && label.jev.is_some() && label.judge.is_some());
    let (mut agreed, mut disputed) = (Vec::new(), Vec::new());
    for (_, label) in &shadow {
        if let (Some(jev), Some(judge)) = (&label.jev, &label.judge)
            && jev.error.is_none()
            && judge.error.is_none()
        {
            agreed.push(jev.status == judge.status);
            disputed.extend(label.takes_shortcut().then_some(judge.status != Status::Complete));
        }
    }
    StatusReport {
        setup: stops[0].1.setup.clone(),
        threshold: stops[0].1.threshold,
        statuses: tally(labels().map(|label| label.status)),
        shortcut: Rate::among(asked_jev.map(|label| label.takes_shortcut())),
        shortcut_errors: super::by_label(shortcuts.map(|&(stop, _)| (stop, stop.not_done()))),
        agreement: Rate::among(agreed),
        shortcut_disputed: Rate::among(disputed),
        combination: effort(&shadow, StatusLabel::clone),
        // Settled like the combination, so that a failed check counts for both.
        judge_alone: effort(&shadow, |label| StatusLabel { jev: None, ..label.clone() }.settled()),
    }
}

/// `settle` gives the label that one way to a status would have come to.
fn effort(stops: &[Labelled<'_>], settle: fn(&StatusLabel) -> StatusLabel) -> Option<Effort> {
    let settled: Vec<_> = stops.iter().map(|&(stop, label)| (stop, settle(label))).collect();
    let latency = Measured::new(settled.iter().map(|(_, label)| label.spent().0))?;
    let cost: Option<f64> = settled.iter().map(|(_, label)| label.spent().1).sum();
    let errors = settled.iter().map(|(stop, label)| {
        let wrong = |not_done| if not_done { Status::Complete } else { Status::Incomplete };
        (*stop, stop.not_done().map(|not_done| label.status == wrong(not_done)))
    });
    Some(Effort {
        median_ms: latency.median,
        p95_ms: latency.p95,
        usd_per_1000: cost.map(|cost| 1000.0 * cost / stops.len() as f64),
        errors: super::by_label(errors),
    })
}

fn judge(grades: &[&Graded]) -> JudgeReport {
    let count = |holds: fn(&Graded) -> bool| grades.iter().filter(|grade| holds(grade)).count();
    let Graded { judge, model, wording, .. } = grades[0].clone();
    JudgeReport {
        judge,
        model,
        wording,
        results: tally(grades.iter().map(|grade| grade.result)),
        self_graded: count(|grade| grade.self_graded),
        misquotes: count(|grade| grade.misquotes),
        overruled: count(|grade| grade.overruled),
    }
}
