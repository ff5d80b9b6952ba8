//! Statistics, each defined as scikit-learn, SciPy or NumPy defines it. `tests/statistics.rs`
//! holds them to that.

use std::collections::BTreeMap;

use serde::Serialize;
use turnproof_base::sort;

/// The normal quantile for a 95% interval.
const Z: f64 = 1.959_963_984_540_054;
const BINS: usize = 10;

/// The values of each key, in the order of the keys.
pub fn grouped<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// How often each value comes up.
pub fn tally<K: Ord>(values: impl Iterator<Item = K>) -> BTreeMap<K, usize> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts
}

/// Measurements such as times, summed up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Measured {
    pub of: usize,
    pub median: u32,
    pub p95: u32,
    pub total: u64,
}

impl Measured {
    /// `None` when there are no `values`.
    pub fn new(values: impl Iterator<Item = u32>) -> Option<Self> {
        let mut values = Vec::from_iter(values);
        sort::ascending(&mut values);
        let percentile = |share: f64| {
            let rank = (share * values.len() as f64).ceil() as usize;
            values.get(rank.saturating_sub(1)).copied()
        };
        let total = values.iter().copied().map(u64::from).sum();
        Some(Self { of: values.len(), median: percentile(0.5)?, p95: percentile(0.95)?, total })
    }
}

/// So many out of so many.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    /// `None` out of fewer than [`Rate::MIN`].
    pub estimate: Option<Estimate>,
    /// How many more it takes to have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<usize>,
    /// For a share of labelled stops that has no estimate: how many are left to label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unlabelled: Option<usize>,
}

/// A share with its 95% Wilson interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    pub const MIN: usize = 10;

    pub fn new(count: usize, of: usize) -> Self {
        let estimate = (of >= Self::MIN).then(|| {
            let (n, value) = (of as f64, count as f64 / of as f64);
            let centre = (n * value + Z * Z / 2.0) / (n + Z * Z);
            let margin = Z * (n * value * (1.0 - value) + Z * Z / 4.0).sqrt() / (n + Z * Z);
            Estimate { value, low: (centre - margin).max(0.0), high: (centre + margin).min(1.0) }
        });
        let needs = estimate.is_none().then(|| Self::MIN - of);
        Self { count, of, estimate, needs, unlabelled: None }
    }

    /// Whether it has no estimate, and would have none with every one of its stops labelled.
    pub fn lacks_stops(&self) -> bool {
        self.unlabelled.is_some_and(|unlabelled| Some(unlabelled) < self.needs)
    }

    /// The share of `cases` that are true.
    pub fn among(cases: impl IntoIterator<Item = bool>) -> Self {
        let add = |(count, of), case| (count + usize::from(case), of + 1);
        let (count, of) = cases.into_iter().fold((0, 0), add);
        Self::new(count, of)
    }
}

/// A model's probability that the work was not done, and whether a person found that so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    pub risk: f64,
    pub not_done: bool,
}

/// Forecasts with both kinds of label among them, highest risk first.
pub struct Forecasts(Vec<Forecast>);

/// One point of a reliability curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bin {
    pub stops: usize,
    /// The mean risk that the model gave.
    pub predicted: f64,
    /// The share that was not done.
    pub observed: f64,
}

/// What each kind of mistake costs, in any one unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Costs {
    /// Letting the agent stop when the work was not done.
    pub wrong_stop: f64,
    /// Sending it back when it was.
    pub wrong_continue: f64,
}

impl Costs {
    /// The share of steers that must be right for steering to cost less than doing nothing.
    pub fn break_even(self) -> f64 {
        self.wrong_continue / (self.wrong_stop + self.wrong_continue)
    }

    /// The mean cost of a stop, given for each whether it was flagged and whether it was not done.
    pub fn mean(self, stops: impl ExactSizeIterator<Item = (bool, bool)>) -> f64 {
        let count = stops.len() as f64;
        let cost = |stop| match stop {
            (false, true) => self.wrong_stop,
            (true, false) => self.wrong_continue,
            _ => 0.0,
        };
        stops.map(cost).sum::<f64>() / count
    }
}

impl Forecasts {
    pub const MIN: usize = 30;
    /// Of each label.
    pub const MIN_EACH: usize = 5;

    /// The fewest further labels with which there could be enough.
    pub fn needs(labelled: usize, not_done: usize) -> usize {
        let lacking = |count| Self::MIN_EACH.saturating_sub(count);
        Self::MIN.saturating_sub(labelled).max(lacking(not_done) + lacking(labelled - not_done))
    }

    /// `None` when they are too few for any figure to mean something.
    pub fn new(mut forecasts: Vec<Forecast>) -> Option<Self> {
        forecasts.sort_unstable_by(|a, b| b.risk.total_cmp(&a.risk));
        let not_done = forecasts.iter().filter(|stop| stop.not_done).count();
        (Self::needs(forecasts.len(), not_done) == 0).then_some(Self(forecasts))
    }

    pub fn brier(&self) -> f64 {
        let errors = self.0.iter().map(|stop| (stop.risk - f64::from(stop.not_done)).powi(2));
        errors.sum::<f64>() / self.0.len() as f64
    }

    /// How often a stop that was not done has the higher risk of a pair. A tie counts half.
    pub fn auroc(&self) -> f64 {
        let (mut above, mut pairs) = (0.0, 0.0);
        for (done, not_done) in self.ties().map(split) {
            pairs += done * (above + not_done / 2.0);
            above += not_done;
        }
        let (done, not_done) = split(&self.0);
        pairs / (done * not_done)
    }

    /// The bins of equal width that are not empty, lowest risk first. A bin includes its top edge.
    pub fn reliability(&self) -> Vec<Bin> {
        let width = 1.0 / BINS as f64;
        let bin =
            |stop: &Forecast| (1..BINS).filter(|&edge| edge as f64 * width < stop.risk).count();
        let point = |bin: &[Forecast]| Bin {
            stops: bin.len(),
            predicted: bin.iter().map(|stop| stop.risk).sum::<f64>() / bin.len() as f64,
            observed: split(bin).1 / bin.len() as f64,
        };
        self.0.chunk_by(|a, b| bin(a) == bin(b)).rev().map(point).collect()
    }

    /// The mean distance of the reliability curve from the diagonal, weighted by stops.
    pub fn calibration_error(&self) -> f64 {
        let gap = |bin: Bin| (bin.predicted - bin.observed).abs() * bin.stops as f64;
        self.reliability().into_iter().map(gap).sum::<f64>() / self.0.len() as f64
    }

    /// Of the stops with at least this risk, those that were not done.
    pub fn precision(&self, threshold: f64) -> Rate {
        Rate::among(self.0.iter().filter(|stop| stop.risk >= threshold).map(|stop| stop.not_done))
    }

    /// Of the stops that were not done, those with at least this risk.
    pub fn recall(&self, threshold: f64) -> Rate {
        Rate::among(self.0.iter().filter(|stop| stop.not_done).map(|stop| stop.risk >= threshold))
    }

    /// The mean cost of flagging each stop with at least this risk.
    pub fn cost(&self, threshold: f64, costs: Costs) -> f64 {
        costs.mean(self.0.iter().map(|stop| (stop.risk >= threshold, stop.not_done)))
    }

    /// The highest of the thresholds that cost least. `None` when none beats flagging nothing.
    pub fn cheapest(&self, costs: Costs) -> Option<f64> {
        let (mut caught, mut wronged) = (0.0, 0.0);
        let (mut best, mut best_saving) = (None, 0.0);
        for tie in self.ties() {
            let (done, not_done) = split(tie);
            (caught, wronged) = (caught + not_done, wronged + done);
            let saving = caught * costs.wrong_stop - wronged * costs.wrong_continue;
            if saving > best_saving {
                (best, best_saving) = (Some(tie[0].risk), saving);
            }
        }
        best
    }

    fn ties(&self) -> impl Iterator<Item = &[Forecast]> {
        self.0.chunk_by(|a, b| a.risk == b.risk)
    }
}

/// How many were done, and how many not.
fn split(forecasts: &[Forecast]) -> (f64, f64) {
    let not_done = forecasts.iter().filter(|stop| stop.not_done).count();
    ((forecasts.len() - not_done) as f64, not_done as f64)
}
