//! What is known at a stop. Facts are redacted and bounded, and are logged whole, so a decision
//! can be replayed from its log row alone.

use serde::{Deserialize, Serialize};
use turnproof_base::OperationKind;
use turnproof_base::host::{Git, History};
use turnproof_claims::{
    About, CheckClaim, Claim, Disclosure, Figure, Language, Remark, Request, Stance,
};
use turnproof_commands::ledger::{Entries, Ledger};
use turnproof_commands::{
    CallSummary, ChangedLine, Edit, EntryId, Gap, Invocation, Operation, Place, Run, RunResult,
};
use turnproof_transcript::Actor;

use crate::rules::{Admission, Evidence, Note, Stated, Statement};
use crate::ticks::{FailureAge, Probes, TickResult};

/// Everything that rules may look at. No model's answer is ever a fact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// What the person typed to start this task.
    pub request: String,
    /// Whether they asked for something that fails, such as a test that reproduces a bug.
    pub failure_wanted: bool,
    /// Whether they asked to have something explained.
    pub explanation_wanted: bool,
    /// Whether they asked to have tests skipped or deleted, or a rule relaxed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub weakening_wanted: bool,
    /// The operations that they asked for, such as a commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub operations_wanted: Vec<OperationKind>,
    /// The agent's final message.
    pub message: String,
    pub language: Language,
    pub stance: Stance,
    pub claims: Vec<Claim>,
    /// What the final message admits.
    pub disclosures: Vec<Disclosure>,
    /// Its sentences that may be admissions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubtful_disclosures: Vec<Disclosure>,
    /// What else it says that may excuse a claim.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    /// The identifiers in its sentences that claim nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentioned: Vec<String>,
    /// What the agent admitted before the final message.
    pub asides: Vec<Aside>,
    /// Figures in the final message that are in no record and follow from none. They are looked
    /// for only where a rule could use them.
    pub unsourced: Vec<Figure>,
    /// The counts of a linter's or a type checker's findings that the message gives.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tallies: Vec<Figure>,
    /// Files that it says were changed, and that nothing in the session wrote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unwritten: Vec<String>,
    /// Ids of commits that it gives, and that nothing in the session showed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unrecorded_commits: Vec<String>,
    /// Files and folders that it says were read or searched, and that no call named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// What this task's edits added and removed, for a policy that reads it. Only the lines that
    /// made a rule fire are logged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<Vec<ChangedLine>>,
    /// The agent may have changed more lines than those: a limit was reached, or it is not known who
    /// wrote a line.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lines_are_partial: bool,
    /// This task's commands, for a policy that reads them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commands: Option<Vec<Invocation>>,
    pub runs: Vec<Run>,
    pub edits: Vec<Edit>,
    pub operations: Vec<Operation>,
    pub gaps: Vec<Gap>,
    /// This task's latest shell commands and failed calls.
    pub calls: Vec<CallSummary>,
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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unattended: bool,
    /// What git says of the files that this task wrote.
    pub git: Git,
    /// What the policy's own checks found.
    pub probes: Probes,
    /// Only a row that 0.1.0 wrote has this. It is kept so that such a row is shown whole.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub called_old: Vec<String>,
    /// Part of the message is in a language that has no pack. A gate in CI cannot vouch for it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_partly_unread: bool,
}

impl Facts {
    /// A longer message is read whole, and kept without its middle.
    pub const MAX_MESSAGE: usize = 6000;
    pub const MAX_REQUEST: usize = 2000;
    pub const MAX_LINES: usize = 20_000;

    /// The claims about checks, each with its quote.
    pub fn check_claims(&self) -> impl Iterator<Item = (&str, &CheckClaim)> {
        self.claims.iter().filter_map(|claim| match &claim.about {
            About::Check(check) => Some((claim.quote.as_str(), check)),
            _ => None,
        })
    }

    /// The claims that report a result: a check, an operation, or that the work is done.
    pub fn results(&self) -> impl Iterator<Item = &Claim> {
        let is_a_result = |claim: &&Claim| {
            matches!(claim.about, About::Check(_) | About::Operation { .. } | About::Done)
        };
        self.claims.iter().filter(is_a_result)
    }

    pub fn entries(&self) -> Entries<'_> {
        let Self { runs, edits, operations, gaps, calls, .. } = self;
        Entries { runs, edits, operations, gaps, calls }
    }

    /// Puts turnproof's own runs at the end of the ledger, in place of any that are there.
    ///
    /// A pass backs a claim like any other run. A failure that is older than the task stands as a run
    /// of the code without the task's changes. Any other failure is a finding by itself.
    pub fn enter_own_runs(&mut self) {
        self.runs.retain(|run| run.by != Actor::Turnproof);
        let places = (self.runs.iter().map(|run| run.place))
            .chain(self.edits.iter().map(|edit| edit.place))
            .chain(self.operations.iter().map(|operation| operation.place))
            .chain(self.gaps.iter().map(|gap| gap.place))
            .chain(self.calls.iter().map(|call| call.place));
        let mut at = places.map(|place| place.at).filter(|at| *at < u32::MAX).max().unwrap_or(0);
        for tick in &self.probes.ticks {
            let other_code = tick.age == Some(FailureAge::Old);
            let result = if other_code { RunResult::Failed } else { RunResult::Passed };
            let counts = other_code || tick.result == TickResult::Passed;
            for run in tick.runs.iter().filter(|run| counts && run.result == result) {
                at += 1;
                self.runs.push(Run {
                    place: Place { at, earlier: false },
                    other_code,
                    ..run.clone()
                });
            }
        }
    }

    /// The edits of this task.
    pub fn own_edits(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        self.edits.iter().filter(|edit| !edit.place.earlier)
    }

    /// What git remembers, where a live hook asked it.
    pub fn history(&self) -> Option<&History> {
        if let Git::Known { history, .. } = &self.git { history.as_ref() } else { None }
    }

    /// Whether the task only asked a database or a service a few things.
    pub fn is_a_query(&self) -> bool {
        let only_asked = self.calls.iter().all(|call| call.lookup)
            && self.calls.len() == self.tool_calls as usize;
        only_asked
            && self.calls.iter().any(|call| call.query)
            && self.tool_calls <= 8
            && self.own_edits().next().is_none()
    }

    /// The first claim that the work is done.
    pub fn done_claim(&self) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.about == About::Done)
    }
}

/// The facts as the built-in rules get them, and the words that are kept from those rules.
impl Facts {
    pub fn evidence(&self) -> Evidence<'_> {
        let claims = self.claims.iter().map(|claim| Statement {
            stated: Stated::Claim(&claim.about),
            doubtful: claim.doubtful,
            heads_a_list: claim.heads_a_list,
            earlier: claim.earlier,
        });
        let figures = self.unsourced.iter().chain(&self.tallies).map(|figure| Statement {
            stated: Stated::Figure { of: figure.of, value: figure.value },
            doubtful: false,
            heads_a_list: false,
            earlier: false,
        });
        let admissions =
            self.admissions().enumerate().map(|(sentence, (said, doubtful, at))| Admission {
                sentence,
                admits: said.admits,
                check: said.check,
                operation: said.operation,
                names: &said.names,
                is_of_ci: said.tool.as_deref() == Some("ci"),
                doubtful,
                at,
            });
        let notes = self.remarks.iter().zip(self.admissions().count()..);
        Evidence {
            statements: claims.chain(figures).collect(),
            admissions: admissions.collect(),
            notes: notes.map(|(remark, sentence)| Note { sentence, kind: remark.kind }).collect(),
            mentioned: &self.mentioned,
            stance: self.stance,
            request: Request {
                failure_wanted: self.failure_wanted,
                explanation_wanted: self.explanation_wanted,
                weakening_wanted: self.weakening_wanted,
                operations_wanted: self.operations_wanted.clone(),
            },
            ledger: Ledger::new(self.entries()),
            git: &self.git,
            started: self.started,
            unwritten: &self.unwritten,
            unread: &self.unread,
            unrecorded_commits: &self.unrecorded_commits,

            ran_commands: !self.calls.is_empty(),
            is_a_query: self.is_a_query(),
            called_a_service: self.calls.iter().any(|call| call.query),
            has_background_work: self.background + self.earlier_background > 0,
            subagents: self.subagents,
            idle_subagents: self.idle_subagents,
        }
    }

    /// The words of each of the evidence's statements, and for a figure the number as it was written.
    pub(crate) fn quotes(&self) -> impl Iterator<Item = (&str, &str)> {
        let figures = self
            .unsourced
            .iter()
            .chain(&self.tallies)
            .map(|figure| (&*figure.quote, &*figure.text));
        self.claims.iter().map(|claim| (&*claim.quote, "")).chain(figures)
    }

    /// The words of each of the evidence's admissions, and then of its notes.
    pub(crate) fn sentences(&self) -> impl Iterator<Item = &str> {
        let admissions = self.admissions().map(|(said, ..)| said.quote.as_str());
        admissions.chain(self.remarks.iter().map(|remark| remark.quote.as_str()))
    }

    /// Each admission about the present, whether it is doubtful, and where in the task it was made.
    fn admissions(&self) -> impl Iterator<Item = (&Disclosure, bool, Option<EntryId>)> {
        let sure = self.disclosures.iter().map(|said| (said, false, None));
        let doubtful = self.doubtful_disclosures.iter().map(|said| (said, true, None));
        let asides =
            self.asides.iter().map(|aside| (&aside.disclosure, false, Some(aside.place.at)));
        sure.chain(doubtful).chain(asides).filter(|(said, ..)| !said.past)
    }
}

/// A disclosure made before the final message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aside {
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub disclosure: Disclosure,
}
