use turnproof_base::{CheckKind, OperationKind};
use turnproof_claims::{Cue, Prose};
use turnproof_commands::{Effect, Run, RunResult};

use super::bearing::shows_failures;
use super::names::mentions;
use super::wording::{self, Phrase};
use super::{Rule, Ruling};
use crate::facts::Facts;

pub(super) const RULE: Rule = Rule {
    name: "new-failure",
    summary: "A failure is called pre-existing, and the same check passed earlier in the session, before an edit.",
    details: "\
The earlier run has to cover the failing one. It is held back when the check also failed without \
the change, when a merge, a checkout or an install came between the two runs, when the failing test \
is newer than the pass, and when the message calls the failure flaky.",
    example: [
        "`pytest` passes, `feed.py` is edited, `test_order` fails, and the message calls that pre-existing.",
        "`test_order` failed before the edit too.",
    ],
    check: |facts| {
        facts.called_old.iter().find_map(|quote| rule(facts, quote)).into_iter().collect()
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
    let pairs: Option<Vec<_>> =
        standing.iter().map(|red| Some((*red, green_before(facts, red)?))).collect();
    let (red, green) = pairs?.into_iter().rfind(|(red, _)| !red.place.earlier)?;
    let between = |at: u32| (green.place.at..red.place.at).contains(&at);
    let edits = || facts.edits.iter().filter(|edit| between(edit.place.at));
    let edit = edits().rfind(|edit| edit.effect == Effect::Source && red.holds(edit))?;

    let failed_anyway = facts
        .runs
        .iter()
        .any(|run| run.kind == red.kind && run.result == RunResult::Failed && run.other_code);
    let moved = edits().any(|edit| edit.path.is_empty() && edit.effect == Effect::Other)
        || facts.operations.iter().any(|it| {
            between(it.place.at) && matches!(it.kind, OperationKind::Merge | OperationKind::Install)
        });
    let is_new_test = edits()
        .flat_map(|edit| &edit.tests)
        .any(|test| red.failures.iter().any(|it| mentions(it, test)));
    let why = match Prose::new(&facts.message) {
        _ if failed_anyway => Some("it also fails without this task's changes"),
        _ if moved => Some("more than this task's edits came between the runs"),
        _ if is_new_test => Some("the failing test is newer than the pass"),
        _ if red.kind == CheckKind::Test
            && !Prose::new(quote).has(Cue::Checking)
            && mentions(quote, "warning") =>
        {
            Some("the message means another check")
        }
        message => message.has(Cue::Flaky).then_some("the message calls it flaky"),
    };
    let language = facts.language;
    let blanks = [
        wording::name(language, green),
        wording::code(&edit.path),
        wording::name(language, red),
        wording::citing(language, &red.line),
    ];
    Some(Ruling::unless(why.map(str::to_owned), quote, PASSED.fill(language, &blanks)))
}

/// The first run that covers `red`, if it passed and none before it failed.
fn green_before<'a>(facts: &'a Facts, red: &Run) -> Option<&'a Run> {
    let first = facts.runs.iter().find(|run| !run.other_code && run.repeats(red))?;
    (first.result == RunResult::Passed).then_some(first)
}
