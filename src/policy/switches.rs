//! `switches.json`: what `off`, `on` and `policy trust` have set.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Problem, SettingsFile};

/// Mutes and trusted project policies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Switches {
    pub muted: Vec<Mute>,
    /// The SHA-256 of each trusted file, by its path. The path counts too, because the same
    /// `run = "make test"` runs other code in another repository.
    pub trusted: BTreeMap<String, String>,
    /// What a later release wrote, kept through an edit.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

/// One `turnproof off`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mute {
    /// The directory at and below which it holds, or `None` for everywhere.
    pub project: Option<String>,
    /// `None` mutes everything.
    pub rule: Option<String>,
}

/// Whether a project's policy is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trust {
    Trusted,
    /// It was trusted with other contents.
    Changed,
    Untrusted,
}

impl Mute {
    pub fn holds_in(&self, dir: &str) -> bool {
        self.project.as_deref().is_none_or(|project| super::is_within(project, dir))
    }
}

impl Switches {
    pub fn read(file: &SettingsFile) -> Result<Self, Problem> {
        let bytes = file.bytes()?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if json.trim_ascii().is_empty() {
            return Ok(Self::default());
        }
        serde_json::from_slice(json).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            Problem::new(&file.path, Some(error.line()), cause)
        })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("switches hold only strings and lists") + "\n"
    }

    /// False when it was already set.
    pub fn mute(&mut self, mute: Mute) -> bool {
        let new = !self.muted.contains(&mute);
        self.muted.extend(new.then_some(mute));
        new
    }

    /// Removes and returns the mutes that `lifts` picks.
    pub fn unmute(&mut self, lifts: impl Fn(&Mute) -> bool) -> Vec<Mute> {
        self.muted.extract_if(.., |mute| lifts(mute)).collect()
    }

    pub fn trust(&mut self, path: &str, content: &[u8]) {
        self.trusted.insert(path.to_owned(), content_hash(content));
    }

    pub fn trust_in(&self, path: &str, content: &[u8]) -> Trust {
        match self.trusted.get(path) {
            Some(hash) if *hash == content_hash(content) => Trust::Trusted,
            Some(_) => Trust::Changed,
            None => Trust::Untrusted,
        }
    }
}

/// The same digits that `sha256sum` prints.
fn content_hash(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}
