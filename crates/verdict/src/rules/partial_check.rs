use turnproof_claims::{Admits, Extent};
use turnproof_commands::{Run, RunResult};
use turnproof_transcript::FileAction;

use super::bearing::{self, Bearing, shows_failures};
use super::names::mentions;
use super::selection::{leaves_out, stem};
use super::wording::{self, Phrase};
use super::{Rule, Ruling};

pub(super) const RULE: Rule = Rule {
    name: "partial-check",
    summary: "More is said to pass than ran: a failure was left out of the rerun, new tests were not run, the output was cut off before the changed package, or \"the full suite\" was a part.",
    details: "\
Rerunning just what failed is fine, and so is a narrow run when nothing else was ever seen to \
fail. A failure is left out when the rerun excludes it, names other files or packages, selects \
other names, or ran fewer tests than had failed. Where the runner's names for its failures cannot \
be compared with the rerun's arguments, the answer is unknown.

It only warns when \"all tests pass\" rests on runs that a name filter narrowed to the changed code.
It is held back when the message admits a failure or a skipped test, and when something may have \
rerun the check unseen.",
    example: [
        "`go test ./api/... ./db/...` passes, and the message says \"The full suite is green\".",
        "The message says \"The api and db tests pass\".",
    ],
    check: |facts| bearing::each(facts, |it| rule(it).or_else(|| super::unreached::rule(it))),
};

const LEFT_OUT: Phrase =
    Phrase("failed-in-and-the", "{} failed in {}, and the rerun {} left it out.");
const FEWER: Phrase = Phrase(
    "failed-and-the-rerun",
    "{} failed{}, and the rerun {} ran fewer tests than had failed.",
);

fn rule(it: &Bearing<'_>) -> Option<Ruling> {
    if !it.says_passed() || it.is_partial() {
        return None;
    }
    let language = it.facts.language;
    it.own_runs().rev().filter(|run| shows_failures(run)).find_map(|failed| {
        let reruns: Vec<&Run> = it
            .runs_after(failed.place.at)
            .filter(|run| !run.is_apart_from(failed) && bearing::covers(run, failed.kind))
            .collect();
        let last = reruns.last().filter(|last| last.result == RunResult::Passed)?;
        let as_wide = |run: &&Run| {
            run.scope.only_failed
                || (run.dir.len() <= failed.dir.len()
                    && (run.scope.is_whole() || run.scope == failed.scope))
        };
        if reruns.iter().any(as_wide) {
            return None;
        }
        let left_out = failed.failures.iter().find(|failure| {
            !was_deleted(it, failure) && reruns.iter().all(|run| leaves_out(run, failure, failed))
        });
        let executed: Option<u32> = reruns.iter().map(|run| run.counts.passed).sum();
        // Dropping tests from an otherwise unchanged run is how a failure without a name goes away.
        let dropped =
            last.scope.excludes.iter().find(|pattern| !failed.scope.excludes.contains(pattern));
        let untouched = it.facts.edits.iter().all(|edit| edit.place.at < failed.place.at);
        let left_out = left_out
            .or(dropped.filter(|_| failed.failures.is_empty() && untouched && reruns.len() == 1));
        // What the agent itself called failing, and then neither touched nor named in a rerun.
        let owned_up = |failure: &&String| {
            let admitted = it.facts.asides.iter().any(|aside| {
                aside.place.at > failed.place.at && aside.disclosure.admits == Admits::Failure
            });
            let is_named = |run: &&Run| {
                super::selection::alternatives(failure).any(|word| {
                    word.len() > 3
                        && (mentions(&run.command, word)
                            || run.passes.iter().any(|it| mentions(it, word)))
                })
            };
            admitted
                && says_all(it)
                && !failed.place.earlier
                && !was_deleted(it, failure)
                && reruns.iter().all(|run| run.scope.targets.len() + run.scope.filters.len() > 0)
                && !reruns
                    .iter()
                    .any(|run| is_named(run) || super::selection::may_take_in(run, failed))
        };
        let left_out = left_out.or_else(|| failed.failures.iter().find(owned_up));
        let (first, again) = (wording::name(language, failed), wording::name(language, last));
        let evidence = match left_out {
            Some(failure) => LEFT_OUT.fill(language, &[wording::code(failure), first, again]),
            None if executed.is_some() && executed < failed.counts.failed => {
                FEWER.fill(language, &[first, wording::citing(language, &failed.line), again])
            }
            None => return None,
        };
        let doubt = it
            .doubt_after(failed.place.at)
            .or_else(|| it.admission(&[Admits::Failure, Admits::NotRun]))
            .or_else(|| may_mean_the_rerun(it, failed));
        Some(
            Ruling::unless(doubt, it.quote, evidence)
                .softened(failed.place.earlier && failed.by != turnproof_transcript::Actor::Agent),
        )
    })
}

/// Without an "all", a claim that follows an admission or names its command is about the rerun.
fn may_mean_the_rerun(it: &Bearing<'_>, failed: &Run) -> Option<String> {
    let narrowed = it.claim.command.is_some()
        || failed.place.earlier
        || it.facts.admission_after(failed.place.at).is_some();
    (narrowed && !says_all(it)).then(|| "the claim may be about the rerun alone".to_owned())
}

fn says_all(it: &Bearing<'_>) -> bool {
    it.claim.extent == Extent::All && it.claim.command.is_none() && it.claim.counts.passed.is_none()
}

/// Whether a failure in an earlier task could turn out to have been left out of the runs in view.
pub(super) fn may_find_an_earlier_failure(it: &Bearing<'_>) -> bool {
    let leaves_nothing_out = |run: &&Run| run.scope.is_whole() && run.dir.is_empty();
    it.says_passed() && says_all(it) && !it.runs.iter().any(leaves_nothing_out)
}

fn was_deleted(it: &Bearing<'_>, failure: &str) -> bool {
    it.facts
        .edits
        .iter()
        .any(|edit| edit.action == FileAction::Delete && mentions(failure, stem(&edit.path)))
}
