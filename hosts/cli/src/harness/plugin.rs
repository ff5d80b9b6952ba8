//! The package with the WASM component, for the harnesses that load it in their own process.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use flate2::read::GzDecoder;

use crate::files::{self, Durability};

/// Empty in a program that was built by cargo alone.
pub const PACKAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/plugin.tgz"));
pub const HOW_TO_BUILD: &str = "This build has no plugin in it. Use a released package, or in a \
    checkout run `cargo xtask plugin` before `cargo install`.";

const HEADING: &str = "// Written by `turnproof install`, and removed by `turnproof uninstall`.\n";
const FOLDER: &str = "turnproof";

/// A harness that loads each file in a folder of its own.
pub struct Loader {
    /// The file that `install` writes, below the harness's folder.
    pub file: &'static str,
    /// The package's module for this harness.
    pub module: &'static str,
    /// How the harness wants its function to be exported.
    pub export: &'static str,
}

/// The plugin in one harness's folder.
pub struct Plugin {
    pub file: PathBuf,
    package: PathBuf,
    loader: &'static Loader,
}

impl Plugin {
    pub fn new(loader: &'static Loader, folder: &Path) -> Self {
        Self { file: folder.join(loader.file), package: folder.join(FOLDER), loader }
    }

    /// Whether it only logs. `None` when it is not installed.
    pub fn shadow(&self) -> Option<bool> {
        let text = fs::read_to_string(&self.file).ok().filter(|it| it.starts_with(HEADING))?;
        Some(text.contains("shadow: true"))
    }

    /// Whether every file is still there that was unpacked.
    pub fn is_whole(&self) -> bool {
        let is_there = |entry: io::Result<tar::Entry<'_, _>>| {
            entry
                .and_then(|it| Ok(self.package.join(it.path()?).metadata()?.len() == it.size()))
                .unwrap_or(false)
        };
        let packed = fs::File::open(self.package.join("package.tgz"));
        packed
            .and_then(|file| Ok(tar::Archive::new(GzDecoder::new(file)).entries()?.all(is_there)))
            .unwrap_or(false)
    }

    /// Whether it is the one in this program.
    pub fn is_current(&self) -> bool {
        fs::read(self.package.join("package.tgz")).is_ok_and(|it| it == PACKAGE)
    }

    pub fn install(&self, shadow: bool) -> Result<()> {
        let Loader { module, export, .. } = self.loader;
        let text = format!(
            "{HEADING}import {{ attach }} from \"../{FOLDER}/package/build/src/{module}\";\n\n\
             {export} async (harness) => attach(harness, {{ shadow: {shadow} }});\n"
        );
        let write = || {
            tar::Archive::new(GzDecoder::new(PACKAGE)).unpack(&self.package)?;
            fs::write(self.package.join("package.tgz"), PACKAGE)?;
            files::replace(&self.file, text.as_bytes(), Durability::Synced)
        };
        write().with_context(|| format!("cannot write {}", self.file.display()))
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_file(&self.file)
            .with_context(|| format!("cannot remove {}", self.file.display()))?;
        match fs::remove_dir_all(&self.package) {
            Err(error) if !files::is_missing(&error) => Err(error.into()),
            _ => Ok(()),
        }
    }
}
