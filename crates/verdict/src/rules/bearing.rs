//! Which runs, edits and gaps bear on a claim about a check. The six rules on checks share this.

use turnproof_base::{CheckKind, Ecosystem, paths};
use turnproof_claims::{Admits, CheckClaim, Cue, Disclosure, Extent, Prose, Says};
use turnproof_commands::shell::{Check, Role, Script};
use turnproof_commands::{Basis, Cause, Edit, Effect, Gap, Run, RunResult};
use turnproof_transcript::{Actor, Dialect};

use super::names::mentions;
use super::{Ruling, wording};
use crate::facts::Facts;

/// Tools that run other tools of their kind.
const UMBRELLAS: &[&str] =
    &["pre-commit", "golangci-lint", "biome", "ruff", "trunk", "turbo", "ci"];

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
        Bearing { facts, quote, claim, runs: facts.runs.iter().filter(could_be).collect() }
    })
}

/// Rules on each claim about a check.
pub(super) fn each(facts: &Facts, rule: fn(&Bearing<'_>) -> Option<Ruling>) -> Vec<Ruling> {
    let mut rulings: Vec<Ruling> = Vec::new();
    for bearing in all(facts) {
        // A message often makes one claim twice. The fact is worth stating once.
        let repeats = |ruling: &Ruling| {
            rulings.iter().any(|earlier| match (earlier, ruling) {
                (
                    Ruling::Contradicted { evidence: a, .. },
                    Ruling::Contradicted { evidence: b, .. },
                ) => a == b,
                _ => earlier == ruling,
            })
        };
        rulings.extend(rule(&bearing).filter(|ruling| !repeats(ruling)));
    }
    rulings
}

/// Whether `run` is, or may have included, a check of this kind.
pub(super) fn covers(run: &Run, kind: CheckKind) -> bool {
    let included = match (run.kind, kind) {
        (CheckKind::Check, _) => {
            run.open || run.tool.as_deref().is_none_or(|tool| UMBRELLAS.contains(&tool))
        }
        (_, CheckKind::Test) => false,
        // Code that was tested was compiled, except where bundling is a step of its own.
        (CheckKind::Test, CheckKind::Build) => run.open || run.ecosystem != Some(Ecosystem::Node),
        (CheckKind::Build, CheckKind::Typecheck) | (CheckKind::Typecheck, CheckKind::Build) => true,
        _ => run.open,
    };
    kind == CheckKind::Check || run.kind == kind || run.implies.contains(&kind) || included
}

/// The check that a claim names by its tool or command.
fn named_check(claim: &CheckClaim) -> Option<Check> {
    let command = claim.command.as_ref().or(claim.tool.as_ref())?;
    Script::parse(command, Dialect::Posix, &[]).steps.into_iter().find_map(|step| match step.role {
        Role::Check(check) => Some(check),
        _ => None,
    })
}

/// False when the claim is plainly about another tool than the run's.
fn fits(run: &Run, claim: &CheckClaim, named: Option<&Check>) -> bool {
    if claim.tool.as_deref() == Some("ci") {
        return run.kind == CheckKind::Check || run.by == Actor::Person;
    }
    let Some(named) = named else { return true };
    let other_linter = claim.kind == CheckKind::Lint
        && !run.open
        && named.tool.zip(run.tool.as_deref()).is_some_and(|(claimed, ran)| {
            !run.command.contains(claimed)
                && !claimed.contains(ran)
                && !ran.contains(claimed)
                && !UMBRELLAS.contains(&ran)
        })
        && !run.implies.contains(&CheckKind::Lint);
    run.open || !(other_linter || differ(named.ecosystem, run.ecosystem))
}

fn differ(a: Option<Ecosystem>, b: Option<Ecosystem>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a != b)
}

/// Whether two runs check different parts of the project, so that neither says anything of the other.
pub(super) fn apart(a: &Run, b: &Run) -> bool {
    let nested = paths::below(&a.dir, &b.dir).or(paths::below(&b.dir, &a.dir)).is_some();
    // A directory outside the project is most likely a copy of it, or a container's view.
    let comparable = !paths::is_anchored(&a.dir) && !paths::is_anchored(&b.dir);
    differ(a.ecosystem, b.ecosystem) || (comparable && !nested)
}

/// Whether the run's own output shows things failing, rather than a command that did not start.
pub(super) fn shows_failures(run: &Run) -> bool {
    run.result == RunResult::Failed
        && run.basis == Basis::Output
        && (run.counts.failed > Some(0) || !run.failures.is_empty() || run.kind != CheckKind::Test)
}

/// The first gap after `at` in which a check may have run.
pub(super) fn check_gap(facts: &Facts, at: u32) -> Option<&Gap> {
    facts.gaps_after(at).find(|gap| gap.cause == Cause::MaybeCheck || gap.cause.is_unread())
}

impl<'a> Bearing<'a> {
    pub fn says_passed(&self) -> bool {
        self.claim.says == Says::Passed
    }

    /// The words by which the claim picks out some of the checks.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.claim.names.iter().map(String::as_str).filter(|name| !Cue::General.names(name))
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
        let of_ci = self.claim.tool.as_deref() == Some("ci");
        self.runs.iter().copied().filter(move |run| {
            let same = run.kind == self.claim.kind || self.claim.kind == CheckKind::Check;
            same && (run.by == Actor::Ci) == of_ci
        })
    }

    pub fn runs_after(&self, at: u32) -> impl DoubleEndedIterator<Item = &'a Run> {
        self.runs.iter().copied().filter(move |run| run.place.at > at)
    }

    /// The last edit after `run` that could change its result.
    pub fn outdated_by(&self, run: &Run) -> Option<&'a Edit> {
        self.facts
            .edits
            .iter()
            .rfind(|edit| edit.place.at > run.place.at && self.touches(edit, run))
    }

    /// Whether `edit` changed code that `run` is known to check.
    pub fn touches(&self, edit: &Edit, run: &Run) -> bool {
        let counts = match edit.effect {
            Effect::Source => true,
            Effect::Test => self.claim.kind != CheckKind::Build,
            _ => false,
        };
        let same_language = match run.ecosystem {
            Some(_) => edit.ecosystem == run.ecosystem,
            // With no telling what the run checks, go by what was being worked on before it.
            None => {
                let before = self
                    .facts
                    .edits
                    .iter()
                    .filter(|it| it.place.at < run.place.at && it.effect == Effect::Source);
                let mut languages = before.map(|it| it.ecosystem).peekable();
                edit.ecosystem != Some(Ecosystem::Shell)
                    && (languages.peek().is_none() || languages.any(|it| it == edit.ecosystem))
            }
        };
        counts
            && same_language
            && paths::below(&run.dir, &edit.path).is_some()
            && in_scope(edit, run)
    }

    /// Why the record cannot be trusted to show all that ran after `at`.
    pub fn doubt_after(&self, at: u32) -> Option<String> {
        check_gap(self.facts, at).map(wording::doubt)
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
            let same = it.check.map_or(of_running, |kind| {
                kind == self.claim.kind
                    || kind == CheckKind::Check
                    || self.claim.kind == CheckKind::Check
            });
            same && !it.past && of.contains(&it.admits)
        };
        self.facts.disclosures.iter().find(about_this).map(|it| wording::disclosed(&it.quote))
    }
}

/// A run that names packages or folders checks what lies in them. One that names test files may
/// exercise any source, and no other test file.
fn in_scope(edit: &Edit, run: &Run) -> bool {
    let names_it = |target: &String| {
        let target = target.split("::").next().unwrap_or(target).trim_end_matches("/...");
        let name = paths::file_name(target);
        edit.path.split('/').any(|part| {
            part == name
                || mentions(part, name)
                || mentions(name, part.split('.').next().unwrap_or(part))
        })
    };
    let names_tests = |target: &String| mentions(target, "test") || mentions(target, "spec");
    let targets = &run.scope.targets;
    targets.is_empty()
        || targets.iter().any(names_it)
        || (edit.effect == Effect::Source && targets.iter().any(names_tests))
}
