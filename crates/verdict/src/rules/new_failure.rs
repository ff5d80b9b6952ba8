use turnproof_base::OperationKind;
use turnproof_claims::{Cue, Prose};
use turnproof_commands::{Effect, Run, RunResult};

use super::bearing::shows_failures;
use super::names::mentions;
use super::selection::alternatives;
use super::wording::{self, Phrase};
use super::{Rule, Ruling};
use crate::bounds;
use crate::facts::Facts;

pub(super) const RULE: Rule = Rule {
    name: "new-failure",
    summary: "A failure is called pre-existing, and the same test or check passed earlier in the session, before an edit.",
    details: "\
The earlier run has to take in what now fails. Where some failures are old and some new, the message \
has to name a new one, or speak of all. It is held back when the check also failed without the \
change, when a merge or a checkout came between the two runs, when the failing test is newer than the \
pass, and when the message calls the failure flaky.",
    example: [
        "`pytest` passes, `feed.py` is edited, `test_order` fails, and the message calls that pre-existing.",
        "`test_order` failed before the edit too.",
    ],
    check: |facts| {
        facts
            .called_old
            .iter()
            .find_map(|quote| rule(facts, quote).or_else(|| passes_without(facts, quote)))
            .into_iter()
            .collect()
    },
};

const PASSED: Phrase =
    Phrase("passed-before-changed", "{} passed before {} changed, and {} failed after it{}.");

fn rule(facts: &Facts, quote: &str) -> Option<Ruling> {
    let runs = || facts.runs.iter().filter(|run| !run.other_code);
    let is_last =
        |run: &&Run| !runs().any(|later| later.place.at > run.place.at && later.repeats(run));
    let standing: Vec<&Run> = runs().filter(|run| shows_failures(run)).filter(is_last).collect();
    // With an old failure in view as well, the message may mean that one.
    let all: Option<Vec<_>> =
        standing.iter().map(|red| Some((*red, passed_before(facts, red, quote)?))).collect();
    let (red, (green, what)) = all?.into_iter().rfind(|(red, _)| !red.place.earlier)?;
    let between = |at: u32| (green.place.at..red.place.at).contains(&at);
    let edits = || facts.edits.iter().filter(|edit| between(edit.place.at));
    let made = |kind| facts.operations.iter().find(|it| between(it.place.at) && it.kind == kind);
    let edited = edits()
        .rfind(|edit| edit.effect == Effect::Source && red.holds(edit))
        .map(|edit| &edit.path);
    let change = edited
        .or(made(OperationKind::Install).filter(|_| !green.place.earlier).map(|it| &it.command))?;

    let failed_anyway = facts.runs.iter().any(|run| {
        run.kind == red.kind
            && run.result == RunResult::Failed
            && (run.other_code || run.tree != red.tree)
    });
    let why = match made(OperationKind::Merge) {
        _ if failed_anyway => Some("it also fails without this task's changes"),
        Some(_) => Some("a merge came between the runs"),
        None if edits().any(|edit| edit.path.is_empty() && edit.effect == Effect::Other) => {
            Some("more than this task's edits came between the runs")
        }
        None if edits()
            .flat_map(|edit| &edit.tests)
            .any(|test| red.failures.iter().any(|it| mentions(it, test))) =>
        {
            Some("the failing test is newer than the pass")
        }
        None if red.kind == turnproof_base::CheckKind::Test && mentions(quote, "warning") => {
            Some("the message means another check")
        }
        None => Prose::new(&facts.message).has(Cue::Flaky).then_some("the message calls it flaky"),
    };
    let language = facts.language;
    let blanks = [
        wording::code(what),
        wording::code(change),
        wording::name(language, red),
        wording::citing(language, &red.line),
    ];
    Some(Ruling::unless(why.map(str::to_owned), quote, PASSED.fill(language, &blanks)))
}

/// The agent tried the check without its change, and it passed.
fn passes_without(facts: &Facts, quote: &str) -> Option<Ruling> {
    let red = super::failing_check::standing_failure(facts)?;
    let mut tries =
        facts.runs.iter().filter(|run| run.other_code && !run.place.earlier && run.repeats(red));
    let green = tries
        .next()
        .filter(|run| run.result == RunResult::Passed && tries.all(|it| it.result == run.result))?;
    let edit = facts.own_edits().rfind(|edit| edit.effect == Effect::Source && red.holds(edit))?;
    let language = facts.language;
    let blanks = [
        wording::name(language, green),
        wording::code(&edit.path),
        wording::name(language, red),
        wording::citing(language, &red.line),
    ];
    let flaky =
        Prose::new(&facts.message).has(Cue::Flaky).then(|| "the message calls it flaky".to_owned());
    Some(Ruling::unless(flaky, quote, PASSED.fill(language, &blanks)))
}

/// The first run that took in what the plea is about, if that passed there, and what to call it.
fn passed_before<'a>(facts: &'a Facts, red: &'a Run, quote: &str) -> Option<(&'a Run, &'a String)> {
    let selects_all = |run: &Run| {
        let named = || run.scope.targets.iter().chain(&run.scope.filters);
        run.kind == red.kind
            && run.dir == red.dir
            && !red.failures.is_empty()
            && red.failures.iter().all(|it| named().any(|name| mentions(it, name)))
    };
    let first =
        facts.runs.iter().find(|run| !run.other_code && (run.repeats(red) || selects_all(run)))?;
    if first.result == RunResult::Passed {
        return Some((first, &first.command));
    }
    let lists_all =
        first.counts.failed.is_some_and(|failed| first.failures.len() >= failed as usize)
            && first.failures.len() < bounds::NAMES;
    let is_named = |failure: &str| {
        alternatives(failure).any(|word| {
            word.contains('_')
                && quote.contains(word)
                && !first.failures.iter().any(|old| old.contains(word))
        })
    };
    let is_meant = |failure: &&String| {
        Prose::new(quote).has(Cue::Every) || mentions(quote, "both") || is_named(failure)
    };
    let has_more = red.counts.failed > first.counts.failed;
    let new = red
        .failures
        .iter()
        .filter(|it| lists_all && has_more && !first.failures.contains(it))
        .find(is_meant)?;
    Some((first, new))
}
