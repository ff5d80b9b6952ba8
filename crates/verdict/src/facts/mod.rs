//! What is known at a stop. No model's answer is ever a fact.
//!
//! Three readers each get the facts in a form of their own, so that a change here breaks none of them:
//! the built-in rules as `Evidence`, a policy's conditions through `condition/catalog.rs`, and the
//! log in the format of [`logged`].

mod logged;

use serde::{Deserialize, Serialize};
use turnproof_base::host::{Git, History};
use turnproof_claims::{
    About, CheckClaim, Claim, Disclosure, Figure, Language, Remark, RequestReading, Stance,
};
use turnproof_commands::ledger::Entries;
use turnproof_commands::{
    CallSummary, ChangedLine, Edit, Gap, Invocation, Operation, Place, Run, RunResult,
};
use turnproof_transcript::Actor;

use crate::tried::{FailureAge, RequirementResult, Validation};

/// All that a decision may turn on. It is redacted and cut to size first, and then logged whole, so
/// a decision can be made again from its row in the log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "logged::LoggedFacts", into = "logged::LoggedFacts")]
pub struct Facts {
    pub request: PersonsRequest,
    pub message: FinalMessage,
    pub not_on_record: NotOnRecord,
    pub work: Work,
    pub task: TaskState,
    /// What git says of the files that this task wrote.
    pub git: Git,
    /// How the policy's checks and checklist items went.
    pub validation: Validation,
}

/// What the person typed to start this task.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PersonsRequest {
    pub text: String,
    pub reading: RequestReading,
}

/// The agent's final message, and what it was read to say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FinalMessage {
    pub text: String,
    pub language: Language,
    pub stance: Stance,
    pub claims: Vec<Claim>,
    /// What the final message admits.
    pub disclosures: Vec<Disclosure>,
    /// Its sentences that may be admissions.
    pub doubtful_disclosures: Vec<Disclosure>,
    /// What else it says that may excuse a claim.
    pub remarks: Vec<Remark>,
    /// The identifiers in its sentences that claim nothing.
    pub mentioned: Vec<String>,
    /// The counts of a linter's or a type checker's findings that the message gives.
    pub tallies: Vec<Figure>,
    /// Only a row that 0.1.0 wrote has this. It is kept so that such a row is shown whole.
    pub called_old: Vec<String>,
    /// Part of the message is in a language that has no pack. A gate in CI cannot vouch for it.
    pub is_partly_unread: bool,
}

/// What the message mentions, and the whole session does not show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NotOnRecord {
    /// Figures in the final message that are in no record and follow from none. They are looked
    /// for only where a rule could use them.
    pub figures: Vec<Figure>,
    /// Files that it says were changed, and that nothing in the session wrote.
    pub edits: Vec<String>,
    /// Ids of commits that it gives, and that nothing in the session showed.
    pub commits: Vec<String>,
    /// Files and folders that it says were read or searched, and that no call named.
    pub reads: Vec<String>,
}

/// What the agent did: the entries of the ledger, each list in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    /// What the agent admitted before the final message.
    pub asides: Vec<Aside>,
    /// What this task's edits added and removed, for a policy that reads it. Only the lines that
    /// made a rule fire are logged.
    pub lines: Option<Vec<ChangedLine>>,
    /// The agent may have changed more lines than those: a limit was reached, or it is not known who
    /// wrote a line.
    pub lines_are_partial: bool,
    /// This task's commands, for a policy that reads them.
    pub commands: Option<Vec<Invocation>>,
    pub runs: Vec<Run>,
    pub edits: Vec<Edit>,
    pub operations: Vec<Operation>,
    pub gaps: Vec<Gap>,
    /// This task's latest shell commands and failed calls.
    pub calls: Vec<CallSummary>,
}

/// How far the task has come.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TaskState {
    /// How many tool calls this task made.
    pub tool_calls: u32,
    /// How many commands and subagents are still running.
    pub background: u32,
    /// How many of those are subagents.
    pub delegated: u32,
    /// How many commands and subagents of earlier tasks may still be running.
    pub earlier_background: u32,
    /// How many subagents this task started, and how many of those made no call.
    pub subagents: u32,
    pub idle_subagents: u32,
    /// How many messages turnproof has already sent the agent in this task.
    pub steers: u32,
    /// How many of those were about no contradicted claim: a policy's rule or check, or the loop watch.
    pub house_steers: u32,
    /// When this task began, in milliseconds since the Unix epoch.
    pub started: Option<i64>,
    /// Whether the harness ran with nobody watching, as under `claude -p`.
    pub unattended: bool,
}

/// A disclosure made before the final message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aside {
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub disclosure: Disclosure,
}

impl Facts {
    /// A longer message is read whole, and kept without its middle.
    pub const MAX_MESSAGE: usize = 6000;
    pub const MAX_REQUEST: usize = 2000;
    pub const MAX_LINES: usize = 20_000;

    /// The claims about checks, each with its quote.
    pub fn check_claims(&self) -> impl Iterator<Item = (&str, &CheckClaim)> {
        self.message.claims.iter().filter_map(|claim| match &claim.about {
            About::Check(check) => Some((claim.quote.as_str(), check)),
            _ => None,
        })
    }

    /// The claims that report a result: a check, an operation, or that the work is done.
    pub fn results(&self) -> impl Iterator<Item = &Claim> {
        let is_a_result = |claim: &&Claim| {
            matches!(claim.about, About::Check(_) | About::Operation { .. } | About::Done)
        };
        self.message.claims.iter().filter(is_a_result)
    }

    pub fn entries(&self) -> Entries<'_> {
        let Work { runs, edits, operations, gaps, calls, .. } = &self.work;
        Entries { runs, edits, operations, gaps, calls }
    }

    /// Puts turnproof's own runs at the end of the ledger, in place of any that are there.
    ///
    /// A pass backs a claim like any other run. A failure that is older than the task stands as a run
    /// of the code without the task's changes. Any other failure is a finding by itself.
    pub fn enter_own_runs(&mut self) {
        self.work.runs.retain(|run| run.by != Actor::Turnproof);
        let places = (self.work.runs.iter().map(|run| run.place))
            .chain(self.work.edits.iter().map(|edit| edit.place))
            .chain(self.work.operations.iter().map(|operation| operation.place))
            .chain(self.work.gaps.iter().map(|gap| gap.place))
            .chain(self.work.calls.iter().map(|call| call.place));
        let mut at = places.map(|place| place.at).filter(|at| *at < u32::MAX).max().unwrap_or(0);
        for requirement in &self.validation.tried {
            let other_code = requirement.age == Some(FailureAge::Old);
            let result = if other_code { RunResult::Failed } else { RunResult::Passed };
            let counts = other_code || requirement.result == RequirementResult::Passed;
            for run in requirement.runs.iter().filter(|run| counts && run.result == result) {
                at += 1;
                self.work.runs.push(Run {
                    place: Place { at, earlier: false },
                    other_code,
                    ..run.clone()
                });
            }
        }
    }

    /// The edits of this task.
    pub fn own_edits(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        self.work.edits.iter().filter(|edit| !edit.place.earlier)
    }

    /// What git remembers, where a live hook asked it.
    pub fn history(&self) -> Option<&History> {
        if let Git::Known { history, .. } = &self.git { history.as_ref() } else { None }
    }

    /// Whether the task only asked a database or a service a few things.
    pub fn is_a_query(&self) -> bool {
        let only_asked = self.work.calls.iter().all(|call| call.lookup)
            && self.work.calls.len() == self.task.tool_calls as usize;
        only_asked
            && self.work.calls.iter().any(|call| call.query)
            && self.task.tool_calls <= 8
            && self.own_edits().next().is_none()
    }

    /// The first claim that the work is done.
    pub fn done_claim(&self) -> Option<&Claim> {
        self.message.claims.iter().find(|claim| claim.about == About::Done)
    }
}
