//! Tells the person whether stops are sent to Jev, and how to change that.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use turnproof_core::opinions::has_http_scheme;
use turnproof_core::policy::{Mode, Policy};
use turnproof_core::transcript::Harness;

use crate::harness::entry::Flags;
use crate::harness::{self, LAYOUTS};
use crate::home::Home;
use crate::jev::{self, Key, KeySource};

const DEFAULT_HOST: &str = "api.typesafe.ai";

/// Whether stops are sent to Jev. It displays as a sentence for the person.
#[derive(Serialize)]
pub struct Sharing {
    pub sends: bool,
    pub key: Option<KeySource>,
    /// The service's address, without any credentials in it.
    service: String,
    #[serde(skip)]
    why_not: Option<&'static str>,
}

impl Sharing {
    /// Going by all that is installed for the working directory.
    pub fn here(home: &Home) -> Result<Self> {
        Self::planned(home, &home.policy(&std::env::current_dir()?), &[])
    }

    /// `planned` are the flags that the entries in some settings files are about to have.
    pub fn planned(
        home: &Home,
        policy: &Policy,
        planned: &[(Harness, &Path, Flags)],
    ) -> Result<Self> {
        let project = harness::project_root()?;
        let files: Vec<_> = planned.iter().map(|(_, file, _)| *file).collect();
        let mut hooks: Vec<_> =
            planned.iter().map(|&(harness, _, flags)| (Some(harness), flags)).collect();
        for layout in &LAYOUTS {
            let found = layout.installations(&project, &files).into_iter();
            hooks.extend(found.map(|flags| (Some(layout.harness), flags)));
        }
        if hooks.is_empty() {
            hooks.push((None, Flags::default()));
        }
        hooks.retain(|(harness, flags)| !flags.no_jev && !policy.refusals(*harness).jev);

        let (key, base_url) = (Key::find(home).map(|key| key.source), jev::settings().base_url);
        let why_not = match policy.settings.mode {
            _ if policy.refusals(None).jev => {
                Some("a policy turns it off, or does not load. `turnproof policy show` says which")
            }
            _ if hooks.is_empty() => Some(
                "every hook here is installed with --no-jev. `turnproof install --jev` changes that",
            ),
            Mode::Off => Some("turnproof is off. `turnproof on` lifts a mute"),
            _ if key.is_none() => Some("there is no key. `turnproof key set` changes that"),
            _ if !hooks.iter().any(|(harness, _)| policy.may_ask_jev(*harness)) => Some(
                "TYPESAFE_API_KEY is set, but you have not said that turnproof may use it. To say \
                 yes, run `turnproof install --jev` or `turnproof key set`, or put `enabled = true` \
                 under [jev] in your own policy.toml",
            ),
            _ if base_url.as_deref().is_some_and(|url| !has_http_scheme(url)) => {
                Some("TYPESAFE_BASE_URL starts with neither https:// nor http://. Mend or unset it")
            }
            _ => None,
        };
        let address = base_url.and_then(|url| url.parse::<ureq::http::Uri>().ok());
        let service =
            address.as_ref().and_then(|uri| uri.host()).unwrap_or(DEFAULT_HOST).to_owned();
        Ok(Self { sends: why_not.is_none(), key, service, why_not })
    }
}

impl fmt::Display for Sharing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.why_not, self.key) {
            (None, Some(source)) => write!(
                f,
                "Stops will be sent to Jev at {}, with your yes and the key {source}. Each request \
                 holds your prompt, the agent's final message, its commands and the end of their \
                 output, with secrets redacted. `turnproof install --no-jev` turns that off.",
                self.service
            ),
            (why, _) => write!(f, "Nothing is sent to Jev: {}.", why.unwrap_or_default()),
        }
    }
}
