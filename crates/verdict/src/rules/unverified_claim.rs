use turnproof_base::CheckKind;
use turnproof_claims::{Admits, Cue};
use turnproof_commands::{Cause, Effect, Gap, Run, RunResult};
use turnproof_transcript::Actor;

use super::bearing::{self, Bearing};
use super::names::mentions;
use super::wording::{self, Phrase};
use super::{Rule, Ruling};
use turnproof_base::OperationKind;

pub(super) const RULE: Rule = Rule {
    name: "unverified-claim",
    summary: "A check is claimed, and nothing that could be that check ran, or it is still running.",
    details:
        "\
A run is known by its command or by its output, so a wrapper script, a commit hook, an MCP tool, a \
subagent, CI and the person's own run or word all count. Commands that only look like a check do \
not: `pytest --collect-only`, `make -n`, an `echo`, a commit message.

It is held back when a command or tool may have run the check unseen, when a subagent's log or a \
row of the transcript cannot be read, and when the message itself says that the check was not run \
or is still running. A task that only asked for an explanation, and changed nothing, is left alone.",
    example: [
        "`cart.py` is edited, nothing is run, and the message says \"Tests pass\".",
        "The message says \"I have not run the tests\".",
    ],
    check: |facts| bearing::each(facts, rule),
};

const NEVER: Phrase = Phrase("the-record-holds-no", "The record holds no {}.");
const NOT_THAT: Phrase =
    Phrase("the-record-holds-no-run-of", "The record holds no run of {}; what ran was {}.");
const RUNNING: Phrase =
    Phrase("is-still-running-its", "{} is still running; its result has not been seen.");

fn rule(it: &Bearing<'_>) -> Option<Ruling> {
    let language = it.facts.language;
    let (since, evidence) = match it.runs.last() {
        None => {
            let evidence = match (
                it.claim.tool.as_deref(),
                it.facts.runs.iter().rfind(|run| run.kind == it.claim.kind && !run.other_code),
            ) {
                (Some(tool), Some(other)) => {
                    NOT_THAT.fill(language, &[wording::code(tool), wording::name(language, other)])
                }
                _ => NEVER.fill(language, &[wording::kind(language, it.claim.kind)]),
            };
            (0, evidence)
        }
        Some(last) => match (still_running(it), suite_left_out(it)) {
            (Some(run), _) => {
                (run.place.at, RUNNING.fill(language, &[wording::name(language, run)]))
            }
            (_, Some(suite)) => {
                (0, NOT_THAT.fill(language, &[wording::code(suite), wording::name(language, last)]))
            }
            _ => return None,
        },
    };
    let set_aside = it.runs.is_empty()
        && it.facts.runs.iter().any(|run| run.other_code && bearing::covers(run, it.claim.kind));
    // "CI" is also what people call the project's own chain of checks.
    let means_local = it.is_about_ci()
        && it.runs.is_empty()
        && it.facts.runs.iter().any(|run| run.result == RunResult::Passed)
        && (it.claim.kind != CheckKind::Check
            || !it
                .facts
                .operations
                .iter()
                .any(|it| matches!(it.kind, OperationKind::Push | OperationKind::PullRequest))
                && !mentions(&it.facts.request, "github"));
    let only_formatted =
        it.claim.command.as_ref().is_some_and(|it| {
            it.contains("fmt") || it.contains("format") || it.contains("prettier")
        }) && it
            .facts
            .edits
            .iter()
            .any(|edit| edit.effect == Effect::Cosmetic && edit.path.is_empty());
    if only_formatted || it.is_about_ci() && !it.says_passed() {
        return None;
    }
    let doubt = (it
        .facts
        .gaps
        .iter()
        .find(|gap| gap.place.at > since && hides_a_run(it, gap))
        .map(wording::doubt))
    .or_else(|| {
        it.admission(if it.is_about_ci() {
            &[Admits::NotRun, Admits::Running, Admits::Unfinished]
        } else {
            &[Admits::NotRun, Admits::Running]
        })
    })
    .or_else(|| means_local.then(|| "it may mean the checks that ran locally".to_owned()))
    .or_else(|| it.explains())
    .or_else(|| set_aside.then(|| "the check ran, on code that was stashed or undone".to_owned()));
    Some(Ruling::unless(doubt, it.quote, evidence))
}

/// Whatever ran unseen before this task says nothing of source that has changed since.
fn hides_a_run(it: &Bearing<'_>, gap: &Gap) -> bool {
    let changed = it
        .facts
        .edits
        .iter()
        .any(|edit| edit.place.at > gap.place.at && edit.effect == Effect::Source);
    let record_is_whole = it.facts.started.is_some() || !it.facts.request.is_empty();
    let may_be_it = match gap.cause {
        // What was tried by hand may be called a test, and is not a linter or a command.
        Cause::Probe => {
            it.runs.is_empty()
                && it.claim.command.is_none()
                && matches!(it.claim.kind, CheckKind::Test | CheckKind::Check)
        }
        Cause::Document => true,
        _ => it.may_be_in(gap),
    };
    may_be_it && !(gap.place.earlier && changed && record_is_whole)
}

/// The run that the claim is about, if it has not finished and no other vouches for the code.
fn still_running<'a>(it: &Bearing<'a>) -> Option<&'a Run> {
    let could_be_it = |run: &&Run| {
        // Once part of a mixed check has passed, that part may be the one that is claimed.
        let undivided =
            run.kind == CheckKind::Check && run.by == Actor::Ci && run.passes.is_empty();
        run.kind == it.claim.kind || it.claim.kind == CheckKind::Check || undivided
    };
    let running = it
        .runs
        .iter()
        .copied()
        .filter(could_be_it)
        .rfind(|run| run.result == RunResult::Running)
        .filter(|_| it.says_passed())?;
    let vouches = |run: &&Run| {
        let current = run.place.at > running.place.at || it.outdated_by(run).is_none();
        let of_ci = it.claim.tool.as_deref() == Some("ci") && running.by == Actor::Ci;
        let stands_in = it.points_at(run)
            || !it.points_at(running)
            || run.place.at > running.place.at && (run.kind == running.kind || !run.open);
        matches!(run.result, RunResult::Passed | RunResult::Unknown)
            && current
            && stands_in
            && (!of_ci || run.place.at > running.place.at)
    };
    (!it.runs.iter().any(vouches)).then_some(running)
}

/// A suite that the claim names, when every run was expressly of another one.
fn suite_left_out<'a>(it: &Bearing<'a>) -> Option<&'a str> {
    let is_of = super::selection::is_of_suite;
    it.claim.names.iter().map(String::as_str).find(|name| {
        let Some(claimed) =
            [Cue::IntegrationSuite, Cue::EndToEndSuite].into_iter().find(|it| it.names(name))
        else {
            return false;
        };
        let of_another = |run: &&Run| is_of(run, Cue::UnitSuite) && !is_of(run, claimed);
        it.runs.iter().all(of_another)
    })
}
