//! The log row that holds what a model said about a stop.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::host::Git;
use crate::jev::{Opinion, Tokens};
use crate::policy::Finding;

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
