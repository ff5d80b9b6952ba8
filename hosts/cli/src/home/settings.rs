//! Finds the files that a policy is made from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use turnproof_core::policy::{Policy, SettingsFile, SettingsRole, in_main_tree};

use super::{Home, real_path, repository};
use crate::files;

pub const PROJECT_POLICY: &str = ".turnproof.toml";

/// More than the core accepts, so that it can tell a file that is too large.
pub const SETTINGS_BYTES: u64 = 2 << 20;

impl Home {
    /// The settings files that exist for a session that has been in `dirs`.
    pub fn settings(&self, dirs: &[&Path]) -> Vec<SettingsFile> {
        let dirs: Vec<PathBuf> = dirs.iter().map(|dir| real_path(dir)).collect();
        let above: BTreeSet<&Path> = dirs.iter().flat_map(|dir| dir.ancestors()).collect();
        let policy_in = |role, dir: &Path| settings_file(role, &dir.join(PROJECT_POLICY));

        let mut files = Vec::from_iter(settings_file(SettingsRole::User, &self.policy_file()));
        for dir in &above {
            if let Some(policy) = policy_in(SettingsRole::Project, dir) {
                let content = Ok(repository::identity(dir).into_bytes());
                let identity = SettingsFile {
                    role: SettingsRole::Identity,
                    path: policy.path.clone(),
                    content,
                };
                files.extend([policy, identity]);
            }
        }
        let worktrees: Vec<_> = above.iter().filter_map(|dir| worktree(dir)).collect();
        let in_main: Vec<_> = dirs
            .iter()
            .filter_map(|dir| in_main_tree(&dir.to_string_lossy(), &worktrees))
            .collect();
        let above_in_main: BTreeSet<&Path> =
            in_main.iter().flat_map(|dir| Path::new(dir).ancestors()).collect();
        files.extend(
            above_in_main
                .difference(&above)
                .filter_map(|dir| policy_in(SettingsRole::MainTree, dir)),
        );
        files.extend(worktrees);
        files.extend(
            self.stored_key().map(|_| found(SettingsRole::Key, &self.key_file(), Vec::new())),
        );
        files.extend(settings_file(SettingsRole::Switches, &self.switches_file()));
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

/// The top of the working tree, or else the directory of the project's policy, or else `cwd`.
pub fn project_dir(cwd: &Path) -> PathBuf {
    let checkout = files::checkout_root(cwd);
    let policy = project_policy(cwd);
    checkout.or_else(|| policy.as_deref()?.parent()).unwrap_or(cwd).to_owned()
}

/// `None` if there is no such file.
pub fn settings_file(role: SettingsRole, path: &Path) -> Option<SettingsFile> {
    let content = match files::head(path, SETTINGS_BYTES) {
        // A link that leads nowhere is a file that cannot be read.
        Err(error) if files::is_missing(&error) && !path.is_symlink() => return None,
        content => content.map_err(|error| error.to_string()),
    };
    Some(SettingsFile { content, ..found(role, path, Vec::new()) })
}

fn found(role: SettingsRole, path: &Path, content: Vec<u8>) -> SettingsFile {
    SettingsFile { role, path: path.to_string_lossy().into_owned(), content: Ok(content) }
}

fn worktree(dir: &Path) -> Option<SettingsFile> {
    let content = repository::of_linked_worktree(dir)?.to_str()?.into();
    Some(found(SettingsRole::Worktree, &dir.join(".git"), content))
}
