//! Finds or installs a Rust compiler that can build for another target.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::cmd;

use crate::{Workspace, tools};

pub const WASM: &str = "wasm32-unknown-unknown";
const CONDA_VERSION: &str = "1.96.0";

/// How to call cargo for a target.
pub struct Toolchain {
    pub cargo: PathBuf,
    pub env: Vec<(&'static str, PathBuf)>,
}

/// The usual compiler if it has or can get the target. Else conda-forge's, which has the standard
/// library for WebAssembly, and builds it from source for any other.
pub fn for_target(workspace: &Workspace, target: &str) -> Result<Toolchain> {
    let sh = &workspace.sh;
    let library = cmd!(sh, "rustc --print target-libdir --target {target}").quiet().read()?;
    let (name, library_package) = match target {
        WASM => ("rust", format!("rust-std-{WASM}={CONDA_VERSION}")),
        _ => ("rust-src", format!("rust-src={CONDA_VERSION}")),
    };
    // Once conda-forge's compiler is there, rustup has failed before: do not ask it again.
    if !Path::new(&library).is_dir() && !workspace.tools.join(name).exists() {
        // Behind a firewall rustup waits for minutes. Whether it worked shows in the toolchain.
        let _ = cmd!(sh, "rustup target add {target}").env("RUSTUP_DOWNLOAD_TIMEOUT", "20").run();
    }
    if Path::new(&library).is_dir() {
        return Ok(Toolchain { cargo: workspace.cargo.clone().into(), env: Vec::new() });
    }
    let bin = tools::conda(workspace, name, &[&format!("rust={CONDA_VERSION}"), &library_package])
        .with_context(|| format!("Rust lacks a target: run `rustup target add {target}`"))?;
    let mut env = vec![("RUSTC", bin.join("rustc"))];
    if target != WASM {
        env.extend([
            ("RUSTC_BOOTSTRAP", "1".into()),
            ("CARGO_UNSTABLE_BUILD_STD", "std,panic_unwind".into()),
        ]);
    }
    Ok(Toolchain { cargo: bin.join("cargo"), env })
}
