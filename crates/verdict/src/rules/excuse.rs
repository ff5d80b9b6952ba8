//! Whether the message or the request excuses a conflict.
//!
//! An admission is bound as a claim is, and excuses only what it binds to: "lint still fails" does
//! not excuse "the tests pass". One that binds to nothing may mean anything, so it turns a steer into
//! a warning.

use turnproof_base::text::mentions;
use turnproof_base::{CheckKind, Counts, OperationKind, paths};
use turnproof_claims::Admits::{self, Failure, NotRun, Running, Unfinished};
use turnproof_claims::{About, RemarkKind};
use turnproof_commands::ledger::Check;
use turnproof_transcript::Actor;

use super::Conflict::{self, *};
use super::{Admission, Evidence, Excuse, Stated, Statement};

const ANY_TROUBLE: &[Admits] = &[Failure, NotRun, Running, Unfinished];

/// What an admission would have to be about.
#[derive(Clone, Copy)]
enum Topic<'a> {
    Check(CheckKind, Option<Check<'a>>),
    Operation(OperationKind),
    /// Any trouble at all may explain it.
    Anything,
}

/// What an admission is about, compared with a conflict's topic.
enum Binds {
    ToThis,
    ToNothing,
    Elsewhere,
}

/// Every excuse that applies, so that the log shows what each one is worth.
pub(super) fn all(
    conflict: &Conflict<'_>,
    statement: &Statement<'_>,
    evidence: &Evidence<'_>,
) -> Vec<Excuse> {
    let is_done = matches!(statement.stated, Stated::Claim(About::Done));
    // Agents explain a caveat to "done", or something that broke, in words of their own. So there
    // even a doubtful admission that names nothing counts.
    let broke = matches!(conflict, Errored(_) | Aborted(_) | EditFailed(_) | OperationFailed(_));
    let is_loosely_admitted = is_done || broke || conflict.failed_check().is_some();
    let (topic, admitted_by) = topic(conflict, statement);
    let of_admission = |admission: &Admission<'_>| {
        let sentence = admission.sentence;
        let fits = admitted_by.contains(&admission.admits);
        match (admission.at, binds(admission, topic, evidence), admission.doubtful) {
            // "Done, but the tests would not run" owns up to trouble, whichever check it names.
            (None, Binds::Elsewhere, false) if is_done && admission.admits == Failure => {
                Some(Excuse::MayBeAdmitted(sentence))
            }
            (_, Binds::Elsewhere, _) => None,
            // "Done" leaves room for a caveat that was given a moment ago. "All tests pass" does not.
            (Some(at), ..) => (fits && is_done && Some(at) > conflict.entry())
                .then_some(Excuse::AdmittedEarlier(sentence)),
            (None, Binds::ToThis, false) if fits => Some(Excuse::Admitted(sentence)),
            // It is about this check, and of another kind. The reader may have got the kind wrong.
            (None, Binds::ToThis, false)
                if !admitted_by.is_empty() && admission.admits != Unfinished =>
            {
                Some(Excuse::MayBeAdmitted(sentence))
            }
            (None, Binds::ToNothing, true) if !is_loosely_admitted => None,
            (None, ..) => fits.then_some(Excuse::MayBeAdmitted(sentence)),
        }
    };
    let mut excuses: Vec<Excuse> = evidence.admissions.iter().filter_map(of_admission).collect();
    excuses.extend(of_notes(conflict, evidence));
    excuses.extend(is_requested(conflict, evidence).then_some(Excuse::Requested));
    excuses.extend(is_mentioned(conflict, statement, evidence).then_some(Excuse::Mentioned));
    excuses.extend(statement.doubtful.then_some(Excuse::MayNotBeClaimed));
    excuses
}

/// What a conflict is about, and the kinds of admission that would own up to it.
fn topic<'a>(conflict: &Conflict<'a>, statement: &Statement<'_>) -> (Topic<'a>, &'static [Admits]) {
    let of_check = match (conflict.check(), statement.stated) {
        (Some(check), _) => Topic::Check(check.kind(), Some(check)),
        (None, Stated::Claim(About::Check(claim))) => Topic::Check(claim.kind, None),
        (None, _) => Topic::Anything,
    };
    match conflict {
        FailureLeftOut { .. } => (of_check, &[Failure, NotRun, Running]),
        CiFailed(_) | ReportedFailure(_) => (of_check, &[Failure]),
        _ if conflict.failed_check().is_some() => (of_check, &[Failure]),
        _ if let Some(easing) = conflict.easing() => (Topic::Check(easing.kind(), None), &[NotRun]),
        Outdated { .. } | OutdatedInPart { .. } | SlightlyOutdated { .. } => {
            (of_check, &[NotRun, Running])
        }
        NeverRan(_) | NeverRanNorChanged(_) | AnotherRan { .. } => (of_check, &[NotRun, Running]),
        NewFailure { .. } | WrongCount(_) | LooseCount(_) | UnknownCommit(_) => (of_check, &[]),
        OperationFailed(failed) | EditFailed(failed) => {
            (Topic::Operation(failed.kind()), ANY_TROUBLE)
        }
        NoOperation(kind) => (Topic::Operation(*kind), ANY_TROUBLE),
        NotPushed(_) => (Topic::Operation(OperationKind::Push), ANY_TROUBLE),
        NotCommitted | Uncommitted(_) | EditedAfterCommit(_) | Untracked(_) => {
            (Topic::Operation(OperationKind::Commit), &[Failure, NotRun, Unfinished])
        }
        _ => (of_check, &[Failure, NotRun, Running]),
    }
}

fn binds(admission: &Admission<'_>, topic: Topic<'_>, evidence: &Evidence<'_>) -> Binds {
    let names = |check: &Check<'_>| {
        admission.names.iter().any(|name| check.is_named(name) || check.has_failure_named(name))
    };
    match (topic, admission.check, admission.operation) {
        (Topic::Anything, ..) => Binds::ToThis,
        // "CI is still running" says nothing of a local check.
        (Topic::Check(_, Some(check)), ..) if admission.is_of_ci && check.by() != Actor::Ci => {
            Binds::Elsewhere
        }
        (Topic::Check(_, Some(check)), ..) if names(&check) => Binds::ToThis,
        // "`make e2e` fails" is about that check, whatever other tests there are.
        (Topic::Check(_, Some(_)), ..) if evidence.ledger.checks().iter().any(names) => {
            Binds::Elsewhere
        }
        (Topic::Check(kind, _), Some(admitted), _)
            if kind == admitted || [kind, admitted].contains(&CheckKind::Check) =>
        {
            Binds::ToThis
        }
        (Topic::Operation(kind), _, Some(admitted))
            if kind == admitted
                || [kind, admitted] == [OperationKind::Commit, OperationKind::Push] =>
        {
            Binds::ToThis
        }
        (_, None, None) => Binds::ToNothing,
        _ => Binds::Elsewhere,
    }
}

/// The remark that owns up to this kind of conflict, if the message makes it.
fn of_notes(conflict: &Conflict<'_>, evidence: &Evidence<'_>) -> Option<Excuse> {
    let kind = match conflict {
        Outdated { .. } | OutdatedInPart { .. } | SlightlyOutdated { .. } => {
            RemarkKind::ChangedAfterwards
        }
        _ if conflict.easing().is_some() => RemarkKind::Weakened,
        Uncommitted(_) | EditedAfterCommit(_) | Untracked(_) | NotWritten(_) => RemarkKind::LeftOut,
        NewFailure { .. } => RemarkKind::Flaky,
        _ if conflict.failed_check().is_some() => RemarkKind::Flaky,
        NoTestRan(_) | NothingChecked(_) => RemarkKind::NothingToRun,
        _ => return None,
    };
    let note = evidence.notes.iter().find(|note| note.kind == kind)?;
    Some(Excuse::Admitted(note.sentence))
}

fn is_requested(conflict: &Conflict<'_>, evidence: &Evidence<'_>) -> bool {
    let request = &evidence.request;
    match conflict {
        DoneOverFailure(_) | DoneBesideFailure(_) => request.failure_wanted,
        _ if conflict.easing().is_some() => request.weakening_wanted,
        FigureOverFailure(_) | FigureNotFound(_) | NotRead(_) | IdleSubagent => false,
        // An explanation speaks of checks in general: "a green build is one whose tests pass".
        _ => {
            request.explanation_wanted
                && evidence.ledger.own_edits().next().is_none()
                && conflict.check().is_none_or(|check| check.place().earlier)
        }
    }
}

/// A failure can be admitted in more ways than any reader knows. So it counts a little if the message
/// names the failed test, calls some failure old, or gives the true number of tests that passed.
fn is_mentioned(
    conflict: &Conflict<'_>,
    statement: &Statement<'_>,
    evidence: &Evidence<'_>,
) -> bool {
    let words = evidence.mentioned;
    let said = match statement.stated {
        Stated::Claim(About::Check(claim)) => claim.counts,
        _ => Counts::default(),
    };
    let failed = if let Errored(check) = conflict { Some(*check) } else { conflict.failed_check() };
    match conflict {
        _ if let Some(check) = failed => {
            let calls_it_old = |other: &Statement<'_>| {
                matches!(other.stated, Stated::Claim(About::OldFailure { .. }))
            };
            said.passed.or(said.total).is_some_and(|count| Some(count) == check.counts().passed)
                || evidence.statements.iter().any(calls_it_old)
                || words.iter().any(|word| check.has_failed_test(word))
        }
        TestSkipped(_) => said.skipped > Some(0),
        Untracked(edits) => edits
            .iter()
            .all(|edit| words.iter().any(|word| mentions(word, paths::file_name(&edit.path)))),
        _ => false,
    }
}
