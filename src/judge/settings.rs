//! The settings for second opinions, checked and layered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tables::{CriterionTable, JudgeTable, LlmTable, StatusTable};
use super::{Ask, Criterion, Rubric};
use crate::host::Credential;
use crate::policy::{Invalid, Place, check_name};

pub(super) const MAX_TIMEOUT_SECONDS: i64 = 600;
const MODEL_TIMEOUT_MS: u32 = 60_000;
const MAX_CRITERIA: usize = 12;
const MAX_WORDING: usize = 2000;

/// Which second opinions to get. The default is none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub status: Option<StatusSettings>,
    pub judges: Vec<Judge>,
    pub endpoint: Option<Endpoint>,
    /// True when a policy refuses every judge.
    pub refused: bool,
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

/// How the completion status is arrived at.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatusSettings {
    pub threshold: f64,
    /// Whether the judge is asked even when the shortcut settles the label.
    pub shadow: bool,
    pub action: Advice,
}

/// One of a policy's judges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judge {
    pub name: String,
    pub rubric: Rubric,
    /// The agent's command line. `None` for a call to the endpoint.
    pub run: Option<String>,
    pub model: Option<String>,
    pub timeout_ms: Option<u32>,
    pub action: Advice,
}

/// All that a model's opinion can do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Advice {
    /// It is not asked for.
    Off,
    /// Write it to the log.
    #[default]
    Log,
    /// Also tell the person, at the next stop.
    Warn,
}

impl Default for StatusSettings {
    fn default() -> Self {
        Self { threshold: 0.8, shadow: false, action: Advice::Log }
    }
}

impl Settings {
    /// The endpoint, unless judges are refused.
    pub fn llm(&self) -> Option<&Endpoint> {
        self.endpoint.as_ref().filter(|_| !self.refused)
    }

    /// The judges that are asked.
    pub fn active(&self) -> impl Iterator<Item = &Judge> {
        self.judges.iter().filter(|judge| !self.refused && judge.action != Advice::Off)
    }

    /// Whether there is anything for a judge to do at a stop.
    pub fn asks_a_judge(&self) -> bool {
        self.active().next().is_some() || (self.status.is_some() && self.llm().is_some())
    }

    /// The key that has to be redacted, whether or not it is in use.
    pub fn key(&self) -> Option<&Credential> {
        let credential = self.endpoint.as_ref().map(|endpoint| &endpoint.credential);
        credential.filter(|credential| **credential != Credential::Anonymous)
    }

    /// As shadow mode has them: both models are asked about the status, and nobody is warned.
    pub fn in_shadow(mut self) -> Self {
        let status = self.status.iter_mut().map(|status| {
            status.shadow = true;
            &mut status.action
        });
        let actions = status.chain(self.judges.iter_mut().map(|judge| &mut judge.action));
        actions.filter(|action| **action == Advice::Warn).for_each(|action| *action = Advice::Log);
        self
    }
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
        let table = Place("llm");
        let (Some(base), Some(model)) = (&self.base_url, &self.model) else {
            return Err(table.invalid("", "[llm] needs both `base_url` and `model`"));
        };
        let price = |key, price| table.within(key, price, 0.0..=1e6);
        let prices = match (
            price("input_price", self.input_price)?,
            price("output_price", self.output_price)?,
        ) {
            (Some(input), Some(output)) => Some((input, output)),
            (None, None) => None,
            _ => return Err(table.invalid("", "give both `input_price` and `output_price`")),
        };
        Ok(Some(Endpoint {
            url: chat_url(base.trim()).map_err(|why| table.invalid("base_url", why))?,
            model: table.text("model", model)?,
            credential: self.credential().map_err(|why| table.invalid("key_variable", why))?,
            timeout_ms: table.timeout(self.timeout_seconds)?.unwrap_or(MODEL_TIMEOUT_MS),
            prices,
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

impl StatusTable {
    /// This table over an earlier file's.
    pub fn over(&self, earlier: &Self) -> Self {
        Self {
            enabled: self.enabled.or(earlier.enabled),
            threshold: self.threshold.or(earlier.threshold),
            shadow: self.shadow.or(earlier.shadow),
            action: self.action.or(earlier.action),
        }
    }

    /// `None` when it is off.
    pub fn read(&self) -> Result<Option<StatusSettings>, Invalid> {
        let default = StatusSettings::default();
        let threshold = Place("status").within("threshold", self.threshold, 0.0..=1.0)?;
        let status = StatusSettings {
            threshold: threshold.unwrap_or(default.threshold),
            shadow: self.shadow.unwrap_or(default.shadow),
            action: self.action.unwrap_or(default.action),
        };
        Ok((self.enabled != Some(false) && status.action != Advice::Off).then_some(status))
    }
}

impl JudgeTable {
    pub fn read(&self, name: &str) -> Result<Judge, Invalid> {
        let key = format!("judges.{name}");
        let table = Place(&key);
        let Self { question, expect, criterion, scale, .. } = self.clone();
        let alone =
            CriterionTable { question, expect, criterion, scale, floor: None, weight: None };
        let criteria = match (&self.rubric, alone == CriterionTable::default()) {
            (None, false) => vec![alone.read(name, table)?],
            (Some(entries), true) if (1..=MAX_CRITERIA).contains(&entries.len()) => entries
                .iter()
                .map(|(name, entry)| entry.read(name, Place(&format!("{key}.rubric.{name}"))))
                .collect::<Result<_, _>>()?,
            (Some(_), true) => {
                let message = format!("a rubric has from 1 to {MAX_CRITERIA} entries");
                return Err(table.invalid("rubric", &message));
            }
            _ => {
                let message =
                    "a judge has exactly one of `question`, `criterion`, `scale` and `rubric`";
                return Err(table.invalid("", message));
            }
        };
        let threshold = table.within("threshold", self.threshold, 1.0..=5.0)?.unwrap_or(4.0);
        let text = |key, value: &Option<String>| value.as_ref().map(|it| table.text(key, it));
        Ok(Judge {
            name: name.to_owned(),
            rubric: Rubric { criteria, threshold },
            run: text("run", &self.run).transpose()?,
            model: text("model", &self.model).transpose()?,
            timeout_ms: table.timeout(self.timeout_seconds)?,
            action: self.action.unwrap_or_default(),
        })
    }
}

impl CriterionTable {
    fn read(&self, name: &str, table: Place<'_>) -> Result<Criterion, Invalid> {
        check_name(name).map_err(|why| table.invalid("", &why))?;
        let (ask, key, text) = match (&self.question, &self.criterion, &self.scale) {
            (Some(text), None, None) => {
                (Ask::Question(self.expect.unwrap_or_default()), "question", text)
            }
            (None, _, _) if self.expect.is_some() => {
                return Err(table.invalid("expect", "`expect` goes with `question`"));
            }
            (None, Some(text), None) => (Ask::Criterion, "criterion", text),
            (None, None, Some(text)) => (Ask::Scale, "scale", text),
            _ => {
                let message = "give exactly one of `question`, `criterion` and `scale`";
                return Err(table.invalid("", message));
            }
        };
        Ok(Criterion {
            name: name.to_owned(),
            ask,
            text: table.text(key, text)?,
            floor: table.within("floor", self.floor, 1..=5)?.unwrap_or(1) as u8,
            weight: table.within("weight", self.weight, 1..=100)?.unwrap_or(1) as u8,
        })
    }
}

impl Place<'_> {
    fn timeout(self, seconds: Option<i64>) -> Result<Option<u32>, Invalid> {
        let seconds = self.within("timeout_seconds", seconds, 1..=MAX_TIMEOUT_SECONDS)?;
        Ok(seconds.map(|seconds| seconds as u32 * 1000))
    }

    fn text(self, key: &str, value: &str) -> Result<String, Invalid> {
        match value.trim() {
            "" => Err(self.invalid(key, &format!("`{key}` cannot be empty"))),
            long if long.chars().count() > MAX_WORDING => {
                Err(self.invalid(key, &format!("`{key}` has at most {MAX_WORDING} characters")))
            }
            value => Ok(value.to_owned()),
        }
    }
}
