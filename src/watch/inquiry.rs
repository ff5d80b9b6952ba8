//! Asks Jev about one step, and then the judge about whatever Jev is unsure of.

use std::ops::ControlFlow::{self, Break, Continue};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Memory, Reading, Referral, StepAnswers, Weighing, view};
use crate::follow_up::{Mail, Step};
use crate::host::{Answer, Credential, Need};
use crate::id;
use crate::jev::{self, Error, Exchange, Next, Opinion, Questions, Reply, Service};
use crate::judge::{Advice, Ask, Call, Criterion, Endpoint, Grader, Rubric, Said, YesNo};
use crate::log::{Body, Failure, Row, Source};
use crate::policy::Policy;
use crate::record::Record;
use crate::session::Stop;

/// The background work of one step. It holds no key, and can be handed to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inquiry {
    seed: String,
    service: Service,
    view: Value,
    weighings: Vec<Weighing>,
    judge: Option<Endpoint>,
    /// The row, as far as it is known.
    answers: StepAnswers,
    stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Stage {
    Asking(Exchange),
    Judging(Box<Call>),
    Over,
}

impl Inquiry {
    /// The work that the latest step calls for, if any.
    pub fn plan(
        record: &Record,
        stop: &Stop,
        policy: &Policy,
        memory: &mut Memory,
    ) -> Option<Self> {
        let settings = stop.jev.as_ref().filter(|_| policy.may_ask_jev(record.harness))?;
        let mut weighings = policy.watch.weighings.to_vec();
        weighings.retain(|weighing| weighing.action != Advice::Off);
        let (task, step, latest) =
            (record.task_id(), record.task.steps, record.calls().next_back()?);
        if weighings.is_empty() || !memory.admit(&task, step, policy.watch.max_jev_calls) {
            return None;
        }
        let (redactor, seed) = (stop.redactor(), id::digest(&[&stop.seed, "follow-up"]));
        let (origin, call) = (stop.origin(record), view::line(latest, &redactor, 200));
        let service = Service::new(settings).redacted(&redactor);
        Some(Self {
            stage: Stage::Asking(Exchange::new(&service.url, Credential::Jev, &seed)),
            seed,
            service,
            view: view::view(record, &redactor),
            weighings,
            judge: policy.opinions().llm().cloned(),
            answers: StepAnswers { origin, task, step, call, ..StepAnswers::default() },
        })
    }

    /// The longest that its models can take.
    pub fn time_limit_ms(&self) -> u32 {
        jev::DEADLINE_MS + self.judge.as_ref().map_or(0, |judge| judge.timeout_ms)
    }

    /// Takes the answer to the last need, or `None` to begin.
    pub fn advance(&mut self, now: i64, answer: Option<Answer>) -> Step {
        let progress = match std::mem::replace(&mut self.stage, Stage::Over) {
            Stage::Asking(exchange) => self.ask_jev(now, exchange, answer),
            Stage::Judging(call) => self.ask_judge(now, call, answer),
            Stage::Over => return Step::default(),
        };
        let failure = match progress {
            Continue(need) => return Step { need: Some(need), ..Step::default() },
            Break(failure) => failure,
        };
        let StepAnswers { task, step, readings, .. } = &self.answers;
        let conditions: Vec<_> =
            readings.iter().filter(|it| it.is_true).map(|it| it.condition).collect();
        let mail = (!conditions.is_empty())
            .then(|| Mail::Step { task: task.clone(), step: *step, conditions }.line());
        let answers = (!readings.is_empty()).then(|| Body::Step(Box::new(self.answers.clone())));
        let bodies = answers.into_iter().chain(failure.map(|it| Body::Error(*it))).enumerate();
        let rows = bodies.map(|(n, body)| Row::new(&self.seed, n, now, body)).collect();
        Step { rows, mail: mail.into_iter().collect(), need: None }
    }

    fn questions(&self) -> Questions {
        Questions(self.weighings.iter().map(|it| it.condition.question()).collect())
    }

    fn send(&mut self, now: i64, mut exchange: Exchange) -> Progress {
        match exchange.send(now, self.service.body(&self.view, &self.questions())) {
            Ok(request) => {
                self.stage = Stage::Asking(exchange);
                Continue(Need::Http(request))
            }
            Err(error) => self.fail(Source::Jev, error),
        }
    }

    fn ask_jev(&mut self, now: i64, mut exchange: Exchange, answer: Option<Answer>) -> Progress {
        let Some(next) = exchange.resume(now, answer) else { return self.send(now, exchange) };
        let reply = match next {
            Next::Wait(ms) => {
                self.stage = Stage::Asking(exchange);
                return Continue(Need::Wait { ms });
            }
            Next::Failed(error) => Err(error),
            Next::Answered { response, latency_ms } => {
                self.answers.latency_ms = latency_ms;
                Reply::read(&response, &self.questions())
            }
        };
        match reply {
            Ok(reply) => self.take(reply),
            Err(error) => return self.fail(Source::Jev, error),
        }
        let Some(judge) = self.judge.clone().filter(|_| self.answers.for_review().next().is_some())
        else {
            return Break(None);
        };
        let (prompt, author) =
            (self.rubric().prompt(self.view.clone()), &self.answers.origin.model);
        let call = Call::new(Grader::Model(judge), prompt, author.clone(), &self.seed);
        self.ask_judge(now, Box::new(call), None)
    }

    fn take(&mut self, Reply { model, answers, tokens, cost_usd, .. }: Reply) {
        let read = |&Weighing { condition, threshold, .. }: &Weighing| {
            let &Opinion::Noul(yes) = answers.get(&condition.question().name)? else { return None };
            let referred = jev::UNSURE.contains(&yes).then_some(Referral::Review);
            Some(Reading {
                condition,
                yes,
                threshold,
                is_true: yes >= threshold,
                referred,
                mark: None,
            })
        };
        self.answers = StepAnswers {
            readings: self.weighings.iter().filter_map(read).collect(),
            questions: self.questions().hash(),
            jev_model: model,
            tokens,
            cost_usd,
            ..std::mem::take(&mut self.answers)
        };
    }

    /// The unsure questions, in Jev's wording. The judge is not told Jev's answers.
    fn rubric(&self) -> Rubric {
        let criteria = self.answers.for_review().map(|reading| {
            let jev::Question { name, instructions: text, .. } = reading.condition.question();
            Criterion { name, ask: Ask::Question(YesNo::Yes), text, floor: 1, weight: 1 }
        });
        Rubric { criteria: criteria.collect(), threshold: 1.0 }
    }

    fn ask_judge(&mut self, now: i64, mut call: Box<Call>, answer: Option<Answer>) -> Progress {
        let Said { verdict, usage } = match call.advance(now, answer) {
            Continue(need) => {
                self.stage = Stage::Judging(call);
                return Continue(need);
            }
            Break(said) => said,
        };
        self.answers.judge = Some(usage);
        let marks = match verdict.and_then(|verdict| self.rubric().read(&verdict, call.record())) {
            Ok(marks) => marks,
            Err(error) => return self.fail(Source::Judge, error),
        };
        let unsure = self.answers.readings.iter_mut().filter(|it| it.referred.is_some());
        for (reading, mark) in unsure.zip(marks) {
            if mark.score.is_some() {
                (reading.is_true, reading.referred) = (mark.answer == "yes", Some(Referral::Judge));
            }
            reading.mark = Some(mark);
        }
        Break(None)
    }

    fn fail(&self, source: Source, Error { fault, detail: message }: Error) -> Progress {
        let (origin, error) = (self.answers.origin.clone(), fault.name().to_owned());
        Break(Some(Box::new(Failure { origin, stop: None, source, error, message })))
    }
}

/// The next need, or the end and whatever broke.
type Progress = ControlFlow<Option<Box<Failure>>, Need>;
