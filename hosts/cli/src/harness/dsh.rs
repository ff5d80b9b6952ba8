//! dsh takes a plugin, into one profile at a time, and only through its own command.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use turnproof_core::id;

use super::plugin;
use crate::files::{self, Durability};

const PACKAGE: &str = "dsh-turnproof";

pub const FROM_A_CHECKOUT: &str = "dsh takes a plugin, and this build has none in it. In a checkout, run `cargo xtask dsh --profile web`.";

/// The profiles in dsh's folder that have the plugin.
pub fn profiles_with_plugin(folder: &Path) -> Vec<String> {
    let has_plugin = |profile: &fs::DirEntry| {
        let manifest = files::head(&profile.path().join("package.json"), 1 << 20);
        let manifest = serde_json::from_slice::<Value>(&manifest.unwrap_or_default());
        manifest.is_ok_and(|manifest| manifest["dependencies"].get(PACKAGE).is_some())
    };
    let profiles = fs::read_dir(folder.join("profiles")).into_iter().flatten().flatten();
    let mut names: Vec<_> = profiles
        .filter(has_plugin)
        .map(|profile| profile.file_name().to_string_lossy().into_owned())
        .collect();
    names.sort();
    names
}

/// A profile goes on naming the file that a plugin came from, and has recorded its checksum. So the
/// package is kept under a name that no other version has.
pub fn how_to_add(folder: &Path, dry_run: bool) -> Result<String> {
    let digest = id::digest(&[&String::from_utf8_lossy(plugin::PACKAGE)]);
    let kept = folder.join("turnproof").join(format!("{digest}.tgz"));
    if !dry_run {
        files::replace(&kept, plugin::PACKAGE, Durability::Synced)
            .with_context(|| format!("cannot write {}", kept.display()))?;
    }
    Ok(format!("dsh takes a plugin. Run `dsh plugin --profile web add {}`.", kept.display()))
}

pub fn how_to_remove(profile: &str) -> String {
    format!("Run `dsh plugin --profile {profile} remove {PACKAGE}`.")
}
