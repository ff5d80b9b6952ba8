//! Puts each stop under its repository, whichever clone or worktree it was made in.

use std::collections::{BTreeMap, BTreeSet};

use turnproof_base::paths::{self, RecordedPath};

use crate::stop::LoggedStop;

/// What all the stops of a log say about which folder holds which repository.
#[derive(Default)]
pub struct Projects<'a> {
    by_folder: BTreeMap<&'a str, String>,
}

impl<'a> Projects<'a> {
    /// A stop that names no repository takes that of another stop in its folder, or else the only
    /// one that has its folder's name. `known` is a repository that may have no stop.
    pub fn new(stops: impl Iterator<Item = &'a LoggedStop>, known: Option<&str>) -> Self {
        let mut folders: BTreeMap<&str, Option<&str>> = BTreeMap::new();
        for stop in stops {
            if let Some(folder) = stop.project.as_deref() {
                let repository = folders.entry(folder).or_default();
                *repository = repository.or(stop.repository.as_deref());
            }
        }
        let repositories: BTreeSet<&str> =
            folders.values().flatten().copied().chain(known).collect();
        let guess = |folder: &str| {
            let folder = RecordedPath::new(folder);
            let name = checkout_name(folder.as_str());
            let mut alike =
                repositories.iter().filter(|it| paths::file_name(it).eq_ignore_ascii_case(name));
            alike.next().filter(|_| alike.next().is_none()).map_or(name, |it| it).to_owned()
        };
        let named = folders
            .iter()
            .map(|(&folder, it)| (folder, it.map_or_else(|| guess(folder), str::to_owned)));
        Self { by_folder: named.collect() }
    }

    pub fn of<'s>(&'s self, stop: &'s LoggedStop) -> Option<&'s str> {
        let by_folder = || self.by_folder.get(stop.project.as_deref()?).map(String::as_str);
        stop.repository.as_deref().or_else(by_folder)
    }
}

/// The repository's name, as far as the usual layouts of worktrees show it.
fn checkout_name(folder: &str) -> &str {
    let parts: Vec<&str> = folder.split('/').collect();
    let is_store = |part: &str| {
        ["worktrees", "worktree", "workspaces"].contains(&part.trim_start_matches('.'))
    };
    let name = parts.iter().enumerate().find_map(|(at, &part)| {
        let beside = [".worktrees", "-worktrees", "__worktrees", "_worktrees"]
            .iter()
            .find_map(|it| part.strip_suffix(it));
        match (&parts[..at], &parts[at + 1..]) {
            _ if !is_store(part) => beside,
            (_, []) => None,
            ([.., ".codex"], [_, name, ..]) | ([.., name, ".claude"], _) => Some(name),
            ([.., tool], [name, _, ..]) if tool.starts_with('.') || part == "workspaces" => {
                Some(name)
            }
            ([.., name], _) if part != "workspaces" => Some(name),
            _ => None,
        }
    });
    name.unwrap_or(paths::file_name(folder))
}

#[test]
fn a_worktree_is_named_for_its_repository() {
    for folder in [
        "/home/a/shop",
        "/home/a/shop/.claude/worktrees/fix-7",
        "/home/a/shop/.worktrees/fix-7/api",
        "/home/a/shop.worktrees/fix-7",
        "/home/a/.codex/worktrees/3f9c/shop",
        "/home/a/.cursor/worktrees/shop/kqz",
        "/home/a/conductor/workspaces/shop/lisbon",
        "/workspaces/shop",
    ] {
        assert_eq!(checkout_name(folder), "shop", "{folder}");
    }
}
