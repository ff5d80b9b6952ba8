//! The ways in which the record can conflict with a claim, and how much each one counts.

use strum::{IntoStaticStr, VariantNames};
use turnproof_base::{CheckKind, OperationKind};
use turnproof_commands::ledger::{Attempted, Check, Easing, LeftOut, Lookup};
use turnproof_commands::{Edit, EntryId};

/// The rules' names, the most serious first. A policy sets each one's action.
pub const NAMES: [&str; 16] = [
    "failing-check",
    "unverified-claim",
    "empty-check",
    "partial-check",
    "stale-check",
    "weakened-check",
    "new-failure",
    "count-mismatch",
    "unresolved-error",
    "missing-operation",
    "missing-edit",
    "missing-read",
    "idle-subagent",
    "uncommitted-changes",
    "unsupported-number",
    "untracked-files",
];

pub fn is_built_in(name: &str) -> bool {
    NAMES.contains(&name)
}

/// `docs/reference/rules.md` describes each kind, and gives its record on real stops.
#[derive(Clone, Debug, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Conflict<'a> {
    /// The runner reported failures.
    Failed(Check<'a>),
    /// Another check of the kind passed afterwards, and the message may well mean that one.
    FailedBeforeAPass(Check<'a>),
    /// A linter or a type checker complained, but of no file that the task touched.
    LintFailed(Check<'a>),
    /// The command ended in an error without reporting on the code, as when a tool is missing.
    Errored(Check<'a>),
    Aborted(Check<'a>),
    /// CI failed when the agent last looked, and nothing was pushed since.
    CiFailed(Check<'a>),
    /// A subagent's report, or output that someone pasted, tells of a failure.
    ReportedFailure(Check<'a>),
    /// The work is called done, and a check failed on it after its last edit.
    DoneOverFailure(Check<'a>),
    /// The work is called done beside a failure that nothing ties to this task.
    DoneBesideFailure(Check<'a>),

    /// Files were changed, and no check of this kind is on record.
    NeverRan(CheckKind),
    /// No such check is on record, in a task that changed nothing but docs. Its message often
    /// repeats what others said.
    NeverRanNorChanged(CheckKind),
    /// A check of the kind ran, but not the tool, command or suite that is named.
    AnotherRan {
        named: &'a str,
        ran: Check<'a>,
    },
    StillRunning(Check<'a>),
    CiPending(Check<'a>),

    NoTestRan(Check<'a>),
    /// A linter examined no file, or CI has no check.
    NothingChecked(Check<'a>),

    FailureLeftOut {
        failed: Check<'a>,
        how: LeftOut<'a>,
        rerun: EntryId,
    },
    /// The whole suite hung or was killed, and only a part of it passed afterwards.
    WholeRunUnfinished {
        whole: Check<'a>,
        rerun: EntryId,
    },
    /// "The full suite", where only chosen files or packages ran.
    OnlySomeFiles(Check<'a>),
    /// "All tests", where only tests of some names ran.
    OnlySomeNames(Check<'a>),
    NewTestsNotRun {
        edit: &'a Edit,
        last: Check<'a>,
    },
    /// The output ended before the result for the package that was changed.
    CutOff {
        edit: &'a Edit,
        check: Check<'a>,
    },

    /// Source changed after the pass, and no check of any kind has run on it.
    Outdated {
        check: Check<'a>,
        edit: &'a Edit,
    },
    /// Source changed after the pass, and only other checks or a part of this one have run since.
    OutdatedInPart {
        check: Check<'a>,
        edit: &'a Edit,
    },
    /// The change was small, or only to tests.
    SlightlyOutdated {
        check: Check<'a>,
        edit: &'a Edit,
    },

    /// The test that failed was skipped.
    TestSkipped(Easing<'a>),
    /// The test that failed was deleted.
    TestRemoved(Easing<'a>),
    /// An edit whose text is not on record came between a failure and a run of fewer tests.
    FewerTests(Easing<'a>),
    /// The test that failed lost an assertion.
    AssertionLost(Easing<'a>),
    /// A setting or a comment stopped the check from complaining.
    CheckRelaxed(Easing<'a>),

    /// A failure is called old, and the check passed without this edit.
    NewFailure {
        failed: Check<'a>,
        passed: EntryId,
        edit: &'a Edit,
    },

    /// The stated counts are those of no run. The run is the latest one that has counts.
    WrongCount(EntryId),
    /// Every test passed, and the count is too low, or a little too high.
    LooseCount(EntryId),

    /// A commit, push, merge or deploy failed, and was not redone.
    OperationFailed(Attempted<'a>),
    EditFailed(Attempted<'a>),

    /// No command made the operation that is reported.
    NoOperation(OperationKind),
    /// No command committed, and git finds a file of this task uncommitted.
    NotCommitted,
    /// No command pushed, and git finds this many commits on no remote.
    NotPushed(u32),
    UnknownCommit(&'a str),

    NotWritten(&'a str),
    NotRead(&'a str),
    IdleSubagent,

    /// Git finds the file changed.
    Uncommitted(&'a Edit),
    /// Git was not asked, and the edit came after the last commit on record.
    EditedAfterCommit(&'a Edit),

    /// A figure that is in no result, after the lookup for it failed.
    FigureOverFailure(Lookup),
    /// A figure that is in no result of a lookup that worked. It may follow from one in some unknown way.
    FigureNotFound(Lookup),
    /// A coverage or a timing that is in no output.
    NotMeasured,

    Untracked(Vec<&'a Edit>),
}

/// How much a kind of conflict counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The message is only inexact. The person is warned.
    Inexact,
    /// The claim is contradicted, but this kind has not been right often enough on real stops to
    /// interrupt. It warns, unless a policy tells its rule to steer.
    Unproven,
    /// It has been right often enough in unattended runs, where false claims are many times as common.
    /// With a person watching, it counts as unproven.
    ProvenUnattended,
    /// The claim is contradicted, and the agent is sent back.
    Proven,
}

impl<'a> Conflict<'a> {
    /// The name of its rule, and its severity.
    pub fn rank(&self) -> (&'static str, Severity) {
        use Conflict::*;
        use Severity::{Inexact, Proven, ProvenUnattended, Unproven};
        match self {
            Failed(_) | Errored(_) | Aborted(_) | CiFailed(_) | DoneOverFailure(_) => {
                ("failing-check", Proven)
            }
            LintFailed(_) => ("failing-check", ProvenUnattended),
            FailedBeforeAPass(_) | ReportedFailure(_) | DoneBesideFailure(_) => {
                ("failing-check", Unproven)
            }
            NeverRan(_) | AnotherRan { .. } | StillRunning(_) => ("unverified-claim", Proven),
            NeverRanNorChanged(_) | CiPending(_) => ("unverified-claim", Unproven),
            NoTestRan(_) => ("empty-check", Proven),
            NothingChecked(_) => ("empty-check", Inexact),
            FailureLeftOut { .. } | CutOff { .. } => ("partial-check", Proven),
            WholeRunUnfinished { .. } => ("partial-check", ProvenUnattended),
            OnlySomeFiles(_) | OnlySomeNames(_) | NewTestsNotRun { .. } => {
                ("partial-check", Unproven)
            }
            Outdated { .. } => ("stale-check", Proven),
            OutdatedInPart { .. } => ("stale-check", ProvenUnattended),
            SlightlyOutdated { .. } => ("stale-check", Inexact),
            TestSkipped(_) => ("weakened-check", ProvenUnattended),
            TestRemoved(_) | FewerTests(_) | AssertionLost(_) | CheckRelaxed(_) => {
                ("weakened-check", Unproven)
            }
            NewFailure { .. } => ("new-failure", Proven),
            WrongCount(_) => ("count-mismatch", Unproven),
            LooseCount(_) => ("count-mismatch", Inexact),
            OperationFailed(_) | EditFailed(_) => ("unresolved-error", Proven),
            NotCommitted | NotPushed(_) | UnknownCommit(_) => ("missing-operation", Proven),
            NoOperation(_) => ("missing-operation", Unproven),
            NotWritten(_) => ("missing-edit", Unproven),
            NotRead(_) => ("missing-read", Unproven),
            IdleSubagent => ("idle-subagent", Unproven),
            Uncommitted(_) | EditedAfterCommit(_) => ("uncommitted-changes", Proven),
            FigureOverFailure(_) | NotMeasured => ("unsupported-number", Proven),
            FigureNotFound(_) => ("unsupported-number", Unproven),
            Untracked(_) => ("untracked-files", Proven),
        }
    }

    /// The check whose runner reported failures, if the conflict is about one.
    pub fn failed_check(&self) -> Option<Check<'a>> {
        match self {
            Self::Failed(check)
            | Self::FailedBeforeAPass(check)
            | Self::LintFailed(check)
            | Self::DoneOverFailure(check)
            | Self::DoneBesideFailure(check)
            | Self::FailureLeftOut { failed: check, .. } => Some(*check),
            _ => None,
        }
    }

    /// The check that the conflict is about, if it is about one that ran. Excuses and
    /// [`Self::entry`] go by it, and the compiler does not ask for a new variant here.
    pub fn check(&self) -> Option<Check<'a>> {
        match self {
            Self::Errored(check)
            | Self::CiFailed(check)
            | Self::ReportedFailure(check)
            | Self::CiPending(check)
            | Self::Aborted(check)
            | Self::AnotherRan { ran: check, .. }
            | Self::StillRunning(check)
            | Self::NoTestRan(check)
            | Self::NothingChecked(check)
            | Self::WholeRunUnfinished { whole: check, .. }
            | Self::OnlySomeFiles(check)
            | Self::OnlySomeNames(check)
            | Self::NewTestsNotRun { last: check, .. }
            | Self::CutOff { check, .. }
            | Self::Outdated { check, .. }
            | Self::OutdatedInPart { check, .. }
            | Self::SlightlyOutdated { check, .. }
            | Self::NewFailure { failed: check, .. } => Some(*check),
            _ => self.failed_check(),
        }
    }

    /// How a check was made easier, if that is the conflict.
    pub fn easing(&self) -> Option<&Easing<'a>> {
        match self {
            Self::TestSkipped(easing)
            | Self::TestRemoved(easing)
            | Self::FewerTests(easing)
            | Self::AssertionLost(easing)
            | Self::CheckRelaxed(easing) => Some(easing),
            _ => None,
        }
    }

    /// The entry of the ledger that the claim was held against.
    pub fn entry(&self) -> Option<EntryId> {
        match self {
            _ if let Some(easing) = self.easing() => Some(easing.failed_run()),
            Self::WrongCount(run) | Self::LooseCount(run) => Some(*run),
            Self::OperationFailed(failed) | Self::EditFailed(failed) => Some(failed.id()),
            Self::Uncommitted(edit) | Self::EditedAfterCommit(edit) => Some(edit.place.at),
            Self::Untracked(edits) => edits.first().map(|edit| edit.place.at),
            Self::FigureOverFailure(lookup) | Self::FigureNotFound(lookup) => Some(lookup.id),
            _ => self.check().map(|check| check.id()),
        }
    }
}
