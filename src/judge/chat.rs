//! A judge that is one call to an OpenAI-compatible endpoint.

use std::ops::ControlFlow::{Break, Continue};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::Turn;
use super::prompt::inert;
use super::{Endpoint, Prompt, Usage};
use crate::host::{Answer, Need, Response};
use crate::jev::{Error, Exchange, Fault, Next, Tokens};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Chat {
    endpoint: Endpoint,
    exchange: Exchange,
    dialect: Dialect,
}

/// How much of the API a request relies on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Dialect {
    /// With a schema for the reply, at temperature 0.
    Full,
    /// Only the model and the messages. Many servers refuse a schema, and reasoning models a
    /// temperature.
    Plain,
}

impl Chat {
    pub fn new(endpoint: Endpoint, seed: &str) -> Self {
        let exchange = Exchange::new(&endpoint.url, endpoint.credential.clone(), seed);
        let exchange = exchange.within(endpoint.timeout_ms);
        Self { endpoint, exchange, dialect: Dialect::Full }
    }

    pub fn advance(
        &mut self,
        now: i64,
        answer: Option<Answer>,
        prompt: &mut Prompt,
        usage: &mut Usage,
    ) -> Turn {
        match self.exchange.resume(now, answer) {
            Some(Next::Answered { response, .. }) => {
                return Break(self.read(&response, prompt, usage));
            }
            Some(Next::Wait(ms)) => return Continue(Need::Wait { ms }),
            Some(Next::Failed(error)) if !self.ask_less(now, error.fault, prompt) => {
                return Break(Err(error));
            }
            Some(Next::Failed(_)) | None => {}
        }
        match self.exchange.send(now, self.body(prompt)) {
            Ok(request) => {
                usage.attempts = self.exchange.attempts();
                Continue(Need::Http(request))
            }
            Err(error) => Break(Err(error)),
        }
    }

    /// Changes the request to suit a server that refused it. False when that would be no use.
    fn ask_less(&mut self, now: i64, fault: Fault, prompt: &mut Prompt) -> bool {
        let changed = match fault {
            Fault::TooLong => prompt.shorter.take().map(|cut| prompt.record = cut).is_some(),
            Fault::BadRequest | Fault::BadSchema => {
                std::mem::replace(&mut self.dialect, Dialect::Plain) == Dialect::Full
            }
            _ => false,
        };
        changed && self.exchange.can_send(now)
    }

    fn body(&self, prompt: &Prompt) -> String {
        let mut body = json!({
            "model": self.endpoint.model,
            "messages": [
                { "role": "system", "content": prompt.instructions },
                { "role": "user", "content": prompt.record.to_string() },
            ],
        });
        if self.dialect == Dialect::Full {
            body["temperature"] = json!(0);
            body["response_format"] = json!({
                "type": "json_schema",
                "json_schema": { "name": "verdict", "strict": true, "schema": prompt.schema },
            });
        }
        body.to_string()
    }

    fn read(
        &self,
        response: &Response,
        prompt: &Prompt,
        usage: &mut Usage,
    ) -> Result<Value, Error> {
        let body: Value = serde_json::from_str(&response.body)
            .map_err(|error| Fault::Malformed.because(format!("the reply is not JSON: {error}")))?;
        let count = |name: &str| u32::try_from(body["usage"][name].as_u64()?).ok();
        let counts = count("prompt_tokens").zip(count("completion_tokens"));
        let listed = counts.zip(self.endpoint.prices).map(|((input, output), prices)| {
            (f64::from(input) * prices.0 + f64::from(output) * prices.1) / 1e6
        });
        usage.model = body["model"].as_str().map(|name| inert(name, 100));
        usage.tokens = counts.map(|(input, output)| Tokens { input, output });
        usage.cost_usd = body["usage"]["cost"].as_f64().filter(|cost| *cost >= 0.0).or(listed);

        let choice = &body["choices"][0];
        if !choice["message"].is_object() {
            return Err(Fault::Malformed.because("the reply has no `choices[0].message`"));
        }
        if choice["finish_reason"] == "length" {
            return Err(Fault::NoVerdict.because("the reply ran into the model's token limit"));
        }
        if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|it| !it.is_empty()) {
            return Err(Fault::NoVerdict.because(format!("the model refused: {refusal}")));
        }
        match &choice["message"]["content"] {
            Value::Array(parts) => {
                let texts = parts.iter().filter_map(|part| part["text"].as_str());
                prompt.verdict_in(&texts.collect::<String>())
            }
            content => prompt.verdict_in(content.as_str().unwrap_or_default()),
        }
    }
}
