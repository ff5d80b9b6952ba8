//! One kind of line that a tool prints, and what it means: `end("OK").passed().weak()`.

use turnproof_base::CheckKind;

use super::Reported;

/// One shape of line, and what it means.
#[derive(Clone, Copy)]
pub struct Row {
    pub template: &'static str,
    pub role: LineRole,
    /// The result that the line states in words. Without one, its counts decide.
    pub says: Option<Reported>,
    /// Other programs print it too, as they do `OK`. So it takes another row to show that this tool ran.
    pub is_weak: bool,
    /// It shows that there is nothing to report: the run was interrupted, or is another tool's.
    pub has_no_result: bool,
    /// Only the first result of a run looks like this, as TAP's `ok 1` does.
    pub is_first: bool,
    pub kind: Option<CheckKind>,
    pub tool: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LineRole {
    /// The banner that opens a run.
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
    /// Shows that what looked like several runs was one, as after `cargo test --no-fail-fast`.
    Rejoin,
}

/// What each of the constructors below starts from.
const PLAIN: Row = Row {
    template: "",
    role: LineRole::Sign,
    says: None,
    is_weak: false,
    has_no_result: false,
    is_first: false,
    kind: None,
    tool: None,
};

macro_rules! constructors {
    ($($name:ident => $role:ident),*) => {
        $(pub const fn $name(template: &'static str) -> Row {
            Row { template, role: LineRole::$role, ..PLAIN }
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

    pub const fn no_result(self) -> Self {
        Self { has_no_result: true, ..self }
    }

    pub const fn first(self) -> Self {
        Self { is_first: true, ..self }
    }

    /// The line shows which kind of check this run was.
    pub const fn kind(self, kind: CheckKind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// The line shows which of several tools with one format this was.
    pub const fn tool(self, name: &'static str) -> Self {
        Self { tool: Some(name), ..self }
    }
}
