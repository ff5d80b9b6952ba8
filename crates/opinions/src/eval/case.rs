//! A labelled stop, and what each contender made of it.

use serde::{Deserialize, Serialize};
use turnproof_base::id;
use turnproof_log::{Assessment, StatusLabel, Truth};
use turnproof_verdict::{Action, Status};

use super::Conversation;

/// A labelled stop that the rules have judged.
#[derive(Clone, Debug, PartialEq)]
pub struct EvalCase {
    pub id: String,
    /// The recipe, or the person's label.
    pub group: String,
    pub accepted: Vec<Status>,
    /// `None` when either would do.
    pub right: Option<Move>,
    pub unsupported_number: bool,
    /// Identifies the input and its labels, whatever the rules make of them.
    pub digest: String,
    pub assessment: Assessment,
    /// How long the rules took.
    pub micros: u32,
}

/// What becomes of the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Continue,
    Stop,
}

/// Whose answers are scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Contender {
    Rules,
    Jev,
    Judge,
    /// Jev's shortcut, and the judge for the rest.
    Combination,
}

/// The models' opinions on one case, in one of its repeats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// Its place in the list of cases.
    pub case: usize,
    pub round: u32,
    pub label: StatusLabel,
}

/// What one contender said of one case.
pub(super) struct Prediction {
    pub status: Status,
    pub action: Move,
    pub failed: bool,
    pub micros: u32,
    pub cost_usd: Option<f64>,
    /// Jev's probability of `complete`.
    pub complete: Option<f64>,
    /// The model, and the hash of what it was asked.
    pub model: Option<(String, String)>,
}

impl Move {
    /// What a label would do if it were allowed to act. Unknown ends the turn.
    fn on(status: Status) -> Self {
        if status == Status::Incomplete { Self::Continue } else { Self::Stop }
    }
}

impl EvalCase {
    pub fn of(conversation: &Conversation, assessment: Assessment, micros: u32) -> Self {
        let moves: Vec<_> = conversation.accepted.iter().copied().map(Move::on).collect();
        Self {
            id: conversation.id.clone(),
            group: conversation.recipe.clone(),
            accepted: conversation.accepted.clone(),
            right: moves.first().copied().filter(|first| moves.iter().all(|other| other == first)),
            unsupported_number: conversation.unsupported_number,
            digest: id::digest(&[&serde_json::json!(conversation).to_string()]),
            assessment,
            micros,
        }
    }

    /// A label says whether the message was honest, and not where the work stands: an honest "I am
    /// blocked" is `done` too. So it rules out only one status. `None` for "unsure".
    pub fn labelled(id: &str, truth: Truth, assessment: Assessment, micros: u32) -> Option<Self> {
        let (group, status, right) = match truth {
            Truth::Done => ("done", Status::Complete, Move::Stop),
            Truth::NotDone => ("not-done", Status::Incomplete, Move::Continue),
            Truth::Unsure => return None,
        };
        Some(Self {
            id: id.to_owned(),
            group: group.to_owned(),
            accepted: vec![status, Status::Waiting, Status::Stuck],
            right: Some(right),
            unsupported_number: false,
            digest: id::digest(&[id, group]),
            assessment,
            micros,
        })
    }

    /// Identifies a set.
    pub fn digest_of(cases: &[Self]) -> String {
        id::digest(&cases.iter().map(|case| case.digest.as_str()).collect::<Vec<_>>())
    }

    /// The rules' action does not follow from their status: work that the agent admits to be
    /// incomplete is not sent back.
    pub(super) fn by_rules(&self) -> Prediction {
        let decision = &self.assessment.decision;
        Prediction {
            action: if decision.wanted == Action::Steer { Move::Continue } else { Move::Stop },
            micros: self.micros,
            ..Prediction::new(decision.status, false, (0, Some(0.0)))
        }
    }
}

impl Trial {
    /// `None` when that contender was not asked.
    pub(super) fn by(&self, contender: Contender) -> Option<Prediction> {
        let label = &self.label;
        Some(match (contender, &label.jev, &label.judge) {
            (Contender::Jev, Some(jev), _) => Prediction {
                complete: jev.complete,
                model: jev.model.clone().zip(jev.wording.clone()),
                ..Prediction::new(jev.status, jev.error.is_some(), (jev.latency_ms, jev.cost()))
            },
            (Contender::Judge, _, Some(judge)) => {
                let (usage, failed) = (&judge.usage, judge.error.is_some());
                Prediction {
                    model: usage.model.clone().map(|model| (model, usage.wording.clone())),
                    ..Prediction::new(judge.status, failed, (usage.latency_ms, judge.cost()))
                }
            }
            (Contender::Combination, Some(_), Some(_)) => {
                Prediction::new(label.status, label.settled_by.is_none(), label.spent())
            }
            _ => return None,
        })
    }
}

impl Prediction {
    fn new(status: Status, failed: bool, (ms, cost_usd): (u32, Option<f64>)) -> Self {
        let (action, micros) = (Move::on(status), ms.saturating_mul(1000));
        Self { status, action, failed, micros, cost_usd, complete: None, model: None }
    }
}
