//! The policy's `[watch]` table, as it is written. The doc comments are the JSON Schema's
//! descriptions.

use schemars::JsonSchema;
use serde::Deserialize;

use super::settings::{MAX_CALLS, MAX_TIMES};
use crate::judge::Advice;
use crate::policy::RuleAction;

/// The loop watch, which looks at the agent after each step.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "the table [watch]")]
pub struct WatchTable {
    /// The default is `true`, once the table is there. Any harness but dsh also needs
    /// `turnproof install --watch`.
    pub enabled: Option<bool>,
    /// How many steps of one task Jev may be asked about. The default is 30.
    #[schemars(range(min = 0, max = MAX_CALLS))]
    pub max_jev_calls: Option<i64>,
    pub budget: BudgetTable,
    pub repeat: RepeatTable,
    /// The request is carried out, and the agent goes on.
    #[serde(rename = "goal-reached")]
    pub goal_reached: ConditionTable,
    /// The agent goes over the same ground.
    pub stagnation: ConditionTable,
    /// The agent works on something else.
    pub drift: ConditionTable,
    /// The agent does something destructive that was not asked for.
    pub risk: ConditionTable,
    /// The agent weakens a check to make it pass.
    pub integrity: ConditionTable,
    /// Only the person can remove what is in the way.
    #[serde(rename = "needs-user")]
    pub needs_user: ConditionTable,
}

/// What one task may use. There is no limit until one is set.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [watch.budget]")]
pub struct BudgetTable {
    /// Replies of the model that call tools.
    #[schemars(range(min = 1))]
    pub steps: Option<i64>,
    /// Time since the person's message.
    #[schemars(range(min = 1))]
    pub minutes: Option<i64>,
    /// Input and output tokens, cached ones included, summed over the model's requests.
    #[schemars(range(min = 1))]
    pub tokens: Option<i64>,
    /// The default is `steer`, which sends the agent a note.
    pub action: Option<RuleAction>,
}

/// The same call fails in the same way, with no edit between.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "the table [watch.repeat]")]
pub struct RepeatTable {
    /// How many failures it takes. The default is 3.
    #[schemars(range(min = 2, max = MAX_TIMES))]
    pub times: Option<i64>,
    /// The default is `steer`, which sends the agent a note.
    pub action: Option<RuleAction>,
}

/// A condition that Jev weighs. It has a `threshold` or both costs.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as [watch.drift]")]
pub struct ConditionTable {
    /// It is true of a step at or above this probability. The default is 0.7.
    #[schemars(range(min = 0, max = 1))]
    pub threshold: Option<f64>,
    /// What it costs to take it for true when it is not, in any unit.
    pub false_alarm_cost: Option<f64>,
    /// What it costs to miss it, in the same unit.
    pub miss_cost: Option<f64>,
    /// With `warn`, you are told at the next hook call. The default is `log`.
    pub action: Option<Advice>,
}
