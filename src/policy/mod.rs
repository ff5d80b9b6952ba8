//! What to do about findings: the settings that people write, and the decision made from them.

mod decision;
mod switches;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use decision::{Action, Decision, Finding, Held, RuleAction};
pub use switches::{Mute, Switches, Trust};

use crate::evidence::{Facts, Vocabulary};
use crate::host::{Answers, Need};
use crate::redact::Redactor;

/// A file that a policy is made from, as the host found it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingsFile {
    pub role: Role,
    pub path: String,
    /// Its bytes, or why they could not be read. A file that does not exist is not passed at all.
    pub content: Result<Vec<u8>, String>,
}

/// Which of the settings files this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `policy.toml` in turnproof's home.
    User,
    /// The nearest `.turnproof.toml` at or above the working directory.
    Project,
    /// `switches.json` in turnproof's home: what commands such as `off` and `policy trust` set.
    Switches,
}

/// Whether turnproof acts on what it finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    Steer,
    /// Log only.
    Shadow,
    Off,
}

/// The settings in force.
#[derive(Debug)]
pub struct Policy {
    pub mode: Mode,
    pub max_steers_per_task: u32,
    pub vocabulary: Vocabulary,
    /// Identifies the settings, so that log rows made under the same ones can be told.
    pub hash: String,
    /// What is wrong with the files, each as a line for the person. They are told once a session.
    pub problems: Vec<String>,
    /// False when nothing may be sent to Jev.
    pub jev_enabled: bool,
    actions: BTreeMap<String, RuleAction>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            mode: Mode::Steer,
            max_steers_per_task: 1,
            vocabulary: Vocabulary::default(),
            hash: String::new(),
            problems: Vec::new(),
            jev_enabled: true,
            actions: BTreeMap::new(),
        }
    }
}

/// What a policy's own checks found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Probes {}

/// What the checks remember between the stops of a session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProbeMemory {}

impl Policy {
    /// Layers `files` over the defaults, for a stop in `cwd`. A broken file is left out.
    pub fn load(files: &[SettingsFile], cwd: &str) -> Self {
        let mut policy = Self::default();
        let find = |role| files.iter().find(|file| file.role == role);
        let switches = find(Role::Switches).and_then(|file| file.content.as_deref().ok());
        let switches = switches.and_then(|bytes| Switches::parse(bytes).ok()).unwrap_or_default();
        for file in [Role::User, Role::Project].into_iter().filter_map(find) {
            if let Err(problem) = policy.layer(file, &switches) {
                policy.problems.push(format!("{}: {problem}", file.path));
            }
        }
        for mute in switches.muted.iter().filter(|mute| mute.holds_in(cwd)) {
            match &mute.rule {
                Some(rule) => drop(policy.actions.insert(rule.clone(), RuleAction::Off)),
                None => policy.mode = Mode::Off,
            }
        }
        policy
    }

    fn layer(&mut self, file: &SettingsFile, switches: &Switches) -> Result<(), String> {
        let bytes = file.content.as_ref()?;
        if file.role == Role::Project && switches.trust_in(&file.path, bytes) != Trust::Trusted {
            return Err("not trusted yet. Review it with `turnproof policy trust`.".to_owned());
        }
        let layer: Layer = toml::from_slice(bytes).map_err(|error| error.message().to_owned())?;
        if layer.max_steers_per_task > Some(3) {
            return Err("`max_steers_per_task` is at most 3".to_owned());
        }
        self.mode = layer.mode.unwrap_or(self.mode);
        self.max_steers_per_task = layer.max_steers_per_task.unwrap_or(self.max_steers_per_task);
        self.jev_enabled &= layer.jev.is_none_or(|jev| jev.enabled);
        self.actions.extend(layer.rules.into_iter().map(|(name, rule)| (name, rule.action)));
        self.hash = crate::id::digest(&[&self.hash, &String::from_utf8_lossy(bytes)]);
        Ok(())
    }

    /// Runs the policy's own checks, as far as `answers` allow, or says what they still need.
    pub fn probe(
        &self,
        _facts: &Facts,
        _root: &str,
        _redactor: &Redactor,
        _memory: &mut ProbeMemory,
        _answers: &Answers,
    ) -> Result<Probes, Vec<Need>> {
        Ok(Probes::default())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Layer {
    mode: Option<Mode>,
    max_steers_per_task: Option<u32>,
    rules: BTreeMap<String, RuleTable>,
    jev: Option<JevTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleTable {
    action: RuleAction,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct JevTable {
    enabled: bool,
}
