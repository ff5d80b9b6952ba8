//! Tells from a response's status and body whether a call failed, and how.

use serde_json::Value;
use turnproof_base::host::Response;
use turnproof_base::text;

use crate::fault::{Error, Fault};

/// Where services put the message of an error, in order of preference.
const MESSAGES: [&str; 8] = [
    "/error",
    "/error/message",
    "/choices/0/error/message",
    "/message",
    "/detail",
    "/detail/message",
    "/detail/error_type",
    "/error/code",
];

/// How Jev and OpenAI-compatible services say that the input is too long.
const TOO_LONG: [&str; 4] = [
    "max_tokens_exceeded",
    "context_length_exceeded",
    "maximum context length",
    "exceed_context_size_error",
];

pub fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.trim())
}

pub fn request_id(response: &Response) -> Option<&str> {
    header(response, "x-typesafe-request-id").or_else(|| header(response, "x-request-id"))
}

/// The body, unless the call failed.
pub(super) fn read(response: &Response) -> Result<Value, Error> {
    let Some(fault) = fault(response) else {
        return serde_json::from_str(&response.body)
            .map_err(|error| Fault::Malformed.because(format!("the reply is not JSON: {error}")));
    };
    let mut detail = format!("HTTP {}", response.status);
    if let Some(id) = request_id(response) {
        detail += &format!(" to request {id}");
    }
    if let Some(message) = message(response) {
        detail += &format!(": {message}");
    }
    Err(fault.because(detail))
}

fn fault(response: &Response) -> Option<Fault> {
    let says = |code: &str| response.body.contains(code);
    let status = status_in_body(response).unwrap_or(response.status);
    Some(match status {
        200..=299 | 403 if is_page(response) => Fault::Firewall,
        200..=299 => return None,
        300..=399 => Fault::Redirected,
        400 if TOO_LONG.into_iter().any(says) => Fault::TooLong,
        400 if says("api_usage_error") => Fault::BadUsage,
        400 => Fault::BadRequest,
        401 => Fault::BadKey,
        402 => Fault::NoCredits,
        403 => Fault::Forbidden,
        404 => Fault::NotFound,
        408 => Fault::RequestTimeout,
        409 => Fault::Conflict,
        413 => Fault::TooLarge,
        415 => Fault::BadEncoding,
        422 => Fault::BadSchema,
        429 if says("insufficient_quota") => Fault::NoCredits,
        429 => Fault::RateLimited,
        503 => Fault::Unavailable,
        529 => Fault::Overloaded,
        500..=599 => Fault::ServerError,
        _ => Fault::UnexpectedStatus,
    })
}

/// A gateway that has begun its reply can report a failure only inside it.
fn status_in_body(response: &Response) -> Option<u16> {
    let body: Value =
        serde_json::from_str(&response.body).ok().filter(|_| response.status < 300)?;
    let places = ["/error", "/choices/0/error"].into_iter().filter_map(|path| body.pointer(path));
    let error = places.into_iter().find(|error| error.is_object() || error.is_string())?;
    let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
    let named = if response.body.contains("insufficient_quota") { 429 } else { 500 };
    Some(code.filter(|code| (400..600).contains(code)).map_or(named, |code| code as u16))
}

fn is_page(response: &Response) -> bool {
    text::decode(response.body.as_bytes()).trim_start().starts_with('<')
}

/// Only the fields that hold a message are read, because the rest of a body may echo the request.
fn message(response: &Response) -> Option<String> {
    if is_page(response) {
        return Some("a web page".to_owned());
    }
    let Ok(body) = serde_json::from_str::<Value>(&response.body) else {
        let line = response.body.trim().lines().next()?;
        let may_echo = response.status == 422 || line.contains(['{', '[']);
        return (!may_echo).then(|| text::head(line, 4096).to_owned());
    };
    if let Some(message) = MESSAGES.iter().find_map(|path| body.pointer(path)?.as_str()) {
        return Some(message.to_owned());
    }
    let problems = body["detail"].as_array()?.iter().take(3).filter_map(|problem| {
        let place = problem["loc"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Some(format!("{} at {}", problem["msg"].as_str()?, place.collect::<Vec<_>>().join(".")))
    });
    Some(problems.collect::<Vec<_>>().join("; "))
}
