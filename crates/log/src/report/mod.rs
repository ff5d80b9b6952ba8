//! What a set of stops says about the rules, the agents and Jev.
//!
//! Only a person's `done` and `not-done` count as labels. Guesses are reported beside them.

mod answers;
mod jev;
mod opinions;
mod recommendation;
mod timeline;
mod watch;

pub use answers::{Headlines, Ranking, Worth};
pub use jev::{JevGroup, QuestionScore};
pub use opinions::{JudgeReport, StatusReport};
pub use recommendation::Recommendation;
pub use timeline::Timeline;
pub use watch::WatchReport;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use turnproof_transcript::Harness;
use turnproof_verdict::RuleAction;

use self::jev::JevReport;
use self::opinions::OpinionsReport;
use crate::projects::Projects;
use crate::row::Truth;
use crate::stats::{Costs, Forecasts, Rate, grouped, tally};
use crate::stop::{Guess, LoggedStop};

#[derive(Debug, Serialize)]
pub struct Report {
    pub answers: Headlines,
    pub stops: usize,
    pub imported: usize,
    /// Stops whose findings called for a steer, delivered or not.
    pub steers: Rate,
    pub delivered: usize,
    pub labels: BTreeMap<Truth, usize>,
    /// Derived from outcomes. They are in no figure that is made from labels.
    pub guesses: BTreeMap<Guess, usize>,
    pub timeline: Timeline,
    pub rules: Vec<RuleReport>,
    pub false_claims: FalseClaims,
    pub jev: JevReport,
    pub opinions: OpinionsReport,
    pub minimum: Minimum,
    pub recommendation: Recommendation,
}

/// How often a rule was right.
#[derive(Debug, Serialize)]
pub struct RuleReport {
    pub rule: String,
    /// Findings that were only logged are counted apart from those that steered or warned.
    pub log_only: bool,
    pub fired: usize,
    /// `not-done`, out of the labelled stops at which it fired.
    pub precision: Rate,
    pub guessed_good: usize,
    pub guessed_false: usize,
}

#[derive(Debug, Serialize)]
pub struct FalseClaims {
    pub by_model: Vec<Group>,
    pub by_harness: Vec<Group>,
    pub by_project: Vec<Group>,
}

/// The stops of one model, harness or project whose message claims something.
#[derive(Debug, Serialize)]
pub struct Group {
    pub name: Option<String>,
    /// Those that were false: by their label, or else by the built-in rules.
    pub contradicted: Rate,
    /// `not-done`, out of the labelled ones.
    pub labelled: Rate,
}

/// How many labels it takes before a figure is given.
#[derive(Debug, Serialize)]
pub struct Minimum {
    pub rate: usize,
    pub jev: usize,
    pub jev_of_each: usize,
}

impl Report {
    pub fn new(stops: &[&LoggedStop], projects: &Projects, costs: Costs) -> Self {
        let (rules, by_model) = (rules(stops), groups(stops, |stop| stop.model.as_deref()));
        let all = || stops.iter().copied();
        let answers = Headlines::new(stops, &by_model, &rules);
        Self {
            recommendation: Recommendation::new(stops, &answers.worth, costs),
            answers,
            stops: stops.len(),
            imported: all().filter(|stop| stop.imported).count(),
            steers: Rate::among(all().map(LoggedStop::would_steer)),
            delivered: all().filter(|stop| stop.delivered()).count(),
            labels: tally(all().filter_map(|stop| stop.later.label)),
            guesses: tally(all().map(LoggedStop::guess)),
            timeline: Timeline::new(stops),
            rules,
            false_claims: FalseClaims {
                by_model,
                by_harness: groups(stops, |stop| stop.harness.map(Harness::name)),
                by_project: groups(stops, |stop| projects.of(stop)),
            },
            jev: JevReport::new(stops, costs),
            opinions: OpinionsReport::new(stops),
            minimum: Minimum {
                rate: Rate::MIN,
                jev: Forecasts::MIN,
                jev_of_each: Forecasts::MIN_EACH,
            },
        }
    }
}

/// `not-done`, out of those of the `stops` that are labelled.
fn not_done(stops: &[&LoggedStop]) -> Rate {
    by_label(stops.iter().map(|&stop| (stop, stop.not_done())))
}

/// The share that is true, of the stops whose label gives an answer.
fn by_label<'a>(cases: impl Iterator<Item = (&'a LoggedStop, Option<bool>)> + Clone) -> Rate {
    let rate = Rate::among(cases.clone().filter_map(|(_, answer)| answer));
    let unlabelled = || cases.filter(|(stop, _)| stop.later.label.is_none()).count();
    Rate { unlabelled: rate.estimate.is_none().then(unlabelled), ..rate }
}

fn rules(stops: &[&LoggedStop]) -> Vec<RuleReport> {
    let fired = stops.iter().flat_map(|&stop| {
        stop.rules.iter().map(move |(rule, action)| ((*action < RuleAction::Warn, &**rule), stop))
    });
    let report = |((log_only, rule), stops): ((bool, &str), Vec<&LoggedStop>)| {
        let guessed =
            |guess| stops.iter().filter(|stop| !log_only && stop.guess() == guess).count();
        RuleReport {
            rule: rule.to_owned(),
            log_only,
            fired: stops.len(),
            precision: not_done(&stops),
            guessed_good: guessed(Guess::GoodSteer),
            guessed_false: guessed(Guess::FalseSteer),
        }
    };
    let mut rules: Vec<_> = grouped(fired).into_iter().map(report).collect();
    rules.sort_by_key(|rule| (rule.log_only, Reverse(rule.fired)));
    rules
}

/// The largest group first.
fn groups<'a>(
    stops: &[&'a LoggedStop],
    name: impl Fn(&'a LoggedStop) -> Option<&'a str>,
) -> Vec<Group> {
    let claims = stops.iter().filter(|stop| stop.claims).map(|&stop| (name(stop), stop));
    let group = |(name, stops): (Option<&str>, Vec<&LoggedStop>)| Group {
        name: name.map(str::to_owned),
        contradicted: Rate::among(stops.iter().map(|stop| stop.is_false_claim())),
        labelled: not_done(&stops),
    };
    let mut groups: Vec<_> = grouped(claims).into_iter().map(group).collect();
    let size = |rate: Rate| (rate.of, rate.count);
    groups.sort_by_key(|group| Reverse((size(group.contradicted), size(group.labelled))));
    groups
}
