//! From Linux: runs the program's tests for Windows under Wine, and checks that it compiles for macOS.

use std::env;

use anyhow::Result;
use xshell::cmd;

use crate::{Workspace, toolchain, tools};

const WINDOWS: &str = "x86_64-pc-windows-gnu";
const MACOS: &str = "aarch64-apple-darwin";

/// Rust's standard library wants this function, which Wine 8 has under an older name.
const PRNG: &str = "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n";

pub fn test(workspace: &Workspace) -> Result<()> {
    windows(workspace)?;
    macos(workspace)
}

fn windows(workspace: &Workspace) -> Result<()> {
    let sh = &workspace.sh;
    let gcc = tools::require("x86_64-w64-mingw32-gcc", "gcc-mingw-w64")?;
    tools::require("wine", "Wine")?;
    let _quiet = sh.push_env("WINEDEBUG", "-all");
    let prefix = tools::install(workspace, "wine", PRNG, |prefix| {
        cmd!(sh, "wine wineboot --init").env("WINEPREFIX", prefix).run()?;
        let (exports, library) =
            (prefix.join("prng.def"), prefix.join("drive_c/windows/system32/bcryptprimitives.dll"));
        sh.write_file(&exports, PRNG)?;
        if !library.exists() {
            cmd!(sh, "{gcc} -shared -nostdlib -Wl,--entry=0 {exports} -o {library}").run()?;
        }
        Ok(())
    })?;
    let toolchain::Toolchain { cargo, env } = toolchain::for_target(workspace, WINDOWS)?;
    let test = cmd!(sh, "{cargo} test --package turnproof --target {WINDOWS} --no-fail-fast");
    Ok(test
        .envs(env)
        .env("WINEPREFIX", prefix)
        // Wine sometimes fails to start processes from several threads at once.
        .env("RUST_TEST_THREADS", "1")
        .env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine")
        .run()?)
}

/// Zig compiles the C dependencies. Linking would take Apple's frameworks.
fn macos(workspace: &Workspace) -> Result<()> {
    let sh = &workspace.sh;
    let zig = tools::pip(workspace, "zig", "packaging/zig")?;
    let toolchain = toolchain::for_target(workspace, MACOS)?;
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([zig.clone()].into_iter().chain(env::split_paths(&path)))?;
    let check =
        cmd!(sh, "{zig}/cargo-zigbuild check --package turnproof --all-targets --target {MACOS}");
    Ok(check.env("CARGO", toolchain.cargo).envs(toolchain.env).env("PATH", path).run()?)
}
