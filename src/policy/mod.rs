//! What to do about findings: the settings that people write, and the decision made from them.
//!
//! [`Policy::load`] layers the files. At a stop, [`Policy::probe`] runs the policy's own checks and
//! [`Policy::decide`] picks the action. Afterwards an [`Advisory`] reads a model's answers.

mod advisory;
mod apply;
pub mod case;
mod condition;
mod consent;
mod decision;
mod document;
mod glob;
mod layer;
mod load;
mod opinions;
mod place;
mod probe;
mod problem;
mod replay;
mod rule;
mod salvage;
mod show;
mod switches;
mod tamper;
mod turn;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use advisory::{Advisory, PlainItem};
pub use consent::Refusals;
pub(crate) use decision::tamper_warning;
pub use decision::{Action, Decision, Finding, Held, RuleAction};
pub use layer::schema;
pub use place::Invalid;
pub(crate) use place::Place;
pub use probe::{ProbeMemory, Probes, Tick, TickKind, TickResult};
pub(crate) use problem::check_name;
pub use problem::{Problem, unknown};
pub use replay::Replayed;
pub use show::{Origin, Setting};
pub use switches::{JevChoice, Mute, Switches, Trust, trust_keys};

use crate::evidence::Vocabulary;
use crate::evidence::paths::RecordedPath;
use crate::redact::Pattern;
use crate::watch;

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
    /// `key` in turnproof's home, without its content. To store a key is to say yes to Jev.
    Key,
    /// A `.turnproof.toml` at or above the working directory or the session's first folder.
    Project,
    /// The `.git` file of a linked worktree. In place of its content stands the real path of the
    /// repository's git directory.
    Worktree,
    /// `switches.json` in turnproof's home: what commands such as `off` and `policy trust` set.
    Switches,
}

/// Whether turnproof acts on what it finds.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Act on findings.
    #[default]
    Steer,
    /// Log only.
    Shadow,
    /// Judge nothing.
    Off,
}

/// The settings in force.
#[derive(Clone, Debug)]
pub struct Policy {
    pub mode: Mode,
    pub max_steers_per_task: u32,
    pub vocabulary: Vocabulary,
    pub secret_patterns: Vec<Pattern>,
    pub watch: watch::Settings,
    /// Identifies the settings, so that log rows made under the same ones can be told. It is empty
    /// for the defaults.
    pub hash: String,
    /// Why a file is not in force, each as a line for the person. They are told once a session.
    pub problems: Vec<String>,
    /// Every mistake in the files.
    pub errors: Vec<Problem>,
    /// Mistakes that leave a file in force, but keep a part of it from ever applying.
    pub remarks: Vec<Problem>,
    /// That of the least trusted project policy, or `None` when there is none.
    pub trust: Option<Trust>,
    consent: consent::Consent,
    rules: Vec<rule::Rule>,
    probes: Vec<probe::Probe>,
    plain_items: Vec<PlainItem>,
    opinions: opinions::Opinions,
    /// Where each dotted key was last set.
    origins: BTreeMap<String, Origin>,
    /// The directories of the project policies that are in force, outermost first.
    project_dirs: Vec<String>,
    /// The session's first folder.
    start: String,
    files: Vec<RecordedPath>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            mode: Mode::Steer,
            max_steers_per_task: 1,
            vocabulary: Vocabulary::default(),
            secret_patterns: Vec::new(),
            watch: watch::Settings::default(),
            hash: String::new(),
            problems: Vec::new(),
            errors: Vec::new(),
            remarks: Vec::new(),
            trust: None,
            consent: consent::Consent::default(),
            rules: rule::Rule::defaults(),
            probes: Vec::new(),
            plain_items: Vec::new(),
            opinions: opinions::Opinions::default(),
            origins: BTreeMap::new(),
            project_dirs: Vec::new(),
            start: String::new(),
            files: Vec::new(),
        }
    }
}

impl Policy {
    /// Whether steps are looked at, as well as stops.
    pub fn watches(&self) -> bool {
        self.mode != Mode::Off && self.watch.enabled == Some(true)
    }

    /// What paths in facts are relative to, for a session that began in `start`. A project's
    /// patterns are written from its own directory, wherever below it the agent was started.
    pub fn root<'a>(&'a self, start: &'a str) -> &'a str {
        self.project_dirs.iter().find(|dir| is_within(dir, start)).map_or(start, String::as_str)
    }
}

impl SettingsFile {
    fn folder(&self) -> String {
        RecordedPath::new(&self.path).join("..").into()
    }
    fn bytes(&self) -> Result<&[u8], Problem> {
        let unreadable =
            |cause| Problem::new(&self.path, None, &format!("cannot read it: {cause}"));
        self.content.as_deref().map_err(unreadable)
    }
}

fn is_within(dir: &str, path: &str) -> bool {
    RecordedPath::new(path).below(&RecordedPath::new(dir)).is_some()
}
