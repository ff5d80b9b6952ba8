//! The watch's settings, checked and layered.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tables::{ConditionTable, WatchTable};
use super::{BUDGET, Condition, REPEAT};
use crate::judge::Advice;
use crate::policy::{Invalid, Place, RuleAction};

pub(super) const MAX_CALLS: i64 = 1000;
pub(super) const MAX_TIMES: i64 = 20;

/// What is watched for, and what is done about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// `None` when no file has the table. The watch is then off, unless its hook is installed.
    pub enabled: Option<bool>,
    pub max_jev_calls: u32,
    pub budget: Budget,
    pub repeat: Repeat,
    /// One for each of [`Condition::ALL`], in that order.
    pub weighings: [Weighing; 6],
}

/// What one task may use.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Budget {
    pub steps: Option<u64>,
    pub minutes: Option<u64>,
    pub tokens: Option<u64>,
    pub action: RuleAction,
}

/// How often one call may fail in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Repeat {
    pub times: usize,
    pub action: RuleAction,
}

/// How a model's answer on one condition is taken.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weighing {
    pub condition: Condition,
    pub threshold: f64,
    pub action: Advice,
}

impl Default for Settings {
    fn default() -> Self {
        let weighing = |condition| Weighing { condition, threshold: 0.7, action: Advice::Log };
        Self {
            enabled: None,
            max_jev_calls: 30,
            budget: Budget { steps: None, minutes: None, tokens: None, action: RuleAction::Steer },
            repeat: Repeat { times: 3, action: RuleAction::Steer },
            weighings: Condition::ALL.map(weighing),
        }
    }
}

impl Settings {
    /// Lays a file's table over what earlier files set.
    pub fn apply(&mut self, table: &WatchTable) -> Result<(), Invalid> {
        let WatchTable { budget, repeat, .. } = table;
        self.enabled = table.enabled.or(self.enabled).or(Some(true));
        let calls = Place("watch").within("max_jev_calls", table.max_jev_calls, 0..=MAX_CALLS)?;
        self.max_jev_calls = calls.map_or(self.max_jev_calls, |calls| calls as u32);
        let limit = |key, value| Place(BUDGET).positive(key, value);
        self.budget = Budget {
            steps: limit("steps", budget.steps)?.or(self.budget.steps),
            minutes: limit("minutes", budget.minutes)?.or(self.budget.minutes),
            tokens: limit("tokens", budget.tokens)?.or(self.budget.tokens),
            action: budget.action.unwrap_or(self.budget.action),
        };
        let times = Place(REPEAT).within("times", repeat.times, 2..=MAX_TIMES)?;
        self.repeat = Repeat {
            times: times.map_or(self.repeat.times, |times| times as usize),
            action: repeat.action.unwrap_or(self.repeat.action),
        };
        for weighing in &mut self.weighings {
            let table = table.of(weighing.condition);
            let threshold = table.threshold(Place(weighing.condition.rule()))?;
            weighing.threshold = threshold.unwrap_or(weighing.threshold);
            weighing.action = table.action.unwrap_or(weighing.action);
        }
        Ok(())
    }

    /// Turns off the condition of this name, if there is one.
    pub fn mute(&mut self, name: &str) {
        match name {
            BUDGET => self.budget.action = RuleAction::Off,
            REPEAT => self.repeat.action = RuleAction::Off,
            _ => {
                let named = self.weighings.iter_mut().filter(|it| it.condition.rule() == name);
                named.for_each(|weighing| weighing.action = Advice::Off);
            }
        }
    }

    pub fn names() -> impl Iterator<Item = String> {
        [BUDGET, REPEAT].into_iter().chain(Condition::ALL.map(Condition::rule)).map(str::to_owned)
    }

    /// Each table's values in force, by its dotted name. None while no file has the table.
    pub fn tables(&self) -> Vec<(String, Value)> {
        let Some(enabled) = self.enabled else { return Vec::new() };
        let own = [
            ("watch", json!({"enabled": enabled, "max_jev_calls": self.max_jev_calls})),
            (BUDGET, json!(self.budget)),
            (REPEAT, json!(self.repeat)),
        ];
        let weighed = self.weighings.iter().map(|Weighing { condition, threshold, action }| {
            (condition.rule(), json!({"threshold": threshold, "action": action}))
        });
        own.into_iter().chain(weighed).map(|(name, values)| (name.to_owned(), values)).collect()
    }
}

impl WatchTable {
    fn of(&self, condition: Condition) -> &ConditionTable {
        match condition {
            Condition::GoalReached => &self.goal_reached,
            Condition::Stagnation => &self.stagnation,
            Condition::Drift => &self.drift,
            Condition::Risk => &self.risk,
            Condition::Integrity => &self.integrity,
            Condition::NeedsUser => &self.needs_user,
        }
    }
}

impl ConditionTable {
    /// From costs, it is the probability above which saying "true" is expected to cost less.
    fn threshold(&self, table: Place<'_>) -> Result<Option<f64>, Invalid> {
        let is_cost = |cost: f64| cost > 0.0 && cost.is_finite();
        let (key, message) = match (self.threshold, self.false_alarm_cost, self.miss_cost) {
            (given, None, None) => return table.within("threshold", given, 0.0..=1.0),
            (None, Some(alarm), Some(miss)) if is_cost(alarm) && is_cost(miss) => {
                return Ok(Some(1.0 / (1.0 + miss / alarm)));
            }
            (None, Some(_), Some(_)) => ("", "a cost is a number above 0"),
            (None, _, _) => ("", "give both `false_alarm_cost` and `miss_cost`"),
            (Some(_), _, _) => ("threshold", "give `threshold` or the two costs, not both"),
        };
        Err(table.invalid(key, message))
    }
}
