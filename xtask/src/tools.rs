//! Pinned tools, one folder each. A folder's stamp holds the pins that it was installed from.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::cmd;

use crate::Workspace;

/// Installs jco, tsc, Biome and pnpm. Returns their `node_modules`.
pub fn build_tools(workspace: &Workspace) -> Result<PathBuf> {
    npm(workspace, "build", &workspace.plugin)
}

/// Installs every harness, and the Node.js that Pi needs unless the one on `PATH` will do.
pub fn harnesses(workspace: &Workspace) -> Result<()> {
    let pins = Path::new("host-tests/harnesses");
    npm(workspace, "harnesses", pins)?;
    pip(workspace, "dsh", pins)?;
    let sh = &workspace.sh;
    if cmd!(sh, "node --print parseFloat(process.versions.node)").read()?.parse::<f64>()? < 22.19 {
        conda(workspace, "node", &["nodejs=22".to_owned()])
            .context("Pi needs Node.js 22.19 or later")?;
    }
    Ok(())
}

/// Installs Playwright, which drives the system's Chromium, DuckDB and the definitions of OTLP.
pub fn log_readers(workspace: &Workspace) -> Result<()> {
    npm(workspace, "browser", Path::new("host-tests/browser"))?;
    pip(workspace, "readers", Path::new("host-tests/readers")).map(drop)
}

/// Installs packages from conda-forge. Returns the folder of their programs.
pub fn conda(workspace: &Workspace, name: &str, packages: &[String]) -> Result<PathBuf> {
    let sh = &workspace.sh;
    let folder = install(workspace, name, &packages.join("\n"), |folder| {
        let micromamba = require("micromamba", "it")?;
        Ok(cmd!(sh, "{micromamba} create --yes --quiet --prefix {folder} --channel conda-forge {packages...}").run()?)
    })?;
    Ok(folder.join("bin"))
}

/// Returns the folder of the programs that it installed.
pub fn pip(workspace: &Workspace, name: &str, pins: &Path) -> Result<PathBuf> {
    let sh = &workspace.sh;
    let requirements = pins.join("requirements.txt");
    let folder = install(workspace, name, &sh.read_file(&requirements)?, |folder| {
        require("python3", "Python 3.10 or later, with venv")?;
        cmd!(sh, "python3 -m venv {folder}").run()?;
        Ok(cmd!(sh, "{folder}/bin/pip install --quiet --requirement {requirements}").run()?)
    })?;
    Ok(folder.join("bin"))
}

fn npm(workspace: &Workspace, name: &str, package: &Path) -> Result<PathBuf> {
    let sh = &workspace.sh;
    let lock = package.join("package-lock.json");
    let folder = install(workspace, name, &sh.read_file(&lock)?, |folder| {
        require("npm", "Node.js 20 or later")?;
        sh.create_dir(folder)?;
        sh.copy_file(package.join("package.json"), folder)?;
        sh.copy_file(&lock, folder)?;
        let _folder = sh.push_dir(folder);
        Ok(cmd!(sh, "npm ci --include=dev --ignore-scripts --no-audit --no-fund").run()?)
    })?;
    Ok(folder.join("node_modules"))
}

/// Has `fill` make the tool's folder anew, unless it was already made from these `pins`.
pub fn install(
    workspace: &Workspace,
    name: &str,
    pins: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let Workspace { sh, tools, .. } = workspace;
    sh.create_dir(tools)?;
    // Several checkouts may share the tools folder.
    let lock = File::create(tools.join(format!("{name}.lock")))?;
    lock.lock()?;
    let folder = tools.join(name);
    let stamp = folder.join(".stamp");
    if sh.read_file(&stamp).ok().as_deref() != Some(pins) {
        sh.remove_path(&folder)?;
        fill(&folder).with_context(|| format!("could not install {}", folder.display()))?;
        sh.write_file(stamp, pins)?;
    }
    Ok(folder)
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file())
}

pub fn require(program: &str, provider: &str) -> Result<PathBuf> {
    on_path(program).with_context(|| format!("`{program}` is not on PATH: install {provider}"))
}
