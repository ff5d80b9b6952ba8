//! A judge that is one call to an OpenAI-compatible endpoint.

use serde_json::{Value, json};
use turnproof_base::host::Response;
use turnproof_base::redact::{Limit, Redacted, Redactor};
use turnproof_log::{Tokens, Usage};
use turnproof_verdict::policy::Endpoint;

use super::prompt::{Prompt, inert};
use crate::exchange::Exchange;
use crate::fault::{Error, Fault};
use crate::job::JobIo;

/// How much of the API a request relies on.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    /// With a schema for the reply, at temperature 0.
    Full,
    /// Only the model and the messages. Many servers refuse a schema, and reasoning models a
    /// temperature.
    Plain,
}

pub async fn ask(
    io: &JobIo,
    endpoint: &Endpoint,
    prompt: &mut Prompt,
    usage: &mut Usage,
) -> Result<Value, Error> {
    let Endpoint { url, timeout_ms, .. } = endpoint;
    let credential = endpoint.credential.clone();
    // A model that writes its answer may use up all of the time in one attempt.
    let exchange = Exchange { url, credential, timeout_ms: *timeout_ms, deadline_ms: *timeout_ms };
    let (first, mut dialect) = (body(endpoint, prompt, Dialect::Full, &io.redactor), Dialect::Full);
    let ask_less = |fault| {
        match fault {
            Fault::TooLong => prompt.record = prompt.shorter.take()?,
            Fault::BadRequest | Fault::BadSchema if dialect == Dialect::Full => {
                dialect = Dialect::Plain
            }
            _ => return None,
        }
        Some(body(endpoint, prompt, dialect, &io.redactor))
    };
    let received = exchange.send(io, first, &mut usage.attempts, ask_less).await?;
    read(endpoint, &received.response, prompt, usage)
}

fn body(
    endpoint: &Endpoint,
    prompt: &Prompt,
    dialect: Dialect,
    redactor: &Redactor,
) -> Redacted<str> {
    let mut body = json!({
        "model": endpoint.model,
        "messages": [
            { "role": "system", "content": prompt.instructions },
            { "role": "user", "content": prompt.record.to_string() },
        ],
    });
    if dialect == Dialect::Full {
        body["temperature"] = json!(0);
        body["response_format"] = json!({
            "type": "json_schema",
            "json_schema": { "name": "verdict", "strict": true, "schema": prompt.schema },
        });
    }
    redactor.json(&body, |field| if field == "model" { Limit::VERBATIM } else { Limit::NONE })
}

fn read(
    endpoint: &Endpoint,
    response: &Response,
    prompt: &Prompt,
    usage: &mut Usage,
) -> Result<Value, Error> {
    let body: Value = serde_json::from_str(&response.body)
        .map_err(|error| Fault::Malformed.because(format!("the reply is not JSON: {error}")))?;
    let count = |name: &str| u32::try_from(body["usage"][name].as_u64()?).ok();
    let counts = count("prompt_tokens").zip(count("completion_tokens"));
    let listed = counts.zip(endpoint.prices).map(|((input, output), prices)| {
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
