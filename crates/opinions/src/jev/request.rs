//! Where a request goes, and its body.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use turnproof_base::host::Credential;
use turnproof_base::redact::{Limit, Redacted, Redactor};
use turnproof_log::ModelAnswers;

use super::{Questions, reply};
use crate::exchange::Exchange;
use crate::fault::{Error, Fault};
use crate::job::JobIo;

/// The model that is asked unless another is configured. An alias would move under the log's feet.
pub const PINNED_MODEL: &str = "jev-1.14.0";

const BASE_URL: &str = "https://api.typesafe.ai";

/// How long a call may take from its first request, with every attempt and wait.
pub const DEADLINE_MS: u32 = 30_000;

/// The values of `TYPESAFE_BASE_URL` and `TYPESAFE_DEFAULT_MODEL`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JevSettings {
    pub base_url: Option<String>,
    pub model: Option<String>,
}

/// An endpoint that speaks Jev's protocol, and the model to ask there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Service {
    pub url: String,
    pub model: String,
}

impl Service {
    /// A blank setting is unset, as in the official SDKs.
    pub fn new(settings: &JevSettings) -> Self {
        fn set(value: &Option<String>) -> Option<&str> {
            value.as_deref().map(str::trim).filter(|value| !value.is_empty())
        }
        let base = set(&settings.base_url).unwrap_or(BASE_URL).trim_end_matches('/');
        let model = set(&settings.model).unwrap_or(PINNED_MODEL);
        Self { url: format!("{base}/v1/systemone"), model: model.to_owned() }
    }

    /// The model's name is logged, and may be a key that was put in the wrong variable.
    pub fn redacted(self, redactor: &Redactor) -> Self {
        Self { model: redactor.redact(&self.model), ..self }
    }

    /// `shorter` is a cut of the state to send if Jev refuses the first as too long.
    pub(crate) async fn ask(
        &self,
        io: &JobIo,
        state: &Value,
        mut shorter: Option<Value>,
        questions: &Questions,
    ) -> Result<ModelAnswers, Error> {
        let (url, credential, mut attempts) = (&self.url, Credential::Jev, 0);
        let exchange = Exchange { url, credential, timeout_ms: 10_000, deadline_ms: DEADLINE_MS };
        let body = |state: &Value| self.body(state, questions, &io.redactor);
        let shorten = |fault| Some(body(&shorter.take_if(|_| fault == Fault::TooLong)?));
        let received = exchange.send(io, body(state), &mut attempts, shorten).await?;
        let (model_asked, latency_ms) = (self.model.clone(), received.latency_ms);
        Ok(ModelAnswers {
            model_asked,
            latency_ms,
            attempts,
            ..reply::read(&received.response, questions)?
        })
    }

    /// The JSON that asks `questions` about `state`.
    fn body(&self, state: &Value, questions: &Questions, redactor: &Redactor) -> Redacted<str> {
        let body = json!({ "model": self.model, "state": state, "questions": questions.wire() });
        redactor.json(&body, |_| Limit::NONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn service(base_url: &str, model: &str) -> Service {
        Service::new(&JevSettings { base_url: Some(base_url.into()), model: Some(model.into()) })
    }

    #[test]
    fn blank_settings_are_unset() {
        let service = service(" ", "");
        assert_eq!(service, Service::new(&JevSettings::default()));
        assert_eq!(service.url, "https://api.typesafe.ai/v1/systemone");
        assert_eq!(service.model, "jev-1.14.0");
    }

    #[test]
    fn settings_are_trimmed_and_a_gateway_keeps_its_path() {
        let service = service(" https://gateway.example/api/ ", "typesafe/jev-1.14\n");
        assert_eq!(service.url, "https://gateway.example/api/v1/systemone");
        assert_eq!(service.model, "typesafe/jev-1.14");
    }
}
