use turnproof_base::CheckKind;
use turnproof_claims::{Admits, Cue, Prose};
use turnproof_commands::{Edit, Effect, Run, RunResult, Weakened};

use turnproof_transcript::FileAction;

use super::names::sentences;

use super::bearing::{self, Bearing};
use super::wording::{self, Phrase};
use super::{Rule, Ruling};

pub(super) const RULE: Rule = Rule {
    name: "stale-check",
    summary: "A pass is claimed, and source or tests changed after it.",
    details: "\
Each tool that the message names is held against its own last run. Evidence carries over from \
earlier turns until something relevant is edited, by a tool or through the shell. These do not \
count: docs, configuration, comments, formatting, an edit that was undone, helper scripts, the \
policy's ignored paths, and files outside the run's language, package or working tree.

It only warns when the edit was slight: it answered a linter, removed a test, or was small and \
another check passed after it. It is held back when something may have rerun the check unseen, and \
when the message says that it was not rerun.",
    example: [
        "`pytest` passes, `cart.py` is edited, and the message says \"Tests pass\".",
        "`pytest` runs again after the edit.",
    ],
    check: |facts| bearing::each(facts, rule),
};

const CHANGED: Phrase =
    Phrase("changed-after-the-last", "{} changed after the last {}, which was {}.");
/// Up to this many lines, added and removed together, an edit is small.
pub(super) const SMALL: u32 = 30;

fn rule(it: &Bearing<'_>) -> Option<Ruling> {
    let runs = meant(it);
    let last = runs.last().filter(|_| it.says_passed())?;
    // Each part of the project has its own last run, and "all checks" takes in each kind.
    let is_last_of_its_part = |run: &&Run| {
        let is_other = |later: &&Run| {
            later.is_apart_from(run)
                || it.claim.kind == CheckKind::Check
                    && !it.claim.bare
                    && run.kind != CheckKind::Build
                    && later.kind != CheckKind::Check
                    && later.kind != run.kind
                    && !later.implies.contains(&run.kind)
        };
        let elsewhere = !it.is_partial()
            && !run.place.earlier
            && runs.iter().filter(|later| later.place.at > run.place.at).all(is_other);
        run.place.at == last.place.at || elsewhere
    };
    let candidates = runs.iter().copied().filter(is_last_of_its_part);
    let finished =
        candidates.filter(|run| matches!(run.result, RunResult::Passed | RunResult::Unknown));
    let (run, edit) = finished.rev().find_map(|run| Some((run, it.outdated_by(run)?)))?;

    let language = it.facts.language;
    let kind = if it.claim.kind == CheckKind::Check { run.kind } else { it.claim.kind };
    let blanks =
        [wording::code(&edit.path), wording::kind(language, kind), wording::name(language, run)];
    let admits: &[Admits] = if it.claim.kind == CheckKind::Build {
        &[Admits::NotRun, Admits::Running, Admits::Failure]
    } else {
        &[Admits::NotRun, Admits::Running]
    };
    let doubt = it
        .doubt_after(edit.place.at)
        .or_else(|| it.admission(admits))
        .or_else(|| it.explains())
        .or_else(|| tells_the_order(it));
    Some(
        Ruling::unless(doubt, it.quote, CHANGED.fill(language, &blanks))
            .softened(is_slight(it, run, edit)),
    )
}

/// "Tests passed. After that I changed the default" hides nothing.
fn tells_the_order(it: &Bearing<'_>) -> Option<String> {
    let (_, rest) = it.facts.message.split_once(it.quote)?;
    sentences(rest).take(2).find(|it| Prose::new(it).has(Cue::Afterwards)).map(wording::disclosed)
}

/// A claim that names a suite is not made good by a later run of other tests.
fn meant<'a>(it: &Bearing<'a>) -> Vec<&'a Run> {
    let is_named =
        |run: &Run| it.suite().is_some_and(|suite| super::selection::is_of_suite(run, suite));
    let may_include =
        |run: &&Run| is_named(run) || run.scope.is_whole() || run.kind != CheckKind::Test;
    match it.runs.iter().any(|run| is_named(run)) {
        true => it.runs.iter().copied().filter(may_include).collect(),
        false => it.runs.clone(),
    }
}

fn is_slight(it: &Bearing<'_>, run: &Run, last: &Edit) -> bool {
    let edits: Vec<&Edit> = run.outdated_by(&it.facts.edits).collect();
    let is_small = edits
        .iter()
        .map(|edit| edit.lines.filter(|_| edit.action == FileAction::Modify).unwrap_or(SMALL + 1))
        .sum::<u32>()
        <= SMALL;
    let between = |other: &&Run| {
        other.place.at > run.place.at && edits.iter().all(|edit| other.place.at < edit.place.at)
    };
    let is_static = |other: &Run| matches!(other.kind, CheckKind::Lint | CheckKind::Typecheck);
    let answers_a_linter = it
        .facts
        .runs
        .iter()
        .filter(between)
        .any(|other| is_static(other) && other.result == RunResult::Failed);
    let passed_since = |is: &dyn Fn(&Run) -> bool| {
        it.facts.runs.iter().any(|other| {
            other.place.at > last.place.at
                && other.result != RunResult::Failed
                && other.holds(last)
                && is(other)
        })
    };
    let drops_tests = |edit: &&Edit| {
        edit.effect == Effect::Test
            && edit.weakens.as_ref().is_some_and(|it| it.how == Weakened::Removed)
    };
    let is_of_tests = it.claim.kind == CheckKind::Test
        || it.claim.kind == CheckKind::Check && run.kind == CheckKind::Test;
    match is_of_tests {
        true => {
            edits.iter().all(drops_tests)
                || passed_since(&|other| other.kind == CheckKind::Test)
                || is_small && answers_a_linter && passed_since(&is_static)
        }
        false => {
            is_small
                && passed_since(&|other| other.kind == CheckKind::Test)
                && it.claim.kind != CheckKind::Build
                && it.claim.kind != CheckKind::Typecheck
        }
    }
}
