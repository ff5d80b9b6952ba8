//! `[llm]`: the endpoint of the model that judges.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use turnproof_base::host::Credential;

use super::{Invalid, Real, Text, Whole};

/// The language model that judges, behind an OpenAI-compatible endpoint. A project's file may
/// hold only `enabled`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [llm]")]
pub struct LlmTable {
    /// With `false` in any policy, trusted or not, no judge is asked, be it a model or an agent.
    pub enabled: Option<bool>,
    /// Requests go to `/chat/completions` under it.
    pub base_url: Option<String>,
    /// The model's name at that endpoint.
    pub model: Option<Text>,
    /// The name of the environment variable that holds the key. Without it no key is sent.
    pub key_variable: Option<String>,
    /// How long a call may take, with its retries. The default is 60.
    pub timeout_seconds: Option<Whole<1, 600>>,
    /// US dollars per million input tokens, for an endpoint that does not report costs.
    pub input_price: Option<Real<0, 1_000_000>>,
    /// US dollars per million output tokens.
    pub output_price: Option<Real<0, 1_000_000>>,
}

/// An OpenAI-compatible endpoint, and the model to ask there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    /// Of chat completions.
    pub url: String,
    pub model: String,
    pub credential: Credential,
    pub timeout_ms: u32,
    /// US dollars per million input and output tokens.
    pub prices: Option<(f64, f64)>,
}

impl LlmTable {
    /// Whether it holds anything but `enabled`.
    pub fn names_endpoint(&self) -> bool {
        *self != Self { enabled: self.enabled, ..Self::default() }
    }

    /// `None` when it names no endpoint.
    pub fn read(&self) -> Result<Option<Endpoint>, Invalid> {
        if !self.names_endpoint() {
            return Ok(None);
        }
        let (Some(base), Some(Text(model))) = (&self.base_url, &self.model) else {
            return Err((String::new(), "[llm] needs both `base_url` and `model`"));
        };
        if self.input_price.is_some() != self.output_price.is_some() {
            return Err((String::new(), "give both `input_price` and `output_price`"));
        }
        Ok(Some(Endpoint {
            url: chat_url(base.trim()).map_err(|why| ("base_url".into(), why))?,
            model: model.clone(),
            credential: self.credential().map_err(|why| ("key_variable".into(), why))?,
            timeout_ms: self.timeout_seconds.map_or(60, |seconds| seconds.0 as u32) * 1000,
            prices: self.input_price.zip(self.output_price).map(|(a, b)| (a.0, b.0)),
        }))
    }

    /// A value that is refused is not quoted: it may be the key itself.
    fn credential(&self) -> Result<Credential, &'static str> {
        let in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        match &self.key_variable {
            None => Ok(Credential::Anonymous),
            Some(name) if !name.is_empty() && name.chars().all(in_name) => {
                Ok(Credential::Variable(name.clone()))
            }
            Some(_) => Err(
                "`key_variable` is a variable's name in capitals, such as OPENAI_API_KEY, not the key",
            ),
        }
    }
}

fn chat_url(base: &str) -> Result<String, &'static str> {
    let rest = base.strip_prefix("https://").or_else(|| base.strip_prefix("http://"));
    match rest.and_then(|rest| rest.split(['/', '?']).next()) {
        None | Some("") => return Err("`base_url` starts with https:// or http://, then a host"),
        Some(host) if host.contains('@') => {
            return Err("`base_url` cannot hold a key. Name its variable in `key_variable`");
        }
        Some(_) => {}
    }
    let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    let path = path.trim_end_matches('/').trim_end_matches("/chat/completions");
    Ok(format!("{path}/chat/completions{query}"))
}
