//! All that is ever read from a repository. Nothing is written, so a locked index is no obstacle.

use std::collections::{BTreeMap, BTreeSet};

use crate::host::GitStatus;

/// The error is a message for a person.
pub type Result<T> = std::result::Result<T, String>;

/// One working tree. A file's name is relative to its root, with forward slashes.
pub trait Repository {
    /// The folder that holds this working tree's HEAD.
    fn git_dir(&self) -> String;

    /// With `names`, other files may be left out.
    fn status(&self, names: Option<&[&str]>) -> Result<Status>;

    /// The latest `limit` entries in the reflog of a ref such as `HEAD` or `refs/stash`, latest first.
    fn reflog(&self, reference: &str, limit: usize) -> Result<Vec<Move>>;

    /// How many of HEAD's commits no remote-tracking ref holds, counting up to `limit`.
    fn count_unpushed(&self, limit: u32) -> Result<u32>;

    /// Those of these ids, which may be abbreviated, that name nothing.
    fn missing(&self, ids: &[String]) -> Result<Vec<String>>;

    /// The files that differ between two commits.
    fn files_between(&self, old: &str, new: &str) -> Result<BTreeSet<String>>;

    /// For each revision and name, the file that is there. A revision may not exist.
    fn find_blobs(&self, wanted: &[(&str, &str)]) -> Result<Vec<Option<Blob>>>;

    fn read_blobs(&self, blobs: &[&Blob]) -> Result<Vec<Vec<u8>>>;
}

#[derive(Debug, Default)]
pub struct Status {
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<String>,
    /// Such as `origin/main`. `None` if there is none, or it is gone.
    pub upstream: Option<String>,
    /// The changed and the untracked files, without those of a repository inside this one.
    pub files: BTreeMap<String, GitStatus>,
    /// Those of `files` that became executable, or ceased to be.
    pub mode_changes: BTreeSet<String>,
    /// The untracked repositories inside this one, and the submodules that are new or have moved.
    pub repositories: BTreeSet<String>,
}

/// An entry of a reflog.
#[derive(Debug)]
pub struct Move {
    /// The commit that the ref moved to.
    pub id: String,
    /// Since the Unix epoch. A reflog keeps no finer time.
    pub seconds: i64,
    /// Such as `commit (amend): Round the total`.
    pub message: String,
}

/// A file in a commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    pub id: String,
    pub size: u64,
}
