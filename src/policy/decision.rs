//! The pure step from facts to an action.

use serde::{Deserialize, Serialize};

use super::{Mode, Policy};
use crate::evidence::Facts;
use crate::rules::{self, Ruling, Status};
use crate::steer;

/// What happens at a stop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    #[default]
    Pass,
    /// Tell the person.
    Warn,
    /// Send the agent back.
    Steer,
}

/// What a rule does when it fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RuleAction {
    Off,
    Log,
    Warn,
    Steer,
}

/// A rule that fired.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub action: RuleAction,
    /// The words of the final message that it is about.
    pub claim: Option<String>,
    /// What the record shows, as one sentence in the language of the claim.
    pub evidence: String,
}

/// A rule that might have fired, and why it did not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub rule: String,
    pub claim: Option<String>,
    pub why: String,
}

/// The action for a stop, with every reason for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    /// The action taken.
    pub action: Action,
    /// The action that the findings call for, before the mode and the steer budget.
    pub wanted: Action,
    pub status: Status,
    /// For the agent when `action` is `Steer`, for the person when it is `Warn`. In shadow mode,
    /// what would have been said.
    pub message: Option<String>,
    pub findings: Vec<Finding>,
    pub held: Vec<Held>,
}

impl Policy {
    /// Picks the action. It is handed facts and nothing else, so no model's answer can reach it.
    pub fn decide(&self, facts: &Facts) -> Decision {
        let mut decision = Decision::default();
        let mut contradicted = false;
        for rule in rules::ALL {
            let action = self.actions.get(rule.name).copied().unwrap_or(RuleAction::Steer);
            if action == RuleAction::Off {
                continue;
            }
            for ruling in (rule.check)(facts) {
                let rule = rule.name.to_owned();
                let (action, claim, evidence) = match ruling {
                    Ruling::Contradicted { claim, evidence } => {
                        contradicted = true;
                        (action, Some(claim), evidence)
                    }
                    Ruling::Noted { evidence } => (RuleAction::Log, None, evidence),
                    Ruling::Held { claim, why } => {
                        decision.held.push(Held { rule, claim: Some(claim), why });
                        continue;
                    }
                };
                decision.findings.push(Finding { rule, action, claim, evidence });
            }
        }
        decision.status = rules::status(facts, contradicted);
        decision.wanted = match decision.findings.iter().map(|finding| finding.action).max() {
            Some(RuleAction::Steer) => Action::Steer,
            Some(RuleAction::Warn) => Action::Warn,
            _ => Action::Pass,
        };
        // With the budget spent, the person still hears that the claim stands uncorrected.
        let spent = facts.steers >= self.max_steers_per_task;
        let allowed = decision.wanted.min(if spent { Action::Warn } else { Action::Steer });
        decision.message = match allowed {
            Action::Steer => Some(steer::to_agent(&decision.findings, facts.language)),
            Action::Warn => Some(steer::to_person(&decision.findings, facts.language)),
            Action::Pass => None,
        };
        decision.action = if self.mode == Mode::Steer { allowed } else { Action::Pass };
        decision
    }
}
