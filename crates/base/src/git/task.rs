//! One repository during one task: where HEAD stood, what was committed, and what is pushed.

use std::collections::BTreeSet;

use super::disk::Disk;
use super::{Move, Repository, Result, Status};
use crate::host::{HistoryQuery, Pushed};

/// How far back a reflog is read.
pub const MAX_MOVES: usize = 1000;
const MAX_COMMITS: usize = 100;

pub struct Task<'a> {
    pub repository: &'a Repository<'a>,
    pub disk: Disk<'a>,
    pub root: &'a str,
    pub status: &'a Status,
    pub query: &'a HistoryQuery,
    /// HEAD's moves during the task, latest first, and then the one before them.
    moves: Vec<Move>,
}

/// A commit that was made in this working tree during the task.
pub struct Commit<'a> {
    /// Where HEAD was before it. For an amended commit, that is not its parent.
    pub previous: &'a str,
    pub seconds: i64,
    pub files: BTreeSet<String>,
}

impl<'a> Task<'a> {
    pub fn read(
        repository: &'a Repository<'a>,
        disk: Disk<'a>,
        root: &'a str,
        status: &'a Status,
        query: &'a HistoryQuery,
    ) -> Result<Self> {
        let mut moves = Vec::new();
        if let (Some(since), Some(_)) = (query.since, &status.head) {
            moves = repository.reflog("HEAD", MAX_MOVES)?;
            // A move in the very second in which the task began is taken to be part of it.
            let during = moves.iter().take_while(|entry| entry.seconds >= since / 1000).count();
            moves.truncate(during + 1);
        }
        Ok(Self { repository, disk, root, status, query, moves })
    }

    pub fn path_of(&self, name: &str) -> String {
        format!("{}/{name}", self.root)
    }

    /// The commit at which HEAD stood when the task began, or else the first that it stood at.
    pub fn base(&self) -> Option<&str> {
        self.query.since.filter(|_| self.moves.len() < MAX_MOVES)?;
        self.moves.last().map(|entry| entry.id.as_str()).or(self.status.head.as_deref())
    }

    /// Latest first, or `None` if there are too many to read. The files that a checkout, a pull or
    /// a merge brought in are somebody else's work.
    pub fn commits(&self) -> Result<Option<Vec<Commit<'_>>>> {
        let is_commit = |pair: &&[Move]| {
            pair[0].message.starts_with("commit") && !pair[0].message.starts_with("commit (merge)")
        };
        let made: Vec<&[Move]> = self.moves.windows(2).filter(is_commit).collect();
        if made.len() > MAX_COMMITS || self.moves.len() >= MAX_MOVES {
            return Ok(None);
        }
        let commits = made.into_iter().map(|pair| {
            let files = self.repository.files_between(&pair[1].id, &pair[0].id)?;
            Ok(Commit { previous: &pair[1].id, seconds: pair[0].seconds, files })
        });
        commits.collect::<Result<_>>().map(Some)
    }

    /// Whether a checkout, a pull, a reset or a stash may have written a file at this time, in
    /// milliseconds. Each writes its files shortly before its entry in the reflog.
    pub fn moved_head_at(&self, time: i64) -> bool {
        let writes_files = |pair: &&[Move]| {
            let Move { id, message, .. } = &pair[0];
            !message.starts_with("commit") && (*id != pair[1].id || message.starts_with("reset"))
        };
        let mut moves = self.moves.windows(2).filter(writes_files);
        moves.any(|pair| (pair[0].seconds - 2..=pair[0].seconds).contains(&(time / 1000)))
    }

    pub fn pushed(&self) -> Result<Pushed> {
        let Status { branch, head, upstream, .. } = self.status;
        if head.is_none() {
            return Ok(Pushed::Unknown);
        }
        // A branch that tracks `origin/main` is pushed to some other ref, which this clone may not
        // follow. And after a checkout, the branch that was pushed may be the one that was left.
        let upstream_name = upstream.as_deref().and_then(|name| Some(name.split_once('/')?.1));
        let has_switched =
            self.moves.first().is_some_and(|entry| entry.message.starts_with("checkout"));
        let push_would_show =
            branch.is_some() && upstream_name == branch.as_deref() && !has_switched;
        let limit = if push_would_show { i32::MAX as u32 } else { 1 };
        Ok(match self.repository.count_unpushed(limit)? {
            0 => Pushed::Yes,
            commits if push_would_show => Pushed::No { commits },
            _ => Pushed::Unknown,
        })
    }
}
