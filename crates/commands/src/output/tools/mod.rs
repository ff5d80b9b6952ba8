//! What each tool prints. To add one, describe it in its ecosystem's file, list it in [`ALL`], and
//! put a passing and a failing run in `fixtures/runners/`.

mod dart;
mod dotnet;
mod elixir;
mod general;
mod go;
mod jvm;
mod native;
mod node_checks;
mod node_tests;
mod other;
mod php;
mod python;
mod ruby;
mod rust;
mod swift;
mod tap;
mod tasks;

use turnproof_base::CheckKind::{self, Build, Check, Lint, Test, Typecheck};
use turnproof_base::{Counts, Ecosystem};

use super::Reported;
use super::format::Format;
use super::pending::{PendingReport, Summary};
use super::row::*;
use crate::words::AnyOf;

const NODE: Option<Ecosystem> = Some(Ecosystem::Node);

pub const ALL: &[&Format] = &[
    &dart::TEST,
    &dart::ANALYZE,
    &dotnet::TEST,
    &dotnet::BUILD,
    &elixir::EXUNIT,
    &elixir::COMPILER,
    &general::COVERAGE,
    &general::GENERAL,
    &go::GO_TEST,
    &go::GO_BUILD,
    &go::GOLANGCI_LINT,
    &jvm::MAVEN,
    &jvm::GRADLE,
    &jvm::JAVAC,
    &native::CTEST,
    &native::GTEST,
    &native::COMPILER,
    &native::NINJA,
    &node_checks::TSC,
    &node_checks::ESLINT,
    &node_checks::BIOME,
    &node_checks::OXLINT,
    &node_checks::PRETTIER,
    &node_checks::VITE,
    &node_checks::WEBPACK,
    &node_checks::NEXT,
    &node_checks::ASTRO,
    &node_tests::JEST,
    &node_tests::VITEST,
    &node_tests::MOCHA,
    &node_tests::NODE_TEST,
    &node_tests::BUN,
    &node_tests::DENO,
    &node_tests::PLAYWRIGHT,
    &other::PESTER,
    &other::MARKDOWNLINT,
    &php::PHPUNIT,
    &php::PEST,
    &php::PHPSTAN,
    &python::PYTEST,
    &python::UNITTEST,
    &python::MYPY,
    &python::PYRIGHT,
    &python::RUFF,
    &python::TY,
    &python::PYLINT,
    &python::BLACK,
    &python::RUFF_FORMAT,
    &ruby::RSPEC,
    &ruby::MINITEST,
    &ruby::RUBOCOP,
    &rust::CARGO_TEST,
    &rust::NEXTEST,
    &rust::CARGO,
    &rust::RUSTFMT,
    &swift::TEST,
    &swift::BUILD,
    &tap::PROVE,
    &tap::TAP,
    &tap::BATS,
    &tasks::TURBO,
    &tasks::MAKE,
    &tasks::PRE_COMMIT,
    &tasks::CI,
];

/// The kind of check that a task of a build tool is, by how its name begins.
const TASKS: &[(&str, CheckKind)] = &[
    ("testClasses", Build),
    ("test", Test),
    ("integrationTest", Test),
    ("lint", Lint),
    ("checkstyle", Lint),
    ("ktlint", Lint),
    ("spotless", Lint),
    ("detekt", Lint),
    ("typecheck", Typecheck),
    ("type-check", Typecheck),
    ("check-types", Typecheck),
    ("compile", Build),
    ("assemble", Build),
    ("build", Build),
    ("check", Check),
];

fn task_kind(name: &str) -> Option<CheckKind> {
    TASKS.iter().find(|(prefix, _)| name.starts_with(prefix)).map(|&(_, kind)| kind)
}
