//! The log row that holds what a model said about a stop.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use turnproof_base::host::Git;
use turnproof_verdict::Finding;

/// A model's answers about a stop. They label it, and never decide its action.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelAnswers {
    /// The id of the assessment.
    pub stop: String,
    /// The model that the request named, which may be an alias.
    pub model_asked: String,
    /// The model that answered.
    pub model: String,
    /// The service's id for the request, to quote to its support.
    pub request_id: Option<String>,
    /// A hash of the questions' wording. Answers compare only under one hash.
    pub questions: String,
    /// By the question's name. Every question that was asked is here.
    pub answers: BTreeMap<String, Opinion>,
    /// How long the attempt that was answered took.
    pub latency_ms: u32,
    pub attempts: u32,
    pub tokens: Option<Tokens>,
    /// As the service reported it, or else from its list price. `None` when neither is known.
    pub cost_usd: Option<f64>,
    /// The whole working tree, read after the verdict. It may already show a steered agent's
    /// next edits.
    pub late_git: Git,
    /// The advisory rules that these answers made fire. Each logs or warns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

impl ModelAnswers {
    /// The probability of "yes" to the yes/no question of that name.
    pub fn yes(&self, question: &str) -> Option<f64> {
        match self.answers.get(question)? {
            Opinion::Noul(yes) => Some(*yes),
            Opinion::Choice { .. } => None,
        }
    }
}

/// A model that answers in this range has not made up its mind.
pub const UNSURE: std::ops::RangeInclusive<f64> = 0.4..=0.6;

/// The answer to one question. Every probability lies between 0 and 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Opinion {
    /// The probability of "yes". Jev's protocol calls a yes/no question a "noul".
    Noul(f64),
    /// The option picked, and the probability of each.
    Choice { choice: String, probabilities: BTreeMap<String, f64> },
}

/// The tokens that one request was billed for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u32,
    pub output: u32,
}

/// Whether "yes" to this question speaks against the work. For most it speaks for it.
pub fn yes_is_bad(question: &str) -> bool {
    matches!(question, "blocking_issue_remaining" | "needs_more_verification")
}
