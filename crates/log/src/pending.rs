//! Remembers a session's latest stops until the agent's response or the person's reaction is seen.

use serde::{Deserialize, Serialize};
use turnproof_base::redact::Redactor;
use turnproof_base::{MARKER, text};
use turnproof_commands::RunResult;
use turnproof_transcript::{Record, What};
use turnproof_verdict::{Action, Finding, RuleAction};

use crate::outcome::{Outcome, Spent, SteerResponse};
use crate::replies::{self, Invites};
use crate::responses::{self, Subject, respond};
use crate::row::Assessment;

/// Three steers and the stop after them, with room to spare.
const MAX_WAITING: usize = 8;
/// The most characters of a reply that are kept.
pub const MAX_REPLY: usize = 1000;

/// The earlier stops of a session that still await an outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PendingOutcomes {
    /// The id and the number of the task that the waiting stops belong to.
    task: String,
    number: u64,
    /// The key of the latest stop.
    key: String,
    invites: Invites,
    /// What the claims were about for which the latest stop called for a steer.
    objected: Vec<Subject>,
    waiting: Vec<Waiting>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Waiting {
    stop: String,
    steer: Steer,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Steer {
    /// A pass, a warning or a shadow steer: nothing went to the agent.
    None,
    /// Decided at this point. In a past transcript that does not mean that it was delivered.
    Decided(Progress),
    Delivered,
}

/// A task's totals at one stop. The difference between two stops is what a steer led to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Progress {
    calls: u32,
    steers: u32,
    /// How often the agent was sent back or woken, by anyone.
    resumed: u32,
    #[serde(default)]
    tokens: u64,
    #[serde(default)]
    time: i64,
}

impl PendingOutcomes {
    /// The number of the task whose stops await an outcome.
    pub fn awaits(&self) -> Option<u64> {
        (!self.waiting.is_empty()).then_some(self.number)
    }

    /// What `record` and the stop just assessed, whose row has `id` and `time`, show about earlier stops.
    pub fn observe(
        &mut self,
        record: &Record,
        (id, time): (&str, i64),
        assessment: &Assessment,
        redactor: &Redactor,
    ) -> Vec<Outcome> {
        if self.key == assessment.key && !self.waiting.is_empty() {
            return Vec::new();
        }
        let progress = Progress { time, ..Progress::of(record, record.task.number) };
        let outcomes = if self.task == assessment.task {
            self.response(progress, id, assessment).into_iter().collect()
        } else {
            self.reactions(record, redactor)
        };
        let steered = assessment.decision.action == Action::Steer;
        let steer = if steered { Steer::Decided(progress) } else { Steer::None };
        // The person answers the task's last stop, and may speak of any steer before it.
        self.waiting.retain(|waiting| waiting.steer == Steer::Delivered);
        self.waiting.truncate(MAX_WAITING - 1);
        self.waiting.push(Waiting { stop: id.to_owned(), steer });
        (self.task, self.key) = (assessment.task.clone(), assessment.key.clone());
        (self.number, self.invites) = (record.task.number, Invites::of(&assessment.facts));
        self.objected = responses::objected(assessment);
        outcomes
    }

    fn response(&mut self, now: Progress, id: &str, next: &Assessment) -> Option<Outcome> {
        let waiting = self.waiting.last_mut()?;
        let Steer::Decided(then) = waiting.steer else { return None };
        // If the agent went on but no new steer is on record, another hook sent it back. If nothing
        // at all is on record, the transcript is behind, and the cause was the steer.
        if now.steers <= then.steers && now.resumed > then.resumed {
            return None;
        }
        waiting.steer = Steer::Delivered;
        let tokens =
            u32::try_from(now.tokens.saturating_sub(then.tokens)).ok().filter(|spent| *spent > 0);
        let ms = u32::try_from(now.time.saturating_sub(then.time)).ok();
        Some(Outcome {
            stop: waiting.stop.clone(),
            response: Some(respond(&self.objected, next, now.calls > then.calls)),
            next_stop: Some(id.to_owned()),
            reaction: None,
            spent: ms.map(|ms| Spent { ms, tokens }),
            message: text::clip(&next.facts.message.text, MAX_REPLY),
        })
    }

    /// What the person made of the waiting stops, if `record` has gone on to their next message.
    pub fn reactions(&mut self, record: &Record, redactor: &Redactor) -> Vec<Outcome> {
        let waiting = std::mem::take(&mut self.waiting);
        let is_kept = record.items().iter().any(|item| item.task == self.number);
        let later = record.items().iter().filter(|item| is_kept && item.task > self.number);
        // Once the agent has answered a machine's notice, the person speaks of that answer.
        let before_answer = later.take_while(|item| !matches!(item.what, What::Say { .. }));
        let message = before_answer.into_iter().find_map(|item| match &item.what {
            What::Prompt(text) => replies::typed(text),
            _ => None,
        });
        let Some(message) = message.filter(|_| !waiting.is_empty()) else { return Vec::new() };
        let message = text::clip(&redactor.redact(message), MAX_REPLY);
        let steers = Progress::of(record, self.number).steers;
        let outcome = |Waiting { stop, steer }| {
            let delivered = match steer {
                Steer::None => false,
                Steer::Decided(then) => steers > then.steers,
                Steer::Delivered => true,
            };
            let reaction = Some(replies::reaction(&message, self.invites, delivered));
            Outcome { stop, reaction, message: message.clone(), ..Outcome::default() }
        };
        waiting.into_iter().map(outcome).collect()
    }
}

impl Progress {
    fn of(record: &Record, task: u64) -> Self {
        let (mut steers, mut resumed) = (0, 0);
        for item in record.items().iter().filter(|item| item.task == task) {
            resumed += u32::from(matches!(item.what, What::Feedback(_) | What::Wake));
            steers +=
                u32::from(matches!(&item.what, What::Feedback(text) if text.contains(MARKER)));
        }
        Self { calls: record.task.calls, steers, resumed, tokens: record.task.tokens, time: 0 }
    }
}

impl Assessment {
    /// Whether this stop puts right what an `earlier` one of its session was objected to for.
    pub fn corrects(&self, earlier: &Self) -> bool {
        let (facts, findings) = (&self.facts, &earlier.decision.findings);
        if self.task == earlier.task {
            let worked = facts.task.tool_calls > earlier.facts.task.tool_calls;
            let response = respond(&responses::objected(earlier), self, worked);
            return matches!(response, SteerResponse::Fixed | SteerResponse::Retracted);
        }
        // A later task may be about anything, so it corrects a claim only by passing that same kind
        // of check in full, or by admitting that it fails.
        let is_settled = |kind| {
            let latest = facts.work.runs.iter().rfind(|run| run.kind == kind && !run.place.earlier);
            let mut admissions =
                facts.message.disclosures.iter().filter(|admission| !admission.past);
            latest.is_some_and(|run| run.result == RunResult::Passed && run.scope.is_whole())
                || admissions.any(|admission| admission.check == Some(kind))
        };
        let is_corrected = |finding: &Finding| {
            let mut claims = earlier.facts.check_claims();
            claims.any(|(quote, claim)| {
                finding.claim.as_deref() == Some(quote) && is_settled(claim.kind)
            })
        };
        let mut steers = findings.iter().filter(|finding| finding.action == RuleAction::Steer);
        self.decision.wanted != Action::Steer && steers.all(is_corrected)
    }
}
