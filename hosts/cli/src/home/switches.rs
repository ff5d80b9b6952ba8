//! Reads and writes `switches.json`.

use std::fs::File;

use anyhow::{Context, Result, ensure};
use turnproof_core::policy::{SettingsRole, Switches};

use super::Home;
use super::settings::{SETTINGS_BYTES, settings_file};
use crate::files::{self, Durability};

impl Home {
    pub fn switches(&self) -> Result<Switches> {
        let file = settings_file(SettingsRole::Switches, &self.switches_file());
        let switches = file.as_ref().map(Switches::read).transpose();
        Ok(switches.context("nothing was changed: mend or delete this file")?.unwrap_or_default())
    }

    /// Applies `change`, and replaces the file in one step if that changed anything.
    pub fn edit_switches<T>(&self, change: impl FnOnce(&mut Switches) -> T) -> Result<T> {
        let path = self.switches_file();
        let unwritable = || format!("cannot write {}", path.display());
        files::private_dir(self.root()).with_context(unwritable)?;
        // The folder is locked, since the file is about to be another one. Where that cannot be
        // done, two commands at once may lose one change, but never tear the file.
        let _lock = File::open(self.root()).inspect(|folder| drop(folder.lock()));
        let before = self.switches()?;
        let mut after = before.clone();
        let result = change(&mut after);
        if after != before {
            let json = after.to_json();
            let fits = json.len() as u64 <= SETTINGS_BYTES;
            ensure!(fits, "the trusted policies would pass 2 MiB in all: revoke one first");
            files::replace(&path, json.as_bytes(), Durability::Synced).with_context(unwritable)?;
        }
        Ok(result)
    }
}
