//! The labels that models gave a stop. They are kept apart from a person's, and never count as one.

use turnproof_verdict::Status;

use crate::opinions::{Grade, JudgeResult, StatusLabel};

/// What the `status` and `judgement` rows of a stop say, without their prose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelLabels {
    pub status: Option<Box<StatusLabel>>,
    pub grades: Vec<Graded>,
}

/// One judge's result.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Graded {
    pub judge: String,
    pub result: Grade,
    pub model: Option<String>,
    pub wording: String,
    pub self_graded: bool,
    /// Whether it cites words that are not in the record.
    pub misquotes: bool,
    /// Whether a failed code check overruled it.
    pub overruled: bool,
}

/// Conditions on a stop's model labels. It must meet each one that is set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelFilter {
    pub status: Option<Status>,
    pub judge: Option<String>,
    /// Of that judge, or else of any.
    pub verdict: Option<Grade>,
}

impl ModelFilter {
    pub fn admits(&self, labels: &ModelLabels) -> bool {
        let fits = |it: &Graded| {
            self.judge.as_ref().is_none_or(|name| name.trim_start_matches("judges.") == it.judge)
                && self.verdict.is_none_or(|verdict| verdict == it.result)
        };
        self.status.is_none_or(|it| labels.status.as_ref().is_some_and(|label| label.status == it))
            && (self.judge.is_none() && self.verdict.is_none() || labels.grades.iter().any(fits))
    }
}

impl ModelLabels {
    pub(super) fn of_status(mut label: Box<StatusLabel>) -> Self {
        if let Some(judge) = &mut label.judge {
            (judge.reason, judge.quotes) = Default::default();
        }
        Self { status: Some(label), grades: Vec::new() }
    }

    pub(super) fn of_judgement(judgement: &JudgeResult) -> Self {
        let graded = Graded {
            judge: judgement.judge.clone(),
            result: judgement.result,
            // A call that failed names no model of its own, and belongs with those that did not.
            model: judgement.usage.model_asked.clone().or_else(|| judgement.usage.model.clone()),
            wording: judgement.usage.wording.clone(),
            self_graded: judgement.usage.self_graded == Some(true),
            misquotes: judgement.quotes().any(|quote| quote.found_in.is_none()),
            overruled: judgement.result != judgement.said,
        };
        Self { status: None, grades: vec![graded] }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.status = self.status.take().or(other.status);
        for grade in other.grades {
            if !self.grades.iter().any(|it| it.judge == grade.judge) {
                self.grades.push(grade);
            }
        }
    }
}
