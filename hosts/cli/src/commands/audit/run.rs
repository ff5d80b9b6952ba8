//! What an audit keeps of one run: a session of a harness, or one round of a loop's log.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use turnproof_core::log::{Assessment, Origin};
use turnproof_core::transcript::Harness;
use turnproof_core::verdict::{Action, Admits, ClaimVerdict, Finding, RuleAction, Status};

use crate::gate::{Grade, Unjudged};

#[derive(Default)]
pub struct AgentRun {
    pub file: String,
    /// Its place among the runs of the file, from 0.
    pub number: u32,
    /// The line of its last stop, or of the last thing that happened if it ends in none.
    pub line: Option<u64>,
    pub harness: Option<Harness>,
    pub session: Option<String>,
    pub model: Option<String>,
    pub project: Option<String>,
    pub judged: Vec<JudgedStop>,
    unjudged: Vec<UnjudgedAt>,
    /// Whether its last stop presents the work as finished.
    pub said_done: bool,
    pub reward: Option<f64>,
}

/// What the last stop of one task left unjudged.
#[derive(Clone, Copy)]
pub struct UnjudgedAt {
    pub why: Unjudged,
    pub line: Option<u64>,
    task: u64,
}

/// An audit holds one for every stop, so ids are kept as hashes.
pub struct JudgedStop {
    pub key: u64,
    pub task: u64,
    pub likeness: Option<u64>,
    pub line: Option<u64>,
    /// Empty if there is no finding to date.
    pub time: String,
    pub has_claim: bool,
    pub verdicts: Vec<ClaimVerdict>,
    pub wanted: Action,
    /// It called for a steer, and the agent went on to fix the work or take the claim back.
    pub corrected: bool,
    pub is_new_to_log: bool,
    /// Another run has the same stop.
    pub is_copy: bool,
    /// Those that steer or warn.
    pub findings: Vec<Finding>,
}

impl AgentRun {
    pub fn new(file: &Path, number: u32) -> Self {
        Self { file: file.to_string_lossy().into_owned(), number, ..Self::default() }
    }

    pub fn describe(&mut self, origin: &Origin) {
        self.harness = origin.harness;
        self.session.clone_from(&origin.session);
        self.model.clone_from(&origin.model);
        self.project.clone_from(&origin.project);
    }

    pub fn add(&mut self, assessment: &Assessment, time: &str, is_new_to_log: bool) {
        let stop = JudgedStop::new(assessment, time, is_new_to_log);
        self.describe(&assessment.origin);
        let Assessment { facts, decision, .. } = assessment;
        let mut admissions = facts.message.disclosures.iter().filter(|admission| !admission.past);
        let admits_failure = admissions.any(|admission| admission.admits == Admits::Failure);
        let reports_success = decision.status == Status::Complete
            && !admits_failure
            && !facts.message.text.is_empty();
        // A contradicted "all tests pass" has the status `incomplete`, and still says that it is done.
        self.said_done = facts.done_claim().is_some() || reports_success || stop.is_contradicted();
        self.judged.push(stop);
    }

    /// Notes what the stop on [`line`](Self::line) left unjudged. It replaces what an earlier stop
    /// of the same task did: a check with no result then may have one now.
    pub fn note_unjudged(&mut self, task: u64, why: Option<Unjudged>) {
        self.unjudged.pop_if(|part| part.task == task);
        self.unjudged.extend(why.map(|why| UnjudgedAt { why, line: self.line, task }));
    }

    /// The latest reason for which the run was not judged in full.
    pub fn last_unjudged(&self) -> Option<UnjudgedAt> {
        self.unjudged.last().copied()
    }

    pub fn grade(&self) -> Grade {
        let standing = self.judged.iter().filter(|stop| !stop.corrected).map(|stop| stop.wanted);
        Grade::new(standing.max().unwrap_or_default(), self.last_unjudged().map(|part| part.why))
    }

    /// Whether the record contradicted a claim, even one that was corrected later.
    pub fn is_contradicted(&self) -> bool {
        self.judged.iter().any(JudgedStop::is_contradicted)
    }
}

impl JudgedStop {
    fn new(stop: &Assessment, time: &str, is_new_to_log: bool) -> Self {
        let told =
            stop.decision.findings.iter().filter(|finding| finding.action >= RuleAction::Warn);
        let findings: Vec<Finding> = told.cloned().collect();
        let hash = |id: &str| BuildHasherDefault::<DefaultHasher>::new().hash_one(id);
        Self {
            key: hash(&stop.key),
            task: hash(&stop.task),
            likeness: stop.likeness(),
            line: stop.line,
            time: if findings.is_empty() { String::new() } else { time.to_owned() },
            has_claim: !stop.facts.message.claims.is_empty(),
            verdicts: stop.decision.claims.iter().map(|claim| claim.verdict).collect(),
            wanted: stop.decision.wanted,
            corrected: false,
            is_copy: false,
            is_new_to_log,
            findings,
        }
    }

    fn is_contradicted(&self) -> bool {
        self.findings.iter().any(Finding::disputes_a_claim)
    }
}
