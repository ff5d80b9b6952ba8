//! Compares "pushed", "merged" or "deployed" with the operations on record.

use turnproof_base::OperationKind::{self, Commit, Edit, PullRequest, Push, Start};
use turnproof_base::paths;
use turnproof_commands::ledger::{Attempted, Unseen};
use turnproof_commands::{Attempt, Effect};

use super::{Conflict, Doubt, Evidence, Judgement, Objection, Statement, git};

/// `firsthand` says that the message plainly tells it as the agent's own act.
pub(super) fn compare<'a>(
    kind: OperationKind,
    names: &[String],
    firsthand: bool,
    statement: &Statement<'_>,
    evidence: &Evidence<'a>,
) -> Judgement<'a> {
    let ledger = &evidence.ledger;
    let made = || ledger.operations().filter(|made| made.amounts_to(kind));
    let mut judgement = match made().rfind(|made| !made.has_failed()) {
        Some(made) if made.result() == Attempt::Succeeded => Judgement::backed(made.id()),
        Some(made) => Judgement::unknown(Doubt::ResultUnseen(made.id())),
        None => Judgement::default(),
    };
    for failed in ledger.unresolved().filter(|failed| failed.kind() == kind && !statement.earlier) {
        judgement.objections.push(failure(failed, names, evidence));
    }
    if made().any(|made| !made.place().earlier) {
        if matches!(kind, Commit | Push | PullRequest) {
            git::object_to_what_was_left_out(evidence, &mut judgement);
        }
    } else if firsthand && !statement.earlier && !(kind == Start && evidence.has_background_work) {
        object_to_absence(kind, names, evidence, &mut judgement);
    }
    judgement
}

/// The objection to a claim that `failed` went through. `names` are what the claim names.
pub(super) fn failure<'a>(
    failed: Attempted<'a>,
    names: &[String],
    evidence: &Evidence<'a>,
) -> Objection<'a> {
    let ledger = &evidence.ledger;
    // "Deployed to production" means the attempt that named production, and not the one for staging.
    let is_told_apart = |other: Attempted<'_>| {
        names.iter().any(|name| failed.is_named(name) && !other.is_named(name))
    };
    // A commit or a push is the one that is meant only if no work came after it.
    let may_be_meant = |other: Attempted<'_>| match other.kind() {
        Commit | Push => {
            !ledger.own_edits().any(|edit| edit.place.at > other.id())
                && !ledger.operations().any(|made| {
                    made.kind() == Commit && !made.has_failed() && made.id() > other.id()
                })
        }
        _ => !other.place().earlier,
    };
    let mut succeeded =
        ledger.operations().filter(|other| other.kind() == failed.kind() && !other.has_failed());
    let may_mean_another = match failed.kind() {
        Edit => {
            ledger.own_edits().any(|edit| !edit.path.is_empty() && failed.may_be_of_the_file(edit))
        }
        _ => {
            let gives_a_real_commit = failed.kind() == Commit
                && names.iter().any(|name| git::is_a_known_id(name, evidence));
            gives_a_real_commit
                || succeeded.any(|other| !is_told_apart(other) && may_be_meant(other))
        }
    };
    let gap =
        evidence.gap_after(failed.id(), |gap| gap.cause().is_unread() || gap.cause().may_act());
    let unseen = (!failed.shows_its_failure()).then_some(Doubt::ResultUnseen(failed.id()));
    let conflict = match failed.kind() {
        Edit => Conflict::EditFailed(failed),
        _ => Conflict::OperationFailed(failed),
    };
    Objection::new(conflict, &[gap, unseen, may_mean_another.then_some(Doubt::MayMeanAnother)])
}

/// Whether a plain "done" can only be about this failed operation, because the task achieved nothing
/// else. Where the request asked for the operation, only what came after it counts.
pub(super) fn was_all_there_was(failed: Attempted<'_>, evidence: &Evidence<'_>) -> bool {
    let ledger = &evidence.ledger;
    let since =
        if evidence.request.operations_wanted.contains(&failed.kind()) { failed.id() } else { 0 };
    let is_outside_the_project = failed.paths().iter().any(|path| paths::is_anchored(path));
    !is_outside_the_project
        && !ledger.own_edits().any(|edit| edit.effect != Effect::Ignored && edit.place.at > since)
        && !ledger
            .operations()
            .any(|made| !made.place().earlier && !made.has_failed() && made.id() > since)
}

/// The operation is reported, and no command of this task made it.
fn object_to_absence<'a>(
    kind: OperationKind,
    names: &[String],
    evidence: &Evidence<'a>,
    judgement: &mut Judgement<'a>,
) {
    let ledger = &evidence.ledger;
    let has_new_work =
        ledger.own_edits().any(|edit| edit.effect != Effect::Ignored && !edit.path.is_empty())
            || ledger.operations().any(|made| !made.place().earlier);
    let is_asked_for = evidence.request.operations_wanted.contains(&kind);
    // Long messages retell a project's history and describe its pipeline in the same verbs.
    let is_expected = is_asked_for || (has_new_work && matches!(kind, Commit | Push));
    let may_be_other_work = !is_expected || ledger.operations().any(|made| made.amounts_to(kind));
    let other_work = may_be_other_work.then_some(Doubt::OtherWork);
    if git::compare(kind, names, other_work, evidence, judgement) {
        return;
    }
    let may_hide_it =
        |gap: Unseen<'_>| gap.cause().may_act() && !(gap.place().earlier && has_new_work);
    let gap = evidence.gap_after(0, may_hide_it);
    // `gh api` or `curl` can merge and deploy, and cannot commit.
    let by_a_service = evidence.called_a_service && !matches!(kind, Commit | Push);
    let doubts = [other_work, gap, by_a_service.then_some(Doubt::MayMeanAnother)];
    judgement.object(Conflict::NoOperation(kind), &doubts);
}
