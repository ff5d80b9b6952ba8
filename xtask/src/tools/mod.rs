//! Pinned tools, one folder each. A folder's stamp holds the pins that it was installed from.

mod chromium;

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

/// Installs every harness, a browser and its driver, DuckDB and the definitions of OTLP.
pub fn for_tests(workspace: &Workspace) -> Result<()> {
    npm(workspace, "harnesses", Path::new("host-tests/harnesses"))?;
    pip(workspace, "dsh", "host-tests/harnesses")?;
    pip(workspace, "readers", "host-tests/readers")?;
    // Pi needs a later Node.js than the rest of the project does.
    conda(workspace, "node", &["nodejs=22"])?;
    let playwright = npm(workspace, "browser", Path::new("host-tests/browser"))?;
    chromium::install(workspace, &playwright)
}

/// Installs packages from conda-forge. Returns the folder of their programs.
pub fn conda(workspace: &Workspace, name: &str, packages: &[&str]) -> Result<PathBuf> {
    let sh = &workspace.sh;
    let folder = install(workspace, name, &packages.join("\n"), |folder| {
        let bin = pip(workspace, "conda", "xtask/conda")?;
        Ok(cmd!(sh, "{bin}/python xtask/conda/install.py {folder} {packages...}").run()?)
    })?;
    Ok(folder.join("bin"))
}

/// Installs the `requirements.txt` that is in `pins`. Returns the folder of its programs.
pub fn pip(workspace: &Workspace, name: &str, pins: &str) -> Result<PathBuf> {
    let sh = &workspace.sh;
    let requirements = Path::new(pins).join("requirements.txt");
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
        let npm = require_npm()?;
        sh.create_dir(folder)?;
        sh.copy_file(package.join("package.json"), folder)?;
        sh.copy_file(&lock, folder)?;
        let _folder = sh.push_dir(folder);
        Ok(cmd!(sh, "{npm} ci --include=dev --ignore-scripts --no-audit --no-fund").run()?)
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
    // Several jobs, or several checkouts, may want the same tool at once.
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

pub fn require_npm() -> Result<PathBuf> {
    require("npm", "Node.js 20 or later, which builds the plugin")
}
