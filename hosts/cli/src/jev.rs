//! The key and the settings for Jev, under the names that its own SDKs use.

use std::fmt;
use std::path::Path;

use serde::Serialize;
use turnproof_core::jev::has_http_scheme;
use turnproof_core::policy::Mode;
use turnproof_core::session::JevSettings;

use crate::files;
use crate::harness::entry::Flags;
use crate::harness::{self, LAYOUTS};
use crate::home::Home;

pub const KEY_VARIABLE: &str = "TYPESAFE_API_KEY";
const DEFAULT_HOST: &str = "api.typesafe.ai";
pub const MAX_KEY_BYTES: u64 = 4096;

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
        let bytes = files::head(&home.key_file(), MAX_KEY_BYTES).ok()?;
        let secret = unless_blank(&String::from_utf8_lossy(&bytes))?;
        Some(Self { secret, source: KeySource::File })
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
    unless_blank(&std::env::var(name).ok()?)
}

fn unless_blank(value: &str) -> Option<String> {
    let value = value.trim_start_matches('\u{feff}').trim();
    (!value.is_empty()).then(|| value.to_owned())
}

/// Whether stops are sent to Jev. It displays as a plain statement of that.
#[derive(Serialize)]
pub struct Sharing {
    pub sends: bool,
    pub key: Option<KeySource>,
    /// The service's address, without any credentials in it.
    service: String,
    #[serde(skip)]
    opted_out: Option<&'static str>,
}

impl Sharing {
    /// Going by all that is installed for the working directory. `planned` are the flags that the
    /// entries in some settings files are about to have.
    pub fn here(home: &Home, planned: &[(&Path, Flags)]) -> anyhow::Result<Self> {
        let project = harness::project_root()?;
        let policy = home.policy(&std::env::current_dir()?);
        let (files, mut flags): (Vec<_>, Vec<_>) = planned.iter().copied().unzip();
        flags.extend(LAYOUTS.iter().flat_map(|layout| layout.installations(&project, &files)));
        let no_jev = !flags.is_empty() && flags.iter().all(|flags| flags.no_jev);
        let key = Key::find(home).map(|key| key.source);
        let base_url = settings().base_url;
        let opted_out = match policy.mode {
            _ if no_jev => Some("every hook here is installed with --no-jev"),
            Mode::Off => Some("turnproof is off"),
            _ if !policy.jev_enabled => Some("the policy turns it off"),
            _ if base_url.as_deref().is_some_and(|url| !has_http_scheme(url)) => {
                Some("TYPESAFE_BASE_URL starts with neither https:// nor http://")
            }
            _ => None,
        };
        let address = base_url.and_then(|url| url.parse::<ureq::http::Uri>().ok());
        let service =
            address.as_ref().and_then(|uri| uri.host()).unwrap_or(DEFAULT_HOST).to_owned();
        Ok(Self { sends: key.is_some() && opted_out.is_none(), key, service, opted_out })
    }
}

impl fmt::Display for Sharing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.opted_out, self.key) {
            (Some(why), _) => write!(f, "Nothing is sent to Jev: {why}."),
            (None, None) => write!(
                f,
                "Nothing is sent to Jev: there is no key. That changes if a harness is started \
                 with {KEY_VARIABLE} set, or after `turnproof key set`."
            ),
            (None, Some(source)) => write!(
                f,
                "Stops will be sent to Jev at {}, because there is a key {source}. Each request \
                 holds your prompt, the agent's final message, its commands and the end of their \
                 output, with secrets redacted. `turnproof install --no-jev` turns that off for a hook, \
                 and `enabled = false` under [jev] in the policy for every hook and plugin.",
                self.service
            ),
        }
    }
}

impl fmt::Display for KeySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Environment => write!(f, "in {KEY_VARIABLE}"),
            Self::File => write!(f, "in turnproof's key file"),
        }
    }
}
