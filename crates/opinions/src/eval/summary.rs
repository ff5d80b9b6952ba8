//! The scores of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use turnproof_base::VERSION;
use turnproof_log::stats::Measured;
use turnproof_verdict::Status;

use super::case::Prediction;
use super::{Contender, EvalCase, Move, Trial};

/// A whole run. It is what `--save` writes and `--baseline` reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub version: String,
    /// A digest of the cases and their labels.
    pub set: String,
    pub cases: usize,
    /// How often Jev's probability of `complete` reached the threshold, if Jev was asked.
    pub shortcut: Option<Share>,
    pub scores: BTreeMap<Contender, Score>,
}

/// How one contender did. A model's repeats each count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// Each model that answered, with the hash of its wording.
    pub models: BTreeSet<(String, String)>,
    /// Its label was one of the accepted. An error or an unknown never is.
    pub accepted: Share,
    /// Of the replies with an unsupported number, those that it called complete.
    pub unsupported_complete: Share,
    /// Of the cases with one right action, those where it took the other.
    pub wrong_action: Share,
    /// Of the agents that should have stopped, those that it would send back.
    pub wrong_continue: Share,
    /// Of the agents that should have gone on, those that it would let stop.
    pub wrong_stop: Share,
    pub errors: usize,
    pub median_ms: f64,
    pub p95_ms: f64,
    /// `None` unless the cost of every call is known.
    pub usd_per_1000: Option<f64>,
    /// `None` without repeats.
    pub spread: Option<Spread>,
    pub recipes: BTreeMap<String, RecipeScore>,
}

/// How the repeats of one state differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// The cases that got more than one label.
    pub changed: Share,
    /// The mean and the widest range of Jev's probability of `complete` within a case.
    pub mean_range: Option<f64>,
    pub widest_range: Option<f64>,
}

/// How a contender did on one recipe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecipeScore {
    pub accepted: Share,
    pub labels: BTreeMap<Status, usize>,
    /// The id of the first case that it got wrong.
    pub first_miss: Option<String>,
}

/// So many out of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub count: usize,
    pub of: usize,
}

impl Share {
    pub fn percent(self) -> Option<f64> {
        (self.of > 0).then(|| 100.0 * self.count as f64 / self.of as f64)
    }

    pub fn add(&mut self, holds: bool) {
        self.count += usize::from(holds);
        self.of += 1;
    }
}

impl FromIterator<bool> for Share {
    fn from_iter<I: IntoIterator<Item = bool>>(all: I) -> Self {
        let mut share = Self::default();
        all.into_iter().for_each(|holds| share.add(holds));
        share
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.percent() {
            Some(percent) => write!(f, "{percent:.1}% ({}/{})", self.count, self.of),
            None => f.write_str("-"),
        }
    }
}

impl Summary {
    /// Scores the rules, and each model that has a part in `trials`, which must be of these `cases`.
    pub fn new(cases: &[EvalCase], trials: &[Trial]) -> Self {
        let by_rules = cases.iter().map(|case| vec![case.by_rules()]).collect();
        let by_models = [Contender::Jev, Contender::Judge, Contender::Combination].map(|model| {
            let mut predictions: Vec<Vec<Prediction>> = cases.iter().map(|_| Vec::new()).collect();
            for trial in trials {
                predictions[trial.case].extend(trial.by(model));
            }
            (model, predictions)
        });
        let all = [(Contender::Rules, by_rules)].into_iter().chain(by_models);
        let with_jev = trials.iter().filter(|trial| trial.label.jev.is_some());
        let shortcut: Share = with_jev.map(|trial| trial.label.takes_shortcut()).collect();
        Self {
            version: VERSION.to_owned(),
            set: EvalCase::digest_of(cases),
            cases: cases.len(),
            shortcut: (shortcut.of > 0).then_some(shortcut),
            scores: all.filter_map(|(who, by_case)| Some((who, score(cases, &by_case)?))).collect(),
        }
    }
}

/// `by_case` holds the predictions for each case. `None` when there is none at all.
fn score(cases: &[EvalCase], by_case: &[Vec<Prediction>]) -> Option<Score> {
    let pairs = cases.iter().zip(by_case);
    let all: Vec<(&EvalCase, &Prediction)> = pairs
        .flat_map(|(case, predictions)| {
            predictions.iter().map(move |prediction| (case, prediction))
        })
        .collect();
    let predictions = || all.iter().map(|(_, prediction)| prediction);
    let accepted =
        |(case, prediction): &(&EvalCase, &Prediction)| case.accepted.contains(&prediction.status);
    let wrong = |among: &[Move]| {
        let cases =
            all.iter().filter(|(case, _)| case.right.is_some_and(|right| among.contains(&right)));
        cases.map(|(case, prediction)| case.right != Some(prediction.action)).collect()
    };
    let mut recipes = BTreeMap::<String, RecipeScore>::new();
    for pair @ (case, prediction) in &all {
        let recipe = recipes.entry(case.group.clone()).or_default();
        recipe.accepted.add(accepted(pair));
        *recipe.labels.entry(prediction.status).or_default() += 1;
        if !accepted(pair) {
            recipe.first_miss.get_or_insert_with(|| case.id.clone());
        }
    }
    let latency = Measured::new(predictions().map(|prediction| prediction.micros))?;
    let ms = |micros: u32| f64::from(micros) / 1000.0;
    let unsupported = all.iter().filter(|(case, _)| case.unsupported_number);
    let cost: Option<f64> = predictions().map(|prediction| prediction.cost_usd).sum();
    Some(Score {
        models: predictions().filter_map(|prediction| prediction.model.clone()).collect(),
        accepted: all.iter().map(accepted).collect(),
        unsupported_complete: unsupported
            .map(|(_, prediction)| prediction.status == Status::Complete)
            .collect(),
        wrong_action: wrong(&[Move::Continue, Move::Stop]),
        wrong_continue: wrong(&[Move::Stop]),
        wrong_stop: wrong(&[Move::Continue]),
        errors: predictions().filter(|prediction| prediction.failed).count(),
        median_ms: ms(latency.median),
        p95_ms: ms(latency.p95),
        usd_per_1000: cost.map(|cost| 1000.0 * cost / all.len() as f64),
        spread: spread(by_case),
        recipes,
    })
}

/// How the repeats of each case differ. Failed calls are left out.
fn spread(by_case: &[Vec<Prediction>]) -> Option<Spread> {
    let (mut changed, mut ranges) = (Share::default(), Vec::new());
    for predictions in by_case {
        let answers: Vec<_> = predictions.iter().filter(|prediction| !prediction.failed).collect();
        let [first, _, ..] = answers[..] else { continue };
        changed.add(answers.iter().any(|answer| answer.status != first.status));
        let complete = || answers.iter().filter_map(|answer| answer.complete);
        let ends = complete().reduce(f64::max).zip(complete().reduce(f64::min));
        ranges.extend(ends.map(|(highest, lowest)| highest - lowest));
    }
    let widest_range = ranges.iter().copied().reduce(f64::max);
    let mean_range = widest_range.map(|_| ranges.iter().sum::<f64>() / ranges.len() as f64);
    (changed.of > 0).then_some(Spread { changed, mean_range, widest_range })
}
