//! Works out git facts, for every host. A host only runs `git` and looks at files.

mod differences;
mod disk;
mod files;
mod repository;
mod snapshot;
mod task;

use std::cell::RefCell;
use std::collections::BTreeSet;

use self::disk::Disk;
use self::repository::{Blob, Status};
pub use self::repository::{Move, Repository};
pub use self::snapshot::{Snapshot, differing, snapshot};
use self::task::Task;
use crate::host::{
    Answer, Answers, FileInfo, Git, GitFile, GitQuery, GitStatus, History, Need, Pushed,
};

/// Answers [`Need::FileInfo`], [`Need::File`] and [`Need::GitCommand`].
pub type Fetch<'a> = &'a dyn Fn(&Need) -> Answer;

/// The error is a message for a person.
pub type Result<T> = std::result::Result<T, String>;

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
pub fn facts(query: &GitQuery, fetch: Fetch<'_>) -> Git {
    answer(query, fetch).unwrap_or_else(|error| Git::Failed { error })
}

/// The root of the working tree that holds `dir`, if any does.
pub fn root_of(dir: &str, fetch: Fetch<'_>) -> Result<Option<String>> {
    Ok(Disk(fetch).working_tree(dir)?.map(|(_, root)| root))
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

fn answer(query: &GitQuery, fetch: Fetch<'_>) -> Result<Git> {
    let disk = Disk(fetch);
    let paths: BTreeSet<&str> = query.paths.iter().flatten().map(String::as_str).collect();
    let (dir, infos) = disk.locate(&query.dir, paths.iter().copied())?;
    let folders = || infos.iter().map(|info| disk::parent(&info.real_path));
    let roots = disk.repository_roots(folders().chain([dir.as_str()]))?;
    let Some(main_root) = roots.holding(&dir) else { return Ok(Git::NotARepository) };

    let holders: Vec<Option<&str>> = folders().map(|folder| roots.holding(folder)).collect();
    let report_of = |root: &str| {
        let all = paths.iter().zip(&infos).zip(&holders);
        let asked = all
            .filter(|(_, holder)| **holder == Some(root))
            .map(|((path, info), _)| Asked { path, name: &info.real_path[root.len() + 1..], info });
        Report::read(query, fetch, root, &dir, &asked.collect::<Vec<_>>())
    };
    let mut report = report_of(main_root)?;
    let mut other_roots: BTreeSet<&str> = holders.iter().flatten().copied().collect();
    let mut holds_no_work_yet = !other_roots.remove(main_root);
    for root in other_roots {
        report.add(report_of(root).ok(), holds_no_work_yet);
        holds_no_work_yet = false;
    }

    let Report { branch, head, mut files, history } = report;
    if query.paths.is_some() {
        // A file that is in no repository, or in one that cannot be read, stays unknown.
        let unknown =
            |path: &str| GitFile { path: path.into(), status: GitStatus::Unknown, born: None };
        for file in std::mem::replace(&mut files, paths.into_iter().map(unknown).collect()) {
            let position = files.partition_point(|other| other.path < file.path);
            files[position] = file;
        }
    }
    Ok(Git::Known { branch, head, files, history })
}

impl Report {
    fn read(
        query: &GitQuery,
        fetch: Fetch<'_>,
        root: &str,
        dir: &str,
        asked: &[Asked<'_>],
    ) -> Result<Self> {
        let repository = Repository::open(root, fetch)?;
        let past = query.history.clone().unwrap_or_default();
        let names: Vec<&str> = asked.iter().map(|file| file.name).collect();
        let is_whole_tree = query.paths.is_none() || past.list_differences;
        let status = repository.status((!is_whole_tree).then_some(&names))?;
        let task = Task::read(&repository, Disk(fetch), root, &status, &past)?;
        let files = match query.paths {
            Some(_) => files::statuses(&task, asked)?,
            None => files::whole_tree(&task)?,
        };
        let history = || -> Result<History> {
            let (differences, is_partial) = differences::list(&task, dir, &names)?;
            Ok(History {
                pushed: task.pushed()?,
                missing: repository.missing(&past.commits)?,
                base: task.base().map(str::to_owned),
                is_partial,
                differences,
                ..History::default()
            })
        };
        let history = query.history.is_some().then(history).transpose()?;
        Ok(Self { branch: status.branch, head: status.head, files, history })
    }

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
