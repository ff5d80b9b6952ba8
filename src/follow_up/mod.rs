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
use crate::jev::{self, Form, Question, Questions, Service, State};
use crate::judge::{self, Endpoint, JevStatus, Panel, Settings, StatusSettings};
use crate::log::{Assessment, Body, Origin, Row, Source};
use crate::policy::{Advisory, Finding, PlainItem, Policy};
use crate::redact::Redactor;
use crate::session::Stop;
use crate::watch::Inquiry;

/// The time that is allowed for the host's own part: git, starting commands and writing the log.
const HOST_MS: u32 = 90_000;

/// Background work, one need at a time. It holds no key, and can be handed to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowUp(Work);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Work {
    Stop(Box<AfterStop>),
    Step(Box<Inquiry>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct AfterStop {
    /// The id of the assessment.
    stop: String,
    origin: Origin,
    /// Not the stop's own seed, so that these rows and the verdict's have different ids.
    seed: String,
    /// How many rows it has made.
    rows: usize,
    /// `None` once Jev has had its turn, which comes first.
    jev: Option<Consultation>,
    advisory: Advisory,
    /// What the advisory rules read beside the answers.
    facts: Box<Facts>,
    panel: Panel,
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
        let (facts, opinions) = (&assessment.facts, policy.opinions());
        // Giving up, asking and refusing take no tool, and are what a status tells apart.
        let concerns_jev = facts.tool_calls > 0 || opinions.status.is_some();
        let jev = stop
            .jev
            .as_ref()
            .filter(|_| policy.may_ask_jev(assessment.origin.harness) && concerns_jev);
        if jev.is_none() && !opinions.asks_a_judge() || judge::is_case(&facts.request) {
            return None;
        }
        let state = State::new(facts);
        if !calls.admit(&assessment.task, state.digest()) {
            return None;
        }
        let (redactor, seed) = (stop.redactor(), id::digest(&[&stop.seed, "follow-up"]));
        let cwd = stop.cwd.as_ref().or(assessment.origin.project.as_ref());
        let jev = jev.map(|settings| {
            let service = Service::new(settings).redacted(&redactor);
            let questions = questions(&opinions, policy.plain_items(), &redactor);
            Consultation::new(service, questions, state, cwd.cloned(), &seed)
        });
        let dir = policy.root(cwd.map_or(".", String::as_str));
        let panel = Panel::new(&opinions, id, assessment, dir, &redactor, &seed);
        let work = AfterStop::new(id, assessment, seed, jev, panel);
        Some(Self(Work::Stop(Box::new(AfterStop { advisory: policy.advisory(), ..work }))))
    }

    /// Asks both models about the status of a stop that is not live, as shadow mode would.
    pub fn trial(
        service: Option<Service>,
        endpoint: Option<Endpoint>,
        threshold: f64,
        assessment: &Assessment,
        seed: &str,
    ) -> Self {
        let status = Some(StatusSettings { threshold, ..StatusSettings::default() });
        let opinions = Settings { status, endpoint, ..Settings::default() }.in_shadow();
        let (state, redactor) = (State::new(&assessment.facts), Redactor::default());
        let questions = questions(&opinions, &[], &redactor);
        let jev = service.map(|service| Consultation::new(service, questions, state, None, seed));
        let panel = Panel::new(&opinions, "", assessment, ".", &redactor, seed);
        Self(Work::Stop(Box::new(AfterStop::new("", assessment, seed.to_owned(), jev, panel))))
    }

    pub(crate) fn watching(inquiry: Inquiry) -> Self {
        Self(Work::Step(Box::new(inquiry)))
    }

    /// How long a host should allow for it.
    pub fn time_limit_ms(&self) -> u32 {
        match &self.0 {
            Work::Stop(work) => HOST_MS + jev::DEADLINE_MS + work.panel.time_limit_ms(),
            Work::Step(work) => HOST_MS + work.time_limit_ms(),
        }
    }

    /// Takes the answer to the last need, or `None` to begin.
    pub fn advance(&mut self, now: i64, answer: Option<Answer>) -> Step {
        match &mut self.0 {
            Work::Stop(work) => work.advance(now, answer),
            Work::Step(work) => work.advance(now, answer),
        }
    }
}

impl AfterStop {
    fn new(
        id: &str,
        assessment: &Assessment,
        seed: String,
        jev: Option<Consultation>,
        panel: Panel,
    ) -> Self {
        let (origin, facts) = (assessment.origin.clone(), Box::new(assessment.facts.clone()));
        let advisory = Advisory::default();
        Self { stop: id.to_owned(), origin, seed, rows: 0, jev, advisory, facts, panel }
    }

    fn advance(&mut self, now: i64, mut answer: Option<Answer>) -> Step {
        let (mut bodies, mut mail) = (Vec::new(), Vec::new());
        if let Some(mut jev) = self.jev.take() {
            let result = match jev.advance(&self.stop, now, answer.take()) {
                ControlFlow::Continue(need) => {
                    self.jev = Some(jev);
                    return Step { need: Some(need), ..Step::default() };
                }
                ControlFlow::Break(result) => result,
            };
            self.panel.hear_jev(jev.model(), JevStatus::of(result.as_ref(), jev.elapsed_ms(now)));
            bodies.push(match result {
                Ok(answers) => {
                    let findings = self.advise(&answers);
                    mail.extend(findings.iter().filter_map(Mail::warning));
                    Body::Answers(ModelAnswers { findings, ..answers })
                }
                Err(error) => error.row(&self.origin, &self.stop, Source::Jev),
            });
        }
        let heard = self.panel.advance(now, answer);
        bodies.extend(heard.bodies);
        mail.extend(heard.warnings.iter().map(|(table, text)| Mail::opinion(table, text)));
        let numbered = bodies.into_iter().zip(self.rows..);
        let rows: Vec<_> = numbered.map(|(body, n)| Row::new(&self.seed, n, now, body)).collect();
        self.rows += rows.len();
        Step { rows, mail: mail.iter().map(Mail::line).collect(), need: heard.need }
    }

    fn advise(&self, answers: &ModelAnswers) -> Vec<Finding> {
        let yes =
            answers.answers.keys().filter_map(|name| Some((name.clone(), answers.yes(name)?)));
        self.advisory.advise(&self.facts, &yes.collect())
    }
}

/// The standard seven, two for the status, and one for each checklist item in plain words.
fn questions(opinions: &Settings, items: &[PlainItem], redactor: &Redactor) -> Questions {
    let mut questions = Questions::standard();
    questions.0.extend(opinions.status.iter().flat_map(|_| judge::status::questions()));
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
