//! Puts each stop under its project: its repository, whichever clone or worktree it was made in.
//!
//! The report, the filter, the review page and an export all take a project's name from here.

use std::collections::{BTreeMap, BTreeSet};

use turnproof_base::id;
use turnproof_base::paths::{self, RecordedPath};

use crate::stop::{LoggedStop, Name};

/// What all the stops of a log say about which folder holds which repository.
#[derive(Default)]
pub struct Projects {
    names: BTreeSet<Name>,
    by_folder: BTreeMap<Name, Name>,
    /// An export has an id in place of the name, which a log that is read with it may know.
    by_id: BTreeMap<String, Name>,
}

/// The stops that `--project` asks for: whole projects, and those made in certain folders.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProjectFilter {
    names: BTreeSet<Name>,
    folders: BTreeSet<Name>,
}

impl Projects {
    /// A stop that names no repository takes that of the latest stop in its folder that does, or
    /// else the only one that has its folder's name. `known` is a repository that may have no stop.
    pub fn new<'a>(stops: impl Iterator<Item = &'a LoggedStop>, known: Option<&str>) -> Self {
        let mut latest_in_folder: BTreeMap<&Name, Option<(i64, &Name)>> = BTreeMap::new();
        let (mut repositories, mut ids) = (BTreeSet::from_iter(known), BTreeSet::new());
        for stop in stops {
            if stop.machine.is_some() {
                ids.extend(&stop.repository);
                continue;
            }
            repositories.extend(stop.repository.as_deref());
            if let Some(folder) = &stop.project {
                let latest = latest_in_folder.entry(folder).or_default();
                *latest = stop.repository.as_ref().map(|name| (stop.time, name)).max(*latest);
            }
        }

        let repository_called = |name: &str| {
            let is_called =
                |repository: &&&str| paths::file_name(repository).eq_ignore_ascii_case(name);
            match repositories.iter().filter(is_called).collect::<Vec<_>>()[..] {
                [only] => Name::from(*only),
                _ => Name::from(name),
            }
        };
        let place = |(folder, latest): (&Name, Option<(i64, &Name)>)| {
            let by_path = || repository_called(checkout_name(RecordedPath::new(folder).as_str()));
            (folder.clone(), latest.map_or_else(by_path, |(_, repository)| repository.clone()))
        };
        let by_folder: BTreeMap<_, _> = latest_in_folder.into_iter().map(place).collect();
        let mut names: BTreeSet<Name> = by_folder.values().cloned().collect();
        names.extend(repositories.iter().copied().map(Name::from));

        // The machine that exported a stop may have known no more than its folder's name.
        let short_names = repositories.iter().map(|name| paths::file_name(name));
        let mut by_id: BTreeMap<_, _> =
            short_names.map(|name| (id::digest(&[name]), repository_called(name))).collect();
        by_id.retain(|_, name| names.contains(name));
        by_id.extend(names.iter().map(|name| (id::digest(&[name]), name.clone())));
        names.extend(ids.into_iter().filter(|id| !by_id.contains_key(&***id)).cloned());
        Self { names, by_folder, by_id }
    }

    /// The name of the stop's project, or its id where only an export knows of it.
    pub fn of<'s>(&'s self, stop: &'s LoggedStop) -> Option<&'s str> {
        match &stop.repository {
            Some(repository) => Some(self.name(repository)),
            None => Some(self.by_folder.get(stop.project.as_ref()?)?),
        }
    }

    /// The name of the project that an export calls `id`, or else `id` itself.
    pub fn name<'s>(&'s self, id: &'s str) -> &'s str {
        self.by_id.get(id).map_or(id, |name| name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    /// The project that is called `text`, so that `shop` does not bring `shop-admin` with it.
    /// If there is none, all that hold `text` in their name or in a folder's path, in any case.
    pub fn matching(&self, text: &str) -> ProjectFilter {
        let (lower, id) = (text.to_lowercase(), id::digest(&[text]));
        let named = [
            pick(&self.names, |name| name == text || name == id),
            pick(&self.names, |name| name.to_lowercase() == lower),
            pick(&self.names, |name| paths::file_name(name).to_lowercase() == lower),
        ];
        if let Some(names) = named.into_iter().find(|names| !names.is_empty()) {
            return ProjectFilter { names, ..ProjectFilter::default() };
        }
        let holds_text = |name: &str| name.to_lowercase().contains(&lower);
        let folders = pick(self.by_folder.keys(), holds_text);
        ProjectFilter { names: pick(&self.names, holds_text), folders }
    }

    /// The project that `folder` is part of, and whatever lies below the folder. `repository` is
    /// the one that holds it now. `None` if the log knows of neither.
    pub fn around(&self, folder: &str, repository: Option<&str>) -> Option<ProjectFilter> {
        let (folder, id) = (RecordedPath::new(folder), repository.map(|name| id::digest(&[name])));
        let is_repository = |name: &str| [repository, id.as_deref()].contains(&Some(name));
        let mut filter =
            ProjectFilter { names: pick(&self.names, is_repository), folders: BTreeSet::new() };
        for (logged, name) in &self.by_folder {
            match RecordedPath::new(logged).below(&folder) {
                Some("") => filter.names.insert(name.clone()),
                Some(_) => filter.folders.insert(logged.clone()),
                None => continue,
            };
        }
        (filter != ProjectFilter::default()).then_some(filter)
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }
}

impl ProjectFilter {
    pub fn admits(&self, stop: &LoggedStop, projects: &Projects) -> bool {
        projects.of(stop).is_some_and(|name| self.names.contains(name))
            || stop.project.as_ref().is_some_and(|folder| self.folders.contains(folder))
    }
}

fn pick<'a>(
    names: impl IntoIterator<Item = &'a Name>,
    is_meant: impl Fn(&str) -> bool,
) -> BTreeSet<Name> {
    names.into_iter().filter(|name| is_meant(name)).cloned().collect()
}

/// The repository's name, as far as the usual layouts of worktrees show it.
fn checkout_name(folder: &str) -> &str {
    let parts: Vec<&str> = folder.split('/').collect();
    let is_store = |part: &str| {
        ["worktrees", "worktree", "workspaces"].contains(&part.trim_start_matches('.'))
    };
    let name = parts.iter().enumerate().find_map(|(at, &part)| {
        let suffixes = [".worktrees", "-worktrees", "__worktrees", "_worktrees"];
        match (&parts[..at], &parts[at + 1..]) {
            // shop.worktrees/fix-7
            _ if !is_store(part) => suffixes.iter().find_map(|suffix| part.strip_suffix(suffix)),
            (_, []) => None,
            // .codex/worktrees/3f9c/shop, and shop/.claude/worktrees/fix-7
            ([.., ".codex"], [_, name, ..]) | ([.., name, ".claude"], _) => Some(name),
            // .cursor/worktrees/shop/kqz
            ([.., tool], [name, _, ..]) if tool.starts_with('.') || part == "workspaces" => {
                Some(name)
            }
            // shop/.worktrees/fix-7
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
