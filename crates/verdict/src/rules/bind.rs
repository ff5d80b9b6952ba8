//! Finds the checks that a claim is about: by its command, then its tool, then a name, then its kind.

use turnproof_base::CheckKind;
use turnproof_claims::{CheckClaim, Extent, Suite};
use turnproof_commands::ledger::{Check, NamedCheck, Overlap, Unseen};
use turnproof_commands::{Basis, Cause, EntryId, RunResult};
use turnproof_transcript::Actor;

use super::{Doubt, Evidence};

/// A claim about a check, and the checks on record that are behind it. Each list is in the order of
/// the checks' latest runs.
pub(super) struct Binding<'a, 'e> {
    pub claim: &'a CheckClaim,
    pub evidence: &'e Evidence<'a>,
    /// The checks that the claim is about.
    pub checks: Vec<Check<'a>>,
    /// Checks that may have had the claimed one inside them, as `make verify` may have tests.
    pub possible: Vec<Check<'a>>,
    /// True when the claim may be about only some of `checks`, or a part of one: "the new tests pass".
    pub is_partial: bool,
    /// The tool or command that the claim names.
    pub named: Option<NamedCheck>,
}

pub(super) fn bind<'a, 'e>(claim: &'a CheckClaim, evidence: &'e Evidence<'a>) -> Binding<'a, 'e> {
    let (ci, local): (Vec<Check<'a>>, Vec<_>) =
        evidence.ledger.checks().iter().partition(|check| check.by() == Actor::Ci);
    if is_about_ci(claim) {
        let is_partial = claim.kind != CheckKind::Check || !claim.names.is_empty();
        // People also say "CI" for the project's own chain of checks, so a local run may be meant.
        return Binding { claim, evidence, checks: ci, possible: local, is_partial, named: None };
    }
    let command = claim.command.as_deref().and_then(|line| NamedCheck::command(line, claim.kind));
    let mut binding = match command {
        Some(command) => by_command(claim, evidence, command, local),
        None => by_kind(claim, evidence, local),
    };
    // CI runs the project's checks, and never the agent's own command line.
    binding.possible.extend(ci.into_iter().filter(|_| claim.command.is_none()));
    binding
}

impl<'a> Binding<'a, '_> {
    pub fn all_checks(&self) -> impl Iterator<Item = &Check<'a>> {
        self.checks.iter().chain(&self.possible)
    }

    pub fn is_bound(&self, run: EntryId) -> bool {
        self.checks.iter().any(|check| check.id() == run)
    }

    /// The two ways in which the check may have passed unseen after `since`: in a gap, or inside a
    /// run that CI or someone's report tells of.
    pub fn doubts_after(&self, since: EntryId) -> [Option<Doubt>; 2] {
        let may_have_passed = |check: &&Check<'_>| match check.result() {
            RunResult::Passed => check.by() == Actor::Ci || check.basis() == Basis::Word,
            RunResult::Unknown => check.by() == Actor::Ci,
            _ => false,
        };
        let inside = self.possible.iter().filter(|check| check.id() > since).find(may_have_passed);
        let gap = self.evidence.gap_after(since, |gap| self.may_run_in(gap));
        [gap, inside.map(|check| Doubt::MayBeInside(check.id()))]
    }

    pub fn may_run_in(&self, gap: Unseen<'_>) -> bool {
        match gap.cause() {
            Cause::Ci => self.claim.command.is_none(),
            // "All pass" is about the last thing that ran, whatever that was.
            _ if self.claim.bare => true,
            _ => gap.may_run(self.claim.kind, self.named.as_ref()),
        }
    }

    /// "All 12 tests pass" says which tests are meant, so it need not be about the whole suite.
    pub fn is_narrowed_by_a_count(&self) -> bool {
        self.claim.counts.passed.is_some() && !self.claim.whole
    }
}

pub(super) fn is_about_ci(claim: &CheckClaim) -> bool {
    claim.tool.as_deref() == Some("ci")
}

fn by_command<'a, 'e>(
    claim: &'a CheckClaim,
    evidence: &'e Evidence<'a>,
    command: NamedCheck,
    all: Vec<Check<'a>>,
) -> Binding<'a, 'e> {
    let mut checks: Vec<Check<'a>> =
        all.iter().copied().filter(|check| check.was_typed_as(&command)).collect();
    if checks.is_empty() {
        checks.extend(all.iter().filter(|check| check.runs(&command) == Overlap::All));
    }
    // The message may shorten a command, or quote one that a wider run has replaced.
    let is_partial = !checks.iter().all(|check| check.has_scope_of(&command));
    let is_possible = |check: &Check<'_>| {
        check.runs(&command) != Overlap::Nothing
            && checks.iter().all(|bound| bound.id() != check.id())
    };
    let possible = all.iter().copied().filter(is_possible).collect();
    let checks = of_the_latest_task(checks);
    Binding { claim, evidence, checks, possible, is_partial, named: Some(command) }
}

fn by_kind<'a, 'e>(
    claim: &'a CheckClaim,
    evidence: &'e Evidence<'a>,
    all: Vec<Check<'a>>,
) -> Binding<'a, 'e> {
    let tool = claim.tool.as_deref().and_then(|name| NamedCheck::tool(name, claim.kind));
    let overlap = |check: &Check<'_>| match &tool {
        Some(tool) => check.runs(tool),
        // `cargo test` builds, but a test that fails says nothing against "it builds".
        None if claim.kind != CheckKind::Check && check.kind() != claim.kind => {
            check.covers(claim.kind).min(Overlap::Unknown)
        }
        None => Overlap::All,
    };
    let (of_kind, mut possible): (Vec<Check<'a>>, Vec<_>) = all
        .into_iter()
        .filter(|check| overlap(check) != Overlap::Nothing)
        .partition(|check| overlap(check) == Overlap::All);

    let is_named = |check: &Check<'_>| names(claim).any(|name| check.is_named(name));
    let has_a_named_one = of_kind.iter().any(is_named);
    let (checks, others): (Vec<Check<'a>>, Vec<_>) = of_kind.into_iter().partition(|check| {
        if has_a_named_one { is_named(check) } else { !check.is_beside_the_work() }
    });
    // A run of the whole suite includes "the cart tests" too, if it is in the same folder and language.
    let includes_the_named = |check: &Check<'_>| {
        check.is_whole() && checks.iter().any(|named| !named.is_apart_from(check))
    };
    possible
        .extend(others.into_iter().filter(|check| !has_a_named_one || includes_the_named(check)));

    let mut checks = of_the_latest_task(checks);
    if claim.bare {
        // "All pass" is about the last round: what ran since the code last changed.
        let last = checks.last().map_or(0, Check::id);
        let mut edits = evidence.ledger.edits().iter();
        let edited = edits.rfind(|edit| edit.is_code() && edit.place.at < last);
        checks.retain(|check| edited.is_none_or(|edit| edit.place.at < check.id()));
    }
    let is_of_some =
        claim.extent == Extent::Part || claim.new_tests || names(claim).next().is_some();
    let is_vague = claim.kind == CheckKind::Check && claim.extent != Extent::All;
    let is_partial = claim.extent == Extent::Rest || is_vague || (is_of_some && !has_a_named_one);
    Binding { claim, evidence, checks, possible, is_partial, named: tool }
}

/// The words by which a claim picks out some of the checks: `api`, `test_cart.py`, `e2e`.
fn names(claim: &CheckClaim) -> impl Iterator<Item = &str> {
    let suite = claim.suite.map_or(&[][..], suite_words);
    claim.names.iter().map(String::as_str).chain(suite.iter().copied())
}

/// What a suite is called in commands and paths.
pub(super) fn suite_words(suite: Suite) -> &'static [&'static str] {
    match suite {
        Suite::Unit => &["unit"],
        Suite::Integration => &["integration"],
        Suite::EndToEnd => &["e2e", "playwright", "cypress"],
    }
}

/// "Lint is clean" is about every linter that ran in this task. If none did, it is about the last one.
fn of_the_latest_task(mut checks: Vec<Check<'_>>) -> Vec<Check<'_>> {
    let first_own = checks.iter().position(|check| !check.place().earlier);
    checks.split_off(first_own.unwrap_or(checks.len().saturating_sub(1)))
}
