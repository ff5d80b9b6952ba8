//! Reads and writes `switches.json`.

use std::fs::File;

use anyhow::{Context, Result};
use turnproof_core::policy::{Role, SettingsFile, Switches};

use crate::files::{self, Durability};
use crate::home::{self, Home};

pub fn read(home: &Home) -> Result<Switches> {
    let file = home::settings_file(Role::Switches, &home.switches_file());
    let switches = file.as_ref().map(Switches::read).transpose();
    Ok(switches.context("nothing was changed: mend or delete this file")?.unwrap_or_default())
}

/// Applies `change`, and replaces the file in one step if that changed anything.
pub fn edit<T>(home: &Home, change: impl FnOnce(&mut Switches) -> T) -> Result<T> {
    let path = home.switches_file();
    let unwritable = || format!("cannot write {}", path.display());
    files::private_dir(home.root()).with_context(unwritable)?;
    // The folder is locked, since the file is about to be another one. Where that cannot be done,
    // two commands at once may lose one change, but never tear the file.
    let _lock = File::open(home.root()).inspect(|folder| drop(folder.lock()));
    let before = read(home)?;
    let mut after = before.clone();
    let result = change(&mut after);
    if after != before {
        files::replace(&path, after.to_json().as_bytes(), Durability::Synced)
            .with_context(unwritable)?;
    }
    Ok(result)
}

/// `switches` as a settings file that trusts `policy` too, to see what would then be in force.
pub fn trusting(mut switches: Switches, policy: &SettingsFile) -> SettingsFile {
    switches.trust(&policy.path, policy.content.as_deref().unwrap_or_default());
    SettingsFile {
        role: Role::Switches,
        path: String::new(),
        content: Ok(switches.to_json().into()),
    }
}
