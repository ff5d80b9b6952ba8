//! turnproof's own folder. Its layout is shared with other hosts, and set out in the WIT.

pub mod repository;
mod sessions;
mod settings;
mod switches;

pub use sessions::{Lock, SessionDir};
pub use settings::{PROJECT_POLICY, local, project_dir, project_policy, settings_file};

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use turnproof_core::log::Row;

use crate::files::{self, Durability};

pub const MAX_KEY_BYTES: u64 = 4096;
const MAX_MEMORY_BYTES: u64 = 4 << 20;

/// `$TURNPROOF_HOME`, or else `~/.turnproof`. Nothing is created until something is written.
#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
}

impl Home {
    pub fn locate() -> Result<Self> {
        let root = files::from_env("TURNPROOF_HOME")
            .or_else(|| Some(std::env::home_dir()?.join(".turnproof")))
            .context("there is no home directory: set TURNPROOF_HOME")?;
        Ok(Self::at(std::path::absolute(root)?))
    }

    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn policy_file(&self) -> PathBuf {
        self.root.join("policy.toml")
    }

    pub fn switches_file(&self) -> PathBuf {
        self.root.join("switches.json")
    }

    pub fn key_file(&self) -> PathBuf {
        self.root.join("key")
    }

    pub fn stored_key(&self) -> Option<String> {
        let bytes = files::head(&self.key_file(), MAX_KEY_BYTES).ok()?;
        Some(turnproof_core::text::decode(&bytes).trim().to_owned()).filter(|key| !key.is_empty())
    }

    /// What one of a project's checks remembers of its last runs.
    pub fn memory(&self, key: &str) -> io::Result<Vec<u8>> {
        files::head(&self.root.join("checks").join(key), MAX_MEMORY_BYTES)
    }

    /// Stores each text under its key.
    pub fn remember(&self, memories: &[(String, String)]) -> io::Result<()> {
        memories.iter().try_for_each(|(key, text)| {
            files::replace(&self.root.join("checks").join(key), text.as_bytes(), Durability::Lazy)
        })
    }

    pub fn log_dir(&self) -> PathBuf {
        self.root.join("log")
    }

    /// The log's files, oldest month first.
    pub fn log_files(&self) -> Result<Vec<PathBuf>> {
        let entries = match std::fs::read_dir(self.log_dir()) {
            Err(error) if files::is_missing(&error) => return Ok(Vec::new()),
            entries => {
                entries.with_context(|| format!("cannot read {}", self.log_dir().display()))?
            }
        };
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "jsonl"));
        paths.sort();
        Ok(paths)
    }

    /// Appends rows to the log, in one write for each month that they belong to.
    pub fn append(&self, rows: &[Row]) -> Result<()> {
        rows.chunk_by(|a, b| a.file() == b.file()).try_for_each(|month| {
            let path = self.log_dir().join(month[0].file());
            files::append(&path, &month.iter().map(Row::line).collect::<String>())
                .with_context(|| format!("cannot write to {}", path.display()))
        })
    }
}

/// `path` with its links resolved, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|existing| {
        let real = dunce::canonicalize(existing).ok()?;
        Some(real.components().chain(path.strip_prefix(existing).ok()?.components()).collect())
    });
    resolved.or_else(|| std::path::absolute(path).ok()).unwrap_or_else(|| path.to_owned())
}
