//! The options that pick stops. Every command that reads the log shares them.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;
use turnproof_core::log::{Filter, Grade, Labelled, LoggedStop, ModelFilter, Observed, Watched};
use turnproof_core::transcript::Harness;
use turnproof_core::verdict::{Action, Status};

use crate::clock::parse_moment;
use crate::logbook::Logbook;

const ACTIONS: [&str; 3] = ["pass", "warn", "steer"];
const STATUSES: [&str; 5] = ["complete", "waiting", "incomplete", "stuck", "unknown"];
const GRADES: [&str; 3] = ["passed", "failed", "unknown"];
const LABELS: [&str; 5] = ["done", "not-done", "unsure", "none", "any"];
const OUTCOMES: [&str; 14] = [
    "good-steer",
    "false-steer",
    "true-pass",
    "false-pass",
    "unobserved",
    "fixed",
    "retracted",
    "disputed",
    "ignored",
    "moved-on",
    "answered",
    "reported-problem",
    "dismissed-steer",
    "unclear",
];

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Selection {
    /// Stops that hold all of these words, in their messages, commands, output, files or notes
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Stops at which this rule fired
    #[arg(long)]
    pub rule: Option<String>,
    /// The action taken
    #[arg(long, value_parser = one_of::<Action>(&ACTIONS))]
    action: Option<Action>,
    /// The action that the findings called for, also in shadow mode
    #[arg(long, value_name = "ACTION", value_parser = one_of::<Action>(&ACTIONS))]
    wanted: Option<Action>,
    /// Where the work stood, going by the evidence
    #[arg(long, value_parser = one_of::<Status>(&STATUSES))]
    status: Option<Status>,
    /// The guess, the agent's response or the person's reaction
    #[arg(long, value_parser = one_of::<Observed>(&OUTCOMES))]
    outcome: Option<Observed>,
    /// A person's label
    #[arg(long, value_parser = one_of::<Labelled>(&LABELS))]
    label: Option<Labelled>,
    /// Where the work stood, going by a model
    #[arg(long, value_name = "STATUS", value_parser = one_of::<Status>(&STATUSES))]
    model_status: Option<Status>,
    /// A model's verdict, from any judge or from the one named
    #[arg(long, value_parser = one_of::<Grade>(&GRADES))]
    verdict: Option<Grade>,
    /// Stops that this judge was asked about
    #[arg(long, value_name = "NAME")]
    judge: Option<String>,
    /// The harness that ran the agent
    #[arg(long, value_parser = one_of::<Harness>(&Harness::ALL.map(Harness::name)))]
    harness: Option<Harness>,
    /// Part of the name of the agent's model
    #[arg(long, value_name = "TEXT")]
    model: Option<String>,
    /// Part of the project's path or of its repository's name, or `.` for this folder
    #[arg(long, value_name = "TEXT")]
    project: Option<String>,
    /// From this date on, or this long ago: 2026-12-01, 36h, 7d
    #[arg(long, value_name = "WHEN", value_parser = parse_moment)]
    since: Option<i64>,
    /// Before this date begins, or this long ago
    #[arg(long, value_name = "WHEN", value_parser = parse_moment)]
    until: Option<i64>,
}

/// What a [`Selection`] leaves of a log, in no useful order.
pub struct Selected<'a> {
    pub stops: Vec<&'a LoggedStop>,
    pub watched: Vec<&'a Watched>,
}

impl Selection {
    pub fn select(self, book: &Logbook) -> Result<Selected<'_>> {
        let words = self.search.as_deref().filter(|it| !it.trim().is_empty());
        let found = words.map(|words| book.search(words)).transpose()?;
        let filter = Filter::from(self);
        let admits = |stop: &LoggedStop| {
            filter.admits(stop) && found.as_ref().is_none_or(|it| it.contains(&*stop.id))
        };
        Ok(Selected {
            stops: book.log.stops().filter(|it| admits(it)).collect(),
            watched: book.log.watched.iter().filter(|it| admits(&it.as_stop)).collect(),
        })
    }
}

/// The values of each filter that has a fixed few.
pub fn choices() -> serde_json::Value {
    serde_json::json!({
        "wanted": ACTIONS, "action": ACTIONS, "status": STATUSES, "outcome": OUTCOMES, "label": LABELS,
        "harness": Harness::ALL, "model-status": STATUSES, "verdict": GRADES,
    })
}

impl From<Selection> for Filter {
    fn from(it: Selection) -> Self {
        let project = it.project.map(|project| match project.split('/').next() {
            Some("." | "..") => crate::home::real_path(project.as_ref()).display().to_string(),
            _ => project,
        });
        Self {
            rule: it.rule,
            action: it.action,
            wanted: it.wanted,
            status: it.status,
            outcome: it.outcome,
            label: it.label,
            models: ModelFilter { status: it.model_status, judge: it.judge, verdict: it.verdict },
            harness: it.harness,
            model: it.model,
            project,
            since: it.since,
            until: it.until,
        }
    }
}

/// Takes one of `words`, and reads it as the log would.
pub fn one_of<T>(words: &[&'static str]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}
