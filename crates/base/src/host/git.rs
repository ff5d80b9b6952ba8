//! What git is asked, and the facts that it gives. Times are milliseconds since the Unix epoch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A question about the repository that holds `dir`, and about those that hold `paths`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitQuery {
    pub dir: String,
    /// Absolute paths of the files in question, or `None` for the whole working tree.
    pub paths: Option<Vec<String>>,
    pub history: Option<HistoryQuery>,
}

/// A question about what happened during a task.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HistoryQuery {
    /// Ids of commits, in hexadecimal and perhaps abbreviated.
    pub commits: Vec<String>,
    /// When the task began.
    pub since: Option<i64>,
    /// For each path in question, how many commits the agent made after it last edited the file.
    pub commits_after_edit: BTreeMap<String, usize>,
    /// Whether to fill in [`History::differences`], and their texts.
    pub list_differences: bool,
    pub with_texts: bool,
}

/// What git said. "Not a repository" and "git failed" are not "clean".
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Git {
    #[default]
    NotAsked,
    NotARepository,
    Failed {
        error: String,
    },
    Known {
        /// `None` when HEAD is detached.
        branch: Option<String>,
        /// The full commit id. `None` before the first commit.
        head: Option<String>,
        /// Every file in question. For the whole tree, the first [`Git::MAX_FILES`] that are
        /// changed or untracked.
        files: Vec<GitFile>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        history: Option<History>,
    },
}

impl Git {
    pub const MAX_FILES: usize = 200;

    /// Empty where git gave no answer.
    pub fn files(&self) -> &[GitFile] {
        if let Self::Known { files, .. } = self { files } else { &[] }
    }

    pub fn status_of(&self, path: &str) -> GitStatus {
        let file = self.files().iter().find(|file| file.path == path);
        file.map_or(GitStatus::Unknown, |file| file.status)
    }

    /// Whether git vouches that none of the agent's work on the files in question is left to commit.
    pub fn has_nothing_to_commit(&self) -> bool {
        matches!(self, Self::Known { files, .. } if files.iter().all(|file| file.status.is_settled()))
    }

    pub fn pushed(&self) -> Pushed {
        match self {
            Self::Known { history: Some(history), .. } => history.pushed,
            _ => Pushed::Unknown,
        }
    }
}

/// A file, as the repository that holds it sees it: a submodule's file is the submodule's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitFile {
    /// As it was asked for, or relative to the repository's root when the whole tree was.
    pub path: String,
    pub status: GitStatus,
    /// When an untracked file was created, if the file system knows.
    pub born: Option<i64>,
}

/// Where the work on a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GitStatus {
    /// HEAD holds the file as it now is, or the file is neither there nor on disk.
    Committed,
    /// Staged, modified, deleted or in conflict.
    Changed,
    Untracked,
    /// Its change was put in a stash, and no commit has changed it since.
    Stashed,
    /// The agent's last edit was committed, and then somebody else changed the file.
    ChangedByOthers,
    /// It exists, and git is told to leave it out.
    Ignored,
    Unknown,
}

impl GitStatus {
    /// The agent's work on the file is known to need no commit.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Committed | Self::ChangedByOthers | Self::Ignored)
    }

    /// The agent's work on the file is known to be in no commit.
    pub fn is_uncommitted(self) -> bool {
        matches!(self, Self::Changed | Self::Untracked | Self::Stashed)
    }
}

/// Whether HEAD has been pushed. The log holds it as a count of commits, or null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Option<u32>", into = "Option<u32>")]
pub enum Pushed {
    /// Some remote-tracking ref holds it.
    Yes,
    /// None holds its last `commits`, though a push would have moved the branch's upstream.
    No { commits: u32 },
    #[default]
    Unknown,
}

impl From<Option<u32>> for Pushed {
    fn from(ahead: Option<u32>) -> Self {
        match ahead {
            Some(0) => Self::Yes,
            Some(commits) => Self::No { commits },
            None => Self::Unknown,
        }
    }
}

impl From<Pushed> for Option<u32> {
    fn from(pushed: Pushed) -> Self {
        match pushed {
            Pushed::Yes => Some(0),
            Pushed::No { commits } => Some(commits),
            Pushed::Unknown => None,
        }
    }
}

/// The answer to a [`HistoryQuery`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// Of the repositories that hold the files in question.
    #[serde(rename = "ahead", default)]
    pub pushed: Pushed,
    /// Those of the ids that name nothing in any of them.
    pub missing: Vec<String>,
    /// The commit at which HEAD stood when the task began.
    pub base: Option<String>,
    /// The paths of those `differences` that the engine found to be the agent's work.
    pub changed: Vec<String>,
    /// Those that may be the agent's work, or somebody else's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub perhaps_changed: Vec<String>,
    /// A limit was reached, so the agent may have changed files that are in neither list.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
    /// The files that anybody has changed here during the task, committed or not. Never logged.
    #[serde(skip)]
    pub differences: Vec<Difference>,
}

impl History {
    pub const MAX_CHANGED: usize = 1000;
}

/// A file that was written during a task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Relative to the query's folder where it lies inside it, and otherwise whole.
    pub path: String,
    /// When it was last written. `None` if it was deleted.
    pub modified: Option<i64>,
    /// The record shows it being edited, and yet git sees no change in it.
    pub is_as_before: bool,
    /// A checkout, a pull or a stash took place at the time of that write.
    pub may_be_checked_out: bool,
    /// `None` if they were not asked for, or are past a limit.
    pub texts: Option<Texts>,
}

/// A file's text before the task and now. It is empty where the file does not exist, or is no text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    /// As it was committed. Git does not know what was uncommitted then.
    pub before: String,
    pub after: String,
}
