//! The key and the settings for Jev, under the names that its own SDKs use.

use std::fmt;

use serde::Serialize;
use turnproof_core::opinions::JevSettings;

use crate::home::Home;

pub const KEY_VARIABLE: &str = "TYPESAFE_API_KEY";

/// It has no `Debug`, so that it cannot slip into an error's text.
pub struct Key {
    pub secret: String,
    pub source: KeySource,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeySource {
    Environment,
    File,
}

impl Key {
    /// The environment's key, or else the home's.
    pub fn find(home: &Home) -> Option<Self> {
        let exported = variable(KEY_VARIABLE);
        let exported = exported.map(|secret| Self { secret, source: KeySource::Environment });
        exported.or_else(|| Self::stored(home))
    }

    pub fn stored(home: &Home) -> Option<Self> {
        home.stored_key().map(|secret| Self { secret, source: KeySource::File })
    }
}

/// Every key that there is, in use or not, for the core to redact.
pub fn secrets(home: &Home) -> Vec<String> {
    variable(KEY_VARIABLE).into_iter().chain(Key::stored(home).map(|key| key.secret)).collect()
}

pub fn settings() -> JevSettings {
    let (base_url, model) = (variable("TYPESAFE_BASE_URL"), variable("TYPESAFE_DEFAULT_MODEL"));
    JevSettings { base_url, model }
}

/// A variable's value, unless it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

impl fmt::Display for KeySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Environment => write!(f, "in {KEY_VARIABLE}"),
            Self::File => write!(f, "in turnproof's key file"),
        }
    }
}
