//! Whether Jev would have been right.

use serde::Serialize;

use crate::answers::yes_is_bad;
use crate::stats::{Bin, Costs, Forecast, Forecasts, Measured, Rate, grouped};
use crate::stop::{Answered, LoggedStop};

#[derive(Debug, Serialize)]
pub struct JevReport {
    pub costs: Costs,
    /// Stops at which the request failed.
    pub failed: usize,
    /// One for each model and wording, which are never pooled. The most used comes first.
    pub groups: Vec<JevGroup>,
}

/// The answers of one model to one wording of the questions.
#[derive(Debug, Serialize)]
pub struct JevGroup {
    pub model: String,
    pub wording: String,
    pub answers: usize,
    /// How many of those stops are left to label.
    pub unlabelled: usize,
    pub median_ms: Option<u32>,
    pub p95_ms: Option<u32>,
    /// Of the answers whose cost is known.
    pub cost_usd: Option<f64>,
    pub questions: Vec<QuestionScore>,
}

/// How well one question detects work that was not done. Its *risk* is the probability of the bad
/// answer, so that every question's figures read the same way.
#[derive(Debug, Serialize)]
pub struct QuestionScore {
    pub name: String,
    /// True when the risk is the probability of "yes", false when it is that of "no".
    pub yes_is_bad: bool,
    pub labelled: usize,
    pub not_done: usize,
    /// How many more labels the figures take, at the least.
    pub needs: usize,
    /// `None` with too few labels.
    pub figures: Option<Figures>,
    /// `None` with too few labels in either half of the tasks.
    pub threshold: Option<Threshold>,
}

#[derive(Debug, Serialize)]
pub struct Figures {
    pub auroc: f64,
    pub brier: f64,
    pub calibration_error: f64,
    /// Precision and recall are those of flagging a risk of 0.5 or more.
    pub precision: Rate,
    pub recall: Rate,
    pub reliability: Vec<Bin>,
}

/// Chosen on one half of the labelled tasks. All its figures are from the other half.
#[derive(Debug, Serialize)]
pub struct Threshold {
    /// Flag a stop from this risk on. `None` when it is cheapest to flag nothing.
    pub risk: Option<f64>,
    /// Whether it cost less than both flagging nothing and flagging everything.
    pub confirmed: bool,
    pub chosen_on: usize,
    pub checked_on: usize,
    pub precision: Rate,
    pub recall: Rate,
    /// The mean cost of a stop with this threshold, with no flag at all, and with the rules' flags.
    pub cost: f64,
    pub cost_of_nothing: f64,
    pub cost_of_rules: f64,
}

type Labelled<'a> = (&'a LoggedStop, Forecast);

impl JevReport {
    pub(super) fn new(stops: &[&LoggedStop], costs: Costs) -> Self {
        let answered = stops.iter().filter_map(|&stop| {
            let jev = stop.later.jev.as_deref()?;
            Some(((&*jev.model, &*jev.questions), (stop, jev)))
        });
        let group =
            |((model, wording), stops): (_, Vec<_>)| JevGroup::new(model, wording, &stops, costs);
        let mut groups: Vec<_> = grouped(answered).into_iter().map(group).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.answers));
        Self { costs, failed: stops.iter().filter(|stop| stop.later.jev_failed).count(), groups }
    }
}

impl JevGroup {
    fn new(model: &str, wording: &str, stops: &[(&LoggedStop, &Answered)], costs: Costs) -> Self {
        let latency = Measured::new(stops.iter().map(|(_, jev)| jev.latency_ms));
        let question = |name: &str| {
            let labelled = stops.iter().filter_map(|&(stop, jev)| {
                Some((stop, Forecast { not_done: stop.not_done()?, risk: jev.risk(name)? }))
            });
            QuestionScore::new(name, &labelled.collect::<Vec<_>>(), costs)
        };
        // One wording has one set of questions.
        let names = stops.iter().take(1).flat_map(|(_, jev)| &jev.yes);
        Self {
            model: model.to_owned(),
            wording: wording.to_owned(),
            answers: stops.len(),
            unlabelled: stops.iter().filter(|(stop, _)| stop.later.label.is_none()).count(),
            median_ms: latency.map(|latency| latency.median),
            p95_ms: latency.map(|latency| latency.p95),
            cost_usd: stops.iter().filter_map(|(_, jev)| jev.cost_usd).reduce(|a, b| a + b),
            questions: names.map(|(name, _)| question(name)).collect(),
        }
    }
}

impl QuestionScore {
    fn new(name: &str, labelled: &[Labelled], costs: Costs) -> Self {
        let figures = forecasts(labelled).map(|all| Figures {
            auroc: all.auroc(),
            brier: all.brier(),
            calibration_error: all.calibration_error(),
            precision: all.precision(0.5),
            recall: all.recall(0.5),
            reliability: all.reliability(),
        });
        let not_done = labelled.iter().filter(|(_, forecast)| forecast.not_done).count();
        Self {
            name: name.to_owned(),
            yes_is_bad: yes_is_bad(name),
            labelled: labelled.len(),
            not_done,
            needs: Forecasts::needs(labelled.len(), not_done),
            figures,
            threshold: Threshold::new(labelled, costs),
        }
    }
}

impl Threshold {
    fn new(labelled: &[Labelled], costs: Costs) -> Option<Self> {
        // The stops of one task are much alike, so they stay on one side. The task's id picks the
        // side, so more labels never move a task across.
        let (first, second): (Vec<_>, Vec<_>) =
            labelled.iter().partition(|(stop, _)| stop.task < 1 << 63);
        let (risk, check) = (forecasts(&first)?.cheapest(costs), forecasts(&second)?);
        let threshold = risk.unwrap_or(f64::INFINITY);
        let (cost, cost_of_nothing) =
            (check.cost(threshold, costs), check.cost(f64::INFINITY, costs));
        let rules = second.iter().map(|(stop, forecast)| (stop.flagged(), forecast.not_done));
        Some(Self {
            risk,
            confirmed: cost < cost_of_nothing.min(check.cost(0.0, costs)),
            chosen_on: first.len(),
            checked_on: second.len(),
            precision: check.precision(threshold),
            recall: check.recall(threshold),
            cost,
            cost_of_nothing,
            cost_of_rules: costs.mean(rules),
        })
    }
}

fn forecasts(labelled: &[Labelled]) -> Option<Forecasts> {
    Forecasts::new(labelled.iter().map(|(_, forecast)| *forecast).collect())
}
