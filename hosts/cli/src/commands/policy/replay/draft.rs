//! The policy that each project would have, with a draft in the place of one of its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use turnproof_core::policy::{Mode, Policy, SettingsFile, SettingsRole};

use crate::commands::policy::{read, role_of, takes_the_place_of, trusting, try_out};
use crate::home::{self, Home, PROJECT_POLICY};
use crate::{fetch, terminal};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Layer {
    User,
    Project,
}

pub struct Draft<'a> {
    home: &'a Home,
    file: SettingsFile,
    /// Set when the draft is a project's policy.
    project: Option<PathBuf>,
    /// The repository that holds that project.
    pub repository: Option<String>,
    switches: SettingsFile,
    /// The policy for each folder, with and without shadow mode.
    policies: BTreeMap<(String, bool), Option<Arc<Policy>>>,
}

impl<'a> Draft<'a> {
    pub fn read(home: &'a Home, path: &Path, layer: Option<Layer>) -> Result<Self> {
        let role = match layer {
            Some(Layer::User) => SettingsRole::User,
            Some(Layer::Project) => SettingsRole::Project,
            None => role_of(path),
        };
        let mut file = read(role, path)?;
        let project = match (role, role_of(path)) {
            (SettingsRole::Project, SettingsRole::Project) => {
                std::path::absolute(path)?.parent().map(home::real_path)
            }
            (SettingsRole::Project, _) => {
                let cwd = home::real_path(&std::env::current_dir()?);
                home::project_policy(&cwd)
                    .and_then(|path| Some(path.parent()?.to_owned()))
                    .or(Some(cwd))
            }
            _ => None,
        };
        // Mistakes are named by the draft's own path, before it takes the place of the real file.
        try_out(home, &file)?;
        if let Some(dir) = &project {
            file.path = dir.join(PROJECT_POLICY).to_string_lossy().into_owned();
        }
        let mut switches = home.switches()?;
        // `turnproof off` was not in force at a stop that was judged, so it does not apply to a replay.
        switches.unmute(|mute| mute.rule.is_none());
        let switches = trusting(switches, &file);
        let repository = project.as_deref().and_then(fetch::repository);
        Ok(Self { home, file, project, repository, switches, policies: BTreeMap::new() })
    }

    /// The folder here that stands for `dir`, which may be in another clone of the draft's repository.
    pub fn folder(&self, dir: Option<&str>, repository: Option<&str>) -> Option<String> {
        let is_here = |project: &&PathBuf| {
            dir.and_then(home::local).is_some_and(|dir| dir.starts_with(project))
        };
        let is_a_clone = repository.is_some() && repository == self.repository.as_deref();
        match self.project.as_ref().filter(|project| is_a_clone && !is_here(project)) {
            Some(project) => Some(project.to_string_lossy().into_owned()),
            None => dir.map(str::to_owned),
        }
    }

    /// `None` when the draft would not apply to a session that began in `dir`.
    pub fn policy(&mut self, dir: Option<&str>, in_shadow: bool) -> Option<Arc<Policy>> {
        let key = (dir.unwrap_or_default().to_owned(), in_shadow);
        let policy = self.policies.entry(key).or_insert_with(|| {
            let local = dir.and_then(home::local);
            let is_in =
                |project: &PathBuf| local.as_ref().is_some_and(|dir| dir.starts_with(project));
            if !self.project.as_ref().is_none_or(is_in) {
                return None;
            }
            let mut files = self.home.settings(local.as_deref().as_slice());
            files.retain(|file| {
                file.role != SettingsRole::Switches && !takes_the_place_of(&self.file, file)
            });
            files.extend([self.file.clone(), self.switches.clone()]);
            let mut policy = Policy::load(&files, &local.unwrap_or_default().to_string_lossy());
            // If the stop was in shadow mode and no file says so, the hook had `--shadow`. A draft
            // cannot change that.
            let has_flag = in_shadow && self.home.policy_at(dir).settings.mode != Mode::Shadow;
            if has_flag && policy.settings.mode == Mode::Steer {
                policy.settings.mode = Mode::Shadow;
            }
            Some(Arc::new(policy))
        });
        policy.clone()
    }

    pub fn describe(&self) -> String {
        match &self.project {
            Some(dir) => format!("the policy of {}", terminal::path(dir)),
            None => "your own policy".to_owned(),
        }
    }
}
