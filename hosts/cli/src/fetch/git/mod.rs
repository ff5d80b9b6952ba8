//! Git facts, from libgit2. Nothing is written, so a locked index is no obstacle.

mod history;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use git2::{
    Error, ErrorClass, ErrorCode, IndexEntryExtendedFlag, Repository, RepositoryOpenFlags, Status,
    StatusOptions,
};
use turnproof_core::host::{Git, GitFile, GitQuery, GitStatus};

use crate::clock;
use crate::home::real_path;

/// Where a path that the session knew is now.
type Locate<'a> = &'a dyn Fn(&Path) -> PathBuf;

pub fn ask(query: &GitQuery, locate: Locate<'_>) -> Git {
    facts(query, locate).unwrap_or_else(|error| Git::Failed { error: error.message().to_owned() })
}

fn facts(query: &GitQuery, locate: Locate<'_>) -> Result<Git, Error> {
    let dir = locate(Path::new(&query.dir));
    if !dir.is_dir() {
        return Err(Error::from_str("the working directory does not exist"));
    }
    let repository = match Repository::open_ext(&dir, RepositoryOpenFlags::empty(), [""; 0]) {
        Err(e) if (e.class(), e.code()) == (ErrorClass::Repository, ErrorCode::NotFound) => {
            // A `.git` file that leads nowhere is a broken worktree, not the lack of a repository.
            let broken = dir.ancestors().any(|above| above.join(".git").is_file());
            return if broken { Err(e) } else { Ok(Git::NotARepository) };
        }
        opened => opened?,
    };
    let root = repository.workdir().ok_or_else(|| Error::from_str("the repository is bare"))?;
    let root = real_path(root);
    let mut files: Vec<(String, GitStatus, PathBuf)> = match &query.paths {
        None => differing(&repository, None)?
            .into_iter()
            .map(|(name, status)| (name.clone(), status, root.join(name)))
            .collect(),
        Some(paths) => {
            let name = |path: &String| name_in(&root, &locate(Path::new(path)));
            let asked: Vec<_> = paths.iter().filter_map(|path| Some((path, name(path)?))).collect();
            let names: Vec<_> = asked.iter().map(|(_, name)| name.as_str()).collect();
            let found = differing(&repository, Some(&names))?;
            let answer = |(path, name): &(&String, String)| {
                Some(((*path).clone(), *found.get(name)?, root.join(name)))
            };
            asked.iter().filter_map(answer).collect()
        }
    };
    files.sort_by(|a, b| a.0.cmp(&b.0));
    files.dedup_by(|a, b| a.0 == b.0);
    let files = files.into_iter().take(Git::MAX_FILES).map(|(path, status, file)| {
        let born = (status == GitStatus::Untracked).then(|| born(&file)).flatten();
        GitFile { path, status, born }
    });
    let (branch, head) = position(&repository)?;
    let lists_changes = query.history.as_ref().is_some_and(|it| it.list_changed);
    let dirty = differing(&repository, (!lists_changes).then_some(&[]))?;
    let history =
        query.history.as_ref().map(|it| history::of(&repository, it, dirty.keys())).transpose()?;
    Ok(Git::Known { branch, head, files: files.collect(), history })
}

/// The branch and the commit.
fn position(repository: &Repository) -> Result<(Option<String>, Option<String>), Error> {
    let reference = repository.find_reference("HEAD")?;
    let branch = reference.symbolic_target_bytes().map(|target| {
        String::from_utf8_lossy(target.strip_prefix(b"refs/heads/").unwrap_or(target)).into_owned()
    });
    let commit = match repository.head() {
        Err(error) if error.code() == ErrorCode::UnbornBranch => None,
        head => Some(head?.peel_to_commit()?.id()),
    };
    Ok((branch, commit.map(|id| id.to_string())))
}

/// Git's name for `path`. Links above it are resolved, but it may be a link itself.
fn name_in(root: &Path, path: &Path) -> Option<String> {
    let real = real_path(path.parent()?).join(path.file_name()?);
    let parts: Option<Vec<_>> = real.strip_prefix(root).ok()?.iter().map(|p| p.to_str()).collect();
    Some(parts?.join("/")).filter(|name| !name.is_empty())
}

/// Those of `names`, or of all files, that differ from HEAD.
fn differing(
    repository: &Repository,
    names: Option<&[&str]>,
) -> Result<BTreeMap<String, GitStatus>, Error> {
    let mut options = StatusOptions::new();
    options.include_untracked(true).recurse_untracked_dirs(true).exclude_submodules(true);
    if let Some(names) = names {
        if names.is_empty() {
            return Ok(BTreeMap::new());
        }
        // Literal names also let libgit2 skip every folder that holds none of them.
        options.disable_pathspec_match(true);
        for name in names {
            options.pathspec(*name);
        }
    }
    let statuses = repository.statuses(Some(&mut options))?;
    // A nested repository is listed as one untracked folder.
    let files = statuses.iter().filter(|entry| !entry.path_bytes().ends_with(b"/"));
    // libgit2 takes a file that a sparse checkout leaves out for a deleted one.
    let index = repository.index()?;
    let files = files.filter(|entry| {
        let indexed = || index.get_path(entry.index_to_workdir()?.old_file().path()?, 0);
        let skipped = IndexEntryExtendedFlag::SKIP_WORKTREE.bits();
        entry.status() != Status::WT_DELETED
            || indexed().is_none_or(|file| file.flags_extended & skipped == 0)
    });
    let files = files.map(|entry| {
        let untracked = entry.status().contains(Status::WT_NEW);
        let status = if untracked { GitStatus::Untracked } else { GitStatus::Changed };
        (String::from_utf8_lossy(entry.path_bytes()).into_owned(), status)
    });
    Ok(files.collect())
}

fn born(file: &Path) -> Option<i64> {
    file.symlink_metadata().ok()?.created().ok().map(clock::millis).filter(|&time| time > 0)
}

// They build their repositories with a POSIX shell.
#[cfg(all(test, unix))]
mod tests;
