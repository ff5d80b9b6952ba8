//! One request to a receiver, through its retries, and what the answer means.

use std::io::Write;
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;
use turnproof_core::host::{Response, Unreachable};
use turnproof_core::opinions::{backoff, header, retry_after};
use turnproof_core::redact::Redactor;
use turnproof_core::text::one_line;

use super::settings::Settings;
use crate::clock;
use crate::fetch::http::Client;

const ATTEMPTS: u32 = 4;

/// When a receiver asks for a longer pause than this, the run ends instead.
const LONGEST_WAIT_MS: u32 = 300_000;

/// An answer that is about one batch. Any other failure would meet every batch, and is an error.
pub enum Reply {
    /// With none rejected, the message is a warning.
    Read { rejected: usize, message: Option<String> },
    /// Status 400, and why.
    Invalid(String),
    /// Status 413.
    TooLarge,
}

pub struct Receiver<'a> {
    settings: &'a Settings,
    client: Client,
    redactor: Redactor,
}

impl<'a> Receiver<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let client = Client::new(&settings.url, settings.timeout, settings.tls.clone());
        Self { settings, client, redactor: Redactor::new(settings.credentials()) }
    }

    pub fn post(&self, json: &str) -> Result<Reply> {
        let mut headers = self.settings.headers.clone();
        let body = if self.settings.gzip {
            headers.push(("content-encoding".into(), "gzip".into()));
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(json.as_bytes())?;
            encoder.finish()?
        } else {
            json.into()
        };
        let mut attempts = 0;
        loop {
            attempts += 1;
            let (failure, asked_ms) = match self.client.post_json(&headers, &body) {
                // The protocol asks for another try at these statuses, and forbids it at the rest.
                Ok(response) if matches!(response.status, 429 | 502..=504) => {
                    (self.complaint(&response), retry_after(&response, clock::now()))
                }
                Ok(response) => return self.interpret(&response),
                Err(Unreachable::TimedOut) => ("the receiver did not answer in time".into(), None),
                Err(Unreachable::Failed(why)) => {
                    (format!("cannot reach the receiver: {}", self.quote(&why)), None)
                }
            };
            let wait_ms = backoff(&clock::seed(), attempts).max(asked_ms.unwrap_or(0));
            ensure!(
                wait_ms <= LONGEST_WAIT_MS,
                "{failure}, and asks for a pause of {} s. Try again after that",
                wait_ms.div_ceil(1000)
            );
            ensure!(
                attempts < ATTEMPTS,
                "{failure}. Check its address and that it is up, or try later"
            );
            thread::sleep(Duration::from_millis(wait_ms.into()));
        }
    }

    fn interpret(&self, response: &Response) -> Result<Reply> {
        let status = response.status;
        match status {
            200..=299 => match acknowledgement(response) {
                Some((rejected, message)) => {
                    Ok(Reply::Read { rejected, message: message.map(|text| self.quote(&text)) })
                }
                None => bail!(
                    "the answer, with status {status}, is not an OTLP receiver's. The address may \
                     lead to a sign-in page or another service: give --otlp the receiver's own"
                ),
            },
            300..=399 => bail!(
                "the receiver answered {status}, a redirect. Give its final address, and any \
                 credentials that it needs"
            ),
            400 => Ok(Reply::Invalid(self.complaint(response))),
            // The body is left out: it may quote the credentials in a form that cannot be known.
            401 | 403 | 407 => bail!(
                "the receiver answered {status}. Check the credentials in OTEL_EXPORTER_OTLP_HEADERS"
            ),
            413 => Ok(Reply::TooLarge),
            404 | 405 => bail!(
                "{}. Check the path in its address, usually /v1/logs",
                self.complaint(response)
            ),
            _ => bail!("{}. Look for the cause in the receiver's log", self.complaint(response)),
        }
    }

    /// The status, with the message of OTLP's error object or a plain text. A web page is left out.
    fn complaint(&self, response: &Response) -> String {
        let body = response.body.trim();
        let message = match serde_json::from_str::<Value>(body) {
            Ok(error) => text_of(&error["message"]).or_else(|| text_of(&error["error"])),
            Err(_) => (!body.is_empty() && !body.starts_with('<')).then(|| body.to_owned()),
        };
        let words = message.map(|text| format!(": {}", self.quote(&text))).unwrap_or_default();
        format!("the receiver answered {}{words}", response.status)
    }

    /// Text from the other side, fit to be printed.
    fn quote(&self, text: &str) -> String {
        one_line(&self.redactor.redact(text), 300)
    }
}

/// How many records a 2xx says were rejected, and its message. `None` if it does not acknowledge a
/// batch at all: a sign-in page or a dashboard answers 200 too, and stores nothing.
fn acknowledgement(response: &Response) -> Option<(usize, Option<String>)> {
    if response.body.trim().is_empty() {
        let is_page = header(response, "content-type").is_some_and(|kind| kind.contains("html"));
        return (!is_page).then_some((0, None));
    }
    let answer: Value = serde_json::from_str(&response.body).ok()?;
    if answer.as_object()?.is_empty() {
        return Some((0, None));
    }
    // The protocol asks for camel case, but some receivers use Protobuf's own names.
    let partial = answer.get("partialSuccess").or(answer.get("partial_success"))?;
    let field = |camel, snake| partial.get(camel).unwrap_or(&partial[snake]);
    let rejected = match field("rejectedLogRecords", "rejected_log_records") {
        Value::Null => 0,
        Value::String(digits) => digits.parse().ok()?,
        number => number.as_u64()?.try_into().ok()?,
    };
    Some((rejected, text_of(field("errorMessage", "error_message"))))
}

fn text_of(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}
