//! Policy files as commands use them: one that a command line names, and one that is to be changed.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use turnproof_core::policy::{Policy, Problem, SettingsFile, SettingsRole};
use turnproof_core::text;

use crate::files::{self, Durability};
use crate::{home, terminal};

/// A file that has to exist.
pub fn read(role: SettingsRole, path: &Path) -> Result<SettingsFile> {
    let missing = || format!("{}: no such file. Check the path", path.display());
    home::settings_file(role, path).with_context(missing)
}

/// The file given as `--policy`. It was asked for, so a mistake in it is an error.
pub fn given(path: &Path) -> Result<SettingsFile> {
    let file = read(SettingsRole::User, path)?;
    Policy::alone(&file).map_err(|problems| broken(&problems))?;
    Ok(file)
}

pub fn broken(problems: &[Problem]) -> anyhow::Error {
    anyhow!(problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
}

/// A project's policy, as it was when the command began. It may not exist yet.
pub struct PolicyFile {
    pub path: PathBuf,
    pub before: Option<SettingsFile>,
    pub text: String,
}

impl PolicyFile {
    /// Fails for a file that could not be saved again without loss, such as one in Latin-1.
    pub fn open(path: PathBuf) -> Result<Self> {
        let before = home::settings_file(SettingsRole::Project, &path);
        let bytes = before.as_ref().map(SettingsFile::bytes).transpose()?.unwrap_or_default();
        let text = text::decode(bytes).into_owned();
        ensure!(
            encode_like(bytes, &text) == bytes,
            "{} is in neither UTF-8 nor UTF-16. Save it as UTF-8, and run this again",
            terminal::path(&path)
        );
        Ok(Self { path, before, text })
    }

    /// The file as it would be with other text. Nothing is written.
    pub fn with(&self, text: &str) -> SettingsFile {
        let bytes = self.before.as_ref().and_then(|file| file.bytes().ok()).unwrap_or_default();
        SettingsFile::new(
            SettingsRole::Project,
            &self.path.to_string_lossy(),
            encode_like(bytes, text),
        )
    }

    pub fn write(&self, new: &SettingsFile) -> Result<()> {
        let (name, bytes) = (terminal::path(&self.path), new.bytes()?);
        let is_unchanged = home::settings_file(SettingsRole::Project, &self.path) == self.before;
        ensure!(is_unchanged, "{name} changed meanwhile, so nothing was written. Run this again");
        let written = match self.before {
            Some(_) => files::replace(&self.path, bytes, Durability::Synced),
            // Unlike turnproof's own files, this one is for the whole team to read.
            None => File::create_new(&self.path).and_then(|mut file| file.write_all(bytes)),
        };
        written.with_context(|| format!("cannot write {name}"))
    }
}

/// `text` with the encoding and the byte order mark of `original`. PowerShell's `>` writes UTF-16.
fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match original {
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked.into(),
        _ => text.into(),
    }
}
