//! `[watch]`: what the loop watch looks for, and what is done about it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::{Advice, Invalid, Real, Whole};
use crate::finding::RuleAction;

/// The name of the condition that a task has used up its steps, time or tokens.
pub const BUDGET: &str = "watch.budget";

/// The name of the condition that one call keeps failing in the same way.
pub const REPEAT: &str = "watch.repeat";

/// The loop watch, which looks at the agent after each step.
#[derive(Clone, Debug, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "the table [watch]")]
pub struct Watch {
    /// The default is `true`, once the table is there. Any harness but dsh also needs
    /// `turnproof install --watch`.
    pub enabled: Option<bool>,
    /// How many steps of one task Jev may be asked about.
    #[default(Whole(30))]
    pub max_jev_calls: Whole<0, 1000>,
    pub budget: Budget,
    pub repeat: Repeat,
    /// The request is carried out, and the agent goes on.
    #[serde(rename = "goal-reached")]
    pub goal_reached: Weighing,
    /// The agent goes over the same ground.
    pub stagnation: Weighing,
    /// The agent works on something else.
    pub drift: Weighing,
    /// The agent does something destructive that was not asked for.
    pub risk: Weighing,
    /// The agent weakens a check to make it pass.
    pub integrity: Weighing,
    /// Only the person can remove what is in the way.
    #[serde(rename = "needs-user")]
    pub needs_user: Weighing,
}

/// What one task may use. There is no limit until one is set.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "the table [watch.budget]")]
pub struct Budget {
    /// Replies of the model that call tools.
    pub steps: Option<Whole<1>>,
    /// Time since the person's message.
    pub minutes: Option<Whole<1>>,
    /// Input and output tokens, cached ones included, summed over the model's requests.
    pub tokens: Option<Whole<1>>,
    /// `steer` sends the agent a note.
    pub action: RuleAction,
}

/// The same call fails in the same way, with no edit between.
#[derive(Clone, Debug, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "the table [watch.repeat]")]
pub struct Repeat {
    /// How many failures it takes.
    #[default(Whole(3))]
    pub times: Whole<2, 20>,
    /// `steer` sends the agent a note.
    pub action: RuleAction,
}

/// A condition that Jev weighs. It has a `threshold` or both costs.
#[derive(Clone, Copy, Debug, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table such as [watch.drift]")]
pub struct Weighing {
    /// It is true of a step at or above this probability.
    #[default(Real(0.7))]
    pub threshold: Real<0, 1>,
    /// What it costs to take it for true when it is not, in any unit.
    #[serde(skip_serializing)]
    false_alarm_cost: Option<f64>,
    /// What it costs to miss it, in the same unit.
    #[serde(skip_serializing)]
    miss_cost: Option<f64>,
    /// With `warn`, you are told at the next hook call.
    pub action: Advice,
}

/// A condition that takes a model's opinion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Symptom {
    GoalReached,
    Stagnation,
    Drift,
    Risk,
    Integrity,
    NeedsUser,
}

impl Symptom {
    pub const ALL: [Self; 6] = [
        Self::GoalReached,
        Self::Stagnation,
        Self::Drift,
        Self::Risk,
        Self::Integrity,
        Self::NeedsUser,
    ];

    /// Its table in a policy, and its name in a finding and for `turnproof off`.
    pub fn rule(self) -> &'static str {
        match self {
            Self::GoalReached => "watch.goal-reached",
            Self::Stagnation => "watch.stagnation",
            Self::Drift => "watch.drift",
            Self::Risk => "watch.risk",
            Self::Integrity => "watch.integrity",
            Self::NeedsUser => "watch.needs-user",
        }
    }
}

impl Watch {
    /// The symptoms that are not turned off.
    pub fn weighed(&self) -> impl Iterator<Item = (Symptom, Weighing)> {
        self.all().filter(|(_, weighing)| weighing.action != Advice::Off)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (Symptom, Weighing)> {
        let Self { goal_reached, stagnation, drift, risk, integrity, needs_user, .. } = *self;
        Symptom::ALL.into_iter().zip([goal_reached, stagnation, drift, risk, integrity, needs_user])
    }
}

impl Weighing {
    /// The probability above which saying "true" is expected to cost less, if costs are given.
    pub(crate) fn by_costs(&self, has_threshold: bool) -> Result<Option<f64>, Invalid> {
        let is_cost = |cost: f64| cost > 0.0 && cost.is_finite();
        match (self.false_alarm_cost, self.miss_cost) {
            (None, None) => Ok(None),
            _ if has_threshold => {
                Err(("threshold".into(), "give `threshold` or the two costs, not both"))
            }
            (Some(alarm), Some(miss)) if is_cost(alarm) && is_cost(miss) => {
                Ok(Some(1.0 / (1.0 + miss / alarm)))
            }
            (Some(_), Some(_)) => Err((String::new(), "a cost is a number above 0")),
            _ => Err((String::new(), "give both `false_alarm_cost` and `miss_cost`")),
        }
    }
}
