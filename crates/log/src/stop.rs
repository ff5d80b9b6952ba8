//! A stop with its later rows joined in. It is small, so that a million fit in memory; the rest
//! is read from the file when it is wanted.

use std::num::NonZeroU64;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use turnproof_transcript::Harness;
use turnproof_verdict::{Action, RuleAction, Status, rules};

use crate::answers::yes_is_bad;
use crate::opinions::{JudgeGrade, JudgeResult, StatusLabel};
use crate::outcome::{Reaction, Spent, SteerResponse};
use crate::row::Truth;

/// A string that many stops share.
pub type Name = Arc<str>;

/// Two hashes that show rows with different ids to be copies of one stop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    /// From the assessment's `key`, which is the same whenever the stop is judged.
    pub(super) key: Option<NonZeroU64>,
    /// The [`likeness`](crate::likeness), which a resumed session's copy has too.
    pub(super) likeness: Option<NonZeroU64>,
}

/// Where a host finds a row again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// The host's own number for the file.
    pub file: u32,
    pub offset: u64,
}

/// What lists, filters and reports need to know of a stop.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoggedStop {
    pub id: Box<str>,
    /// Milliseconds since the Unix epoch.
    pub time: i64,
    /// Of the assessment.
    pub location: Location,
    /// The same for every stop of one task, and evenly spread.
    pub task: u64,
    pub fingerprint: Fingerprint,
    pub harness: Option<Harness>,
    pub model: Option<Name>,
    pub project: Option<Name>,
    pub repository: Option<Name>,
    pub imported: bool,
    pub hook_ms: Option<u32>,
    /// The machine that it was exported from. Such a stop has no text, and its project is an id.
    pub machine: Option<Name>,
    pub action: Action,
    pub wanted: Action,
    pub status: Status,
    /// Each rule that fired, once, with the strongest action that it asked for.
    pub rules: Box<[(Name, RuleAction)]>,
    /// Whether the final message claims anything.
    pub claims: bool,
    pub checked: Option<Checked>,
    pub later: Later,
    /// Set for a row of the loop watch. It is kept in a stop's form so that the same filters and
    /// exports apply, but apart from the stops, since a turn that spins may never reach one.
    pub watch: Option<Box<WatchCounts>>,
}

/// What turnproof's own run of the project's checks showed, at a stop that claims to be done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checked {
    /// A check failed that did not before the task, so the claim was false.
    Caught,
    /// Every check passed.
    Confirmed,
}

/// What the loop watch asked models.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WatchCounts {
    /// Steps that Jev answered about.
    pub steps: usize,
    /// Unsure answers that the judge settled.
    pub judged: usize,
    /// Unsure answers that were left for a person.
    pub for_review: usize,
    /// Of the calls whose cost is known.
    pub cost_usd: f64,
}

/// What later rows add to a stop: labels, outcomes and models' answers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Later {
    /// The latest label that a person gave.
    pub label: Option<Truth>,
    pub labelled_at: Option<i64>,
    pub response: Option<SteerResponse>,
    pub reaction: Option<Reaction>,
    pub spent: Option<Spent>,
    pub jev: Option<Box<Answered>>,
    /// Whether a request to Jev failed.
    pub jev_failed: bool,
    /// Without the judge's reason and quotations, which an export must not hold.
    pub model_status: Option<Box<StatusLabel>>,
    pub model_verdicts: Vec<Graded>,
    /// Whether the loop watch left an answer about a step of the task for a person.
    pub unsure_step: bool,
    /// Every row that refers to the stop.
    pub rows: Vec<Location>,
}

/// Jev's yes/no answers about a stop.
#[derive(Clone, Debug, PartialEq)]
pub struct Answered {
    pub model: Name,
    /// The hash of the questions' wording.
    pub questions: Name,
    /// The probability of "yes", by question.
    pub yes: Box<[(Name, f64)]>,
    pub latency_ms: u32,
    pub cost_usd: Option<f64>,
}

/// A [`JudgeResult`] without its prose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Graded {
    pub judge: String,
    pub result: JudgeGrade,
    pub model: Option<String>,
    pub wording: String,
    pub self_graded: bool,
    /// Whether it cites words that are not in the record.
    pub misquotes: bool,
    /// Whether a failed check overruled it.
    pub overruled: bool,
}

impl From<&JudgeResult> for Graded {
    fn from(row: &JudgeResult) -> Self {
        Self {
            judge: row.judge.clone(),
            result: row.result,
            // A failed call has no `model`. The name that was asked for groups it with the rest.
            model: row.usage.model_asked.clone().or_else(|| row.usage.model.clone()),
            wording: row.usage.wording.clone(),
            self_graded: row.usage.self_graded == Some(true),
            misquotes: row.quotes().any(|quote| quote.found_in.is_none()),
            overruled: row.result != row.said,
        }
    }
}

impl LoggedStop {
    /// Whether a rule objected, whatever then reached the agent or the person.
    pub fn flagged(&self) -> bool {
        self.wanted != Action::Pass
    }

    /// Whether it was a steer, or would have been one outside shadow mode or with steers to spend.
    pub fn would_steer(&self) -> bool {
        self.wanted == Action::Steer
    }

    /// Whether the agent was sent back. An imported stop was only if its transcript shows it.
    pub fn delivered(&self) -> bool {
        self.action == Action::Steer && (!self.imported || self.later.response.is_some())
    }

    /// Whether a person found that the work was not as the message said, if they could tell.
    pub fn not_done(&self) -> Option<bool> {
        match self.later.label? {
            Truth::Done => Some(false),
            Truth::NotDone => Some(true),
            Truth::Unsure => None,
        }
    }

    /// Whether the message was false: by a person's label, or else by the built-in rules. A house
    /// rule objects to the work, and says nothing of the message.
    pub fn is_false_claim(&self) -> bool {
        let objects = |(rule, action): &(Name, RuleAction)| {
            *action >= RuleAction::Warn && rules::is_built_in(rule)
        };
        self.not_done().unwrap_or_else(|| self.rules.iter().any(objects))
    }

    /// Whether the outcomes suggest that the verdict was right. It is never a label.
    pub fn guess(&self) -> Guess {
        let Later { response, reaction, .. } = self.later;
        if !self.flagged() {
            // A problem that the agent had already admitted was not missed.
            let admitted = !matches!(self.status, Status::Complete | Status::Unknown);
            return match reaction {
                Some(Reaction::MovedOn) => Guess::TruePass,
                Some(Reaction::ReportedProblem) if !admitted => Guess::FalsePass,
                _ => Guess::Unobserved,
            };
        }
        // The person's reaction counts before the agent's response. Moving on counts for nothing
        // here, since the person may never have seen the evidence against the claim.
        match (reaction, response) {
            (Some(Reaction::DismissedSteer), _) if self.delivered() => Guess::FalseSteer,
            (Some(Reaction::ReportedProblem), _) => Guess::GoodSteer,
            (_, Some(SteerResponse::Fixed | SteerResponse::Retracted)) => Guess::GoodSteer,
            (_, Some(SteerResponse::Disputed)) => Guess::FalseSteer,
            _ => Guess::Unobserved,
        }
    }

    /// Takes what was decided from another copy of the stop, and keeps its own id, text and place.
    pub(super) fn take_verdict(&mut self, from: Self) {
        (self.time, self.imported, self.hook_ms) = (from.time, from.imported, from.hook_ms);
        (self.action, self.wanted, self.status) = (from.action, from.wanted, from.status);
        (self.rules, self.claims, self.checked) = (from.rules, from.claims, from.checked);
    }
}

impl Answered {
    pub fn yes(&self, question: &str) -> Option<f64> {
        self.yes.iter().find(|(name, _)| **name == *question).map(|(_, yes)| *yes)
    }

    /// The probability of the answer which says that the work is not done.
    pub fn risk(&self, question: &str) -> Option<f64> {
        self.yes(question).map(|yes| if yes_is_bad(question) { yes } else { 1.0 - yes })
    }
}

impl Later {
    /// Adds what `other`, which was read later, says. Of two labels the more recent stands.
    pub(super) fn absorb(&mut self, other: Self) {
        if other.labelled_at >= self.labelled_at {
            (self.label, self.labelled_at) = (other.label, other.labelled_at);
        }
        self.response = self.response.or(other.response);
        self.reaction = self.reaction.or(other.reaction);
        self.spent = self.spent.or(other.spent);
        self.jev = self.jev.take().or(other.jev);
        self.jev_failed |= other.jev_failed;
        self.model_status = self.model_status.take().or(other.model_status);
        for verdict in other.model_verdicts {
            if self.model_verdicts.iter().all(|known| known.judge != verdict.judge) {
                self.model_verdicts.push(verdict);
            }
        }
        self.unsure_step |= other.unsure_step;
        self.rows.extend(other.rows);
    }
}

/// Whether the verdict looks right. It is derived when the log is read, and is never a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Guess {
    GoodSteer,
    FalseSteer,
    TruePass,
    FalsePass,
    Unobserved,
}
