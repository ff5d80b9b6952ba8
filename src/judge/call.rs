//! One call to a judge, one need at a time.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::agent::Agent;
use super::chat::Chat;
use super::{Endpoint, Prompt, Usage, models};
use crate::host::{Answer, Credential, Need};
use crate::jev::Error;

/// Who judges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Grader {
    Model(Endpoint),
    /// A command from a trusted policy.
    Agent {
        run: String,
        dir: String,
        timeout_ms: u32,
        /// The model behind it, where the policy says so.
        model: Option<String>,
        /// It can read this machine, so these keys are redacted from what it prints.
        keys: Vec<Credential>,
    },
}

/// How a call ended. One that failed may still have been paid for.
#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    /// The JSON object that the judge answered with. Its values are yet to be checked.
    pub verdict: Result<Value, Error>,
    pub usage: Usage,
}

/// The next need, or how it ended.
pub type Progress = ControlFlow<Said, Need>;

/// How a [`Chat`] or an [`Agent`] goes on. It ends with the judge's verdict.
pub(super) type Turn = ControlFlow<Result<Value, Error>, Need>;

/// A prompt on its way to a judge. It holds no key, and can be handed to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    prompt: Prompt,
    channel: Channel,
    /// The model whose work is judged.
    author: Option<String>,
    began: Option<i64>,
    usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Channel {
    Chat(Chat),
    Agent(Agent),
}

impl Call {
    /// `author` is the model whose work is judged. `seed` is a random string.
    pub fn new(grader: Grader, prompt: Prompt, author: Option<String>, seed: &str) -> Self {
        let (model_asked, channel) = match grader {
            Grader::Model(endpoint) => {
                (Some(endpoint.model.clone()), Channel::Chat(Chat::new(endpoint, seed)))
            }
            Grader::Agent { run, dir, timeout_ms, model, keys } => {
                (model, Channel::Agent(Agent::new(run, dir, timeout_ms, keys)))
            }
        };
        let model_asked = model_asked.map(|name| super::prompt::inert(&name, 100));
        let usage = Usage { model_asked, wording: prompt.hash(), ..Usage::default() };
        Self { prompt, channel, author, began: None, usage }
    }

    pub fn record(&self) -> &Value {
        &self.prompt.record
    }

    /// Takes the answer to the last need, or `None` to begin.
    pub fn advance(&mut self, now: i64, answer: Option<Answer>) -> Progress {
        let began = *self.began.get_or_insert(now);
        let turn = match &mut self.channel {
            Channel::Chat(chat) => chat.advance(now, answer, &mut self.prompt, &mut self.usage),
            Channel::Agent(agent) => agent.advance(answer, &self.prompt, &mut self.usage),
        };
        turn.map_break(|verdict| {
            let usage = self.usage.clone();
            let names = [usage.model_asked.as_deref(), usage.model.as_deref()];
            let self_graded = models::self_graded(self.author.as_deref(), &names);
            let latency_ms = crate::jev::between(began, now);
            Said { verdict, usage: Usage { self_graded, latency_ms, ..usage } }
        })
    }
}

impl Grader {
    /// The longest that a call to it can take.
    pub fn timeout_ms(&self) -> u32 {
        match self {
            Self::Model(Endpoint { timeout_ms, .. }) | Self::Agent { timeout_ms, .. } => {
                *timeout_ms
            }
        }
    }
}
