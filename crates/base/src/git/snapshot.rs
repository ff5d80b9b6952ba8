//! Remembers what a working tree holds, so that a later stop can tell which files have changed.
//! Files that git ignores are left out.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::disk::Disk;
use super::{Fetch, Repository, Result, with_answers};
use crate::host::{Answers, FileInfo, FileKind, GitStatus, Need};
use crate::paths;

/// A snapshot is stored with each result of a check, so it has to stay small.
const MAX_FILES: usize = 1000;
const MAX_NESTED_REPOSITORIES: usize = 50;
/// A larger file is known by its size and time, which takes no reading.
const MAX_HASHED_BYTES: u64 = 4 << 20;

/// The contents of a working tree at one moment: a commit, and what differs from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    /// `None` before the first commit.
    head: Option<String>,
    /// An id of the contents of each changed, staged or untracked file. `None` for a deleted one.
    files: BTreeMap<String, Option<String>>,
    /// The submodules and other repositories inside this one, by their folders.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    nested: BTreeMap<String, Snapshot>,
}

/// A snapshot of the working tree that holds `dir`. `None` if there is none, if git failed, or if
/// too much has changed.
pub fn snapshot(dir: &str, answers: &Answers) -> std::result::Result<Option<Snapshot>, Vec<Need>> {
    with_answers(answers, |fetch| {
        let (_, root) = Disk(fetch).working_tree(dir).ok()??;
        take(&root, fetch, &mut 0).ok()
    })
}

/// The absolute paths of the files whose contents differ between two snapshots of `dir`. A commit
/// alone changes nothing. A repository that came or went is named by its folder. `None` if git failed.
pub fn differing(
    dir: &str,
    before: &Snapshot,
    now: &Snapshot,
    answers: &Answers,
) -> std::result::Result<Option<Vec<String>>, Vec<Need>> {
    if before == now {
        return Ok(Some(Vec::new()));
    }
    with_answers(answers, |fetch| {
        let (real_dir, root) = Disk(fetch).working_tree(dir).ok()??;
        // `dir` may lead through a link, and the caller knows the files by that spelling.
        let as_given = |path: String| match paths::below(&real_dir, &path) {
            Some(rest) => format!("{}/{rest}", dir.trim_end_matches('/')),
            None => path,
        };
        Some(compare(&root, before, now, fetch).ok()?.into_iter().map(as_given).collect())
    })
}

fn take(root: &str, fetch: Fetch<'_>, nested_count: &mut usize) -> Result<Snapshot> {
    let git = Repository::open(root, fetch)?;
    let mut status = git.status(None)?;
    status
        .files
        .retain(|name, state| *state != GitStatus::Untracked || !is_installed_or_built(name));
    let is_garbled = |name: &String| name.contains(char::REPLACEMENT_CHARACTER);
    if status.files.len() > MAX_FILES || status.files.keys().any(is_garbled) {
        return Err("too many files have changed, or one has a name that is not UTF-8".to_owned());
    }
    let path_of = |name: &String| format!("{root}/{name}");
    let infos = Disk(fetch).describe(status.files.keys().map(path_of).collect())?;
    let files = || status.files.keys().map(String::as_str).zip(&infos);
    let hashable = files().filter(|(name, info)| is_hashable(name, info)).map(|(name, _)| name);
    let mut hashes = git.hash_files(&hashable.collect::<Vec<_>>())?.into_iter();
    let files = files().map(|(name, info)| {
        let id = match info.kind {
            FileKind::Missing | FileKind::Folder => None,
            _ if is_hashable(name, info) => hashes.next(),
            _ => Some(format!("{} bytes at {}", info.size, info.modified.unwrap_or_default())),
        };
        // A script that is no longer executable can break a check.
        let mode = if status.mode_changes.contains(name) { " with another mode" } else { "" };
        (name.to_owned(), id.map(|id| id + mode))
    });
    let mut snapshot =
        Snapshot { head: status.head.clone(), files: files.collect(), nested: BTreeMap::new() };

    // Git would look into a submodule with that one's settings in force, so each is opened apart.
    let mut folders = status.repositories.clone();
    if let Some(head) = &status.head {
        folders.extend(git.submodules(head)?);
    }
    let signs =
        Disk(fetch).describe(folders.iter().map(|name| path_of(name) + "/.git").collect())?;
    for (folder, _) in folders.iter().zip(signs).filter(|(_, sign)| sign.kind != FileKind::Missing)
    {
        *nested_count += 1;
        if *nested_count > MAX_NESTED_REPOSITORIES {
            return Err("too many repositories lie inside this one".to_owned());
        }
        snapshot.nested.insert(folder.clone(), take(&path_of(folder), fetch, nested_count)?);
    }
    Ok(snapshot)
}

/// Projects forget to ignore these folders, and each holds thousands of files.
fn is_installed_or_built(name: &str) -> bool {
    let folders = ["site-packages", "node_modules", "__pycache__", ".venv", ".tox", ".gradle"];
    name.split('/').any(|part| folders.contains(&part)) || name.starts_with("target/")
}

fn is_hashable(name: &str, info: &FileInfo) -> bool {
    info.kind == FileKind::File && info.size <= MAX_HASHED_BYTES && !name.contains(['\n', '\r'])
}

fn compare(root: &str, before: &Snapshot, now: &Snapshot, fetch: Fetch<'_>) -> Result<Vec<String>> {
    let git = Repository::open(root, fetch)?;
    let mut names = match (&before.head, &now.head) {
        (Some(old), Some(new)) if old != new => git.files_between(old, new)?,
        (Some(only), None) | (None, Some(only)) => git.files_between(empty_tree(only), only)?,
        _ => BTreeSet::new(),
    };
    // Where a snapshot lists a file, that counts, and not what its commit holds.
    let listed: BTreeSet<&String> = before.files.keys().chain(now.files.keys()).collect();
    let (old_ids, new_ids) = (before.ids(&listed, &git)?, now.ids(&listed, &git)?);
    names.retain(|name| !listed.contains(name) && !now.nested.contains_key(name));
    let changed =
        listed.iter().zip(old_ids.iter().zip(&new_ids)).filter(|(_, (old, new))| old != new);
    names.extend(changed.map(|(name, _)| (*name).clone()));

    let mut found: BTreeSet<String> = names.iter().map(|name| format!("{root}/{name}")).collect();
    for folder in BTreeSet::from_iter(before.nested.keys().chain(now.nested.keys())) {
        let path = format!("{root}/{folder}");
        match (before.nested.get(folder), now.nested.get(folder)) {
            (Some(old), Some(new)) if old == new => {}
            (Some(old), Some(new)) => found.extend(compare(&path, old, new, fetch)?),
            _ => found.extend([path]),
        }
    }
    Ok(found.into_iter().collect())
}

impl Snapshot {
    /// A working tree that holds this commit, and nothing else.
    pub fn of_commit(id: &str) -> Self {
        Self { head: Some(id.to_owned()), ..Self::default() }
    }

    pub fn head(&self) -> Option<&str> {
        self.head.as_deref()
    }

    /// The id of each file's contents, or `None` where there was no such file.
    fn ids(&self, names: &BTreeSet<&String>, git: &Repository<'_>) -> Result<Vec<Option<String>>> {
        let unlisted = names.iter().filter(|name| !self.files.contains_key(**name));
        let wanted = unlisted.filter_map(|name| Some((self.head.as_deref()?, name.as_str())));
        let mut committed = git.find_blobs(&wanted.collect::<Vec<_>>())?.into_iter();
        let ids = names.iter().map(|name| match self.files.get(*name) {
            Some(id) => id.clone(),
            None => committed.next().flatten().map(|blob| blob.id),
        });
        Ok(ids.collect())
    }
}

/// Git knows the empty tree without storing it. Its id depends on the kind of hash that `commit` is.
fn empty_tree(commit: &str) -> &'static str {
    match commit.len() {
        40 => "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        _ => "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
    }
}
