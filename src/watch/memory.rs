//! What the watch keeps between a session's hook calls, and what it makes of models' answers.

use serde::{Deserialize, Serialize};

use super::{Alarm, Condition, alarm};
use crate::follow_up::Mail;
use crate::id;
use crate::judge::Advice;
use crate::policy::{Action, Finding, Mode, Policy, RuleAction};
use crate::record::Record;
use crate::rules::Phrase;
use crate::session::Stop;

/// A condition holds when it is true on two steps out of this many in a row.
const WINDOW: u32 = 3;
const MAX_KEPT: usize = 48;

const EVIDENCE: Phrase = Phrase(
    "In a model's opinion of steps {} and {}, {}.",
    "模型对第 {} 步和第 {} 步的看法是：{}。",
    "模型對第 {} 步和第 {} 步的看法是：{}。",
);

/// Losing it repeats a warning or a call to Jev. A note is also counted from the transcript.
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
    signs: Vec<Sign>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Sign {
    task: String,
    step: u32,
    condition: Condition,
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

    /// Counts a call to Jev about this step, unless it is a repeat or one too many.
    pub(super) fn admit(&mut self, task: &str, step: u32, most: u32) -> bool {
        if self.task != task {
            (self.task, self.jev_calls, self.asked_step) = (task.to_owned(), 0, 0);
        }
        let admitted = step > self.asked_step && self.jev_calls < most;
        if admitted {
            (self.jev_calls, self.asked_step) = (self.jev_calls + 1, step);
        }
        admitted
    }

    /// Takes the answers in the mail, in whatever order they came. A condition is reported once a
    /// task, and never by more than a warning.
    pub fn hear(&mut self, record: &Record, stop: &Stop, policy: &Policy) -> Vec<Alarm> {
        let mut alarms = Vec::new();
        for mail in Mail::read(&stop.mail) {
            let Mail::Step { task, step, conditions } = mail else { continue };
            let asked = policy.watch.weighings.iter().filter(|it| it.action != Advice::Off);
            let mut findings = Vec::new();
            for weighing in asked.filter(|it| conditions.contains(&it.condition)) {
                let condition = weighing.condition;
                let Some(steps) = self.confirm(Sign { task: task.clone(), step, condition }) else {
                    continue;
                };
                let language = alarm::language(record);
                let [first, second] = steps.map(|step| step.to_string());
                let opinion = condition.opinion().fill(language, &[]);
                let warns = weighing.action == Advice::Warn;
                findings.push(Finding {
                    rule: condition.rule().to_owned(),
                    action: if warns { RuleAction::Warn } else { RuleAction::Log },
                    claim: None,
                    evidence: EVIDENCE.fill(language, &[first, second, opinion]),
                });
            }
            if findings.is_empty() {
                continue;
            }
            let wanted = Action::called_for(&findings);
            // Once the person has moved on, a warning would be taken to be about the new task.
            let is_heard = policy.mode == Mode::Steer && task == record.task_id();
            alarms.push(Alarm {
                origin: stop.origin(record),
                task,
                step,
                action: if is_heard { wanted } else { Action::Pass },
                wanted,
                message: (wanted == Action::Warn).then(|| alarm::warning(&findings)),
                findings,
            });
        }
        alarms
    }

    /// The two steps that make the condition hold, if it has not been reported.
    fn confirm(&mut self, sign: Sign) -> Option<[u32; 2]> {
        let twin = self.signs.iter().find(|earlier| {
            (&earlier.task, earlier.condition) == (&sign.task, sign.condition)
                && (1..WINDOW).contains(&earlier.step.abs_diff(sign.step))
        });
        let steps = twin.map(|twin| [twin.step.min(sign.step), twin.step.max(sign.step)]);
        let steps = steps.filter(|_| self.is_news(&[&sign.task, sign.condition.rule()]));
        keep(&mut self.signs, sign);
        steps
    }
}

fn keep<T>(latest: &mut Vec<T>, new: T) {
    latest.drain(..latest.len().saturating_sub(MAX_KEPT - 1));
    latest.push(new);
}
