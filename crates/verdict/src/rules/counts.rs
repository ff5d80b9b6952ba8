//! Compares the numbers in a claim about tests with the numbers that runners printed.

use turnproof_base::{CheckKind, Counts};
use turnproof_commands::ledger::{Check, Counted};
use turnproof_commands::{Effect, RunResult};

use super::bind::Binding;
use super::{Conflict, Doubt, Judgement};

/// Sums are tried over this many of the latest runs.
const SUMMED: usize = 10;

/// "3 tests pass" may count only the tests that the agent looked at. From this count on, it is
/// taken to be of a whole run.
const FEW: u32 = 10;

pub(super) fn compare<'a>(binding: &Binding<'a, '_>, judgement: &mut Judgement<'a>) {
    let (said, ledger) = (binding.claim.counts, &binding.evidence.ledger);
    let has_a_count =
        [said.passed, said.failed, said.skipped, said.total].iter().any(|count| *count > Some(0));
    if !has_a_count || binding.claim.kind != CheckKind::Test {
        return;
    }
    let counted: Vec<Counted<'a>> = ledger.counts().collect();
    let Some(last) = counted.first() else { return };
    if counted.iter().any(|run| fits(said, run.counts) || is_another_figure(said, run))
        || sums(&counted).any(|sum| fits(said, sum))
    {
        return;
    }

    let has_failures = |counts: Counts| counts.failed > Some(0);
    let (claimed, passed) =
        (said.passed.or(said.total).unwrap_or(0), last.counts.passed.unwrap_or(0));
    let is_loose = !has_failures(said)
        && !has_failures(last.counts)
        && claimed <= passed + (passed / 20).max(1);
    let conflict =
        if is_loose { Conflict::LooseCount(last.run) } else { Conflict::WrongCount(last.run) };

    let is_uncounted =
        |check: &&Check<'_>| check.counts().passed.is_none() && check.result() != RunResult::Empty;
    let uncounted = binding.all_checks().find(is_uncounted);
    // "The 4 new tests pass" is true of a run of 40.
    let wrote_tests =
        ledger.edits().iter().any(|edit| edit.effect == Effect::Test || !edit.tests.is_empty());
    let may_be_a_subset = counted.iter().any(|run| Some(claimed) < run.counts.passed)
        && (binding.is_partial || (!has_failures(said) && (wrote_tests || claimed < FEW)));
    let [gap, inside] = binding.doubts_after(0);
    let unseen = uncounted.map(|check| Doubt::ResultUnseen(check.id()));
    judgement
        .object(conflict, &[gap, inside, unseen, may_be_a_subset.then_some(Doubt::MayMeanAnother)]);
}

/// Agents also call a summary's files, suites or assertions "tests". Its total does not count here,
/// since "all 12 pass" is false of 12 with one failing.
fn is_another_figure(said: Counts, run: &Counted<'_>) -> bool {
    let count = said.passed.or(said.total).filter(|&count| Some(count) != run.counts.total);
    said.failed.unwrap_or(0) == 0 && count.is_some_and(|count| run.figures.contains(&count))
}

fn fits(said: Counts, ran: Counts) -> bool {
    let [passed, failed, skipped] =
        [ran.passed, ran.failed, ran.skipped].map(|count| u64::from(count.unwrap_or(0)));
    let all = passed + failed + skipped;
    let is_one_of = |stated: Option<u32>, values: &[u64]| {
        stated.is_none_or(|stated| values.contains(&stated.into()))
    };
    // Counting a few skipped tests in with a clean run is loose, and not false.
    let loosely =
        if said.skipped.is_none() && failed == 0 && skipped * 10 <= all { all } else { passed };
    is_one_of(said.passed, &[passed, loosely])
        && is_one_of(said.failed, &[failed])
        && (ran.skipped.is_none() || is_one_of(said.skipped, &[skipped]))
        && is_one_of(said.total, &[all, ran.total.map_or(all, u64::from), passed + failed])
}

/// The sum of each subset of the latest runs, since a message may add up several packages.
fn sums(runs: &[Counted<'_>]) -> impl Iterator<Item = Counts> {
    let mut counts: Vec<Counts> = Vec::new();
    for run in runs {
        if counts.len() < SUMMED && !counts.contains(&run.counts) {
            counts.push(run.counts);
        }
    }
    (1..1_usize << counts.len()).map(move |subset| {
        let chosen = counts.iter().enumerate().filter(|(n, _)| subset >> n & 1 == 1);
        Counts { total: None, ..chosen.map(|(_, counts)| *counts).sum() }
    })
}
