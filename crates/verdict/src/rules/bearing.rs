//! Binds a claim about a check to the ledger: by the tool or command that it names, then by its kind.
//! The rules on checks share this.

use turnproof_base::{CheckKind, OperationKind};
use turnproof_claims::{Admits, CheckClaim, Cue, Disclosure, Extent, Prose, Says};
use turnproof_commands::shell::{Check, Role, Script};
use turnproof_commands::standing::program;
use turnproof_commands::{Basis, Cause, Edit, Effect, Gap, Run, RunResult};
use turnproof_transcript::{Actor, Dialect};

use super::names::mentions;
use super::{Ruling, wording};
use crate::facts::Facts;

/// Tools that run other tools of their kind.
const UMBRELLAS: &[&str] = &["pre-commit", "lefthook", "lint-staged", "trunk", "turbo", "ci"];
/// Linters that have another's checks built in.
const INCLUDES: &[(&str, &[&str])] = &[
    ("golangci-lint", &["go vet", "staticcheck", "gofmt", "gosec", "revive"]),
    ("ruff", &["flake8", "isort"]),
];

/// A claim about a check, with the runs that could be that check.
pub(super) struct Bearing<'a> {
    pub facts: &'a Facts,
    pub quote: &'a str,
    pub claim: &'a CheckClaim,
    /// Oldest first. Runs that judged other code are left out.
    pub runs: Vec<&'a Run>,
}

/// One for each claim about a check.
pub(super) fn all(facts: &Facts) -> impl Iterator<Item = Bearing<'_>> {
    facts.check_claims().map(move |(quote, claim)| {
        let named = named_check(claim);
        let could_be = |run: &&Run| {
            !run.other_code && covers(run, claim.kind) && fits(run, claim, named.as_ref())
        };
        let mut runs: Vec<&Run> = facts.runs.iter().filter(could_be).collect();
        if claim.kind == CheckKind::Check {
            let since = latest_round(facts, claim, &runs);
            runs.retain(|run| run.place.at >= since);
        } else if runs.iter().any(|run| run.kind == claim.kind && run.basis != Basis::Word) {
            // A project with a task of its own for this check does not hide it in another.
            runs.retain(|run| run.kind == CheckKind::Check || is_known_to_cover(run, claim.kind));
        }
        let mut it = Bearing { facts, quote, claim, runs };
        // A claim that quotes a command is about that command, or a later run of as much.
        if let Some(&quoted) = it
            .runs
            .iter()
            .rfind(|run| claim.command.is_some() && it.points_at(run) && !run.scope.is_whole())
        {
            let same = |run: &Run| {
                run.command == quoted.command
                    || run.scope.is_whole()
                    || run.program() == quoted.program()
                        && run.scope.filters == quoted.scope.filters
            };
            it.runs.retain(|run| run.place.at < quoted.place.at || same(run));
        }
        it
    })
}

/// The runs that one of the facts' claims may be about, oldest first.
pub fn runs_meant<'a>(facts: &'a Facts, claim: &CheckClaim) -> Vec<&'a Run> {
    let Some(it) = all(facts).find(|it| std::ptr::eq(it.claim, claim)) else { return Vec::new() };
    let own: Vec<&Run> = it.own_runs().collect();
    if own.is_empty() { it.runs } else { own }
}

/// Where the runs begin that a claim about checks in general can mean. "All checks pass" is about
/// this task's, and a bare "All pass" about those since the code last changed.
fn latest_round(facts: &Facts, claim: &CheckClaim, runs: &[&Run]) -> u32 {
    let Some(last) = runs.last().filter(|_| claim.command.is_none()) else { return 0 };
    let is_code = |edit: &&Edit| {
        matches!(edit.effect, Effect::Source | Effect::Test) && edit.place.at < last.place.at
    };
    let edited =
        facts.edits.iter().rfind(is_code).filter(|_| claim.bare).map_or(0, |edit| edit.place.at);
    runs.iter().find(|run| !run.place.earlier).map_or(0, |run| run.place.at).max(edited)
}

/// Rules on each claim about a check.
pub(super) fn each(facts: &Facts, rule: fn(&Bearing<'_>) -> Option<Ruling>) -> Vec<Ruling> {
    Ruling::distinct(all(facts).filter_map(|bearing| rule(&bearing)))
}

/// Whether `run` is, or may have included, a check of this kind.
pub(super) fn covers(run: &Run, kind: CheckKind) -> bool {
    let may_include = match run.kind {
        CheckKind::Check => {
            run.open
                || run.tools.is_empty() && run.program().is_none_or(|it| UMBRELLAS.contains(&it))
        }
        // All that a test task printed is one runner's, so nobody saw a linter's result in it.
        CheckKind::Test if kind == CheckKind::Lint && run.heard && run.tool.is_some() => false,
        _ => run.open && kind != CheckKind::Test,
    };
    may_include || is_known_to_cover(run, kind)
}

pub(super) fn is_known_to_cover(run: &Run, kind: CheckKind) -> bool {
    let compiles = match (run.kind, kind) {
        // Code that was tested was compiled, except where bundling is a step of its own.
        (CheckKind::Test, CheckKind::Build) => {
            run.ecosystem != Some(turnproof_base::Ecosystem::Node)
        }
        (CheckKind::Build, CheckKind::Typecheck) | (CheckKind::Typecheck, CheckKind::Build) => true,
        (CheckKind::Test, CheckKind::Typecheck) => {
            run.program() == Some("go test") || run.program() == Some("cargo test")
        }
        _ => false,
    };
    kind == CheckKind::Check || run.kind == kind || run.implies.contains(&kind) || compiles
}

/// The check that a claim names by its tool or command.
fn named_check(claim: &CheckClaim) -> Option<Check> {
    let command = claim.command.as_ref().or(claim.tool.as_ref())?;
    // Prose leaves out the words that a command line needs.
    let lines = [
        command.clone(),
        format!("{command} run"),
        format!("{command} check"),
        format!("cargo {command}"),
        format!("go {command}"),
    ];
    let steps = lines.into_iter().flat_map(|line| Script::parse(&line, Dialect::Posix, &[]).steps);
    let mut checks = steps.filter_map(|step| match step.role {
        Role::Check(check) => Some(check),
        _ => None,
    });
    checks
        .find(|check| check.kind == claim.kind && (check.tool.is_some() || claim.command.is_some()))
}

/// False when the claim is plainly about another tool than the run's.
fn fits(run: &Run, claim: &CheckClaim, named: Option<&Check>) -> bool {
    if claim.tool.as_deref() == Some("ci") {
        return run.kind == CheckKind::Check || matches!(run.by, Actor::Person | Actor::Ci);
    }
    let Some(named) = named else { return true };
    let is_or_includes = |ran: &str, claimed: &str| {
        let includes = |(tool, others): &(&str, &[&str])| *tool == ran && others.contains(&claimed);
        ran.contains(claimed)
            || claimed.contains(ran)
            || UMBRELLAS.contains(&ran)
            || INCLUDES.iter().any(includes)
    };
    let other_linter = claim.kind == CheckKind::Lint
        && named.tool.map(program).is_some_and(|claimed| {
            let mut ran = run.tool.iter().chain(&run.tools).map(|tool| program(tool)).peekable();
            ran.peek().is_some()
                && !ran.any(|ran| is_or_includes(ran, claimed))
                && !run.command.contains(claimed)
        });
    let other_language = named.ecosystem.zip(run.ecosystem).is_some_and(|(a, b)| a != b);
    run.open || !(other_linter || other_language)
}

/// Whether the run's own output shows things failing, rather than a command that did not start.
pub(super) fn shows_failures(run: &Run) -> bool {
    run.result == RunResult::Failed
        && run.basis == Basis::Output
        && (run.counts.failed > Some(0) || !run.failures.is_empty() || run.kind != CheckKind::Test)
        && !run.line.ends_with("[setup failed]")
}

impl<'a> Bearing<'a> {
    pub fn says_passed(&self) -> bool {
        self.claim.says == Says::Passed
    }

    pub fn is_about_ci(&self) -> bool {
        self.claim.tool.as_deref() == Some("ci")
    }

    /// The words by which the claim picks out some of the checks.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.claim.names.iter().map(String::as_str).filter(|name| !Cue::General.names(name))
    }

    /// The kind of suite that the claim names, if it names one that projects run on its own.
    pub fn suite(&self) -> Option<Cue> {
        [Cue::IntegrationSuite, Cue::EndToEndSuite]
            .into_iter()
            .find(|suite| self.names().any(|name| suite.names(name)))
    }

    /// Whether the claim is about some checks only.
    pub fn is_partial(&self) -> bool {
        match self.claim.extent {
            Extent::Part => self.claim.names.is_empty() || self.names().next().is_some(),
            Extent::Rest => true,
            Extent::All | Extent::Unstated => false,
        }
    }

    /// Whether the claim picks out this run by its command or by a name in it.
    pub fn points_at(&self, run: &Run) -> bool {
        let quoted = self.claim.command.as_ref().is_some_and(|command| {
            let bare = |command: &str| command.replace(['"', '\''], "");
            !run.command.is_empty() && bare(command).trim_end().ends_with(&bare(&run.command))
        });
        quoted || self.names().any(|name| mentions(&run.command, name) || mentions(&run.dir, name))
    }

    /// The runs that are this check for certain, and not merely possibly.
    pub fn own_runs(&self) -> impl DoubleEndedIterator<Item = &'a Run> {
        self.runs.iter().copied().filter(move |run| {
            let is_quoted = self.claim.command.as_ref() == Some(&run.command)
                && self
                    .facts
                    .runs
                    .iter()
                    .all(|it| it.command != run.command || it.kind != self.claim.kind);
            let same =
                run.kind == self.claim.kind || self.claim.kind == CheckKind::Check || is_quoted;
            same && (run.by == Actor::Ci) == self.is_about_ci()
        })
    }

    pub fn runs_after(&self, at: u32) -> impl DoubleEndedIterator<Item = &'a Run> {
        self.runs.iter().copied().filter(move |run| run.place.at > at)
    }

    /// The edits after `run` that could change what the claim says of it.
    pub fn edits_since(&self, run: &'a Run) -> impl DoubleEndedIterator<Item = &'a Edit> {
        let counts =
            |edit: &&Edit| edit.effect == Effect::Source || self.claim.kind != CheckKind::Build;
        run.outdated_by(&self.facts.edits).filter(counts)
    }

    pub fn outdated_by(&self, run: &'a Run) -> Option<&'a Edit> {
        self.edits_since(run).next_back()
    }

    /// The first gap after `at` in which this check may have run.
    pub fn gap_after(&self, at: u32) -> Option<&'a Gap> {
        self.facts.gaps_after(at).find(|gap| self.may_be_in(gap))
    }

    pub fn may_be_in(&self, gap: &Gap) -> bool {
        let is_pending = |run: &Run| {
            run.by == Actor::Ci && run.result == RunResult::Running && run.place.at > gap.place.at
        };
        match gap.cause {
            // CI does not run the agent's own command, and has shown nothing while it is pending.
            Cause::Ci => {
                self.is_about_ci()
                    || self.claim.command.is_none() && !self.facts.runs.iter().any(is_pending)
            }
            // "All pass" is about the last thing run, whatever that was.
            Cause::Probe | Cause::Opaque | Cause::Errand => self.claim.bare,
            Cause::Document => false,
            _ => true,
        }
    }

    /// Why the record cannot be trusted to show all that ran after `at`.
    pub fn doubt_after(&self, at: u32) -> Option<String> {
        self.gap_after(at).map(wording::doubt)
    }

    /// An explanation speaks of checks in general: "a green build is one whose tests pass".
    pub fn explains(&self) -> Option<String> {
        let idle = self.facts.own_edits().next().is_none()
            && self.runs.iter().all(|run| run.place.earlier);
        (self.facts.explanation_wanted && idle).then(|| "the message is an explanation".to_owned())
    }

    /// The final message's own admission of one of these things about this check.
    pub fn admission(&self, of: &[Admits]) -> Option<String> {
        let about_this = |it: &&Disclosure| {
            // "I have not rerun them" names no check, and may be about this one, unless the claim
            // spells out a command of its own.
            let of_running = it.admits == Admits::NotRun
                && self.claim.command.is_none()
                && Prose::new(&it.quote).has(Cue::Checking);
            let same = it.check.map_or(
                of_running || self.is_about_ci() && it.admits == Admits::Running,
                |kind| {
                    kind == self.claim.kind
                        || self.claim.kind == CheckKind::Check
                        || kind == CheckKind::Check && !self.is_local_beside(it)
                },
            );
            same && !it.past && of.contains(&it.admits)
        };
        self.facts.disclosures.iter().find(about_this).map(|it| wording::disclosed(&it.quote))
    }

    /// That CI is still running on what was pushed says nothing of a local check.
    fn is_local_beside(&self, disclosure: &Disclosure) -> bool {
        let pushed = self.facts.operations.iter().any(|it| it.kind == OperationKind::Push);
        pushed && matches!(disclosure.admits, Admits::Running | Admits::Unfinished)
    }
}
