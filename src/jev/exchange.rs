//! One call to a model over HTTP, through its retries.

use jiff::fmt::rfc2822::DateTimeParser;
use serde::{Deserialize, Serialize};

use super::status::{self, header};
use super::{Error, Fault};
use crate::host::{Answer, Credential, Request, Response, Unreachable};
use crate::{id, text};

/// How long a call may take from its first request, with every attempt and wait.
pub const DEADLINE_MS: u32 = 30_000;

const ATTEMPTS: u32 = 3;
const TIMEOUT_MS: u32 = 10_000;
const FIRST_BACKOFF_MS: u32 = 500;

/// Counts the attempts of a call and keeps its deadline. The caller owns the body and reads the
/// reply: it calls [`send`](Self::send) and [`resume`](Self::resume) in turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    url: String,
    credential: Credential,
    seed: String,
    timeout_ms: u32,
    deadline_ms: u32,
    attempts: u32,
    first_sent: i64,
    last_sent: i64,
    awaiting_response: bool,
}

/// What follows an attempt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    /// The status says that it worked. The body is yet to be checked.
    Answered {
        response: Response,
        latency_ms: u32,
    },
    /// Send again after this many milliseconds.
    Wait(u32),
    Failed(Error),
}

impl Exchange {
    /// `seed` is a random string, from which the waits take their jitter.
    pub fn new(url: &str, credential: Credential, seed: &str) -> Self {
        Self {
            url: url.to_owned(),
            credential,
            seed: seed.to_owned(),
            timeout_ms: TIMEOUT_MS,
            deadline_ms: DEADLINE_MS,
            attempts: 0,
            first_sent: 0,
            last_sent: 0,
            awaiting_response: false,
        }
    }

    /// For a model that writes its answer: the call has `ms` in all, and one attempt may use them up.
    pub fn within(self, ms: u32) -> Self {
        Self { timeout_ms: ms, deadline_ms: ms, ..self }
    }

    pub fn attempts(&self) -> u32 {
        self.attempts
    }

    /// Since the first attempt, if there has been one.
    pub fn elapsed_ms(&self, now: i64) -> u32 {
        if self.attempts == 0 { 0 } else { between(self.first_sent, now) }
    }

    /// Whether there is an attempt left, and time for it.
    pub fn can_send(&self, now: i64) -> bool {
        self.attempts == 0 || (self.attempts < ATTEMPTS && self.time_left(now) > 0)
    }

    /// Begins the next attempt.
    pub fn send(&mut self, now: i64, body: String) -> Result<Request, Error> {
        if !has_http_scheme(&self.url) {
            // The value is not quoted: it may be a key that was put in the wrong variable.
            return Err(
                Fault::BadUrl.because("the base URL starts with neither https:// nor http://")
            );
        }
        if !self.can_send(now) {
            return Err(Fault::Timeout.because(format!("no answer within {} ms", self.deadline_ms)));
        }
        if self.attempts == 0 {
            self.first_sent = now;
        }
        self.attempts += 1;
        (self.last_sent, self.awaiting_response) = (now, true);
        Ok(Request {
            url: self.url.clone(),
            credential: self.credential.clone(),
            body,
            timeout_ms: self.timeout_ms.min(self.time_left(now)),
        })
    }

    /// Ends the attempt with the host's `answer`. `None` when no request is out: it is time to send.
    pub fn resume(&mut self, now: i64, answer: Option<Answer>) -> Option<Next> {
        std::mem::take(&mut self.awaiting_response).then(|| match answer {
            Some(Answer::Http(result)) => self.receive(now, result),
            _ => Next::Failed(Fault::Declined.because("the host did not send the request")),
        })
    }

    pub(super) fn receive(&self, now: i64, result: Result<Response, Unreachable>) -> Next {
        let latency_ms = between(self.last_sent, now);
        let (mut error, asked_wait) = match result {
            Ok(response) => match status::failure(&response) {
                None => return Next::Answered { response, latency_ms },
                Some(error) => (error, retry_after(&response, now)),
            },
            Err(Unreachable::TimedOut) => {
                (Fault::Timeout.because(format!("no response in {latency_ms} ms")), None)
            }
            Err(Unreachable::Failed(why)) => (Fault::Connection.because(why), None),
        };
        if error.fault.is_transient() && self.attempts < ATTEMPTS {
            let wait = asked_wait.unwrap_or_else(|| self.backoff());
            if wait < self.time_left(now) {
                return Next::Wait(wait);
            }
            error.detail += &format!(" (a wait of {wait} ms would pass the deadline)");
        }
        if self.attempts > 1 {
            error.detail += &format!(" (attempt {})", self.attempts);
        }
        Next::Failed(error)
    }

    fn time_left(&self, now: i64) -> u32 {
        self.deadline_ms.saturating_sub(between(self.first_sent, now))
    }

    /// Doubles with each attempt, less up to a quarter, so that many hooks do not retry as one.
    fn backoff(&self) -> u32 {
        let full = FIRST_BACKOFF_MS << self.attempts.saturating_sub(1);
        let digest = id::digest(&[&self.seed, "jitter", &self.attempts.to_string()]);
        let random = u32::from_str_radix(&digest[..8], 16).unwrap_or_default();
        full - random % (full / 4 + 1)
    }
}

/// Whether a request can be sent to `url` at all.
pub fn has_http_scheme(url: &str) -> bool {
    let scheme = text::head(url, 8).to_ascii_lowercase();
    scheme == "https://" || scheme.starts_with("http://")
}

/// The milliseconds from one moment to another. Zero when the clock has gone back.
pub(crate) fn between(earlier: i64, later: i64) -> u32 {
    u32::try_from(later.saturating_sub(earlier).max(0)).unwrap_or(u32::MAX)
}

/// How many milliseconds the service asks for before the next attempt.
fn retry_after(response: &Response, now: i64) -> Option<u32> {
    let number = |name, unit_ms: f64| {
        let value: f64 = header(response, name)?.parse().ok()?;
        (value >= 0.0).then(|| (value * unit_ms).ceil() as u32)
    };
    number("retry-after-ms", 1.0).or_else(|| number("retry-after", 1000.0)).or_else(|| {
        let date = DateTimeParser::new().parse_timestamp(header(response, "retry-after")?).ok()?;
        Some(between(now, date.as_millisecond()))
    })
}
