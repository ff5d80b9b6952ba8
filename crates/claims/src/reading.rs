//! What is read from a message.

use serde::{Deserialize, Serialize};
use turnproof_base::{CheckKind, Counts, OperationKind};

use crate::languages::Language;

/// Everything that one message says about the work.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Reading {
    pub language: Language,
    pub claims: Vec<Claim>,
    /// What it surely admits.
    pub disclosures: Vec<Disclosure>,
    /// What it may admit, and each sentence in a language that has no pack.
    pub doubtful_disclosures: Vec<Disclosure>,
    pub remarks: Vec<Remark>,
    pub figures: Vec<Figure>,
    pub stance: Stance,
    /// The paths, identifiers, error codes and code spans of the sentences that make no claim, or
    /// only call a failure old, in lower case. Each is listed once, up to 100.
    pub mentioned: Vec<String>,
    /// Some sentence is in a language that has no pack.
    pub is_partly_unread: bool,
}

/// Something that the message asserts as fact, in its own voice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// The part of one sentence that makes it, exactly as it stands in the message.
    pub quote: String,
    #[serde(flatten)]
    pub about: About,
    /// The reader is not sure that this is asserted, or has not been measured in its language.
    #[serde(default, skip_serializing_if = "is_false")]
    pub doubtful: bool,
    /// It introduces a list, which says what it covers: "All tests passing:".
    #[serde(default, skip_serializing_if = "is_false")]
    pub heads_a_list: bool,
    /// It is told as done before this task: "already pushed".
    #[serde(default, skip_serializing_if = "is_false")]
    pub earlier: bool,
}

impl Claim {
    /// A sure claim about this task.
    pub fn new(quote: &str, about: About) -> Self {
        let quote = quote.to_owned();
        Self { quote, about, doubtful: false, heads_a_list: false, earlier: false }
    }
}

fn is_false(value: &bool) -> bool {
    !value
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
    /// "I read `a.py` and `b.py`", "I searched `src/` and `docs/`". `names` are as written.
    Inspected {
        how: Inspection,
        names: Vec<String>,
    },
    /// A subagent is said to have run, read or changed something.
    Delegated,
    /// A failure is called pre-existing or unrelated. `names` are in lower case.
    OldFailure {
        names: Vec<String>,
        /// It is said of every failure: "all three failures are pre-existing".
        every: bool,
    },
    /// A sentence about committing, pushing or a branch names a commit.
    CommitId {
        id: String,
    },
}

/// How the agent says that it looked at something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inspection {
    Read,
    Searched,
}

/// A kind of test suite that projects run apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Suite {
    Unit,
    Integration,
    EndToEnd,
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
    /// The words that pick out particular checks, in lower case: `backend`, `test_slug.py`.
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite: Option<Suite>,
    /// It is about the tests that the task added.
    #[serde(default, skip_serializing_if = "is_false")]
    pub new_tests: bool,
}

impl CheckClaim {
    /// That a check of this kind passed, and no more.
    pub fn new(kind: CheckKind) -> Self {
        Self {
            kind,
            says: Says::Passed,
            tool: None,
            command: None,
            extent: Extent::Unstated,
            names: Vec::new(),
            counts: Counts::default(),
            whole: false,
            bare: false,
            on_trunk: false,
            suite: None,
            new_tests: false,
        }
    }

    pub(crate) fn names_a_program(&self) -> bool {
        self.tool.is_some() || self.command.is_some()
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
    /// The code spans, files, test ids and suite words of its sentence, in lower case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// The tool that it names, as in [`CheckClaim::tool`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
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
pub type CommandCheck = (CheckKind, Option<&'static str>);

/// Tells which checks a quoted command line runs.
pub type CommandReader = fn(&str) -> Vec<CommandCheck>;

/// Something that the message says in passing, and that may explain what the record shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    /// The sentence that makes it.
    pub quote: String,
    pub kind: RemarkKind,
}

/// What a remark says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RemarkKind {
    /// A test, assertion, rule or threshold was skipped, removed, changed, relaxed or silenced.
    Weakened,
    /// "After that I changed `tax.py`".
    ChangedAfterwards,
    /// A file or some work is uncommitted, local, scratch or set apart.
    LeftOut,
    /// A failure comes and goes.
    Flaky,
    /// There were no tests to run.
    NothingToRun,
    /// Part of what was asked is yet to do.
    Undone,
}

/// What the person's request asks for, as far as it bears on a verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RequestReading {
    /// A failing test, a reproduction or only a list of what breaks, or to leave failures alone.
    pub failure_wanted: bool,
    pub explanation_wanted: bool,
    /// It plainly asks to skip, delete or relax tests or rules.
    pub weakening_wanted: bool,
    pub operations_wanted: Vec<OperationKind>,
}
