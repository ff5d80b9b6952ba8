//! The three questions that a report opens with.

use serde::Serialize;
use turnproof_base::text::count;

use super::{Group, RuleReport};
use crate::outcome::SteerResponse;
use crate::stats::{Measured, Rate};
use crate::stop::LoggedStop;

#[derive(Debug, Serialize)]
pub struct Headlines {
    pub worth: Worth,
    /// By the share of their claims that were false.
    pub worst_models: Ranking,
    /// By the share of their labelled objections that were wrong.
    pub worst_rules: Ranking,
    pub cost: Cost,
}

/// What came of the steers.
#[derive(Debug, Serialize)]
pub struct Worth {
    /// Those called for, whether or not they were delivered.
    pub steers: usize,
    pub delivered: usize,
    pub fixed: usize,
    pub retracted: usize,
    pub disputed: usize,
    pub ignored: usize,
    /// `not-done`, out of the labelled steers.
    pub precision: Rate,
}

#[derive(Debug, Serialize)]
pub struct Ranking {
    /// The answer, in words.
    pub verdict: String,
    /// The first, if its interval lies above every other.
    pub worst: Option<String>,
    pub too_close_to_call: bool,
    /// Worst first, and then those that have too little for a figure.
    pub ranked: Vec<Ranked>,
}

#[derive(Debug, Serialize)]
pub struct Ranked {
    pub name: String,
    pub rate: Rate,
}

#[derive(Debug, Serialize)]
pub struct Cost {
    /// How long harnesses waited at a stop.
    pub hook_ms: Option<Measured>,
    /// What agents spent between a steer and their next stop.
    pub after_steer_ms: Option<Measured>,
    pub after_steer_tokens: Option<Measured>,
}

impl Headlines {
    pub(super) fn new(stops: &[&LoggedStop], models: &[Group], rules: &[RuleReport]) -> Self {
        let steers: Vec<_> = stops.iter().copied().filter(|stop| stop.would_steer()).collect();
        let responses =
            |response| steers.iter().filter(|stop| stop.later.response == Some(response)).count();
        let spent = || steers.iter().filter_map(|stop| stop.later.spent);
        let models = models.iter().filter_map(|model| {
            Some(Ranked { name: model.name.clone()?, rate: model.contradicted })
        });
        let rules = rules.iter().filter(|rule| !rule.log_only).map(|rule| {
            let Rate { count: right, of, unlabelled, .. } = rule.precision;
            Ranked {
                name: rule.rule.clone(),
                rate: Rate { unlabelled, ..Rate::new(of - right, of) },
            }
        });
        Self {
            worth: Worth {
                steers: steers.len(),
                delivered: steers.iter().filter(|stop| stop.delivered()).count(),
                fixed: responses(SteerResponse::Fixed),
                retracted: responses(SteerResponse::Retracted),
                disputed: responses(SteerResponse::Disputed),
                ignored: responses(SteerResponse::Ignored),
                precision: super::not_done(&steers),
            },
            worst_models: Ranking::new(models.collect(), "model", "more claiming stop"),
            worst_rules: Ranking::new(rules.collect(), "rule", "more label"),
            cost: Cost {
                hook_ms: Measured::new(stops.iter().filter_map(|stop| stop.hook_ms)),
                after_steer_ms: Measured::new(spent().map(|spent| spent.ms)),
                after_steer_tokens: Measured::new(spent().filter_map(|spent| spent.tokens)),
            },
        }
    }
}

impl Ranking {
    /// `noun` is what is ranked, and `more` is what one lacks when it has no figure.
    fn new(mut ranked: Vec<Ranked>, noun: &str, more: &str) -> Self {
        let badness = |entry: &Ranked| entry.rate.estimate.map_or(-1.0, |estimate| estimate.value);
        ranked.sort_by(|a, b| badness(b).total_cmp(&badness(a)).then(b.rate.of.cmp(&a.rate.of)));
        let measured: Vec<_> = ranked.iter().filter_map(|entry| entry.rate.estimate).collect();
        let worst = match &measured[..] {
            [first, others @ ..] if !others.is_empty() => {
                others.iter().all(|other| other.high < first.low).then(|| ranked[0].name.clone())
            }
            _ => None,
        };
        let too_close_to_call = worst.is_none() && measured.len() > 1;
        let unmeasured = &ranked[measured.len()..];
        let within_reach = unmeasured.iter().find(|entry| !entry.rate.lacks_stops());
        let verdict = match (&worst, within_reach) {
            (Some(name), _) => format!("{name} does worst."),
            _ if too_close_to_call => "It is too close to call.".to_owned(),
            (None, Some(Ranked { name, rate })) => {
                let needed = count(rate.needs.unwrap_or_default(), more);
                format!("Too few to rank: {name} needs {needed}.")
            }
            _ if !unmeasured.is_empty() => {
                format!("Too few to rank: {} has fired at too few stops.", unmeasured[0].name)
            }
            _ if ranked.is_empty() => format!("There is no {noun} to rank."),
            _ => format!("There is only one {noun} to rank."),
        };
        Self { verdict, worst, too_close_to_call, ranked }
    }
}
