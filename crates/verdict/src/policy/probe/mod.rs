//! Code checks and checklist items: what a policy finds out for itself when completion is claimed.

mod changes;
mod read;
mod round;
mod wording;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use turnproof_base::host::{Answer, Answers, Need};
use turnproof_base::id;
use turnproof_base::redact::Redactor;

use super::Policy;
use super::condition::Condition;
use super::condition::catalog::Source;
use crate::facts::Facts;
use crate::finding::RuleAction;
use crate::ticks::{Probes, Tick, TickKind};
use round::Round;

/// What all the checks of one stop may take, well inside the 120 s that the hook is given.
pub(super) const BUDGET_SECONDS: u32 = 90;

/// A code check or a checklist item.
#[derive(Clone, Debug)]
pub struct Probe {
    pub name: String,
    pub question: Question,
    /// The directory of the project's policy that it comes from.
    pub dir: Option<String>,
    pub paths: Vec<String>,
    pub unless: Option<Condition>,
    pub action: RuleAction,
    pub message: Option<String>,
}

/// What a probe asks.
#[derive(Clone, Debug)]
pub enum Question {
    Run { command: String, timeout_seconds: u32 },
    File { path: String, contains: Option<String> },
    Mentions(String),
    Holds(Condition),
}

/// What the checks remember between the stops of a task. Losing it costs a rerun.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProbeMemory {
    task: String,
    /// The latest result of each probe, by its rule's name.
    latest: BTreeMap<String, Remembered>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Remembered {
    tick: Tick,
    /// The fingerprint of the work that a check judged, where one could be taken.
    work: Option<String>,
}

impl Probe {
    pub fn kind(&self) -> TickKind {
        if matches!(self.question, Question::Run { .. }) { TickKind::Check } else { TickKind::Item }
    }

    pub fn rule(&self) -> String {
        self.kind().rule(&self.name)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let own = if let Question::Holds(it) = &self.question { Some(it) } else { None };
        self.unless.iter().chain(own)
    }

    pub fn reads_earlier_tasks(&self) -> bool {
        self.conditions().any(|it| it.reads(Source::EarlierTasks))
    }

    /// A digest of all that decides its result.
    fn asked(&self) -> String {
        let question = match &self.question {
            Question::Run { command, .. } => ["run", command, ""],
            Question::File { path, contains } => ["file", path, contains.as_deref().unwrap_or("")],
            Question::Mentions(text) => ["mentions", text, ""],
            Question::Holds(condition) => ["holds", &condition.source, ""],
        };
        let unless = self.unless.as_ref().map_or("", |unless| &unless.source);
        id::digest(&[&id::digest(&question), &self.rule(), &self.paths.join("\n"), unless])
    }
}

impl Policy {
    /// Runs the policy's own checks, as far as `answers` allow, or says what they still need.
    pub fn probe(
        &self,
        facts: &Facts,
        root: &str,
        redactor: &Redactor,
        memory: &mut ProbeMemory,
        answers: &Answers,
    ) -> Result<Probes, Vec<Need>> {
        if self.probes.is_empty() {
            return Ok(Probes::default());
        }
        let task = id::digest(&[&facts.request, &facts.started.unwrap_or_default().to_string()]);
        if memory.task != task {
            *memory = ProbeMemory { task, latest: BTreeMap::new() };
        }
        let fetch = &mut |need: Need| answers.get(&need).cloned().ok_or(need);
        let round =
            Round::new(self.project_dirs.last().map(String::as_str), root, redactor, memory, fetch);
        round.run(&self.probes, facts, &[]).map_err(|need| vec![need])
    }

    /// The report of a logged stop as this policy would have made it. A result is kept where the
    /// same thing was asked. Any other command or file is unknown.
    pub fn probe_again(&self, facts: &Facts, root: &str) -> Probes {
        let (redactor, mut memory) = (Redactor::default(), ProbeMemory::default());
        let decline = &mut |_| Ok(Answer::Declined);
        let round = Round::new(
            self.project_dirs.last().map(String::as_str),
            root,
            &redactor,
            &mut memory,
            decline,
        );
        let probes = round.run(&self.probes, facts, &facts.probes.ticks).unwrap_or_default();
        Probes { tampering: facts.probes.tampering.clone(), ..probes }
    }
}
