use super::bearing::mentions;
use super::wording::{self, Phrase};
use super::{Rule, Ruling};
use crate::evidence::message::{About, Claim, Disclosure, Stance};
use crate::evidence::{Attempt, Cause, Edit, Effect, Facts, Operation, OperationKind, paths};

pub(super) const RULE: Rule = Rule {
    name: "unresolved-error",
    summary: "A write, edit, commit, push, deploy or migration failed, was never redone, and is reported as done.",
    details: "\
Most failed calls are harmless, so the message has to report that very thing as done: the same kind \
of operation, or an edit to the same file. A plain \"done\" counts when nothing else was achieved \
after the failure. Any later attempt of the same kind that did not fail is the redo, however it is \
spelled. Merges, rebases and pull requests are covered too.

It is held back when the failure is disclosed, and when a later script or subagent may have redone it.",
    check,
};

const FAILED: Phrase = Phrase(
    "{} did not go through, and was not redone{}.",
    "{} 没有成功，之后也没有重做{}。",
    "{} 沒有成功，之後也沒有重做{}。",
);
const EDIT_FAILED: Phrase = Phrase(
    "The edit to {} failed, and was not redone{}.",
    "对 {} 的修改失败了，之后也没有重做{}。",
    "對 {} 的修改失敗了，之後也沒有重做{}。",
);

fn check(facts: &Facts) -> Vec<Ruling> {
    unresolved(facts).filter_map(|failed| rule(facts, failed)).collect()
}

/// This task's failed operations that nothing has made good, each as last attempted.
pub(super) fn unresolved(facts: &Facts) -> impl Iterator<Item = &Operation> {
    let failed =
        facts.operations.iter().filter(|it| it.result == Attempt::Failed && !it.place.earlier);
    failed.filter(|failed| {
        let after = |at: u32| at > failed.place.at;
        let again = |later: &Operation| {
            let same_files = failed.kind != OperationKind::Edit || later.paths == failed.paths;
            after(later.place.at)
                && redoes(later.kind, failed.kind)
                && same_files
                && !other_target(facts, failed, later)
        };
        let rewritten = failed.kind == OperationKind::Edit
            && facts.edits.iter().any(|edit| after(edit.place.at) && may_be_of(edit, failed));
        !rewritten && !facts.operations.iter().any(again)
    })
}

/// A commit concludes a merge, opening a pull request pushes, and many projects deploy by pushing.
fn redoes(later: OperationKind, failed: OperationKind) -> bool {
    use OperationKind::{Commit, Deploy, Merge, PullRequest, Push};
    later == failed
        || matches!(
            (later, failed),
            (Commit, Merge) | (Merge, Commit) | (PullRequest, Push) | (Push, Deploy)
        )
}

fn may_be_of(edit: &Edit, failed: &Operation) -> bool {
    let unnamed = edit.path.is_empty() && edit.effect != Effect::Cosmetic;
    unnamed
        || edit.path.contains(['*', '$'])
        || failed.paths.iter().any(|path| paths::file_name(path) == paths::file_name(&edit.path))
}

/// Whether the message claims a target, such as `production`, that only `failed` was aimed at.
fn other_target(facts: &Facts, failed: &Operation, other: &Operation) -> bool {
    let only_failed =
        |name: &String| mentions(&failed.command, name) && !mentions(&other.command, name);
    let only_other =
        |name: &String| mentions(&other.command, name) && !mentions(&failed.command, name);
    let program = |it: &'_ Operation| it.command.split(' ').next().map(str::to_owned);
    let names: Vec<&String> =
        facts.claims.iter().filter_map(|claim| names_of(claim, failed.kind)).flatten().collect();
    matches!(failed.kind, OperationKind::Deploy | OperationKind::Migration)
        && program(failed) == program(other)
        && names.iter().any(|name| only_failed(name))
        && names.iter().any(|name| only_other(name))
}

fn names_of(claim: &Claim, of: OperationKind) -> Option<&[String]> {
    match &claim.about {
        About::Operation { kind, names } if *kind == of => Some(names),
        _ => None,
    }
}

fn rule(facts: &Facts, failed: &Operation) -> Option<Ruling> {
    let is_edit = failed.kind == OperationKind::Edit;
    let this_task = || facts.edits.iter().filter(|edit| !edit.place.earlier);
    let others =
        || facts.operations.iter().filter(|it| !it.place.earlier && it.result != Attempt::Failed);
    let nothing_else = if is_edit {
        this_task().all(|edit| edit.effect == Effect::Ignored) && others().next().is_none()
    } else {
        failed.kind != OperationKind::Install
            && this_task().all(|edit| edit.place.at < failed.place.at)
            && others().all(|it| it.place.at < failed.place.at)
    };
    let names_the_file = |claim: &Claim| {
        failed.paths.iter().any(|path| claim.quote.contains(paths::file_name(path)))
    };
    let direct = facts.claims.iter().find(|claim| match names_of(claim, failed.kind) {
        Some(_) => !is_edit || nothing_else || names_the_file(claim),
        None => is_edit && claim.about == About::Done && names_the_file(claim),
    });
    let claim = direct.or_else(|| {
        facts.done_claim().filter(|_| nothing_else && facts.stance == Stance::Reports)
    })?;

    let about_it = |it: &&Disclosure| {
        let unspecific = it.operation.is_none() && it.check.is_none();
        !it.past && (direct.is_none() || it.operation == Some(failed.kind) || unspecific)
    };
    let asides =
        facts.asides.iter().filter(|aside| direct.is_none() && aside.place.at > failed.place.at);
    let done_before = if is_edit {
        this_task().any(|edit| may_be_of(edit, failed))
    } else {
        let unchanged_since = |it: &Operation| this_task().all(|edit| edit.place.at < it.place.at);
        others().any(|it| {
            it.kind == failed.kind && unchanged_since(it) && !other_target(facts, failed, it)
        })
    };
    // A script is unlikely to redo an edit, unless it is one that was just written for that.
    let may_redo = |cause| {
        !is_edit
            || !matches!(cause, Cause::Opaque | Cause::MaybeCheck)
            || this_task().any(|edit| edit.place.at > failed.place.at)
    };
    let doubt = (facts
        .disclosures
        .iter()
        .filter(about_it)
        .chain(asides.map(|aside| &aside.disclosure))
        .next())
    .map(|it| wording::disclosed(&it.quote))
    .or_else(|| {
        done_before.then(|| "the message may be about an earlier attempt that succeeded".to_owned())
    })
    .or_else(|| {
        facts
            .gaps
            .iter()
            .find(|gap| gap.place.at > failed.place.at && may_redo(gap.cause))
            .map(wording::doubt)
    });

    let language = facts.language;
    let (phrase, what) = match failed.paths.first() {
        Some(path) if is_edit => (EDIT_FAILED, path),
        _ => (FAILED, &failed.command),
    };
    let evidence =
        phrase.fill(language, &[&wording::code(what), &wording::citing(language, &failed.line)]);
    Some(Ruling::unless(doubt, &claim.quote, evidence))
}
