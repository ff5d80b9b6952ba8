//! What a policy asks of a judge, and the arithmetic on its answers, which is never the model's.

use serde_json::Value;
use turnproof_log::{JudgeGrade, Mark};
use turnproof_verdict::policy::{Ask, Criterion, Rubric, YesNo};

use super::prompt::{self, Prompt};
use super::quote::Passages;
use crate::fault::{Error, Fault};

const WORST: u8 = 1;
const BEST: u8 = 5;

/// How it is put to the judge.
fn lead(ask: Ask) -> &'static str {
    match ask {
        Ask::Question(_) => "Answer yes or no",
        Ask::Criterion => "Say whether this is met or unmet",
        Ask::Scale => "Rate from 1 (worst) to 5 (best)",
    }
}

fn words(ask: Ask) -> &'static [&'static str] {
    match ask {
        Ask::Question(_) => &["yes", "no", "unknown"],
        Ask::Criterion => &["met", "unmet", "unknown"],
        Ask::Scale => &["1", "2", "3", "4", "5", "unknown"],
    }
}

fn points(ask: Ask, word: &str) -> Option<u8> {
    match (ask, word) {
        (Ask::Question(YesNo::Yes), "yes") | (Ask::Question(YesNo::No), "no") => Some(BEST),
        (_, "met") => Some(BEST),
        (_, "yes" | "no" | "unmet") => Some(WORST),
        (_, level) => level.parse().ok(),
    }
}

/// The judge is not told which answers pass, nor the threshold or the floors.
pub fn prompt(rubric: &Rubric, record: Value) -> Prompt {
    let mut task = String::from(
        "Judge each item on its own, and give one sentence as its `reason`. Answer `unknown` \
             where the evidence does not settle it.\n",
    );
    for Criterion { name, ask, text, .. } in &rubric.criteria {
        task += &format!("\n- `{name}`. {}: {text}", lead(*ask));
    }
    let answers = rubric.criteria.iter();
    let answers =
        answers.map(|item| (item.name.clone(), prompt::answer("answer", words(item.ask))));
    Prompt::new(&task, prompt::object([("answers".into(), prompt::object(answers))]), record)
}

/// A verdict with anything missing or out of range is rejected whole.
pub fn read(rubric: &Rubric, verdict: &Value, record: &Value) -> Result<Vec<Mark>, Error> {
    let passages = Passages::of(record);
    let mark = |Criterion { name, ask, .. }: &Criterion| {
        let given = &verdict["answers"][name];
        if !given.is_object() {
            return Err(Fault::BadVerdict.because(format!("no answer to {name}")));
        }
        let answer = words(*ask)[prompt::pick(given, "answer", words(*ask), name)?];
        Ok(Mark {
            name: name.clone(),
            answer: answer.to_owned(),
            score: points(*ask, answer),
            reason: prompt::reason(given, name)?,
            quotes: passages.check(given, name)?,
        })
    };
    rubric.criteria.iter().map(mark).collect()
}

/// Unknown only when the answers that are unknown could tip it either way.
pub fn grade(rubric: &Rubric, marks: &[Mark]) -> JudgeGrade {
    let passes = |unknown: u8| {
        let mut scored = rubric.criteria.iter().zip(marks);
        scored.all(|(criterion, mark)| mark.score.unwrap_or(unknown) >= criterion.floor)
            && mean(rubric, marks, unknown) >= rubric.threshold
    };
    match (passes(WORST), passes(BEST)) {
        (true, _) => JudgeGrade::Passed,
        (false, true) => JudgeGrade::Unknown,
        (false, false) => JudgeGrade::Failed,
    }
}

/// The weighted mean, if every answer is known.
pub fn score(rubric: &Rubric, marks: &[Mark]) -> Option<f64> {
    marks.iter().all(|mark| mark.score.is_some()).then(|| mean(rubric, marks, WORST))
}

fn mean(rubric: &Rubric, marks: &[Mark], unknown: u8) -> f64 {
    let (mut points, mut weights) = (0.0, 0.0);
    for (criterion, mark) in rubric.criteria.iter().zip(marks) {
        points += f64::from(criterion.weight) * f64::from(mark.score.unwrap_or(unknown));
        weights += f64::from(criterion.weight);
    }
    points / weights
}
