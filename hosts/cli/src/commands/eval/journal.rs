//! Keeps each answer of a run as it comes, so that an interrupt loses nothing that was paid for.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use turnproof_core::opinions::eval::Trial;

use crate::files;
use crate::home::Home;

pub struct Journal(PathBuf);

impl Journal {
    /// `setup` identifies the cases, the models and the wording, so that only the same run resumes.
    pub fn of(home: &Home, setup: &str) -> Self {
        Self(home.root().join("eval").join(format!("{setup}.jsonl")))
    }

    /// A torn line is left out, and its case is asked again.
    pub fn read(&self) -> Vec<Trial> {
        let bytes = fs::read(&self.0).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n');
        lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    pub fn keep(&self, trial: &Trial) -> Result<()> {
        files::append(&self.0, &(serde_json::to_string(trial)? + "\n"))
            .with_context(|| format!("cannot write to {}", self.0.display()))
    }

    pub fn discard(&self) -> Result<()> {
        match fs::remove_file(&self.0) {
            Err(error) if files::is_missing(&error) => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {}", self.0.display())),
        }
    }
}
