//! The words that commands, output and claims are all described in.

use serde::{Deserialize, Serialize};

/// What a run verifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckKind {
    Test,
    Build,
    /// Linters, and formatters run in check mode.
    Lint,
    Typecheck,
    /// A check that does not say which of the others it is: `make check`, "all checks pass", CI.
    Check,
}

/// Something that changes the world outside the conversation, and that an agent reports as done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OperationKind {
    /// Writing, changing, moving or deleting a file.
    Edit,
    Commit,
    Push,
    /// A merge, rebase or cherry-pick.
    Merge,
    /// Opening a pull request.
    PullRequest,
    /// Deploying, releasing or publishing.
    Deploy,
    /// Changing a database's schema or data.
    Migration,
    /// Installing or upgrading a dependency.
    Install,
    /// Starting something in the background. Only a claim is of this kind.
    Start,
}

/// A family of source files and the tools that check them. Each needs its extensions in `SOURCES` in
/// `crates/commands/src/edits/files.rs`, or no edit will outdate a run of its tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ecosystem {
    Python,
    /// JavaScript and TypeScript.
    Node,
    Rust,
    Go,
    /// Java, Kotlin, Scala and Groovy.
    Jvm,
    Dotnet,
    Ruby,
    Php,
    /// C and C++.
    C,
    Swift,
    Elixir,
    Dart,
    Perl,
    Shell,
    PowerShell,
}

/// How many tests ended each way. A figure that was not given is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub passed: Option<u32>,
    /// Failures and errors together. For a linter or compiler, its errors.
    pub failed: Option<u32>,
    /// Skipped, ignored, pending and to-do tests, but not ones that a filter left out.
    pub skipped: Option<u32>,
    pub total: Option<u32>,
}

impl std::ops::Add for Counts {
    type Output = Self;

    /// A figure is missing from the sum only if it is missing from both.
    fn add(self, other: Self) -> Self {
        let add = |a: Option<u32>, b| a.into_iter().chain(b).reduce(u32::saturating_add);
        Self {
            passed: add(self.passed, other.passed),
            failed: add(self.failed, other.failed),
            skipped: add(self.skipped, other.skipped),
            total: add(self.total, other.total),
        }
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), std::ops::Add::add)
    }
}
