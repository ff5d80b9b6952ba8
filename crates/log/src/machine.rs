//! The row of an export that says whether turnproof is at work on the machine that made it.
//!
//! Stops cannot show this: a machine with no hook, or with turnproof muted, logs none.

use serde::{Deserialize, Serialize};
use turnproof_transcript::Harness;
use turnproof_verdict::policy::Mode;

/// How turnproof was set up for one project on one machine, at the time of the export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MachineRow {
    pub schema: u32,
    /// The same in every export of this machine and project.
    pub id: String,
    pub time: String,
    pub kind: MachineKind,
    pub machine: String,
    /// An id, as in an exported stop. `None` for a folder that is in no known project.
    pub project: Option<String>,
    pub version: String,
    /// The harnesses that have the hook or the plugin.
    pub hooks: Vec<Harness>,
    pub mode: Mode,
    pub policy: PolicyState,
    /// Whether `turnproof off` applies here.
    pub muted: bool,
    /// The rules for which `turnproof off RULE` does.
    pub muted_rules: Vec<String>,
}

/// The one `kind` that such a row has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MachineKind {
    Machine,
}

/// Whether the project's policy is in force.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PolicyState {
    /// The project has no policy.
    None,
    Trusted,
    /// It was trusted with other contents.
    Changed,
    Untrusted,
    /// It, or the person's own policy, has a mistake.
    Broken,
}

impl MachineRow {
    /// What keeps turnproof from protecting the project in full, each with what to do about it.
    pub fn problems(&self) -> Vec<String> {
        let mode = match self.mode {
            _ if self.muted => Some("it is muted: run `turnproof on`"),
            Mode::Off => Some("a policy turns it off: `turnproof policy show` says which"),
            Mode::Shadow => {
                Some("in shadow mode it only logs: see `turnproof install --no-shadow`")
            }
            Mode::Steer => None,
        };
        let policy = match self.policy {
            PolicyState::None | PolicyState::Trusted => None,
            PolicyState::Changed => Some("the policy has changed: run `turnproof policy trust`"),
            PolicyState::Untrusted => {
                Some("the policy is not trusted: run `turnproof policy trust`")
            }
            PolicyState::Broken => Some("a policy has a mistake: run `turnproof policy lint`"),
        };
        let hook = self.hooks.is_empty().then_some("it has no hook: run `turnproof install`");
        let muted = |rule| format!("{rule} is muted: run `turnproof on {rule}`");
        let general = [hook, mode, policy].into_iter().flatten().map(str::to_owned);
        general.chain(self.muted_rules.iter().map(muted)).collect()
    }
}
