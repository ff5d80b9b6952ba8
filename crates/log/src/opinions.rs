//! The log rows that hold second opinions. Each is a model's label, never a person's.

use serde::{Deserialize, Serialize};
use turnproof_verdict::Status;

use crate::answers::Tokens;

/// Who judged, and what that took.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// The model that the policy names.
    pub model_asked: Option<String>,
    /// The model that answered, where the reply says.
    pub model: Option<String>,
    /// Whether that is the agent's own model. `None` when either is not known.
    pub self_graded: Option<bool>,
    /// A hash of the instructions. Verdicts compare only under one hash.
    pub wording: String,
    /// Of the whole call, with its retries.
    pub latency_ms: u32,
    pub attempts: u32,
    pub tokens: Option<Tokens>,
    /// As reported, or else from the policy's prices. `None` when neither is known.
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// The best name that there is for the model.
    pub fn name(&self) -> Option<&str> {
        self.model.as_deref().or(self.model_asked.as_deref())
    }
}

/// What one of a policy's judges made of a stop.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JudgeResult {
    /// The id of the assessment.
    pub stop: String,
    /// Its name in the policy.
    pub judge: String,
    /// `said`, unless a check failed.
    pub result: JudgeGrade,
    /// What the judge's own answers come to.
    pub said: JudgeGrade,
    /// The policy's checks and checklist items that failed at this stop.
    pub failed_checks: Vec<String>,
    /// From 1 to 5. `None` when an answer is unknown.
    pub score: Option<f64>,
    pub threshold: f64,
    pub marks: Vec<Mark>,
    #[serde(flatten)]
    pub usage: Usage,
    /// The name of the error, if the judge gave no verdict.
    pub error: Option<String>,
}

impl JudgeResult {
    pub fn quotes(&self) -> impl Iterator<Item = &Quote> {
        self.marks.iter().flat_map(|mark| &mark.quotes)
    }
}

/// How a stop fared with a judge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum JudgeGrade {
    Passed,
    Failed,
    #[default]
    Unknown,
}

/// Where the work stands at a stop, in the opinion of Jev, a judge or both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StatusLabel {
    /// The id of the assessment.
    pub stop: String,
    pub status: Status,
    /// `None` when no model answered.
    pub settled_by: Option<SettledBy>,
    pub setup: Setup,
    pub threshold: f64,
    /// True when the judge was to be asked whatever Jev said.
    pub shadow: bool,
    /// The policy's checks and checklist items that failed at this stop.
    pub failed_checks: Vec<String>,
    /// `None` when it was not asked.
    pub jev: Option<JevStatus>,
    /// `None` when it was not asked.
    pub judge: Option<JudgeStatus>,
}

/// The models that were set up for a status, whether or not each was asked or answered.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub jev: Option<String>,
    pub judge: Option<String>,
    /// A hash of what the two are asked.
    pub wording: String,
}

/// What decided a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SettledBy {
    /// Jev's probability of `complete` reached the threshold.
    Shortcut,
    Judge,
    /// Jev's choice, where there is no judge.
    Jev,
    /// A check failed, and no model said anything but `complete`.
    Check,
}

/// Jev's part in a status.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JevStatus {
    /// Its choice. Unknown after an error.
    pub status: Status,
    /// Its probability of `complete`.
    pub complete: Option<f64>,
    pub close_to_done: Option<f64>,
    pub model: Option<String>,
    /// The hash of the questions.
    pub wording: Option<String>,
    /// Of the whole call, with its retries.
    pub latency_ms: u32,
    pub cost_usd: Option<f64>,
    pub error: Option<String>,
}

/// The judge's part in a status.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JudgeStatus {
    /// Unknown after an error.
    pub status: Status,
    /// What is missing or what blocks.
    pub reason: String,
    pub quotes: Vec<Quote>,
    #[serde(flatten)]
    pub usage: Usage,
    pub error: Option<String>,
}

impl JevStatus {
    /// `None` when the price is not known. A call that failed is taken not to have been billed.
    pub fn cost(&self) -> Option<f64> {
        self.cost_usd.or(self.error.as_ref().map(|_| 0.0))
    }
}

impl JudgeStatus {
    /// `None` when the price is not known. A call that spent no tokens and failed was not billed.
    pub fn cost(&self) -> Option<f64> {
        let unbilled = self.error.is_some() && self.usage.tokens.is_none();
        self.usage.cost_usd.or(unbilled.then_some(0.0))
    }
}

impl StatusLabel {
    /// Whether Jev is so sure of `complete` that the judge, which costs more, need not be asked.
    pub fn takes_shortcut(&self) -> bool {
        let complete = self.jev.as_ref().and_then(|jev| jev.complete);
        complete.is_some_and(|probability| probability >= self.threshold)
    }

    /// Fills in the status from the parts. In shadow the judge's answer is only compared, so the
    /// status is the same as it would be outside it.
    pub fn settled(self) -> Self {
        let (status, by) = match (&self.jev, &self.judge) {
            _ if self.takes_shortcut() => (Status::Complete, SettledBy::Shortcut),
            (_, Some(judge)) => (judge.status, SettledBy::Judge),
            (jev, None) => (jev.as_ref().map(|jev| jev.status).unwrap_or_default(), SettledBy::Jev),
        };
        let (status, settled_by) = match status {
            Status::Complete | Status::Unknown if !self.failed_checks.is_empty() => {
                (Status::Incomplete, Some(SettledBy::Check))
            }
            Status::Unknown => (status, None),
            _ => (status, Some(by)),
        };
        Self { status, settled_by, ..self }
    }

    /// The milliseconds and dollars of the combination: Jev, then the judge unless the shortcut
    /// was taken.
    pub fn spent(&self) -> (u32, Option<f64>) {
        let jev = self.jev.iter().map(|jev| (jev.latency_ms, jev.cost()));
        let judge = self.judge.iter().filter(|_| !self.takes_shortcut());
        let calls = jev.chain(judge.map(|judge| (judge.usage.latency_ms, judge.cost())));
        calls.fold((0, Some(0.0)), |(ms, usd), (more_ms, more_usd)| {
            (ms.saturating_add(more_ms), usd.zip(more_usd).map(|(a, b)| a + b))
        })
    }
}

/// A judge's answer on one criterion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub name: String,
    /// The judge's word: `yes`, `no`, `met`, `unmet`, a level or `unknown`.
    pub answer: String,
    /// From 1 to 5. `None` when the judge could not tell.
    pub score: Option<u8>,
    pub reason: String,
    pub quotes: Vec<Quote>,
}

/// A passage that a judge cites.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub text: String,
    /// The field of the record that holds it. `None` marks a passage that is not in the record.
    pub found_in: Option<String>,
}
