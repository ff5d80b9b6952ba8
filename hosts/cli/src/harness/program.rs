//! Finds programs on `PATH`, and a lasting name for this one.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::files::{self, Durability};
use crate::home::Home;

pub const NAME: &str = "turnproof";

/// The files that `program` may stand for, in the order of `PATH`. On Windows that includes shims.
pub fn on_path(program: &str) -> impl Iterator<Item = PathBuf> {
    which::which_all_global(program).into_iter().flatten().filter(|path| path.is_absolute())
}

pub fn is_this_program(path: &Path) -> bool {
    let this = env::current_exe().and_then(dunce::canonicalize);
    this.is_ok_and(|this| dunce::canonicalize(path).is_ok_and(|path| path == this))
}

/// Where `install` keeps a program that was run from a cache.
pub fn kept_copy(home: &Home) -> PathBuf {
    home.root().join("bin").join(format!("{NAME}{EXE_SUFFIX}"))
}

/// How a hook should name this program. A package manager keeps a link in place across upgrades
/// and moves the file behind it, so a link on `PATH`, or the one that was run, comes first.
pub fn lasting_name(home: &Home, is_shared: bool, dry_run: bool) -> Result<String> {
    // A project's settings are shared with people who keep the program somewhere else.
    if is_shared
        && on_path(NAME).next().is_some_and(|path| is_this_program(&path) && !may_vanish(&path))
    {
        return Ok(NAME.to_owned());
    }
    let as_run = env::args_os().next().and_then(|path| std::path::absolute(path).ok());
    let this = env::current_exe()?;
    let mut names = on_path(NAME).chain(as_run).chain([this.clone()]);
    let path =
        names.find(|path| is_this_program(path) && !may_vanish(path)).unwrap_or(kept_copy(home));
    if !dry_run && !is_this_program(&path) {
        keep(&this, &path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let name = path.to_str().map(str::to_owned);
    name.with_context(|| format!("{} is not UTF-8: move the program elsewhere", path.display()))
}

fn keep(this: &Path, copy: &Path) -> std::io::Result<()> {
    files::replace(copy, &fs::read(this)?, Durability::Synced)?;
    fs::set_permissions(copy, this.metadata()?.permissions())
}

/// Whether it lies in the cache of `npx`, `uvx` or their like, or among a project's dependencies.
fn may_vanish(path: &Path) -> bool {
    let is_cache = |dir: &Path| {
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let is_local = name == "node_modules" && dir.with_file_name("package.json").exists();
        // Cargo marks its target folder too, but somebody who builds there means that file.
        let tag = fs::read_to_string(dir.join("CACHEDIR.TAG"));
        is_local
            || ["_npx", ".cache", "Caches", ".pnpm"].contains(&&*name)
            || dir.join("pyvenv.cfg").exists()
            || tag.is_ok_and(|tag| !tag.contains("cargo"))
    };
    path.ancestors().skip(1).any(is_cache)
}
