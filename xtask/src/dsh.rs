//! Adds the plugin to a dsh profile, straight from the checkout.

use std::env;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

use crate::{Workspace, plugin, tools};

pub fn add(workspace: &Workspace, profile: &str) -> Result<()> {
    let sh = &workspace.sh;
    if tools::on_path("dsh").is_none() {
        bail!(
            "`dsh` is not on PATH. Install DeepSeek Harness first: pip install deepseek-harness-runtime-bin"
        );
    }
    let bundle = keep_for_dsh(sh, &plugin::bundle(workspace)?)?;
    // dsh installs plugins with pnpm. The person's own comes first, since it made the profile's store.
    let mut path: Vec<PathBuf> =
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    path.push(tools::build_tools(workspace)?.join(".bin"));
    cmd!(sh, "dsh plugin --profile {profile} add {bundle}")
        .env("PATH", env::join_paths(path)?)
        .run()?;
    println!("turnproof is in the dsh profile `{profile}`. Restart dsh to load it.");
    Ok(())
}

/// A profile goes on naming the file that a plugin came from, so that file must outlive
/// `cargo clean`, and must not change under a profile that has recorded its checksum.
fn keep_for_dsh(sh: &Shell, bundle: &Path) -> Result<PathBuf> {
    let home = env::var_os("DSH_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".dsh"))).context("set DSH_HOME")?;
    let bytes = sh.read_binary_file(bundle)?;
    let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(&bytes);
    let kept = std::path::absolute(home)?.join(format!("turnproof/{digest:016x}.tgz"));
    sh.write_file(&kept, bytes)?;
    Ok(kept)
}
