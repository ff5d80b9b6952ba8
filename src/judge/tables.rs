//! The policy's tables for second opinions, as they are written. The doc comments are the JSON
//! Schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Advice;
use super::settings::MAX_TIMEOUT_SECONDS;

/// The language model that judges, behind an OpenAI-compatible endpoint. A project's file may
/// hold only `enabled`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [llm]")]
pub struct LlmTable {
    /// With `false` in any policy, trusted or not, no judge is asked, be it a model or an agent.
    pub enabled: Option<bool>,
    /// Requests go to `/chat/completions` under it.
    pub base_url: Option<String>,
    /// The model's name at that endpoint.
    pub model: Option<String>,
    /// The name of the environment variable that holds the key. Without it no key is sent.
    pub key_variable: Option<String>,
    /// How long a call may take, with its retries. The default is 60.
    #[schemars(range(min = 1, max = MAX_TIMEOUT_SECONDS))]
    pub timeout_seconds: Option<i64>,
    /// US dollars per million input tokens, for an endpoint that does not report costs.
    #[schemars(range(min = 0))]
    pub input_price: Option<f64>,
    /// US dollars per million output tokens.
    #[schemars(range(min = 0))]
    pub output_price: Option<f64>,
}

/// Has models label each stop as complete, waiting, incomplete or stuck.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [status]")]
pub struct StatusTable {
    /// The default is `true`, once the table is there.
    pub enabled: Option<bool>,
    /// Jev's probability of `complete` at or above which the judge is not asked. The default is 0.8.
    #[schemars(range(min = 0, max = 1))]
    pub threshold: Option<f64>,
    /// Ask the judge even then, so that `report` can compare the two. Shadow mode always does.
    pub shadow: Option<bool>,
    /// With `warn`, you are told of an `incomplete` at the next stop. The default is `log`.
    pub action: Option<Advice>,
}

/// A judge. It has exactly one of `question`, `criterion`, `scale` and `rubric`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [judges.NAME]")]
pub struct JudgeTable {
    /// A question to answer with yes or no.
    pub question: Option<String>,
    /// The answer to `question` that passes. The default is `yes`.
    pub expect: Option<YesNo>,
    /// A statement that the work has to meet.
    pub criterion: Option<String>,
    /// What to rate from 1, the worst, to 5, the best.
    pub scale: Option<String>,
    /// Several questions, criteria and scales, by name.
    pub rubric: Option<BTreeMap<String, CriterionTable>>,
    /// The lowest score that passes. A rubric's score is the weighted mean of its entries', where
    /// a passing answer is 5 and a failing one 1. The default is 4.
    #[schemars(range(min = 1, max = 5))]
    pub threshold: Option<f64>,
    /// A command that gets the case on standard input and prints the verdict. It runs in the
    /// project's directory. Without it, the model in [llm] is asked.
    pub run: Option<String>,
    /// The model to ask in place of the one in [llm], or the model behind `run`.
    pub model: Option<String>,
    /// The default is that of [llm], or 300 with `run`.
    #[schemars(range(min = 1, max = MAX_TIMEOUT_SECONDS))]
    pub timeout_seconds: Option<i64>,
    /// With `warn`, you are told of a failure at the next stop. The default is `log`.
    pub action: Option<Advice>,
}

/// An entry of a rubric. It has exactly one of `question`, `criterion` and `scale`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [judges.NAME.rubric.NAME]")]
pub struct CriterionTable {
    /// A question to answer with yes or no.
    pub question: Option<String>,
    /// The answer to `question` that scores 5. The default is `yes`.
    pub expect: Option<YesNo>,
    /// A statement that the work has to meet.
    pub criterion: Option<String>,
    /// What to rate from 1, the worst, to 5, the best.
    pub scale: Option<String>,
    /// A score below this fails the whole rubric. The default is 1.
    #[schemars(range(min = 1, max = 5))]
    pub floor: Option<i64>,
    /// Its share of the mean. The default is 1.
    #[schemars(range(min = 1, max = 100))]
    pub weight: Option<i64>,
}

/// An answer to a question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum YesNo {
    #[default]
    Yes,
    No,
}
