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

/// The model that is asked unless another is configured. It is no alias such as
/// `jev-latest`, whose answers would cease to be comparable when it moved to a new model.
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
        let answers = reply::read(&received, questions)?;
        Ok(ModelAnswers { model_asked: self.model.clone(), attempts, ..answers })
    }

    /// The JSON that asks `questions` about `state`.
    fn body(&self, state: &Value, questions: &Questions, redactor: &Redactor) -> Redacted<str> {
        let body = json!({ "model": self.model, "state": state, "questions": questions.wire() });
        redactor.json(&body, |_| Limit::NONE)
    }
}

#[test]
fn settings_are_trimmed_and_a_gateway_keeps_its_path() {
    for (base_url, model, base, asked) in [
        (" ", "", "https://api.typesafe.ai", "jev-1.14.0"),
        (" https://gate.example/api/ ", "acme/jev\n", "https://gate.example/api", "acme/jev"),
    ] {
        let settings = JevSettings { base_url: Some(base_url.into()), model: Some(model.into()) };
        let expected = Service { url: format!("{base}/v1/systemone"), model: asked.into() };
        assert_eq!(Service::new(&settings), expected);
    }
}
