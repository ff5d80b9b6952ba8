//! The loop watch's rows. A step has one only if a condition came to hold, or Jev was asked.

use serde::{Deserialize, Serialize};
use turnproof_verdict::policy::Symptom;
use turnproof_verdict::{Action, Finding};

use crate::answers::Tokens;
use crate::opinions::{Mark, Usage};
use crate::origin::Origin;

/// Conditions that came to hold at a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Alarm {
    #[serde(flatten)]
    pub origin: Origin,
    /// The same as that of the task's assessments.
    pub task: String,
    /// Counted from 1 in each task.
    pub step: u32,
    pub action: Action,
    /// The action that the findings call for, before the mode and the steer budget.
    pub wanted: Action,
    /// For the agent or the person. In shadow mode, what would have been said.
    pub message: Option<String>,
    pub findings: Vec<Finding>,
}

/// What models made of one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StepAnswers {
    #[serde(flatten)]
    pub origin: Origin,
    pub task: String,
    pub step: u32,
    /// The step's last call, in a line.
    pub call: String,
    /// The model that answered. `model` is the agent's.
    pub jev_model: String,
    /// A hash of the questions' wording.
    pub questions: String,
    #[serde(rename = "readings")]
    pub answers: Vec<ConditionAnswer>,
    pub latency_ms: u32,
    pub tokens: Option<Tokens>,
    pub cost_usd: Option<f64>,
    /// The call to the judge, if there was one.
    pub judge: Option<Usage>,
}

/// Whether one condition, such as drift, was true at one step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConditionAnswer {
    pub condition: Symptom,
    /// Jev's probability that it is true.
    pub yes: f64,
    pub threshold: f64,
    /// By the judge's answer where there is one, and else by the threshold.
    pub is_true: bool,
    /// Where it went, if Jev was unsure.
    pub referred: Option<Referral>,
    /// The judge's answer, with its evidence.
    pub mark: Option<Mark>,
}

/// Who gets an answer that is too near one half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Referral {
    Judge,
    /// There is no judge, or it failed or could not tell.
    Review,
}

impl Alarm {
    /// What the person is to be told.
    pub fn warning(&self) -> Option<String> {
        self.message.clone().filter(|_| self.action == Action::Warn)
    }
}

impl StepAnswers {
    /// The answers that wait for a person.
    pub fn for_review(&self) -> impl Iterator<Item = &ConditionAnswer> {
        self.answers.iter().filter(|answer| answer.referred == Some(Referral::Review))
    }
}
