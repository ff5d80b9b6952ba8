//! The test runners, compilers, type checkers, linters and formatters that are known by name.
//! Adding one is one entry in the table of its ecosystem.

mod compiled;
mod node;
mod scripting;

use turnproof_base::{CheckKind, Ecosystem};

use super::Words;

#[derive(Clone, Copy)]
pub struct CheckTool {
    /// The program, then the subcommands or the flag that select this tool.
    pub name: &'static str,
    pub kind: CheckKind,
    pub ecosystem: Option<Ecosystem>,
    /// Other kinds of check that a run includes, as `go test` includes a build.
    pub implies: &'static [CheckKind],
    /// Other spellings of its subcommand.
    pub aliases: Words,
    /// Subcommands that may follow, and change nothing: the `run` of `vitest run`.
    pub verbs: Words,
    pub operands: Operands,
    /// Flags that take a value, beyond those in the lists below.
    pub valued: Words,
    /// Flags whose value is the folder to run in, or a manifest in it.
    pub dirs: Words,
    /// Flags whose value is a file, folder or package to check.
    pub targets: Words,
    /// Flags whose value selects tests by name or tag: pytest's `-k`.
    pub filters: Words,
    /// Flags whose value is left out.
    pub excludes: Words,
    /// Flags without a value that select a part of the tests: `--lib`.
    pub parts: Words,
    pub only_failed: Words,
    /// Flags and subcommands with which it checks nothing.
    pub dry_run: Words,
    /// Flags with which a test runner only compiles.
    pub only_builds: Words,
    /// For a formatter, the flags that make it a check.
    pub verifies: Option<Words>,
    /// Flags with which it rewrites files. A formatter that has none does so unless it verifies.
    pub fixes: Words,
}

/// What the arguments that are not flags stand for.
#[derive(Clone, Copy)]
pub enum Operands {
    Targets,
    Filters,
    /// Targets if they look like paths, else filters.
    Either,
    Other,
}

/// The tools that `program` may be, the more specific first.
pub fn of_program(program: &str) -> impl Iterator<Item = &'static CheckTool> {
    all().filter(move |tool| {
        tool.name.strip_prefix(program).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    })
}

pub fn all() -> impl Iterator<Item = &'static CheckTool> {
    [scripting::TOOLS, node::TOOLS, compiled::TOOLS].into_iter().flatten()
}

const COMPILES: &[CheckKind] = &[CheckKind::Build, CheckKind::Typecheck];

const fn tool(name: &'static str, kind: CheckKind, ecosystem: Ecosystem) -> CheckTool {
    CheckTool { ecosystem: Some(ecosystem), ..general(name, kind) }
}

/// A tool that belongs to no one ecosystem.
const fn general(name: &'static str, kind: CheckKind) -> CheckTool {
    CheckTool {
        name,
        kind,
        ecosystem: None,
        implies: &[],
        aliases: Words::NONE,
        verbs: Words::NONE,
        operands: Operands::Targets,
        valued: Words::NONE,
        dirs: Words::NONE,
        targets: Words::NONE,
        filters: Words::NONE,
        excludes: Words::NONE,
        parts: Words::NONE,
        only_failed: Words::NONE,
        dry_run: Words::NONE,
        only_builds: Words::NONE,
        verifies: None,
        fixes: Words::NONE,
    }
}

const fn formatter(name: &'static str, ecosystem: Ecosystem, verifies: &'static str) -> CheckTool {
    CheckTool { verifies: Some(Words(verifies)), ..tool(name, CheckKind::Lint, ecosystem) }
}

/// Defines a setter for each list of words, so that a table's entry names only what it has.
macro_rules! setters {
    ($($field:ident)*) => {
        impl CheckTool {
            $(const fn $field(self, words: &'static str) -> Self {
                Self { $field: Words(words), ..self }
            })*
        }
    };
}

setters!(aliases verbs valued dirs targets filters excludes parts only_failed dry_run only_builds fixes);

impl CheckTool {
    const fn implies(self, implies: &'static [CheckKind]) -> Self {
        Self { implies, ..self }
    }

    const fn operands(self, operands: Operands) -> Self {
        Self { operands, ..self }
    }

    /// The same tool under another name.
    const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }
}
