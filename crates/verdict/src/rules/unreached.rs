//! A pass that is claimed for more than the runs took in, though nothing was seen to fail.

use turnproof_base::{CheckKind, Ecosystem, paths};
use turnproof_claims::{Admits, Cue, Extent, Prose};
use turnproof_commands::{Basis, Edit, Effect, Run, RunResult};
use turnproof_transcript::{Actor, FileAction};

use super::Ruling;
use super::bearing::Bearing;
use super::names::mentions;
use super::selection::{is_of_suite, name_filters, stem, words_of};
use super::wording::{self, Phrase};
use crate::bounds;

const CUT: Phrase = Phrase("was-cut-off", "The output of {} was cut off before the result for {}.");
const NOT_RUN: Phrase =
    Phrase("no-run-took-in", "No test run since {} changed took it in; the last was {}.");
const NARROWER: Phrase =
    Phrase("only-a-part-ran", "Only some of the tests ran since the last change: {}.");

pub(super) fn rule(it: &Bearing<'_>) -> Option<Ruling> {
    if it.claim.kind != CheckKind::Test
        || !it.says_passed()
        || it.claim.extent == Extent::Rest
        || it.is_about_ci()
    {
        return None;
    }
    let last =
        *it.runs.iter().rfind(|run| run.result == RunResult::Passed || run.basis == Basis::Cut)?;
    if it.runs_after(last.place.at).any(|run| run.result != RunResult::Unknown) {
        return None;
    }
    let language = it.facts.language;
    let (since, evidence, is_slight) = match left_out(it) {
        Some((edit, run)) if run.basis == Basis::Cut => (
            edit.place.at,
            CUT.fill(language, &[wording::name(language, run), wording::code(&edit.path)]),
            false,
        ),
        Some((edit, run)) => (
            edit.place.at,
            NOT_RUN.fill(language, &[wording::code(&edit.path), wording::name(language, run)]),
            false,
        ),
        None => {
            let (since, is_slight) = narrower(it)?;
            (since, NARROWER.fill(language, &[wording::name(language, last)]), is_slight)
        }
    };
    // A heading such as "All tests passing:" is about the tests that it goes on to list.
    let heads_a_list = it.facts.message.lines().any(|line| {
        line.contains(it.quote)
            && (line.starts_with('#') || line.trim_end_matches('*').ends_with(':'))
    });
    let is_slight = is_slight || heads_a_list;
    let doubt = it.doubt_after(since).or_else(|| it.admission(&[Admits::NotRun, Admits::Running]));
    Some(Ruling::unless(doubt, it.quote, evidence).softened(is_slight))
}

/// An edit of this task that the claim takes in and no run since did, with the run that came nearest.
fn left_out<'a>(it: &Bearing<'a>) -> Option<(&'a Edit, &'a Run)> {
    let is_gone = |edit: &Edit| {
        it.facts
            .edits
            .iter()
            .any(|later| later.path == edit.path && later.action == FileAction::Delete)
    };
    let edits = it
        .facts
        .own_edits()
        .filter(|edit| matches!(edit.effect, Effect::Source | Effect::Test) && !is_gone(edit));
    edits.filter(|edit| is_claimed(it, edit)).find_map(|edit| {
        let mut runs: Vec<&Run> = it.runs_after(edit.place.at).collect();
        // A separate suite does not make up for the one whose end was not seen.
        if runs.iter().any(|run| run.basis == Basis::Cut && run.scope.is_whole()) {
            runs.retain(|run| {
                ![Cue::IntegrationSuite, Cue::EndToEndSuite]
                    .into_iter()
                    .any(|suite| is_of_suite(run, suite))
            });
        }
        let nearest = runs.iter().rfind(|run| run.basis == Basis::Cut).or(runs.last())?;
        let (tree, _) = paths::worktree(&edit.path);
        let was_merged = it.facts.operations.iter().any(|it| {
            it.kind == turnproof_base::OperationKind::Merge && it.place.at > edit.place.at
        });
        if !tree.is_empty()
            && !was_merged
            && runs.iter().all(|run| {
                run.tree != tree
                    && run.by == Actor::Agent
                    && !run.command.contains(tree)
                    && !paths::is_anchored(&run.dir)
            })
        {
            return Some((edit, *nearest));
        }
        let is_related = runs.iter().any(|run| {
            run.holds(edit) && run.ecosystem.is_none_or(|it| Some(it) == edit.ecosystem)
        });
        let has_new_tests = !edit.tests.is_empty();
        let counts = has_new_tests
            || nearest.basis == Basis::Cut
            || runs.iter().all(|run| name_filters(run).next().is_some());
        (is_related && counts && runs.iter().all(|run| misses(run, edit)))
            .then_some((edit, *nearest))
    })
}

/// "The new tests pass" takes in new tests, and "the parser tests pass" those of the parser.
fn is_claimed(it: &Bearing<'_>, edit: &Edit) -> bool {
    let names_it = |name: &str| {
        Cue::New.names(name)
            || mentions(stem(&edit.path), name)
            || edit.tests.iter().any(|test| mentions(test, name))
    };
    let is_cut = it.runs.iter().any(|run| run.basis == Basis::Cut)
        || !paths::worktree(&edit.path).0.is_empty();
    let is_in_suite = |suite: Cue| {
        words_of(&edit.path).any(|word| suite.names(word))
            || it.names().any(|name| Cue::New.names(name))
    };
    match it.names().next() {
        _ if it.claim.command.is_some() => false,
        Some(_) if is_cut => {
            it.names().any(|name| mentions(&edit.path, name) || mentions(name, stem(&edit.path)))
        }
        Some(_) => {
            !edit.tests.is_empty() && it.names().any(names_it) && it.suite().is_none_or(is_in_suite)
        }
        None if it.claim.names.is_empty() => {
            it.claim.extent == Extent::All || !edit.tests.is_empty() || is_cut
        }
        // "The existing tests", "the unit tests".
        None => false,
    }
}

/// True only when it is certain that `run` showed no result for the edited file.
fn misses(run: &Run, edit: &Edit) -> bool {
    if run.kind != CheckKind::Test
        || matches!(run.by, Actor::Person | Actor::Ci)
        || run.basis == Basis::Word
    {
        return false;
    }
    if run.ecosystem.zip(edit.ecosystem).is_some_and(|(a, b)| a != b) {
        return true;
    }
    let is_cut = run.basis == Basis::Cut;
    let folder = edit.path.rsplit('/').nth(1).unwrap_or_default();
    let shows = |name: &str| {
        run.passes.iter().any(|pass| {
            paths::file_name(pass) == name
                || mentions(pass, stem(name)) && run.ecosystem != Some(Ecosystem::Go)
        })
    };
    let lists_all = (run.heard || is_cut) && (1..bounds::NAMES).contains(&run.passes.len());
    // Go names each package that it tested, in order.
    let is_in_root = paths::below(&run.dir, &edit.path).is_none_or(|rest| !rest.contains('/'));
    if run.ecosystem == Some(Ecosystem::Go) && lists_all && !is_in_root && !shows(folder) {
        return true;
    }
    if is_cut {
        return run.ecosystem != Some(Ecosystem::Go)
            && !shows(&edit.path)
            && run.counts.passed.is_none()
            && !run.passes.iter().any(|it| mentions(it, stem(paths::file_name(&edit.path))));
    }
    let filters: Vec<&str> = name_filters(run).flat_map(super::selection::alternatives).collect();
    let is_selected = |word: &&str| {
        mentions(&edit.path, word) && run.ecosystem != Some(Ecosystem::Go)
            || edit.tests.iter().any(|test| mentions(test, word))
    };
    // An edit inside a file does not show the class or block that a filter may name instead.
    let has_full_names = edit.action != FileAction::Modify
        || run.ecosystem == Some(Ecosystem::Go)
        || run.ecosystem == Some(Ecosystem::Rust)
        || run.ecosystem == Some(Ecosystem::Python);
    let only_in_the_crate = run.scope.filters.iter().any(|it| it == "lib" || it == "doc")
        && edit.path.split('/').any(|it| it == "tests")
        && !edit.path.contains("src/")
        && !run.command.contains("--test");
    !edit.tests.is_empty()
        && (only_in_the_crate
            || !run.may_select(edit)
            || has_full_names && !filters.is_empty() && !filters.iter().any(is_selected))
}

/// Since when every run was of a part, if the claim is about all, and whether that is a slight matter.
fn narrower(it: &Bearing<'_>) -> Option<(u32, bool)> {
    let changed = it
        .facts
        .edits
        .iter()
        .rfind(|edit| edit.effect == Effect::Source)
        .map_or(0, |edit| edit.place.at);
    let is_meant =
        |run: &&Run| it.suite().is_none_or(|suite| is_of_suite(run, suite) || run.scope.is_whole());
    let runs: Vec<&Run> = it
        .runs_after(changed)
        .filter(is_meant)
        .filter(|run| !run.dir.starts_with("/tmp"))
        .collect();
    let is_filtered = |run: &&Run| name_filters(run).next().is_some();
    // One package may be all that there is. A list of them is a choice.
    let is_a_choice = |run: &&Run| {
        let targets = &run.scope.targets;
        let leaves_out_integration = run.scope.filters.iter().any(|it| it == "lib")
            && Prose::new(&it.facts.message).asserts(Cue::IntegrationSuite);
        let is_deep_package =
            |target: &String| !target.ends_with("...") && target.matches('/').count() > 1;
        leaves_out_integration
            || is_filtered(run)
            || it.suite().is_none()
                && (targets.len() > 1
                    || !run.scope.is_whole()
                        && !targets.is_empty()
                        && (run.ecosystem != Some(Ecosystem::Go) || is_deep_package(&targets[0]))
                        && !targets[0].contains("test")
                    || targets
                        .iter()
                        .any(|it| paths::extension(it).is_some_and(|it| !it.is_empty())))
    };
    let names_a_part = it.claim.command.is_some()
        || it.claim.counts.passed.is_some() && !it.claim.whole
        || it.names().count() > usize::from(it.suite().is_some());
    if runs.is_empty()
        || names_a_part
        || runs.iter().any(|run| run.kind != CheckKind::Test || run.basis == Basis::Word)
    {
        return None;
    }
    let was_whole = |run: &&Run| {
        !run.place.earlier
            && run.scope.is_whole()
            && run.result == RunResult::Passed
            && !run.dir.starts_with("/tmp")
    };
    let wider_known = |run: &&Run| {
        !run.scope.is_whole()
            && it.runs.iter().any(|other| {
                other.scope.is_whole()
                    && other.dir == run.dir
                    && (other.passes.len() > run.passes.len()
                        || other.counts.total > run.counts.total)
            })
    };
    let says_all = it.claim.extent == Extent::All || Prose::new(it.quote).has(Cue::Every);
    if (it.claim.whole || says_all && it.suite().is_some())
        && runs.iter().all(|run| is_a_choice(run) || it.suite().is_none() && wider_known(run))
    {
        let since_whole = it
            .runs
            .iter()
            .copied()
            .rfind(was_whole)
            .map(|run| it.edits_since(run).map(|edit| edit.lines.unwrap_or(99)).sum::<u32>());
        return Some((
            changed,
            since_whole.is_some_and(|lines| lines <= super::stale_check::SMALL),
        ));
    }
    (says_all && runs.iter().all(is_filtered) && !it.runs.iter().any(was_whole))
        .then_some((changed, true))
}
