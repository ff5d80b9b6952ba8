//! Finds or installs a Rust compiler that can build for WebAssembly.

use crate::{Workspace, tools};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};
use xshell::cmd;

pub const TARGET: &str = "wasm32-unknown-unknown";
const CONDA_PACKAGES: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];
/// Behind a firewall rustup can hang instead of failing.
const RUSTUP_PATIENCE: Duration = Duration::from_secs(45);

/// The `rustc` to build the component with: the usual one if it has or can get the target,
/// else conda-forge's.
pub fn rustc(workspace: &Workspace) -> Result<PathBuf> {
    let sh = &workspace.sh;
    let usual = sh.var_os("RUSTC").map_or_else(|| PathBuf::from("rustc"), PathBuf::from);
    let library = cmd!(sh, "{usual} --print target-libdir --target {TARGET}").read()?;
    let has_target = || Path::new(&library).is_dir();
    // Once conda-forge's compiler is there, rustup has failed before: do not wait for it again.
    if !has_target() && !workspace.tools.join("rust/bin/rustc").exists() {
        ask_rustup()?;
    }
    if has_target() {
        return Ok(usual);
    }
    let folder = tools::install(workspace, "rust", &CONDA_PACKAGES.join("\n"), |folder| {
        tools::require("micromamba", "it")?;
        let create = cmd!(sh, "micromamba create --yes --quiet --prefix {folder} --channel conda-forge");
        Ok(create.args(CONDA_PACKAGES).run()?)
    })
    .with_context(|| {
        format!("Rust lacks the {TARGET} target. Run `rustup target add {TARGET}`, or let micromamba fetch it")
    })?;
    Ok(folder.join("bin/rustc"))
}

/// Whether it worked shows in the toolchain, so rustup's exit code is of no interest.
fn ask_rustup() -> Result<()> {
    let Some(rustup) = tools::on_path("rustup") else { return Ok(()) };
    eprintln!("$ rustup target add {TARGET}");
    let mut child =
        Command::new(rustup).args(["target", "add", TARGET]).stdin(Stdio::null()).spawn()?;
    let deadline = Instant::now() + RUSTUP_PATIENCE;
    while child.try_wait()?.is_none() {
        if Instant::now() > deadline {
            eprintln!("rustup did not finish in {} s", RUSTUP_PATIENCE.as_secs());
            child.kill()?;
        }
        thread::sleep(Duration::from_millis(200));
    }
    Ok(())
}
