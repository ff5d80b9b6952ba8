//! Gets a Chromium for the review page's test, without root.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::Workspace;

/// Writes the script `chromium/chromium` in the tools folder. It starts the system's browser, or
/// else one from Debian's packages, or else the one that Playwright downloads.
pub fn install(workspace: &Workspace, playwright: &Path) -> Result<()> {
    let sh = &workspace.sh;
    let own =
        ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(super::on_path);
    let is_debian = sh.read_file("/etc/os-release").is_ok_and(|text| text.contains("\nID=debian"));
    let fill = |folder: &Path| {
        let _folder = sh.push_dir(sh.create_dir(folder)?);
        let start = match &own {
            Some(program) => format!("exec {program:?}"),
            None if is_debian => unpack_debians(sh, folder)?,
            None => format!("exec {:?}", download_playwrights(sh, playwright)?),
        };
        sh.write_file("chromium", format!("#!/bin/sh\n{start} \"$@\"\n"))?;
        Ok(cmd!(sh, "chmod +x chromium").run()?)
    };
    let installed = super::install(workspace, "chromium", &format!("{own:?}"), fill);
    installed.map(drop).context("the tests need a browser: put Chromium or Chrome on PATH")
}

/// Unpacks the browser, a font and the libraries that this system lacks. Returns how to start it.
fn unpack_debians(sh: &Shell, folder: &Path) -> Result<String> {
    // With lists and a cache of its own, apt needs no root and leaves the system's alone.
    let apt = folder.join("apt");
    sh.create_dir(apt.join("lists/partial"))?;
    sh.create_dir(apt.join("archives/partial"))?;
    let apt_get = || {
        cmd!(sh, "apt-get -qq -o Dir::State::Lists={apt}/lists -o Dir::Cache={apt}")
            .args(["-o", "Debug::NoLocking=1"])
    };
    apt_get().arg("update").run()?;
    let download = ["install", "--download-only", "--reinstall", "--no-install-recommends"];
    let packages = ["chromium-headless-shell", "chromium-common", "fonts-dejavu-core"];
    apt_get().args(download).args(packages).run()?;
    for package in sh.read_dir(apt.join("archives"))? {
        if package.extension().is_some_and(|extension| extension == "deb") {
            cmd!(sh, "dpkg-deb --extract {package} .").quiet().run()?;
        }
    }
    sh.remove_path(apt)?;
    let (usr, cpu) = (folder.join("usr"), std::env::consts::ARCH);
    let libraries = usr.join(format!("lib/{cpu}-linux-gnu"));
    let libraries = std::env::join_paths([libraries.join("pulseaudio"), libraries])?;
    let fonts = "<dir>/usr/share/fonts</dir><dir prefix='relative'>usr/share/fonts</dir>";
    sh.write_file("fonts.conf", format!("<fontconfig>{fonts}</fontconfig>"))?;
    let (fonts, program) =
        (folder.join("fonts.conf"), usr.join("lib/chromium/chromium-headless-shell"));
    Ok(format!("LD_LIBRARY_PATH={libraries:?} FONTCONFIG_FILE={fonts:?} exec {program:?}"))
}

fn download_playwrights(sh: &Shell, playwright: &Path) -> Result<PathBuf> {
    let _here = sh.push_env("PLAYWRIGHT_BROWSERS_PATH", sh.current_dir());
    cmd!(sh, "{playwright}/.bin/playwright-core install --no-shell chromium").run()?;
    let program = "require('playwright-core').chromium.executablePath()";
    Ok(cmd!(sh, "node --print {program}").env("NODE_PATH", playwright).read()?.into())
}
