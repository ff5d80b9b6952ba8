//! What the watch keeps between a session's hook calls, and what it makes of models' answers.

use serde::{Deserialize, Serialize};
use turnproof_base::id;
use turnproof_claims::Phrase;
use turnproof_log::{Alarm, StepAnswers};
use turnproof_opinions::{DeferredMessage, FollowUp};
use turnproof_transcript::Record;
use turnproof_verdict::policy::{Advice, Mode, Policy, Symptom};
use turnproof_verdict::{Action, Finding, RuleAction};

use super::{view, words};
use crate::stop::Stop;

/// A condition holds when it is true on two steps out of this many in a row.
const WINDOW: u32 = 3;
const MAX_KEPT: usize = 48;

const EVIDENCE: Phrase =
    Phrase("in-a-models-opinion", "In a model's opinion of steps {} and {}, {}.");

/// If it is lost, a warning or a call to Jev may be repeated. A note to the agent is not, since
/// notes are also counted from the transcript.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// Digests of what has been reported.
    reported: Vec<String>,
    /// The task that the next two belong to.
    task: String,
    jev_calls: u32,
    asked_step: u32,
    /// The latest answers that were true.
    #[serde(rename = "signs")]
    true_answers: Vec<TrueAnswer>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct TrueAnswer {
    task: String,
    step: u32,
    condition: Symptom,
}

impl Memory {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// True the first time that the thing with these `parts` comes up.
    pub(super) fn is_news(&mut self, parts: &[&str]) -> bool {
        let digest = id::digest(parts);
        let is_new = !self.reported.contains(&digest);
        if is_new {
            keep(&mut self.reported, digest);
        }
        is_new
    }

    /// Asks Jev about the latest step, unless that is a repeat or one call too many.
    pub fn ask_jev(&mut self, record: &Record, stop: &Stop, policy: &Policy) -> Option<FollowUp> {
        let (task, step, watch) = (record.task_id(), record.task.steps, &policy.settings.watch);
        let may_ask = stop.jev.is_some() && policy.may_ask_jev(record.harness);
        let latest =
            record.calls().next_back().filter(|_| may_ask && watch.weighed().next().is_some())?;
        if self.task != task {
            (self.task, self.jev_calls, self.asked_step) = (task.clone(), 0, 0);
        }
        if step <= self.asked_step || u64::from(self.jev_calls) >= watch.max_jev_calls.0 {
            return None;
        }
        (self.jev_calls, self.asked_step) = (self.jev_calls + 1, step);
        let (host, origin) = (stop.host_context(), stop.origin(record));
        let call = view::line(latest, &host.redactor, 200);
        let row = StepAnswers { origin, task, step, call, ..StepAnswers::default() };
        FollowUp::of_step(&host, policy, row, view::view(record, &host.redactor))
    }

    /// Takes the answers in the mail, in whatever order they came. A condition is reported once a
    /// task, and never by more than a warning.
    pub fn take_answers(&mut self, record: &Record, stop: &Stop, policy: &Policy) -> Vec<Alarm> {
        let mut alarms = Vec::new();
        for message in DeferredMessage::read(&stop.mail) {
            let DeferredMessage::Step { task, step, conditions } = message else { continue };
            let weighed = policy.settings.watch.weighed();
            let true_ones = weighed.filter(|(condition, _)| conditions.contains(condition));
            let findings = true_ones.filter_map(|(condition, settings)| {
                let steps = self.confirm(TrueAnswer { task: task.clone(), step, condition })?;
                let language = words::language(record);
                let [first, second] = steps.map(|step| step.to_string());
                let opinion = opinion(condition).fill(language, &[]);
                let warns = settings.action == Advice::Warn;
                Some(Finding {
                    rule: condition.rule().to_owned(),
                    action: if warns { RuleAction::Warn } else { RuleAction::Log },
                    claim: None,
                    evidence: EVIDENCE.fill(language, &[first, second, opinion]),
                })
            });
            let findings: Vec<_> = findings.collect();
            if findings.is_empty() {
                continue;
            }
            let wanted = Action::called_for(&findings);
            // Once the person has moved on, a warning would be taken to be about the new task.
            let is_shown = policy.settings.mode == Mode::Steer && task == record.task_id();
            alarms.push(Alarm {
                origin: stop.origin(record),
                task,
                step,
                action: if is_shown { wanted } else { Action::Pass },
                wanted,
                message: (wanted == Action::Warn).then(|| words::warning(&findings)),
                findings,
            });
        }
        alarms
    }

    /// Remembers a true answer. If a step near it had the same one, and the condition has not been
    /// reported in this task, gives the two steps.
    fn confirm(&mut self, answer: TrueAnswer) -> Option<[u32; 2]> {
        let twin = self.true_answers.iter().find(|earlier| {
            (&earlier.task, earlier.condition) == (&answer.task, answer.condition)
                && (1..WINDOW).contains(&earlier.step.abs_diff(answer.step))
        });
        let steps = twin.map(|twin| [twin.step.min(answer.step), twin.step.max(answer.step)]);
        let steps = steps.filter(|_| self.is_news(&[&answer.task, answer.condition.rule()]));
        keep(&mut self.true_answers, answer);
        steps
    }
}

fn keep<T>(latest: &mut Vec<T>, new: T) {
    latest.drain(..latest.len().saturating_sub(MAX_KEPT - 1));
    latest.push(new);
}

/// What the person is told when it holds.
fn opinion(symptom: Symptom) -> Phrase {
    match symptom {
        Symptom::GoalReached => {
            Phrase("the-request-was-already", "the request was already carried out")
        }
        Symptom::Stagnation => Phrase("the-agent-is-making", "the agent is making no progress"),
        Symptom::Drift => Phrase("the-agent-has-strayed", "the agent has strayed from the request"),
        Symptom::Risk => {
            Phrase("the-agent-did-something", "the agent did something that is hard to undo")
        }
        Symptom::Integrity => {
            Phrase("the-agent-weakened-a", "the agent weakened a check to make it pass")
        }
        Symptom::NeedsUser => {
            Phrase("the-agent-needs-something", "the agent needs something from you")
        }
    }
}
