//! Finds or installs a Rust compiler that can build for another target.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use xshell::cmd;

use crate::{Workspace, tools};

pub const WASM: &str = "wasm32-unknown-unknown";
const CONDA_VERSION: &str = "1.96.0";
/// Behind a firewall rustup can hang instead of failing.
const RUSTUP_PATIENCE: Duration = Duration::from_secs(45);

/// How to call cargo for a target.
pub struct Toolchain {
    pub cargo: PathBuf,
    pub env: Vec<(&'static str, PathBuf)>,
}

/// The usual compiler if it has or can get the target. Else conda-forge's, which has the standard
/// library for WebAssembly, and builds it from source for any other.
pub fn for_target(workspace: &Workspace, target: &str) -> Result<Toolchain> {
    let sh = &workspace.sh;
    let usual = sh.var_os("RUSTC").map_or_else(|| PathBuf::from("rustc"), PathBuf::from);
    let library = cmd!(sh, "{usual} --print target-libdir --target {target}").quiet().read()?;
    let has_target = || Path::new(&library).is_dir();
    let (name, package) = match target {
        WASM => ("rust", format!("rust-std-{WASM}")),
        _ => ("rust-src", "rust-src".to_owned()),
    };
    // Once conda-forge's compiler is there, rustup has failed before: do not wait for it again.
    if !has_target() && !workspace.tools.join(name).join("bin/rustc").exists() {
        ask_rustup(target)?;
    }
    if has_target() {
        return Ok(Toolchain { cargo: workspace.cargo.clone().into(), env: Vec::new() });
    }
    let packages = ["rust", &package].map(|it| format!("{it}={CONDA_VERSION}"));
    let bin = tools::conda(workspace, name, &packages).with_context(|| {
        format!("Rust lacks the {target} target. Run `rustup target add {target}`, or let micromamba fetch it")
    })?;
    let mut env = vec![("RUSTC", bin.join("rustc"))];
    if target != WASM {
        env.extend([
            ("RUSTC_BOOTSTRAP", "1".into()),
            ("CARGO_UNSTABLE_BUILD_STD", "std,panic_unwind".into()),
        ]);
    }
    Ok(Toolchain { cargo: bin.join("cargo"), env })
}

/// Whether it worked shows in the toolchain, so rustup's exit code is of no interest.
fn ask_rustup(target: &str) -> Result<()> {
    let Some(rustup) = tools::on_path("rustup") else { return Ok(()) };
    eprintln!("$ rustup target add {target}");
    let mut child =
        Command::new(rustup).args(["target", "add", target]).stdin(Stdio::null()).spawn()?;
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
