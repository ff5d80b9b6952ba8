//! The work that goes on in the background once a verdict has been delivered.

mod calls;
mod consult;
mod mail;
mod row;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

pub use calls::Calls;
use consult::Consultation;
pub use mail::{Mail, notices};
pub use row::ModelAnswers;

use crate::evidence::Facts;
use crate::host::{Answer, Need};
use crate::id;
use crate::jev::{Form, Question, Questions, Service, State};
use crate::log::{Assessment, Body, Failure, Origin, Row, Source};
use crate::policy::{Advisory, Finding, PlainItem, Policy};
use crate::redact::Redactor;
use crate::session::Stop;

/// Background work, one need at a time. It holds no key, and can be handed to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {
    /// The id of the assessment.
    stop: String,
    origin: Origin,
    /// Not the stop's own seed, so that these rows and the verdict's have different ids.
    seed: String,
    /// `None` once it is over.
    jev: Option<Consultation>,
    advisory: Advisory,
    /// What the advisory rules read beside the answers.
    facts: Box<Facts>,
}

/// What a follow-up has produced since the last step, and what it needs next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub rows: Vec<Row>,
    /// Lines for the host to keep, and hand to the session's next stop as [`Stop::mail`].
    pub mail: Vec<String>,
    /// `None` when the work is over.
    pub need: Option<Need>,
}

impl FollowUp {
    /// The work that the stop whose row is `id` calls for, if any.
    pub fn plan(
        stop: &Stop,
        policy: &Policy,
        id: &str,
        assessment: &Assessment,
        calls: &mut Calls,
    ) -> Option<Self> {
        let settings = stop.jev.as_ref()?;
        if !policy.jev_enabled || assessment.facts.tool_calls == 0 {
            return None;
        }
        let state = State::new(&assessment.facts);
        if !calls.admit(&assessment.task, state.digest()) {
            return None;
        }
        let mut service = Service::new(settings);
        // The name is logged, and may be a key that was put in the wrong variable.
        service.model = stop.redactor().redact(&service.model);
        let origin = assessment.origin.clone();
        let repository = stop.cwd.clone().or_else(|| origin.project.clone());
        let seed = id::digest(&[&stop.seed, "follow-up"]);
        let questions = questions(policy.plain_items(), &stop.redactor());
        let jev = Some(Consultation::new(service, questions, state, repository, &seed));
        let (advisory, facts) = (policy.advisory(), Box::new(assessment.facts.clone()));
        Some(Self { stop: id.to_owned(), origin, seed, jev, advisory, facts })
    }

    /// Takes the answer to the last need, or `None` to begin.
    pub fn advance(&mut self, now: i64, answer: Option<Answer>) -> Step {
        let Some(jev) = &mut self.jev else { return Step::default() };
        let mut mail = Vec::new();
        let body = match jev.advance(&self.stop, now, answer) {
            ControlFlow::Continue(need) => return Step { need: Some(need), ..Step::default() },
            ControlFlow::Break(Ok(answers)) => {
                let findings = self.advise(&answers);
                mail.extend(findings.iter().filter_map(Mail::warning).map(|mail| mail.line()));
                Body::Answers(ModelAnswers { findings, ..answers })
            }
            ControlFlow::Break(Err(error)) => Body::Error(Failure {
                origin: self.origin.clone(),
                stop: Some(self.stop.clone()),
                source: Source::Jev,
                error: error.fault.name().to_owned(),
                message: error.detail,
            }),
        };
        self.jev = None;
        Step { rows: vec![Row::new(&self.seed, 0, now, body)], mail, need: None }
    }

    fn advise(&self, answers: &ModelAnswers) -> Vec<Finding> {
        let yes =
            answers.answers.keys().filter_map(|name| Some((name.clone(), answers.yes(name)?)));
        self.advisory.advise(&self.facts, &yes.collect())
    }
}

/// The standard seven, and one for each checklist item in plain words.
fn questions(items: &[PlainItem], redactor: &Redactor) -> Questions {
    let mut questions = Questions::standard();
    questions.0.extend(items.iter().map(|item| Question {
        name: format!("checklist_{}", item.name),
        instructions: format!(
            "Judging by `request`, `claim`, `commands` and `edits`, is this statement true? {}",
            redactor.redact(&item.statement)
        ),
        form: Form::Noul,
    }));
    questions
}
