//! `switches.json`: what `off`, `on`, `install` and `policy trust` have set.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use turnproof_base::paths::{RecordedPath, is_within};
use turnproof_transcript::Harness;

use super::document::decode;
use super::{Problem, SettingsFile, SettingsRole};

/// How many versions of one policy stay trusted beside the latest.
const EARLIER_VERSIONS: usize = 20;

/// Mutes, choices about Jev, and trusted project policies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Switches {
    pub muted: Vec<Mute>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub jev: Vec<JevChoice>,
    /// The SHA-256 of the version of each policy that was trusted last, by the first of its
    /// [`trust_keys`].
    trusted: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    versions: BTreeMap<String, Versions>,
    /// The [`SettingsRole::Identity`] of the project in which each was trusted.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    identities: BTreeMap<String, String>,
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

/// One `install --jev` or `--no-jev`. It is kept here, since a hook's entry may be a project's file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JevChoice {
    pub harness: Harness,
    /// The directory at and below which it holds, or `None` for everywhere.
    pub project: Option<String>,
    pub allowed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Versions {
    /// The text that was trusted last.
    latest: String,
    /// The SHA-256 of those before it, which other branches may still have checked out.
    earlier: Vec<String>,
}

/// Whether a project's policy is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trust {
    Trusted,
    /// It was trusted with other contents.
    Changed,
    Untrusted,
}

impl Mute {
    pub fn holds_in(&self, dir: &str) -> bool {
        self.project.as_deref().is_none_or(|project| is_within(dir, project))
    }
}

impl JevChoice {
    pub fn holds_in(&self, dir: &str) -> bool {
        self.project.as_deref().is_none_or(|project| is_within(dir, project))
    }
}

/// The names under which a project's policy may be trusted: its path in the repository's main
/// working tree, and then its own. The path counts, because the same `run = "make test"` runs
/// other code in another repository.
pub fn trust_keys(policy: &SettingsFile, files: &[SettingsFile]) -> Vec<String> {
    let own = RecordedPath::new(&policy.path).into();
    in_main_tree(&policy.path, files).into_iter().chain([own]).collect()
}

/// For a path in a linked worktree, the same place in the repository's main working tree.
pub fn in_main_tree(path: &str, files: &[SettingsFile]) -> Option<String> {
    let path = RecordedPath::new(path);
    let places =
        files.iter().filter(|file| file.role == SettingsRole::Worktree).filter_map(|file| {
            let within = path.below(&RecordedPath::new(&file.folder()))?;
            let git_dir = RecordedPath::new(str::from_utf8(file.content.as_deref().ok()?).ok()?);
            let main =
                if git_dir.as_str().ends_with("/.git") { git_dir.join("..") } else { git_dir };
            Some((within.len(), String::from(main.join(within))))
        });
    places.min().map(|(_, place)| place)
}

impl Switches {
    pub fn read(file: &SettingsFile) -> Result<Self, Problem> {
        let json = turnproof_base::text::decode(file.bytes()?);
        if json.trim().is_empty() {
            return Ok(Self::default());
        }
        serde_json::from_str(&json).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            Problem::new(&file.path, Some(error.line()), cause)
        })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("switches hold only strings and lists") + "\n"
    }

    /// As a settings file that is not on disk, to see what would be in force under it.
    pub fn to_file(&self) -> SettingsFile {
        SettingsFile::new(SettingsRole::Switches, "", self.to_json())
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

    /// Replaces what was chosen for one harness and place.
    pub fn choose(&mut self, harness: Harness, project: Option<&str>, allowed: bool) {
        self.jev.retain(|choice| (choice.harness, choice.project.as_deref()) != (harness, project));
        self.jev.push(JevChoice { harness, project: project.map(str::to_owned), allowed });
    }

    /// Until [`tie`](Self::tie) is called, these very bytes are trusted in any project at `key`.
    pub fn trust(&mut self, key: &str, content: &[u8]) {
        self.identities.remove(key);
        let before = self.trusted.insert(key.to_owned(), content_hash(content));
        let Versions { latest, earlier } = self.versions.entry(key.to_owned()).or_default();
        *latest = decode(content).unwrap_or_default();
        earlier.splice(..0, before.filter(|hash| *hash != content_hash(content)));
        earlier.truncate(EARLIER_VERSIONS);
    }

    pub fn revoke(&mut self, key: &str) {
        self.trusted.remove(key);
        self.versions.remove(key);
        self.identities.remove(key);
    }

    /// Limits the trust at `key` to the project that has this [`SettingsRole::Identity`].
    pub fn tie(&mut self, key: &str, identity: &str) {
        self.identities.insert(key.to_owned(), identity.to_owned());
    }

    /// Revokes what was trusted at the place of `policy` when another project was there.
    pub fn revoke_for_other_projects(&mut self, policy: &SettingsFile, files: &[SettingsFile]) {
        let identity = files
            .iter()
            .find(|file| file.role == SettingsRole::Identity && file.path == policy.path);
        let Some(identity) = identity else { return };
        for key in trust_keys(policy, files) {
            let holds = match self.identities.get(&key) {
                Some(tied_to) if identity.content.as_deref() == Ok(tied_to.as_bytes()) => true,
                Some(tied_to) if tied_to.starts_with("repository") => false,
                // A folder that was restored from a backup, or got `git init`, has a new identity. It
                // keeps its trust as long as the policy has the very bytes that were trusted.
                _ => {
                    let keys = std::slice::from_ref(&key);
                    self.trust_in(keys, policy.content.as_deref().ok()) == Trust::Trusted
                }
            };
            if !holds {
                self.revoke(&key);
            }
        }
    }

    /// `content` is `None` for a file that cannot be read.
    pub fn trust_in(&self, keys: &[String], content: Option<&[u8]>) -> Trust {
        let hash = content.map(content_hash);
        let each = keys.iter().filter_map(|key| {
            let earlier = self.versions.get(key).into_iter().flat_map(|versions| &versions.earlier);
            let mut all = [self.trusted.get(key)?].into_iter().chain(earlier);
            Some(if all.any(|trusted| Some(trusted) == hash.as_ref()) {
                Trust::Trusted
            } else {
                Trust::Changed
            })
        });
        each.min().unwrap_or(Trust::Untrusted)
    }

    /// `policy` as it was when it was last trusted.
    pub fn last_trusted(&self, policy: &SettingsFile, keys: &[String]) -> Option<SettingsFile> {
        let mut trusted = keys.iter().filter(|key| self.trusted.contains_key(*key));
        let text = &trusted.find_map(|key| self.versions.get(key))?.latest;
        Some(SettingsFile { content: Ok(text.clone().into()), ..policy.clone() })
    }
}

/// The same digits that `sha256sum` prints.
fn content_hash(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}
