//! One call to a judge.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use turnproof_log::Usage;
use turnproof_verdict::policy::Endpoint;

use super::prompt::Prompt;
use super::{agent, chat, models};
use crate::fault::{Error, safe_line};
use crate::job::JobIo;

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
        keys: Vec<turnproof_base::host::Credential>,
    },
}

/// How a call ended. One that failed may still have been paid for.
pub struct JudgeReply {
    /// The JSON object that the judge answered with. Its values are yet to be checked.
    pub verdict: Result<Value, Error>,
    pub usage: Usage,
    /// The cut of the record that the judge saw.
    pub record: Value,
}

impl Grader {
    /// `author` is the model whose work is judged.
    pub(crate) async fn ask(
        &self,
        io: &JobIo,
        mut prompt: Prompt,
        author: Option<&str>,
    ) -> JudgeReply {
        let (began, mut usage) = (io.now(), Usage { wording: prompt.hash(), ..Usage::default() });
        let (asked, verdict) = match self {
            Self::Model(endpoint) => {
                (Some(&endpoint.model), chat::ask(io, endpoint, &mut prompt, &mut usage).await)
            }
            Self::Agent { run, dir, timeout_ms, model, keys } => {
                let command = agent::command(run, dir, *timeout_ms, &prompt.case(&io.redactor));
                (model.as_ref(), agent::ask(io, command, keys, &prompt, &mut usage).await)
            }
        };
        usage.model_asked = asked.map(|name| safe_line(name, 100));
        usage.self_graded =
            models::self_graded(author, &[usage.model_asked.as_deref(), usage.model.as_deref()]);
        usage.latency_ms = io.since(began);
        JudgeReply { verdict, usage, record: prompt.record }
    }

    /// The longest that a call to it can take.
    pub fn timeout_ms(&self) -> u32 {
        let (Self::Model(Endpoint { timeout_ms, .. }) | Self::Agent { timeout_ms, .. }) = self;
        *timeout_ms
    }
}
