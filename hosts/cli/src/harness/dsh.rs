//! dsh takes a plugin, into one profile at a time, and only through its own command.

use std::fs;
use std::path::Path;

use serde_json::Value;
use turnproof_core::VERSION;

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

pub fn how_to_add() -> String {
    format!(
        "In a checkout of turnproof, run `cargo xtask dsh --profile web`. With the packed bundle \
         at hand, run `dsh plugin --profile web add ./{PACKAGE}-{VERSION}.tgz`."
    )
}

pub fn how_to_remove(profile: &str) -> String {
    format!("Run `dsh plugin --profile {profile} remove {PACKAGE}`.")
}
