//! Asks Jev about one stop: late git facts, then the request and its retries.

use std::ops::ControlFlow::{self, Break, Continue};

use serde::{Deserialize, Serialize};

use super::ModelAnswers;
use crate::host::{Answer, Credential, Git, GitQuery, Need, Response};
use crate::jev::{self, Error, Exchange, Fault, Next, Questions, Reply, Service, State};

/// The next need, or how it ended.
type Progress = ControlFlow<Result<ModelAnswers, Error>, Need>;

/// One request to Jev, from the frozen state to the answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Consultation {
    service: Service,
    questions: Questions,
    state: State,
    exchange: Exchange,
    /// Where git has yet to be asked.
    repository: Option<String>,
    late_git: Git,
    /// The token budget, once Jev has refused the state as too long.
    shrunk_to: Option<usize>,
}

impl Consultation {
    pub fn new(
        service: Service,
        questions: Questions,
        state: State,
        repository: Option<String>,
        seed: &str,
    ) -> Self {
        Self {
            exchange: Exchange::new(&service.url, Credential::Jev, seed),
            service,
            questions,
            state,
            repository,
            late_git: Git::NotAsked,
            shrunk_to: None,
        }
    }

    /// `stop` is the id of the assessment.
    pub fn advance(&mut self, stop: &str, now: i64, answer: Option<Answer>) -> Progress {
        if let Some(dir) = self.repository.take() {
            return Continue(Need::Git(GitQuery { dir, paths: None }));
        }
        if let Some(Answer::Git(git)) = answer {
            self.late_git = self.state.add_late_git(git);
            return self.send(now);
        }
        let Some(next) = self.exchange.resume(now, answer) else { return self.send(now) };
        match next {
            Next::Answered { response, latency_ms } => {
                Break(self.read(stop, &response, latency_ms))
            }
            Next::Wait(ms) => Continue(Need::Wait { ms }),
            Next::Failed(error) if error.fault == Fault::TooLong && self.shrink(now) => {
                self.send(now)
            }
            Next::Failed(error) => Break(Err(error)),
        }
    }

    pub fn model(&self) -> &str {
        &self.service.model
    }

    /// Since its first request.
    pub fn elapsed_ms(&self, now: i64) -> u32 {
        self.exchange.elapsed_ms(now)
    }

    fn send(&mut self, now: i64) -> Progress {
        let state = self.state.within(self.shrunk_to.unwrap_or(jev::BUDGET));
        match self.exchange.send(now, self.service.body(&state, &self.questions)) {
            Ok(request) => Continue(Need::Http(request)),
            Err(error) => Break(Err(error)),
        }
    }

    /// Aims at a third of the refused size, once. False when sending again would be no use.
    fn shrink(&mut self, now: i64) -> bool {
        if self.shrunk_to.is_some() || !self.exchange.can_send(now) {
            return false;
        }
        let refused = self.state.within(jev::BUDGET);
        let budget = jev::tokens(&refused.to_string()) / 3;
        self.shrunk_to = Some(budget);
        self.state.within(budget) != refused
    }

    fn read(
        &self,
        stop: &str,
        response: &Response,
        latency_ms: u32,
    ) -> Result<ModelAnswers, Error> {
        let Reply { model, request_id, answers, tokens, cost_usd } =
            Reply::read(response, &self.questions)?;
        Ok(ModelAnswers {
            stop: stop.to_owned(),
            model_asked: self.service.model.clone(),
            model,
            request_id,
            questions: self.questions.hash(),
            answers,
            latency_ms,
            attempts: self.exchange.attempts(),
            tokens,
            cost_usd,
            late_git: self.late_git.clone(),
            findings: Vec::new(),
        })
    }
}
