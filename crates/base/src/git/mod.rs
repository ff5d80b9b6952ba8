//! Works out git facts, for every host.
//!
//! The few things that are read from a repository are the methods of [`Repository`]. Here they are
//! read from the output of the `git` program. A host may offer a faster way, as the binary does with
//! libgit2, and the program then reads only the repositories which that way cannot.

mod differences;
mod disk;
mod files;
mod program;
mod repository;
mod snapshot;
mod task;

use std::cell::RefCell;
use std::collections::BTreeSet;

use self::disk::Disk;
use self::program::Program;
pub use self::repository::{Blob, Move, Repository, Result, Status};
pub use self::snapshot::{Snapshot, differing, snapshot};
use self::task::Task;
use crate::host::{
    Answer, Answers, FileInfo, Git, GitFile, GitQuery, GitStatus, History, HistoryQuery, Need,
    Pushed,
};

/// Answers [`Need::FileInfo`], [`Need::File`] and [`Need::GitCommand`].
pub type Fetch<'a> = &'a dyn Fn(&Need) -> Answer;

/// Opens the repository whose working tree has this root, without the `git` program.
pub type Library = fn(root: &str) -> Result<Box<dyn Repository>>;

/// Does `work` with the answers so far. If it asked for more, its result is thrown away, and the
/// caller tries again once the host has fetched them.
pub fn with_answers<T>(
    answers: &Answers,
    work: impl FnOnce(Fetch<'_>) -> T,
) -> std::result::Result<T, Vec<Need>> {
    let open = RefCell::new(Vec::new());
    let result = work(&|need| {
        answers.ask(need.clone(), &mut open.borrow_mut()).cloned().unwrap_or(Answer::Declined)
    });
    let open = open.into_inner();
    if open.is_empty() { Ok(result) } else { Err(open) }
}

/// The answer to a [`Need::Git`].
pub fn facts(query: &GitQuery, fetch: Fetch<'_>, library: Option<Library>) -> Git {
    Inquiry { query, fetch, library }.answer().unwrap_or_else(|error| Git::Failed { error })
}

/// The root of the working tree that holds `dir`, if any does.
pub fn root_of(dir: &str, fetch: Fetch<'_>) -> Result<Option<String>> {
    Ok(Disk(fetch).working_tree(dir)?.map(|(_, root)| root))
}

/// Reads the repository at `root` with `library`, or if that fails, with the `git` program.
pub fn read<T>(
    root: &str,
    fetch: Fetch<'_>,
    library: Option<Library>,
    work: impl Fn(&dyn Repository) -> Result<T>,
) -> Result<T> {
    let by_library = library.and_then(|open| work(&*open(root).ok()?).ok());
    by_library.map_or_else(|| work(&Program::open(root, fetch)?), Ok)
}

struct Inquiry<'a> {
    query: &'a GitQuery,
    fetch: Fetch<'a>,
    library: Option<Library>,
}

/// A file in question, in the repository that holds it.
struct Asked<'a> {
    path: &'a str,
    /// Git's name for it: relative to the repository's root.
    name: &'a str,
    info: &'a FileInfo,
}

/// What one repository says.
struct Report {
    branch: Option<String>,
    head: Option<String>,
    files: Vec<GitFile>,
    history: Option<History>,
}

impl Inquiry<'_> {
    fn answer(&self) -> Result<Git> {
        let disk = Disk(self.fetch);
        let paths: BTreeSet<&str> = self.query.paths.iter().flatten().map(String::as_str).collect();
        let (dir, infos) = disk.locate(&self.query.dir, paths.iter().copied())?;
        let folders = || infos.iter().map(|info| disk::parent(&info.real_path));
        let roots = disk.repository_roots(folders().chain([dir.as_str()]))?;
        let Some(main_root) = roots.holding(&dir) else { return Ok(Git::NotARepository) };

        let holders: Vec<Option<&str>> = folders().map(|folder| roots.holding(folder)).collect();
        let asked_in = |root: &str| -> Vec<Asked<'_>> {
            let all = paths.iter().zip(&infos).zip(&holders);
            all.filter(|(_, holder)| **holder == Some(root))
                .map(|((path, info), _)| Asked {
                    path,
                    name: &info.real_path[root.len() + 1..],
                    info,
                })
                .collect()
        };
        let mut report = self.read(main_root, &dir, &asked_in(main_root))?;
        let mut other_roots: BTreeSet<&str> = holders.iter().flatten().copied().collect();
        let mut holds_no_work_yet = !other_roots.remove(main_root);
        for root in other_roots {
            report.add(self.read(root, &dir, &asked_in(root)).ok(), holds_no_work_yet);
            holds_no_work_yet = false;
        }

        let Report { branch, head, mut files, history } = report;
        if self.query.paths.is_some() {
            // A file that is in no repository, or in one that cannot be read, stays unknown.
            let unknown =
                |path: &str| GitFile { path: path.into(), status: GitStatus::Unknown, born: None };
            for file in std::mem::replace(&mut files, paths.into_iter().map(unknown).collect()) {
                let place = files.partition_point(|other| other.path < file.path);
                files[place] = file;
            }
        }
        Ok(Git::Known { branch, head, files, history })
    }

    fn read(&self, root: &str, dir: &str, asked: &[Asked<'_>]) -> Result<Report> {
        read(root, self.fetch, self.library, |repository| self.report(repository, root, dir, asked))
    }

    fn report(
        &self,
        repository: &dyn Repository,
        root: &str,
        dir: &str,
        asked: &[Asked<'_>],
    ) -> Result<Report> {
        let no_history = HistoryQuery::default();
        let query = self.query.history.as_ref().unwrap_or(&no_history);
        let names: Vec<&str> = asked.iter().map(|file| file.name).collect();
        let is_whole_tree = self.query.paths.is_none() || query.list_differences;
        let status = repository.status((!is_whole_tree).then_some(&names))?;
        let task = Task::read(repository, Disk(self.fetch), root, &status, query)?;
        let files = match self.query.paths {
            Some(_) => files::statuses(&task, asked)?,
            None => files::whole_tree(&task)?,
        };
        let history = || -> Result<History> {
            let (differences, is_partial) = differences::list(&task, dir, &names)?;
            Ok(History {
                pushed: task.pushed()?,
                missing: repository.missing(&query.commits)?,
                base: task.base().map(str::to_owned),
                is_partial,
                differences,
                ..History::default()
            })
        };
        let history = self.query.history.is_some().then(history).transpose()?;
        Ok(Report { branch: status.branch.clone(), head: status.head.clone(), files, history })
    }
}

impl Report {
    /// Adds what a submodule, a worktree or another repository says, or `None` if it cannot be read.
    /// A repository that holds none of the work has no say in whether the work is pushed.
    fn add(&mut self, other: Option<Self>, holds_no_work_yet: bool) {
        let (files, other) = other.map(|other| (other.files, other.history)).unwrap_or_default();
        self.files.extend(files);
        let Some(history) = &mut self.history else { return };
        let other = other.unwrap_or(History { is_partial: true, ..History::default() });
        history.pushed = match (history.pushed, other.pushed) {
            _ if holds_no_work_yet => other.pushed,
            (Pushed::Yes, Pushed::Yes) | (Pushed::No { .. }, Pushed::No { .. }) => history.pushed,
            _ => Pushed::Unknown,
        };
        history.missing.retain(|id| other.missing.contains(id));
        history.is_partial |= other.is_partial;
        history.differences.extend(other.differences);
    }
}
