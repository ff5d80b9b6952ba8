//! The options that pick stops. Every command that reads the log shares them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;
use turnproof_core::log::{Graded, JudgeGrade, LoggedStop, ProjectFilter, Projects};
use turnproof_core::paths;
use turnproof_core::policy::unknown;
use turnproof_core::text::one_line;
use turnproof_core::transcript::Harness;
use turnproof_core::verdict::{Action, Status};

use crate::clock::parse_moment;
use crate::home::Home;
use crate::logbook::Logbook;
use crate::terminal::word;
use crate::{fetch, home};

const ACTIONS: [&str; 3] = ["pass", "warn", "steer"];
const STATUSES: [&str; 5] = ["complete", "waiting", "incomplete", "stuck", "unknown"];
const GRADES: [&str; 3] = ["passed", "failed", "unknown"];
const LABELS: [&str; 5] = ["done", "not-done", "unsure", "none", "any"];
/// The guesses, the agent's responses and the person's reactions.
#[rustfmt::skip]
const OUTCOMES: [&str; 14] = [
    "good-steer", "false-steer", "true-pass", "false-pass", "unobserved",
    "fixed", "retracted", "disputed", "ignored",
    "moved-on", "answered", "reported-problem", "dismissed-steer", "unclear",
];

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Selection {
    /// Stops that hold all of these words, in their messages, commands, output, files or notes
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Stops at which this rule fired
    #[arg(long)]
    rule: Option<String>,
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
    #[arg(long, value_parser = OUTCOMES)]
    outcome: Option<String>,
    /// A person's label
    #[arg(long, value_parser = LABELS)]
    label: Option<String>,
    /// Where the work stood, going by a model
    #[arg(long, value_name = "STATUS", value_parser = one_of::<Status>(&STATUSES))]
    model_status: Option<Status>,
    /// A model's verdict, from any judge or from the one named
    #[arg(long, value_parser = one_of::<JudgeGrade>(&GRADES))]
    verdict: Option<JudgeGrade>,
    /// Stops that this judge was asked about
    #[arg(long, value_name = "NAME")]
    judge: Option<String>,
    /// The harness that ran the agent
    #[arg(long, value_parser = one_of::<Harness>(&Harness::ALL.map(Harness::name)))]
    harness: Option<Harness>,
    /// Part of the name of the agent's model
    #[arg(long, value_name = "TEXT")]
    model: Option<String>,
    /// A project as the report names it, part of a name or a path, or `.` for this folder's
    #[arg(long, value_name = "TEXT")]
    pub project: Option<String>,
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
    pub watched: Vec<&'a LoggedStop>,
}

impl Selection {
    pub fn select<'a>(&self, book: &'a Logbook) -> Result<Selected<'a>> {
        let words = self.search.as_deref().filter(|words| !words.trim().is_empty());
        let found = words.map(|words| book.search(words)).transpose()?;
        let project = self.project.as_ref().map(|text| project(text.trim(), book.projects()));
        let admits = |stop: &&LoggedStop| {
            self.admits(stop)
                && project.as_ref().is_none_or(|project| project.admits(stop, book.projects()))
                && found.as_ref().is_none_or(|ids| ids.contains(&*stop.id))
        };
        Ok(Selected {
            stops: book.log.stops().filter(admits).collect(),
            watched: book.log.watched.values().filter(admits).collect(),
        })
    }

    /// The filters that need nothing but the stop.
    fn admits(&self, stop: &LoggedStop) -> bool {
        let later = &stop.later;
        let has_model = |part: &String| {
            stop.model.iter().any(|name| name.to_lowercase().contains(&part.to_lowercase()))
        };
        let has_label = |label: &String| match later.label {
            Some(given) => label == "any" || *label == word(given),
            None => label == "none",
        };
        // A response and a reaction can both be `unclear`. The filter means the reaction.
        let has_outcome = |outcome: &String| {
            [word(stop.guess()), word(later.reaction)].contains(outcome)
                || (outcome != "unclear" && *outcome == word(later.response))
        };
        let judge = self.judge.as_ref().map(|name| name.trim_start_matches("judges."));
        let is_wanted_verdict = |graded: &Graded| {
            judge.is_none_or(|name| name == graded.judge)
                && self.verdict.is_none_or(|verdict| verdict == graded.result)
        };
        let needs_verdict = self.judge.is_some() || self.verdict.is_some();
        let model_status = || later.model_status.as_ref().map(|label| label.status);
        self.rule.as_ref().is_none_or(|rule| stop.rules.iter().any(|(name, _)| **name == **rule))
            && self.action.is_none_or(|action| action == stop.action)
            && self.wanted.is_none_or(|wanted| wanted == stop.wanted)
            && self.status.is_none_or(|status| status == stop.status)
            && self.harness.is_none_or(|harness| Some(harness) == stop.harness)
            && self.model.as_ref().is_none_or(has_model)
            && self.since.is_none_or(|since| stop.time >= since)
            && self.until.is_none_or(|until| stop.time < until)
            && self.label.as_ref().is_none_or(has_label)
            && self.outcome.as_ref().is_none_or(has_outcome)
            && self.model_status.is_none_or(|status| Some(status) == model_status())
            && (!needs_verdict || later.model_verdicts.iter().any(is_wanted_verdict))
    }

    /// What to say when no stop is selected.
    pub fn why_empty(&self, book: &Logbook) -> Result<String> {
        if book.log.stops().next().is_none() {
            let why = match (book.is_own(), book.log.machines.is_empty()) {
                (true, _) => {
                    "No stop has been logged yet. `turnproof audit --record` imports past sessions."
                }
                (false, true) => {
                    "No stop was found. --log takes turnproof's own logs, not transcripts."
                }
                (false, false) => {
                    "These exports hold no stop. `turnproof report` shows their machines."
                }
            };
            return Ok(why.to_owned());
        }
        let in_force = Home::locate()?.policy(&std::env::current_dir()?).rule_names();
        let fired = book.log.stops().flat_map(|stop| &stop.rules).map(|(name, _)| &**name);
        let known: BTreeSet<&str> = fired.chain(in_force.iter().map(String::as_str)).collect();
        Ok(match self.rule.as_deref().filter(|rule| !known.contains(rule)) {
            Some(rule) => {
                format!("No stop matches: {}", one_line(&unknown("rule", rule, known), 400))
            }
            None => "No stop matches. Try it with fewer filters.".to_owned(),
        })
    }
}

/// A repository with no remote is named by its path, so a name comes before a folder.
fn project(text: &str, projects: &Projects) -> ProjectFilter {
    let is_relative = matches!(text.split(['/', '\\']).next(), Some("." | ".."));
    if projects.has(text) || !(is_relative || paths::is_anchored(text)) {
        return projects.matching(text);
    }
    let real = home::real_path(Path::new(text));
    let repository = real.is_dir().then(|| fetch::repository(&real)).flatten();
    let around = |folder: &str| projects.around(folder, repository.as_deref());
    if is_relative {
        around(&real.to_string_lossy()).unwrap_or_default()
    } else {
        around(text).unwrap_or_else(|| projects.matching(text))
    }
}

/// The values of each filter that has a fixed few.
pub fn choices() -> serde_json::Value {
    serde_json::json!({
        "wanted": ACTIONS, "action": ACTIONS, "status": STATUSES, "outcome": OUTCOMES, "label": LABELS,
        "harness": Harness::ALL, "model-status": STATUSES, "verdict": GRADES,
    })
}

/// Takes one of `words`, and reads it as the log would.
fn one_of<T>(words: &[&'static str]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}
