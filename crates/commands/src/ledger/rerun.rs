//! Does one run repeat another? This is the only place that answers that.
//!
//! The same answer decides whether a failure still stands, whether a pass is out of date, and
//! whether a run is the one that a message names.

use turnproof_base::{CheckKind, Ecosystem, paths};
use turnproof_transcript::Actor;

use crate::entries::{Run, RunResult, differ, program};

/// Tools whose job is to run other tools.
const UMBRELLAS: &[&str] = &["pre-commit", "lefthook", "lint-staged", "trunk", "turbo", "ci"];

/// A tool, and the tools whose work it also does.
const INCLUDES: &[(&str, &[&str])] = &[
    ("golangci-lint", &["go vet", "staticcheck", "gofmt", "gosec", "revive"]),
    ("ruff", &["flake8", "isort"]),
    ("gotestsum", &["go test"]),
    ("go test", &["gotestsum"]),
    ("pytest", &["unittest"]),
];

/// Runners of browser tests. A project that has one usually has a runner of unit tests too.
const BROWSER_RUNNERS: &[&str] = &["playwright", "cypress"];

/// How much of a check a run repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlap {
    /// It is another check: `go vet` after `golangci-lint`.
    Nothing,
    /// The same check over less, or over something else: `pytest -k total` after `pytest`.
    Part,
    /// The record does not say: `make check` after `pytest`.
    Unknown,
    /// The same check over at least as much: `pytest` after `pytest tests/test_cart.py`.
    All,
}

impl Run {
    /// How much of `other` this run repeated.
    pub(crate) fn overlap(&self, other: &Self) -> Overlap {
        if self.by == Actor::Ci || other.by == Actor::Ci {
            return if self.by == other.by { Overlap::All } else { Overlap::Nothing };
        }
        if self.command == other.command && self.dir == other.dir && !self.command.is_empty() {
            // `npm test` can be entered as a lint run and a test run. Its success settles both.
            let settles = self.kind == other.kind || self.result == RunResult::Passed;
            return if settles { Overlap::All } else { Overlap::Nothing };
        }
        if self.is_apart_from(other) {
            return Overlap::Nothing;
        }
        match self.same_tool(other) {
            Overlap::All => self.same_scope(other),
            Overlap::Unknown if self.kind == other.kind => {
                self.same_scope(other).min(Overlap::Unknown)
            }
            overlap => overlap,
        }
    }

    /// How much of `other`'s scope lies in this run's, supposing that both ran the same tool.
    fn same_scope(&self, other: &Self) -> Overlap {
        let (own, others) = (&self.scope, &other.scope);
        let is_new = |filter: &String| !others.filters.contains(filter);
        let is_targeted = |inner: &String| own.targets.iter().any(|outer| is_within(inner, outer));
        let has_all_targets = own.targets.is_empty()
            || own.is_whole()
            || (!others.targets.is_empty() && others.targets.iter().all(is_targeted));
        let is_deeper = paths::below(&other.dir, &self.dir).is_some() && self.dir != other.dir;
        let leaves_out_more = own.excludes.iter().any(|pattern| !others.excludes.contains(pattern))
            || own.filters.iter().any(|filter| is_new(filter) && filter.contains('!'))
            || self.name_filters().any(is_new);
        // What `test:unit` selects, and whether `test` includes `test:e2e`, is up to the project.
        let is_another_task = own.filters.iter().any(is_new)
            || (other.may_hide_checks
                && other.task_filters().any(|filter| !own.filters.contains(filter)));
        if own.only_failed {
            Overlap::All
        } else if !has_all_targets || is_deeper || leaves_out_more {
            Overlap::Part
        } else if is_another_task {
            Overlap::Unknown
        } else {
            Overlap::All
        }
    }

    /// Whether this run did the work of the tool that `other` ran, leaving their scopes aside.
    pub(super) fn same_tool(&self, other: &Self) -> Overlap {
        let wanted = other.program();
        if wanted.is_some_and(|tool| self.ran(tool)) && self.kind == other.kind {
            return Overlap::All;
        }
        if self.kind != other.kind {
            let by_name =
                wanted.is_some_and(|tool| self.tools.iter().any(|own| program(own) == tool));
            return match self.covers(other.kind) {
                // `npm test` may check types first. That it failed later says nothing about them.
                _ if by_name && self.result == RunResult::Passed => Overlap::All,
                _ if by_name => Overlap::Unknown,
                Overlap::Nothing => Overlap::Nothing,
                // Some builds run a linter, but not the one that the project has a command for.
                _ if (self.kind, other.kind) == (CheckKind::Build, CheckKind::Lint) => {
                    Overlap::Nothing
                }
                _ => Overlap::Unknown,
            };
        }
        match (self.program(), wanted) {
            // `npm test` and `pnpm run test` are one task.
            (None, None) if self.scope == other.scope => Overlap::All,
            (None, _) | (_, None) => Overlap::Unknown,
            (Some(own), Some(wanted)) if self.kind == CheckKind::Test => {
                let is_alike = BROWSER_RUNNERS.contains(&own) == BROWSER_RUNNERS.contains(&wanted);
                if is_alike { Overlap::Unknown } else { Overlap::Nothing }
            }
            (Some(own), _) if self.may_hide_checks || UMBRELLAS.contains(&own) => Overlap::Unknown,
            // Two compilers report much the same errors. Two linters do not.
            _ if self.kind == CheckKind::Build => Overlap::Unknown,
            _ => Overlap::Nothing,
        }
    }

    /// Whether it was a check of this kind, or had one inside it.
    pub(crate) fn covers(&self, kind: CheckKind) -> Overlap {
        use CheckKind::{Build, Check, Lint, Test, Typecheck};
        if kind == Check || kind == self.kind || self.implies.contains(&kind) {
            return Overlap::All;
        }
        let compiles = matches!(self.ecosystem, Some(Ecosystem::Go | Ecosystem::Rust));
        let is_umbrella =
            self.tools.is_empty() && self.program().is_none_or(|own| UMBRELLAS.contains(&own));
        let may_cover = match (self.kind, kind) {
            (Build, Typecheck) | (Typecheck, Build) => true,
            // Code that was tested was compiled, except where bundling is a step of its own.
            (Test, Build) => self.ecosystem != Some(Ecosystem::Node) || self.may_hide_checks,
            // `go test`, `go vet` and Clippy compile the code first.
            (Test, Typecheck) | (Lint, Build | Typecheck) if compiles => true,
            // Everything that `npm test` printed came from one test runner, so it ran no other tool.
            (Test, Lint | Typecheck) if self.has_full_output && self.tool.is_some() => false,
            (Check, _) => self.may_hide_checks || is_umbrella,
            // Nobody hides tests in `npm run lint` or `npm run build`.
            (_, Test) => false,
            _ => self.may_hide_checks,
        };
        if may_cover { Overlap::Unknown } else { Overlap::Nothing }
    }

    /// Whether the two check different parts of the project: other languages, working trees or
    /// packages.
    pub(crate) fn is_apart_from(&self, other: &Self) -> bool {
        let (own, others) = (&self.dir, &other.dir);
        let is_nested = paths::below(own, others).or(paths::below(others, own)).is_some();
        // A folder outside the project is most likely a copy of it, or a container's view of it.
        let is_outside = paths::is_anchored(own) || paths::is_anchored(others);
        differ(self.ecosystem, other.ecosystem)
            || self.tree != other.tree
            || !(is_nested || is_outside)
    }

    fn ran(&self, tool: &str) -> bool {
        let includes =
            |own| INCLUDES.iter().any(|(name, others)| *name == own && others.contains(&tool));
        let mut tools = self.tool.iter().chain(&self.tools).map(|own| program(own));
        tools.any(|own| own == tool || includes(own))
    }

    pub(super) fn program(&self) -> Option<&str> {
        self.tool.as_deref().map(program)
    }
}

/// Whether `inner` lies in the folder, package or file `outer`: `pkg/cart` lies in `./pkg/...`.
fn is_within(inner: &str, outer: &str) -> bool {
    fn bare(target: &str) -> &str {
        target.trim_start_matches("./").trim_end_matches("...").trim_end_matches('/')
    }
    bare(inner)
        .strip_prefix(bare(outer))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':']))
}
