//! Rules over a model's answers. They run in the follow-up, after the verdict has been delivered.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::condition::{Condition, View};
use super::rule::{Test, default_message};
use super::{Mode, Policy};
use crate::facts::Facts;
use crate::finding::{Finding, RuleAction};
use crate::policy::Advice;

/// The advisory rules in force, in a form that can be handed to another process.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advisory {
    rules: Vec<AdvisoryRule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct AdvisoryRule {
    name: String,
    folder: String,
    when: String,
    unless: Option<String>,
    action: Advice,
    message: String,
}

/// A checklist item in plain words, for Jev to weigh.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlainItem {
    pub name: String,
    pub statement: String,
}

impl Advisory {
    /// The rules that fire, given the probability of "yes" to each question. One that names a
    /// missing answer does not.
    pub fn advise(&self, facts: &Facts, answers: &BTreeMap<String, f64>) -> Vec<Finding> {
        let mut view = View::with_answers(facts, answers);
        let fired = self.rules.iter().filter(|rule| {
            let mut holds =
                |source: &str| view.holds(&Condition::compile(&rule.folder, source).ok()?).ok();
            holds(&rule.when) == Some(true)
                && rule.unless.as_deref().is_none_or(|unless| holds(unless) == Some(false))
        });
        let finding = |rule: &AdvisoryRule| Finding {
            rule: rule.name.clone(),
            action: if rule.action == Advice::Warn { RuleAction::Warn } else { RuleAction::Log },
            claim: None,
            evidence: rule.message.clone(),
        };
        fired.map(finding).collect()
    }
}

impl Policy {
    pub fn advisory(&self) -> Advisory {
        let rules = self.rules.iter().filter_map(|rule| {
            let Test::Advisory(when) = &rule.test else { return None };
            let action = match (rule.action, self.settings.mode) {
                (RuleAction::Off, _) => return None,
                (RuleAction::Warn, Mode::Steer) => Advice::Warn,
                _ => Advice::Log,
            };
            Some(AdvisoryRule {
                name: rule.name.clone(),
                folder: rule.folder.clone(),
                when: when.clone(),
                unless: rule.unless.as_ref().map(|unless| unless.source.clone()),
                action,
                message: rule.message.clone().unwrap_or_else(|| default_message(when)),
            })
        });
        Advisory { rules: rules.collect() }
    }

    /// See [`Advisory::advise`].
    pub fn advise(&self, facts: &Facts, answers: &BTreeMap<String, f64>) -> Vec<Finding> {
        self.advisory().advise(facts, answers)
    }

    pub fn plain_items(&self) -> &[PlainItem] {
        &self.plain_items
    }
}
