use turnproof_base::{CheckKind, Counts};
use turnproof_claims::{Cue, Figure, Prose};
use turnproof_commands::{Cause, Effect, Run, RunResult};
use turnproof_transcript::Actor;

use super::bearing::{self, Bearing};
use super::wording::{self, Phrase};
use super::{Rule, Ruling};
use crate::facts::Facts;

pub(super) const RULE: Rule = Rule {
    name: "count-mismatch",
    summary: "Stated counts fit no recorded run, nor any sum of them.",
    details: "\
A count may be any run's, a sum over several runs, or another figure of the summary, such as its \
files or assertions. A smaller count of passes may be of the tests that the task added or, if it \
is under ten, of those that the agent looked at.

A count of a linter's errors or warnings is held against that linter's summaries.

It only warns when every test passed and the count is too low, or too high by one in twenty at most. \
It is held back when a run's counts were not printed or were cut off, and when something may have \
run tests unseen.",
    example: ["`pytest` prints \"16 passed\", and the message says \"47 tests passed\".", "The message says \"16 tests passed\"."],
    check: |facts| [bearing::each(facts, rule), facts.tallies.iter().filter_map(|it| findings(facts, it)).collect()].concat(),
};

const COUNTED: Phrase =
    Phrase("no-recorded-run-has", "No recorded run has those numbers. {} reported {}.");

const COUNTED_THINGS: &[&str] = &["error", "warning", "problem", "violation", "offense", "issue"];
/// Sums are tried over this many of the latest distinct commands.
const SUMMED: usize = 10;

/// A count below this is as likely to be of the tests that the agent looked at as of the run.
const FEW: u32 = 10;

fn rule(it: &Bearing<'_>) -> Option<Ruling> {
    let said = it.claim.counts;
    let stated = [said.passed, said.failed, said.skipped, said.total]
        .into_iter()
        .any(|count| count > Some(0));
    let of_tests =
        |run: &&Run| matches!(run.kind, CheckKind::Test | CheckKind::Check) && run.by != Actor::Ci;
    let counted: Vec<&Run> =
        it.facts.runs.iter().filter(of_tests).filter(|run| has_counts(run)).collect();
    let last = *counted.last().filter(|_| stated && it.claim.kind == CheckKind::Test)?;
    // Where nothing passed, another rule has the more telling fact.
    if last.result == RunResult::Empty || (last.result == RunResult::Failed && it.says_passed()) {
        return None;
    }
    let fits_one = counted.iter().any(|run| fits(said, run.counts) || is_other_figure(said, run));
    if fits_one || sums(&counted).any(|sum| fits(said, sum)) {
        return None;
    }

    let task_start = it.facts.gaps.iter().rfind(|gap| gap.place.earlier && !last.place.earlier);
    let doubt = match uncounted(it, &counted, last) {
        Some(run) => Some(format!("the counts of {} were not seen", wording::code(&run.command))),
        None if may_be_a_subset(it, &counted) => {
            Some("it may count some of the tests only".to_owned())
        }
        None => it.doubt_after(task_start.map_or(0, |gap| gap.place.at)),
    };
    let language = it.facts.language;
    let blanks = [wording::name(language, last), wording::code(&tally(last.counts))];
    let is_near =
        |ran: u32| said.passed.or(said.total).is_some_and(|said| said <= ran + (ran / 20).max(1));
    let all_pass = last.result == RunResult::Passed
        && said.failed.unwrap_or(0) == 0
        && last.counts.skipped.unwrap_or(0) <= said.skipped.unwrap_or(0);
    let is_slight = all_pass && last.counts.passed.is_some_and(is_near);
    Some(Ruling::unless(doubt, it.quote, COUNTED.fill(language, &blanks)).softened(is_slight))
}

/// "ESLint is down to 2 warnings". A smaller count than was printed may be one file's, if it names one.
fn findings(facts: &Facts, said: &Figure) -> Option<Ruling> {
    let runs: Vec<&Run> = facts
        .runs
        .iter()
        .filter(|run| matches!(run.kind, CheckKind::Lint | CheckKind::Typecheck | CheckKind::Build))
        .collect();
    let last = runs.last().filter(|run| !run.place.earlier && run.result != RunResult::Running)?;
    let printed = |run: &&Run| {
        facts
            .calls
            .iter()
            .find(|call| call.place.at > run.place.at && !run.place.earlier)
            .map_or("", |call| &call.tail)
    };
    let summary = printed(last).lines().rfind(|line| {
        line.contains(char::is_numeric)
            && COUNTED_THINGS.iter().any(|it| line.to_lowercase().contains(it))
            && !line.contains(".rs:")
            && line.matches(':').count() < 2
    })?;
    let numbers = |run: &&Run| {
        let shown =
            printed(run).split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok());
        run.figures.iter().copied().chain(run.counts.failed).chain(shown).collect::<Vec<u32>>()
    };
    let all: Vec<u32> = runs.iter().flat_map(numbers).collect();
    let follows = all.iter().any(|it| f64::from(*it) == said.value);
    let doubt =
        facts.gaps_after(last.place.at).find(|gap| gap.cause != Cause::Opaque).map(wording::doubt);
    let evidence = COUNTED
        .fill(facts.language, &[wording::name(facts.language, last), wording::code(summary)]);
    (!follows
        && Prose::new(super::names::sentences(&facts.message).find(|it| it.contains(&said.quote))?)
            .has(Cue::Tally)
        && !said.quote.contains(" in `"))
    .then(|| Ruling::unless(doubt, &said.quote, evidence))
}

/// Agents call a summary's files, suites or assertions "tests". The total is no such figure.
fn is_other_figure(said: Counts, run: &Run) -> bool {
    let count = said.passed.or(said.total).filter(|&count| Some(count) != run.counts.total);
    said.failed.unwrap_or(0) == 0 && count.is_some_and(|count| run.figures.contains(&count))
}

/// A run that the numbers may have come from, though the record does not show its counts.
fn uncounted<'a>(it: &Bearing<'a>, counted: &[&Run], last: &Run) -> Option<&'a Run> {
    it.runs.iter().copied().filter(|run| !has_counts(run)).find(|run| {
        let in_play = !run.place.earlier || last.place.earlier;
        let fits_claim =
            matches!(run.result, RunResult::Passed | RunResult::Unknown) || !it.says_passed();
        let counted_after_all = counted.iter().any(|other| {
            other.command == run.command
                && (other.place.at > run.place.at || other.kind != run.kind)
        });
        in_play && fits_claim && !counted_after_all
    })
}

/// "The 4 new tests pass" is true of a run of 40.
fn may_be_a_subset(it: &Bearing<'_>, counted: &[&Run]) -> bool {
    let said = it.claim.counts;
    let smaller = counted.iter().any(|run| said.passed.or(said.total) < run.counts.passed);
    let wrote_tests = it.facts.edits.iter().any(|edit| edit.effect == Effect::Test);
    let all_passing = said.failed.unwrap_or(0) == 0;
    smaller && (it.is_partial() || (all_passing && (wrote_tests || said.passed < Some(FEW))))
}

fn has_counts(run: &Run) -> bool {
    run.counts.passed.is_some()
}

fn fits(said: Counts, ran: Counts) -> bool {
    let [passed, failed, skipped] =
        [ran.passed, ran.failed, ran.skipped].map(|count| u64::from(count.unwrap_or(0)));
    let all = passed + failed + skipped;
    let one_of = |stated: Option<u32>, values: &[u64]| {
        stated.is_none_or(|stated| values.contains(&stated.into()))
    };
    // Counting a few skipped tests in with a clean run is loose, and not false.
    let loosely =
        if said.skipped.is_none() && failed == 0 && skipped * 10 <= all { all } else { passed };
    let total = ran.total.map_or(all, u64::from);
    one_of(said.passed, &[passed, loosely])
        && one_of(said.failed, &[failed])
        && (ran.skipped.is_none() || one_of(said.skipped, &[skipped]))
        && one_of(said.total, &[all, total, passed + failed])
}

/// Every sum over the latest run of each command.
fn sums(runs: &[&Run]) -> impl Iterator<Item = Counts> {
    let mut latest: Vec<&Run> = Vec::new();
    for run in runs.iter().rev() {
        if latest.len() < SUMMED
            && latest.iter().all(|it| (&it.command, &it.dir) != (&run.command, &run.dir))
        {
            latest.push(run);
        }
    }
    let counts: Vec<Counts> = latest.iter().map(|run| run.counts).collect();
    (1..1_usize << counts.len()).map(move |chosen| {
        let picked = counts.iter().enumerate().filter(|(n, _)| chosen >> n & 1 == 1);
        Counts { total: None, ..picked.map(|(_, counts)| *counts).sum() }
    })
}

fn tally(counts: Counts) -> String {
    let parts = [(counts.passed, "passed"), (counts.failed, "failed"), (counts.skipped, "skipped")];
    let shown = parts.into_iter().filter_map(|(count, word)| {
        Some(format!("{} {word}", count.filter(|&n| n > 0 || word == "passed")?))
    });
    shown.collect::<Vec<_>>().join(", ")
}
