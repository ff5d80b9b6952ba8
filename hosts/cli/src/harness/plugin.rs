//! The package with the WASM component, for the harnesses that load it in their own process.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use crate::files::{self, Durability};

/// Each file's path and content. Empty in a program that was built by cargo alone.
pub static PACKAGE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/plugin.rs"));
pub const HOW_TO_BUILD: &str = "It takes a plugin, and this build has none in it. Run `cargo xtask \
    install` in a checkout of turnproof, and then `turnproof install` again.";

const HEADING: &str = "// Written by `turnproof install`, and removed by `turnproof uninstall`.\n";
const FOLDER: &str = "turnproof";
/// Lists each file that was written, with its size, so that any version can tell what is lost.
const SIZES: &str = "sizes.json";

/// Writes the package's files into `folder`.
pub fn unpack(folder: &Path) -> io::Result<()> {
    for (path, content) in PACKAGE {
        files::replace(&folder.join(path), content, Durability::Lazy)?;
    }
    let sizes: Vec<_> = PACKAGE.iter().map(|(path, content)| (path, content.len())).collect();
    fs::write(folder.join(SIZES), serde_json::to_vec(&sizes)?)
}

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
    /// All that `install` writes apart from `file`.
    folder: PathBuf,
    package: PathBuf,
    loader: &'static Loader,
}

impl Plugin {
    pub fn new(loader: &'static Loader, folder: &Path) -> Self {
        let (file, folder) = (folder.join(loader.file), folder.join(FOLDER));
        Self { file, package: folder.join("package"), folder, loader }
    }

    /// Whether it only logs. `None` when it is not installed.
    pub fn shadow(&self) -> Option<bool> {
        let text = fs::read_to_string(&self.file).ok().filter(|text| text.starts_with(HEADING))?;
        Some(text.contains("shadow: true"))
    }

    /// Whether every file is still there that was installed.
    pub fn is_whole(&self) -> bool {
        let sizes = fs::read(self.package.join(SIZES)).unwrap_or_default();
        let sizes: Vec<(PathBuf, u64)> = serde_json::from_slice(&sizes).unwrap_or_default();
        let size_of = |path: &Path| self.package.join(path).metadata().map(|file| file.len()).ok();
        self.package.join("build/src").join(self.loader.module).exists()
            && sizes.iter().all(|(path, size)| size_of(path) == Some(*size))
    }

    /// Whether it is the one in this program.
    pub fn is_current(&self) -> bool {
        let read = |path: &str| fs::read(self.package.join(path)).ok();
        PACKAGE.iter().all(|(path, content)| read(path).as_deref() == Some(*content))
    }

    pub fn install(&self, shadow: bool) -> Result<()> {
        let Loader { module, export, .. } = self.loader;
        let text = format!(
            "{HEADING}import {{ attach }} from \"../{FOLDER}/package/build/src/{module}\";\n\n\
             {export} async (harness) => attach(harness, {{ shadow: {shadow} }});\n"
        );
        let write = || {
            unpack(&self.package)?;
            files::replace(&self.file, text.as_bytes(), Durability::Synced)
        };
        write().with_context(|| format!("cannot write {}", self.file.display()))
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_file(&self.file)
            .with_context(|| format!("cannot remove {}", self.file.display()))?;
        match fs::remove_dir_all(&self.folder) {
            Err(error) if !files::is_missing(&error) => Err(error.into()),
            _ => Ok(()),
        }
    }
}
