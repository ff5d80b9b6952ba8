//! Whether a stop may be sent to a model.
//!
//! Only the person can allow it: in their own policy, with `install --jev`, or by storing a key. A
//! refusal in any file, even a project's that is not trusted, overrides that.

use serde::{Deserialize, Serialize};
use turnproof_transcript::Harness;

use super::settings::Settings;
use super::switches::JevChoice;
use super::{Policy, SettingsRole};

/// The models that nothing may be sent to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Refusals {
    pub jev: bool,
    /// Every judge, be it a model or an agent.
    pub llm: bool,
}

/// What the settings files and `install` allow and refuse.
#[derive(Clone, Debug, Default)]
pub(super) struct Consent {
    pub refused: Refusals,
    /// A yes to Jev that holds in every harness and project.
    pub given: bool,
    /// What `install` was told for this project, or for all of them.
    pub choices: Vec<JevChoice>,
}

impl Refusals {
    pub const ALL: Self = Self { jev: true, llm: true };

    pub fn or(self, other: Self) -> Self {
        Self { jev: self.jev || other.jev, llm: self.llm || other.llm }
    }
}

impl Consent {
    pub fn take(&mut self, layer: &Settings, role: SettingsRole) {
        let jev = layer.jev.as_ref().and_then(|table| table.enabled);
        let llm = layer.llm.as_ref().and_then(|table| table.enabled);
        let models = layer.models.as_ref().and_then(|table| table.enabled);
        let refuses = |enabled| enabled == Some(false) || models == Some(false);
        self.refused = self.refused.or(Refusals { jev: refuses(jev), llm: refuses(llm) });
        self.given |= jev == Some(true) && role == SettingsRole::User;
    }
}

impl Policy {
    /// What is refused to a stop in `harness`. With none, what the policy files refuse.
    pub fn refusals(&self, harness: Option<Harness>) -> Refusals {
        let mut choices = self.consent.choices.iter();
        let jev = choices.any(|choice| !choice.allowed && Some(choice.harness) == harness);
        self.consent.refused.or(Refusals { jev, llm: false })
    }

    /// Whether Jev may be asked about a stop in `harness`. With none, a yes for any will do.
    pub fn may_ask_jev(&self, harness: Option<Harness>) -> bool {
        let mut choices = self.consent.choices.iter();
        let chosen =
            choices.any(|choice| choice.allowed && harness.is_none_or(|of| of == choice.harness));
        (self.consent.given || chosen) && !self.refusals(harness).jev
    }

    /// Adds a no that does not come from this policy's files, such as the hook's `--no-jev`.
    pub fn refuse(&mut self, refusals: Refusals) {
        self.consent.refused = self.consent.refused.or(refusals);
    }

    /// Acts as if Jev were allowed, to show what would be sent. A refusal still holds.
    pub fn presume_yes(&mut self) {
        self.consent.given = true;
    }

    /// Takes from `other` all that protects privacy: its refusals and its patterns of secrets.
    pub fn protect_like(&mut self, other: &Self) {
        self.refuse(other.consent.refused);
        self.consent
            .choices
            .extend(other.consent.choices.iter().filter(|choice| !choice.allowed).cloned());
        other.secret_patterns.iter().for_each(|pattern| self.add_pattern(pattern.clone()));
    }
}
