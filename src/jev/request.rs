//! Where a request goes, and its body.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Questions;
use crate::session::JevSettings;

/// The model that is asked unless another is configured. An alias would move under the log's feet.
pub const PINNED_MODEL: &str = "jev-1.14.0";

const BASE_URL: &str = "https://api.typesafe.ai";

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
    pub fn redacted(self, redactor: &crate::redact::Redactor) -> Self {
        Self { model: redactor.redact(&self.model), ..self }
    }

    /// The JSON that asks `questions` about `state`.
    pub fn body(&self, state: &Value, questions: &Questions) -> String {
        json!({ "model": self.model, "state": state, "questions": questions.wire() }).to_string()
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
