//! The packages of a release: for each platform an archive, a wheel and an npm package.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use xshell::cmd;

use crate::plugin::{self, LICENCES};
use crate::{Workspace, toolchain, tools};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A system that is released for.
#[derive(Clone, Copy)]
struct Platform {
    target: &'static str,
    /// As Node.js names them.
    os: &'static str,
    cpu: &'static str,
}

#[rustfmt::skip]
const PLATFORMS: [Platform; 5] = [
    Platform { target: "x86_64-unknown-linux-gnu", os: "linux", cpu: "x64" },
    Platform { target: "aarch64-unknown-linux-gnu", os: "linux", cpu: "arm64" },
    Platform { target: "aarch64-apple-darwin", os: "darwin", cpu: "arm64" },
    Platform { target: "x86_64-apple-darwin", os: "darwin", cpu: "x64" },
    Platform { target: "x86_64-pc-windows-gnu", os: "win32", cpu: "x64" },
];

impl Platform {
    fn named(name: &str) -> Result<Self> {
        let names = PLATFORMS.map(Self::name).join(", ");
        PLATFORMS
            .into_iter()
            .find(|platform| platform.name() == name)
            .with_context(|| format!("`{name}` is none of {names}"))
    }

    fn here() -> Result<Self> {
        let is_here = |platform: &Self| {
            platform.target.starts_with(ARCH)
                && platform.target.contains(&OS.replace("macos", "darwin"))
        };
        PLATFORMS.into_iter().find(is_here).context("there are no packages for this system")
    }

    fn name(self) -> String {
        format!("{}-{}", self.os, self.cpu)
    }

    /// The processors on which npm may install it. Windows on Arm runs programs for x64.
    fn runs_on(self) -> Vec<&'static str> {
        if self.os == "win32" { vec![self.cpu, "arm64"] } else { vec![self.cpu] }
    }

    fn program(self) -> &'static str {
        if self.os == "win32" { "turnproof.exe" } else { "turnproof" }
    }
}

/// Builds the packages of the platforms that are `named`, or of this one, in `target/dist`.
pub fn run(workspace: &Workspace, named: &[&str]) -> Result<()> {
    let named = named.iter().map(|name| Platform::named(name)).collect::<Result<Vec<_>>>()?;
    plugin::bundle(workspace)?;
    let dist = workspace.target.join("dist");
    for platform in if named.is_empty() { vec![Platform::here()?] } else { named } {
        pack(workspace, platform, &dist)?;
    }
    println!("The packages are in {}", dist.display());
    Ok(())
}

/// The program as it is shipped for this system.
pub fn program(workspace: &Workspace) -> Result<PathBuf> {
    plugin::bundle(workspace)?;
    wheel(workspace, Platform::here()?, &workspace.target.join("dist"))
}

fn pack(workspace: &Workspace, platform: Platform, out: &Path) -> Result<()> {
    let sh = &workspace.sh;
    let built = wheel(workspace, platform, out)?;
    let (name, program) = (format!("turnproof-{VERSION}-{}", platform.name()), platform.program());
    let stage = sh.create_temp_dir()?;
    let folder = |name: &str| -> Result<PathBuf> {
        let folder = sh.create_dir(stage.path().join(name))?;
        LICENCES
            .into_iter()
            .chain(["README.md"])
            .try_for_each(|file| sh.copy_file(file, &folder))?;
        Ok(folder)
    };
    let npm_pack = |folder: &Path, manifest: Value| -> Result<()> {
        sh.write_file(folder.join("package.json"), format!("{manifest:#}\n"))?;
        Ok(cmd!(sh, "npm pack --silent --pack-destination {out} {folder}").run()?)
    };

    let native = folder(&name)?;
    sh.copy_file(built, &native)?;
    let archive = format!("{name}.tar.gz");
    cmd!(sh, "tar -czf {out}/{archive} -C").arg(stage.path()).arg(&name).run()?;
    let digest = Sha256::digest(sh.read_binary_file(out.join(&archive))?);
    let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    sh.write_file(out.join(format!("{archive}.sha256")), format!("{digest}  {archive}\n"))?;

    let mut manifest: Value = serde_json::from_str(&sh.read_file("packaging/npm/package.json")?)?;
    let package = |platform: Platform| format!("@turnproof/{}", platform.name());
    npm_pack(
        &native,
        json!({
            "name": package(platform),
            "version": VERSION,
            "description": format!("The {program} program for {}", platform.name()),
            "license": manifest["license"],
            "os": [platform.os],
            "cpu": platform.runs_on(),
        }),
    )?;

    let launcher = folder("launcher")?;
    sh.copy_file("packaging/npm/turnproof.js", &launcher)?;
    manifest["version"] = VERSION.into();
    manifest["optionalDependencies"] =
        PLATFORMS.into_iter().map(|platform| (package(platform), VERSION)).collect();
    npm_pack(&launcher, manifest)
}

/// Has maturin build the program and its wheel. Gives the program.
fn wheel(workspace: &Workspace, platform: Platform, out: &Path) -> Result<PathBuf> {
    let (sh, target) = (&workspace.sh, platform.target);
    let bin = tools::pip(workspace, "packaging", "packaging")?;
    let toolchain = toolchain::for_target(workspace, target)?;
    let mut build =
        cmd!(sh, "{bin}/maturin build --locked --target {target} --profile shipped --out {out}")
            .args(["--manifest-path", "hosts/cli/Cargo.toml"])
            .env("CARGO", toolchain.cargo)
            .envs(toolchain.env);
    if platform.os == "linux" {
        // A static program runs with any C library, and starts sooner.
        let key = format!("CARGO_TARGET_{}", target.to_uppercase().replace('-', "_"));
        build = build
            .args(["--auditwheel", "skip", "--compatibility", "manylinux2014"])
            .env(format!("{key}_RUSTFLAGS"), "-C target-feature=+crt-static");
        if !target.starts_with(ARCH) {
            build = build.env(format!("{key}_LINKER"), target.replace("-unknown", "") + "-gcc");
        }
    }
    build.run()?;
    if platform.os == "linux" {
        // maturin refuses a tag for musl on a target for glibc, even when the program is static.
        let cpu = target.trim_end_matches("-unknown-linux-gnu");
        let wheel =
            format!("turnproof-{VERSION}-py3-none-manylinux2014_{cpu}.manylinux_2_17_{cpu}.whl");
        cmd!(sh, "{bin}/wheel tags --remove --platform-tag +musllinux_1_1_{cpu} {out}/{wheel}")
            .run()?;
    }
    Ok(workspace.target.join(target).join("shipped").join(platform.program()))
}
