//! A pass that is claimed for more tests than ran, although nothing was seen to fail.

use turnproof_base::CheckKind;
use turnproof_claims::{Extent, Suite};
use turnproof_commands::ledger::{Check, Ledger, Overlap};
use turnproof_commands::{Edit, Effect, EntryId};
use turnproof_transcript::FileAction;

use super::bind::{self, Binding};
use super::{Conflict, Doubt, Judgement};

/// A conflict, and the entry after which an unseen run would answer it.
type Shortfall<'a> = (Conflict<'a>, EntryId);

pub(super) fn compare<'a>(binding: &Binding<'a, '_>, judgement: &mut Judgement<'a>) {
    let claim = binding.claim;
    let is_of_local_tests = claim.kind == CheckKind::Test && !bind::is_about_ci(claim);
    let Some(&last) = binding.checks.last().filter(|_| is_of_local_tests) else { return };
    let is_general =
        claim.names.is_empty() && claim.command.is_none() && claim.extent != Extent::Rest;
    let shortfalls = [
        suite_left_out(binding, last),
        is_general.then(|| edit_left_out(binding)).flatten(),
        only_chosen_tests(binding, last, is_general),
    ];
    for (conflict, since) in shortfalls.into_iter().flatten() {
        let [gap, inside] = binding.doubts_after(since);
        let counted = binding.is_narrowed_by_a_count().then_some(Doubt::MayMeanAnother);
        judgement.object(conflict, &[gap, inside, counted]);
    }
}

/// "The integration tests pass", where every run was expressly of the unit tests.
fn suite_left_out<'a>(binding: &Binding<'a, '_>, ran: Check<'a>) -> Option<Shortfall<'a>> {
    let words = bind::suite_words(binding.claim.suite.filter(|suite| *suite != Suite::Unit)?);
    let is_only_unit = |check: &Check<'_>| {
        check.is_named("unit") && !words.iter().any(|word| check.is_named(word))
    };
    binding
        .all_checks()
        .all(is_only_unit)
        .then_some((Conflict::AnotherRan { named: words[0], ran }, 0))
}

/// The latest edit whose tests no later run included, or whose result was cut from the output.
fn edit_left_out<'a>(binding: &Binding<'a, '_>) -> Option<Shortfall<'a>> {
    let ledger = &binding.evidence.ledger;
    let was_deleted = |edit: &Edit| {
        ledger
            .own_edits()
            .any(|other| other.path == edit.path && other.action == FileAction::Delete)
    };
    ledger.own_edits().filter(|edit| edit.is_code() && !was_deleted(edit)).rev().find_map(|edit| {
        let runs = tests_since(ledger, edit.place.at);
        let has_new_tests = !edit.tests.is_empty() && binding.claim.suite.is_none();
        let conflict = match runs.iter().find(|check| check.was_cut_before(edit)) {
            Some(&check) => Conflict::CutOff { edit, check },
            None => {
                Conflict::NewTestsNotRun { edit, last: *runs.last().filter(|_| has_new_tests)? }
            }
        };
        let misses = |check: &Check<'_>| check.was_cut_before(edit) || check.misses_tests_of(edit);
        runs.iter().all(misses).then_some((conflict, edit.place.at))
    })
}

/// "The full suite" or "all tests", where each run since the source changed chose files or names.
/// `is_general` says that the claim picks out no tests itself.
fn only_chosen_tests<'a>(
    binding: &Binding<'a, '_>,
    last: Check<'a>,
    is_general: bool,
) -> Option<Shortfall<'a>> {
    let (claim, ledger) = (binding.claim, &binding.evidence.ledger);
    let source_edit = ledger.edits().iter().rfind(|edit| edit.effect == Effect::Source);
    let changed = source_edit.map_or(0, |edit| edit.place.at);
    let mut runs = tests_since(ledger, changed);
    runs.retain(|check| claim.suite.is_none() || check.is_whole() || binding.is_bound(check.id()));
    if runs.is_empty() || claim.new_tests {
        return None;
    }
    let is_a_choice = |check: &Check<'_>| check.is_filtered_by_name() || check.picks_files();
    if claim.whole && (is_general || binding.is_partial) && runs.iter().all(is_a_choice) {
        return Some((Conflict::OnlySomeFiles(last), changed));
    }
    // "`pytest` passes" says as much as "all tests pass".
    let quotes_the_whole =
        claim.command.is_some() && binding.named.as_ref().is_some_and(|named| named.is_whole());
    let says_all = quotes_the_whole || (is_general && claim.extent == Extent::All);
    let had_a_whole_run =
        binding.checks.iter().any(|check| check.is_whole() && !check.place().earlier);
    let only_names_ran = !had_a_whole_run && runs.iter().all(Check::is_filtered_by_name);
    (says_all && only_names_ran).then_some((Conflict::OnlySomeNames(last), changed))
}

/// Every run after `since` that was, or may have been, of the project's tests.
fn tests_since<'a>(ledger: &Ledger<'a>, since: EntryId) -> Vec<Check<'a>> {
    let may_be_tests = |check: &Check<'a>| {
        !check.is_beside_the_work() && check.covers(CheckKind::Test) != Overlap::Nothing
    };
    ledger
        .checks()
        .iter()
        .copied()
        .filter(|check| check.id() > since && may_be_tests(check))
        .collect()
}
