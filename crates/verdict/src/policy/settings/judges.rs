//! `[status]` and `[judges]`: what models are asked beside Jev's seven questions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::{Invalid, Real, Text, Whole};
use crate::policy::problem::{BAD_NAME, is_plain_name};

/// Has models label each stop as complete, waiting, incomplete or stuck.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "the table [status]")]
pub struct StatusSettings {
    #[default = true]
    pub enabled: bool,
    /// Jev's probability of `complete` at or above which the judge is not asked.
    #[default(Real(0.8))]
    pub threshold: Real<0, 1>,
    /// Ask the judge even then, so that `report` can compare the two. Shadow mode always does.
    pub shadow: bool,
    /// With `warn`, you are told of an `incomplete` at the next stop.
    pub action: Advice,
}

/// A judge. It has exactly one of `question`, `criterion`, `scale` and `rubric`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [judges.NAME]")]
pub struct JudgeTable {
    /// A question to answer with yes or no.
    pub question: Option<Text>,
    /// The answer to `question` that passes. The default is `yes`.
    pub expect: Option<YesNo>,
    /// A statement that the work has to meet.
    pub criterion: Option<Text>,
    /// What to rate from 1, the worst, to 5, the best.
    pub scale: Option<Text>,
    /// Several questions, criteria and scales, by name.
    pub rubric: Option<BTreeMap<String, CriterionTable>>,
    /// The lowest score that passes. A rubric's score is the weighted mean of its entries', where
    /// a passing answer is 5 and a failing one 1. The default is 4.
    pub threshold: Option<Real<1, 5>>,
    /// A command that gets the case on standard input and prints the verdict. It runs in the
    /// project's directory. Without it, the model in [llm] is asked.
    pub run: Option<Text>,
    /// The model to ask in place of the one in [llm], or the model behind `run`.
    pub model: Option<Text>,
    /// The default is that of [llm], or 300 with `run`.
    pub timeout_seconds: Option<Whole<1, 600>>,
    /// With `warn`, you are told of a failure at the next stop. The default is `log`.
    pub action: Option<Advice>,
}

/// An entry of a rubric. It has exactly one of `question`, `criterion` and `scale`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [judges.NAME.rubric.NAME]")]
pub struct CriterionTable {
    /// A question to answer with yes or no.
    pub question: Option<Text>,
    /// The answer to `question` that scores 5. The default is `yes`.
    pub expect: Option<YesNo>,
    /// A statement that the work has to meet.
    pub criterion: Option<Text>,
    /// What to rate from 1, the worst, to 5, the best.
    pub scale: Option<Text>,
    /// A score below this fails the whole rubric. The default is 1.
    pub floor: Option<Whole<1, 5>>,
    /// Its share of the mean. The default is 1.
    pub weight: Option<Whole<1, 100>>,
}

/// One of a policy's judges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judge {
    pub name: String,
    pub rubric: Rubric,
    /// The agent's command line. `None` for a call to the endpoint.
    pub run: Option<String>,
    pub model: Option<String>,
    pub timeout_ms: Option<u32>,
    pub action: Advice,
}

/// All that a model's opinion can do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Advice {
    /// It is not asked for.
    Off,
    /// Write it to the log.
    #[default]
    Log,
    /// Also tell the person, at the next stop.
    Warn,
}

/// Criteria that are judged in one call. A lone question is a rubric of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rubric {
    pub criteria: Vec<Criterion>,
    /// The lowest weighted mean that passes, from 1 to 5.
    pub threshold: f64,
}

/// One thing to judge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Criterion {
    pub name: String,
    pub ask: Ask,
    pub text: String,
    /// A score below this fails the rubric.
    pub floor: u8,
    pub weight: u8,
}

/// The form of a criterion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ask {
    /// With the answer that passes.
    Question(YesNo),
    Criterion,
    Scale,
}

/// An answer to a question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum YesNo {
    #[default]
    Yes,
    No,
}

impl JudgeTable {
    pub fn read(&self, name: &str) -> Result<Judge, Invalid> {
        let Self { question, expect, criterion, scale, .. } = self.clone();
        let alone =
            CriterionTable { question, expect, criterion, scale, floor: None, weight: None };
        let entry = |(name, entry): (&String, &CriterionTable)| {
            entry.read(name).map_err(|(key, why)| (format!("rubric.{name}.{key}"), why))
        };
        let criteria = match (&self.rubric, alone == CriterionTable::default()) {
            (None, false) => vec![alone.read(name)?],
            (Some(entries), true) if (1..=12).contains(&entries.len()) => {
                entries.iter().map(entry).collect::<Result<_, _>>()?
            }
            (Some(_), true) => return Err(("rubric".into(), "a rubric has from 1 to 12 entries")),
            _ => {
                let why =
                    "a judge has exactly one of `question`, `criterion`, `scale` and `rubric`";
                return Err((String::new(), why));
            }
        };
        Ok(Judge {
            name: name.to_owned(),
            rubric: Rubric { criteria, threshold: self.threshold.map_or(4.0, |score| score.0) },
            run: self.run.clone().map(|command| command.0),
            model: self.model.clone().map(|model| model.0),
            timeout_ms: self.timeout_seconds.map(|seconds| seconds.0 as u32 * 1000),
            action: self.action.unwrap_or_default(),
        })
    }
}

impl CriterionTable {
    fn read(&self, name: &str) -> Result<Criterion, Invalid> {
        let (ask, Text(text)) = match (&self.question, &self.criterion, &self.scale) {
            _ if !is_plain_name(name) => return Err((String::new(), BAD_NAME)),
            (Some(text), None, None) => (Ask::Question(self.expect.unwrap_or_default()), text),
            (None, _, _) if self.expect.is_some() => {
                return Err(("expect".into(), "`expect` goes with `question`"));
            }
            (None, Some(text), None) => (Ask::Criterion, text),
            (None, None, Some(text)) => (Ask::Scale, text),
            _ => {
                return Err((
                    String::new(),
                    "give exactly one of `question`, `criterion` and `scale`",
                ));
            }
        };
        let floor = self.floor.map_or(1, |floor| floor.0 as u8);
        let weight = self.weight.map_or(1, |weight| weight.0 as u8);
        Ok(Criterion { name: name.to_owned(), ask, text: text.clone(), floor, weight })
    }
}
