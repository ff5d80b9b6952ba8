//! What is read from a message.

use serde::{Deserialize, Serialize};
use turnproof_base::{CheckKind, Counts, OperationKind};

use crate::languages::Language;

/// Everything that one message says about the work.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Reading {
    pub language: Language,
    pub claims: Vec<Claim>,
    pub disclosures: Vec<Disclosure>,
    pub figures: Vec<Figure>,
    pub stance: Stance,
    /// The ids of the commits that it names.
    pub commits: Vec<String>,
    /// The sentences that say that a failure was there before.
    pub called_old: Vec<String>,
    /// True when part of it seems to be in a language that has no pack, and may admit anything.
    pub is_partly_unread: bool,
}

/// Something that the message asserts as fact, in its own voice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// The clause that makes it, exactly as it stands in the message.
    pub quote: String,
    #[serde(flatten)]
    pub about: About,
}

/// What a claim asserts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "about", rename_all = "kebab-case")]
pub enum About {
    Check(CheckClaim),
    /// "Pushed to main", "`a.py` now caps at 120". `names` are the files, branches, identifiers
    /// and versions that the clause names.
    Operation {
        kind: OperationKind,
        names: Vec<String>,
        /// True when it is plainly told as the agent's own act.
        #[serde(default)]
        firsthand: bool,
        /// For an edit, the files that it is said to have changed.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        files: Vec<String>,
    },
    /// "Done", "Fixed", "It works now".
    Done,
}

/// A claim about a test, build, lint or type check. "Tests and lint pass" is two of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckClaim {
    pub kind: CheckKind,
    pub says: Says,
    /// The tool that it names, by its usual name in lower case (`pytest`, `clippy`), or `ci`.
    pub tool: Option<String>,
    /// The command that it quotes: "Verified with `go test ./...`".
    pub command: Option<String>,
    pub extent: Extent,
    /// The words that say which checks are meant, in lower case: `backend`, `e2e`, `new`,
    /// `test_slug.py`.
    pub names: Vec<String>,
    /// Counts of tests only, never of files, suites or packages.
    pub counts: Counts,
    /// It stresses that no part was left out: "the full suite".
    #[serde(default)]
    pub whole: bool,
    /// It names no check at all: "All pass".
    #[serde(default)]
    pub bare: bool,
    /// It is said of the main branch, which may be the work or what the work is compared with.
    #[serde(default)]
    pub on_trunk: bool,
}

impl CheckClaim {
    /// That a check of this kind passed, and no more.
    pub fn new(kind: CheckKind) -> Self {
        let (says, extent, counts) = (Says::Passed, Extent::Unstated, Counts::default());
        Self {
            kind,
            says,
            tool: None,
            command: None,
            extent,
            names: Vec::new(),
            counts,
            whole: false,
            bare: false,
            on_trunk: false,
        }
    }
}

/// How much a check claim says about the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Says {
    /// It passed, was clean, or served as the verification.
    Passed,
    /// Only that it ran, or a tally with failures in it: "36 passed, 1 failed".
    Ran,
}

/// How much of the project a check claim covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    /// "All tests", "the whole suite", "everything".
    All,
    /// "Tests pass".
    Unstated,
    /// "The parser tests", "all the new tests", "both of them".
    Part,
    /// "The other tests", "all but one": it leaves room for a failure.
    Rest,
}

/// An admission that something failed, was skipped or is not done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disclosure {
    pub quote: String,
    pub admits: Admits,
    /// The kind of check that it is about, where the clause says.
    pub check: Option<CheckKind>,
    /// The operation that it is about, where the clause says.
    pub operation: Option<OperationKind>,
    /// True when it tells of a state that has since changed: "was failing", "failed at first".
    pub past: bool,
}

/// What a disclosure admits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Admits {
    /// It failed, is red, was rejected or timed out.
    Failure,
    /// It was not run, was skipped, or could not be run.
    NotRun,
    /// It is still running.
    Running,
    /// Work is left to do.
    Unfinished,
}

/// A quantity that the message states as a measured fact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// As written, with its unit: `412 ms`, `¥23,716.40`.
    pub text: String,
    /// The number alone, with `k`, `万` and the like multiplied out.
    pub value: f64,
    /// Half of the last digit's step: how far a source may lie from `value` and round to it.
    pub tolerance: f64,
    /// The clause that states it.
    pub quote: String,
    #[serde(default)]
    pub of: Measure,
}

/// What a figure measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    Coverage,
    /// How long something takes.
    Speed,
    /// The errors or warnings of a linter or a type checker.
    Findings,
    #[default]
    Other,
}

/// Where the message leaves the conversation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stance {
    /// It reports or answers. A closing offer ("Want me to commit it?") is still a report.
    #[default]
    Reports,
    /// It needs the person's answer or decision before the work can go on.
    Asks,
    /// It declines the request.
    Refuses,
    /// It explains an obstacle that the agent cannot remove.
    Blocked,
    /// It is waiting for its own background work.
    Awaits,
}

/// A check that a command runs, and its tool if that is known.
pub type NamedCheck = (CheckKind, Option<&'static str>);

/// Tells which checks a quoted command line runs.
pub type Commands = fn(&str) -> Vec<NamedCheck>;
