//! Does one run repeat another? This is the only place that answers that.
//!
//! The same answer decides whether a failure still stands, whether a pass is out of date, and
//! whether a run is the one that a message names.

use turnproof_base::{CheckKind, Ecosystem, paths};
use turnproof_transcript::Actor;

use super::scope;
use crate::entries::{Run, RunResult, program};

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

/// How much of a check a run took in.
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
    /// How much of `other` this run took in.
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
            Overlap::All => scope::overlap(self, other),
            Overlap::Unknown if self.kind == other.kind => {
                scope::overlap(self, other).min(Overlap::Unknown)
            }
            overlap => overlap,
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
                wanted.is_some_and(|tool| self.tools.iter().any(|it| program(it) == tool));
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
                let in_browser = |tool| BROWSER_RUNNERS.contains(&tool);
                if in_browser(own) == in_browser(wanted) {
                    Overlap::Unknown
                } else {
                    Overlap::Nothing
                }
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
        let may_cover = match (self.kind, kind) {
            (Build, Typecheck) | (Typecheck, Build) => true,
            // Code that was tested was compiled, except where bundling is a step of its own.
            (Test, Build) => self.ecosystem != Some(Ecosystem::Node) || self.may_hide_checks,
            (Test, Typecheck)
                if matches!(self.ecosystem, Some(Ecosystem::Go | Ecosystem::Rust)) =>
            {
                true
            }
            // Everything that `npm test` printed came from one test runner, so it ran no other tool.
            (Test, Lint | Typecheck) if self.has_full_output && self.tool.is_some() => false,
            // Clippy and `go vet` compile the code in order to lint it.
            (Lint, Build | Typecheck)
                if matches!(self.ecosystem, Some(Ecosystem::Go | Ecosystem::Rust)) =>
            {
                true
            }
            (Check, _) => {
                self.may_hide_checks
                    || self.tools.is_empty()
                        && self.program().is_none_or(|it| UMBRELLAS.contains(&it))
            }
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
        self.ecosystem.zip(other.ecosystem).is_some_and(|(a, b)| a != b)
            || self.tree != other.tree
            || !(is_nested || is_outside)
    }

    fn ran(&self, tool: &str) -> bool {
        let mut own = self.tool.iter().chain(&self.tools).map(|it| program(it));
        own.any(|own| {
            own == tool || INCLUDES.iter().any(|(it, others)| *it == own && others.contains(&tool))
        })
    }

    pub(super) fn program(&self) -> Option<&str> {
        self.tool.as_deref().map(program)
    }
}
