//! Finds the files that a policy is made from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use turnproof_core::policy::{Policy, Role, SettingsFile};

use super::{Home, real_path};
use crate::files;

pub const PROJECT_POLICY: &str = ".turnproof.toml";

/// More than the core accepts, so that it can tell a file that is too large.
pub const SETTINGS_BYTES: u64 = 2 << 20;

impl Home {
    /// The settings files that exist for a session that has been in `dirs`.
    pub fn settings(&self, dirs: &[&Path]) -> Vec<SettingsFile> {
        let dirs: Vec<PathBuf> = dirs.iter().map(|dir| real_path(dir)).collect();
        let above: BTreeSet<&Path> = dirs.iter().flat_map(|dir| dir.ancestors()).collect();
        let policies = above.iter().map(|dir| dir.join(PROJECT_POLICY));
        let policies: Vec<_> =
            policies.filter_map(|it| settings_file(Role::Project, &it)).collect();

        let mut files = Vec::from_iter(settings_file(Role::User, &self.policy_file()));
        if !policies.is_empty() {
            files.extend(policies.into_iter().chain(above.into_iter().filter_map(worktree)));
        }
        files.extend(self.stored_key().map(|_| found(Role::Key, &self.key_file(), Vec::new())));
        files.extend(settings_file(Role::Switches, &self.switches_file()));
        files
    }

    /// The policy in force for a stop in `cwd`.
    pub fn policy(&self, cwd: &Path) -> Policy {
        self.policy_for(cwd, cwd)
    }

    /// The same, in a session that began in `start`.
    pub fn policy_for(&self, start: &Path, cwd: &Path) -> Policy {
        let [start, cwd] = [start, cwd].map(real_path);
        let files = self.settings(&[&start, &cwd]);
        Policy::load_for(&files, &start.to_string_lossy(), &cwd.to_string_lossy())
    }

    /// The policy for a folder that a record names, which may be on another system or unknown.
    pub fn policy_at(&self, recorded: Option<&str>) -> Policy {
        match recorded.and_then(local) {
            Some(dir) => self.policy(&dir),
            None => Policy::load(&self.settings(&[]), recorded.unwrap_or_default()),
        }
    }
}

/// The place on this machine that a record names. `D:\p` names none on Linux.
pub fn local(recorded: &str) -> Option<PathBuf> {
    Some(Path::new(recorded)).filter(|path| path.is_absolute()).map(real_path)
}

/// The nearest project policy at or above `cwd`, by its real path.
pub fn project_policy(cwd: &Path) -> Option<PathBuf> {
    let cwd = real_path(cwd);
    cwd.ancestors().map(|dir| dir.join(PROJECT_POLICY)).find(|path| path.exists())
}

/// `None` if there is no such file.
pub fn settings_file(role: Role, path: &Path) -> Option<SettingsFile> {
    let content = match files::head(path, SETTINGS_BYTES) {
        // A link that leads nowhere is a file that cannot be read.
        Err(error) if files::is_missing(&error) && !path.is_symlink() => return None,
        content => content.map_err(|error| error.to_string()),
    };
    Some(SettingsFile { content, ..found(role, path, Vec::new()) })
}

fn found(role: Role, path: &Path, content: Vec<u8>) -> SettingsFile {
    SettingsFile { role, path: path.to_string_lossy().into_owned(), content: Ok(content) }
}

/// Anybody can write a `.git` file, so it counts only if the repository names it in return.
fn worktree(dir: &Path) -> Option<SettingsFile> {
    let follow = |folder: &Path, name: &str| {
        let text = String::from_utf8(files::head(&folder.join(name), 8192).ok()?).ok()?;
        dunce::canonicalize(folder.join(text.trim_start_matches("gitdir:").trim())).ok()
    };
    let (file, entry) = (dir.join(".git"), follow(dir, ".git")?);
    let git_dir = entry.parent().filter(|it| it.ends_with("worktrees"))?.parent()?;
    let content = git_dir.to_str()?.into();
    (follow(&entry, "gitdir")? == file).then(|| found(Role::Worktree, &file, content))
}
