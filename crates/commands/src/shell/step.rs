//! What is known about one step of a command line.

use serde::{Deserialize, Serialize};
use turnproof_base::{CheckKind, Ecosystem, OperationKind};
use turnproof_transcript::FileAction;

/// One simple command, with `bash -c`, `uv run`, `timeout` and other wrappers taken off.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The program's base name, then its arguments, unquoted.
    pub words: Vec<String>,
    /// Where it runs after any `cd` or `-C`: absolute, or relative to where the line started.
    pub dir: Option<String>,
    pub role: Role,
    /// Files that it changes, through a redirect or by what it is (`sed -i`, `mv`, `git restore`).
    pub writes: Vec<Write>,
    pub output: Sink,
    /// Started with `&`, and not waited for.
    pub background: bool,
}

impl Step {
    pub(super) fn new(words: Vec<String>, role: Role) -> Self {
        Self { words, dir: None, role, writes: Vec::new(), output: Sink::Shown, background: false }
    }

    pub fn program(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    pub fn check(&self) -> Option<&CheckStep> {
        if let Role::Check(check) = &self.role { Some(check) } else { None }
    }
}

/// What a step is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Check(CheckStep),
    Operation(OperationKind),
    /// Asks CI how it went: `gh pr checks`, `gh run view`.
    Ci,
    /// Shows or filters these files: `cat`, `tail`, `grep`.
    Show(Vec<String>),
    /// Prints its own arguments, so its output is no evidence: `echo`, `printf`.
    Echo,
    /// Fetches a figure or a record: `curl`, `du`, a `select`.
    Lookup,
    /// Sets the working tree aside (`git stash`). Checks that follow judge other code.
    Stash,
    /// Brings it back (`git stash pop`).
    Unstash,
    /// Known to run no check: `ls`, `git status`, a formatter, `pytest --collect-only`.
    Inert,
    /// Could do anything, including a check: `./scripts/go.sh`, `python x.py`, `$CMD`.
    Opaque,
}

/// A command that tests, builds, lints or type-checks.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckStep {
    pub kind: CheckKind,
    /// The tool's usual name in lower case (`pytest`, `cargo test`). `None` for a script or a
    /// target that is known only by its name (`npm test`, `make lint`), and may run anything.
    pub tool: Option<&'static str>,
    pub ecosystem: Option<Ecosystem>,
    /// Other kinds that a pass also proves: `cargo test` builds and type-checks.
    pub implies: Vec<CheckKind>,
    pub scope: Scope,
}

/// How much of the project a check was asked to cover. The default is all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    /// The files, folders, packages and test ids that it names. `.` and `./...` name nothing.
    pub targets: Vec<String>,
    /// Patterns that select tests by name: `-k slug`, `-run TestX`, the `unit` of `test:unit`.
    pub filters: Vec<String>,
    /// What it leaves out: `--skip`, `--ignore`, `--deselect`, `-k "not x"`.
    pub excludes: Vec<String>,
    /// It reruns what failed last time: `--lf`, `--onlyFailures`.
    pub only_failed: bool,
}

impl Scope {
    /// Whether it narrows nothing, beyond naming a folder that holds all of a project's tests.
    pub fn is_whole(&self) -> bool {
        const TEST_ROOTS: &[&str] = &["test", "tests", "spec", "t", "src"];
        let holds_all = |target: &String| {
            TEST_ROOTS.contains(&target.trim_start_matches("./").trim_end_matches('/'))
        };
        self.targets.iter().all(holds_all) && self.filters.is_empty() && self.excludes.is_empty()
    }
}

/// A change that a step makes to the working tree.
#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    /// `path` is absolute or relative to where the line started, and may be a glob.
    File { path: String, action: FileAction },
    /// Puts a file back as git has it, or as a backup had it.
    Restore { path: String },
    /// Changes layout only: a formatter, or a linter's own fixes.
    Format,
    /// May change files that it does not name: `git pull`, `patch`, `xargs sed -i`.
    Unnamed,
}

/// Where a step's output went.
#[derive(Clone, Debug, PartialEq)]
pub enum Sink {
    /// All of it reached the record.
    Shown,
    /// Its last lines did: `| tail`.
    Tail,
    /// This many of its first lines did: `| head -20`.
    Head(usize),
    /// Some lines did: `| grep`.
    Filtered,
    /// It went to this file, and not to the record.
    File(String),
    Discarded,
}

/// What is known about how one step ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    Failed,
    /// One of several steps of an `&&` chain failed, and this may be it, or lie on either side.
    MaybeFailed,
    /// Never started: an earlier step stopped the chain, or its program was not found.
    NotRun,
    /// Its status was masked by a pipe, a `;` or an `|| true`, or was not recorded.
    Unknown,
}

impl Ending {
    pub fn may_be_a_failure(self) -> bool {
        matches!(self, Self::Failed | Self::MaybeFailed)
    }
}
