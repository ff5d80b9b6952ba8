//! The words in which a tool's output is described: a [`Tool`] is a list of [`Row`]s.

use turnproof_base::{CheckKind, Ecosystem};

use super::Reported;
use super::draft::Draft;

pub struct Tool {
    pub name: Option<&'static str>,
    pub kind: CheckKind,
    pub ecosystem: Option<Ecosystem>,
    /// A line takes the first row that it matches.
    pub rows: &'static [Row],
    /// Corrects a finished draft, for what rows cannot say.
    pub amend: fn(&mut Draft<'_>),
    /// A failure that only repeats another tool's: `make` after the compiler that it ran.
    pub is_echo: bool,
}

impl Tool {
    pub const fn new(
        name: &'static str,
        kind: CheckKind,
        ecosystem: Option<Ecosystem>,
        rows: &'static [Row],
    ) -> Self {
        Self { name: Some(name), kind, ecosystem, rows, amend: |_| {}, is_echo: false }
    }

    pub const fn amended(self, amend: fn(&mut Draft<'_>)) -> Self {
        Self { amend, ..self }
    }

    pub const fn echo(self) -> Self {
        Self { is_echo: true, ..self }
    }
}

/// One shape of line, and what it means.
#[derive(Clone, Copy)]
pub struct Row {
    pub template: &'static str,
    pub role: Role,
    /// The verdict in its words. Without one, its counts decide.
    pub says: Option<Reported>,
    /// Other programs print it too, so it takes another row to show that this tool ran.
    pub is_weak: bool,
    /// It shows that there is no verdict here: the run is unfinished, or another tool's.
    pub is_void: bool,
    /// Only the first result of an invocation looks like this.
    pub is_first: bool,
    pub kind: Option<CheckKind>,
    pub tool: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The banner that opens an invocation.
    Start,
    /// Shows that the tool is running, and may give figures.
    Sign,
    /// Names something that passed.
    Pass,
    /// A test was skipped.
    Skip,
    /// Names something that failed. A summary outranks it.
    Failure,
    /// Names something that failed only if the summary agrees: it may yet be retried.
    Suspect,
    /// The summary of one binary, package or module. Parts are added up.
    Part,
    /// One line of a summary that takes several. Rows are in the order in which they print.
    Piece,
    /// The closing summary.
    End,
    /// Adds to the summary just above it.
    After,
    /// Shows that what looked like several invocations was one that kept going.
    Rejoin,
}

const fn row(role: Role, template: &'static str) -> Row {
    Row {
        template,
        role,
        says: None,
        is_weak: false,
        is_void: false,
        is_first: false,
        kind: None,
        tool: None,
    }
}

macro_rules! constructors {
    ($($name:ident => $role:ident),*) => {
        $(pub const fn $name(template: &'static str) -> Row {
            row(Role::$role, template)
        })*
    };
}

constructors!(
    start => Start, sign => Sign, pass => Pass, skip => Skip, failure => Failure, suspect => Suspect,
    part => Part, piece => Piece, end => End, after => After, rejoin => Rejoin
);

impl Row {
    pub const fn passed(self) -> Self {
        Self { says: Some(Reported::Passed), ..self }
    }

    pub const fn failed(self) -> Self {
        Self { says: Some(Reported::Failed), ..self }
    }

    pub const fn empty(self) -> Self {
        Self { says: Some(Reported::Empty), ..self }
    }

    pub const fn weak(self) -> Self {
        Self { is_weak: true, ..self }
    }

    pub const fn void(self) -> Self {
        Self { is_void: true, ..self }
    }

    pub const fn first(self) -> Self {
        Self { is_first: true, ..self }
    }

    /// The line shows which kind of check this invocation was.
    pub const fn kind(self, kind: CheckKind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// The line shows which of several tools with one format this was.
    pub const fn tool(self, name: &'static str) -> Self {
        Self { tool: Some(name), ..self }
    }
}
