//! dsh takes a plugin, into one profile at a time, and only through its own command.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use turnproof_core::text::digest;

use super::plugin;
use crate::files;

const PACKAGE: &str = "dsh-turnproof";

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

/// A profile goes on naming the folder that a plugin came from. So the package is kept under a
/// name that no other version has.
pub fn how_to_add(folder: &Path, dry_run: bool) -> Result<String> {
    let texts: Vec<_> =
        plugin::PACKAGE.iter().map(|(_, content)| String::from_utf8_lossy(content)).collect();
    let kept = folder.join("turnproof").join(digest(&[&texts.concat()]));
    if !dry_run {
        plugin::unpack(&kept).with_context(|| format!("cannot write {}", kept.display()))?;
    }
    let source = format!("file:{}", kept.display());
    let source = if source.contains(' ') { format!("\"{source}\"") } else { source };
    Ok(format!("dsh takes a plugin. Run `dsh plugin --profile web add {source}`."))
}

pub fn how_to_remove(profile: &str) -> String {
    format!("Run `dsh plugin --profile {profile} remove {PACKAGE}`.")
}
