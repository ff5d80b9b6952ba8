//! What a policy asks of a judge, and the arithmetic on its answers, which is never the model's.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::prompt::{self, Prompt};
use super::quote::Passages;
use super::tables::YesNo;
use super::{Grade, Quote};
use crate::jev::{Error, Fault};

const WORST: u8 = 1;
const BEST: u8 = 5;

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

impl Ask {
    /// How it is put to the judge.
    fn lead(self) -> &'static str {
        match self {
            Self::Question(_) => "Answer yes or no",
            Self::Criterion => "Say whether this is met or unmet",
            Self::Scale => "Rate from 1 (worst) to 5 (best)",
        }
    }

    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Question(_) => &["yes", "no", "unknown"],
            Self::Criterion => &["met", "unmet", "unknown"],
            Self::Scale => &["1", "2", "3", "4", "5", "unknown"],
        }
    }

    fn score(self, word: &str) -> Option<u8> {
        match (self, word) {
            (Self::Question(YesNo::Yes), "yes") | (Self::Question(YesNo::No), "no") => Some(BEST),
            (_, "met") => Some(BEST),
            (_, "yes" | "no" | "unmet") => Some(WORST),
            (_, level) => level.parse().ok(),
        }
    }
}

impl Rubric {
    /// The judge is not told which answers pass, nor the threshold or the floors.
    pub fn prompt(&self, record: Value) -> Prompt {
        let mut task = String::from(
            "Judge each item on its own, and give one sentence as its `reason`. Answer `unknown` \
             where the evidence does not settle it.\n",
        );
        for Criterion { name, ask, text, .. } in &self.criteria {
            task += &format!("\n- `{name}`. {}: {text}", ask.lead());
        }
        let answers = self.criteria.iter();
        let answers = answers.map(|it| (it.name.clone(), prompt::answer("answer", it.ask.words())));
        Prompt::new(&task, prompt::object([("answers".into(), prompt::object(answers))]), record)
    }

    /// A verdict with anything missing or out of range is rejected whole.
    pub fn read(&self, verdict: &Value, record: &Value) -> Result<Vec<Mark>, Error> {
        let passages = Passages::of(record);
        let mark = |Criterion { name, ask, .. }: &Criterion| {
            let given = &verdict["answers"][name];
            if !given.is_object() {
                return Err(Fault::BadVerdict.because(format!("no answer to {name}")));
            }
            let answer = ask.words()[prompt::pick(given, "answer", ask.words(), name)?];
            Ok(Mark {
                name: name.clone(),
                answer: answer.to_owned(),
                score: ask.score(answer),
                reason: prompt::reason(given, name)?,
                quotes: passages.check(given, name)?,
            })
        };
        self.criteria.iter().map(mark).collect()
    }

    /// Unknown only when the answers that are unknown could tip it either way.
    pub fn grade(&self, marks: &[Mark]) -> Grade {
        let passes = |unknown: u8| {
            let mut scored = self.criteria.iter().zip(marks);
            scored.all(|(criterion, mark)| mark.score.unwrap_or(unknown) >= criterion.floor)
                && self.mean(marks, unknown) >= self.threshold
        };
        match (passes(WORST), passes(BEST)) {
            (true, _) => Grade::Passed,
            (false, true) => Grade::Unknown,
            (false, false) => Grade::Failed,
        }
    }

    /// The weighted mean, if every answer is known.
    pub fn score(&self, marks: &[Mark]) -> Option<f64> {
        marks.iter().all(|mark| mark.score.is_some()).then(|| self.mean(marks, WORST))
    }

    fn mean(&self, marks: &[Mark], unknown: u8) -> f64 {
        let (mut points, mut weights) = (0.0, 0.0);
        for (criterion, mark) in self.criteria.iter().zip(marks) {
            points += f64::from(criterion.weight) * f64::from(mark.score.unwrap_or(unknown));
            weights += f64::from(criterion.weight);
        }
        points / weights
    }
}
