//! Reads a repository with libgit2, which spares each stop several processes.
//!
//! Any error hands the repository over to the `git` program. libgit2 refuses reftable, SHA-256, and
//! split or sparse indexes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use git2::{Branch, ErrorCode, IndexEntryExtendedFlag, ObjectType, StatusOptions, Tree};
use turnproof_core::base::git::{Blob, Move, Repository, Result, Status};
use turnproof_core::host::GitStatus;

struct Library(git2::Repository);

pub fn open(root: &str) -> Result<Box<dyn Repository>> {
    attempt(|| Ok(Box::new(Library(git2::Repository::open(format!("{root}/"))?)) as _))
}

fn attempt<T>(read: impl FnOnce() -> std::result::Result<T, git2::Error>) -> Result<T> {
    read().map_err(|error| error.message().to_owned())
}

/// Takes "not found" as an answer.
fn found<T>(
    read: std::result::Result<T, git2::Error>,
) -> std::result::Result<Option<T>, git2::Error> {
    match read {
        Err(error) if matches!(error.code(), ErrorCode::NotFound | ErrorCode::UnbornBranch) => {
            Ok(None)
        }
        read => read.map(Some),
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Library {
    fn tree(&self, revision: &str) -> std::result::Result<Tree<'_>, git2::Error> {
        self.0.revparse_single(revision)?.peel_to_tree()
    }

    fn differing(&self, names: Option<&[&str]>) -> Result<BTreeMap<String, GitStatus>> {
        if names.is_some_and(<[_]>::is_empty) {
            return Ok(BTreeMap::new());
        }
        let mut options = StatusOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).exclude_submodules(true);
        // Literal names also let libgit2 skip every folder that holds none of them.
        options.disable_pathspec_match(names.is_some());
        for name in names.unwrap_or_default() {
            options.pathspec(*name);
        }
        let (statuses, index) =
            attempt(|| Ok((self.0.statuses(Some(&mut options))?, self.0.index()?)))?;
        // A nested repository is listed as one untracked folder.
        let files = statuses.iter().filter(|entry| !entry.path_bytes().ends_with(b"/"));
        // libgit2 takes a file that a sparse checkout leaves out for a deleted one.
        let files = files.filter(|entry| {
            let indexed = || index.get_path(entry.index_to_workdir()?.old_file().path()?, 0);
            let skipped = IndexEntryExtendedFlag::SKIP_WORKTREE.bits();
            entry.status() != git2::Status::WT_DELETED
                || indexed().is_none_or(|file| file.flags_extended & skipped == 0)
        });
        let files = files.map(|entry| {
            let is_new = entry.status().contains(git2::Status::WT_NEW);
            (
                text(entry.path_bytes()),
                if is_new { GitStatus::Untracked } else { GitStatus::Changed },
            )
        });
        Ok(files.collect())
    }
}

impl Repository for Library {
    fn git_dir(&self) -> String {
        self.0.path().to_string_lossy().trim_end_matches('/').to_owned()
    }

    fn status(&self, names: Option<&[&str]>) -> Result<Status> {
        let files = self.differing(names)?;
        attempt(|| {
            let reference = self.0.find_reference("HEAD")?;
            let target = reference.symbolic_target_bytes();
            let branch = target.map(|name| text(name.strip_prefix(b"refs/heads/").unwrap_or(name)));
            let Some(head) = found(self.0.head())? else {
                return Ok(Status { branch, files, ..Status::default() });
            };
            let id = head.peel_to_commit()?.id().to_string();
            let upstream = Branch::wrap(head).upstream().ok();
            let upstream = upstream.map(|upstream| text(upstream.get().shorthand_bytes()));
            Ok(Status { branch, head: Some(id), upstream, files, ..Status::default() })
        })
    }

    fn reflog(&self, reference: &str, limit: usize) -> Result<Vec<Move>> {
        attempt(|| {
            // Asked for a reflog that does not exist, libgit2 would create it.
            if !self.0.reference_has_log(reference)? {
                return Ok(Vec::new());
            }
            let log = self.0.reflog(reference)?;
            let moves =
                log.iter().filter(|entry| !entry.id_new().is_zero()).take(limit).map(|entry| {
                    Move {
                        id: entry.id_new().to_string(),
                        seconds: entry.committer().when().seconds(),
                        message: text(entry.message_bytes().unwrap_or_default()),
                    }
                });
            Ok(moves.collect())
        })
    }

    fn count_unpushed(&self, limit: u32) -> Result<u32> {
        attempt(|| {
            let mut walk = self.0.revwalk()?;
            walk.push_head()?;
            walk.hide_glob("refs/remotes/*")?;
            walk.take(limit as usize).try_fold(0, |count, commit| commit.map(|_| count + 1))
        })
    }

    fn missing(&self, ids: &[String]) -> Result<Vec<String>> {
        let is_missing = |id: &&String| matches!(found(self.0.revparse_single(id)), Ok(None));
        Ok(ids.iter().filter(is_missing).cloned().collect())
    }

    fn files_between(&self, old: &str, new: &str) -> Result<BTreeSet<String>> {
        attempt(|| {
            let diff =
                self.0.diff_tree_to_tree(Some(&self.tree(old)?), Some(&self.tree(new)?), None)?;
            Ok(diff.deltas().filter_map(|delta| delta.new_file().path_bytes()).map(text).collect())
        })
    }

    fn find_blobs(&self, wanted: &[(&str, &str)]) -> Result<Vec<Option<Blob>>> {
        attempt(|| {
            let objects = self.0.odb()?;
            let blobs = wanted.iter().map(|(revision, name)| {
                let entry =
                    found(self.tree(revision).and_then(|tree| tree.get_path(Path::new(name))))?;
                let entry = entry.filter(|entry| entry.kind() == Some(ObjectType::Blob));
                let Some(id) = entry.map(|entry| entry.id()) else { return Ok(None) };
                Ok(Some(Blob { id: id.to_string(), size: objects.read_header(id)?.0 as u64 }))
            });
            blobs.collect()
        })
    }

    fn read_blobs(&self, blobs: &[&Blob]) -> Result<Vec<Vec<u8>>> {
        let read =
            |blob: &&Blob| attempt(|| Ok(self.0.find_blob(blob.id.parse()?)?.content().to_vec()));
        blobs.iter().map(read).collect()
    }
}
