//! What to do about findings: the settings that people write, and the decision made from them.
//!
//! [`Policy::load`] layers the files. At a stop, [`Policy::validate`] runs the policy's own checks and
//! [`Policy::decide`] picks the action. Afterwards an [`Advisory`] reads a model's answers.

mod advisory;
mod apply;
mod claims;
mod condition;
mod consent;
mod decision;
mod document;
mod glob;
mod load;
mod opinions;
mod problem;
mod rule;
mod salvage;
pub mod settings;
mod show;
mod switches;
mod tamper;
mod turn;
mod validation;
mod vocabulary;

use std::collections::BTreeMap;

use turnproof_base::paths::{RecordedPath, is_within};
use turnproof_base::redact::Pattern;

pub use advisory::{Advisory, PlainItem};
pub use condition::catalog::ANSWERS;
pub use consent::Refusals;
pub use decision::tamper_warning;
pub use document::Document;
pub use opinions::Opinions;
pub use problem::{Problem, unknown};
pub use settings::{
    Advice, Ask, Criterion, Endpoint, Judge, Mode, Rubric, Settings, StatusSettings, Symptom,
    Weighing, YesNo, schema,
};
pub use show::{Setting, SettingOrigin};
pub use switches::{JevChoice, Mute, Switches, Trust, in_main_tree, trust_keys};
pub use tamper::RULE as SETTINGS_CHANGED;
pub use validation::{Aftermath, Question, Requirement, StopContext, Unsettled};
pub use vocabulary::Vocabulary;

/// How many checks one file may hold.
pub const MAX_CHECKS: usize = 64;

/// A file that a policy is made from, as the host found it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingsFile {
    pub role: SettingsRole,
    pub path: String,
    /// Its bytes, or why they could not be read. A file that does not exist is not passed at all.
    pub content: Result<Vec<u8>, String>,
}

/// Which of the settings files this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsRole {
    /// `policy.toml` in turnproof's home.
    User,
    /// `key` in turnproof's home, without its content. To store a key is to say yes to Jev.
    Key,
    /// A `.turnproof.toml` at or above the working directory or the session's first folder.
    Project,
    /// The `.git` file of a linked worktree. In place of its content stands the real path of the
    /// repository's git directory.
    Worktree,
    /// A `.turnproof.toml` that would apply if the session were in its repository's main working
    /// tree. Only what protects privacy is taken from it.
    MainTree,
    /// What tells the project at a policy's path from another that is later made there. It has the
    /// policy's path, and for content `repository MARK` or, outside a repository, `folder BORN`.
    Identity,
    /// `switches.json` in turnproof's home: what commands such as `off` and `policy trust` set.
    Switches,
}

/// The settings in force.
#[derive(Clone, Debug)]
pub struct Policy {
    pub settings: Settings,
    pub vocabulary: Vocabulary,
    pub secret_patterns: Vec<Pattern>,
    /// Identifies the settings, so that log rows made under the same ones can be told. It is empty
    /// for the defaults.
    pub hash: String,
    /// Why a file is not in force, each as a line for the person. They are told once a session.
    pub problems: Vec<String>,
    /// Every mistake in the files.
    pub errors: Vec<Problem>,
    /// Mistakes that leave a file in force, but keep a part of it from ever applying.
    pub remarks: Vec<Problem>,
    /// How far the least trusted of the project's policy files is trusted. `None` when there is none.
    pub trust: Option<Trust>,
    consent: consent::Consent,
    rules: Vec<rule::Rule>,
    pub requirements: Vec<Requirement>,
    plain_items: Vec<PlainItem>,
    /// Where each dotted key was last set.
    origins: BTreeMap<String, SettingOrigin>,
    /// The directories of the project policies that are in force, outermost first.
    project_dirs: Vec<String>,
    /// The session's first folder.
    start: String,
    files: Vec<RecordedPath>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            vocabulary: Vocabulary::default(),
            secret_patterns: Vec::new(),
            hash: String::new(),
            problems: Vec::new(),
            errors: Vec::new(),
            remarks: Vec::new(),
            trust: None,
            consent: consent::Consent::default(),
            rules: rule::Rule::defaults(),
            requirements: Vec::new(),
            plain_items: Vec::new(),
            origins: BTreeMap::new(),
            project_dirs: Vec::new(),
            start: String::new(),
            files: Vec::new(),
        }
    }
}

impl Policy {
    /// Whether it adds no condition, check or secret pattern to the built-in rules.
    pub fn has_only_built_in_rules(&self) -> bool {
        self.requirements.is_empty()
            && self.secret_patterns.is_empty()
            && self.rules.iter().all(|rule| rule.conditions().next().is_none())
    }

    /// Whether steps are looked at, as well as stops.
    pub fn watches(&self) -> bool {
        self.settings.mode != Mode::Off && self.settings.watch.enabled == Some(true)
    }

    /// The policy as `policy test` runs it: it steers even in shadow mode, and its paths start at the case's project.
    pub fn on_trial(&self) -> Self {
        let mut policy = Self { project_dirs: Vec::new(), ..self.clone() };
        policy.settings.mode = Mode::Steer;
        policy.requirements.iter_mut().for_each(|requirement| requirement.policy_dir = None);
        policy
    }

    /// What paths in facts are relative to, for a session that began in `start`. A project's
    /// patterns are written from its own directory, wherever below it the agent was started.
    pub fn root<'a>(&'a self, start: &'a str) -> &'a str {
        self.project_dirs.iter().find(|dir| is_within(start, dir)).map_or(start, String::as_str)
    }
}

impl SettingsFile {
    /// A file that could be read.
    pub fn new(role: SettingsRole, path: &str, content: impl Into<Vec<u8>>) -> Self {
        Self { role, path: path.to_owned(), content: Ok(content.into()) }
    }

    fn folder(&self) -> String {
        RecordedPath::new(&self.path).join("..").into()
    }

    pub fn bytes(&self) -> Result<&[u8], Problem> {
        let unreadable =
            |cause| Problem::new(&self.path, None, &format!("cannot read it: {cause}"));
        self.content.as_deref().map_err(unreadable)
    }
}
