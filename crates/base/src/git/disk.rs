//! Finds out which repository holds a file. Real paths here have forward slashes, and none at the end.

use std::collections::BTreeSet;

use super::{Fetch, Result};
use crate::host::{Answer, FileInfo, FileKind, Need};

#[derive(Clone, Copy)]
pub struct Disk<'a>(pub Fetch<'a>);

/// The roots of some working trees.
pub struct Roots<'a>(BTreeSet<&'a str>);

impl Disk<'_> {
    pub fn describe(self, paths: Vec<String>) -> Result<Vec<FileInfo>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let count = paths.len();
        match (self.0)(&Need::FileInfo(paths)) {
            Answer::FileInfo(mut infos) if infos.len() == count => {
                for on_windows in infos.iter_mut().filter(|info| !info.real_path.starts_with('/')) {
                    on_windows.real_path = on_windows.real_path.replace('\\', "/");
                }
                Ok(infos)
            }
            _ => Err("the host did not describe the files".to_owned()),
        }
    }

    /// The last `limit` bytes of a regular file.
    pub fn read(self, path: &str, limit: u32) -> Option<Vec<u8>> {
        match (self.0)(&Need::File { path: path.to_owned(), limit }) {
            Answer::Bytes(bytes) => bytes.ok(),
            _ => None,
        }
    }

    /// The real path of `dir`, and what is known of each of `files`.
    pub fn locate<'p>(
        self,
        dir: &str,
        files: impl Iterator<Item = &'p str>,
    ) -> Result<(String, Vec<FileInfo>)> {
        // `dir` may be a link, and only the links above a path are resolved.
        let mut infos =
            self.describe(files.map(String::from).chain([dir.into(), git_in(dir)]).collect())?;
        match (infos.pop(), infos.pop()) {
            (Some(inside), Some(itself)) if itself.kind != FileKind::Missing => {
                Ok((parent(&inside.real_path).to_owned(), infos))
            }
            _ => Err("the working directory does not exist".to_owned()),
        }
    }

    /// The real path of `dir`, and the root of the working tree that holds it, if any does.
    pub fn working_tree(self, dir: &str) -> Result<Option<(String, String)>> {
        let (dir, _) = self.locate(dir, std::iter::empty())?;
        let root = self.repository_roots(std::iter::once(dir.as_str()))?.holding(&dir);
        Ok(root.map(|root| (dir.clone(), root.to_owned())))
    }

    /// The working trees at or above any of `folders`.
    pub fn repository_roots<'p>(self, folders: impl Iterator<Item = &'p str>) -> Result<Roots<'p>> {
        let above: BTreeSet<&str> = folders.flat_map(ancestors).collect();
        let signs = above.iter().flat_map(|folder| [git_in(folder), git_in(folder) + "/HEAD"]);
        let signs = self.describe(signs.collect())?;
        // In a worktree or a submodule, `.git` is a file. An empty `.git` folder is no repository.
        let roots = above.into_iter().zip(signs.chunks(2)).filter(|(_, signs)| {
            signs[0].kind == FileKind::File || signs[1].kind != FileKind::Missing
        });
        Ok(Roots(roots.map(|(folder, _)| folder).collect()))
    }
}

impl Roots<'_> {
    /// The innermost one at or above `folder`.
    pub fn holding<'p>(&self, folder: &'p str) -> Option<&'p str> {
        ancestors(folder).find(|above| self.0.contains(above))
    }
}

fn git_in(folder: &str) -> String {
    format!("{folder}/.git")
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |path| Some(path.rsplit_once('/')?.0))
}
