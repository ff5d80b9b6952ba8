//! One call to a model over HTTP, through its retries.

mod status;

pub use self::status::header;

use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use turnproof_base::host::{Answer, Credential, Need, Request, Response, Unreachable};
use turnproof_base::redact::Redacted;
use turnproof_base::{id, text};
use turnproof_log::Tokens;

use crate::fault::{Error, Fault, safe_line};
use crate::job::JobIo;

const ATTEMPTS: u32 = 3;
const FIRST_BACKOFF_MS: u32 = 500;

/// Where a call goes, and how long it may take.
pub struct Exchange<'a> {
    pub url: &'a str,
    pub credential: Credential,
    /// For one attempt, and for all of them with their waits.
    pub timeout_ms: u32,
    pub deadline_ms: u32,
}

/// A response whose status says that it worked, and whose body is JSON.
pub struct Received {
    pub body: Value,
    pub request_id: Option<String>,
    /// Of the attempt that was answered.
    pub latency_ms: u32,
}

impl Received {
    /// One of the counts under `usage`.
    pub fn count(&self, name: &str) -> Option<u32> {
        u32::try_from(self.body["usage"][name].as_u64()?).ok()
    }

    pub fn tokens(&self, input: &str, output: &str) -> Option<Tokens> {
        Some(Tokens { input: self.count(input)?, output: self.count(output)? })
    }

    /// In dollars. Gateways report it, and the services themselves do not.
    pub fn reported_cost(&self) -> Option<f64> {
        self.body["usage"]["cost"].as_f64().filter(|cost| *cost >= 0.0)
    }
}

impl Exchange<'_> {
    /// Sends `body` until it is answered, and counts the `attempts`. After a refusal, `ask_less` may
    /// give a body that suits the server better.
    pub async fn send(
        &self,
        io: &JobIo,
        mut body: Redacted<str>,
        attempts: &mut u32,
        mut ask_less: impl FnMut(Fault) -> Option<Redacted<str>>,
    ) -> Result<Received, Error> {
        if !has_http_scheme(self.url) {
            // The value is not quoted: it may be a key that was put in the wrong variable.
            let why = "the base URL starts with neither https:// nor http://";
            return Err(Fault::BadUrl.because(why));
        }
        let began = io.now();
        let time_left = || self.deadline_ms.saturating_sub(io.since(began));
        while time_left() > 0 {
            *attempts += 1;
            let (mut error, asked_wait) = match self.attempt(io, &body, time_left()).await {
                Ok(received) => return Ok(received),
                Err(failure) => failure,
            };
            if *attempts < ATTEMPTS && error.fault.is_transient() {
                let ms = asked_wait.unwrap_or_else(|| backoff(&io.seed, *attempts));
                if ms < time_left() {
                    io.need(Need::Wait { ms }).await;
                    continue;
                }
                error.detail += &format!(" (a wait of {ms} ms would pass the deadline)");
            } else if *attempts < ATTEMPTS
                && time_left() > 0
                && let Some(smaller) = ask_less(error.fault)
            {
                body = smaller;
                continue;
            }
            if *attempts > 1 {
                error.detail += &format!(" (attempt {attempts})");
            }
            return Err(error);
        }
        Err(Fault::Timeout.because(format!("no answer within {} ms", self.deadline_ms)))
    }

    /// A failure comes with the wait that the service asks for.
    async fn attempt(
        &self,
        io: &JobIo,
        body: &Redacted<str>,
        time_left: u32,
    ) -> Result<Received, (Error, Option<u32>)> {
        let (url, credential, sent) = (self.url.to_owned(), self.credential.clone(), io.now());
        let timeout_ms = self.timeout_ms.min(time_left);
        let answer = io
            .need(Need::Http(Request { url, credential, body: body.to_string(), timeout_ms }))
            .await;
        let latency_ms = io.since(sent);
        let error = match answer {
            Answer::Http(Ok(response)) => match status::read(&response) {
                Ok(body) => {
                    let request_id = status::request_id(&response).map(|id| safe_line(id, 100));
                    return Ok(Received { body, request_id, latency_ms });
                }
                Err(error) => return Err((error, retry_after(&response, io.now()))),
            },
            Answer::Http(Err(Unreachable::TimedOut)) => {
                Fault::Timeout.because(format!("no response in {latency_ms} ms"))
            }
            Answer::Http(Err(Unreachable::Failed(why))) => Fault::Connection.because(why),
            _ => Fault::Declined.because("the host did not send the request"),
        };
        Err((error, None))
    }
}

/// Doubles with each attempt, less up to a quarter, so that many hooks do not retry as one.
pub fn backoff(seed: &str, attempts: u32) -> u32 {
    let full = FIRST_BACKOFF_MS << (attempts - 1);
    let digest = id::digest(&[seed, "jitter", &attempts.to_string()]);
    full - u32::from_str_radix(&digest[..8], 16).unwrap_or_default() % (full / 4 + 1)
}

/// Whether a request can be sent to `url` at all.
pub fn has_http_scheme(url: &str) -> bool {
    let scheme = text::head(url, 8).to_ascii_lowercase();
    scheme == "https://" || scheme.starts_with("http://")
}

/// How many milliseconds the service asks for before the next attempt.
pub fn retry_after(response: &Response, now: i64) -> Option<u32> {
    let number = |name, unit_ms: f64| {
        let value: f64 = header(response, name)?.parse().ok()?;
        (value >= 0.0).then(|| (value * unit_ms).ceil() as u32)
    };
    number("retry-after-ms", 1.0).or_else(|| number("retry-after", 1000.0)).or_else(|| {
        let date = DateTimeParser::new().parse_timestamp(header(response, "retry-after")?).ok()?;
        Some(date.as_millisecond().saturating_sub(now).clamp(0, u32::MAX.into()) as u32)
    })
}
