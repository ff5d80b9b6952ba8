//! The component, and the package around it for dsh, Pi and OpenCode.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::cmd;

use crate::toolchain::{self, WASM};
use crate::{Workspace, tools};

pub const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// Instantiating by hand lets the plugin replace an instance that has trapped.
const BINDINGS: &str = "--name turnproof --out-dir build/component --instantiation sync --quiet";

/// The features are those that rustc uses for this target.
const WASM_OPT: &str = "-Oz --flatten --rereloop -Oz --low-memory-unused --zero-filled-memory \
    --strip-producers --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext \
    --enable-reference-types --enable-multivalue";

/// Builds `target/dist/turnproof.wasm`.
pub fn component(workspace: &Workspace) -> Result<PathBuf> {
    let Workspace { sh, cargo, target, .. } = workspace;
    // Panic messages name source files. Without the builder's folders, the size is the same anywhere.
    let registry = Path::new(env!("CARGO_HOME")).join("registry/src");
    cmd!(sh, "{cargo} rustc --package turnproof-core --features component --crate-type cdylib")
        .args(["--target", WASM, "--profile", "component"])
        .envs(toolchain::for_target(workspace, WASM)?.env)
        .env("CARGO_ENCODED_RUSTFLAGS", format!("--remap-path-prefix={}=", registry.display()))
        .run()?;
    let bin = tools::build_tools(workspace)?.join(".bin");
    let module = target.join(WASM).join("component/turnproof_core.wasm");
    let small = module.with_extension("opt");
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if modified(&small) < modified(&module) {
        // jco brings wasm-opt along.
        cmd!(sh, "{bin}/wasm-opt {module} --output {small}").args(WASM_OPT.split(' ')).run()?;
    }
    let component = sh.create_dir(target.join("dist"))?.join("turnproof.wasm");
    // With no adapter given, this fails if the module imports anything that the WIT does not name.
    cmd!(sh, "{bin}/jco new {small} --output {component}").run()?;
    Ok(component)
}

/// Biome and tsc. A stub that is made from the WIT has the component's types, and takes no build.
pub fn lint(workspace: &Workspace) -> Result<()> {
    let (sh, modules) = (&workspace.sh, tools::build_tools(workspace)?);
    let _folder = sh.push_dir(&workspace.plugin);
    cmd!(sh, "{modules}/.bin/biome ci --error-on-warnings").run()?;
    cmd!(sh, "{modules}/.bin/jco transpile --stub ../../wit").args(BINDINGS.split(' ')).run()?;
    let checked = cmd!(sh, "{modules}/.bin/tsc --noEmit --typeRoots {modules}/@types").run();
    sh.remove_path("build/component")?;
    Ok(checked?)
}

/// Builds `hosts/node/build` and packs it as `target/dist/dsh-turnproof-<version>.tgz`. Leaves the
/// package's files in `hosts/cli/plugin`, for the program's next build.
pub fn bundle(workspace: &Workspace) -> Result<PathBuf> {
    let Workspace { sh, plugin, target, .. } = workspace;
    let (component, modules) = (component(workspace)?, tools::build_tools(workspace)?);
    for licence in LICENCES {
        sh.copy_file(licence, plugin)?;
    }
    let _folder = sh.push_dir(plugin);
    sh.remove_path("build")?;
    cmd!(sh, "{modules}/.bin/jco transpile {component}").args(BINDINGS.split(' ')).run()?;
    cmd!(sh, "{modules}/.bin/tsc --typeRoots {modules}/@types").run()?;

    let dist = target.join("dist");
    let packed = cmd!(sh, "npm pack --json --pack-destination {dist}").read()?;
    let [packed]: [Value; 1] = serde_json::from_str(&packed)?;
    let version = env!("CARGO_PKG_VERSION");
    ensure!(
        packed["version"] == version,
        "set the version in hosts/node/package.json to {version}"
    );
    // Writing the same files again would rebuild the program.
    let (checksum, embedded) = (packed["shasum"].to_string(), Path::new("../cli/plugin/package"));
    let stamp = embedded.with_extension("stamp");
    if sh.read_file(&stamp).ok().as_ref() != Some(&checksum) {
        sh.remove_path(embedded)?;
        for file in packed["files"].as_array().context("npm listed no files")? {
            let path = file["path"].as_str().context("npm listed a file without a path")?;
            sh.write_file(embedded.join(path), sh.read_binary_file(path)?)?;
        }
        sh.write_file(stamp, checksum)?;
    }
    Ok(dist.join(format!("dsh-turnproof-{version}.tgz")))
}
