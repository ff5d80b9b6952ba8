//! Lists a project's packages, and answers questions about their files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use fast_glob::glob_match;
use turnproof_core::git;
use turnproof_core::host::Need;
use turnproof_core::{paths, text};
use walkdir::{DirEntry, WalkDir};

use super::table::{LAUNCHERS, MANIFESTS, SKIPPED_FOLDERS, Sign, lists};
use crate::fetch::Fetcher;
use crate::files;
use crate::home::real_path;

/// Deep enough for `services/shop/api/tests/unit/test_cart.py`.
const MAX_DEPTH: usize = 6;
const MAX_FILE_BYTES: u64 = 256 << 10;

/// The project's own folder, or one below it that has a manifest such as `package.json`.
pub struct Package {
    pub path: PathBuf,
    /// Relative to the project, and empty for its own folder.
    pub dir: String,
    /// Relative to the package, without those of the packages inside it.
    files: Vec<String>,
}

impl Package {
    /// The project's own folder comes first, and each package before those inside it.
    pub fn all(root: &Path) -> Vec<Self> {
        let files = own_files(root);
        let manifests = files.iter().filter(|file| glob_match(MANIFESTS, paths::file_name(file)));
        // `tests/requirements.txt` belongs to the package that is tested.
        let dirs = manifests.map(|file| parent(file)).filter(|dir| !dir.ends_with("tests"));
        let mut packages: BTreeMap<&str, Vec<String>> =
            dirs.chain([""]).map(|dir| (dir, Vec::new())).collect();
        for file in &files {
            let mut dir = parent(file);
            while !packages.contains_key(dir) {
                dir = parent(dir);
            }
            packages.entry(dir).or_default().extend(paths::below(dir, file).map(str::to_owned));
        }
        let package =
            |(dir, files): (&str, _)| Self { path: root.join(dir), dir: dir.into(), files };
        packages.into_iter().map(package).collect()
    }

    pub fn matching(&self, glob: &str) -> impl Iterator<Item = &String> {
        self.files.iter().filter(move |file| glob_match(glob, file))
    }

    /// The first file that shows `sign`.
    pub fn find(&self, (glob, texts): Sign) -> Option<&String> {
        let holds_a_text = |content: String| texts.split('|').any(|text| content.contains(text));
        self.matching(glob)
            .find(|file| texts.is_empty() || self.read(file).is_some_and(holds_a_text))
    }

    pub fn read(&self, file: &str) -> Option<String> {
        Some(text::decode(&files::head(&self.path.join(file), MAX_FILE_BYTES).ok()?).into_owned())
    }

    /// `{npm} run test` becomes `pnpm run test` beside or below a `pnpm-lock.yaml`.
    pub fn with_launcher(&self, command: &str) -> String {
        let rows = || LAUNCHERS.iter().filter(|(name, ..)| command.starts_with(name));
        let levels = Path::new(&self.dir).components().count();
        let nearest = (0..=levels).find_map(|level| {
            let files = rows().map(|row| (row, "../".repeat(level) + row.1));
            files.into_iter().find(|(row, file)| !row.1.is_empty() && self.path.join(file).exists())
        });
        match nearest.or(rows().next_back().map(|default| (default, String::new()))) {
            Some(((name, _, launcher), file)) => {
                command.replacen(name, &launcher.replace("{file}", &file), 1)
            }
            None => command.to_owned(),
        }
    }
}

/// Leaves out folders that git ignores, and other repositories inside this one.
fn own_files(root: &Path) -> Vec<String> {
    let ignored = ignored_by_git(root).unwrap_or_default();
    let is_foreign = |folder: &DirEntry| {
        let name = folder.file_name().to_string_lossy();
        lists(SKIPPED_FOLDERS, &name)
            || name.starts_with('.') && !lists(".github .circleci", &name)
            || folder.path().join(".git").exists()
            || ignored.contains(&real_path(folder.path()))
    };
    let walk = WalkDir::new(root).min_depth(1).max_depth(MAX_DEPTH).sort_by_file_name();
    let entries =
        walk.into_iter().filter_entry(|entry| !entry.file_type().is_dir() || !is_foreign(entry));
    let files = entries.flatten().filter(|entry| !entry.file_type().is_dir());
    files.filter_map(|file| relative(root, file.path())).collect()
}

fn ignored_by_git(dir: &Path) -> Option<BTreeSet<PathBuf>> {
    let fetch = |need: &Need| Fetcher::default().fetch(need);
    let root = git::root_of(&dir.to_string_lossy(), &fetch).ok()??;
    let names = git::Repository::open(&root, &fetch).ok()?.ignored().ok()?;
    Some(names.iter().map(|name| Path::new(&root).join(name)).collect())
}

/// The path from `root` to `path`, with forward slashes.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}
