//! A judge that is one call to an OpenAI-compatible endpoint.

use serde_json::{Value, json};
use turnproof_base::redact::{Limit, Redacted, Redactor};
use turnproof_log::Usage;
use turnproof_verdict::policy::Endpoint;

use super::prompt::Prompt;
use crate::exchange::{Exchange, Received};
use crate::fault::{Error, Fault, safe_line};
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
    let mut dialect = Dialect::Full;
    let first = body(endpoint, prompt, dialect, &io.redactor);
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
    read(endpoint, &received, prompt, usage)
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
    received: &Received,
    prompt: &Prompt,
    usage: &mut Usage,
) -> Result<Value, Error> {
    usage.model = received.body["model"].as_str().map(|name| safe_line(name, 100));
    usage.tokens = received.tokens("prompt_tokens", "completion_tokens");
    let list_price = usage.tokens.zip(endpoint.prices).map(|(tokens, (input, output))| {
        (f64::from(tokens.input) * input + f64::from(tokens.output) * output) / 1e6
    });
    usage.cost_usd = received.reported_cost().or(list_price);

    let choice = &received.body["choices"][0];
    if !choice["message"].is_object() {
        return Err(Fault::Malformed.because("the reply has no `choices[0].message`"));
    }
    if choice["finish_reason"] == "length" {
        return Err(Fault::NoVerdict.because("the reply ran into the model's token limit"));
    }
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|why| !why.is_empty()) {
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
