//! What to do about findings: the settings that people write, and the decision made from them.

mod decision;

use serde::{Deserialize, Serialize};

pub use decision::{Action, Decision, Finding, Held, RuleAction};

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
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            mode: Mode::Steer,
            max_steers_per_task: 1,
            vocabulary: Vocabulary::default(),
            hash: String::new(),
            problems: Vec::new(),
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
    pub fn load(_files: &[SettingsFile], _cwd: &str) -> Self {
        Self::default()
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
